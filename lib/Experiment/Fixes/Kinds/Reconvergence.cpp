// reconvergence: a shuffle reads the same lanes whatever its mask, so the mask
// may name the whole warp. A vote's result depends on its mask.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForReconvergence(const Site &At) {
  if (At.Seen.Form != Subkind::VaryingMask)
    return {};
  Remedy R{{}, {}, {&advice::FullMask}, {reason::MaskVaries()}};
  std::vector<SourceLine> Places;
  llvm::SmallDenseSet<const char *> Done;
  for (const Instruction &I : At.Facts.instructions()) {
    const Frame *Place = I.is("SHFL") ? At.Facts.sourceOf(I.index()) : nullptr;
    const SourceCode *Code = Place ? At.open(Place->File) : nullptr;
    unsigned Call = Code ? Code->tokenAt(Place->Line, Place->Column) : NoIndex;
    // One test covers the shuffles that follow it.
    if (Call == NoIndex || !(*Code)[Call].starts_with("__shfl") ||
        llvm::none_of(At.Seen.Groups, [&](ArrayRef<unsigned> Test) {
          unsigned Block = At.Facts.flow().blockOf(Test.front());
          return llvm::is_contained({Block, Block + 1},
                                    At.Facts.flow().blockOf(I.index()));
        }))
      continue;
    std::vector<Span> Arguments = Code->split(Code->inside(Call + 1));
    if (Arguments.size() < 3 || !Code->isOneLine(Arguments.front()) ||
        !Done.insert((*Code)[Call].data()).second)
      continue;
    R.Edits.push_back(Code->replace(Code->textOf(Arguments.front()), "~0u"));
    Places.push_back(R.Edits.back().At);
  }
  R.What = edit::FullMask(Places);
  return {R};
}

} // namespace gestell::fixes
