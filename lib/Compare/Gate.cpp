// The --fail-on option: which warnings make a run fail.

#include "gestell/Compare/Gate.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

Expected<Gate> Gate::parse(StringRef Text) {
  Gate Parsed;
  for (StringRef Word : llvm::split(Text, ',')) {
    Word = Word.trim();
    if (Word == "warning" || Word == "warnings") {
      Parsed.AnyKind = true;
      continue;
    }
    Expected<Kind> What = parseKind(Word);
    if (!What)
      return failure("--fail-on takes 'warning' or kinds: {0}",
                     toString(What.takeError()));
    Parsed.Kinds.push_back(*What);
  }
  return Parsed;
}

std::optional<std::string> Gate::check(const Report &R) const {
  std::map<Kind, unsigned> Counts;
  for (const KernelReport &K : R.Kernels)
    for (const Finding &F : K.Findings)
      if (F.isWarning() && (AnyKind || llvm::is_contained(Kinds, F.What)))
        ++Counts[F.What];
  if (Counts.empty())
    return std::nullopt;
  SmallVector<std::string> Parts;
  for (auto [What, Count] : Counts)
    Parts.push_back(counted(Count, spelling(What).str() + " warning"));
  return llvm::join(Parts, ", ");
}

} // namespace gestell
