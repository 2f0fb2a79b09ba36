// --search on a Triton kernel: its replays are its variants.

#include "TritonReplays.h"
#include "gestell/Wording/Differences.h"
#include "gestell/Wording/Triton.h"
#include <cmath>

using namespace gestell;
using namespace gestell::bisect;

static void listVariants(KernelReport &K, ArrayRef<const TritonTrial *> Sorted,
                         const KernelReport &Unchanged) {
  for (const TritonTrial *T : Sorted) {
    const KernelReport &Made = *T->Of->kernel();
    std::string Change = T->describe(false, Unchanged).Change;
    auto Twin = llvm::find_if(K.Variants, [&](const VariantReport &V) {
      return V.CodeSha256 == Made.CodeSha256;
    });
    VariantReport &V =
        Twin == K.Variants.end() ? K.Variants.emplace_back() : *Twin;
    if (T->skipsPass() && T->Of->Names.size() == 1)
      V.SkippedPasses.push_back(T->Of->Names.front());
    if (!V.Change.empty()) {
      V.Alike.push_back(std::move(Change));
      continue;
    }
    V.Change = std::move(Change);
    V.Where = T->stage();
    V.Pass = T->skipsPass() ? T->Of->Names.front() : "";
    V.CodeSha256 = Made.CodeSha256;
    V.Estimated = K.Estimate->Microseconds * T->Slowdown;
    V.Unsure = T->Unsure;
    V.Registers = Made.Registers;
    V.Caveat = T->addsFact() ? renderCaveat(T->advice()) : "";
  }
}

/// The finding for a trial that is faster, though it cures no warning.
static Finding describeGain(const TritonTrial &T, const KernelReport &K,
                            const KernelReport &Unchanged) {
  Finding F;
  F.What = Kind::SlowLowering;
  // A fact about the launch is the author's to know.
  F.Level = T.addsFact() ? Severity::Note : Severity::Warning;
  F.Cost = std::round(1e4 * (1 - T.Slowdown)) / 1e4;
  const InstructionReport *Costliest = nullptr;
  for (const InstructionReport &I : K.Instructions)
    if (I.Source && (!Costliest || I.Microseconds > Costliest->Microseconds))
      Costliest = &I;
  if (Costliest)
    std::tie(F.Source, F.Offsets, F.Loop) = std::tuple(
        Costliest->Source, std::vector{Costliest->Offset}, Costliest->Loop);
  Experiment &Proof = F.Experiments.emplace_back(T.describe(true, Unchanged));
  Proof.Proof = true;
  Proof.CodeSha256 = T.Of->kernel()->CodeSha256;
  F.Message =
      render(triton::Faster(text("{0:f2}", 1 / T.Slowdown), Proof.Change));
  F.Metrics["speedup"] = std::round(100 / T.Slowdown) / 100;
  F.Cause = difference::originFor(T.skipsPass() ? triton::FasterWithoutPass()
                                                : triton::LaunchChose(),
                                  T.stage(), Confidence::Confirmed,
                                  T.skipsPass() ? T.Of->Names.front() : "");
  if (T.skipsPass())
    F.Remedy.Text = render(triton::ReportPass());
  else
    T.offer(F, Proof);
  return F;
}

void bisect::reportSearch(KernelReport &K, ArrayRef<TritonReplay> Replays,
                          ArrayRef<TritonTrial> Trials) {
  const KernelReport &Unchanged = *Replays.front().kernel();
  K.Search.emplace().Tried = llvm::count_if(Replays, [](const TritonReplay &R) {
    return R.What > TritonReplay::Type::History;
  });
  auto Sorted = llvm::to_vector(llvm::make_pointer_range(Trials));
  llvm::stable_sort(Sorted, [](const TritonTrial *A, const TritonTrial *B) {
    return A->Slowdown < B->Slowdown;
  });
  K.Variants.clear();
  listVariants(K, Sorted, Unchanged);

  // docs/measurements.md says how far the estimate can be trusted here.
  constexpr double LeastSpeedup = 1.3;
  double Known = 1;
  for (const TritonTrial *T : Sorted)
    for (const Finding &F : K.Findings)
      if (F.Remedy.CodeSha256 == T->Of->kernel()->CodeSha256 ||
          (T->skipsPass() && llvm::is_contained(T->Of->Names, F.Cause.Pass)))
        Known = std::min(Known, T->Slowdown);
  // A change that the author can make comes before a pass.
  llvm::stable_sort(Sorted, [](const TritonTrial *A, const TritonTrial *B) {
    return std::pair(A->skipsPass(), A->addsFact()) <
           std::pair(B->skipsPass(), B->addsFact());
  });
  for (const TritonTrial *T : Sorted)
    if (T->Slowdown * LeastSpeedup <= Known && T->NewWarnings.empty() &&
        !T->Unsure) {
      Known = T->Slowdown;
      K.Findings.push_back(describeGain(*T, K, Unchanged));
    }
  llvm::stable_sort(K.Findings, [](const Finding &A, const Finding &B) {
    return std::tie(A.Level, A.Cost) > std::tie(B.Level, B.Cost);
  });
}
