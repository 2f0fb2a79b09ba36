// One tracer for each kind of finding, and what the tracers share.
//
// A tracer names the property that makes its kind costly, and finds the event
// at which that began to hold. It judges an event by what it did, never by the
// name of its pass. It blames the source as `traced` only for a property that
// it followed back to the front end's IR; a source that is merely `inferred`
// gets its replays. A tracer that cannot tell returns nothing. With no ledger
// every node is 0, and no pass can be named.

#ifndef GESTELL_LIB_CORRELATE_TRACERS_H
#define GESTELL_LIB_CORRELATE_TRACERS_H

#include "TraceContext.h"
#include "gestell/Wording/Advice.h"
#include "gestell/Wording/Reasons.h"

namespace gestell {

#define KIND(Id, ...)                                                          \
  TraceResult trace##Id(const TraceContext &T, const Observation &Seen);
#include "gestell/Report/Kinds.def"

/// Runs the tracer of \p Seen's kind. The result has at least one suspect.
TraceResult traceFinding(const TraceContext &T, const Observation &Seen);

// Blame.cpp

Suspect blameSource(Message Reason, Confidence Sure = Confidence::Traced);
Suspect blameFrontEnd(Message Reason, Confidence Sure = Confidence::Traced);
Suspect blamePtxas(Message Reason, Confidence Sure = Confidence::Traced);
Suspect blameNobody(Message Reason);
/// Blames the pass of \p E. The test is to skip it, where that is safe. An
/// event of the input blames the source, and one that nobody watched, nobody.
Suspect blamePass(const TraceContext &T, const Event &E, Message Reason,
                  Confidence Sure = Confidence::Traced);
/// Blames an LLVM pass that left the property in place, if that pass ran.
Suspect blameMissed(const TraceContext &T, StringRef Pass, Message Reason,
                    Confidence Sure = Confidence::Traced);

/// The event that made a phi or a select choose between values of its sort.
HistoryEntry authorOfChoice(const TraceContext &T, NodeId Choice);

/// The event by which one pass did something to \p LeastShare or more of
/// \p Instructions; or null.
const Event *commonEvent(const TraceContext &T, ArrayRef<unsigned> Instructions,
                         double LeastShare,
                         function_ref<bool(HistoryEntry)> Counts);

/// The instructions of \p Seen, its first group's first.
std::vector<unsigned> evidenceOf(const Observation &Seen);

// Authors.cpp

/// Fills in the authors and the copiers of \p Found.
void findAuthors(const TraceContext &T, const Observation &Seen,
                 TraceResult &Found);

// Operations.cpp: what holds for any costly operation.

/// The first instruction of a finding whose IR has a property, or NoIndex.
unsigned firstWith(const TraceContext &T, const Observation &Seen,
                   TraceContext::Property Holds);
/// The caller of the maths library's function that \p Inst is part of.
std::optional<Suspect> inLibrary(const TraceContext &T, unsigned Inst);
/// The pass that took away the flags under which \p N could be approximate, or
/// that ignored them.
std::optional<Suspect> lostApproximation(const TraceContext &T, NodeId N);
/// \p Author asked for the operation. A pass that made it run more often than
/// that, by speculating it or by moving it into a loop, is suspected first.
TraceResult unlessRunMoreOften(const TraceContext &T, const Observation &Seen,
                               Suspect Author);

// Decisions.cpp: what an unroller or an inliner left.

/// Why the call \p Call stayed one.
TraceResult traceCallNode(const TraceContext &T, NodeId Call);
/// Why the calls of the function that holds \p N stayed calls.
TraceResult traceCallerOf(const TraceContext &T, NodeId N);
/// Blames the unroller for \p Loops, which are decisions on loops too large.
Suspect blameUnroller(const TraceContext &T, ArrayRef<const Decision *> Loops);

// StackObjects.cpp

/// Why the stack object \p Object stayed in memory.
TraceResult traceStackObject(const TraceContext &T, NodeId Object);
/// The selector, if \p Inst is part of its way to index a vector at run time.
std::optional<Suspect> vectorOnStack(const TraceContext &T, unsigned Inst);

// LanePatterns.cpp

/// Who gave the lanes of a warp their addresses.
TraceResult traceLanePattern(const TraceContext &T, const Observation &Seen);

// Restrict.cpp

/// Who ignored a `__restrict__` that the source has on the pointer of one of
/// \p Accesses.
std::optional<Suspect> lostRestrict(const TraceContext &T,
                                    ArrayRef<unsigned> Accesses);

// Tally.cpp

/// Asks \p Author about each instruction of \p Seen, and ranks the answers.
TraceResult
tallyAuthors(const TraceContext &T, const Observation &Seen,
             function_ref<Suspect(const TraceContext &, unsigned)> Author);

} // namespace gestell

#endif
