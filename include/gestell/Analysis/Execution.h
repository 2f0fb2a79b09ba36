// What a kernel does on its launch. A sample of its warps is executed, 32 lanes
// wide, on the launch's arguments and on made-up data. That gives the path, the
// trip counts and the addresses. Nothing here depends on the speed of a GPU.

#ifndef GESTELL_ANALYSIS_EXECUTION_H
#define GESTELL_ANALYSIS_EXECUTION_H

#include "gestell/Analysis/Launch.h"

namespace gestell {

class KernelFacts;

/// Instructions that a warp ran one after the other.
struct Stretch {
  unsigned Begin = 0;
  unsigned End = 0;
  /// The runs that it stands for: most trips of a long loop are skipped.
  float Weight = 1;
  /// Its last instruction sent the lanes different ways.
  bool Diverges = false;
};

/// One execution of an instruction that reads or writes memory.
struct MemoryUse {
  static constexpr uint16_t NoBuffer = 0xffff;

  /// A generic access has the space that its address lay in.
  Space Where = Space::None;
  uint8_t Lanes = 0; ///< 0 if the guard held in none.
  /// Its cycles in L1 or in shared memory; in constant memory, its addresses.
  uint8_t Passes = 0;
  uint8_t Lines = 0;
  uint8_t Sectors = 0;
  /// The sectors that no warp of the block had touched, and that only others
  /// had.
  uint8_t NewToBlock = 0;
  uint8_t NewToWarp = 0;
  /// The aligned pairs of sectors, which DRAM moves as one, that are new to the
  /// block.
  uint8_t NewPairs = 0;
  /// The sectors that a store just before it wrote too, with no load or branch
  /// between.
  uint8_t Merged = 0;
  /// For an atomic, the most lanes that name one address.
  uint8_t Contenders = 0;
  bool AddressIsData = false;
  uint16_t Buffer = NoBuffer; ///< An index into the launch's.
  /// Of the sectors that are not new: the lines that the warp has used since it
  /// last touched them, with their own.
  float ReuseDistance = 0;
};

struct WarpRun {
  unsigned Block = 0; ///< An index into the sample's.
  /// The warps of its block that it stands for.
  double Weight = 1;
  std::vector<Stretch> Path;
  /// One for each instruction on the path for which usesMemory holds.
  std::vector<MemoryUse> Accesses;

  /// The instructions that it issues, with the skipped ones.
  double length() const;
};

/// Whether the executions of \p I have a MemoryUse.
bool usesMemory(const Instruction &I);

struct Execution {
  /// A loop whose length was guessed may well make no more trips than this, so
  /// that the code around it matters too.
  static constexpr double FewTrips = 16;

  /// The given launch, with an assumption for all that it left open.
  Launch Used;
  /// The parameters with an assumed value that the path or an address rests on,
  /// pointers aside.
  SmallVector<unsigned, 4> AssumedParameters;
  std::vector<WarpRun> Warps;
  /// How often an average warp of a busy block issues each instruction.
  std::vector<double> Counts;
  /// The trips of each loop for each time that it was entered; 0 if it never
  /// was.
  std::vector<double> Trips;
  /// For each loop, whether those trips rest on an assumption or on made-up
  /// data.
  std::vector<bool> TripsAreGuessed;
  /// For each loop, whether loaded data has a say in those trips.
  std::vector<bool> TripsAreData;
  /// For each access, the most lanes that made it at once.
  std::vector<uint8_t> MostLanes;
  /// For each access, the axes of the block's index that its address follows:
  /// bit 0 for x. Blocks that differ only in the others touch the same memory.
  std::vector<uint8_t> BlockAxes;
  /// The branches that made-up data decided, in address order.
  std::vector<unsigned> DataBranches;
  /// The loops that wait for another thread; each was left at once.
  std::vector<unsigned> PollingLoops;
  /// The loops that were left because no end was in sight.
  std::vector<unsigned> CutLoops;
};

/// The work is bounded whatever the trip counts. KernelFacts keeps the result.
Execution execute(const KernelFacts &Facts);

} // namespace gestell

#endif
