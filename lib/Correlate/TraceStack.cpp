// local-memory: what kept an object in memory, and who put that there.

#include "Tracers.h"

namespace gestell {
namespace {

/// The obstacles to promoting one object, sorted by who could remove them.
class StackObstacles {
public:
  StackObstacles(const Trail &T, NodeId Object) : T(T), Object(Object) {
    SourceLine Declared = T.placeOfNode(Object);
    Name = text("the {0}-byte object{1}", T.Book.shape(Object).Bytes,
                Declared ? text(" of line {0}", Declared.Line) : "");
    for (const Decision &D : T.Book.decisionsOn(Object))
      weigh(D);
  }

  Suspicion verdict() {
    if (!Rolled.empty())
      Missed.insert(Missed.begin(), rolledLoops());
    // One obstacle of the source's is enough, whatever the passes added.
    std::vector<Suspect> &Leading =
        !OfSource.empty() ? OfSource : (!Missed.empty() ? Missed : OfPasses);
    if (Leading.empty())
      return only(blameNobody("nothing that the ledger shows keeps " + Name +
                              " in memory"));
    Found.Suspects = {Leading.front()};
    if (OfSource.empty() && !Missed.empty())
      for (const Suspect &S : Missed)
        Found.Suspects.front().Test.add(S.Test);
    if (OfSource.empty())
      for (const Suspect &S : OfPasses)
        if (llvm::none_of(Found.Suspects, [&](const Suspect &Known) {
              return Known.Cause.Pass == S.Cause.Pass;
            }))
          Found.Suspects.push_back(S);
    return std::move(Found);
  }

private:
  void fromSource(const Twine &Why) {
    OfSource.push_back(blameSource(
        (Why + ", so sroa cannot keep " + Name + " in registers").str()));
  }

  void fromPass(const Event &E, const Twine &Deed) {
    OfPasses.push_back(
        blamePass(T, E, Deed + ", so " + Name + " cannot stay in registers"));
  }

  /// The source's doing, unless a pass made \p Root out of nothing like it.
  void fromEither(HistoryEntry Root, const Twine &Why, const Twine &Deed) {
    if (Root.Node && T.role(*Root.What) == PassRole::Foreign)
      fromPass(*Root.What, Deed);
    else
      fromSource(Why);
  }

  /// What an index comes from, if a foreign pass made that.
  HistoryEntry foreignRootOf(NodeId Use) const {
    constexpr size_t MostSteps = 32;
    SmallVector<NodeId, 8> Work = {Use};
    for (size_t Next = 0; Next < std::min(Work.size(), MostSteps); ++Next) {
      HistoryEntry First = T.firstOfItsKind(Work[Next]);
      if (Work[Next] != Object && T.role(*First.What) == PassRole::Foreign)
        return First;
      if (T.operation(Work[Next]) != "load")
        llvm::append_range(Work, T.listed(Work[Next]).Operands);
    }
    return {0, nullptr};
  }

  void weighChoice(const Decision &D) {
    const Event &Author = *authorOfChoice(T, D.Related).What;
    if (T.isSources(Author) || !D.Related)
      fromSource("a condition" + T.at(D.Where) + " chooses the element");
    else
      fromPass(Author, "merged accesses at constant indices into one whose "
                       "address a condition chooses" +
                           T.at(D.Where));
  }

  void weighCall(const Decision &D) {
    Suspicion OfCall = traceCallNode(T, D.Related);
    llvm::append_range(Found.Obstacles, OfCall.Obstacles);
    if (OfCall.Suspects.empty() ||
        OfCall.Suspects.front().Cause.Where == Stage::Source)
      return fromEither(T.firstOfItsKind(D.Related),
                        "the call" + T.at(D.Where) + " takes its address",
                        "passed its address to a call");
    Suspect S = OfCall.Suspects.front();
    S.Cause.Reason += "; the call takes the address of " + Name;
    (S.Cause.Missed ? Missed : OfPasses).push_back(std::move(S));
  }

