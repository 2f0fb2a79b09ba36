// Every check's entry point, and what the checks share: how occurrences fold
// into one finding, how often code runs, and when a finding is a warning.
//
// A check gathers occurrences, folds them, and describes each cause:
//
//   for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
//     Observation Seen = observe(Facts, Kind::ByteCopy, std::move(Cause));
//     Seen.Found.Message = ...;
//     Seen.Advice = {advice::...()};
//     grade(Facts, Seen, /*Matters=*/isSubstantial(Facts, Seen));
//     Out.push_back(std::move(Seen));
//   }

#ifndef GESTELL_LIB_CHECKS_CHECKS_H
#define GESTELL_LIB_CHECKS_CHECKS_H

#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Checks/Check.h"
#include "gestell/Wording/Advice.h"
#include "gestell/Wording/Findings.h"

namespace gestell {

#define KIND(Id, ...)                                                          \
  void check##Id(const KernelFacts &Facts, std::vector<Observation> &Out);
#include "gestell/Report/Kinds.def"

/// The instructions of one occurrence. The first gives it its place.
using Group = SmallVector<unsigned, 4>;
using Occurrences = std::vector<Group>;

/// The line of the user's own code that instruction \p Index came from.
SourceLine placeOf(const KernelFacts &Facts, unsigned Index);

/// Sorts occurrences into causes: those on one source line are one cause,
/// however often it was unrolled or inlined. With no lines, those in one loop
/// are. Within a cause, the occurrence that runs most often comes first.
std::vector<Occurrences> foldByPlace(const KernelFacts &Facts, Occurrences All);

/// The same, but occurrences are also one cause if the result of one reaches
/// the other within \p Hops instructions: the terms of one sum, or the steps
/// that take one index apart. The line that runs most comes first.
std::vector<Occurrences> foldByPlaceAndFlow(const KernelFacts &Facts,
                                            Occurrences All, unsigned Hops);

/// Puts first the instructions of the source line that runs most among them.
void leadWithBusiestLine(const KernelFacts &Facts, Group &Instructions);

/// A note with its groups, place, other places, offsets and loop. \p Groups
/// must not be empty; the first instruction of the first gives the place.
Observation observe(const KernelFacts &Facts, Kind What, Occurrences Groups,
                    Subkind Form = Subkind::Plain);

/// Every instruction of \p Groups, once, in rising order.
std::vector<unsigned> instructionsOf(ArrayRef<Group> Groups);

/// The estimated share, from 0 to 1, of all that a thread executes.
double shareOf(const KernelFacts &Facts, ArrayRef<unsigned> Instructions);
double shareOf(const KernelFacts &Facts, const Observation &Seen);

/// Whether \p Index is on a path that ordinary threads run: not a slow path of
/// the maths library, an assert or a printf.
bool runs(const KernelFacts &Facts, unsigned Index);

/// Whether \p Index runs about as often as anything in the kernel: in a hot
/// loop, or on the main path of a kernel that no loop dominates. A prologue
/// before a hot loop and a guarded tail are not.
bool isHot(const KernelFacts &Facts, unsigned Index);

/// Whether \p Index is hot and in a loop, or in a function that a loop calls.
bool isInHotLoop(const KernelFacts &Facts, unsigned Index);

/// The instructions of a loop that run, without those of its inner loops; for
/// NoIndex, those outside all loops.
std::vector<unsigned> ownInstructions(const KernelFacts &Facts,
                                      unsigned LoopIndex);

/// The loads among those.
std::vector<unsigned> loadsIn(const KernelFacts &Facts, unsigned LoopIndex);

/// The hot loops, without the remainder loops that unrolling leaves.
std::vector<unsigned> mainLoops(const KernelFacts &Facts);

/// Whether no branch leads round \p Index, which is in the loop.
bool runsInEachTrip(const KernelFacts &Facts, unsigned Index,
                    unsigned LoopIndex);

/// Whether the threads of a grid, a block or a warp share a loop's range, so
/// that its trips are the work of threads that the launch could have had.
bool isGridStride(const KernelFacts &Facts, unsigned LoopIndex);

/// How many of \p Seen's instructions are in its innermost loop, or in none.
unsigned countPerTrip(const KernelFacts &Facts, const Observation &Seen);

/// "37%".
Message percent(double Share);

/// Whether \p Seen is hot, and at least \p MinShare of what a thread executes.
bool isSubstantial(const KernelFacts &Facts, const Observation &Seen,
                   double MinShare = 0.05);

/// " in each trip of the loop at line 12", or nothing outside a loop.
Message eachTrip(const KernelFacts &Facts, const Observation &Seen);

/// Whether the block, the grid and the arguments that matter were all given.
bool isLaunchKnown(const KernelFacts &Facts);

inline Evidence evidence(bool IsSound, bool IsStrong) {
  return IsStrong  ? Evidence::Strong
         : IsSound ? Evidence::Sound
                   : Evidence::Doubtful;
}

/// Sets the cost to what \p Cure would gain, and the severity from that.
void grade(const KernelFacts &Facts, Observation &Seen, Evidence Grounds,
           WhatIf Cure);
/// The same for a cure that removes its instructions, on strong grounds or
/// none.
void grade(const KernelFacts &Facts, Observation &Seen, bool Matters);

/// Findings of one form in one loop are copies of one cause, and are judged by
/// what curing them all would gain.
void gradeCopies(const KernelFacts &Facts, std::vector<Observation> &All);

} // namespace gestell

#endif
