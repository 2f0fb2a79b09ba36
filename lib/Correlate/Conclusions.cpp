// Puts what was concluded of each finding into its report: the origin, the
// advice that follows from it, and which findings have one cause.

#include "gestell/Correlate/Aliases.h"
#include "gestell/Correlate/PassRoles.h"
#include "gestell/Correlate/TracedKernel.h"
#include "gestell/Source/Outline.h"
#include "gestell/Wording/Advice.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace gestell {

Origin describeCause(const Attribution &Cause, Language Written) {
  assert(!Cause.Reasons.empty() && "every verdict has a reason");
  assert(Cause.Pass.empty() !=
             (Cause.Where == Stage::Llvm || Cause.Where == Stage::Mlir) &&
         "only LLVM and MLIR have passes to name");
  Origin Told;
  Told.Where = Cause.Where;
  Told.Pass = Cause.Pass;
  if (!Cause.Pass.empty())
    Told.Chain = {Cause.Pass};
  llvm::append_range(Told.Chain, Cause.Followers);
  Told.Sure = Cause.Sure;
  Told.Missed = Cause.Missed;
  Told.Enablers = Cause.Enablers;
  Told.Code = Cause.Reasons.front().code();
  for (const Message &Reason : Cause.Reasons)
    Told.Clauses.push_back(render(Reason, {Written, Cause.Pass}));
  Told.Reason = llvm::join(Told.Clauses, "; ");
  Told.Run = Cause.Run;
  if (Cause.Run)
    Told.RunPhase = spelling(Cause.When);
  return Told;
}

Message chooseAdvice(const Conclusion &Known, ArrayRef<Message> General) {
  if (Known.RuledOut)
    return Known.RuledOut;
  const Attribution &Cause = Known.Cause;
  bool OfCompiler = Cause.Where != Stage::Source &&
                    Cause.Where != Stage::Unknown &&
                    Cause.Sure != Confidence::Inferred;
  auto Usable = [&](ArrayRef<Message> All) {
    std::vector<Message> Left;
    for (const Message &Advice : All)
      if (!llvm::is_contained(Known.Refuted, Advice.Row) &&
          !(OfCompiler && Advice.Row->PresumesSource))
        Left.push_back(Advice);
    return Left;
  };
  std::vector<Message> Left = Usable(Cause.Advice);
  if (Left.empty())
    Left = Usable(General);
  if (!Left.empty())
    return Left.size() == 1 ? Left.front() : advice::Either(Left);
  if (OfCompiler)
    return Cause.Where == Stage::Llvm && !Cause.Missed && isOptional(Cause.Pass)
               ? advice::ReportPass()
               : advice::ReportCompiler();
  return Known.EditFailed ? advice::NoneKnown() : advice::AlreadyDone();
}

Language TracedKernel::language() const {
  if (History.Log && llvm::any_of(History.Log->Steps, [](const Step &S) {
        return S.When == Phase::Mlir;
      }))
    return Language::Mlir;
  for (const Instruction &I : Code->Instructions)
    if (!I.frames().empty())
      return llvm::StringSwitch<Language>(I.frames().back().File)
          .EndsWith(".ll", Language::IR)
          .EndsWith(".rs", Language::IR)
          .EndsWith(".py", Language::Triton)
          .Default(Language::Cuda);
  return Language::Cuda;
}

static bool isOneCause(const Attribution &A, const Attribution &B) {
  return A.Where == B.Where && A.Pass == B.Pass &&
         A.Reasons.front().Row->Singular &&
         A.Reasons.front() == B.Reasons.front();
}

/// Advice that needs pointers not to overlap is wrong where some do.
static void heedLaunches(const TracedKernel &K, const Observation &Seen,
                         Conclusion &Known) {
  const std::array<const Wording *, 2> Promises = {&advice::UseRestrict,
                                                   &advice::RestrictParameters};
  auto IsPromise = [&](const Message &M) {
    return llvm::is_contained(Promises, M.Row);
  };
  if (llvm::none_of(Seen.Advice, IsPromise) &&
      llvm::none_of(Known.Cause.Advice, IsPromise))
    return;
  const Launch &Shape = K.Facts->launch();
  auto Pairs = argumentsInOneBuffer(
      K.History.Code ? K.History.Code->kernel(K.Code->Name) : nullptr, Shape);
  if (Pairs.empty())
    return;
  auto NameOf = [&](unsigned Index) {
    ArrayRef<ArgumentField> Fields = Shape.Arguments[Index].Fields;
    return Fields.empty() || Fields.front().Name.empty()
               ? text("parameter {0}", Index + 1)
               : Fields.front().Name;
  };
  if (!Known.RuledOut && Pairs.front().second < Shape.Arguments.size())
    Known.RuledOut = advice::LaunchAliases(NameOf(Pairs.front().first),
                                           NameOf(Pairs.front().second));
}

void TracedKernel::publish() {
  assert(Conclusions.size() == Observations.size());
  if (Observations.empty())
    return;
  Language Written = language();
  unsigned SharedCauses = 0;
  for (auto [Index, Seen, Known] : llvm::enumerate(Observations, Conclusions)) {
    Finding &Found = Seen.Found;
    Found.Cause = describeCause(Known.Cause, Written);
    if (!Found.Remedy.Verified && Found.What != Kind::Query) {
      heedLaunches(*this, Seen, Known);
      // No constant index helps an array that registers cannot hold.
      if (!Seen.Advice.empty() && Seen.Advice.front().is(advice::KeepLess))
        Known.RuledOut = Seen.Advice.front();
      Message Advice = chooseAdvice(Known, Seen.Advice);
      MessageContext Context{Written, Known.Cause.Pass};
      Found.Remedy.Text = render(Advice, Context);
      Found.Remedy.Caveat = renderCaveat(Advice, Context);
      Found.Remedy.Code =
          (Advice.is(advice::Either) ? Advice.Arguments[0].Parts[0] : Advice)
              .code();
    }
    Found.SharedCause = 0;
    for (size_t Earlier = 0; Earlier != Index && !Found.SharedCause; ++Earlier)
      if (Found.What != Kind::Query &&
          Observations[Earlier].Found.What != Kind::Query &&
          isOneCause(Known.Cause, Conclusions[Earlier].Cause)) {
        unsigned &Number = Observations[Earlier].Found.SharedCause;
        Found.SharedCause = Number = Number ? Number : ++SharedCauses;
      }
  }
}

} // namespace gestell
