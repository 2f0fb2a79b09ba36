// Ranks findings by measured cost, and corrects their severity by it.

#include "Rank.h"
#include "Metrics.h"
#include "Wording.h"
#include "gestell/Report/Kinds.h"

namespace gestell::profile {

/// A share below this is not worth acting on...
constexpr double NegligibleShare = 0.01;
/// ...if it rests on this many samples.
constexpr uint64_t EnoughSamples = 1000;
/// A share from this up is worth acting on.
constexpr double LargeShare = 0.2;
/// From here on, work saved in the SM only leaves it idle for longer.
constexpr double SaturatedPercent = 85;

static bool isWellSampled(const MeasuredKernel &Kernel) {
  return Kernel.Total && Kernel.Total->Samples >= EnoughSamples;
}

/// Why the profile shows that \p F does not matter; empty if it may.
static std::string refutation(const Finding &F, const MeasuredFinding &M,
                              const MeasuredKernel &Kernel,
                              const ProfiledCode &Code) {
  if (hasTrait(F.What, trait::AccessPattern) && Code.HasAccesses &&
      M.Counts.Actual && !M.Counts.ExcessSectors && !M.Counts.ExcessWavefronts)
    return "the profile shows no excess";
  if (auto Dram = Kernel.Utilisation.find("dram");
      hasTrait(F.What, trait::SmOnly) && Dram != Kernel.Utilisation.end() &&
      Dram->second >= SaturatedPercent)
    return text("DRAM is already at {0:f0}% of peak", Dram->second);
  if (!hasTrait(F.What, trait::Indirect) && M.Share < NegligibleShare &&
      isWellSampled(Kernel))
    return "that is too little to matter";
  return "";
}

/// Whether the profile shows what a note could only suspect: that a stride is
/// large, or that local memory is on the hot path. Notes of the other kinds are
/// what the author asked for, however much they cost.
static bool isBorneOut(const Finding &F, const MeasuredFinding &M,
                       const MeasuredKernel &Kernel) {
  return hasTrait(F.What, trait::AccessPattern | trait::LocalTraffic) &&
         (!hasTrait(F.What, trait::AccessPattern) || M.Counts.Actual) &&
         M.Share >= LargeShare && isWellSampled(Kernel);
}

/// Too few warps cost nothing where the registers peak. They cost the waits
/// that more warps would hide, unless some unit is busy already. Returns why
/// they do not matter, if so.
static std::string weighOccupancy(const MeasuredKernel &Kernel,
                                  MeasuredFinding &M) {
  if (auto Busiest = Kernel.Utilisation.find(Kernel.LimitUnit);
      Busiest != Kernel.Utilisation.end()) {
    M.Summary = text("more warps would help little: {0} is at {1:f0}% of peak",
                     unitName(Busiest->first), Busiest->second);
    return M.Summary;
  }
  if (Kernel.Total)
    M.Share = share(stalledOn(*Kernel.Total, {"long_sb", "short_sb"}),
                    Kernel.Total->Samples);
  M.Summary = text("{0} of stall samples are waits that more warps could hide",
                   percent(M.Share));
  return "";
}

static void measure(Finding &F, const KernelReport &K, const Blame &Causes,
                    const ProfiledCode &Code) {
  std::vector<unsigned> Indices = Causes.indicesOf(F.Offsets);
  MeasuredFinding M;
  // A saved report may hold the verdict of an earlier profile.
  if (F.Measured && (F.Measured->Demoted || F.Measured->Promoted))
    F.Level = F.Measured->Demoted ? Severity::Warning : Severity::Note;
  F.Measured.reset();
  if (Indices.empty())
    return;

  MeasuredInstruction Predicted;
  for (unsigned Index : Indices) {
    const MeasuredInstruction &Counts = Code.Instructions[Index].Counts;
    accumulate(M.Counts, Counts);
    if (const auto &Access = K.Instructions[Index].Access;
        Access && Access->Actual) {
      MeasuredInstruction One;
      One.Executions = Counts.Executions;
      One.Actual = *Access->Actual;
      accumulate(Predicted, One);
    }
  }

  std::string Refuted = "never ran";
  if (Code.HasExecutions && !M.Counts.Executions) {
    M.Summary = Refuted;
  } else if (F.What == Kind::RegisterPressure) {
    Refuted = weighOccupancy(*K.Measured, M);
  } else {
    M.Share = Causes.shareOf(Indices);
    // An ideal access would still cost its part.
    if (hasTrait(F.What, trait::AccessPattern) && M.Counts.Actual &&
        M.Counts.Ideal)
      M.Share *= 1 - *M.Counts.Ideal / *M.Counts.Actual;
    M.Summary = describeFinding(K, M, Predicted.Actual);
    Refuted = refutation(F, M, *K.Measured, Code);
    if (F.isWarning() && !Refuted.empty())
      M.Summary += "; a note, as " + Refuted;
  }
  M.Demoted = F.isWarning() && !Refuted.empty();
  M.Promoted =
      !F.isWarning() && Refuted.empty() && isBorneOut(F, M, *K.Measured);
  if (M.Promoted)
    M.Summary += "; that cost makes it a warning";
  if (M.Demoted || M.Promoted)
    F.Level = M.Demoted ? Severity::Note : Severity::Warning;
  F.Cost = M.Share;
  F.Measured = std::move(M);
}

void rankFindings(KernelReport &K, const ProfiledCode &Code) {
  Blame Causes(K, Code.Instructions);
  for (Finding &F : llvm::concat<Finding>(K.Findings, K.Silenced))
    measure(F, K, Causes, Code);
  llvm::stable_sort(K.Findings, [](const Finding &A, const Finding &B) {
    return std::tie(A.Level, A.Cost) > std::tie(B.Level, B.Cost);
  });
}

} // namespace gestell::profile
