// One tracer for each kind of finding. Each names the property that makes its
// kind, and finds the event at which that began to hold.

#ifndef GESTELL_LIB_CORRELATE_TRACERS_H
#define GESTELL_LIB_CORRELATE_TRACERS_H

#include "Trail.h"
#include "gestell/Correlate/Phrases.h"

namespace gestell {

#define KIND(Id, Name, Meaning)                                                \
  Suspicion trace##Id(const Trail &T, const Observation &Seen);
#include "gestell/Report/Kinds.def"

/// For a kernel whose compiler was not watched: it names no pass.
Suspicion traceUnwatched(const Trail &T, const Observation &Seen);

Suspect blameSource(std::string Reason, Confidence Sure = Confidence::Traced);
Suspect blamePtxas(std::string Reason, Confidence Sure = Confidence::Traced);
Suspect blameNobody(std::string Reason);
/// Blames the pass of \p E, which did \p Deed: "moved it out of the loop". The
/// test is to skip it, where that is safe. An event of the input blames the
/// source, and one that nobody watched blames nobody.
Suspect blamePass(const Trail &T, const Event &E, const Twine &Deed,
                  Confidence Sure = Confidence::Traced);
/// Blames an LLVM pass that left the property in place.
Suspect blameMissed(StringRef Pass, std::string Reason,
                    Confidence Sure = Confidence::Traced);
Suspicion only(Suspect S);

/// Whether the pass of \p E is one that makes new work, and does not merely
/// write the same work in another way.
bool invents(const Trail &T, const Event &E);

/// The event that made a phi or a select choose between values of its sort.
HistoryEntry authorOfChoice(const Trail &T, NodeId Choice);

/// Why the call \p Call stayed one.
Suspicion traceCallNode(const Trail &T, NodeId Call);
/// Why the stack object \p Object stayed in memory.
Suspicion traceStackObject(const Trail &T, NodeId Object);

/// Rewords the remedy of \p Seen, if its kernel was written in MLIR.
void adviseInMlir(const Trail &T, Observation &Seen);

/// The instructions of \p Seen, its first group's first.
std::vector<unsigned> evidenceOf(const Observation &Seen);

} // namespace gestell

#endif
