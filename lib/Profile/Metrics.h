// What the metrics of whole launches say: the limit and the roofline.

#ifndef GESTELL_LIB_PROFILE_METRICS_H
#define GESTELL_LIB_PROFILE_METRICS_H

#include "gestell/Profile/Profile.h"

namespace gestell::profile {

namespace metric {
constexpr const char *Duration = "gpu__time_duration.sum";
constexpr const char *Registers = "launch__registers_per_thread";
constexpr const char *DynamicShared = "launch__shared_mem_per_block_dynamic";
constexpr const char *Occupancy =
    "sm__warps_active.avg.pct_of_peak_sustained_active";
constexpr const char *Dram =
    "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed";
constexpr const char *L2 = "lts__throughput.avg.pct_of_peak_sustained_elapsed";
constexpr const char *L1WhileActive =
    "l1tex__throughput.avg.pct_of_peak_sustained_active";
constexpr const char *Issue =
    "sm__issue_active.avg.pct_of_peak_sustained_elapsed";
constexpr const char *Compute =
    "sm__throughput.avg.pct_of_peak_sustained_elapsed";
constexpr const char *SchedulerCycles = "smsp__cycles_elapsed.sum";
} // namespace metric

/// Fills in all that \p Into takes from the raw page. A longer launch weighs
/// more.
void describeLaunches(ArrayRef<const ProfiledLaunch *> Launches,
                      MeasuredKernel &Into);

/// Whether \p Launch has any of the metrics that a report shows.
bool hasKnownMetric(const ProfiledLaunch &Launch);

/// "DRAM" for "dram".
StringRef unitName(StringRef Unit);

} // namespace gestell::profile

#endif
