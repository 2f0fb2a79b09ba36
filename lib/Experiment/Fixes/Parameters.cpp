// Qualifiers of a kernel's parameters: __restrict__ and __grid_constant__.

#include "Remedies.h"

namespace gestell::fixes {

/// The pointer parameters that the finding's accesses, and those in their way,
/// go through. Where fewer than two are evident, all of them.
static std::vector<const syntax::Variable *> pointersInvolved(const Site &At) {
  syntax::Variables Used = At.accessedVariables();
  for (const Obstacle *Other : At.obstacles(Obstacle::Type::Alias))
    Used.insert_range(At.variablesAt(Other->Where));
  std::vector<const syntax::Variable *> All, Involved;
  for (const syntax::Variable *V : At.Parameters) {
    if (!V->Of->is(syntax::Type::Sort::Pointer) || V->Uses.empty())
      continue;
    All.push_back(V);
    if (Used.contains(V))
      Involved.push_back(V);
  }
  bool KnowsBoth = !At.obstacles(Obstacle::Type::Alias).empty();
  return KnowsBoth && Involved.size() > 1 ? Involved : All;
}

Message sharedBuffer(const Site &At, ArrayRef<const syntax::Variable *> Among) {
  for (const syntax::Kernel *Instance : At.Code->instancesOf(*At.Definition))
    for (auto [First, Second] : argumentsInOneBuffer(
             Instance,
             Instance == At.Declared ? At.Facts.launch() : Launch())) {
      ArrayRef<const syntax::Variable *> All = At.Parameters;
      if (Second < All.size() && (llvm::is_contained(Among, All[First]) ||
                                  llvm::is_contained(Among, All[Second])))
        return advice::LaunchAliases(All[First]->Name, All[Second]->Name);
    }
  return {};
}

Remedy restrictPointers(const Site &At) {
  std::vector<const syntax::Variable *> Pointers = pointersInvolved(At);
  if (Pointers.size() < 2)
    return {};
  Editor Edits(*At.Code);
  std::vector<std::string> Added;
  for (const syntax::Variable *V : Pointers) {
    if (V->Of->IsRestrict)
      continue;
    Added.push_back(V->Name);
    Edits.before(V->NameText, "__restrict__ ");
  }
  Remedy R{Added.size() == 1 ? edit::RestrictOne(Added) : edit::Restrict(Added),
           Edits.take(),
           {&advice::UseRestrict},
           {reason::RestrictNotStated()},
           /*AlreadyThere=*/Added.empty()};
  Message Obstacle = sharedBuffer(At, Pointers);
  return Obstacle ? R.ruledOut(Obstacle) : R;
}

Remedy keepParametersConstant(const Site &At) {
  if (At.wasWatched() && At.obstacles(Obstacle::Type::Parameter).empty())
    return {};
  Editor Edits(*At.Code);
  std::vector<std::string> Added;
  constexpr unsigned WidestScalar = 8;
  for (auto [Index, V] : llvm::enumerate(At.Parameters)) {
    if (!V->Of->is(syntax::Type::Sort::Record) || V->Of->Bytes <= WidestScalar)
      continue;
    Added.push_back(V->Name);
    // Every declaration of a kernel must agree on the attribute.
    for (const syntax::Head &H : At.Definition->Heads)
      if (Index >= H.Parameters.size())
        Edits.refuse();
      else
        Edits.before(H.Parameters[Index], V->Of->IsConst
                                              ? "__grid_constant__ "
                                              : "const __grid_constant__ ");
  }
  return {
      edit::ConstantParameters(Added), Edits.take(), {&advice::GridConstant}};
}

} // namespace gestell::fixes
