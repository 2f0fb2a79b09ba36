// How the loads of a loop, or of the code outside loops, wait for one another.

#ifndef GESTELL_LIB_CHECKS_ROUNDTRIPS_H
#define GESTELL_LIB_CHECKS_ROUNDTRIPS_H

#include "Checks.h"

namespace gestell {

/// How the loads of one trip go to memory and back.
struct RoundTrips {
  unsigned Loads = 0;
  /// For each time that the trip waits, the load that it waits for.
  Group Awaited;
  /// Those of them whose address comes from another load, or from their own.
  unsigned Dependent = 0;
  bool Stores = false;
};

/// \p Body are the instructions of \p Loop, which may be NoIndex.
RoundTrips roundTripsOf(const KernelFacts &Facts, ArrayRef<unsigned> Body,
                        unsigned Loop);

/// Whether the address of \p Load comes from a load of its loop.
bool followsLoad(const KernelFacts &Facts, unsigned Load);

/// A store or an atomic that a load from global memory may not pass.
bool holdsBackLoads(const Instruction &I);

/// Whether \p Load reads memory that the kernel leaves alone, without saying
/// so. It must then stay behind every store.
bool isUnmarkedReadOnly(const KernelFacts &Facts, unsigned Load);

// LoadsInFlight.cpp

/// A loop whose trips could wait together, if it were unrolled further.
std::optional<Observation> findRolledLoads(const KernelFacts &Facts,
                                           unsigned Loop,
                                           const RoundTrips &Trips);

/// Copies of one load with branches between them. \p Loop may be NoIndex.
std::optional<Observation> findLoadsBehindBranches(const KernelFacts &Facts,
                                                   unsigned Loop,
                                                   const RoundTrips &Trips);

/// Loads outside all loops, with stores between them.
std::optional<Observation> findLoadsBehindStores(const KernelFacts &Facts,
                                                 const RoundTrips &Trips);

} // namespace gestell

#endif
