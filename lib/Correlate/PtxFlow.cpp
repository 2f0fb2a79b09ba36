// The loops and the live registers of a PTX function.

#include "PtxFlow.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"

namespace gestell {

PtxFlow::PtxFlow(const PtxModule &Module, const PtxFunction &Function)
    : Module(Module), Function(Function),
      Definitions(Function.Registers.size()), Uses(Function.Registers.size()) {
  for (unsigned Index : llvm::seq(Function.Begin, Function.End)) {
    for (unsigned Register : Module.Statements[Index].Defs)
      Definitions[Register].push_back(Index);
    for (unsigned Register : Module.Statements[Index].Uses)
      Uses[Register].push_back(Index);
  }
  findBlocks();
  findLoops();
  findSizes();
}

static bool leavesBlock(const PtxStatement &S) {
  return llvm::is_contained({"bra", "brx", "ret", "exit", "trap"}, S.Opcode);
}

void PtxFlow::findBlocks() {
  bool Starts = true;
  for (unsigned Index : llvm::seq(Function.Begin, Function.End)) {
    const PtxStatement &S = Module.Statements[Index];
    if (Starts || S.HasLabel)
      Blocks.push_back({Index});
    Blocks.back().End = Index + 1;
    BlockOf.push_back(Blocks.size() - 1);
    Starts = leavesBlock(S);
  }
  for (auto [Index, B] : llvm::enumerate(Blocks)) {
    const PtxStatement &Last = Module.Statements[B.End - 1];
    for (unsigned Target : Last.Targets)
      if (Target >= Function.Begin && Target < Function.End)
        B.Successors.push_back(blockOf(Target));
    if ((!leavesBlock(Last) || Last.Guard != NoIndex) &&
        Index + 1 < Blocks.size())
      B.Successors.push_back(Index + 1);
    for (unsigned Next : B.Successors)
      Blocks[Next].Predecessors.push_back(Index);
  }
}

void PtxFlow::findLoops() {
  if (Blocks.empty())
    return;
  // A walk leaves the head of an inner loop before that of the loop around it.
  std::vector<unsigned> Entered(Blocks.size());
  std::vector<SmallVector<unsigned, 1>> Latches(Blocks.size());
  llvm::BitVector Open(Blocks.size());
  std::vector<std::pair<unsigned, unsigned>> Path = {{0, 0}};
  unsigned Clock = Entered[0] = 1;
  Open.set(0);
  while (!Path.empty()) {
    auto [Block, Taken] = Path.back();
    if (Taken == Blocks[Block].Successors.size()) {
      if (!Latches[Block].empty())
        fillLoop(Block, Latches[Block], Entered);
      Open.reset(Block);
      Path.pop_back();
      continue;
    }
    ++Path.back().second;
    unsigned Next = Blocks[Block].Successors[Taken];
    if (Open.test(Next)) {
      Latches[Next].push_back(Block);
    } else if (!Entered[Next]) {
      Entered[Next] = ++Clock;
      Open.set(Next);
      Path.emplace_back(Next, 0);
    }
  }
}

void PtxFlow::fillLoop(unsigned Header, ArrayRef<unsigned> Latches,
                       ArrayRef<unsigned> Entered) {
  Blocks[Header].Loop = Header;
  std::vector<unsigned> Work(Latches.begin(), Latches.end());
  while (!Work.empty()) {
    unsigned Block = Work.back();
    Work.pop_back();
    if (Entered[Block] < Entered[Header])
      continue;
    if (Blocks[Block].Loop == NoIndex) {
      Blocks[Block].Loop = Header;
    } else {
      for (Block = Blocks[Block].Loop; Blocks[Block].Outer != NoIndex;)
        Block = Blocks[Block].Outer;
      if (Block == Header)
        continue;
      Blocks[Block].Outer = Header;
    }
    llvm::append_range(Work, Blocks[Block].Predecessors);
  }
}

bool PtxFlow::loopHas(unsigned Loop, unsigned Statement) const {
  for (unsigned In = loopOf(Statement); In != NoIndex; In = Blocks[In].Outer)
    if (In == Loop)
      return true;
  return false;
}

void PtxFlow::findSizes() {
  constexpr unsigned RegisterBits = 32;
  for (const PtxRegister &R : Function.Registers)
    Sizes.push_back(R.Bits == 1 ? 0 : llvm::divideCeil(R.Bits, RegisterBits));
  for (const PtxStatement &S : Module.statements(Function)) {
    bool Free = (S.is("ld") && S.has("param") && Function.IsKernel) ||
                S.is("mov") || S.is("cvta");
    if (Free && llvm::all_of(S.Uses, [&](unsigned R) { return !Sizes[R]; }))
      for (unsigned Register : S.Defs)
        if (Definitions[Register].size() == 1)
          Sizes[Register] = 0;
  }
}

/// Walks up from each use, so the work is the sum of the live ranges.
std::vector<std::vector<unsigned>> PtxFlow::liveOuts() const {
  std::vector<std::vector<unsigned>> Outs(Blocks.size());
  std::vector<unsigned> LiveIn(Blocks.size(), NoIndex), Work;
  for (unsigned Register : llvm::seq<unsigned>(Sizes.size())) {
    if (!Sizes[Register])
      continue;
    llvm::SmallDenseMap<unsigned, unsigned> FirstWrite;
    for (unsigned Def : Definitions[Register])
      if (Module.Statements[Def].Guard == NoIndex ||
          Definitions[Register].size() == 1)
        FirstWrite.try_emplace(blockOf(Def), Def);
    for (unsigned Use : Uses[Register])
      if (FirstWrite.lookup_or(blockOf(Use), NoIndex) >= Use)
        Work.push_back(blockOf(Use));
    while (!Work.empty()) {
      unsigned Block = Work.back();
      Work.pop_back();
      if (std::exchange(LiveIn[Block], Register) == Register)
        continue;
      for (unsigned Before : Blocks[Block].Predecessors) {
        if (Outs[Before].empty() || Outs[Before].back() != Register)
          Outs[Before].push_back(Register);
        if (!FirstWrite.contains(Before))
          Work.push_back(Before);
      }
    }
  }
  return Outs;
}

PtxFlow::Pressure PtxFlow::peak(unsigned Loop) const {
  std::vector<std::vector<unsigned>> Outs = liveOuts();
  // Visits what is live before each statement of a block, from its end up.
  auto Walk = [&](unsigned Block, auto Visit) {
    llvm::DenseSet<unsigned> Live(llvm::from_range, Outs[Block]);
    unsigned Count = 0;
    for (unsigned Register : Outs[Block])
      Count += Sizes[Register];
    for (unsigned Index = Blocks[Block].End; Index-- != Blocks[Block].Begin;) {
      const PtxStatement &S = Module.Statements[Index];
      for (unsigned Register : S.Defs)
        if ((S.Guard == NoIndex || Definitions[Register].size() == 1) &&
            Live.erase(Register))
          Count -= Sizes[Register];
      for (unsigned Register : S.Uses)
        if (Sizes[Register] && Live.insert(Register).second)
          Count += Sizes[Register];
      Visit(Index, Count, Live);
    }
  };
  Pressure Most;
  for (auto [Block, B] : llvm::enumerate(Blocks))
    if (Loop == NoIndex || loopHas(Loop, B.Begin))
      Walk(Block, [&](unsigned Index, unsigned Count, const auto &) {
        if (Count > Most.Registers)
          Most = {Index, Count};
      });
  if (Most.Statement != NoIndex)
    Walk(blockOf(Most.Statement),
         [&](unsigned Index, unsigned, const auto &Live) {
           if (Index == Most.Statement)
             Most.Live.assign(Live.begin(), Live.end());
         });
  llvm::sort(Most.Live);
  return Most;
}

llvm::BitVector PtxFlow::reachableFrom(unsigned Statement) const {
  llvm::BitVector Reached(BlockOf.size()), Seen(Blocks.size());
  const PtxBlock &First = Blocks[blockOf(Statement)];
  Reached.set(Statement - Function.Begin, First.End - Function.Begin);
  std::vector<unsigned> Work(First.Successors.begin(), First.Successors.end());
  while (!Work.empty()) {
    const PtxBlock &B = Blocks[Work.back()];
    bool Fresh = !Seen.test(Work.back());
    Seen.set(Work.back());
    Work.pop_back();
    if (!Fresh)
      continue;
    Reached.set(B.Begin - Function.Begin, B.End - Function.Begin);
    llvm::append_range(Work, B.Successors);
  }
  return Reached;
}

} // namespace gestell
