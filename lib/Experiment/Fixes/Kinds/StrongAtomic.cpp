// strong-atomic: the forms of atomicCAS that name a scope are relaxed under
// clang too. Neither scope is narrower than the memory that it is used on.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForStrongAtomic(const Site &At) {
  bool InShared = llvm::all_of(At.Seen.Groups, [&](ArrayRef<unsigned> Group) {
    return At.Facts.instruction(Group.front()).space() == Space::Shared;
  });
  // A function may also be called on global memory, from another kernel.
  bool InKernel = llvm::all_of(At.statements(), [&](const Passage &P) {
    return P.In == At.Home && P.Part.Begin > At.Definition.Body.Begin &&
           P.Part.End <= At.Definition.Body.End;
  });
  StringRef Scoped =
      InShared && InKernel ? "atomicCAS_block" : "atomicCAS_system";
  Remedy R;
  std::vector<SourceLine> Places;
  llvm::SmallDenseSet<const char *> Done;
  for (ArrayRef<unsigned> Group : At.Seen.Groups) {
    const Frame *Place = At.Facts.sourceOf(Group.front());
    const SourceCode *Code = Place ? At.open(Place->File) : nullptr;
    StringRef Call =
        Code ? (*Code)[Code->tokenAt(Place->Line, Place->Column)] : "";
    if (Call != "atomicCAS" || !Done.insert(Call.data()).second)
      continue;
    R.Edits.push_back(Code->replace(Call, Scoped));
    Places.push_back(R.Edits.back().At);
  }
  R.What = edit::ScopedSwap(Scoped, Places);
  R.Follows = {&advice::ScopedSwap};
  return {R};
}

} // namespace gestell::fixes
