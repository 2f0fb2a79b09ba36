// Turns what the scans found into events.

#include "Recorder.h"
#include "Movement.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gestell {
namespace {

/// Printing one instruction numbers its whole function, so the timeline names
/// operands by their nodes instead.
std::string briefText(const Instruction &I, const Recorder &R) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << I.getOpcodeName() << ' ';
  (isa<StoreInst>(I) ? getLoadStoreType(&I) : I.getType())
      ->print(OS, false, true);
  const auto *Call = dyn_cast<CallInst>(&I);
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    OS << ' ' << CmpInst::getPredicateName(Compare->getPredicate());
  else if (Call && Call->getCalledFunction())
    OS << " @" << Call->getCalledFunction()->getName();
  ListSeparator Comma(",");
  for (const Value *Operand : Call ? Call->args() : I.operands()) {
    if (isa<BasicBlock, MetadataAsValue>(Operand))
      continue;
    OS << Comma << ' ';
    if (isa<ConstantData>(Operand))
      Operand->printAsOperand(OS, /*PrintType=*/false);
    else if (Operand->hasName())
      OS << (isa<GlobalValue>(Operand) ? '@' : '%') << Operand->getName();
    else if (const auto *Parameter = dyn_cast<Argument>(Operand))
      OS << "%arg" << Parameter->getArgNo();
    else if (const auto *Input = dyn_cast<Instruction>(Operand))
      OS << '%' << Input->getOpcodeName() << '.' << R.node(Input);
    else
      OS << "<constant>";
  }
  if (isa<LoadInst, StoreInst>(I))
    OS << ", addrspace " << getLoadStoreAddressSpace(&I) << ", align "
       << getLoadStoreAlignment(&I).value();
  return Text;
}

} // namespace

Recorder::Recorder(Module &M, bool Timeline)
    : M(M), Ids(M, Known), Timeline(Timeline) {}

void Recorder::recordModule(StringRef Pass, Phase When, unsigned Run) {
  begin(Pass, When, Run);
  for (Function &F : M)
    scan(F);
  finish();
}

void Recorder::adopt() {
  // Pages that are never touched cost nothing, while a table that grows holds
  // its old and its new copy at once.
  constexpr size_t NodesForEach = 4, EventsForEach = 12;
  size_t Count = M.getInstructionCount();
  Writer.Log.Nodes.reserve(Count * NodesForEach);
  Writer.Log.Events.reserve(Count * EventsForEach);
  Writer.Log.PassesRun = {Writer.Log.intern("input")};
  begin("input", Phase::Input);
  for (Function &F : M) {
    scan(F);
    for (NewInstruction &N : Added) {
      addNode(N);
      record(*N.I, N.Is, Verb::Create, Detail::None, nullptr, {});
    }
    Added.clear();
    finish();
  }
  for (Function &F : M)
    for (BasicBlock &B : F) {
      MDNode *Loop = B.back().getMetadata(LLVMContext::MD_loop);
      if (Loop && Loop->getNumOperands() > 1 &&
          isa<DILocation>(Loop->getOperand(1)) &&
          (findOptionMDForLoopID(Loop, "llvm.loop.unroll.disable") ||
           findOptionMDForLoopID(Loop, "llvm.loop.unroll.count")))
        PinnedLoops.insert(
            Writer.sourcePosition(cast<DILocation>(Loop->getOperand(1))));
    }
}

