// What holds for any costly operation. That the source has it is not enough: it
// must have it at this cost, under the same condition and with the same flags.

#include "Tracers.h"

namespace gestell {

unsigned firstWith(const TraceContext &T, const Observation &Seen,
                   TraceContext::Property Holds) {
  for (unsigned Inst : evidenceOf(Seen))
    if (NodeId N = T.irNode(Inst); N && Holds(T.Log.shape(N)))
      return Inst;
  return NoIndex;
}

std::optional<Suspect> inLibrary(const TraceContext &T, unsigned Inst) {
  const Instruction &I = T.Facts.instruction(T.Facts.anchorOf(Inst));
  if (!I.IsLibrary || !T.isWatched())
    return std::nullopt;
  StringRef Name = I.LibraryFunction;
  Name.consume_front("__nv_");
  return blameSource(reason::PartOfLibrary(Name));
}

std::optional<Suspect> lostApproximation(const TraceContext &T, NodeId N) {
  const Shape &Is = T.Log.shape(N);
  if (Is.Approximate)
    return blameMissed(T, "nvptx-isel", reason::IgnoredFlags(T.operation(Is)))
        .advising(advice::CallApproximate());
  HistoryEntry Exact = T.since(N, "is exact", [&](const Shape &S) {
    return !S.Approximate && S.Type == Is.Type;
  });
  // Of what the instruction came from, its operands' flags do not count.
  SmallVector<const Shape *> Before = T.shapesBefore(Exact);
  if (!N || T.isAsWritten(*Exact.What) || Before.empty() ||
      !Before.front()->Approximate)
    return std::nullopt;
  return blamePass(T, *Exact.What, reason::DroppedFlags())
      .advising(advice::CallApproximate());
}

TraceResult unlessRunMoreOften(const TraceContext &T, const Observation &Seen,
                               Suspect Author) {
  // A long sequence has cheap branches of its own, which passes flatten.
  constexpr double LeastShare = 0.6;
  ArrayRef<unsigned> Operation = Seen.Groups.front();
  auto Moved = [&](Detail How) {
    return commonEvent(T, Operation, LeastShare, [&](HistoryEntry Entry) {
      return Entry.What->What == Verb::Move && Entry.What->How == How &&
             !T.isInLibrary(Entry.Node);
    });
  };
  TraceResult Found;
  bool IsOneOperation = llvm::all_of(Operation, [&](unsigned Inst) {
    return T.irNode(Inst) == T.irNode(Operation.front());
  });
  // An integer division may trap, so a pass moves one only to where its like
  // runs anyway.
  const Event *Speculated = Seen.Form == Subkind::IntegerDivision
                                ? nullptr
                                : Moved(Detail::Speculated);
  const Event *Hoisted = Moved(Detail::OutOfLoop);
  if (Speculated && !Hoisted) {
    Found =
        blamePass(T, *Speculated, reason::Speculated(),
                  IsOneOperation ? Confidence::Traced : Confidence::Inferred)
            .advising(advice::KeepBranch());
  } else if (Speculated && Speculated->Step == Hoisted->Step) {
    // Whether it now runs more often or less depends on the data, which no
    // replay has.
    Found = blamePass(T, *Hoisted,
                      reason::HoistedPastCondition(T.place(Hoisted->Loop)),
                      Confidence::Inferred);
    Found.Suspects.front().Test = {};
  } else if (const Event *Sunk = Moved(Detail::IntoLoop)) {
    Found = blamePass(T, *Sunk, reason::MovedIntoLoop(T.place(Sunk->Loop)),
                      Confidence::Inferred);
  }
  for (Suspect &Mover : Found.Suspects)
    Mover.Proves = Effect::RunsLess;
  Found.Otherwise = Author.Cause;
  Found.Suspects.push_back(std::move(Author));
  return Found;
}

} // namespace gestell