  void weigh(const Decision &D) {
    switch (D.Why) {
    case Reason::DataIndex:
      return fromEither(foreignRootOf(D.Related),
                        "the index" + T.at(D.Where) +
                            " is known only at run time",
                        "made an index that is known only at run time");
    case Reason::RunTimeLoop:
      return fromSource(T.loopName(D.Where) +
                        " indexes it and has a run-time length");
    case Reason::LoopKeptRolled:
      Found.Obstacles.push_back({Obstacle::Type::RolledLoop, T.place(D.Where)});
      return fromSource(T.loopName(D.Where) +
                        " indexes it and is marked not to be unrolled in full");
    case Reason::LoopTooLarge:
      Found.Obstacles.push_back({Obstacle::Type::RolledLoop, T.place(D.Where)});
      return Rolled.push_back(&D);
    case Reason::ChosenAddress:
      return weighChoice(D);
    case Reason::PassedToCall:
      return weighCall(D);
    case Reason::AddressEscapes:
      return fromEither(T.firstOfItsKind(D.Related),
                        "its address is stored or made an integer" +
                            T.at(D.Where),
                        "let its address escape");
    case Reason::VolatileAccess:
      return fromEither(
          T.since(D.Related, [](const Shape &S) { return S.Volatile; }),
          "the access" + T.at(D.Where) + " is volatile or atomic",
          "made an access volatile");
    default:
      return;
    }
  }

  Suspect rolledLoops() const {
    const Decision &First = *Rolled.front();
    std::string Price = First.Value > First.Limit
                            ? text(": unrolled it would cost {0}, and the "
                                   "threshold is {1}",
                                   First.Value, First.Limit)
                            : "";
    Suspect S = blameMissed(
        "loop-unroll-full",
        text("loop-unroll-full left {0} rolled{1}; so an index into {2} is not "
             "constant, and it cannot stay in registers",
             T.loopName(First.Where), Price, Name));
    for (const Decision *D : Rolled) {
      // The loop may be in a header, and the replay must find it there.
      const Place &P = T.Book.Places[D->Where];
      Trial One;
      One.Unroll = {{T.Book.string(P.File).str(), P.Line, P.Column}};
      if (D->Where)
        S.Test.add(One);
    }
    return S;
  }

  const Trail &T;
  NodeId Object;
  std::string Name;
  std::vector<Suspect> OfSource, OfPasses, Missed;
  std::vector<const Decision *> Rolled;
  Suspicion Found;
};

} // namespace

Suspicion traceStackObject(const Trail &T, NodeId Object) {
  const Event &Made = *T.firstOfItsKind(Object).What;
  if (T.Book.pass(Made) == "nvptx-lower-args" ||
      T.Book.pass(Made) == "nvptx-copy-byval-args") {
    Suspicion Found = only(blamePass(
        T, Made,
        "copied a struct parameter to local memory, because the kernel writes "
        "to it or takes its address"));
    Found.Obstacles.push_back(
        {Obstacle::Type::Parameter, T.placeOfNode(Object)});
    return Found;
  }
  if (T.Book.pass(Made) == "expand-variadics")
    return only(blameSource("the arguments of a variadic call go through "
                            "local memory"));
  // A lowering in MLIR may stage a value on the stack. The private buffers of a
  // gpu.func, though, are the source's.
  bool Staged = T.Book.phase(Made) == Phase::Mlir &&
                llvm::any_of(T.Book.sources(Made), [&](NodeId Source) {
                  return !T.Book.opcode(Source).starts_with("gpu.");
                });
  if (Staged || (invents(T, Made) && T.role(Made) != PassRole::Copier))
    return only(blamePass(T, Made, "put a value in a new stack object"));
  return StackObstacles(T, Object).verdict();
}

Suspicion traceLocalMemory(const Trail &T, const Observation &Seen) {
  std::map<NodeId, double> Objects;
  unsigned First = Seen.Groups.front().front();
  for (unsigned Inst : evidenceOf(Seen))
    for (const Decision &D : T.Book.decisionsOn(T.irNode(Inst)))
      if (D.Why == Reason::StackObject && D.Related)
        Objects[D.Related] += T.Facts.weight(Inst) + 1e-3;
  if (const Instruction &I = T.Facts.instruction(First); I.IsLibrary)
    return only(blameSource(
        text("the source calls {0}, which keeps a table in local memory",
             I.LibraryFunction)));
  if (!Objects.empty())
    return traceStackObject(
        T, llvm::max_element(Objects, llvm::less_second())->first);

  // What is left is in a callee, or is how ptxas passes data to one.
  for (const Instruction &I : T.Facts.instructions())
    if (const PtxStatement *S = T.statement(I.index());
        I.isCall() && S && S->is("call") && !T.Facts.isCold(I.index())) {
      Suspicion Found = traceCallNode(T, T.irNode(I.index()));
      for (Suspect &Each : Found.Suspects) {
        Each.Cause.Reason += "; data for the call goes through local memory";
        Each.Cause.Sure = Confidence::Inferred;
      }
      return Found;
    }
  const PtxStatement *S = T.statement(First);
  if (S && S->is("ld") && S->has("param"))
    return only(blamePtxas("ptxas copied a parameter to local memory, to index "
                           "it at run time",
                           Confidence::Inferred));
  return {};
}

} // namespace gestell
