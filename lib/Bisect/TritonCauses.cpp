// A Triton kernel's warning gets its cause and its fix from the replays that
// remove it.

#include "TritonReplays.h"
#include "gestell/Compare/Inventory.h"
#include "gestell/Report/Suppression.h"
#include "gestell/Wording/Differences.h"
#include "gestell/Wording/Search.h"
#include "gestell/Wording/Triton.h"
#include <cmath>

using namespace gestell;
using namespace gestell::bisect;

/// Estimates that are closer than this count as equal.
static constexpr double NoSlower = 1.01;

/// A finding that only moved to another line is not gone.
static bool removes(const TritonTrial &T, const Finding &F,
                    const KernelReport &Unchanged) {
  auto OfKind = [&](const Finding &Each) { return Each.What == F.What; };
  const std::vector<Finding> &Now = T.Of->kernel()->Findings;
  return llvm::count_if(Now, OfKind) <
             llvm::count_if(Unchanged.Findings, OfKind) &&
         llvm::none_of(
             Now,
             [&](const Finding &Each) {
               return OfKind(Each) && Each.Source.Line == F.Source.Line;
             });
}

/// Whether the pass that \p T skips made or changed an instruction of \p F.
static bool leftTrace(const TritonTrial &T, const Finding &F,
                      const KernelReport &Shipped) {
  return llvm::any_of(F.Offsets, [&](uint32_t Offset) {
    const InstructionReport *I = instructionAt(Shipped, Offset);
    return I && llvm::is_contained(I->Passes, T.Of->Names.front());
  });
}

/// Returns the proof, if there is one. \p Cures are ordered by time.
static const TritonTrial *blame(ArrayRef<const TritonTrial *> Cures, Finding &F,
                                const KernelReport &Shipped) {
  SmallVector<const TritonTrial *> Passes, Traced;
  llvm::copy_if(Cures, std::back_inserter(Passes),
                std::mem_fn(&TritonTrial::skipsPass));
  const auto *Fact = llvm::find_if(Cures, std::mem_fn(&TritonTrial::addsFact));
  // A pass is not to blame for what it would have done well, had it known more.
  if (Fact != Cures.end() &&
      (Passes.empty() || Passes[0]->Unsure ||
       (*Fact)->Slowdown <= NoSlower * Passes[0]->Slowdown)) {
    F.Cause = difference::originFor(
        (*Fact)->Of->What == TritonReplay::Type::Hint
            ? triton::LoadedNotKnown()
            : triton::NotKnownDivisible((*Fact)->change()),
        Stage::Source, Confidence::Confirmed);
    return *Fact;
  }
  auto IsHoisting = [](const TritonTrial *T) {
    return T->Of->What == TritonReplay::Type::Hoisting;
  };
  if (!Passes.empty() && llvm::all_of(Passes, IsHoisting)) {
    // Each skips the hoisting passes from one on. Where the shortest starts,
    // the fault comes in.
    const TritonTrial *Least =
        *llvm::min_element(Passes, [](const auto *A, const auto *B) {
          return A->Of->Names.size() < B->Of->Names.size();
        });
    bool IsSure = Least->Slowdown * NoSlower < 1;
    F.Cause = difference::originFor(triton::Hoisted(), Least->stage(),
                                    IsSure ? Confidence::Confirmed
                                           : Confidence::Inferred,
                                    Least->Of->Names.front());
    return IsSure ? Least : nullptr;
  }
  llvm::erase_if(Passes, IsHoisting);
  if (!Passes.empty()) {
    // Of several such passes, some only prepare the way for another. The one
    // that touched the instructions is the author.
    llvm::copy_if(
        Passes, std::back_inserter(Traced),
        [&](const TritonTrial *T) { return leftTrace(*T, F, Shipped); });
    ArrayRef<const TritonTrial *> Suspects = Traced.empty() ? Passes : Traced;
    const TritonTrial &Best = *Suspects.front();
    bool IsSure = Suspects.size() == 1 && Best.Slowdown * NoSlower < 1;
    F.Cause = difference::originFor(triton::GoesWithoutPass(), Best.stage(),
                                    IsSure ? Confidence::Confirmed
                                           : Confidence::Inferred,
                                    Best.Of->Names.front());
    for (const TritonTrial *Other : Passes)
      if (Other != &Best)
        F.Cause.Enablers.push_back(Other->Of->Names.front());
    return IsSure ? &Best : nullptr;
  }
  // More warps would hide a compiler's fault too, so they prove nothing. They
  // suggest the source only if the optimiser's passes could be ruled out.
  if (F.Cause.Where == Stage::Unknown &&
      llvm::is_contained(Shipped.Stages, "llvm"))
    F.Cause = difference::originFor(
        triton::NeedsOtherSetting(Cures.front()->Of->Names.front()),
        Stage::Source, Confidence::Inferred);
  return nullptr;
}

