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
    SourceLine Place = At.placeOf(Inst);
    if (!Place || llvm::any_of(Places, [&](const SourceLine &Done) {
          return Done.Line == Place.Line;
        }))
      continue;
    StringRef Line = At.Facts.sourceText(Inst).split("//").first;
    size_t Types = Line.find(':');
    if (Types == StringRef::npos || Line.contains(Name) || Line.contains('{') ||
        llvm::none_of(Operations, [&](StringRef Operation) {
          return Line.contains(text(".{0} ", Operation));
        }))
      continue;
    Place.Column = Types + 1;
    R.Edits.push_back({Place, 0, Attribute + " "});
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
