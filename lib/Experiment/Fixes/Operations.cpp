// Attributes of MLIR operations: an alignment, and leave to fuse.

#include "Remedies.h"

namespace gestell::fixes {

/// Puts \p Attribute before the types of each of the finding's operations that
/// is one of \p Operations and does not say \p Name yet.
static Remedy annotate(const Site &At, ArrayRef<StringRef> Operations,
                       StringRef Name, const std::string &Attribute,
                       std::vector<SourceLine> &Places) {
  Remedy R;
  for (unsigned Inst : At.evidence()) {
    const Frame *Place = At.Facts.sourceOf(Inst);
    const SourceCode *Code = Place ? At.open(Place->File) : nullptr;
    if (!Code || llvm::any_of(Places, [&](const SourceLine &Done) {
          return Done.Line == Place->Line;
        }))
      continue;
    Span Line = Code->onLine(Place->Line);
    unsigned Types = Code->find(Line, {":"});
    if (Types == NoIndex || Code->find(Line, Operations) == NoIndex ||
        Code->find(Line, {Name, "{"}) != NoIndex)
      continue;
    R.Edits.push_back(Code->before(Types, Attribute + " "));
    Places.push_back(R.Edits.back().At);
  }

  return R;
}

Remedy annotateOperations(const Site &At) {
  Remedy R;
  std::vector<SourceLine> Places;
  if (At.Found.What == Kind::UnfusedFma) {
    R = annotate(At, {"mulf", "addf", "subf"}, "fastmath", "fastmath<contract>",
                 Places);
    R.What = edit::ContractOperations(Places);
    R.Follows = {&advice::AllowContraction};
    R.Shows = {reason::NoContract()};
  } else if (auto Wide = At.Found.Metrics.find("wide_bytes");
             Wide != At.Found.Metrics.end()) {
    auto Bytes = unsigned(Wide->second);
    R = annotate(At, {"load", "store"}, "alignment",
                 "{alignment = " + std::to_string(Bytes) + "}", Places);
    R.What = edit::AlignOperations(Bytes, Places);
    R.Follows = {&advice::StateAlignment};
  }
  return R;
}

} // namespace gestell::fixes
