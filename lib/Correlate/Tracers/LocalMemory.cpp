// local-memory: which object the accesses go to, and what keeps it in memory.

#include "../Tracers.h"

namespace gestell {

TraceResult traceLocalMemory(const TraceContext &T, const Observation &Seen) {
  if (!T.isWatched())
    return {};
  unsigned First = Seen.Groups.front().front();
  if (const Instruction &I = T.Facts.instruction(First); I.IsLibrary)
    return blameSource(reason::LibraryTable(I.LibraryFunction));
  // An object that only cold code touches still beats none.
  constexpr double LeastWeight = 1e-3;
  std::map<NodeId, double> Objects;
  for (unsigned Inst : evidenceOf(Seen))
    for (const Decision &D : T.Log.decisionsOn(T.irNode(Inst)))
      if (D.Why == Reason::StackObject && D.Related)
        Objects[D.Related] += T.Facts.weight(Inst) + LeastWeight;
  if (!Objects.empty())
    return traceStackObject(
        T, llvm::max_element(Objects, llvm::less_second())->first);
  for (unsigned Inst : evidenceOf(Seen))
    if (std::optional<Suspect> Selector = vectorOnStack(T, Inst))
      return *Selector;

  // What is left is in a callee, or is how ptxas passes data to one.
  for (const Instruction &I : T.Facts.instructions())
    if (const PtxStatement *S = T.statement(I.index());
        I.isCall() && S && S->is("call") && !T.Facts.isCold(I.index())) {
      TraceResult Found =
          traceCallNode(T, T.irNode(I.index())).also(reason::CallFrame());
      for (Suspect &Each : Found.Suspects)
        Each = Each.inferred();
      return Found;
    }
  const PtxStatement *S = T.statement(First);
  if (S && S->is("ld") && S->has("param"))
    return blamePtxas(reason::PtxasCopiedParameter(), Confidence::Inferred);
  return {};
}

} // namespace gestell