void Recorder::resume(Ledger Earlier) {
  Ledger &Log = Writer.Log = std::move(Earlier);
  Log.Listing.clear();
  // MLIR leaves its operations' ids; LLVM's instructions descend from those.
  Translated =
      all_of(Log.Steps,
             [](const Step &S) {
               return S.When == Phase::Input || S.When == Phase::Mlir;
             }) &&
      any_of(Log.Steps, [](const Step &S) { return S.When == Phase::Mlir; });
  if (Translated)
    Log.PassesRun = {Log.intern("input")};
  if (Translated)
    begin("input", Phase::Input);
  else
    begin("unwatched", Phase::Unwatched);
  Ids.wantAll();
  for (Function &F : M)
    scan(F);
  for (NewInstruction &N : Added) {
    unsigned Id = Ids.number(*N.I);
    N.Mark = Id < Log.Nodes.size() ? Id : 0;
  }
  std::vector<bool> Taken(Log.Nodes.size());
  llvm::erase_if(Added, [&](NewInstruction &N) {
    if (Translated || !N.Mark || Taken[N.Mark] ||
        Log.Shapes[Writer.shape(*N.I, N.Is.Product)].Opcode !=
            Log.shape(N.Mark).Opcode)
      return false;
    Taken[N.Mark] = true;
    N.Is.Node = N.Mark;
    follow(N);
    return true;
  });
  // What is left descends from its id, though nothing shows that it is a copy.
  for (NewInstruction &N : Added)
    if (NodeId Id = std::exchange(N.Mark, 0))
      N.Sources.push_back(Id);
  finish();
}

void Recorder::begin(StringRef Pass, Phase When, unsigned Run) {
  assert(Added.empty() && Changes.empty() && "the last pass was not finished");
  ++Round;
  Writer.enter(Pass, When, Run);
}

void Recorder::record(Instruction &I, Verb What, Detail How,
                      const DILocation *Loop, ArrayRef<NodeId> From) {
  assert(Known.find(&I) && "an event on an instruction that has no node");
  record(I, Known.find(&I)->Was, What, How, Loop, From);
}

void Recorder::record(Instruction &I, const Snapshot &T, Verb What, Detail How,
                      const DILocation *Loop, ArrayRef<NodeId> From) {
  if (!Loop && Region)
    Loop = Region->Start;
  Writer.Log.addEvent(T.Node,
                      {Writer.step(), What, How, Writer.shape(I, T.Product),
                       Writer.place(Loop),
                       Timeline ? Writer.Log.intern(briefText(I, *this)) : 0},
                      From);
}

PlaceId Recorder::placeOfNew(const NewInstruction &N) {
  const Ledger &Log = Writer.Log;
  if (PlaceId Own = Writer.place(N.Is.Location))
    return Own;
  for (NodeId Source : N.Sources)
    if (PlaceId Inherited = Log.Nodes[Source].Where)
      return Inherited;
  // An alloca has no location, but the start of its lifetime is its
  // declaration.
  PlaceId OfUser = 0;
  for (const User *U : N.I->users()) {
    const auto *Start = dyn_cast<IntrinsicInst>(U);
    PlaceId Where = Writer.place(cast<Instruction>(U)->getDebugLoc().get());
    if (Where &&
        (!isa<AllocaInst>(N.I) ||
         (Start && Start->getIntrinsicID() == Intrinsic::lifetime_start)))
      return Where;
    OfUser = Where ? Where : OfUser;
  }
  return OfUser;
}

void Recorder::addNode(NewInstruction &N) {
  Ledger &Log = Writer.Log;
  if (const Function *F = N.I->getFunction(); F != LastFunction.first)
    LastFunction = {F, Log.intern(F->getName())};
  NodeId Model = N.IsClone ? N.Mark : N.Sources.empty() ? 0 : N.Sources.front();
  StringId Home = Log.Nodes[Model].Home;
  N.Is.Node = Log.addNode(
      {placeOfNew(N), LastFunction.second, Home ? Home : LastFunction.second});
  follow(N);
}

void Recorder::follow(const NewInstruction &N) {
  TrackedInstruction &Tracked = Known.add(*N.I);
  Tracked.Was = N.Is;
  if (N.Is.Block->WantsMarks)
    Ids.mark(*N.I, Tracked);
  else if (N.I->hasMetadataOtherThanDebugLoc())
    N.I->setMetadata(Ids.Kind, nullptr);
}

