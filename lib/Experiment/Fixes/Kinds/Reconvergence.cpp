// reconvergence: a shuffle reads the same lanes whatever its mask, so the mask
// may name the whole warp. A vote's result depends on its mask.

#include "../Remedies.h"
#include "gestell/Analysis/Lanes.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForReconvergence(const Site &At) {
  // A block that does not fill its warps has lanes that never come.
  if (At.Seen.Form != Subkind::VaryingMask ||
      At.Facts.launch().threads() % WarpLanes ||
      llvm::any_of(At.launches(), [](const syntax::Launch *L) {
        return Launch{L->Block}.threads() % WarpLanes;
      }))
    return {};
  Editor Edits(*At.Code);
  std::vector<SourceLine> Places;
  for (const Instruction &I : At.Facts.instructions()) {
    // One test covers the shuffles that follow it.
    if (!I.is("SHFL") ||
        llvm::none_of(At.Seen.Groups, [&](ArrayRef<unsigned> Test) {
          unsigned Block = At.Facts.flow().blockOf(Test.front());
          return llvm::is_contained({Block, Block + 1},
                                    At.Facts.flow().blockOf(I.index()));
        }))
      continue;
    for (const Syntax *Call : At.callsOf(I.index()))
      if (StringRef(Call->Word).starts_with("__shfl") &&
          StringRef(Call->Word).ends_with("_sync")) {
        Edits.replace(Call->part(1).Text, "~0u");
        Places.push_back(At.Code->placeOf(*Call));
      }
  }
  return {{edit::FullMask(Places),
           Edits.take(),
           {&advice::FullMask},
           {reason::MaskVaries()}}};
}

} // namespace gestell::fixes
