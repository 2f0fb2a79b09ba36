// Edits of the branches that a compiler must keep, or should.

#include "Remedies.h"

namespace gestell::fixes {

Remedy signStep(const Site &At) {
  const Syntax *Loop =
      At.Found.Loop ? At.loopAround(At.evidence().front()) : nullptr;
  const Syntax *Step = Loop ? Loop->Parts[2] : nullptr;
  if (!Step || !Step->is(Form::Assignment, "+="))
    return {};
  if (!Step->part(1).Is->is(syntax::Type::Sort::Unsigned) ||
      Step->part(1).Value ||
      !At.Code->inAllInstances(Step->part(0), [](const Syntax &Counter) {
        return Counter.Is->is(syntax::Type::Sort::Signed) &&
               Counter.Is->Bytes == sizeof(int);
      }))
    return {};
  Editor Edits(*At.Code);
  Edits.wrap(Step->part(1).Text, "int(", ")");
  return {edit::SignedStep(At.Code->placeOf(*Loop)),
          Edits.take(),
          {},
          {reason::StepMayWrap()}};
}

Remedy continueForBreak(const Site &At) {
  const Syntax *Loop = At.loopAround(At.evidence().front());
  if (!Loop || !Loop->Parts[1] || !Loop->Parts[2])
    return {};
  // Only as the first thing that a trip does, but for naming values. Later
  // trips then do those again, so they may not touch memory.
  auto IsHarmless = [](const Syntax &N) {
    return isPure(N) && !findNode(&N, syntax::isAccess);
  };
  for (const Syntax *Statement : statementsOf(Loop->Parts[3])) {
    if (Statement->is(Form::If)) {
      std::vector<const Syntax *> Then = statementsOf(Statement->Parts[1]);
      if (Then.size() != 1 || !Then.front()->is(Form::Break) ||
          !IsHarmless(Statement->part(0)))
        return {};
      Editor Edits(*At.Code);
      Edits.replace(Then.front()->Text, "continue");
      return {edit::Continue(At.Code->placeOf(*Then.front())),
              Edits.take(),
              {},
              {reason::BranchesBetweenLoads()}};
    }
    if (!llvm::all_of(Statement->Parts, [&](const Syntax *Part) {
          return Part && Part->is(Form::Declaration) &&
                 (!Part->Parts[0] || IsHarmless(Part->part(0)));
        }))
      break;
  }
  return {};
}

/// The condition under which \p Work runs, if it is the first of two choices.
static const Syntax *conditionOf(const Syntax &Work) {
  // The work may have the place of its condition, or of what that guards.
  for (const Syntax *N = &Work; N->Parent; N = N->Parent)
    if (N->Parent->is(Form::If))
      return N == N->Parent->Parts[2] ? nullptr : N->Parent->Parts[0];
  return nullptr;
}

Remedy keepBranch(const Site &At) {
  if (!At.Subject.trace().Suspects.front().Cause.isFor(reason::Speculated))
    return {};
  for (const Syntax *Statement : At.statements()) {
    const Syntax *Condition = conditionOf(*Statement);
    if (!Condition || findNode(Condition, [](const Syntax &N) {
          return N.is(Form::Call, "__builtin_expect");
        }))
      continue;
    Editor Edits(*At.Code);
    Edits.wrap(Condition->Text, "__builtin_expect(bool(", "), false)");
    Remedy R{edit::Unlikely(At.Code->placeOf(*Condition->Parent)),
             Edits.take(),
             {&advice::KeepBranch}};
    R.Sought = Effect::RunsLess;
    return R;
  }
  return {};
}

} // namespace gestell::fixes
