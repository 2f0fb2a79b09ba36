// How a tracer puts its answer.

#include "Tracers.h"

namespace gestell {

Suspect Suspect::also(Message Reason) const {
  Suspect Copy = *this;
  if (Reason)
    Copy.Cause.Reasons.push_back(std::move(Reason));
  return Copy;
}

Suspect Suspect::advising(Message Advice) const {
  Suspect Copy = *this;
  Copy.Cause.Advice.push_back(std::move(Advice));
  return Copy;
}

Suspect Suspect::inferred() const {
  Suspect Copy = *this;
  Copy.Cause.Sure = Confidence::Inferred;
  return Copy;
}

TraceResult TraceResult::also(const Message &Reason) && {
  for (Suspect &Each : Suspects)
    Each = Each.also(Reason);
  return std::move(*this);
}

Suspect blameSource(Message Reason, Confidence Sure) {
  return {{Stage::Source, "", Sure, {std::move(Reason)}}};
}

Suspect blameFrontEnd(Message Reason, Confidence Sure) {
  return {{Stage::Frontend, "", Sure, {std::move(Reason)}}};
}

Suspect blamePtxas(Message Reason, Confidence Sure) {
  return {{Stage::Ptxas, "", Sure, {std::move(Reason)}}};
}

Suspect blameNobody(Message Reason) {
  return {{Stage::Unknown, "", Confidence::Inferred, {std::move(Reason)}}};
}

Suspect blamePass(const TraceContext &T, const Event &E, Message Reason,
                  Confidence Sure) {
  const Step &At = T.Log.Steps[E.Step];
  std::string Pass = T.Log.pass(E).str();
  if (At.When == Phase::Unwatched || !E.Step)
    return blameNobody(reason::UnwatchedStep());
  if (At.When == Phase::Input || Pass == "mlir-to-llvmir")
    return blameSource(reason::InInput(), Confidence::Inferred);
  bool InMlir = At.When == Phase::Mlir;
  Suspect S{
      {InMlir ? Stage::Mlir : Stage::Llvm, Pass, Sure, {std::move(Reason)}}};
  S.MayHaveRewritten = E.What == Verb::Create;
  S.Cause.Run = At.Run;
  S.Cause.When = At.When;
  // Without promotion a kernel lives in local memory, which proves nothing.
  if (T.role(E) == PassRole::Required || At.Unwraps)
    return S;
  S.Test = Override{InMlir ? &change::SkipMlirPass : &change::SkipPass, Pass};
  // The other runs of a promoter or an enabler give the kernel its very form.
  if (T.role(E) <= PassRole::Enabler && At.When == Phase::Optimizer && At.Run)
    S.Test = Override{&change::SkipRun, Pass, At.Run};
  return S;
}

Suspect blameMissed(const TraceContext &T, StringRef Pass, Message Reason,
                    Confidence Sure) {
  if (!T.Log.mayHaveRun(Pass))
    return blameNobody(reason::PassDidNotRun(Pass))
        .advising(advice::RunPass(Pass));
  Suspect S{{Stage::Llvm, Pass.str(), Sure, {std::move(Reason)}}};
  S.Cause.Missed = true;
  return S;
}

HistoryEntry authorOfChoice(const TraceContext &T, NodeId Choice) {
  // A choice of addresses may turn into one of offsets; a choice of the values
  // at those addresses is another thing.
  bool SawPointer = false;
  StringRef Own = T.type(T.Log.shape(Choice));
  return T.since(Choice, "is a choice", [&](const Shape &S) {
    if (!llvm::is_contained({"phi", "select"}, T.operation(S)))
      return false;
    bool IsPointer = T.type(S).contains("ptr") || T.type(S).contains("memref");
    SawPointer |= IsPointer;
    return IsPointer ||
           (!SawPointer && T.type(S).take_front() == Own.take_front());
  });
}

const Event *commonEvent(const TraceContext &T, ArrayRef<unsigned> Instructions,
                         double LeastShare,
                         function_ref<bool(HistoryEntry)> Counts) {
  std::map<StringRef, std::pair<unsigned, const Event *>> ByPass;
  for (unsigned Inst : Instructions) {
    llvm::SmallDenseSet<StringRef> Counted;
    for (HistoryEntry Entry : T.Log.history(T.machineNode(Inst)))
      if (StringRef Pass = T.Log.pass(*Entry.What);
          Counts(Entry) && Counted.insert(Pass).second)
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

std::vector<unsigned> evidenceOf(const Observation &Seen) {
  std::vector<unsigned> All;
  for (ArrayRef<unsigned> Group : Seen.Groups)
    llvm::append_range(All, Group);
  return All;
}

} // namespace gestell
