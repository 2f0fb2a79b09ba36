// call, divergence, stall and tensor: findings that follow from a kernel's
// shape, which is the source's unless a pass is seen to have changed it.

#include "Tracers.h"

namespace gestell {

Suspicion traceCallNode(const Trail &T, NodeId Call) {
  for (const Decision &D : T.Book.decisionsOn(Call)) {
    std::string Callee = T.Book.string(D.Name).str();
    std::string Name = D.Name ? functionName(Callee) : "the callee";
    Suspicion Found;
    switch (D.Why) {
    case Reason::CalleeTooLarge:
      Found = only(blameMissed(
          "inline", D.Value > D.Limit
                        ? text("inline left {0} a call: it costs {1}, and the "
                               "threshold is {2}",
                               Name, D.Value, D.Limit)
                        : text("inline left {0} a call, for its size", Name)));
      Found.Suspects.front().Test.Inline = {Callee};
      break;
    case Reason::CalleeNoInline:
      Found = only(blameSource(text("{0} is marked noinline", Name)));
      break;
    case Reason::CalleeRecursive:
      return only(blameSource(text("{0} is recursive", Name)));
    case Reason::CalleeUnavailable:
      return only(blameSource(
          D.Name ? text("the body of {0} is not there to inline", Name)
                 : "the call goes through a pointer"));
    default:
      continue;
    }
    Found.Obstacles.push_back(
        {Obstacle::Type::Callee, T.place(D.Where), Callee});
    return Found;
  }
  return {};
}

Suspicion traceCall(const Trail &T, const Observation &Seen) {
  unsigned Inst = Seen.Groups.front().front();
  const PtxStatement *S = T.statement(Inst);
  if (S && !S->is("call"))
    return only(blameSource(text("the source asks for {0}, which ptxas does in "
                                 "a routine",
                                 S->Mnemonic)));
  NodeId Call = T.irNode(Inst);
  const Event &Made = *T.firstOfItsKind(Call).What;
  if (Call && invents(T, Made) && T.role(Made) != PassRole::Copier)
    return only(
        blamePass(T, Made, "made a call that the source does not have"));
  return traceCallNode(T, Call);
}

/// The event by which one pass did something to most of \p Instructions.
static const Event *commonEvent(const Trail &T, ArrayRef<unsigned> Instructions,
                                double LeastShare,
                                function_ref<bool(const Event &)> Counts) {
  std::map<StringRef, std::pair<unsigned, const Event *>> ByPass;
  for (unsigned Inst : Instructions) {
    llvm::SmallDenseSet<StringRef> Counted;
    for (HistoryEntry Entry : T.Book.history(T.machineNode(Inst)))
      if (StringRef Pass = T.Book.pass(*Entry.What);
          Counts(*Entry.What) && Counted.insert(Pass).second)
        ++ByPass.try_emplace(Pass, 0, Entry.What).first->second.first;
  }
  auto Most = llvm::max_element(ByPass, [](const auto &A, const auto &B) {
    return A.second.first < B.second.first;
  });
  return Most != ByPass.end() &&
                 Most->second.first >= LeastShare * double(Instructions.size())
             ? Most->second.second
             : nullptr;
}

Suspicion traceDivergence(const Trail &T, const Observation &Seen) {
  ArrayRef<unsigned> Group = Seen.Groups.front();
  NodeId Branch = T.irNode(Group.front());
  if (!Branch)
    return traceUnwatched(T, Seen);
  Suspect Source =
      blameSource("the source branches on a condition that differs between the "
                  "lanes of a warp");
  Suspicion Found;
  Found.Otherwise = Source.Cause;
  // One side of a copy is the original, so at most half are clones.
  // Where the check saw the same lines on both sides, fewer are proof enough.
  double LeastCopied = Seen.Form == Variant::DuplicatedCode ? 0.1 : 0.3;
  if (const Event *Copied =
          commonEvent(T, Group.drop_front(), LeastCopied, [&](const Event &E) {
            return E.What == Verb::Clone && invents(T, E) &&
                   T.role(E) != PassRole::Copier;
          }))
    Found.Suspects.push_back(blamePass(
        T, *Copied,
        "copied code into both sides of a condition that differs between "
        "lanes, so a warp runs it twice"));
  const Event &Made = *T.firstOfItsKind(Branch).What;
  if (!T.isSources(Made) && llvm::any_of(T.Book.sources(Made), [&](NodeId N) {
        return T.operation(N) == "select";
      }))
    Found.Suspects.push_back(blamePass(T, Made, "turned a select into a branch",
                                       Confidence::Inferred));
  Found.Suspects.push_back(std::move(Source));
  return Found;
}

Suspicion traceStall(const Trail &T, const Observation &Seen) {
  Suspicion Found = traceUnwatched(T, Seen);
  Found.Otherwise = Found.Suspects.front().Cause;
  if (Seen.Form == Variant::NeedlessBarrier || Seen.Form == Variant::FewWarps)
    return Found;
  for (unsigned Inst : Seen.Groups.front())
    if (const Event *Moved = T.movement(T.machineNode(Inst),
                                        {Detail::Later, Detail::IntoLoop})) {
      Found.Suspects.push_back(blamePass(
          T, *Moved,
          "moved a load down to its use, where nothing hides its wait",
          Confidence::Inferred));
      break;
    }
  return Found;
}

Suspicion traceTensor(const Trail &T, const Observation &Seen) {
  if (Seen.Form == Variant::Serialised)
    for (const Instruction &I : T.Facts.instructions()) {
      const PtxStatement *S = I.isCall() ? T.statement(I.index()) : nullptr;
      if (!S || !S->is("call"))
        continue;
      NodeId Call = T.irNode(I.index());
      Suspicion Found =
          I.isFailure()
              ? only(blameSource("the assert" + T.atNode(Call) + " is a call"))
              : traceCallNode(T, Call);
      for (Suspect &Each : Found.Suspects)
        Each.Cause.Reason += "; ptxas serialises wgmma in a kernel with a call";
      if (!Found.Suspects.empty())
        return Found;
    }
  return traceUnwatched(T, Seen);
}

} // namespace gestell
