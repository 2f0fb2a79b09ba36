// Pairs kernels by ever looser names. Each round takes only the kernels that
// the stricter ones left.

#include "gestell/Compare/KernelPairs.h"
#include "gestell/Report/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

namespace gestell {

/// Code generators put digests of their own into names: "fused_3fa9c2d17b".
static std::string withoutDigests(StringRef Name) {
  constexpr size_t ShortestDigest = 8;
  std::string Result;
  while (!Name.empty()) {
    StringRef Word = Name.take_while(llvm::isAlnum);
    if (Word.empty())
      Word = Name.take_front();
    Name = Name.drop_front(Word.size());
    // A word of digits alone is more likely a size.
    bool IsDigest =
        Word.size() >= ShortestDigest && llvm::all_of(Word, llvm::isHexDigit) &&
        llvm::any_of(Word, llvm::isDigit) && llvm::any_of(Word, llvm::isAlpha);
    Result += IsDigest ? "#" : Word;
  }
  return Result;
}

namespace {

struct PairingRound {
  std::string (*Key)(const KernelReport &);
  /// The key says too little to pair several kernels in their order.
  bool OnlyIfUnique;
};

using KernelsByKey = llvm::StringMap<SmallVector<unsigned, 1>>;

} // namespace

static constexpr PairingRound PairingRounds[] = {
    {[](const KernelReport &K) { return K.Input + "\n" + stableName(K); },
     false},
    {[](const KernelReport &K) {
       return llvm::sys::path::filename(K.Input).str() + "\n" + stableName(K);
     },
     true},
    {[](const KernelReport &K) { return K.CodeSha256 + "\n" + stableName(K); },
     false},
    {stableName, false},
    {[](const KernelReport &K) {
       return K.CodeSha256 + "\n" + withoutDigests(stableName(K));
     },
     false},
    {[](const KernelReport &K) { return withoutDigests(stableName(K)); }, true},
    // Its parameters changed.
    {qualifiedName, true},
};

std::vector<const KernelReport *>
pairKernels(const Report &Old, const Report &New, const DiffOptions &Options) {
  std::vector<const KernelReport *> Partners(New.Kernels.size());
  std::vector<bool> Taken(Old.Kernels.size());
  std::vector<PairingRound> Rounds(std::begin(PairingRounds),
                                   std::end(PairingRounds));
  if (Options.PairAnyNames)
    Rounds.push_back(
        {[](const KernelReport &) { return std::string(); }, true});
  for (bool SameArch : {true, false})
    for (const PairingRound &Round : Rounds) {
      auto Group = [&](const Report &R, const auto &Done) {
        KernelsByKey Groups;
        for (auto [Index, K] : llvm::enumerate(R.Kernels))
          if (!Done[Index])
            Groups[(SameArch ? K.Arch : "") + "\n" + Round.Key(K)].push_back(
                Index);
        return Groups;
      };
      KernelsByKey Before = Group(Old, Taken);
      for (const auto &[Key, After] : Group(New, Partners)) {
        ArrayRef<unsigned> Candidates = Before[Key];
        if (Round.OnlyIfUnique && (Candidates.size() != 1 || After.size() != 1))
          continue;
        for (auto [From, To] : llvm::zip(Candidates, After)) {
          Partners[To] = &Old.Kernels[From];
          Taken[From] = true;
        }
      }
    }
  return Partners;
}

} // namespace gestell
