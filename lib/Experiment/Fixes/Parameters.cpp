// Qualifiers of a kernel's parameters: __restrict__ and __grid_constant__.

#include "Remedies.h"

namespace gestell::fixes {

/// The pointer parameters that the finding's accesses, and those in their way,
/// go through. Where fewer than two are evident, all of them.
static std::vector<Span> pointersInvolved(const Site &At) {
  const SourceCode &Code = *At.Home;
  Names Used = At.accessedNames();
  for (const Obstacle *Other : At.obstacles(Obstacle::Type::Alias))
    Used.insert_range(At.namesAt(Other->Where));
  std::vector<Span> All, Involved;
  for (Span Parameter : At.Definition.Parameters) {
    unsigned Name = nameOfParameter(Code, Parameter);
    if (Name == NoIndex || Code.find(Parameter, {"*"}) == NoIndex)
      continue;
    All.push_back(Parameter);
    if (Used.contains(Code[Name]))
      Involved.push_back(Parameter);
  }
  bool KnowsBoth = !At.obstacles(Obstacle::Type::Alias).empty();
  return KnowsBoth && Involved.size() > 1 ? Involved : All;
}

Remedy restrictPointers(const Site &At) {
  if (!At.Home)
    return {};
  const SourceCode &Code = *At.Home;
  std::vector<Span> Pointers = pointersInvolved(At);
  if (Pointers.size() < 2)
    return {};
  Remedy R;
  std::vector<std::string> Added;
  for (Span Parameter : Pointers) {
    if (Code.textOf(Parameter).contains_insensitive("restrict"))
      continue;
    unsigned Name = nameOfParameter(Code, Parameter);
    Added.push_back(Code[Name].str());
    R.Edits.push_back(Code.before(Name, "__restrict__ "));
  }
  R.What = Added.size() == 1 ? edit::RestrictOne(Added) : edit::Restrict(Added);
  R.Follows = {&advice::UseRestrict};
  R.Shows = {reason::RestrictNotStated()};
  R.AlreadyThere = Added.empty();
  return R;
}

static bool isStructByValue(const SourceCode &Code, Span Parameter) {
  return Code.find(Parameter, {"*", "&", "__grid_constant__", "int", "unsigned",
                               "long", "short", "char", "bool", "float",
                               "double", "size_t"}) == NoIndex;
}

Remedy keepParametersConstant(const Site &At) {
  const PtxFunction *Own = At.Facts.ptxFunction();
  if (!At.Home || !Own ||
      (At.wasWatched() && At.obstacles(Obstacle::Type::Parameter).empty()))
    return {};
  const SourceCode &Code = *At.Home;
  ArrayRef<Span> Declared = At.Definition.Parameters;
  std::vector<unsigned> Chosen;
  std::vector<std::string> Added;
  constexpr unsigned WidestScalar = 8;
  for (auto [Index, Parameter] : llvm::enumerate(Declared)) {
    unsigned Name = nameOfParameter(Code, Parameter);
    if (Name == NoIndex || !isStructByValue(Code, Parameter) ||
        (Own->Parameters.size() == Declared.size() &&
         Own->Parameters[Index].Bytes <= WidestScalar))
      continue;
    Chosen.push_back(Index);
    Added.push_back(Code[Name].str());
  }

  Remedy R;
  // Every declaration of a kernel must agree on the attribute.
  for (const Declaration &D : Code.declarations(Code[At.Definition.Head.End])) {
    if (D.Parameters.size() != Declared.size() ||
        (D.Body.size() && D.Body.Begin != At.Definition.Body.Begin))
      continue;
    for (unsigned Index : Chosen) {
      Span Parameter = D.Parameters[Index];
      bool IsConst = Code.find(Parameter, {"const"}) != NoIndex;
      R.Edits.push_back(
          Code.before(Parameter.Begin, IsConst ? "__grid_constant__ "
                                               : "const __grid_constant__ "));
    }
  }
  R.What = edit::ConstantParameters(Added);
  R.Follows = {&advice::GridConstant};
  return R;
}

} // namespace gestell::fixes
