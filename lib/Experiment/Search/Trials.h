// The variants that were tried on one kernel, and the distinct codes that they
// gave.

#ifndef GESTELL_LIB_EXPERIMENT_SEARCH_TRIALS_H
#define GESTELL_LIB_EXPERIMENT_SEARCH_TRIALS_H

#include "../Replay.h"
#include "Unrolling.h"
#include "gestell/Cost/Estimate.h"
#include <deque>
#include <set>

namespace gestell::search {

/// The launch that an estimate is for. Where the grid is assumed, it is a large
/// one, and a small one is tried as well.
enum class Grid : uint8_t { Given, Small };

struct Code {
  std::string Sha256;
  std::string Symbol;
  std::optional<unsigned> Registers;
  /// By Grid; 0 where there is no estimate.
  std::array<double, 2> Microseconds = {};
  bool Unsure = false;
  /// Only it has accesses with no address space. The estimate charges nothing
  /// for finding their space, so it is no ground for a finding.
  bool HidesSpaces = false;
  /// The first replay that gave it, until that is released.
  Replay *Compiled = nullptr;

  double on(Grid Size) const { return Microseconds[size_t(Size)]; }
};

struct Trial {
  Variant Changes;
  const Code *Gave = nullptr;
  Unrolling Loops;
};

class Trials {
public:
  explicit Trials(KernelReplays &Of);

  KernelReplays &kernel() const { return Of; }
  TracedKernel &original() const { return *Of.Original; }
  /// The kernel's own code.
  const Code &own() const { return Codes.front(); }
  /// Its facts on a launch; null if that launch is not tried.
  const KernelFacts *factsOn(Grid Size) const;
  /// How it was unrolled. Known only once a replay has started from its IR.
  Unrolling ownLoops() const;
  /// Those that compiled, in the order in which they were tried.
  const std::deque<Trial> &all() const { return Done; }
  const Trial *find(const Variant &Changes) const;
  /// How many times as fast as the kernel a trial is; 0 if that is not known.
  double speedup(const Trial &T, Grid Size = Grid::Given) const;

  /// Those of \p Wanted that are new, until \p Most have been tried in all.
  std::vector<Variant> admit(ArrayRef<Variant> Wanted, unsigned Most);
  /// Takes the result of a variant. Gives its code if that is new, and must
  /// still be estimated.
  Code *record(const Variant &Changes, Replay &Result);
  /// Threads may estimate several codes at once.
  void estimate(Code &New) const;
  /// Frees the replays that no finding can need.
  void releaseSlower();
  /// Fills in the kernel's variants, and the account of the search.
  void describe() const;

private:
  KernelReplays &Of;
  std::optional<KernelFacts> OnSmallGrid;
  /// The launches in full, by Grid.
  SmallVector<const Launch *, 2> Launches;
  std::deque<Code> Codes;
  std::deque<Trial> Done;
  size_t Released = 0;
  std::vector<FailedVariant> Failures;
  /// By the variants' keys.
  std::set<std::string> Admitted, Refused;
};

/// How much \p Changes touches. Less is better.
unsigned breadthOf(const Variant &Changes);

/// The entry of a code among the variants of \p Of, which \p Change gave too.
VariantReport &listCode(TracedKernel &Of, const std::string &Sha256,
                        const Message &Change);
void describeCost(double Microseconds, bool Unsure,
                  std::optional<unsigned> Registers, VariantReport &Into);

/// A time or a ratio, to the digits that an estimate deserves.
double toDigits(double Value, unsigned Digits);

} // namespace gestell::search

#endif
