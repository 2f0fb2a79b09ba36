// A vector copied by its fields. clang copies a struct with a memcpy, which
// instruction selection splits into halves; the fields' own loads and stores
// are merged before that.

#include "Remedies.h"

namespace gestell::fixes {

/// The fields of the 16-byte vector type that \p Part names, or nothing.
static StringRef fieldsIn(const SourceCode &Code, Span Part) {
  if (Code.find(Part, {"float4", "int4", "uint4"}) != NoIndex)
    return "v.x, v.y, v.z, v.w";
  if (Code.find(Part, {"double2", "longlong2", "ulonglong2"}) != NoIndex)
    return "v.x, v.y";
  return "";
}

Remedy copyByFields(const Site &At) {
  if (!At.Home)
    return {};
  StringRef OfParameters;
  Names Used = At.accessedNames();
  for (Span Parameter : At.Definition.Parameters)
    if (OfParameters.empty() &&
        Used.contains((*At.Home)[nameOfParameter(*At.Home, Parameter)]))
      OfParameters = fieldsIn(*At.Home, Parameter);

  Remedy R;
  std::vector<SourceLine> Places;
  for (auto [In, Part] : At.statements()) {
    unsigned Assigns = In->assignmentIn(Part);
    StringRef Fields = fieldsIn(*In, Part);
    Fields = Fields.empty() ? OfParameters : Fields;
    if ((*In)[Assigns] != "=" || (*In)[Part.End] != ";" || Fields.empty())
      continue;
    R.Edits.push_back(In->before(
        Assigns + 1, "[](auto v) { return decltype(v){" + Fields + "}; }("));
    Places.push_back(R.Edits.back().At);
    R.Edits.push_back(In->after(Part.End - 1, ")"));
  }
  R.What = edit::CopyFields(Places);
  R.Follows = {&advice::CopyByFields};
  return R;
}

} // namespace gestell::fixes
