// A fused multiply-add, called by its name.

#include "Remedies.h"

namespace gestell::fixes {

/// Rewrites `x = a * b + c`, `x += a * b` or `x -= a * b`, in \p Bytes.
static bool fuse(const Outline &Code, const Syntax &Statement, unsigned Bytes,
                 StringRef Function, Editor &Edits) {
  bool Updates = Statement.is(Form::Assignment, "+=") ||
                 Statement.is(Form::Assignment, "-=");
  if (!Updates && !Statement.is(Form::Assignment, "=") &&
      (!Statement.is(Form::Declaration) || !Statement.Parts[0]))
    return false;
  const Syntax &Value = *Statement.Parts.back();
  const Syntax *Product = &Value, *Addend = Statement.Parts.front();
  auto IsProduct = [](const Syntax *N) {
    return withoutParentheses(*N).is(Form::Binary, "*");
  };
  if (!Updates && !Value.is(Form::Binary, "+"))
    return false;
  if (!Updates) {
    std::tie(Addend, Product) = std::tie(Value.Parts[0], Value.Parts[1]);
    if (!IsProduct(Product))
      std::swap(Addend, Product);
  }
  // A template's other instances may have another type.
  if (!IsProduct(Product) || !Product->Is->isReal(Bytes) ||
      !Addend->Is->isReal(Bytes) || !isPure(*Addend) ||
      (Bytes == sizeof(float) && Product->TypeName != "float") ||
      !Code.inAllInstances(*Product, [](const Syntax &N) {
        return N.Is->is(syntax::Type::Sort::Real);
      }))
    return false;
  const Syntax &Factors = withoutParentheses(*Product);
  std::string Call = text(
      "{0}({1}, {2}, {3})", Function,
      Statement.Word == "-=" ? text("-({0})", Edits.copy(Factors.part(0).Text))
                             : Edits.copy(Factors.part(0).Text).str(),
      Edits.copy(Factors.part(1).Text), Edits.copy(Addend->Text));
  if (Updates)
    Edits.replace(Statement.Text, Edits.copy(Addend->Text) + " = " + Call);
  else
    Edits.replace(Value.Text, Call);
  return true;
}

Remedy fuseByName(const Site &At) {
  const Instruction &Addition = At.Facts.instruction(At.evidence().front());
  if (!Addition.isAny({"FADD", "DADD"}))
    return {};
  bool IsFloat = Addition.is("FADD");
  StringRef Function = IsFloat ? "fmaf" : "fma";
  Editor Edits(*At.Code);
  std::vector<SourceLine> Places;
  for (const Syntax *Statement : At.statements())
    if (fuse(*At.Code, *Statement, IsFloat ? sizeof(float) : sizeof(double),
             Function, Edits))
      Places.push_back(At.Code->placeOf(*Statement));
  return {
      edit::FusedCall(Function, Places), Edits.take(), {&advice::FuseByName}};
}

} // namespace gestell::fixes
