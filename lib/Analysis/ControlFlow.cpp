// Finds a kernel's basic blocks, their dominators and their natural loops.

#include "gestell/Analysis/ControlFlow.h"
#include "Dominators.h"
#include "llvm/ADT/BitVector.h"
#include <numeric>

using namespace gestell;

static bool endsBlock(const Instruction &I) {
  return I.isBranch() || I.isExit() || I.isReturn() || I.isFailure();
}

ControlFlow::ControlFlow(const Kernel &K) : CallSites(K.Subroutines.size()) {
  if (K.Instructions.empty())
    return;
  findBlocks(K);
  linkBlocks(K);
  findOrder();
  findDominators(K);
  findLoops();
  findCalls(K);
}

void ControlFlow::findBlocks(const Kernel &K) {
  llvm::BitVector Leaders(K.Instructions.size() + 1);
  Leaders.set(0);
  for (const Subroutine &Routine : K.Subroutines)
    Leaders.set(Routine.Begin);
  for (const Instruction &I : K.Instructions) {
    if (endsBlock(I))
      Leaders.set(I.index() + 1);
    if (I.isBranch())
      for (unsigned Target : I.Targets)
        Leaders.set(Target);
  }
  for (unsigned Inst = 0; Inst != K.Instructions.size(); ++Inst) {
    if (Leaders[Inst])
      Blocks.emplace_back().Begin = Inst;
    Blocks.back().End = Inst + 1;
    BlockOf.push_back(Blocks.size() - 1);
  }
  Entries.push_back(0);
  for (const Subroutine &Routine : K.Subroutines)
    Entries.push_back(BlockOf[Routine.Begin]);
}

void ControlFlow::linkBlocks(const Kernel &K) {
  for (Block &B : Blocks) {
    const Instruction &Last = K.Instructions[B.last()];
    B.MayEnd = endsBlock(Last) && !Last.isBranch();
    auto Link = [&](unsigned Inst) {
      if (Inst < BlockOf.size() &&
          K.Instructions[Inst].Routine == Last.Routine &&
          !K.Instructions[Inst].IsPadding &&
          !llvm::is_contained(B.Successors, BlockOf[Inst]))
        B.Successors.push_back(BlockOf[Inst]);
    };
    if (Last.isBranch() && !Last.neverRuns())
      for (unsigned Target : Last.Targets)
        Link(Target);
    if (!endsBlock(Last) || Last.isConditional())
      Link(B.End);
  }
}

void ControlFlow::findOrder() {
  for (unsigned Entry : Entries) {
    size_t First = Order.size();
    // Visiting the later successor first keeps the order close to the code's.
    SmallVector<std::pair<unsigned, SmallVector<unsigned, 2>>> Path;
    auto Enter = [&](unsigned Index) {
      if (std::exchange(Blocks[Index].Reachable, true))
        return;
      Path.emplace_back(Index, Blocks[Index].Successors);
      llvm::sort(Path.back().second);
    };
    for (Enter(Entry); !Path.empty();) {
      if (Path.back().second.empty())
        Order.push_back(Path.pop_back_val().first);
      else
        Enter(Path.back().second.pop_back_val());
    }
    std::reverse(Order.begin() + static_cast<ptrdiff_t>(First), Order.end());
  }
  for (auto [Index, B] : llvm::enumerate(Blocks))
    if (B.Reachable)
      for (unsigned Next : B.Successors)
        Blocks[Next].Predecessors.push_back(Index);
}

std::vector<ControlFlow::Span>
ControlFlow::spansOf(ArrayRef<unsigned> Parents) {
  std::vector<SmallVector<unsigned, 2>> Children(Parents.size());
  std::vector<unsigned> Stack;
  for (auto [Index, Parent] : llvm::enumerate(Parents)) {
    if (Parent == NoIndex)
      Stack.push_back(Index);
    else
      Children[Parent].push_back(Index);
  }
  std::vector<Span> Spans(Parents.size());
  for (unsigned Clock = 0; !Stack.empty();) {
    unsigned Node = Stack.back();
    if (Spans[Node].In) {
      Spans[Node].Out = ++Clock;
      Stack.pop_back();
    } else {
      Spans[Node].In = ++Clock;
      llvm::append_range(Stack, Children[Node]);
    }
  }
  return Spans;
}

void ControlFlow::findDominators(const Kernel &K) {
  std::vector<SmallVector<unsigned, 2>> Forward, Backward;
  std::vector<unsigned> Ends;
  for (auto [Index, B] : llvm::enumerate(Blocks)) {
    Forward.push_back(B.Successors);
    Backward.push_back(B.Predecessors);
    // A failure is no way out either, so an assert does not hide a join.
    if (B.Reachable && B.Successors.empty() &&
        !K.Instructions[B.last()].isFailure())
      Ends.push_back(Index);
  }
  std::vector<unsigned> Above = immediateDominators(Forward, Entries);
  std::vector<unsigned> Below = immediateDominators(Backward, Ends);
  for (auto [B, Dominator, PostDominator] : llvm::zip(Blocks, Above, Below)) {
    B.Dominator = Dominator;
    B.PostDominator = PostDominator;
  }
  DominatorSpans = spansOf(Above);
  PostDominatorSpans = spansOf(Below);
}

