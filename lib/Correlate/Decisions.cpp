// Blames an inliner or an unroller for what it left.

#include "Tracers.h"
#include "gestell/Wording/Phrases.h"

namespace gestell {

static std::optional<Suspect> blameForCall(const TraceContext &T,
                                           const Decision &D) {
  StringRef Callee = T.Log.string(D.Name);
  switch (D.Why) {
  case Reason::CalleeTooLarge: {
    Suspect S = blameMissed(T, "inline",
                            reason::CalleeTooLarge(Callee, D.Value, D.Limit));
    S.Test = Override{&change::Inline, Callee.str()};
    return S.advising(isLambda(Callee) ? advice::InlineLambda(T.place(D.Where))
                                       : advice::InlineCallee(Callee));
  }
  case Reason::CalleeNeverInlined:
    return blameMissed(T, "inline", reason::CalleeNotInlinable(Callee))
        .advising(advice::PassByValue());
  case Reason::CallNotConsidered:
    return T.Log.mayHaveRun("inline")
               ? blameNobody(reason::CallNotConsidered(Callee))
               : blameNobody(reason::NoInlinerRan(Callee))
                     .advising(advice::RunPass("inline"));
  case Reason::CalleeNoInline:
    return blameSource(reason::CalleeNoinline(Callee))
        .advising(advice::AllowInlining(Callee));
  case Reason::CalleeRecursive:
    return blameSource(reason::CalleeRecursive(Callee))
        .advising(advice::WriteAsLoop());
  case Reason::CalleeUnavailable:
    return blameSource(D.Name ? reason::CalleeUnavailable(Callee)
                              : reason::IndirectCall());
  default:
    return std::nullopt;
  }
}

TraceResult traceCallNode(const TraceContext &T, NodeId Call) {
  for (const Decision &D : T.Log.decisionsOn(Call))
    if (std::optional<Suspect> Blamed = blameForCall(T, D)) {
      TraceResult Found = *Blamed;
      if (D.Why == Reason::CalleeTooLarge || D.Why == Reason::CalleeNoInline)
        Found.Obstacles.push_back({Obstacle::Type::Callee, T.place(D.Where),
                                   T.Log.string(D.Name).str()});
      return Found;
    }
  return {};
}

TraceResult traceCallerOf(const TraceContext &T, NodeId N) {
  StringId Function = T.Log.Nodes[N].Function;
  for (const Instruction &I : T.Facts.instructions())
    if (NodeId Call = I.isCall() ? T.irNode(I.index()) : 0;
        llvm::any_of(T.Log.decisionsOn(Call),
                     [&](const Decision &D) { return D.Name == Function; }))
      return traceCallNode(T, Call);
  return {};
}

Suspect blameUnroller(const TraceContext &T, ArrayRef<const Decision *> Loops) {
  assert(!Loops.empty() && "no loop to blame the unroller for");
  const Decision &First = *Loops.front();
  SourceLine Loop = T.place(First.Where);
  // A pipeline may have only the later unroller, which unrolls in full too.
  StringRef Pass =
      !T.Log.mayHaveRun("loop-unroll-full") && T.Log.mayHaveRun("loop-unroll")
          ? "loop-unroll"
          : "loop-unroll-full";
  Suspect S =
      blameMissed(T, Pass,
                  First.Value > First.Limit
                      ? reason::LoopTooLarge(Loop, First.Value, First.Limit)
                      : reason::LoopNotUnrolled(Loop));
  if (S.Cause.Where == Stage::Unknown)
    return S;
  for (const Decision *D : Loops)
    // The loop may be in a header, and the replay must find it there.
    if (const Place &P = T.Log.Places[D->Where]; D->Where)
      S.Test.add(Override{&change::UnrollInFull,
                          "",
                          0,
                          {T.Log.string(P.File).str(), P.Line, P.Column}});
  return S.advising(First.Why == Reason::LoopTooLargeForPragma
                        ? advice::SmallerLoop(Loop)
                        : advice::UnrollInFull(Loop));
}

} // namespace gestell
