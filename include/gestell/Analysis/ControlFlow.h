// A kernel's basic blocks, their dominators and their loops. The body and each
// subroutine are separate graphs: a call is an instruction like any other.

#ifndef GESTELL_ANALYSIS_CONTROLFLOW_H
#define GESTELL_ANALYSIS_CONTROLFLOW_H

#include "gestell/Binary/Kernel.h"
#include "llvm/ADT/Sequence.h"

namespace gestell {

struct Block {
  unsigned Begin = 0; ///< Indices of instructions.
  unsigned End = 0;
  /// After a conditional branch: the target, then the next block. A guarded
  /// EXIT ends a block that has only the next.
  SmallVector<unsigned, 2> Successors;
  SmallVector<unsigned, 2> Predecessors; ///< Only reachable ones.
  unsigned Dominator = NoIndex;          ///< The immediate one.
  /// The immediate one. A guarded EXIT counts as no way out, so this is where
  /// the lanes that go on meet again.
  unsigned PostDominator = NoIndex;
  unsigned Loop = NoIndex; ///< The innermost.
  bool Reachable = false;
  /// It ends in an exit, a return or a failure, guarded or not.
  bool MayEnd = false;

  unsigned last() const { return End - 1; }
  unsigned size() const { return End - Begin; }
  auto instructions() const { return llvm::seq(Begin, End); }
};

struct Loop {
  unsigned Header = 0; ///< A block.
  unsigned Parent = NoIndex;
  unsigned Depth = 1;
  SmallVector<unsigned, 2> Children;
  /// In address order, with those of the loops inside it.
  std::vector<unsigned> Blocks;
  SmallVector<unsigned, 1> Latches; ///< The blocks that go back to the header.
  SmallVector<unsigned, 2> Exiting; ///< The blocks that can leave it.
  unsigned Size = 0;                ///< The instructions of its blocks.
};

class ControlFlow {
public:
  explicit ControlFlow(const Kernel &K);

  /// In address order.
  ArrayRef<Block> blocks() const { return Blocks; }
  const Block &block(unsigned Index) const { return Blocks[Index]; }
  unsigned blockOf(unsigned Inst) const { return BlockOf[Inst]; }
  /// The first block of the body, then that of each subroutine.
  ArrayRef<unsigned> entries() const { return Entries; }
  /// The reachable blocks in reverse post-order, the body's first.
  ArrayRef<unsigned> order() const { return Order; }
  /// The part of that for one subroutine; for NoIndex, for the body.
  ArrayRef<unsigned> orderOf(unsigned Routine) const;

  /// On blocks. Each dominates itself.
  bool dominates(unsigned A, unsigned B) const;
  bool postDominates(unsigned A, unsigned B) const;
  /// Whether instruction \p A comes before \p B on every path to \p B.
  bool precedes(unsigned A, unsigned B) const;

  /// A loop comes before the loops inside it, and siblings in address order.
  ArrayRef<Loop> loops() const { return Loops; }
  /// The innermost loop around an instruction, or NoIndex.
  unsigned loopOf(unsigned Inst) const { return Blocks[BlockOf[Inst]].Loop; }
  bool loopHasBlock(unsigned LoopIndex, unsigned BlockIndex) const;
  bool loopHas(unsigned LoopIndex, unsigned Inst) const {
    return loopHasBlock(LoopIndex, BlockOf[Inst]);
  }
  /// In address order, with those of the loops inside it.
  std::vector<unsigned> instructionsOf(unsigned LoopIndex) const;

  /// The calls that enter a subroutine, as indices of instructions.
  ArrayRef<unsigned> callSites(unsigned Routine) const {
    return CallSites[Routine];
  }
  /// The subroutines, each before those that it calls, recursion aside.
  ArrayRef<unsigned> routineOrder() const { return RoutineOrder; }

private:
  /// A node's span in a walk of its tree, which holds those of its children.
  struct Span {
    unsigned In = 0;
    unsigned Out = 0;
    bool holds(Span Other) const { return In <= Other.In && Other.Out <= Out; }
  };

  void findBlocks(const Kernel &K);
  void linkBlocks(const Kernel &K);
  void findOrder();
  void findDominators(const Kernel &K);
  void findLoops();
  void numberLoops(std::vector<Loop> Found);
  void fillLoops();
  void findCalls(const Kernel &K);
  static std::vector<Span> spansOf(ArrayRef<unsigned> Parents);

  std::vector<Block> Blocks;
  std::vector<unsigned> BlockOf;
  std::vector<unsigned> Entries;
  std::vector<unsigned> Order;
  std::vector<unsigned> RoutineOrder;
  std::vector<Loop> Loops;
  std::vector<SmallVector<unsigned, 2>> CallSites;
  std::vector<Span> DominatorSpans, PostDominatorSpans, LoopSpans;
};

} // namespace gestell

#endif