void bisect::explainWarning(Finding &F, ArrayRef<TritonTrial> Trials,
                            const KernelReport &Shipped,
                            const KernelReport &Unchanged) {
  std::vector<const TritonTrial *> Cures;
  for (const TritonTrial &T : Trials)
    // A pass's absence is evidence and no advice, so it may bring a lesser ill.
    if (removes(T, F, Unchanged) && T.Slowdown <= NoSlower &&
        (T.NewWarnings.empty() || (T.skipsPass() && T.Slowdown * NoSlower < 1)))
      Cures.push_back(&T);
  llvm::stable_sort(Cures, [](const TritonTrial *A, const TritonTrial *B) {
    // Each argument that must be a multiple is a burden.
    return A->Slowdown * std::pow(NoSlower, A->Of->Names.size()) <
           B->Slowdown * std::pow(NoSlower, B->Of->Names.size());
  });
  const TritonTrial *Proof = Cures.empty() ? nullptr : blame(Cures, F, Shipped);
  if (F.Cause.Where == Stage::Unknown)
    F.Cause = difference::originFor(
        triton::NothingCures(llvm::is_contained(Shipped.Stages, "llvm")),
        Stage::Unknown, Confidence::Inferred);
  if (Message Advice = Proof ? Proof->advice() : Message())
    F.Remedy = {render(Advice),       /*Verified=*/false, {}, "",
                renderCaveat(Advice), Advice.code().str()};
  // A user of Triton cannot leave a pass out.
  auto Fix = llvm::find_if(Cures, [](const TritonTrial *T) {
    return !T->skipsPass() && T->Slowdown * NoSlower < 1;
  });
  for (const TritonTrial &T : Trials) {
    Experiment &E = F.Experiments.emplace_back(
        T.describe(removes(T, F, Unchanged), Unchanged));
    E.Proof = &T == Proof;
    if (Fix != Cures.end() && &T == *Fix)
      T.offer(F, E);
  }
}

/// Lays the instructions of a query to the pass that made the first of them.
static void nameMaker(Finding &F, const KernelReport &K) {
  const InstructionReport *I =
      F.Offsets.empty() ? nullptr : instructionAt(K, F.Offsets.front());
  for (std::optional<unsigned> At = I ? I->History : std::nullopt; At;
       At = K.Steps[*At].Previous)
    if (const HistoryStep &Step = K.Steps[*At];
        Step.Phase != "input" &&
        (Step.Verb == "create" || Step.Verb == "replace")) {
      F.Cause = difference::originFor(
          triton::MadeIt(), Step.Phase == "mlir" ? Stage::Mlir : Stage::Llvm,
          Confidence::Traced, Step.Pass);
      return;
    }
}

static bool wantsReplays(const Finding &F) {
  return (F.isWarning() || F.What == Kind::Query) && F.Experiments.empty();
}

static Error replayKernel(KernelReport &K, InputReport &In, StringRef Python,
                          bool Searches, const Toolchain &Tools) {
  Expected<ScratchFolder> Folder = ScratchFolder::create();
  if (!Folder)
    return Folder.takeError();
  TritonReplayer Replayer(Python, K.Input, Tools, *Folder);
  Expected<TritonReplay> Unchanged = Replayer.unchanged();
  if (!Unchanged)
    return Unchanged.takeError();
  if (Unchanged->kernel()->CodeSha256 != K.CodeSha256) {
    K.Remarks.push_back(render(triton::ReplayDiffers(K.Name)));
    return Error::success();
  }
  Expected<std::vector<TritonReplay>> Varied = Replayer.varied(
      K, /*OnlyHistory=*/!Searches &&
             llvm::none_of(K.Findings, std::mem_fn(&Finding::isWarning)));
  if (!Varied)
    return Varied.takeError();
  const KernelReport *Base =
      Varied->empty() ? nullptr : Varied->front().kernel();
  if (!Base || !Base->Estimate || !K.Estimate)
    return failure("its time cannot be estimated");
  In.Passes = adoptHistory(K, *Varied);
  std::vector<TritonTrial> Trials = weighReplays(*Varied);
  for (Finding &F : K.Findings)
    if (F.isWarning())
      explainWarning(F, Trials, K, *Base);
    else if (F.What == Kind::Query)
      nameMaker(F, K);
  if (Searches)
    reportSearch(K, *Varied, Trials);
  return Error::success();
}

void gestell::replayTriton(Report &R, StringRef Python,
                           const DriverOptions &Options,
                           const Toolchain &Tools) {
  for (KernelReport &K : R.Kernels) {
    auto In = llvm::find_if(R.Inputs, [&](const InputReport &Each) {
      return Each.Path == K.Input;
    });
    bool Explains =
        Options.Experiments != 0U && llvm::any_of(K.Findings, wantsReplays);
    // The page shows the history of a kernel that has no fault, too.
    if (In == R.Inputs.end() || In->Format != "triton" || !K.Steps.empty() ||
        K.Shelved || !(Explains || Options.Search || Options.Timeline))
      continue;
    if (Options.Progress)
      Options.Progress("replaying " + K.Name + " in Triton");
    if (Error E = replayKernel(K, *In, Python, Options.Search != 0, Tools))
      K.Remarks.push_back(
          render(triton::ReplayFailed(K.Name, toString(std::move(E)))));
  }
  if (llvm::any_of(R.Kernels,
                   [](const KernelReport &K) { return K.Search.has_value(); }))
    llvm::erase(R.Remarks, render(search::NothingToVary()));
  applySuppressions(R, Options.Ignored);
  R.Passes = tabulatePasses(R.Kernels);
}
