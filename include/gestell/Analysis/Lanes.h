// What the 32 lanes of a warp do at each instruction: which of them run it,
// whether they agree, and which addresses they touch.

#ifndef GESTELL_ANALYSIS_LANES_H
#define GESTELL_ANALYSIS_LANES_H

#include "gestell/LLVM.h"
#include <array>
#include <memory>

namespace gestell {

class KernelFacts;

constexpr unsigned WarpLanes = 32;
/// Bit N stands for lane N.
using LaneMask = uint32_t;
constexpr LaneMask AllLanes = ~0U;

constexpr unsigned SectorBytes = 32;
/// A cache line, and also what one wavefront of shared memory carries.
constexpr unsigned LineBytes = 128;
constexpr unsigned BankBytes = 4;

/// Whether the lanes of a warp that run an instruction agree.
enum class Uniformity : uint8_t { Unknown, Uniform, Divergent };

/// What the counts of an access rest on, beyond the code itself.
enum class Premise : uint8_t {
  None,
  /// A run-time value that other threads or a loop walk along: a row's length.
  RowPitch,
  /// A run-time stride that may well be 1.
  Stride,
  /// The block shape, which was assumed.
  BlockShape,
};

/// What one execution of an access costs, and the least that it could.
struct AccessCounts {
  unsigned Actual = 0;
  unsigned Ideal = 0;
};

/// How one warp typically executes a memory access.
struct AccessPattern {
  /// In shared memory, counted in wavefronts; else in global, in sectors.
  bool Shared = false;
  bool Store = false;
  bool Atomic = false;
  /// LDSM or STSM: each active lane names one 16-byte row of a matrix.
  bool Matrix = false;
  unsigned Bytes = 0; ///< For each lane.
  /// The mean over the sampled warps and trips.
  unsigned Actual = 0;
  unsigned Ideal = 0;
  /// Of the sectors that it touches, the share of bytes that the warp uses,
  /// here or in other accesses of the same direction and trip.
  double SectorUse = 1;
  /// The share of a block's warps that run it.
  double WarpShare = 1;
  Premise RestsOn = Premise::None;
  /// The premise as a phrase, such as "if parameter 3 is 1024"; or empty.
  std::string Condition;
  LaneMask Active = 0;
  /// An address aligned to 128; in global memory, only a sample.
  uint64_t Base = 0;
  /// Each active lane's distance from it, in bytes.
  std::array<int64_t, WarpLanes> Offsets = {};

  StringRef space() const { return Shared ? "shared" : "global"; }
  bool isActive(unsigned Lane) const { return (Active >> Lane & 1) != 0; }
  /// Counts these very offsets, as Nsight Compute does.
  AccessCounts count() const;
  /// How many aligned pieces of \p PieceBytes the active lanes start in.
  unsigned pieces(unsigned PieceBytes) const;
  /// The commonest distance between neighbouring lanes that is more than the
  /// width of the access; 0 if there is none.
  uint64_t usualStride() const;
};

/// Where an access lies among those at a fixed distance from it.
struct AccessPosition {
  /// Equal for accesses that are a fixed distance apart in every sample.
  uint64_t Family = 0;
  /// In bytes; within a family, the difference is that distance.
  int64_t Offset = 0;
  /// Every lane's address is Offset plus a multiple of this, if pointers are
  /// aligned and sizes are round.
  unsigned Alignment = 1;
  /// What is left of that when sizes are not round. In global memory, only the
  /// distances between lanes count, since a pointer looks like a size.
  unsigned SureAlignment = 1;
  /// The lanes of one warp that run it when sizes are large.
  LaneMask Lanes = 0;
};

/// Runs a few warps of the kernel, lane by lane, with sample values for what
/// only the launch knows. Every argument is an index into the instructions.
class LaneAnalysis {
public:
  /// Reads the kernel, its launch, its control flow and its loops.
  explicit LaneAnalysis(const KernelFacts &Facts);
  ~LaneAnalysis();

  /// The typical execution of a global or shared access. Null for any other
  /// instruction, and where the address depends on data. For a copy from global
  /// to shared memory this is the global side.
  const AccessPattern *access(unsigned Index) const;
  /// The same, for the shared side alone.
  const AccessPattern *sharedAccess(unsigned Index) const;

  /// Of a global or shared access whose address does not depend on data.
  const AccessPosition *position(unsigned Index) const;

  /// Of the value that the instruction writes.
  Uniformity value(unsigned Index) const;
  /// Of the condition under which it runs or, for a branch, is taken.
  Uniformity branch(unsigned Index) const;
  /// Whether that condition depends on data that each lane has for itself.
  bool branchesOnData(unsigned Index) const;
  /// The share of the sampled executions in which that condition parts lanes.
  double splitShare(unsigned Index) const;

  /// The fullest set of lanes that was seen to run it. Lanes that data may turn
  /// off count as running. Nothing if no sample reached it.
  std::optional<LaneMask> activeLanes(unsigned Index) const;
  /// It runs only for what is left over when sizes are not round.
  bool isTail(unsigned Index) const;
  /// At most one lane of a warp runs it.
  bool isLeaderOnly(unsigned Index) const;

  struct Results;

private:
  std::unique_ptr<Results> Found;
};

} // namespace gestell

#endif
