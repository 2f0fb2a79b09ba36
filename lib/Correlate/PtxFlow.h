// The loops and the live registers of a PTX function. Set beside those of the
// SASS, they show what ptxas was given and what it did by itself.

#ifndef GESTELL_LIB_CORRELATE_PTXFLOW_H
#define GESTELL_LIB_CORRELATE_PTXFLOW_H

#include "gestell/Binary/Ptx.h"
#include "llvm/ADT/BitVector.h"

namespace gestell {

/// Statements are named by their indices in the module.
class PtxFlow {
public:
  PtxFlow(const PtxModule &Module, const PtxFunction &Function);

  const PtxFunction &function() const { return Function; }
  unsigned blockOf(unsigned Statement) const {
    return BlockOf[Statement - Function.Begin];
  }
  /// The innermost loop, named by the block that heads it; or NoIndex.
  unsigned loopOf(unsigned Statement) const {
    return Blocks[blockOf(Statement)].Loop;
  }
  bool loopHas(unsigned Loop, unsigned Statement) const;

  ArrayRef<unsigned> definitions(unsigned Register) const {
    return Definitions[Register];
  }
  ArrayRef<unsigned> uses(unsigned Register) const { return Uses[Register]; }
  /// The hardware registers that a value takes. None for a predicate, or for
  /// what ptxas can make again for nothing: a literal, a parameter, an address
  /// of a variable.
  unsigned size(unsigned Register) const { return Sizes[Register]; }

  struct Pressure {
    unsigned Statement = NoIndex;
    unsigned Registers = 0;
    std::vector<unsigned> Live;
  };
  /// Where most is live: within \p Loop, or for NoIndex anywhere.
  Pressure peak(unsigned Loop) const;
  /// The statements that can run after \p Statement, less Function.Begin.
  llvm::BitVector reachableFrom(unsigned Statement) const;

private:
  struct PtxBlock {
    unsigned Begin = 0;
    unsigned End = 0;
    SmallVector<unsigned, 2> Successors, Predecessors;
    unsigned Loop = NoIndex;
    /// For the head of a loop, the loop around that one.
    unsigned Outer = NoIndex;
  };

  void findBlocks();
  void findLoops();
  void fillLoop(unsigned Header, ArrayRef<unsigned> Latches,
                ArrayRef<unsigned> Entered);
  void findSizes();
  std::vector<std::vector<unsigned>> liveOuts() const;

  const PtxModule &Module;
  const PtxFunction &Function;
  std::vector<PtxBlock> Blocks;
  std::vector<unsigned> BlockOf;
  std::vector<SmallVector<unsigned, 2>> Definitions, Uses;
  std::vector<unsigned> Sizes;
};

} // namespace gestell

#endif