/// Inner headers come later in the order, so walking it backwards finds each
/// loop before the one around it.
void ControlFlow::findLoops() {
  std::vector<Loop> Found;
  for (unsigned Header : llvm::reverse(Order)) {
    Loop L;
    L.Header = Header;
    for (unsigned From : Blocks[Header].Predecessors)
      if (dominates(Header, From))
        L.Latches.push_back(From);
    if (L.Latches.empty())
      continue;
    unsigned Index = Blocks[Header].Loop = Found.size();
    SmallVector<unsigned> Work(L.Latches.begin(), L.Latches.end());
    Found.push_back(std::move(L));
    while (!Work.empty()) {
      Block &B = Blocks[Work.pop_back_val()];
      unsigned Outermost = B.Loop;
      if (Outermost == NoIndex) {
        B.Loop = Index;
        llvm::append_range(Work, B.Predecessors);
        continue;
      }
      while (Found[Outermost].Parent != NoIndex)
        Outermost = Found[Outermost].Parent;
      if (Outermost != Index) {
        Found[Outermost].Parent = Index;
        llvm::append_range(Work, Blocks[Found[Outermost].Header].Predecessors);
      }
    }
  }
  numberLoops(std::move(Found));
  fillLoops();
}

void ControlFlow::numberLoops(std::vector<Loop> Found) {
  std::vector<unsigned> Stack(Found.size());
  std::iota(Stack.begin(), Stack.end(), 0);
  llvm::sort(Stack, [&](unsigned A, unsigned B) {
    return Found[A].Header > Found[B].Header;
  });
  std::vector<SmallVector<unsigned, 2>> Inner(Found.size());
  for (unsigned Old : Stack)
    if (Found[Old].Parent != NoIndex)
      Inner[Found[Old].Parent].push_back(Old);
  llvm::erase_if(Stack,
                 [&](unsigned Old) { return Found[Old].Parent != NoIndex; });

  std::vector<unsigned> NewIndex(Found.size()), Parents;
  while (!Stack.empty()) {
    unsigned Old = Stack.back();
    Stack.pop_back();
    NewIndex[Old] = Loops.size();
    Loop &L = Loops.emplace_back(std::move(Found[Old]));
    if (L.Parent != NoIndex) {
      L.Parent = NewIndex[L.Parent];
      L.Depth = Loops[L.Parent].Depth + 1;
      Loops[L.Parent].Children.push_back(NewIndex[Old]);
    }
    Parents.push_back(L.Parent);
    llvm::append_range(Stack, Inner[Old]);
  }
  for (Block &B : Blocks)
    if (B.Loop != NoIndex)
      B.Loop = NewIndex[B.Loop];
  LoopSpans = spansOf(Parents);
}

void ControlFlow::fillLoops() {
  for (auto [Index, B] : llvm::enumerate(Blocks)) {
    for (unsigned Around = B.Loop; Around != NoIndex;
         Around = Loops[Around].Parent) {
      Loop &L = Loops[Around];
      L.Blocks.push_back(Index);
      L.Size += B.size();
      if (B.MayEnd || llvm::any_of(B.Successors, [&](unsigned Next) {
            return !loopHasBlock(Around, Next);
          }))
        L.Exiting.push_back(Index);
    }
  }
}

void ControlFlow::findCalls(const Kernel &K) {
  // Node 0 is the body, and node N + 1 is subroutine N.
  std::vector<SmallVector<unsigned, 2>> Callees(Entries.size());
  for (const Instruction &I : K.Instructions) {
    unsigned Routine = K.routineCalledBy(I);
    if (Routine == NoIndex || !Blocks[BlockOf[I.index()]].Reachable)
      continue;
    CallSites[Routine].push_back(I.index());
    Callees[I.Routine + 1].push_back(Routine + 1);
  }
  llvm::BitVector Seen(Callees.size());
  for (unsigned Root = 0; Root != Callees.size(); ++Root) {
    SmallVector<unsigned> Path;
    auto Enter = [&](unsigned Node) {
      if (!Seen[Node])
        Path.push_back(Node);
      Seen.set(Node);
    };
    for (Enter(Root); !Path.empty();) {
      if (!Callees[Path.back()].empty())
        Enter(Callees[Path.back()].pop_back_val());
      else if (unsigned Done = Path.pop_back_val())
        RoutineOrder.push_back(Done - 1);
    }
  }
  std::reverse(RoutineOrder.begin(), RoutineOrder.end());
}

bool ControlFlow::dominates(unsigned A, unsigned B) const {
  return DominatorSpans[A].holds(DominatorSpans[B]);
}

bool ControlFlow::postDominates(unsigned A, unsigned B) const {
  return PostDominatorSpans[A].holds(PostDominatorSpans[B]);
}

bool ControlFlow::precedes(unsigned A, unsigned B) const {
  return BlockOf[A] == BlockOf[B] ? A < B : dominates(BlockOf[A], BlockOf[B]);
}

bool ControlFlow::loopHasBlock(unsigned LoopIndex, unsigned BlockIndex) const {
  unsigned Inner = Blocks[BlockIndex].Loop;
  return Inner != NoIndex && LoopIndex != NoIndex &&
         LoopSpans[LoopIndex].holds(LoopSpans[Inner]);
}

std::vector<unsigned> ControlFlow::instructionsOf(unsigned LoopIndex) const {
  std::vector<unsigned> All;
  for (unsigned Index : Loops[LoopIndex].Blocks)
    llvm::append_range(All, Blocks[Index].instructions());
  return All;
}

ArrayRef<unsigned> ControlFlow::orderOf(unsigned Routine) const {
  // Each graph's blocks are together in Order, and in the order of Entries.
  auto Before = [&](size_t Graph) {
    unsigned Limit = Graph < Entries.size() ? Entries[Graph] : Blocks.size();
    return llvm::partition_point(Order, [&](unsigned B) { return B < Limit; }) -
           Order.begin();
  };
  size_t Graph = Routine + 1;
  return ArrayRef(Order)
      .take_front(Before(Graph + 1))
      .drop_front(Before(Graph));
}
