// Makes findings of variants that were faster than estimated, or wrong.

#include "VariantFindings.h"
#include "gestell/Report/Shelf.h"
#include "gestell/Wording/Timings.h"

using namespace gestell;
using namespace gestell::driver;

/// A finding on the whole kernel, with \p V as its evidence.
static Finding findingFrom(const KernelReport &K, const VariantReport &V,
                           Kind What, const Message &Reason) {
  Finding F;
  F.What = What;
  F.Source = K.Source;
  // Neither another compiler nor an edit of the source points at a pass.
  if (!V.ByNvcc && V.Where != Stage::Source) {
    F.Cause = {V.Where, V.Pass};
    F.Cause.Sure =
        V.Changes == 1 ? Confidence::Confirmed : Confidence::Inferred;
  }
  F.Cause.Reason = render(Reason);
  F.Cause.Code = Reason.code();
  F.Timed = FindingTiming{*K.Timed->Microseconds, *V.Timed};
  F.Timed->Added = true;
  return F;
}

static Experiment experimentFrom(const VariantReport &V, std::string Result) {
  Experiment E;
  E.Change = V.Change;
  E.Result = std::move(Result);
  E.CodeSha256 = V.CodeSha256;
  return E;
}

std::optional<Finding> driver::findUnforeseenGain(const KernelReport &K) {
  double Own = *K.Timed->Microseconds, Known = Own;
  for (const Finding &F : llvm::concat<const Finding>(K.Findings, K.Silenced))
    if (F.Timed && !F.Timed->After.isWrong())
      Known = std::min(Known, F.Timed->After.Microseconds.value_or(Own));

  std::vector<const VariantReport *> Faster;
  for (const VariantReport &V : K.Variants)
    if (V.Measured && V.Timed->agrees() && isWorthwhileGain(Known, *V.Measured))
      Faster.push_back(&V);
  if (Faster.empty())
    return std::nullopt;
  double Least = Own;
  for (const VariantReport *V : Faster)
    Least = std::min(Least, *V->Measured);
  // Of those that are about as fast as the best, the one that changes least.
  auto Rank = [&](const VariantReport *V) {
    return std::tuple(isWorthwhileGain(*V->Measured, Least), V->ByNvcc,
                      V->Changes, *V->Measured);
  };
  const VariantReport &Best = **llvm::min_element(
      Faster, [&](auto *A, auto *B) { return Rank(A) < Rank(B); });

  Finding F = findingFrom(K, Best, Kind::SlowLowering,
                          timing::OnlyMeasured(Best.Change));
  F.Level = Severity::Warning;
  F.Message = speedText(Own, *Best.Measured, Best.Change);
  F.Cost = 1 - *Best.Measured / Own;
  F.Remedy.Text = render(timing::CompileSo(Best.Change));
  F.Remedy.Caveat = Best.Caveat;
  Experiment &Proof = F.Experiments.emplace_back(
      experimentFrom(Best, resultsText(*Best.Timed)));
  Proof.Removed = Proof.Proof = true;
  return F;
}

/// Two correct compiles may fuse different multiplies and adds, and their
/// threads may reach an atomic in another order. A comparison or a long
/// iteration can make much of either.
static bool mayDifferHonestly(const KernelReport &K) {
  WholeKernel Hold(K);
  return llvm::any_of(K.Instructions, [](const InstructionReport &I) {
    StringRef Operation = StringRef(I.Opcode).split('.').first;
    return llvm::is_contained({"FFMA", "FMUL", "DFMA", "DMUL", "HMUL2", "ATOM",
                               "ATOMG", "ATOMS", "RED", "REDG"},
                              Operation) ||
           (Operation == "HFMA2" && I.Job != Role::Move);
  });
}

std::optional<Finding> driver::findDifferentResult(const KernelReport &K) {
  // nvcc has its own maths library, and a caveat admits to another meaning.
  std::vector<const VariantReport *> Wrong;
  for (const VariantReport &V : K.Variants)
    if (V.Timed && V.Timed->isWrong() && !V.ByNvcc && V.Caveat.empty())
      Wrong.push_back(&V);
  if (Wrong.empty())
    return std::nullopt;
  auto Rank = [](const VariantReport *V) {
    return std::tuple(V->Timed->Gave == Results::Different,
                      V->Where == Stage::Source, V->Changes);
  };
  llvm::stable_sort(Wrong, [&](auto *A, auto *B) { return Rank(A) < Rank(B); });
  const VariantReport &First = *Wrong.front();

  bool OneCulprit = llvm::all_of(Wrong, [&](const VariantReport *V) {
    return V->Changes > 1 || V->Where == Stage::Source ||
           std::tie(V->Where, V->Pass) == std::tie(First.Where, First.Pass);
  });
  Finding F = findingFrom(K, First, Kind::DifferentResult,
                          OneCulprit ? timing::ChangesHere(First.Change)
                                     : timing::ChangesAnywhere(First.Change));
  if (!OneCulprit)
    F.Cause.Sure = Confidence::Inferred;
  bool Doubtful =
      First.Timed->Gave == Results::Different && mayDifferHonestly(K);
  F.Level = Doubtful ? Severity::Note : Severity::Warning;
  F.Message = render(timing::DifferentResult(First.Change, Doubtful));
  // A wrong result outranks any loss of time.
  F.Cost = 1;
  F.Remedy.Text = render(timing::Sanitize());
  for (const VariantReport *V : Wrong)
    F.Experiments.push_back(experimentFrom(*V, resultsText(*V->Timed)));
  F.Experiments.front().Proof = true;
  return F;
}