/// A pass may move an instruction and build it anew in one run.
void Recorder::findRebuiltMoves() {
  if (Region || Added.empty())
    return;
  DenseMap<NodeId, const Snapshot *> Erased;
  for (const Snapshot &Old : Known.Erased)
    if (Old.Block->get())
      Erased[Old.Node] = &Old;
  for (const NewInstruction &N : Added)
    if (const Snapshot *Old = N.IsClone || N.Sources.empty()
                                  ? nullptr
                                  : Erased.lookup(N.Sources.front());
        Old && Old->Opcode == N.Is.Opcode && Old->Block != N.Is.Block)
      Moves.push_back({N.I, Old->Block});
}

void Recorder::recordMoves() {
  if (Moves.empty())
    return;
  // The first copy of an unrolled body is the original, in a merged block.
  DenseSet<NodeId> Copied;
  for (const NewInstruction &N : Added)
    if (N.IsClone)
      Copied.insert(N.Mark);
  MoveClassifier Classifier(Known, Round, Region != nullptr, Survivor);
  for (const Move &Moved : Moves) {
    const Snapshot &T = Known.find(Moved.I)->Was;
    if (Copied.contains(T.Node) || Moved.I->isTerminator() ||
        isa<PHINode, AllocaInst>(Moved.I))
      continue;
    Movement Found = Classifier.classify(*Moved.From, *T.Block);
    if (Found.How == Detail::OutOfLoop && Moved.From->Join && Moved.From->Fork)
      record(*Moved.I, Verb::Move, Detail::Speculated, Found.Loop);
    if (Found.How != Detail::None)
      record(*Moved.I, Verb::Move, Found.How, Found.Loop);
  }
}

/// The name of a pass is not enough: this run must have done the job.
bool Recorder::unwraps() const {
  auto Erases = [&](unsigned Opcode) {
    return any_of(Known.Erased,
                  [&](const Snapshot &S) { return S.Opcode == Opcode; });
  };
  if (is_contained({"sroa", "mem2reg"}, Writer.pass()))
    return Erases(Instruction::Alloca);
  return is_contained({"inline", "always-inline", "argpromotion"},
                      Writer.pass()) &&
         Erases(Instruction::Call);
}

void Recorder::recordReplacements(bool Promotes) {
  struct Replacer {
    SmallVector<NodeId, 2> From;
    bool OtherBlock = false;
  };
  MapVector<Instruction *, Replacer> Survivors;
  for (const Replacement &R : Known.Replaced) {
    auto *I = dyn_cast_or_null<Instruction>(R.New);
    const TrackedInstruction *Tracked = I ? Known.find(I) : nullptr;
    if (!Tracked || Promotes || isa<PHINode>(I) ||
        Tracked->Was.Node == R.Old.Node ||
        (R.Old.Opcode != I->getOpcode() && R.Old.Opcode != Instruction::Load))
      continue;
    Replacer &T = Survivors[I];
    bool Far = R.Old.Block != Tracked->Was.Block && R.Old.Block->get();
    constexpr size_t MostKept = 4;
    if (Far && !T.OtherBlock)
      T.From.insert(T.From.begin(), R.Old.Node);
    else if (T.From.size() < MostKept)
      T.From.push_back(R.Old.Node);
    T.OtherBlock |= Far;
  }
  for (auto &[I, T] : Survivors) {
    record(*I, Verb::Replace, T.OtherBlock ? Detail::OtherBlock : Detail::None,
           nullptr, T.From);
    // Merging the metadata of the two dropped the mark.
    if (TrackedInstruction *Tracked = Known.find(I);
        Tracked->Was.Block->WantsMarks)
      Ids.mark(*I, *Tracked);
  }
}

