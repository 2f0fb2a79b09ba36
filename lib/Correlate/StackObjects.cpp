// What kept an object in memory, and who put that there.

#include "Tracers.h"

namespace gestell {
namespace {

/// The obstacles to promoting one object, sorted by who could remove them.
class StackObstacles {
public:
  StackObstacles(const TraceContext &T, NodeId Object)
      : T(T), Name(reason::StackObject(T.Log.shape(Object).Bytes,
                                       T.placeOfNode(Object))) {
    for (const Decision &D : T.Log.decisionsOn(Object))
      add(D);
  }

  TraceResult result() && {
    if (!Rolled.empty())
      Missed.insert(Missed.begin(), blameUnroller(T, Rolled).also(
                                        reason::IndexNotConstant(Name)));
    T.debug("obstacles: {0} of the source, {1} that a pass left, {2} that a "
            "pass made",
            OfSource.size(), Missed.size(), OfPasses.size());
    // One obstacle of the source's is enough, whatever the passes added.
    if (!OfSource.empty()) {
      Found.Suspects = {OfSource.front()};
      return std::move(Found);
    }
    if (!Missed.empty()) {
      Found.Suspects = {Missed.front()};
      for (const Suspect &S : Missed)
        Found.Suspects.front().Test.add(S.Test);
    }
    for (const Suspect &S : OfPasses)
      if (llvm::none_of(Found.Suspects, [&](const Suspect &Known) {
            return Known.Cause.Pass == S.Cause.Pass;
          }))
        Found.Suspects.push_back(S);
    if (Found.Suspects.empty())
      return blameNobody(reason::NoObstacle(Name));
    return std::move(Found);
  }

private:
  Suspect &fromSource(Message Reason) {
    return OfSource.emplace_back(
        blameSource(std::move(Reason)).also(reason::KeepsInMemory(Name)));
  }

  /// The source's doing for \p Reason, unless \p Made is the event of a pass.
  void fromEither(const Event *Made, Message Reason, Message Deed) {
    if (Made && Made->Step && !T.isAsWritten(*Made))
      OfPasses.push_back(blamePass(T, *Made, std::move(Deed))
                             .also(reason::KeepsInMemory(Name)));
    else
      fromSource(std::move(Reason));
  }

  void addCall(const Decision &D) {
    if (const Event *Made = T.addedEffect(D.Related))
      return fromEither(Made, {}, reason::PassedAddress());
    TraceResult OfCall =
        traceCallNode(T, D.Related).also(reason::CallTakesAddress(Name));
    if (OfCall.Suspects.empty())
      return void(fromSource(reason::AddressPassed(T.place(D.Where))));
    addOfCall(OfCall);
  }

  /// The object is in a callee, which a constant from its caller indexes.
  void addArgument(const Decision &D) {
    TraceResult OfCall =
        traceCallerOf(T, D.Subject).also(reason::IndexNotConstant(Name));
    if (OfCall.Suspects.empty())
      return void(fromSource(reason::RunTimeIndex(T.place(D.Where))));
    addOfCall(OfCall);
  }

  void addOfCall(const TraceResult &OfCall) {
    llvm::append_range(Found.Obstacles, OfCall.Obstacles);
    const Suspect &S = OfCall.Suspects.front();
    (S.Cause.Where == Stage::Source ? OfSource : Missed).push_back(S);
  }

  void addChoice(const Decision &D) {
    SourceLine Place = T.place(D.Where);
    size_t Before = OfSource.size();
    fromEither(authorOfChoice(T, D.Related).What,
               reason::ConditionChoosesElement(Place),
               reason::MergedElements(Place));
    if (OfSource.size() != Before &&
        T.type(T.Log.shape(D.Related)).contains("ptr"))
      OfSource.back().Cause.Advice = {advice::ChooseValues()};
  }

  void add(const Decision &D) {
    SourceLine Place = T.place(D.Where);
    switch (D.Why) {
    case Reason::DataIndex:
      return fromEither(T.addedEffect(D.Related), reason::RunTimeIndex(Place),
                        reason::MadeRunTimeIndex());
    case Reason::ConstantArgument:
      return addArgument(D);
    case Reason::RunTimeLoop:
      fromSource(reason::RunTimeLoopIndexes(Place)).Cause.Advice = {
          advice::ConstantLength(Place), advice::UseSharedMemory()};
      return;
    case Reason::LoopKeptRolled:
      Found.Obstacles.push_back({Obstacle::Type::RolledLoop, Place});
      return void(fromSource(reason::PinnedLoopIndexes(Place)));
    case Reason::LoopTooLarge:
    case Reason::LoopTooLargeForPragma:
      Found.Obstacles.push_back({Obstacle::Type::RolledLoop, Place});
      return Rolled.push_back(&D);
    case Reason::ChosenAddress:
      return addChoice(D);
    case Reason::PassedToCall:
      return addCall(D);
    case Reason::AddressEscapes:
      return fromEither(T.firstOfItsKind(D.Related).What,
                        reason::AddressEscapes(Place),
                        reason::LetAddressEscape());
    case Reason::VolatileAccess:
      return fromEither(T.since(D.Related, "is volatile or atomic",
                                [&](const Shape &S) {
                                  return S.Volatile ==
                                         T.Log.shape(D.Related).Volatile;
                                })
                            .What,
                        reason::VolatileAccess(Place), reason::MadeVolatile());
    default:
      return;
    }
  }

  const TraceContext &T;
  Message Name;
  std::vector<Suspect> OfSource, OfPasses, Missed;
  std::vector<const Decision *> Rolled;
  TraceResult Found;
};

} // namespace

TraceResult traceStackObject(const TraceContext &T, NodeId Object) {
  const Event &Made = *T.firstOfItsKind(Object).What;
  StringRef Pass = T.Log.pass(Made);
  if (Pass == "nvptx-lower-args" || Pass == "nvptx-copy-byval-args") {
    TraceResult Found = blamePass(T, Made, reason::CopiedParameter())
                            .advising(advice::GridConstant());
    Found.Obstacles.push_back(
        {Obstacle::Type::Parameter, T.placeOfNode(Object)});
    return Found;
  }
  if (Pass == "expand-variadics")
    return blameSource(reason::VariadicArguments());
  // A lowering in MLIR may stage a value on the stack. The private buffers of a
  // gpu.func, though, are the source's.
  bool Staged = T.Log.phase(Made) == Phase::Mlir &&
                llvm::any_of(T.Log.sources(Made), [&](NodeId Source) {
                  return !T.Log.opcode(Source).starts_with("gpu.");
                });
  if (Staged || !T.isAsWritten(Made))
    return blamePass(T, Made, reason::MadeStackObject());
  return StackObstacles(T, Object).result();
}

std::optional<Suspect> vectorOnStack(const TraceContext &T, unsigned Inst) {
  NodeId Lane = T.irNode(Inst);
  if (!llvm::is_contained({"extractelement", "insertelement"},
                          T.operation(Lane)))
    return std::nullopt;
  return blamePass(T, T.Log.birth(T.machineNode(Inst)),
                   reason::VectorOnStack(T.placeOfNode(Lane)))
      .advising(advice::SelectLanes());
}

} // namespace gestell
