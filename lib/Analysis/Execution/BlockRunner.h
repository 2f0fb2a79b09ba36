// Takes the warps of a block through the control flow, one after the other.

#ifndef GESTELL_LIB_ANALYSIS_EXECUTION_BLOCKRUNNER_H
#define GESTELL_LIB_ANALYSIS_EXECUTION_BLOCKRUNNER_H

#include "LoopProgress.h"
#include <set>

namespace gestell::lanes {

class BlockRunner {
public:
  /// If \p IsRough, every long loop gets the least sample.
  BlockRunner(const KernelFacts &Facts, const Dependences &Flow, Launch &Used,
              bool IsRough);

  /// \p Index is the block's linear one.
  void startBlock(uint64_t Index);
  WarpRun runWarp(unsigned Warp);
  /// The instructions that the last warp really ran.
  size_t steps() const { return Steps; }

  /// These sum up the warps since the last call of forget.
  double meanTrips(unsigned LoopIndex) const;
  const std::vector<uint8_t> &mostLanes() const { return Machine.MostLanes; }
  void forget();

  std::set<unsigned> DataBranches, PollingLoops, CutLoops;

private:
  struct LoopState {
    std::optional<LoopProgress> Progress;
    /// The trips that it made when it was last followed to its end.
    std::optional<double> Trips;
    double AllTrips = 0;
    double Entries = 0;
  };

  void runRegion(unsigned Region);
  void runLoop(unsigned LoopIndex);
  double sampleTrips(unsigned LoopIndex, const LaneWords &Left,
                     size_t StepsPerTrip);
  void leaveLoop(unsigned LoopIndex, LaneMask Lanes = AllLanes);
  void runBlock(unsigned Index, LaneMask Lanes);
  void call(const Instruction &I, LaneMask Lanes);
  bool branch(const Block &B, LaneMask Lanes);
  void jumpByTable(const Instruction &I, LaneMask Lanes);
  void record(unsigned Begin, unsigned End);
  bool isHurried() const;

  const KernelFacts &Facts;
  const ControlFlow &Graph;
  const Dependences &Flow;
  Dim3 Grid;
  bool IsRough;
  Interpreter Machine;
  std::vector<std::vector<unsigned>> Regions;
  std::vector<LoopState> Loops;
  std::map<unsigned, LaneWords> Margins;
  std::vector<LaneMask> Waiting; ///< At the start of each block.
  std::vector<bool> Entered;     ///< The subroutines that are running.
  WarpRun Log;
  double Weight = 1;
  size_t Steps = 0;
  unsigned Depth = 0;
};

} // namespace gestell::lanes

#endif
