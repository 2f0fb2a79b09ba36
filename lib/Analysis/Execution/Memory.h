// The memory that the sampled warps see: constants, made-up global data, what
// they store in shared and local memory, and which sectors they have touched.

#ifndef GESTELL_LIB_ANALYSIS_EXECUTION_MEMORY_H
#define GESTELL_LIB_ANALYSIS_EXECUTION_MEMORY_H

#include "../Lanes/World.h"
#include "gestell/Analysis/Execution.h"

namespace gestell::lanes {

using LaneAddresses = std::array<uint64_t, WarpLanes>;

class Memory {
public:
  /// \p Used must have a sample, whose bounds this adds to.
  Memory(const Kernel &K, Launch &Used);

  /// Data that depends only on its address, so that every compile reads the
  /// same. Reals lie between 0 and 1, and integers are small unless they are
  /// indices.
  uint32_t madeUpWord(uint64_t Address, Element Kind, unsigned Bytes) const;
  /// Notes that the word at \p Address is a bound, however else it is read.
  void markBound(uint64_t Address);

  void startBlock();
  void startWarp();

  /// The buffer that holds a global address, or null.
  Buffer *bufferAt(uint64_t Address);
  uint16_t indexOf(const Buffer *B) const;

  /// Each gives the bytes from \p Address on, in the low end of a word.
  Sample readConstant(unsigned Bank, uint32_t Address, Element Kind) const;
  Sample readGlobal(const Buffer *In, uint64_t Address, Element Kind,
                    unsigned Bytes) const;
  /// Of shared or local memory. What no sampled warp wrote is made up.
  Sample read(Space Where, unsigned Lane, uint32_t Address, Element Kind,
              unsigned Bytes) const;
  void write(Space Where, unsigned Lane, uint32_t Address, unsigned Bytes,
             Sample Value);

  /// Notes that the warp touches these addresses, and fills in the sectors, the
  /// lines and their reuse.
  void touch(const LaneAddresses &At, LaneMask Lanes, bool Writes,
             MemoryUse &Use);

  /// The lines that the warp has used, but for quick repeats; and the distinct
  /// ones.
  struct Age {
    double Uses = 0;
    double Lines = 0;
  };
  /// The stores so far can no longer be merged with later ones.
  void endStoreRun() { ++StoreRun; }

  Age age() const { return Now; }
  /// Counts what it has used since \p Start so many times more, for skipped
  /// trips.
  void repeatSince(Age Start, double Times) {
    Now = {Now.Uses + Times * (Now.Uses - Start.Uses),
           Now.Lines + Times * (Now.Lines - Start.Lines)};
  }

private:
  struct Visit {
    uint64_t Sector = 0;
    double Uses = 0;
    uint32_t Warp = 0;
    uint32_t StoreRun = 0;
  };

  Visit &visitOf(uint64_t Key);

  const Kernel &K;
  Launch &Used;
  std::vector<uint8_t> Bank0;
  DenseMap<uint64_t, Sample> SharedWords, LocalWords;
  /// The last visit of each sector, by its hash. A clash forgets the older one.
  std::vector<Visit> Visits;
  /// Warps are numbered as they start.
  uint32_t Warp = 0;
  uint32_t FirstWarpOfBlock = 0;
  Age Now;
  uint32_t StoreRun = 0;
  uint32_t IndexRange = 0;
};

} // namespace gestell::lanes

#endif
