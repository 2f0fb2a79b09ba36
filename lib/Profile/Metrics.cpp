// Finds what limited a kernel, and how far it is from its roofline.

#include "Metrics.h"

namespace gestell::profile {

using Launches = ArrayRef<const ProfiledLaunch *>;

namespace {

struct Unit {
  const char *Id;
  const char *Name;
  const char *Limit;
  const char *Metric;
};

} // namespace

/// Where an Id has two rows, the first that was collected counts.
static constexpr Unit Units[] = {
    {"dram", "DRAM", "memory", metric::Dram},
    {"l2", "L2", "memory", metric::L2},
    {"l1", "L1 and shared memory", "memory",
     "l1tex__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"l1", "L1 and shared memory", "memory", metric::L1WhileActive},
    {"lsu", "the load-store unit", "memory",
     "sm__inst_executed_pipe_lsu.avg.pct_of_peak_sustained_elapsed"},
    {"issue", "instruction issue", "issue", metric::Issue},
    {"alu", "the ALU pipe", "pipe",
     "sm__pipe_alu_cycles_active.avg.pct_of_peak_sustained_elapsed"},
    {"fma", "the FMA pipe", "pipe",
     "sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed"},
    {"fmaheavy", "the integer-multiply pipe", "pipe",
     "sm__pipe_fmaheavy_cycles_active.avg.pct_of_peak_sustained_elapsed"},
    {"fp64", "the FP64 pipe", "pipe",
     "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed"},
    {"xu", "the special-function pipe", "pipe",
     "sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed"},
    {"tensor", "the tensor pipe", "pipe",
     "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed"},
    // The busiest part of the SM: it wins only if that part has no row above.
    {"sm", "a pipe of the SM", "pipe", metric::Compute},
};

/// Below this, Nsight Compute too takes a kernel to be waiting, not working.
constexpr double BusyPercent = 60;

bool hasKnownMetric(const ProfiledLaunch &Launch) {
  return Launch.metric(metric::Duration) || Launch.metric(metric::Registers) ||
         Launch.metric(metric::Occupancy) ||
         llvm::any_of(Units, [&](const Unit &U) {
           return Launch.metric(U.Metric).has_value();
         });
}

StringRef unitName(StringRef Id) {
  const Unit *Found =
      llvm::find_if(Units, [&](const Unit &U) { return U.Id == Id; });
  return Found == std::end(Units) ? Id : Found->Name;
}

static std::optional<double> mean(Launches All, const std::string &Metric) {
  double Sum = 0;
  double Time = 0;
  for (const ProfiledLaunch *Launch : All)
    if (std::optional<double> Value = Launch->metric(Metric)) {
      double Weight = Launch->metric(metric::Duration).value_or(1);
      Sum += *Value * Weight;
      Time += Weight;
    }
  return Time > 0 ? std::optional(Sum / Time) : std::nullopt;
}

/// Whether warps wait for each other more than for data or results.
static bool waitsAtBarriers(Launches All) {
  auto Stalled = [&](StringRef Reason) {
    return mean(All,
                text("smsp__average_warps_issue_stalled_{0}_per_issue_active."
                     "ratio",
                     Reason))
        .value_or(0);
  };
  return Stalled("barrier") + Stalled("membar") >
         std::max({Stalled("long_scoreboard"), Stalled("short_scoreboard"),
                   Stalled("wait")});
}

static void findLimit(Launches All, MeasuredKernel &Into) {
  const Unit *Busiest = nullptr;
  double Most = 0;
  for (const Unit &U : Units) {
    std::optional<double> Busy = mean(All, U.Metric);
    if (!Busy || !Into.Utilisation.emplace(U.Id, *Busy).second)
      continue;
    // The details page rounds, and "sm" repeats one of the other figures.
    constexpr double Rounding = 0.05;
    if (!Busiest || *Busy > Most + Rounding) {
      Busiest = &U;
      Most = *Busy;
    }
  }
  if (!Into.Utilisation.count("dram") || !Into.Utilisation.count("sm"))
    return;
  if (Most < BusyPercent) {
    Into.Limit = waitsAtBarriers(All) ? "synchronisation" : "latency";
    return;
  }
  Into.Limit = Busiest->Limit;
  Into.LimitUnit = Busiest->Id;
}

/// The roofline of one precision, whose opcodes start with \p Letter.
static std::optional<Roofline> findRoof(Launches All, StringRef Precision,
                                        char Letter) {
  auto PerCycle = [&](StringRef Operation) {
    return mean(All, text("smsp__sass_thread_inst_executed_op_{0}{1}_pred_on."
                          "sum.per_cycle_elapsed",
                          Letter, Operation))
        .value_or(0);
  };
  std::optional<double> PeakFmas = mean(
      All,
      text("sm__sass_thread_inst_executed_op_{0}fma_pred_on.sum.peak_sustained",
           Letter));
  std::optional<double> Clock = mean(All, "sm__cycles_elapsed.avg.per_second");
  std::optional<double> Bytes = mean(All, "dram__bytes.sum.per_second");
  std::optional<double> PeakBytes = mean(All, "dram__bytes.sum.peak_sustained");
  std::optional<double> DramClock =
      mean(All, "dram__cycles_elapsed.avg.per_second");
  if (!PeakFmas || !Clock || !Bytes || !PeakBytes || !DramClock)
    return std::nullopt;

  constexpr double Giga = 1e9;
  Roofline Roof;
  Roof.Precision = Precision.str();
  Roof.Gflops =
      (PerCycle("add") + PerCycle("mul") + 2 * PerCycle("fma")) * *Clock / Giga;
  Roof.PeakGflops = 2 * *PeakFmas * *Clock / Giga;
  Roof.GigabytesPerSecond = *Bytes / Giga;
  Roof.PeakGigabytesPerSecond = *PeakBytes * *DramClock / Giga;
  if (Roof.PeakGflops <= 0 || Roof.PeakGigabytesPerSecond <= 0)
    return std::nullopt;
  Roof.OfRoof = std::max(Roof.Gflops / Roof.PeakGflops,
                         Roof.GigabytesPerSecond / Roof.PeakGigabytesPerSecond);
  return Roof;
}

void describeLaunches(Launches All, MeasuredKernel &Into) {
  double Seconds = 0;
  unsigned Timed = 0;
  for (const ProfiledLaunch *Launch : All) {
    if (!Launch->Device.empty())
      Into.Device = Launch->Device;
    if (std::optional<double> Duration = Launch->metric(metric::Duration)) {
      Seconds += *Duration;
      ++Timed;
    }
  }
  if (Timed)
    Into.Microseconds = Seconds * 1e6 / Timed;
  Into.OccupancyPercent = mean(All, metric::Occupancy);
  findLimit(All, Into);

  // FP16 has no roof here: ptxas uses HFMA2 as a move, and the counters take
  // that for arithmetic.
  Into.Roof = findRoof(All, "fp32", 'f');
  std::optional<Roofline> Double = findRoof(All, "fp64", 'd');
  if (Double && (!Into.Roof || Double->Gflops / Double->PeakGflops >
                                   Into.Roof->Gflops / Into.Roof->PeakGflops))
    Into.Roof = Double;
}

} // namespace gestell::profile
