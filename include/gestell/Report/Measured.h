// What a profile adds to a report. Counts are summed over the profiled
// launches.

#ifndef GESTELL_REPORT_MEASURED_H
#define GESTELL_REPORT_MEASURED_H

#include "gestell/LLVM.h"
#include <map>

namespace gestell {

/// What the profiler counted on one instruction, or on several together.
struct MeasuredInstruction {
  /// By warps.
  uint64_t Executions = 0;
  /// Warps that the sampler found waiting to issue it.
  uint64_t Samples = 0;
  /// Those samples by reason: "long_sb", "mio".
  std::map<std::string, uint64_t> Stalls;
  /// Global-memory sectors beyond the ideal.
  uint64_t ExcessSectors = 0;
  /// Shared-memory wavefronts beyond the ideal: bank conflicts.
  uint64_t ExcessWavefronts = 0;
  /// The sectors or wavefronts of one execution, and the fewest possible.
  std::optional<double> Actual;
  std::optional<double> Ideal;
  /// The lanes that were active in one execution.
  std::optional<double> Lanes;

  template <typename Fields> void fields(Fields &F) {
    F("executions", Executions);
    F("samples", Samples);
    F("stalls", Stalls);
    F("excess_sectors", ExcessSectors);
    F("excess_wavefronts", ExcessWavefronts);
    F("actual", Actual);
    F("ideal", Ideal);
    F("lanes", Lanes);
  }
};

struct MeasuredFinding {
  /// What was measured, as a phrase for a reader.
  std::string Summary;
  /// On its own instructions.
  MeasuredInstruction Counts;
  /// The share of the kernel's samples that it accounts for, from 0 to 1: those
  /// on its instructions, and those of others that wait for them.
  double Share = 0;
  /// It was a warning before the profile was joined.
  bool Demoted = false;
  /// It was a note before the profile was joined.
  bool Promoted = false;

  template <typename Fields> void fields(Fields &F) {
    F("summary", Summary);
    Counts.fields(F);
    F("share", Share);
    F("demoted", Demoted);
    F("promoted", Promoted);
  }
};

/// The instructions of one source line.
struct MeasuredLine {
  std::string File;
  unsigned Line = 0;
  MeasuredInstruction Counts;
  double Share = 0;

  template <typename Fields> void fields(Fields &F) {
    F("file", File);
    F("line", Line);
    Counts.fields(F);
    F("share", Share);
  }
};

/// The instructions to which one pass did one thing.
struct MeasuredPass {
  std::string Pass;
  /// As in HistoryStep, or "touch" where the report has no steps.
  std::string Verb;
  MeasuredInstruction Counts;
  double Share = 0;

  template <typename Fields> void fields(Fields &F) {
    F("pass", Pass);
    F("verb", Verb);
    Counts.fields(F);
    F("share", Share);
  }
};

/// Where a kernel stands under the roofs of one precision and of DRAM.
struct Roofline {
  std::string Precision; ///< "fp32" or "fp64".
  double Gflops = 0;
  double PeakGflops = 0;
  double GigabytesPerSecond = 0;
  double PeakGigabytesPerSecond = 0;
  /// The share of the roof above it that it reaches, from 0 to 1.
  double OfRoof = 0;

  template <typename Fields> void fields(Fields &F) {
    F("precision", Precision);
    F("gflops", Gflops);
    F("peak_gflops", PeakGflops);
    F("gigabytes_per_second", GigabytesPerSecond);
    F("peak_gigabytes_per_second", PeakGigabytesPerSecond);
    F("of_roof", OfRoof);
  }
};

/// What one trip costs, of a loop that does nearly all of a kernel's work.
struct MeasuredTrip {
  unsigned Loop = 0; ///< An index into the kernel's loops.
  /// As in ScheduleReport::Cycles.
  double Cycles = 0;

  template <typename Fields> void fields(Fields &F) {
    F("loop", Loop);
    F("cycles", Cycles);
  }
};

struct MeasuredKernel {
  /// What was measured, a sentence each.
  std::vector<std::string> Summary;
  std::string Device;
  unsigned Launches = 0;
  /// Of one launch, on average.
  std::optional<double> Microseconds;
  /// In the words of ScheduleReport::Limit; empty if the profile cannot tell.
  std::string Limit;
  /// The busiest unit, if one limits the kernel: "dram", "l1", "fp64".
  std::string LimitUnit;
  /// How busy each unit was, in percent of its peak.
  std::map<std::string, double> Utilisation;
  std::optional<double> OccupancyPercent;
  std::optional<Roofline> Roof;
  std::optional<MeasuredTrip> Trip;
  /// Absent without the source page.
  std::optional<MeasuredInstruction> Total;
  /// Costliest first.
  std::vector<MeasuredLine> Lines;
  std::vector<MeasuredPass> Passes;

  template <typename Fields> void fields(Fields &F) {
    F("summary", Summary);
    F.orNull("device", Device);
    F("launches", Launches);
    F("microseconds", Microseconds);
    F.orNull("limit", Limit);
    F.orNull("limit_unit", LimitUnit);
    F("utilisation", Utilisation);
    F("occupancy_percent", OccupancyPercent);
    F("roofline", Roof);
    F("trip", Trip);
    F("total", Total);
    F("lines", Lines);
    F("passes", Passes);
  }
};

} // namespace gestell

#endif
