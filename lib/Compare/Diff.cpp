// Pairs the kernels of two reports, and sorts what changed in each into better,
// worse and the price of a cure.

#include "gestell/Compare/Diff.h"
#include "Causes.h"
#include "FindingChanges.h"
#include "LoopPairs.h"
#include "Operations.h"
#include "Times.h"
#include "gestell/Compare/Inventory.h"
#include "gestell/Compare/KernelPairs.h"
#include "gestell/Report/Shelf.h"
#include "llvm/ADT/DenseSet.h"

namespace gestell {

ArrayRef<StringRef> spellings(Verdict) {
  static constexpr StringRef Names[] = {"identical", "scheduling-only",
                                        "different", "added", "removed"};
  return Names;
}

static void addChange(KernelDiff &D, Change C, bool Worse) {
  (Worse ? D.Regressions : D.Improvements).push_back(std::move(C));
}

static void compareOccupancy(KernelDiff &D) {
  if (!D.Old->Occupancy || !D.New->Occupancy)
    return;
  const OccupancyReport &Old = *D.Old->Occupancy, &New = *D.New->Occupancy;
  // An assumed block says nothing of what a known one would have given.
  bool Guessed = !sameLaunch(*D.Old, *D.New) &&
                 (D.Old->blockSource() == LaunchSource::Assumed ||
                  D.New->blockSource() == LaunchSource::Assumed);
  // Another architecture may have room for more warps, and hold as many.
  bool Fell = New.Warps < Old.Warps && New.percent() < Old.percent();
  bool Rose = New.Warps > Old.Warps && New.percent() > Old.percent();
  // Unrolling trades warps for work in flight, which is fair while many remain.
  constexpr unsigned EnoughPercent = 50;
  bool Traded = llvm::any_of(D.Loops, isUnrolledDifferently) &&
                std::min(Old.percent(), New.percent()) >= EnoughPercent;
  if (Guessed || Traded || (!Fell && !Rose))
    return;
  std::string Message = text("occupancy is {0}%, where it was {1}%",
                             New.percent(), Old.percent());
  StringRef Limiter = (Fell ? New : Old).Limiter;
  if (Limiter == "registers" && D.Old->Registers && D.New->Registers)
    Message +=
        text(" ({0} → {1} registers)", *D.Old->Registers, *D.New->Registers);
  else if (Limiter == "shared")
    Message += text(" ({0} → {1} bytes of shared memory)",
                    D.Old->SharedBytes.value_or(0) + D.Old->DynamicShared,
                    D.New->SharedBytes.value_or(0) + D.New->DynamicShared);
  addChange(D,
            {"occupancy", Message, D.New->Source, Old.percent(), New.percent()},
            Fell);
}

/// Where the checks did not run, or saw no spill code, the figure still tells.
static void compareSpillBytes(KernelDiff &D) {
  auto Reports = [](const KernelReport &K) {
    return llvm::any_of(llvm::concat<const Finding>(K.Findings, K.Silenced),
                        [](const Finding &F) { return F.What == Kind::Spill; });
  };
  std::optional<unsigned> Old = D.Old->SpillBytes, New = D.New->SpillBytes;
  if (!Old || !New || (*Old == 0) == (*New == 0) ||
      (D.NotCompared.empty() && Reports(*New ? *D.New : *D.Old)))
    return;
  addChange(D,
            {"spill_bytes",
             text("ptxas spills {0} bytes, where it spilled {1}", *New, *Old),
             D.New->Source, *Old, *New},
            *New > *Old);
}

/// The likely cost of the worst finding that went or shrank, if one mattered.
static std::optional<double> greatestCure(const KernelDiff &D) {
  constexpr double LeastCostOfNote = 0.05;
  std::optional<double> Greatest;
  for (const Change &C : D.Improvements)
    if (C.Found &&
        (isWarningAtHeart(*C.Found) || C.Found->Cost >= LeastCostOfNote))
      Greatest = std::max(Greatest.value_or(0), C.Found->Cost);
  return Greatest;
}

/// Its cost is that of a guess, such as a stride's value.
static bool isConditional(const Finding &F, const KernelReport &K) {
  return llvm::any_of(F.Offsets, [&](uint32_t Offset) {
    const InstructionReport *I = instructionAt(K, Offset);
    return I && I->Access && !I->Access->Condition.empty();
  });
}

/// A cure often costs registers or instructions, and a gate must not stand in
/// its way. A new warning, a costlier note or code twice as long is too dear.
static void setPriceAside(KernelDiff &D) {
  std::optional<double> Cured = greatestCure(D);
  auto IsTooDear = [&](const Change &C) {
    if (!C.Found)
      return C.Old && C.New > 2 * *C.Old;
    return isWarningAtHeart(*C.Found) ||
           (C.Found->Cost >= Cured && !(C.Found->What == Kind::Uncoalesced &&
                                        isConditional(*C.Found, *D.New))) ||
           llvm::none_of(D.Improvements, [](const Change &Cure) {
             return Cure.Found && isWarningAtHeart(*Cure.Found);
           });
  };
  if (Cured && llvm::none_of(D.Regressions, IsTooDear))
    std::swap(D.Regressions, D.Price);
}

static void compareKernels(KernelDiff &D, const ReportDiff &Whole,
                           LineMap &Lines) {
  const KernelReport &Old = *D.Old, &New = *D.New;
  bool IsSameCode = !Old.CodeSha256.empty() && Old.CodeSha256 == New.CodeSha256;
  // What two releases of Gestell say of the same code is no change of the code.
  if (IsSameCode && sameLaunch(Old, New) &&
      Old.SharedBytes == New.SharedBytes) {
    D.Result = Verdict::Identical;
    if (std::optional<TimeDiff> Time = compareTimes(Old, New))
      D.Time = {Time->New, Time->New, Time->Measured, Time->OnKnownLaunch};
    return;
  }
  WholeKernel HoldOld(Old), HoldNew(New);
  D.Result = IsSameCode ? Verdict::Identical : compareCode(Old, New);
  if (!Old.NotAnalysed.empty())
    D.NotCompared = "the old kernel was not analysed: " + Old.NotAnalysed;
  else if (!New.NotAnalysed.empty())
    D.NotCompared = "the new kernel was not analysed: " + New.NotAnalysed;

  D.Opcodes = compareOpcodes(Old, New);
  Lines.enterKernel(Old, New);
  D.SameSource = hasSameSource(D, Whole, Lines);
  if (D.NotCompared.empty()) {
    D.Loops = pairLoops(Old, New, Lines);
    compareFindings(D, Lines);
    if (D.Result == Verdict::Different)
      for (Change &Length : compareLengths(D)) {
        bool Worse = Length.New > Length.Old;
        addChange(D, std::move(Length), Worse);
      }
  }
  compareSpillBytes(D);
  compareOccupancy(D);
  setPriceAside(D);
  judgeByTime(D, Lines);
  findCause(D, Whole, Lines);
}

const InputReport &inputOf(const Report &R, const KernelReport &K) {
  static const InputReport None;
  const InputReport *Found = &None;
  // An input is listed once for each target, which its ptxas flags name.
  for (const InputReport &In : R.Inputs)
    if (In.Path == K.Input &&
        (Found == &None || llvm::is_contained(In.PtxasFlags, K.Arch)))
      Found = &In;
  return *Found;
}

ReportDiff diffReports(const Report &Old, const Report &New,
                       const DiffOptions &Options) {
  ReportDiff Diff{&Old, &New, {}};
  LineMap Lines(Old, New);
  llvm::DenseSet<StringRef> OldCode;
  for (const KernelReport &K : Old.Kernels)
    OldCode.insert(K.CodeSha256);

  llvm::DenseSet<const KernelReport *> Paired;
  for (auto [K, Partner] :
       llvm::zip(New.Kernels, pairKernels(Old, New, Options))) {
    KernelDiff D{K.Name, K.Demangled, Partner, &K, Verdict::Added};
    if (Partner) {
      Paired.insert(Partner);
      compareKernels(D, Diff, Lines);
    } else if (!OldCode.contains(K.CodeSha256)) {
      // A kernel that was only renamed brings no new warning.
      for (const Finding &F : K.Findings)
        if (F.isWarning())
          D.Regressions.push_back(changeFor(F));
    }
    Diff.Kernels.push_back(std::move(D));
  }
  for (const KernelReport &K : Old.Kernels)
    if (!Paired.contains(&K))
      Diff.Kernels.push_back(
          {K.Name, K.Demangled, &K, nullptr, Verdict::Removed});
  return Diff;
}

} // namespace gestell
