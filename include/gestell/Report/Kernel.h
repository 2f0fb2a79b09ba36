// What a report says of one kernel on one architecture.

#ifndef GESTELL_REPORT_KERNEL_H
#define GESTELL_REPORT_KERNEL_H

#include "gestell/LaunchSource.h"
#include "gestell/Report/Estimate.h"
#include "gestell/Report/Finding.h"
#include "gestell/Report/History.h"
#include "gestell/Report/Search.h"
#include <memory>

namespace gestell {

/// What one execution by one warp costs: sectors in global memory, wavefronts
/// in shared.
struct AccessReport {
  std::string Space; ///< "global", "shared", "local" or "generic".
  unsigned Bytes = 0;
  std::optional<unsigned> Actual;
  std::optional<unsigned> Ideal;
  /// What the counts assume, such as the value of a stride.
  std::string Condition;
  /// Each lane's byte offset from an aligned base; null for an inactive lane.
  /// Empty unless Actual exceeds Ideal or the report is for the HTML view.
  std::vector<std::optional<int64_t>> Lanes;

  template <typename Fields> void fields(Fields &F) {
    F("space", Space);
    F("bytes", Bytes);
    F("actual", Actual);
    F("ideal", Ideal);
    F.orNull("condition", Condition);
    F("lanes", Lanes);
  }
};

/// What an instruction is for, as coarsely as a diff needs it.
enum class Role : uint8_t {
  Other,
  Nothing, ///< It fills a slot in the schedule.
  Move,    ///< However it is spelt.
  Integer,
  Maths, ///< Floating point, conversions and matrices.
  Memory,
  Exchange, ///< Between threads: a shuffle, a vote or a barrier.
  Call,
  Control,
};
ArrayRef<StringRef> spellings(Role);

struct InstructionReport {
  uint32_t Offset = 0;
  std::string Opcode; ///< With its modifiers: "LDG.E.64".
  std::string Text;   ///< Predicate, opcode and operands.
  Role Job = Role::Other;
  /// Its operands, less all that register allocation and scheduling choose.
  std::string Literals;
  /// Where a direct branch or call goes.
  std::optional<uint32_t> Target;
  /// The offsets of the instructions whose results it waits for.
  std::vector<uint32_t> WaitsFor;
  std::optional<unsigned> PtxLine;
  std::optional<unsigned> IRLine;
  SourceLine Source;
  /// The calls through which Source was inlined, innermost first.
  std::vector<SourceLine> InlinedAt;
  std::vector<std::string> Passes;
  /// Its latest step, as an index into the kernel's steps.
  std::optional<unsigned> History;
  /// Why it has no IR of its own: "padding", "spill", "routine" or "setup".
  std::string Synthetic;
  std::optional<AccessReport> Access;
  std::optional<unsigned> Loop; ///< The innermost.
  std::optional<unsigned> LiveRegisters;
  bool Cold = false;
  std::optional<MeasuredInstruction> Measured;
  /// By the estimate: how often an average warp issues it, and the time due to
  /// it.
  std::optional<double> Executions;
  std::optional<double> Microseconds;

  template <typename Fields> void fields(Fields &F) {
    F("offset", Offset);
    F("opcode", Opcode);
    F("text", Text);
    F("role", Job);
    F("literals", Literals);
    F("target", Target);
    F("waits_for", WaitsFor);
    F("ptx_line", PtxLine);
    F("ir_line", IRLine);
    F("source", Source);
    F("inlined_at", InlinedAt);
    F("passes", Passes);
    F("history", History);
    F.orNull("synthetic", Synthetic);
    F("access", Access);
    F("loop", Loop);
    F("live_registers", LiveRegisters);
    F("cold", Cold);
    F("executions", Executions);
    F("estimated_us", Microseconds);
    F("profile", Measured);
  }
};

/// From this many registers up, so many warps are resident.
struct OccupancyStep {
  unsigned Registers = 0;
  unsigned Warps = 0;

  template <typename Fields> void fields(Fields &F) {
    F("registers", Registers);
    F("warps", Warps);
  }
};

struct OccupancyReport {
  unsigned Block = 0;
  unsigned Warps = 0;
  unsigned MaxWarps = 0;
  std::string Limiter; ///< "warps", "registers", "shared" or "blocks".
  /// The registers to shed for the next step up, if that would reach one.
  std::optional<unsigned> RegistersToShed;
  /// The registers that can be added before the next step down.
  std::optional<unsigned> RegistersToSpare;
  std::vector<OccupancyStep> Steps;

