// One sample launch: a warp, and a value for all that only the launch knows.
// A result that is the same in several worlds does not depend on the samples.

#ifndef GESTELL_LIB_ANALYSIS_LANES_WORLD_H
#define GESTELL_LIB_ANALYSIS_LANES_WORLD_H

#include "gestell/Analysis/Lanes.h"
#include "gestell/Analysis/Launch.h"

namespace gestell::lanes {

/// A set of the things from which a value was computed. Each of the low bits
/// stands for a word of the parameters; a long list shares them.
using Terms = uint64_t;
constexpr unsigned ParameterTermCount = 56;
constexpr Terms ParameterTerms = (Terms(1) << ParameterTermCount) - 1;
constexpr Terms GridTerm = Terms(1) << 56;
/// A value that is the same in all lanes, and was loaded or is not modelled.
constexpr Terms DataTerm = Terms(1) << 57;
constexpr Terms BlockTerm = Terms(1) << 58;
constexpr Terms ThreadTerm = Terms(1) << 59;
/// On a predicate: it tests lanes that differ for equality.
constexpr Terms PinpointTerm = Terms(1) << 60;
constexpr Terms SampledTerms = ParameterTerms | GridTerm | DataTerm | BlockTerm;

/// Pointers look like sizes, so this is also an aligned address.
constexpr uint32_t RoundSize = 1024;
constexpr uint32_t UsualGrid = 8;

struct Sample {
  uint32_t Value = 0;
  Terms From = 0;
};

struct World {
  Dim3 Block = {1, 1, 1};
  Dim3 BlockIndex = {0, 0, 0};
  unsigned Warp = 0;
  /// These terms take values that are large, round and different.
  Terms Enlarged = 0;
  /// Every size leaves a remainder, and no pointer is aligned.
  bool Odd = false;

  /// The lanes that have a thread.
  LaneMask lanes() const;
  /// The index of a lane's thread along one axis.
  uint32_t threadIndex(unsigned Lane, unsigned Axis) const;
  /// A special register that each lane has for itself; nothing for another.
  std::optional<uint32_t> laneRegister(StringRef Name, unsigned Lane) const;
  /// A stand-in for uniform data. \p Name tells one datum from another.
  Sample data(unsigned Name) const;
  /// The word of constant memory at an aligned \p Offset. What \p Given knows
  /// of it is the same in every world.
  Sample constant(const Kernel &K, const Launch &Given, unsigned Bank,
                  uint32_t Offset) const;

private:
  uint32_t size(unsigned Word) const;
  Sample parameter(const Kernel &K, uint32_t Offset) const;
};

/// The term of the word of the parameters that holds \p Offset of bank 0.
Terms parameterTerm(uint32_t Offset);

} // namespace gestell::lanes

#endif
