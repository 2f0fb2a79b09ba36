// Triton's passes cannot be watched, so a warning's cause and its fix are found
// by trying every safe change.

#include "TritonReplays.h"
#include "gestell/Wording/Differences.h"
#include "gestell/Wording/Replays.h"
#include "gestell/Wording/Triton.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

using namespace gestell;
using namespace gestell::bisect;
using ChangeType = TritonReplay::Type;

/// Estimates that are closer than this count as equal.
static constexpr double NoSlower = 1.01;

namespace {

/// A replay, set beside the unchanged one.
struct TritonTrial {
  const TritonReplay *Of;
  /// Its estimated time over the unchanged one's.
  double Slowdown = 1;
  std::vector<Kind> NewWarnings;

  bool skipsPass() const {
    return Of->What == ChangeType::MlirPass || Of->What == ChangeType::LlvmPass;
  }
  Message change() const;
};

} // namespace

Message TritonTrial::change() const {
  std::string Names = llvm::join(Of->Names, " and ");
  if (skipsPass())
    return replay::Without(Names);
  if (Of->What == ChangeType::Divisible)
    return triton::Divisible(Names, Of->Names.size() == 1);
  return triton::Setting(Names,
                         Of->Value ? std::to_string(*Of->Value) : "None");
}

static bool warnsOf(const KernelReport &K, Kind What) {
  return llvm::any_of(K.Findings, [&](const Finding &F) {
    return F.What == What && F.isWarning();
  });
}

static TritonTrial weigh(const KernelReport &Unchanged,
                         const TritonReplay &Changed) {
  const KernelReport &Made = *Changed.kernel();
  TritonTrial T{&Changed,
                Made.Estimate->Microseconds / Unchanged.Estimate->Microseconds};
  for (const Finding &F : Made.Findings)
    if (F.isWarning() && !warnsOf(Unchanged, F.What) &&
        !llvm::is_contained(T.NewWarnings, F.What))
      T.NewWarnings.push_back(F.What);
  return T;
}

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

static Figures figuresOf(const KernelReport &K) {
  Figures F;
  std::tie(F.Registers, F.SpillBytes, F.StackBytes) =
      std::tie(K.Registers, K.SpillBytes, K.StackBytes);
  F.Instructions = llvm::count_if(
      K.Instructions, [](const auto &I) { return I.Synthetic != "padding"; });
  return F;
}

static Experiment describeTrial(const TritonTrial &T, bool Removed,
                                const KernelReport &Unchanged) {
  Experiment E;
  E.Change = render(T.skipsPass() ? T.change() : replay::WithEdit(T.change()));
  E.Removed = Removed;
  E.Before = figuresOf(Unchanged);
  E.After = figuresOf(*T.Of->kernel());
  E.NewWarnings = T.NewWarnings;
  double Before = Unchanged.Estimate->Microseconds;
  E.Price = render(difference::TimesLeft(text("{0:f1}", Before),
                                         text("{0:f1}", Before * T.Slowdown)));
  Message Ending = Removed ? replay::Goes() : replay::Remains();
  E.Result = render(replay::Priced(Ending, E.Price));
  return E;
}

/// Returns the proof, if there is one. \p Cures are ordered by time.
static const TritonTrial *blame(ArrayRef<const TritonTrial *> Cures,
                                Finding &F) {
  auto Skips = std::mem_fn(&TritonTrial::skipsPass);
  const auto *Pass = llvm::find_if(Cures, Skips);
  const auto *Fact = llvm::find_if(Cures, [](const TritonTrial *T) {
    return T->Of->What == ChangeType::Divisible;
  });
  // A pass is not to blame for what it would have done well, had it known more.
  if (Fact != Cures.end() &&
      (Pass == Cures.end() ||
       (*Fact)->Slowdown <= NoSlower * (*Pass)->Slowdown)) {
    F.Cause =
        difference::originFor(triton::NotKnownDivisible((*Fact)->change()),
                              Stage::Source, Confidence::Confirmed);
    return *Fact;
  }
  if (Pass != Cures.end()) {
    const TritonReplay &Best = *(*Pass)->Of;
    // Of several such passes, some only prepare the way for another.
    bool IsSure =
        llvm::count_if(Cures, Skips) == 1 && (*Pass)->Slowdown * NoSlower < 1;
    F.Cause = difference::originFor(
        triton::GoesWithoutPass(),
        Best.What == ChangeType::MlirPass ? Stage::Mlir : Stage::Llvm,
        IsSure ? Confidence::Confirmed : Confidence::Inferred,
        Best.Names.front());
    return IsSure ? *Pass : nullptr;
  }
  // More warps would hide a compiler's fault too, so they prove nothing.
  if (F.Cause.Where == Stage::Unknown)
    F.Cause = difference::originFor(
        triton::NeedsOtherSetting(Cures.front()->Of->Names.front()),
        Stage::Source, Confidence::Inferred);
  return nullptr;
}