  unsigned percent() const { return MaxWarps ? 100 * Warps / MaxWarps : 0; }

  template <typename Fields> void fields(Fields &F) {
    F("block", Block);
    F("warps", Warps);
    F("max_warps", MaxWarps);
    F("limiter", Limiter);
    F("registers_to_shed", RegistersToShed);
    F("registers_to_spare", RegistersToSpare);
    F("steps", Steps);
  }
};

/// What one trip of a loop, or one run of straight-line code, costs a warp.
struct ScheduleReport {
  std::map<std::string, unsigned> Pipes;
  unsigned IssueCycles = 0;
  unsigned FixedStalls = 0;
  unsigned ScoreboardWaits = 0;
  unsigned ChainCycles = 0;
  /// "issue", "pipe", "memory", "latency" or "synchronisation"; empty if
  /// the launch never runs this code.
  std::string Limit;
  std::string LimitPipe;
  /// Floating-point operations for each byte of global memory.
  std::optional<double> Intensity;
  /// The share of the limiting resource that the loop can use, from 0 to 1.
  std::optional<double> OfCeiling;
  /// The cycles that one trip adds to a scheduler's time, for each warp.
  std::optional<double> Cycles;
  std::string Assumptions;

  template <typename Fields> void fields(Fields &F) {
    F("pipes", Pipes);
    F("issue_cycles", IssueCycles);
    F("fixed_stalls", FixedStalls);
    F("scoreboard_waits", ScoreboardWaits);
    F("chain_cycles", ChainCycles);
    F.orNull("limit", Limit);
    F.orNull("limit_pipe", LimitPipe);
    F("intensity", Intensity);
    F("of_ceiling", OfCeiling);
    F("cycles", Cycles);
    F("assumptions", Assumptions);
  }
};

struct LoopReport {
  uint32_t Header = 0; ///< The offset of its first instruction.
  SourceLine Source;   ///< The loop statement.
  std::optional<unsigned> Parent;
  unsigned Instructions = 0; ///< With those of the loops inside it.
  /// The iterations of the source loop that one trip does.
  std::optional<unsigned> Unroll;
  bool Hot = false;
  std::optional<ScheduleReport> Schedule;
  /// By the estimate, with the loops inside it: its time, and what takes most
  /// of that.
  std::optional<double> Microseconds;
  std::string Limit;

  template <typename Fields> void fields(Fields &F) {
    F("header", Header);
    F("source", Source);
    F("parent", Parent);
    F("instructions", Instructions);
    F("unroll", Unroll);
    F("hot", Hot);
    F("estimated_us", Microseconds);
    F.orNull("resource", Limit);
    F("schedule", Schedule);
  }
};

/// The registers that the values of one source line hold at the peak.
struct LiveValues {
  SourceLine Source;
  unsigned Registers = 0;

  template <typename Fields> void fields(Fields &F) {
    F("source", Source);
    F("registers", Registers);
  }
};

/// What ptxas made of the PTX.
struct ExpansionReport {
  std::map<std::string, unsigned> PtxMix;
  std::map<std::string, unsigned> SassMix;
  /// PTX instructions with no SASS of their own: fused into another, or dead.
  unsigned Absorbed = 0;

  template <typename Fields> void fields(Fields &F) {
    F("ptx_mix", PtxMix);
    F("sass_mix", SassMix);
    F("absorbed", Absorbed);
  }
};

/// What came of compiling all the verified fixes of a kernel at once.
struct FixesTogether {
  unsigned Fixes = 0;
  /// They compile, harm nothing, and are as fast as the best of them alone.
  bool Verified = false;
  std::string Result;
  std::string CodeSha256;

