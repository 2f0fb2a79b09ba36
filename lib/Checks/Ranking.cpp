// A finding's severity, and the likely cost by which findings are ranked.

#include "Checks.h"
#include "gestell/Report/Kinds.h"
#include <cmath>

namespace gestell {

namespace {

/// How much of a fault's full cost shows in code that \p Limit bounds. An
/// unfused FMA costs 1.65 times in a compute-bound kernel, and nothing in one
/// that streams; the estimate of the limit can be wrong, so none is 0.
double exposure(Resource Uses, Bound Limit) {
  bool Busy = Limit == Bound::Issue || Limit == Bound::Pipe;
  switch (Uses) {
  case Resource::Issue:
    return Busy ? 1 : Limit == Bound::Memory ? 0.25 : 0.5;
  case Resource::LoadStore:
    return Limit == Bound::Memory ? 0.5 : 1;
  case Resource::Bandwidth:
    return Busy ? 0.5 : 1;
  case Resource::Overlap:
    return Busy || Limit == Bound::Memory ? 0.25 : 1;
  }
  return 1;
}

/// The share of the kernel that a finding touches. A wait holds up its whole
/// loop, and a memory access takes about as long as several other instructions.
double reachOf(const KernelFacts &Facts, const Observation &Seen,
               Resource Uses) {
  if (Uses == Resource::Overlap)
    return Seen.Found.Loop && Seen.Found.What == Kind::Stall
               ? shareOf(Facts, Facts.flow().instructionsOf(*Seen.Found.Loop))
               : 1;
  constexpr double AccessWeight = 4;
  double Share = shareOf(Facts, Seen);
  return Uses == Resource::Issue
             ? Share
             : AccessWeight * Share / (1 + (AccessWeight - 1) * Share);
}

} // namespace

void grade(const KernelFacts &Facts, Observation &Seen, bool Matters,
           std::optional<double> Slowdown) {
  Finding &Found = Seen.Found;
  Found.Level = Matters && runs(Facts, Seen.Groups.front().front())
                    ? Severity::Warning
                    : Severity::Note;
  const KindInfo &Info = infoOf(Found.What);
  Bound Limit = Facts.schedule(Found.Loop.value_or(NoIndex)).Limit;
  double Extra = reachOf(Facts, Seen, Info.Uses) * exposure(Info.Uses, Limit) *
                 std::max(0.0, Slowdown.value_or(Info.Slowdown) - 1);
  // Rounded, so that a saved report reads back the same.
  constexpr double Steps = 1e4;
  Found.Cost = std::round(Steps * Extra / (1 + Extra)) / Steps;
}

} // namespace gestell