static void explainWarning(Finding &F, ArrayRef<TritonTrial> Trials,
                           const KernelReport &Unchanged) {
  std::vector<const TritonTrial *> Cures;
  for (const TritonTrial &T : Trials)
    if (removes(T, F, Unchanged) && T.NewWarnings.empty() &&
        T.Slowdown <= NoSlower)
      Cures.push_back(&T);
  llvm::stable_sort(Cures, [](const TritonTrial *A, const TritonTrial *B) {
    // Each argument that must be a multiple is a burden.
    return A->Slowdown * std::pow(NoSlower, A->Of->Names.size()) <
           B->Slowdown * std::pow(NoSlower, B->Of->Names.size());
  });
  const TritonTrial *Proof = Cures.empty() ? nullptr : blame(Cures, F);
  if (Proof && !Proof->skipsPass()) {
    Message Advice = triton::MakeDivisible(Proof->change());
    F.Remedy = {render(Advice),       /*Verified=*/false, {}, "",
                renderCaveat(Advice), Advice.code().str()};
  }
  // A user of Triton cannot leave a pass out.
  auto Fix = llvm::find_if(Cures, [](const TritonTrial *T) {
    return !T->skipsPass() && T->Slowdown * NoSlower < 1;
  });
  for (const TritonTrial &T : Trials) {
    Experiment &E = F.Experiments.emplace_back(
        describeTrial(T, removes(T, F, Unchanged), Unchanged));
    E.Proof = &T == Proof;
    if (Fix == Cures.end() || &T != *Fix)
      continue;
    Message What = T.Of->What == ChangeType::Divisible
                       ? triton::MakeDivisible(T.change())
                       : triton::LaunchWith(T.change());
    F.Remedy = {render(What), /*Verified=*/true,  {},
                E.Price,      renderCaveat(What), What.code().str()};
  }
}

static Error replayKernel(KernelReport &K, StringRef Python,
                          const Toolchain &Tools) {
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
  Expected<std::vector<TritonReplay>> Varied = Replayer.varied(*Unchanged);
  if (!Varied)
    return Varied.takeError();
  const KernelReport *Base =
      Varied->empty() ? nullptr : Varied->front().kernel();
  if (!Base || !Base->Estimate)
    return failure("its time cannot be estimated");
  std::vector<TritonTrial> Trials;
  for (const TritonReplay &Each : *Varied)
    if (const KernelReport *Made = Each.kernel();
        Made && Made->CodeSha256 != K.CodeSha256 && Made->Estimate)
      Trials.push_back(weigh(*Base, Each));
  for (Finding &F : K.Findings)
    if (F.isWarning())
      explainWarning(F, Trials, *Base);
  return Error::success();
}

void gestell::replayTriton(Report &R, StringRef Python,
                           const DriverOptions &Options,
                           const Toolchain &Tools) {
  for (KernelReport &K : R.Kernels) {
    if (inputOf(R, K).Format != "triton" || Options.Experiments == 0U ||
        llvm::none_of(K.Findings, [](const Finding &F) {
          return F.isWarning() && F.Experiments.empty();
        }))
      continue;
    if (Options.Progress)
      Options.Progress("replaying " + K.Name + " in Triton");
    if (Error E = replayKernel(K, Python, Tools))
      K.Remarks.push_back(
          render(triton::ReplayFailed(K.Name, toString(std::move(E)))));
  }
}