void Recorder::recordErasures() {
  Ledger &Log = Writer.Log;
  DenseSet<NodeId> HasSuccessor;
  using Window =
      std::tuple<const TrackedBlock *, const Value *, int32_t, unsigned>;
  auto WindowOf = [](const Snapshot &T) {
    return Window(T.Block, T.Base, T.Offset & -int32_t(WidestAccessBytes),
                  T.Opcode);
  };
  for (const NewInstruction &N : Added)
    if (N.Is.Base)
      HasSuccessor.insert_range(N.Sources);
  auto IsNew = [&](const Value *V) {
    return !Added.empty() && Known.node(V) >= Added.front().Is.Node;
  };
  SmallVector<const Snapshot *> Dropped;
  for (const Snapshot &T : Known.Erased) {
    Log.addEvent(T.Node, {Writer.step(), Verb::Erase, Detail::None,
                          Log.Events[Log.Nodes[T.Node].Latest].After});
    if (T.Base && T.Block->get() && !HasSuccessor.contains(T.Node))
      Dropped.push_back(&T);
  }
  if (Dropped.empty())
    return;
  DenseMap<Window, const Snapshot *> Holes;
  for (const Snapshot *T : Dropped)
    if (!IsNew(T->Base))
      Holes.try_emplace(WindowOf(*T), T);
  // The same pass may have replaced the base of a hole with its equal.
  DenseMap<const Value *, const Value *> Equals;
  for (const Replacement &R : Known.Replaced)
    if (R.Old.Opcode == Instruction::GetElementPtr && R.New)
      Equals.try_emplace(R.OldAddress, R.New);
  for (const Snapshot *T : Dropped)
    if (const Value *Equal = Equals.lookup(T->Base))
      Holes.try_emplace(Window(T->Block, Equal,
                               T->Offset & -int32_t(WidestAccessBytes),
                               T->Opcode),
                        T);
  // Dropping one access of four leaves narrow ones: note it on those.
  for (TrackedBlock *Block : Scanned)
    for (Instruction &I : *Block->get()) {
      if (!isa<LoadInst, StoreInst>(I))
        continue;
      const Snapshot &T = Known.find(&I)->Was;
      const Snapshot *Hole = Holes.lookup(WindowOf(T));
      if (Hole && Hole->Offset != T.Offset && !isa<AllocaInst>(T.Base))
        record(I, Verb::Affect, Detail::NeighbourErased, nullptr, Hole->Node);
    }
}

void Recorder::finish() {
  // These passes only give loops the form that others expect.
  if (!is_contained({"lcssa", "loop-simplify"}, Writer.pass()))
    for (const Change &C : Changes)
      record(*C.I, C.What, C.How, nullptr);
  // Some passes erase in the order of addresses. Most take users first.
  sort(Known.Erased,
       [](const Snapshot &A, const Snapshot &B) { return A.Node > B.Node; });
  bool Unwraps = unwraps();
  if (Unwraps)
    Writer.Log.Steps[Writer.step()].Unwraps = true;
  // Promoting a variable to a register forwards loads too, but that is what the
  // source meant.
  recordReplacements(/*Promotes=*/Unwraps &&
                     !Writer.pass().ends_with("inline"));
  if (!Added.empty())
    traceAncestry(Added, Known, Region || Writer.pass().ends_with("inline"));
  if (Translated && is_contained({"inline", "always-inline"}, Writer.pass()))
    continueInlinedCalls(Added, Known);
  LastFunction = {};
  if (!Region)
    Known.recycle();
  for (NewInstruction &N : Added)
    addNode(N);
  for (NewInstruction &N : Added)
    record(*N.I, N.Is, N.IsClone ? Verb::Clone : Verb::Create, Detail::None,
           nullptr, N.Sources);
  if (!Unwraps)
    findRebuiltMoves();
  recordMoves();
  recordErasures();

  for (TrackedBlock *Block : Scanned)
    rememberSurroundings(*Block, Known);
  Scanned.clear();
  Added.clear();
  Changes.clear();
  Moves.clear();
  Known.clearPendingChanges();
  Region = nullptr;
  Survivor = nullptr;
}

} // namespace gestell
