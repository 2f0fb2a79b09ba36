// Takes one kernel from its SASS to findings with suspects.

#include "Tracers.h"
#include "llvm/ADT/SetVector.h"

namespace gestell {

static FrameList framesAt(PlaceId Where, const Lineage &Made) {
  const Ledger &Book = *Made.History;
  auto Frames = std::make_shared<std::vector<Frame>>();
  for (; Where; Where = Book.Places[Where].InlinedAt) {
    const Place &P = Book.Places[Where];
    StringRef File = Book.string(P.File);
    if (P.Line)
      Frames->push_back(
          {File.str(), P.Line, P.Column, Book.string(P.Function).str(),
           Made.Sources && Made.Sources->isToolchainHeader(File)});
  }
  return Frames;
}

static void placeInstructions(Kernel &K, const Lineage &Made) {
  const Ledger &Book = *Made.History;
  DenseMap<PlaceId, FrameList> Known;
  for (Instruction &I : K.Instructions) {
    NodeId Id = nodeOf(Made.Ptx->statementOf(I), Book);
    if (!Id)
      continue;
    const Node &N = Book.Nodes[Id];
    if (N.Where) {
      FrameList &Frames = Known[N.Where];
      if (!Frames)
        Frames = framesAt(N.Where, Made);
      I.Frames = Frames;
    }
    StringRef Home = Book.string(N.Home);
    if (Home.starts_with("__nv_") || Home.starts_with("__internal_")) {
      I.IsLibrary = true;
      I.LibraryFunction = Home;
    }
  }
}

static Suspicion traceWatched(const Trail &T, const Observation &Seen) {
  switch (Seen.Found.What) {
#define KIND(Id, Name, Meaning)                                                \
  case Kind::Id:                                                               \
    return trace##Id(T, Seen);
#include "gestell/Report/Kinds.def"
  }
  llvm_unreachable("every kind has a tracer");
}

/// Notes the passes that had a hand in the finding's instructions or in their
/// operands. One that no stock pipeline has is a suspect for that alone.
static void addInvolved(const Trail &T, const Observation &Seen,
                        Suspicion &Found) {
  constexpr size_t MostNodes = 96;
  llvm::SetVector<NodeId> Nodes;
  for (unsigned Inst : evidenceOf(Seen))
    if (Nodes.size() < MostNodes / 2 && !T.Facts.instruction(Inst).IsSpill)
      Nodes.insert(T.machineNode(Inst));
  for (size_t Next = 0; Next < Nodes.size() && Nodes.size() < MostNodes; ++Next)
    Nodes.insert_range(T.listed(T.Book.irNode(Nodes[Next])).Operands);

  std::map<StepId, const Event *> Steps;
  for (NodeId N : Nodes)
    for (HistoryEntry Entry : T.Book.history(N))
      Steps.emplace(Entry.What->Step, Entry.What);
  for (auto [Step, E] : Steps) {
    std::string Pass = T.Book.pass(*E).str();
    if (T.Book.phase(*E) == Phase::Mlir || !isOptional(Pass))
      continue;
    if (!llvm::is_contained(Found.Involved, Pass))
      Found.Involved.push_back(Pass);
    if (roleOf(Pass) != PassRole::Foreign ||
        llvm::any_of(Found.Suspects,
                     [&](const Suspect &S) { return S.Cause.Pass == Pass; }))
      continue;
    Found.Suspects.push_back(blamePass(
        T, *E, "changed the instructions behind it", Confidence::Inferred));
    if (Origin &First = Found.Suspects.front().Cause;
        First.Where == Stage::Source)
      First.Sure = Confidence::Inferred;
  }
}

Examination examine(Kernel &K, const Lineage &Made, const Launch &Shape) {
  if (Made.Ptx && Made.History)
    placeInstructions(K, Made);
  Examination E{
      &K, Made,
      std::make_unique<KernelFacts>(K, Shape, Made.Ptx, Made.Sources)};
  E.Seen = runChecks(*E.Facts);
  Trail T(*E.Facts, Made);
  for (Observation &Seen : E.Seen) {
    Suspicion Found =
        T.isWatched() ? traceWatched(T, Seen) : traceUnwatched(T, Seen);
    if (Found.Suspects.empty())
      Found.Suspects.push_back(
          blameNobody("the ledger does not show where it came in"));
    if (T.isWatched())
      addInvolved(T, Seen, Found);
    // The source already moves one aligned value.
    if (Seen.Found.What == Kind::NarrowAccess &&
        Found.Suspects.front().Cause.Pass == "sroa")
      Seen.Found.Remedy.Text =
          "copy each field by name, the unchanged ones too";
    adviseInMlir(T, Seen);
    Seen.Found.Cause = Found.Suspects.front().Cause;
    E.Suspicions.push_back(std::move(Found));
  }
  return E;
}

} // namespace gestell
