// generic-access: why infer-address-spaces could not tell where a pointer
// points, and who made it so.

#include "../Tracers.h"

namespace gestell {

static StringRef addressSpaceName(int64_t Space) {
  switch (Space) {
  case 1:
    return "global";
  case 3:
    return "shared";
  case 4:
    return "constant";
  case 5:
    return "local";
  default:
    return "one kind of";
  }
}

static TraceResult traceMixedSpaces(const TraceContext &T, const Decision &D) {
  if (!D.Related)
    return {};
  const Event &Author = *authorOfChoice(T, D.Related).What;
  return T.isAsWritten(Author)
             ? blameSource(reason::MixedSpaces(T.place(D.Where)))
             : blamePass(T, Author, reason::MergedSpaces());
}

static TraceResult traceLoadedPointer(const TraceContext &T,
                                      const Decision &D) {
  for (const Decision &OnLoad : T.Log.decisionsOn(D.Related))
    if (OnLoad.Why == Reason::StackObject && OnLoad.Related)
      return traceStackObject(T, OnLoad.Related).also(reason::ReadBack());
  // A lane of a vector of pointers: the vector is a pass's, or was loaded.
  NodeId Load = D.Related;
  if (T.operation(Load) != "load" && !T.listed(Load).Operands.empty())
    Load = T.listed(Load).Operands.front();
  if (T.operation(Load) != "load")
    return blamePass(T, *T.firstOfItsKind(D.Related).What, reason::HidSpace());
  if (const Event *Made = T.addedEffect(Load))
    return blamePass(T, *Made, reason::PointerTable())
        .advising(advice::OneArray());
  // A callee that stayed a call reads its caller's pointers from a struct.
  TraceResult Found = traceCallerOf(T, Load).also(reason::LostInCall());
  llvm::erase_if(Found.Suspects,
                 [](const Suspect &S) { return !S.Cause.Missed; });
  Suspect Source = blameSource(reason::LoadedPointer(T.place(D.Where)));
  Found.Otherwise = Source.Cause;
  if (!Found.Suspects.empty())
    Source = Source.inferred();
  Found.Suspects.insert(Found.Suspects.begin(), Source);
  return Found;
}

static TraceResult traceArgumentPointer(const TraceContext &T, NodeId Access) {
  TraceResult Found = traceCallerOf(T, Access).also(reason::LostInCall());
  return Found.Suspects.empty()
             ? blameSource(reason::GenericParameter(), Confidence::Inferred)
             : Found;
}

static TraceResult traceOpaquePointer(const TraceContext &T,
                                      const Decision &D) {
  const Event &Made = *T.firstOfItsKind(D.Related).What;
  if (D.Related && !T.isAsWritten(Made))
    return blamePass(T, Made, reason::HidSpace());
  // Promotion makes an integer of a pointer that the source only copied as
  // bytes.
  constexpr StringRef Makers[] = {"inttoptr", "asm", "call"};
  return blameSource(
      reason::OpaquePointer(llvm::find(Makers, T.operation(D.Related)) - Makers,
                            T.place(D.Where)),
      T.Log.Steps[Made.Step].Unwraps ? Confidence::Inferred
                                     : Confidence::Traced);
}

static TraceResult traceKnownSpace(const TraceContext &T, NodeId Access,
                                   const Decision &D) {
  StringRef Space = addressSpaceName(D.Value);
  if (T.operation(Access) == "asm")
    return blameSource(reason::InlinePtxGeneric(Space));
  return blameMissed(T, "infer-address-spaces",
                     reason::NotRewritten(Space, T.Log.shape(Access).Volatile,
                                          T.Log.opcode(Access)));
}

TraceResult traceGenericAccess(const TraceContext &T, const Observation &Seen) {
  unsigned Inst = Seen.Groups.front().front();
  const PtxStatement *S = T.statement(Inst);
  if (S && S->space() != Space::Generic && S->space() != Space::None)
    return blamePtxas(reason::PtxasChoseGeneric(spaceName(S->space())));
  if (std::optional<Suspect> Selector = vectorOnStack(T, Inst))
    return *Selector;
  NodeId Access = T.irNode(Inst);
  HistoryEntry Lost = T.since(Access, "is generic", [](const Shape &Was) {
    return Was.Align && !Was.Space;
  });
  if (!T.isAsWritten(*Lost.What) &&
      llvm::any_of(T.shapesBefore(Lost),
                   [](const Shape *Was) { return Was->Space != 0; }))
    return blamePass(T, *Lost.What, reason::DroppedSpace());
  for (const Decision &D : T.Log.decisionsOn(Access))
    switch (D.Why) {
    case Reason::MixedSpaces:
      return traceMixedSpaces(T, D);
    case Reason::LoadedPointer:
      return traceLoadedPointer(T, D);
    case Reason::ArgumentPointer:
      return traceArgumentPointer(T, Access);
    case Reason::OpaquePointer:
      return traceOpaquePointer(T, D);
    case Reason::KnownSpace:
      return traceKnownSpace(T, Access, D);
    default:
      break;
    }
  return {};
}

} // namespace gestell