  template <typename Fields> void fields(Fields &F) {
    F("fixes", Fixes);
    F("verified", Verified);
    F("result", Result);
    F.orNull("code_sha256", CodeSha256);
  }
};

struct ShelvedLists;

struct KernelReport {
  std::string Name;
  std::string Demangled;
  std::string Arch;
  std::string Input;
  /// It is a device function, analysed as if a launch called it once a thread.
  bool IsDeviceFunction = false;
  /// The stages that could be seen: "source", "mlir", "llvm", "ptx", "sass".
  std::vector<std::string> Stages;
  SourceLine Source;
  std::optional<unsigned> Registers;
  std::optional<unsigned> SpillBytes;
  std::optional<unsigned> StackBytes;
  std::optional<unsigned> SharedBytes;
  std::string CodeSha256;
  std::vector<unsigned> Block;
  /// The name of a LaunchSource.
  std::string BlockFrom;
  LaunchSource blockSource() const { return launchSourceNamed(BlockFrom); }
  unsigned DynamicShared = 0;
  std::optional<OccupancyReport> Occupancy;
  /// That of the hottest loop, or of the whole kernel if it has none.
  std::optional<ScheduleReport> Schedule;
  std::vector<LoopReport> Loops;
  std::optional<uint32_t> PeakOffset;
  std::vector<LiveValues> PeakValues;
  std::optional<ExpansionReport> Expansion;
  /// Why the checks did not run, if they did not.
  std::string NotAnalysed;
  /// Anything else that a reader must know, a sentence each.
  std::vector<std::string> Remarks;
  /// Costliest first.
  std::vector<Finding> Findings;
  /// Findings that a comment in the source, or a rule, silenced.
  std::vector<Finding> Silenced;
  std::vector<InstructionReport> Instructions;
  std::vector<StageLine> IR;
  std::vector<StageLine> Ptx;
  std::vector<HistoryStep> Steps;
  std::optional<MeasuredKernel> Measured;
  std::optional<LaunchReport> Launched;
  std::optional<EstimateReport> Estimate;
  std::optional<CodeReport> Code;
  std::optional<KernelTiming> Timed;
  /// Each other code that a search or a verified fix gave, the fastest first.
  std::vector<VariantReport> Variants;
  std::optional<SearchReport> Search;
  /// By level, and then in the order of the pipeline.
  std::vector<DigestReport> Digests;
  /// Nothing unless it has several verified fixes.
  std::optional<FixesTogether> Together;
  /// Stands in for Ptx in a baseline.
  std::string PtxDigest;
  /// Set while Instructions, IR, Ptx and Steps wait on disk, which they do only
  /// under DriverOptions::MostHeld.
  std::shared_ptr<const ShelvedLists> Shelved;

  /// Whether its variants were timed on a GPU.
  bool hasTimedVariants() const {
    return Timed && Timed->Microseconds &&
           llvm::any_of(Variants, [](const VariantReport &V) {
             return V.Measured.has_value();
           });
  }
  /// How many times as fast as the kernel \p V is: by measurement where its
  /// variants were timed, or else by estimate. 0 if that is not known, or if
  /// the variant's results are wrong.
  double speedupOf(const VariantReport &V) const {
    if (hasTimedVariants())
      return V.Measured > 0.0 && !(V.Timed && V.Timed->isWrong())
                 ? *Timed->Microseconds / *V.Measured
                 : 0;
    return Estimate && V.Estimated > 0.0 ? Estimate->Microseconds / *V.Estimated
                                         : 0;
  }
  /// Its measured part of the program's time on the GPU; 0 if not known.
  double timeShare() const { return Timed ? Timed->Share.value_or(0) : 0; }

  template <typename Fields> void fields(Fields &F) {
    F("name", Name);
    F("demangled", Demangled);
    F("arch", Arch);
    F("input", Input);
    F("device_function", IsDeviceFunction);
    F("stages", Stages);
    F("source", Source);
    F("registers", Registers);
    F("spill_bytes", SpillBytes);
    F("stack_bytes", StackBytes);
    F("shared_bytes", SharedBytes);
    F("code_sha256", CodeSha256);
    F("block", Block);
    F("block_from", BlockFrom);
    F("dynamic_shared", DynamicShared);
    F("launch", Launched);
    F("estimate", Estimate);
    F("occupancy", Occupancy);
    F("schedule", Schedule);
    F("loops", Loops);
    F("peak_offset", PeakOffset);
    F("peak_values", PeakValues);
    F("expansion", Expansion);
    F.orNull("not_analysed", NotAnalysed);
    F("remarks", Remarks);
    F("findings", Findings);
    F("silenced", Silenced);
    F("variants", Variants);
    F("search", Search);
    F("instructions", Instructions);
    F("code", Code);
    F("timing", Timed);
    F("ir", IR);
    F("ptx", Ptx);
    F.orNull("ptx_digest", PtxDigest);
    F("steps", Steps);
    F("digests", Digests);
    F("fixes_together", Together);
    F("profile", Measured);
  }
};

} // namespace gestell

#endif
