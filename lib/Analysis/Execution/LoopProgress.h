// Watches a running loop, to say how many trips are left and to skip them.

#ifndef GESTELL_LIB_ANALYSIS_EXECUTION_LOOPPROGRESS_H
#define GESTELL_LIB_ANALYSIS_EXECUTION_LOOPPROGRESS_H

#include "Interpreter.h"

namespace gestell::lanes {

/// Counters and pointers change by the same amount in each trip, and so does
/// the margin of the comparison that ends a counted loop. Three trips show
/// which values do. Dividing the margin by its step gives the trips that are
/// left, and adding a multiple of each step to each register skips that many.
/// All other registers keep their values, which is as good as any for made-up
/// data.
class LoopProgress {
public:
  /// \p Margins has the comparisons that \p Machine watches; this adds its own.
  LoopProgress(const KernelFacts &Facts, const Dependences &Flow,
               Interpreter &Machine, unsigned LoopIndex,
               std::map<unsigned, LaneWords> &Margins);

  /// Forgets the trips that were noted.
  void restart() { Noted = 0; }
  /// Call it at the end of each trip that does not leave the loop.
  void noteTrip();

  /// The last two trips left the same values: only another thread can end it.
  bool isStuck(LaneMask Lanes) const;
  /// After three trips: until each lane meets a counted exit, if one nears.
  std::optional<LaneWords> tripsLeft(LaneMask Lanes) const;
  /// Whether nothing but such exits can end it.
  bool isCounted(LaneMask Lanes) const;
  /// Settles the step of each register, from the last three trips.
  void learnSteps(LaneMask Lanes);
  void skip(uint64_t Trips, LaneMask Lanes);

  /// Where lanes go that are made to leave; NoIndex if they exit the kernel.
  unsigned exitBlock() const { return Exit; }

private:
  /// One value at the end of the last three trips, the latest last.
  struct History {
    const LaneWords *Now = nullptr;
    std::array<LaneWords, 3> Past;

    bool isLinear(LaneMask Lanes) const;
    int32_t step(unsigned Lane) const {
      return int32_t(Past[2][Lane] - Past[1][Lane]);
    }
  };
  struct Carried {
    RegisterValue *Value = nullptr;
    bool IsUniform = false;
    History Seen;
    std::optional<LaneWords> Step;
  };

  std::vector<Carried> Registers;
  std::vector<History> Exits;
  bool HasOtherExits = false;
  unsigned Exit = NoIndex;
  unsigned Noted = 0;
};

} // namespace gestell::lanes

#endif
