// Delta debugging over the statements that two kernels share. What only one of
// them has is the difference under study, and goes only if it loses an operand
// or its last use.

#include "PtxPair.h"
#include "PtxWords.h"
#include "gestell/Binary/Ptx.h"
#include "gestell/Compare/Subsequence.h"
#include "llvm/ADT/BitVector.h"

using namespace gestell;
using namespace gestell::bisect;

namespace {

/// One kernel, with some statements taken out.
class Pruner {
public:
  explicit Pruner(const PtxModule &Ptx);

  /// The readers of the statement's result get one of its operands instead, if
  /// one is of the same sort. If not, they go too.
  void remove(unsigned Index);
  /// Nothing if a statement that must stay has lost an operand.
  std::optional<std::string> print();

private:
  bool isFixed(const PtxStatement &S) const;
  unsigned standIn(unsigned Register) const;
  bool settle();

  const PtxModule &Ptx;
  const PtxFunction &Kernel;
  ArrayRef<PtxStatement> Code;
  llvm::BitVector Removed, Undefined;
  std::vector<unsigned> Writers;
  DenseMap<unsigned, unsigned> StandIns;
};

} // namespace

Pruner::Pruner(const PtxModule &Ptx)
    : Ptx(Ptx), Kernel(*Ptx.function(AnonymousKernel)),
      Code(Ptx.statements(Kernel)), Removed(Code.size()),
      Undefined(Kernel.Registers.size()), Writers(Kernel.Registers.size()) {
  for (const PtxStatement &S : Code)
    for (unsigned Register : S.Defs)
      ++Writers[Register];
}

/// A call and its arguments stay, and so does a statement that shares a line.
bool Pruner::isFixed(const PtxStatement &S) const {
  return S.is("ret") || S.is("call") || (S.is("st") && S.has("param")) ||
         Ptx.statementsAt(S.FirstLine).size() != 1 ||
         !Ptx.line(S.FirstLine).ltrim().starts_with(S.Text.split('\n').first) ||
         !Ptx.line(S.LastLine).ends_with(";");
}

unsigned Pruner::standIn(unsigned Register) const {
  for (auto Next = StandIns.find(Register); Next != StandIns.end();
       Next = StandIns.find(Register))
    Register = Next->second;
  return Register;
}

void Pruner::remove(unsigned Index) {
  const PtxStatement &S = Code[Index];
  if (isFixed(S))
    return;
  Removed.set(Index);
  auto SortOf = [&](unsigned Register) {
    return Kernel.Registers[Register].Name.rtrim("0123456789");
  };
  for (unsigned Result : S.Defs) {
    const unsigned *Operand = llvm::find_if(S.Uses, [&](unsigned Register) {
      return SortOf(Register) == SortOf(Result) && standIn(Register) != Result;
    });
    if (Operand != S.Uses.end() && Writers[Result] == 1)
      StandIns[Result] = *Operand;
    else
      Undefined.set(Result);
  }
}

/// Removes what reads an undefined register, and what nothing reads.
bool Pruner::settle() {
  for (bool Changed = true; std::exchange(Changed, false);) {
    llvm::BitVector Read(Kernel.Registers.size());
    for (auto [Index, S] : llvm::enumerate(Code))
      for (unsigned Register : S.Uses)
        if (!Removed[Index])
          Read.set(standIn(Register));
    for (auto [Index, S] : llvm::enumerate(Code)) {
      bool Starves = llvm::any_of(S.Uses, [&](unsigned Register) {
        return Undefined[standIn(Register)];
      });
      bool IsDead = !S.Defs.empty() && !S.is("atom") && !isFixed(S) &&
                    llvm::none_of(S.Defs, [&](unsigned R) { return Read[R]; });
      if (Removed[Index] || (!Starves && !IsDead))
        continue;
      if (isFixed(S))
        return false;
      Removed.set(Index);
      for (unsigned Result : S.Defs)
        Undefined[Result] = Undefined[Result] || Starves;
      Changed = true;
    }
  }
  return true;
}

std::optional<std::string> Pruner::print() {
  if (!settle())
    return std::nullopt;
  llvm::BitVector Dropped(Ptx.Lines.size() + 1);
  for (unsigned Index : Removed.set_bits())
    Dropped.set(Code[Index].FirstLine, Code[Index].LastLine + 1);
  llvm::StringMap<std::string> Names;
  for (unsigned Register : llvm::make_first_range(StandIns))
    Names[Kernel.Registers[Register].Name] =
        Kernel.Registers[standIn(Register)].Name;
  std::string Text;
  for (unsigned Number = 1; Number <= Ptx.Lines.size(); ++Number) {
    bool InKernel = Number >= Kernel.FirstLine && Number <= Kernel.LastLine;
    if (!Dropped[Number])
      Text += (InKernel ? renameWords(Ptx.line(Number), Names)
                        : Ptx.line(Number).str()) +
              '\n';
  }
  return StringRef(Text).rtrim().str() + '\n';
}

static std::optional<PtxModule> parseIsolated(StringRef Text) {
  std::optional<PtxModule> Ptx = llvm::expectedToOptional(parsePtx(Text));
  return Ptx && Ptx->function(AnonymousKernel) ? Ptx : std::nullopt;
}

unsigned bisect::countStatements(StringRef Isolated) {
  std::optional<PtxModule> Ptx = parseIsolated(Isolated);
  return Ptx ? Ptx->Statements.size() : 0;
}

using SharedStatements = std::vector<std::pair<unsigned, unsigned>>;

static SharedStatements sharedBy(const PtxModule &Old, const PtxModule &New) {
  Symbols Numbers;
  auto Numbered = [&](const PtxModule &Ptx) {
    std::vector<unsigned> Sequence;
    for (const PtxStatement &S : Ptx.statements(*Ptx.function(AnonymousKernel)))
      Sequence.push_back(Numbers[S.Mnemonic]);
    return Sequence;
  };
  SharedStatements Shared;
  for (auto [Index, Partner] :
       llvm::enumerate(commonSubsequence(Numbered(Old), Numbered(New))))
    if (Partner != NoIndex)
      Shared.emplace_back(Index, Partner);
  return Shared;
}

PtxPair bisect::shrinkPair(PtxPair Best,
                           function_ref<bool(const PtxPair &)> Holds) {
  // From the end, since that leaves the indices before it as they were.
  for (size_t Chunk = llvm::bit_floor(countStatements(Best.New)); Chunk;
       Chunk /= 2)
    for (size_t End = NoIndex; End;) {
      std::optional<PtxModule> Old = parseIsolated(Best.Old),
                               New = parseIsolated(Best.New);
      if (!Old || !New)
        return Best;
      SharedStatements Shared = sharedBy(*Old, *New);
      End = std::min(End, Shared.size());
      Pruner Before(*Old), After(*New);
      for (auto [First, Second] :
           ArrayRef(Shared).take_front(End).take_back(Chunk)) {
        Before.remove(First);
        After.remove(Second);
      }
      End -= std::min(End, Chunk);
      std::optional<std::string> Left = Before.print(), Right = After.print();
      if (Left && Right && *Right != Best.New && Holds({*Left, *Right}))
        Best = {*Left, *Right};
    }
  return Best;
}
