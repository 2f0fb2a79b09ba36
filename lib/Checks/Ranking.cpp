// A finding's severity and its rank follow from what its cure would gain.

#include "Checks.h"
#include "gestell/Analysis/Execution.h"
#include "gestell/Analysis/Lanes.h"
#include "gestell/Report/Kinds.h"
#include "llvm/Support/Path.h"
#include <cmath>

namespace gestell {

namespace {

/// On an assumed launch, a gain alone must leave room for the real one to
/// differ.
constexpr double WorthAGuess = 0.15;
/// Where the code speaks for a finding, the estimate gets the benefit of the
/// doubt.
constexpr double WorthALook = WorthAWarning / 2;

/// Rounded, so that a saved report reads back the same.
double asCost(double Gain) {
  constexpr double Steps = 1e4;
  return std::round(Steps * std::clamp(Gain, 0.0, 1.0)) / Steps;
}

/// Whether the estimate never came to an instruction only by its own
/// assumptions.
bool wasMissed(const KernelFacts &Facts, unsigned Index) {
  const Estimate &Cost = estimateOf(Facts);
  if (!Cost.isKnown())
    return true;
  const Execution &Run = Facts.execution();
  return Cost.executions(Index) == 0 && !Facts.lanes().isTail(Index) &&
         (!Run.AssumedParameters.empty() || !Run.DataBranches.empty() ||
          Facts.launch().isAssumed() ||
          Facts.instruction(Index).Routine != NoIndex);
}

/// With no time to go by, instructions count alike.
double gainByWeight(const KernelFacts &Facts, const WhatIf &Cure) {
  double Gain = 0;
  for (const auto &[Index, Effect] : Cure.Effects)
    Gain += shareOf(Facts, Index) *
            (Effect.Dense ? 1 : 1 - std::min(Effect.Issue, Effect.Wait));
  return Gain;
}

/// Returns what \p Cure gains, and whether that calls for a warning.
std::pair<double, bool> judge(const KernelFacts &Facts, unsigned Leader,
                              const WhatIf &Cure, Evidence Grounds) {
  const Estimate &Cost = estimateOf(Facts);
  bool Missed = wasMissed(Facts, Leader);
  double Gain = Missed ? gainByWeight(Facts, Cure) : Cost.gain(Cure);
  if (Grounds == Evidence::Doubtful || !runs(Facts, Leader))
    return {Gain, false};
  if (Missed)
    return {Gain, Grounds >= Evidence::Strong};
  if (isLaunchKnown(Facts))
    return {Gain, Gain >= WorthAWarning};
  if (Grounds == Evidence::Sound)
    return {Gain, Gain >= WorthAGuess};
  return {Gain, Grounds == Evidence::Customary || Gain >= WorthALook ||
                    gainByWeight(Facts, Cure) >= WorthAWarning ||
                    Cost.mayGain(Cure, WorthALook)};
}

/// A header of the system, or of one of the toolkit's libraries. The others of
/// the toolkit are the language itself: its intrinsics, types and maths.
bool isInLibrary(const KernelFacts &Facts, const Frame &F) {
  StringRef File = F.File;
  if (!F.InToolchain)
    return Facts.sources() && Facts.sources()->isSystemHeader(File);
  return File.contains("/cub/") || File.contains("/thrust/") ||
         llvm::sys::path::filename(File).starts_with("curand");
}

/// Whether only an edit of someone else's header could cure it. The user's
/// pointers and resources count inside a library too.
bool isOutOfReach(const KernelFacts &Facts, const Observation &Seen) {
  const Instruction &Leader = Facts.instruction(Seen.Groups.front().front());
  ArrayRef<Frame> Frames = Leader.frames();
  if (Frames.empty()) {
    StringRef Name = Facts.kernel().Name;
    return Name.starts_with("_ZN3cub") || Name.starts_with("_ZN6thrust");
  }
  // No line of the user's is behind it, as in a kernel of CUB or Thrust.
  if (llvm::all_of(Frames, [&](const Frame &F) {
        return F.InToolchain || isInLibrary(Facts, F);
      }))
    return Leader.Routine == NoIndex;
  if (hasTrait(Seen.Found.What, trait::AccessPattern | trait::Pressure) ||
      Seen.Found.What == Kind::GenericAccess)
    return false;
  // A functor of the user's that a library calls is still the user's.
  for (const Frame &F : Frames)
    if (isInLibrary(Facts, F) || !F.InToolchain)
      return isInLibrary(Facts, F);
  return false;
}

/// Waiting for several loads at once pays most where there are few warps.
void noteSmallGrid(const KernelFacts &Facts, Observation &Seen) {
  bool Overlaps =
      llvm::any_of(llvm::make_second_range(Seen.Cure.Effects),
                   [](const WhatIf::Effect &E) { return E.Wait < E.Issue; });
  if (!Overlaps || Seen.Found.isWarning() || Seen.Found.Cost >= WorthAWarning ||
      !Facts.launch().isGridAssumed())
    return;
  double Gain = estimateOf(Facts).gainOnSmallGrid(Seen.Cure);
  if (Gain < WorthAGuess)
    return;
  Seen.Found.Metrics["small_grid_gain"] = asCost(Gain);
  Seen.Found.Message += render(finding::OnlyOnSmallGrid(percent(Gain)));
}

} // namespace

bool isLaunchKnown(const KernelFacts &Facts) {
  return estimateOf(Facts).assumed().empty();
}

void grade(const KernelFacts &Facts, Observation &Seen, Evidence Grounds,
           WhatIf Cure) {
  Seen.Found.InLibrary = isOutOfReach(Facts, Seen);
  if (Seen.Found.InLibrary)
    Grounds = Evidence::Doubtful;
  auto [Gain, Warns] = judge(Facts, Seen.Groups.front().front(), Cure, Grounds);
  Seen.Grounds = Grounds;
  Seen.Cure = std::move(Cure);
  Seen.Found.Level = Warns ? Severity::Warning : Severity::Note;
  // A fault that is hidden on this launch still costs something, which a diff
  // counts.
  constexpr double LeastCost = 1e-4;
  bool Wastes = llvm::any_of(llvm::make_second_range(Seen.Cure.Effects),
                             [](const WhatIf::Effect &E) {
                               return E.Issue < 1 || E.Wait < 1 || E.Dense;
                             });
  Seen.Found.Cost = asCost(std::max(
      Gain,
      Wastes && runs(Facts, Seen.Groups.front().front()) ? LeastCost : 0));
  noteSmallGrid(Facts, Seen);
}

void grade(const KernelFacts &Facts, Observation &Seen, bool Matters) {
  grade(Facts, Seen, evidence(false, Matters),
        WhatIf().remove(instructionsOf(Seen.Groups)));
}

void gradeCopies(const KernelFacts &Facts, std::vector<Observation> &All) {
  std::map<std::tuple<Kind, Subkind, std::optional<unsigned>>,
           std::vector<Observation *>>
      Causes;
  for (Observation &Seen : All)
    if (Seen.Grounds != Evidence::Doubtful &&
        !wasMissed(Facts, Seen.Groups.front().front()))
      Causes[{Seen.Found.What, Seen.Form, Seen.Found.Loop}].push_back(&Seen);
  const Estimate &Cost = estimateOf(Facts);
  for (ArrayRef<Observation *> Copies : llvm::make_second_range(Causes)) {
    if (Copies.size() < 2)
      continue;
    WhatIf Together;
    Evidence Grounds = Evidence::Sound;
    std::vector<double> Times;
    for (const Observation *Seen : Copies) {
      Together.Effects.insert(Seen->Cure.Effects.begin(),
                              Seen->Cure.Effects.end());
      Grounds = std::max(Grounds, std::min(Seen->Grounds, Evidence::Strong));
      Times.push_back(Cost.microseconds(instructionsOf(Seen->Groups)));
    }
    auto [Gain, Warns] =
        judge(Facts, Copies.front()->Groups.front().front(), Together, Grounds);
    // Each copy gets its part of the gain. One that is far smaller than the
    // largest is no copy worth reading about.
    constexpr double LeastPart = 0.25;
    double Whole = llvm::sum_of(Times), Largest = *llvm::max_element(Times);
    for (auto [Seen, Time] : llvm::zip_equal(Copies, Times)) {
      if (Whole > 0)
        Seen->Found.Cost =
            std::max(Seen->Found.Cost, asCost(Gain * Time / Whole));
      if (Warns && Time > 0 && Time >= LeastPart * Largest)
        Seen->Found.Level = Severity::Warning;
    }
  }
}

} // namespace gestell
