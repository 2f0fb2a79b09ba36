// Finds out what one run of a pass did, by comparing before and after.

#include "Comparison.h"
#include "Operations.h"
#include "mlir/IR/OpDefinition.h"

using namespace mlir;

namespace gestell {

MlirWatcher::Comparison::Comparison(MlirWatcher &Watcher, Operation *Root,
                                    StringRef Pass)
    : Watcher(Watcher), Log(Watcher.Log), Root(Root), Pass(Pass) {
  forEachWatched(Root, [&](Operation *Op) {
    NodeId N = Watcher.node(Op);
    if (!N)
      return;
    Before B{Op, Op->getName(), Op->getAttrDictionary(),
             Watcher.node(Op->getParentOp()), enclosingLoop(Op)};
    for (Value Operand : Op->getOperands())
      B.Operands.push_back(Watcher.node(Operand.getDefiningOp()));
    Old.insert({N, std::move(B)});
    Op->setLoc(addTag(Op->getLoc(), N));
  });
}

void MlirWatcher::Comparison::finish() {
  std::vector<After> Now = identify();
  for (const After &A : Now)
    if (!A.Survivor)
      recordBirth(A);
  for (const After &A : Now) {
    if (!A.Survivor)
      continue;
    recordMove(A.Op, A.Survivor);
    recordEdit(A.Op, A.Survivor);
    recordReplacements(A.Op, A.Survivor);
  }
  recordErasures();
}

/// Addresses are reused, so a survivor must also have kept its tag and name.
std::vector<MlirWatcher::Comparison::After>
MlirWatcher::Comparison::identify() {
  std::vector<After> Now;
  Root->walk<WalkOrder::PreOrder>([&](Operation *Op) {
    After A{Op};
    Op->setLoc(removeTags(Op->getLoc(), A.Found));
    for (Region &R : Op->getRegions())
      for (Block &B : R)
        for (BlockArgument Argument : B.getArguments()) {
          Tags Ignored;
          Argument.setLoc(removeTags(Argument.getLoc(), Ignored));
        }
    if (Op->hasTrait<OpTrait::ConstantLike>())
      return;
    NodeId N = Watcher.node(Op);
    auto *Was = Old.find(N);
    if (Was != Old.end() && Was->second.Name == Op->getName() &&
        llvm::is_contained(A.Found.Sources, N) && A.Found.Calls.empty()) {
      Was->second.Survives = true;
      A.Survivor = N;
    }
    Now.push_back(std::move(A));
  });
  for (const auto &[N, B] : Old)
    if (!B.Survives)
      Watcher.Nodes.erase(B.Op);
  return Now;
}

void MlirWatcher::Comparison::recordBirth(const After &A) {
  ArrayRef<NodeId> Sources = A.Found.Sources;
  NodeId Origin = Sources.empty() ? 0 : Sources.front();
  NodeId Placed = Origin ? Origin : Watcher.node(A.Op->getParentOp());
  PlaceId Where = Log.Nodes[Placed].Where;
  for (NodeId Call : A.Found.Calls)
    Where = inlinedAt(Where, Log.Nodes[Call].Where);
  NodeId N = Watcher.addNode(A.Op, Where, Origin);

  auto *Was = Old.find(Origin);
  bool IsCopy = Was != Old.end() && Was->second.Name == A.Op->getName() &&
                Was->second.Attributes == A.Op->getAttrDictionary();
  Event E = event(A.Op, IsCopy ? Verb::Clone : Verb::Create);
  if (IsCopy)
    E.Loop = Log.Nodes[Was->second.Loop].Where;
  Log.addEvent(N, E, Sources);
  for (NodeId Source : Sources)
    if (auto *It = Old.find(Source); It != Old.end())
      It->second.Heirs.push_back(N);
}

void MlirWatcher::Comparison::recordEdit(Operation *Op, NodeId N) {
  ShapeId Id = Watcher.shapeOf(Op);
  const Shape Was = Log.shape(N);
  const Shape Is = Log.Shapes[Id];
  if (Was.Align != Is.Align)
    Log.addEvent(N, event(Op, Verb::Edit, Detail::Alignment));
  else if (Old.find(N)->second.Attributes != Op->getAttrDictionary())
    Log.addEvent(N, event(Op, Verb::Edit, Detail::Flags));
  else if (Was.Type != Is.Type || Was.Space != Is.Space)
    Log.addEvent(N, event(Op, Verb::Edit, Detail::Operands));
  else if (Was.Product != Is.Product)
    Log.addEvent(N, event(Op, Verb::Affect, Detail::Fusion));
}

/// An operation whose parent was lowered or rebuilt around it has not moved.
void MlirWatcher::Comparison::recordMove(Operation *Op, NodeId N) {
  const Before &Was = Old.find(N)->second;
  Operation *Parent = Op->getParentOp();
  if (Op == Root || Watcher.node(Parent) == Was.Parent)
    return;
  auto Holds = [&](NodeId Outer) {
    return Old.find(Outer)->second.Op->isAncestor(Op);
  };
  if (survives(Was.Loop) && !Holds(Was.Loop)) {
    // Name the outermost of the loops that it left.
    NodeId Left = Was.Loop;
    for (NodeId L = Left; survives(L) && !Holds(L);
         L = Old.find(L)->second.Loop)
      Left = L;
    Event E = event(Op, Verb::Move, Detail::OutOfLoop);
    E.Loop = Log.Nodes[Left].Where;
    Log.addEvent(N, E);
    return;
  }
  if (!survives(Was.Parent) || !survives(Watcher.node(Parent)))
    return;
  Event E = event(Op, Verb::Move,
                  Holds(Was.Parent) ? Detail::Later : Detail::Earlier);
  if (NodeId Loop = enclosingLoop(Op); Loop && Loop != Was.Loop) {
    E.How = Detail::IntoLoop;
    E.Loop = Log.Nodes[Loop].Where;
  }
  Log.addEvent(N, E);
}

/// A user shows which operation took over from an equal one, as in CSE.
void MlirWatcher::Comparison::recordReplacements(Operation *Op, NodeId N) {
  ArrayRef<NodeId> Earlier = Old.find(N)->second.Operands;
  if (Earlier.size() != Op->getNumOperands())
    return;
  for (auto [Lost, Operand] : llvm::zip(Earlier, Op->getOperands())) {
    Operation *Definition = Operand.getDefiningOp();
    NodeId Heir = Watcher.node(Definition);
    auto *Was = Old.find(Lost);
    if (Was == Old.end() || Was->second.Survives || !survives(Heir) ||
        Was->second.Name != Definition->getName() || !Was->second.Heirs.empty())
      continue;
    Was->second.Heirs.push_back(Heir);
    Log.addEvent(Heir, event(Definition, Verb::Replace), Lost);
  }
}

void MlirWatcher::Comparison::recordErasures() {
  for (const auto &[N, B] : Old) {
    if (B.Survives)
      continue;
    Event E;
    E.Step = step();
    E.What = Verb::Erase;
    E.After = Log.Events[Log.Nodes[N].Latest].After;
    Log.addEvent(N, E, ArrayRef(B.Heirs).take_front());
  }
}

NodeId MlirWatcher::Comparison::enclosingLoop(Operation *Op) const {
  do
    Op = Op->getParentOp();
  while (Op && !isLoop(Op));
  return Watcher.node(Op);
}

bool MlirWatcher::Comparison::survives(NodeId N) const {
  const auto *It = Old.find(N);
  return It != Old.end() && It->second.Survives;
}

PlaceId MlirWatcher::Comparison::inlinedAt(PlaceId Callee, PlaceId Call) {
  if (!Callee)
    return Call;
  Place P = Log.Places[Callee];
  P.InlinedAt = inlinedAt(P.InlinedAt, Call);
  return Watcher.internPlace(P);
}

Event MlirWatcher::Comparison::event(Operation *Op, Verb What, Detail How) {
  Event E = Watcher.eventFor(Op, step(), What);
  E.How = How;
  return E;
}

/// A pass that changes nothing leaves no step.
StepId MlirWatcher::Comparison::step() {
  if (!Step) {
    Step = Log.Steps.size();
    Log.Steps.push_back({Log.intern(Pass), Phase::Mlir});
  }
  return Step;
}

} // namespace gestell
