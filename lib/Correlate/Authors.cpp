// Finds the passes that could have brought a finding about in a way that no
// tracer knows: those that changed its instructions or their operands. Only a
// replay can tell which of them matters.

#include "Tracers.h"
#include "llvm/ADT/SetVector.h"

namespace gestell {

/// The finding's instructions and what feeds them, nearest first.
static llvm::SetVector<NodeId> sliceOf(const TraceContext &T,
                                       const Observation &Seen) {
  constexpr size_t MostNodes = 96;
  llvm::SetVector<NodeId> Nodes;
  for (unsigned Inst : evidenceOf(Seen))
    if (Nodes.size() < MostNodes / 2 && !T.Facts.instruction(Inst).IsSpill)
      Nodes.insert(T.machineNode(Inst));
  for (size_t Next = 0; Next < Nodes.size() && Nodes.size() < MostNodes; ++Next)
    Nodes.insert_range(T.listed(T.Log.irNode(Nodes[Next])).Operands);
  return Nodes;
}

/// Whether \p Entry gave a generic access its address space.
static bool namesSpace(const TraceContext &T, HistoryEntry Entry) {
  return T.Log.shape(*Entry.What).Space &&
         llvm::any_of(T.shapesBefore(Entry), [](const Shape *Was) {
           return Was->Align && !Was->Space;
         });
}

void findAuthors(const TraceContext &T, const Observation &Seen,
                 TraceResult &Found) {
  // A run that copies code or names an address space rewires operands as it
  // goes, and the instructions compute what they did before.
  std::map<StepId, const Event *> Changed;
  llvm::DenseSet<StepId> Harmless, Adding;
  for (NodeId N : sliceOf(T, Seen))
    for (HistoryEntry Entry : T.Log.history(N)) {
      const Event &E = *Entry.What;
      if (T.Log.phase(E) == Phase::Mlir || T.role(E) == PassRole::Required ||
          T.isAsWritten(E))
        continue;
      if (E.What == Verb::Clone &&
          !llvm::is_contained(Found.Copiers, T.Log.pass(E)))
        Found.Copiers.push_back(T.Log.pass(E).str());
      if (E.What == Verb::Clone || namesSpace(T, Entry))
        Harmless.insert(E.Step);
      else if (!T.isRebuild(Entry))
        Changed.emplace(E.Step, &E);
      if (E.What == Verb::Create && T.Log.sources(E).empty() &&
          T.operation(T.Log.shape(E)) != "phi")
        Adding.insert(E.Step);
    }

  // The likeliest first: a run that added an instruction of its own, then by
  // what the pass is for, then the latest.
  auto Steps = llvm::to_vector(llvm::make_second_range(llvm::reverse(Changed)));
  llvm::stable_sort(Steps, [&](const Event *A, const Event *B) {
    return std::pair(Adding.contains(A->Step), T.role(*A)) >
           std::pair(Adding.contains(B->Step), T.role(*B));
  });
  for (const Event *E : Steps) {
    Suspect New =
        blamePass(T, *E, reason::ChangedAndNeeded(), Confidence::Inferred);
    if (!Harmless.contains(E->Step) && !New.Test.empty() &&
        llvm::none_of(Found.Authors, [&](const Suspect &S) {
          return std::tie(S.Cause.Pass, S.Cause.Run, S.Cause.When) ==
                 std::tie(New.Cause.Pass, New.Cause.Run, New.Cause.When);
        }))
      Found.Authors.push_back(std::move(New));
  }
}

} // namespace gestell
