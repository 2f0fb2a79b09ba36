// A vector copied by its fields. clang copies a struct with a memcpy, which
// instruction selection splits into halves; the fields' own loads and stores
// are merged before that.

#include "Remedies.h"

namespace gestell::fixes {

/// The value that \p N stores or initialises with, or null.
static const Syntax *copiedBy(const Syntax &N) {
  return N.is(Form::Assignment, "=") || N.is(Form::Declaration) ? N.Parts.back()
                                                                : nullptr;
}

Remedy copyByFields(const Site &At) {
  constexpr unsigned VectorBytes = 16;
  Editor Edits(*At.Code);
  std::vector<SourceLine> Places;
  for (const Syntax *Statement : At.statements()) {
    const Syntax *Value = copiedBy(*Statement);
    if (!Value || !Value->IsRead || Value->Is->Bytes != VectorBytes ||
        !Value->Is->Lanes)
      continue;
    // With the type named, an instance that copies another does not compile.
    Edits.wrap(Value->Text,
               text("[]({0} v) {{ return {0}{{v.x, v.y{1}}; }(",
                    Value->Is->Name, Value->Is->Lanes == 4 ? ", v.z, v.w" : ""),
               ")");
    Places.push_back(At.Code->placeOf(Value->Text));
  }
  return {edit::CopyFields(Places), Edits.take(), {&advice::CopyByFields}};
}

} // namespace gestell::fixes
