// The memory that the sampled warps see: constants, made-up global data, what
// they store in shared and local memory, and which sectors they have touched.

#ifndef GESTELL_LIB_ANALYSIS_EXECUTION_MEMORY_H
#define GESTELL_LIB_ANALYSIS_EXECUTION_MEMORY_H

#include "../Lanes/World.h"
#include "gestell/Analysis/Execution.h"

namespace gestell::lanes {

using LaneAddresses = std::array<uint64_t, WarpLanes>;

/// Data that depends only on its address, so that every compile reads the same.
/// Reals lie between 0 and 1, and integers are small.
uint32_t madeUpWord(uint64_t Address, Element Kind, unsigned Bytes);

class Memory {
public:
  Memory(const Kernel &K, Launch &Used);

  void startBlock();
  void startWarp();

  /// The buffer that holds a global address, or null.
  Buffer *bufferAt(uint64_t Address);
  uint16_t indexOf(const Buffer *B) const;

  /// Each gives the bytes from \p Address on, in the low end of a word.
  Sample readConstant(unsigned Bank, uint32_t Address, Element Kind) const;
  static Sample readGlobal(const Buffer *In, uint64_t Address, Element Kind,
                           unsigned Bytes);
  /// Of shared or local memory. What no sampled warp wrote is made up.
  Sample read(Space Where, unsigned Lane, uint32_t Address, Element Kind,
              unsigned Bytes) const;
  void write(Space Where, unsigned Lane, uint32_t Address, unsigned Bytes,
             Sample Value);

  /// Notes that the warp touches these addresses in \p Weight trips, and fills
  /// in the sectors, the lines and their reuse.
  void touch(const LaneAddresses &At, LaneMask Lanes, bool Writes,
             double Weight, MemoryUse &Use);

private:
  struct Visit {
    uint64_t Sector = 0;
    float Clock = 0;
    uint32_t Warp = 0;
  };

  const Kernel &K;
  Launch &Used;
  std::vector<uint8_t> Bank0;
  DenseMap<uint64_t, Sample> SharedWords, LocalWords;
  /// The last visit of each sector, by its hash. A clash forgets the older one.
  std::vector<Visit> Visits;
  /// Warps are numbered as they start.
  uint32_t Warp = 0;
  uint32_t FirstWarpOfBlock = 0;
  /// The sectors that the warp has touched for the first time.
  double Clock = 0;
};

} // namespace gestell::lanes

#endif
