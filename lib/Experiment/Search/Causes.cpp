// A faster variant shows that a decision mattered. Who made it, and why, comes
// from the ledgers of the kernel and of its other variants.

#include "Causes.h"
#include "Candidates.h"
#include "Choice.h"
#include "gestell/Correlate/RolledLoops.h"
#include "gestell/Wording/Advice.h"
#include "gestell/Wording/Edits.h"
#include "gestell/Wording/Reasons.h"
#include "gestell/Wording/Search.h"

namespace gestell::search {

static void blameForLoop(const Trials &Of, const Override &Forced,
                         Attribution &Cause) {
  const SourceLine &Loop = Forced.Place;
  const TracedKernel &K = Of.original();
  std::vector<RolledLoop> Left = rolledLoopsOf(*K.Facts, *K.History.Log);
  auto Rolled = llvm::find_if(
      Left, [&](const RolledLoop &L) { return isSamePlace(L.Place, Loop); });
  unsigned Own = Of.ownLoops().copiesOf(Loop), Wanted = copiesIn(Forced);
  Cause.Missed = Wanted > Own;
  if (Rolled != Left.end() && Rolled->Why == Reason::UnrollAsAsked) {
    Cause = {Stage::Source, "", Confidence::Confirmed, {Rolled->reason()}};
  } else if (!Cause.Missed) {
    bool InFull = Own == Unrolling::InFull;
    Cause.Pass = InFull ? "loop-unroll-full" : "loop-unroll";
    Cause.Reasons = {UnrolledTooMuch(Loop, InFull ? Wholly() : Copies(Own))};
  } else if (Wanted == Unrolling::InFull) {
    const Trial *Raised = Of.find(generousUnrolling());
    bool Lifts = Raised && Raised->Loops.copiesOf(Loop) == Unrolling::InFull;
    Cause.Reasons = {NotInFull(Loop, Lifts ? OverThreshold() : Message())};
  } else {
    Cause.Reasons = {Rolled == Left.end() ? reason::LoopNotUnrolled(Loop)
                                          : Rolled->reason()};
  }
}

static void blameForPass(const Trials &Of, const Gain &G,
                         const TraceResult &Traced,
                         const std::vector<SourceLine> &Lines,
                         Attribution &Cause) {
  auto Author = llvm::find_if(Traced.Authors, [&](const Suspect &S) {
    return S.Cause.Pass == Cause.Pass;
  });
  if (Author == Traced.Authors.end() &&
      !llvm::is_contained(Traced.Copiers, Cause.Pass)) {
    Cause.Sure = Confidence::Inferred;
    Cause.Reasons = {MadeSlowerElsewhere(Lines)};
    return;
  }
  Cause.Reasons = {MadeSlower(Lines)};
  // A skip confirms only an author with no rival.
  for (const Trial &T : Of.all())
    if (const Override &Other = T.Changes.changes().front();
        T.Changes.changes().size() == 1 && Other.is(change::SkipPass) &&
        Other.Name != Cause.Pass && !G.Over &&
        isAsGood(Of.speedup(T, G.Size), G.speedup())) {
      Cause.Enablers.push_back(Other.Name);
      if (llvm::any_of(Traced.Authors, [&](const Suspect &S) {
            return S.Cause.Pass == Other.Name;
          }))
        Cause.Sure = Confidence::Inferred;
    }
}

static Message ptxasReason(const Trials &Of, const Gain &G,
                           const std::vector<SourceLine> &Lines) {
  unsigned Own =
      (G.Over ? G.Over->Gave->Registers : Of.original().Code->Registers)
          .value_or(0);
  unsigned Other = G.Faster->Gave->Registers.value_or(0);
  // Registers are allotted eight at a time.
  constexpr unsigned Step = 8;
  return llvm::AbsoluteDifference(Own, Other) >= Step
             ? PtxasRegisters(Own, Other)
             : PtxasSchedule(Lines);
}

Attribution causeOf(const Trials &Of, const Gain &G, const TraceResult &Traced,
                    const std::vector<SourceLine> &Lines) {
  const Override &Lead = G.Cause.changes().front();
  if (Lead.is(change::Nvcc))
    return Traced.Suspects.front().Cause;

  Attribution Cause{Lead.Type->Where, Lead.pass(), Confidence::Confirmed};
  if (unrollsOneLoop(Lead)) {
    blameForLoop(Of, Lead, Cause);
  } else if (Lead.is(change::SkipPass)) {
    blameForPass(Of, G, Traced, Lines, Cause);
  } else {
    Cause.Missed = Cause.Where == Stage::Llvm;
    Cause.Reasons = {Lead.is(change::Inline)         ? LeftCall(Lead.Name)
                     : Lead.is(change::PtxasFlag)    ? ptxasReason(Of, G, Lines)
                     : Lead.is(change::RelaxAtomics) ? StrongAtomics(Lines)
                     : Lead.is(change::ShortPointers) ? LongPointers()
                     : Lead.is(change::DropNoUnroll)  ? ForbadeUnrolling()
                                                      : StoppedAtLimit()};
  }
  for (const Override &C : G.Cause.changes().drop_front())
    if (std::string Pass = C.pass();
        !Pass.empty() && !isSameCulprit(Cause.Where, Cause.Pass, C) &&
        !llvm::is_contained(Cause.Followers, Pass))
      Cause.Followers.push_back(Pass);
  return Cause;
}

/// The flags that give a user's build the changes \p Global.
static std::vector<std::string> flagsFor(const Variant &Global,
                                         const Recipe &Compile) {
  bool ForClang = !Compile.InputIR.empty() && Compile.FromSource;
  std::vector<std::string> Flags;
  for (const std::string &Flag :
       Global.stockFlags(0).value_or(std::vector<std::string>()))
    Flags.push_back(!ForClang                     ? Flag
                    : Flag == ShortPointersOption ? "-fcuda-short-ptr"
                                                  : "-mllvm " + Flag);
  for (const Override &C : Global.changes(change::PtxasFlag))
    Flags.push_back((ForClang ? "-Xcuda-ptxas " : "-Xptxas ") + C.Name);
  return Flags;
}

std::vector<Message> adviceFor(const Variant &Changes, const Recipe &Compile,
                               bool HasCommand) {
  std::vector<Message> Steps;
  Variant Global;
  for (const Override &C : Changes.changes())
    if (C.is(change::UnrollInFull))
      Steps.push_back(advice::UnrollInFull(C.Place));
    else if (C.is(change::UnrollBy))
      Steps.push_back(UnrollBy(C.Place, C.Count));
    else if (C.is(change::Inline))
      Steps.push_back(advice::InlineCallee(C.Name));
    else if (C.is(change::RelaxAtomics))
      Steps.push_back(RelaxAtomics());
    else if (C.is(change::Nvcc))
      Steps.push_back(UseNvcc());
    else if (HasCommand || C.is(change::PtxasFlag))
      Global.add(C);
    else
      return {};
  if (!Global.empty())
    Steps.push_back(UseFlags(flagsFor(Global, Compile)));
  return {Steps.size() == 1 ? Steps.front() : edit::All(Steps)};
}

} // namespace gestell::search
