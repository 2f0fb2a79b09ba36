// Takes one kernel from its SASS to findings with suspects.

#include "Tracers.h"
#include "gestell/Report/Kinds.h"

namespace gestell {

static FrameList framesAt(PlaceId Where, const KernelHistory &History) {
  const Ledger &Log = *History.Log;
  auto Frames = std::make_shared<std::vector<Frame>>();
  for (; Where; Where = Log.Places[Where].InlinedAt) {
    const Place &P = Log.Places[Where];
    StringRef File = Log.string(P.File);
    if (P.Line)
      Frames->push_back(
          {File.str(), P.Line, P.Column, Log.string(P.Function).str(),
           History.Sources && History.Sources->isToolchainHeader(File)});
  }
  return Frames;
}

void placeInstructions(Kernel &K, const KernelHistory &History) {
  if (!History.Ptx || !History.Log)
    return;
  const Ledger &Log = *History.Log;
  DenseMap<PlaceId, FrameList> Known;
  for (Instruction &I : K.Instructions) {
    NodeId Id = nodeOf(History.Ptx->statementOf(I), Log);
    if (!Id)
      continue;
    const Node &N = Log.Nodes[Id];
    if (N.Where) {
      FrameList &Frames = Known[N.Where];
      if (!Frames)
        Frames = framesAt(N.Where, History);
      I.Frames = Frames;
    }
    StringRef Home = Log.string(N.Home);
    if (isLibraryFunction(Home)) {
      I.IsLibrary = true;
      I.LibraryFunction = Home;
    }
  }
}

static TraceResult runTracer(const TraceContext &T, const Observation &Seen) {
  switch (Seen.Found.What) {
#define KIND(Id, ...)                                                          \
  case Kind::Id:                                                               \
    return trace##Id(T, Seen);
#include "gestell/Report/Kinds.def"
  }
  llvm_unreachable("every kind has a tracer");
}

TraceResult traceFinding(const TraceContext &T, const Observation &Seen) {
  assert(!Seen.Groups.empty() && !Seen.Groups.front().empty() &&
         "a finding points at instructions");
  TraceResult Found = runTracer(T, Seen);
  if (Found.Suspects.empty())
    Found.Suspects.push_back(blameNobody(T.isWatched() ? reason::NotInLedger()
                                         : T.Facts.ptx()
                                             ? reason::UnwatchedCompiler()
                                             : reason::OnlyBinary()));
  // Any change that makes the kernel faster would pass a trial.
  if (T.isWatched() && !Seen.NeedsTrial)
    findAuthors(T, Seen, Found);
  // An index that no pass changed needs no replay to be the source's.
  if (Attribution &First = Found.Suspects.front().Cause;
      First.isFor(reason::SourceIndex) && Found.Authors.empty())
    First.Sure = Confidence::Traced;
  for (const Suspect &S : Found.Suspects)
    T.debug("suspect: {0} {1} ({2}), for {3}", spelling(S.Cause.Where),
            S.Cause.Pass, spelling(S.Cause.Sure),
            S.Cause.Reasons.front().code());
  for (const Suspect &S : Found.Authors)
    T.debug("changed its instructions: {0}, run {1}", S.Cause.Pass,
            S.Cause.Run);
  return Found;
}

TracedKernel traceKernel(Kernel &K, const KernelHistory &History,
                         const Launch &Shape) {
  placeInstructions(K, History);
  TracedKernel Traced{
      &K, History,
      std::make_unique<KernelFacts>(K, Shape, History.Ptx, History.Sources)};
  Traced.Observations = runChecks(*Traced.Facts);
  TraceContext T(*Traced.Facts, History,
                 History.Debug ? &Traced.DebugLog : nullptr);
  for (const Observation &Seen : Traced.Observations) {
    if (History.Debug)
      Traced.DebugLog +=
          text("{0}: tracing {1} at line {2}\n", K.Name,
               spelling(Seen.Found.What), Seen.Found.Source.Line);
    Traced.Traces.push_back(traceFinding(T, Seen));
    Traced.Conclusions.push_back({Traced.Traces.back().Suspects.front().Cause});
  }
  Traced.publish();
  return Traced;
}

TraceResult TracedKernel::trace(const Observation &Seen) {
  TraceContext T(*Facts, History, History.Debug ? &DebugLog : nullptr);
  return traceFinding(T, Seen);
}

void TracedKernel::add(Observation Seen, TraceResult Traced) {
  Traces.push_back(std::move(Traced));
  Conclusions.push_back({Traces.back().Suspects.front().Cause});
  Observations.push_back(std::move(Seen));
}

void TracedKernel::answer(ArrayRef<Question> Asked, bool InReplay) {
  Questions = Asked;
  for (auto [Index, Each] : llvm::enumerate(Asked)) {
    std::optional<Observation> Seen = observeQuestion(*Facts, Each, InReplay);
    if (!Seen)
      continue;
    Seen->Question = Index;
    // The tracer of a fault knows more of its instructions.
    auto Fault = llvm::find_if(Observations, [&](const Observation &Other) {
      return Other.Found.isWarning() && !Other.NeedsTrial &&
             !hasTrait(Other.Found.What,
                       trait::AccessPattern | trait::Indirect) &&
             llvm::includes(Other.Found.Offsets, Seen->Found.Offsets);
    });
    TraceResult Traced = Fault == Observations.end()
                             ? trace(*Seen)
                             : Traces[Fault - Observations.begin()];
    add(std::move(*Seen), std::move(Traced));
  }
  if (!Asked.empty())
    publish();
}

void TracedKernel::rank() {
  auto Order = llvm::to_vector(llvm::seq(Observations.size()));
  llvm::stable_sort(Order, [&](size_t A, size_t B) {
    const Finding &First = Observations[A].Found,
                  &Second = Observations[B].Found;
    return std::tie(First.Level, First.Cost) >
           std::tie(Second.Level, Second.Cost);
  });
  auto Reorder = [&](auto &List) {
    auto Old = std::exchange(List, {});
    for (size_t Index : Order)
      List.push_back(std::move(Old[Index]));
  };
  Reorder(Observations);
  Reorder(Traces);
  Reorder(Conclusions);
}

} // namespace gestell
