// A report has no PTX and no ledger, so the checks see less of a restored
// kernel than they first did. They are therefore run on the old launch and on
// the new, and only what differs between the two is carried into the saved
// findings.

#include "SavedKernel.h"
#include "../Describe.h"
#include "DescribeLaunch.h"
#include "gestell/Binary/Sass.h"
#include "gestell/Checks/Check.h"
#include "gestell/Cost/Estimate.h"
#include "gestell/Driver/SharedLaunch.h"
#include "gestell/Report/Kinds.h"
#include "gestell/Report/Shelf.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace gestell;
using namespace gestell::driver;

/// Where the control bits lie in the upper half of an instruction's word.
static constexpr unsigned ControlShift = 41;
static constexpr uint64_t ControlMask = 0x1fffff;
static constexpr size_t ControlDigits = 6;

CodeReport driver::describeCode(const Kernel &K) {
  CodeReport R;
  for (const Instruction &I : K.Instructions) {
    uint64_t Upper =
        llvm::support::endian::read64le(K.Code.data() + I.Offset + 8);
    R.Control += llvm::utohexstr(Upper >> ControlShift & ControlMask,
                                 /*LowerCase=*/true, ControlDigits);
    if (I.IsLibrary != (R.Library.size() % 2 == 1))
      R.Library.push_back(I.Offset);
    if (I.Targets.size() < 2 && (I.Callee.empty() || !I.Targets.empty()))
      continue;
    JumpReport &Jump =
        R.Jumps.emplace_back(JumpReport{I.Offset, {}, I.Callee.str()});
    for (unsigned Target : I.Targets)
      Jump.Targets.push_back(Target * InstructionBytes);
  }
  for (const Subroutine &S : K.Subroutines)
    R.Routines.push_back({S.Name, S.Begin * InstructionBytes,
                          S.End * InstructionBytes, S.IsInternal});
  R.Literals = llvm::toHex(K.Literals, /*LowerCase=*/true);
  R.Barriers = K.Barriers;
  return R;
}

static Error restoreKernel(const KernelReport &Saved, Kernel &K) {
  const CodeReport &Code = *Saved.Code;
  size_t Size = Saved.Instructions.size();
  auto Damaged = [&] {
    return failure(
        "the code of {0} is damaged in this report; make the report again",
        Saved.Demangled);
  };
  if (Code.Control.size() != ControlDigits * Size ||
      !llvm::tryGetFromHex(Code.Literals, K.Literals))
    return Damaged();
  K.Name = Saved.Name;
  K.Target = Arch::parse(Saved.Arch).value_or(Arch());
  K.Registers = Saved.Registers;
  K.StackBytes = Saved.StackBytes;
  K.SpillBytes = Saved.SpillBytes;
  K.SharedBytes = Saved.SharedBytes.value_or(0);
  K.Barriers = Code.Barriers;
  K.MarksSpills = true;
  constexpr unsigned BankSize = 1 << 16;
  for (const ParameterReport &P : Saved.Launched->Parameters) {
    if (uint64_t(P.Offset) + P.Size > BankSize ||
        P.Value.size() != size_t(2) * P.Size)
      return Damaged();
    K.Parameters.push_back({P.Offset, P.Size});
  }
  for (const RoutineReport &S : Code.Routines) {
    uint32_t Least = K.Subroutines.empty() ? 1 : K.Subroutines.back().End;
    Subroutine Routine{S.Name, S.Name, S.Begin / InstructionBytes,
                       S.End / InstructionBytes, S.Internal};
    if (Routine.Begin < Least || Routine.Begin >= Routine.End ||
        Routine.End > Size)
      return Damaged();
    K.Subroutines.push_back(std::move(Routine));
  }
  for (const JumpReport &Jump : Code.Jumps)
    if (Jump.Targets.empty())
      K.Notes.Relocations[Jump.Offset] = Jump.Callee;
    else
      K.Notes.BranchTargets[Jump.Offset] = Jump.Targets;

  // The parser needs only words that differ, with their control bits.
  std::string Listing;
  K.Code.resize(Size * InstructionBytes);
  for (auto [Index, I] : llvm::enumerate(Saved.Instructions)) {
    uint64_t Control = 0;
    uint32_t Offset = Index * InstructionBytes;
    if (StringRef(Code.Control)
            .substr(ControlDigits * Index, ControlDigits)
            .getAsInteger(16, Control))
      return Damaged();
    llvm::support::endian::write64le(&K.Code[Offset], Index);
    llvm::support::endian::write64le(&K.Code[Offset + 8],
                                     Control << ControlShift);
    Listing += text("/*{0:x-}*/ {1} ;\n", Offset, I.Text);
    if (I.Synthetic == "spill")
      K.Notes.Spills.push_back(Offset);
    K.Notes.Frames[Offset] = std::make_shared<std::vector<Frame>>(
        I.Source ? 1 : 0, Frame{I.Source.File, I.Source.Line, I.Source.Column});
  }
  if (Error E = parseSass(Listing, &K))
    return E;
  for (Instruction &I : K.Instructions)
    I.IsLibrary =
        (llvm::upper_bound(Code.Library, I.Offset) - Code.Library.begin()) %
            2 ==
        1;
  return Error::success();
}

static const Finding *twinOf(const Finding &F, ArrayRef<Observation> Among) {
  for (const Observation &Seen : Among)
    if (Seen.Found.What == F.What &&
        llvm::any_of(Seen.Found.Offsets, [&](uint32_t Offset) {
          return llvm::is_contained(F.Offsets, Offset);
        }))
      return &Seen.Found;
  return nullptr;
}

/// The part of the time that a finding's instructions take.
static double shareOfTime(const KernelFacts &Facts, const Finding &F) {
  std::vector<unsigned> Instructions;
  for (uint32_t Offset : F.Offsets)
    if (Offset / InstructionBytes < Facts.instructions().size())
      Instructions.push_back(Offset / InstructionBytes);
  const Estimate &Cost = estimateOf(Facts);
  return Cost.isKnown() ? Cost.microseconds(Instructions) / Cost.microseconds()
                        : 0;
}

static void regrade(const KernelFacts &Before, const KernelFacts &After,
                    KernelReport &Into) {
  std::vector<Observation> Old = runChecks(Before), New = runChecks(After);
  llvm::erase_if(Into.Findings, [&](const Finding &F) {
    return twinOf(F, Old) && !twinOf(F, New);
  });
  for (Finding &F : Into.Findings) {
    const Finding *Was = twinOf(F, Old), *Is = twinOf(F, New);
    // A search, or a check that needs the PTX, may have made it a warning.
    if (!Was || !Is || Was->Level < F.Level) {
      // Its gain follows the time of its instructions.
      if (double Share = shareOfTime(Before, F); Share > 0)
        F.Cost = std::min(1.0, F.Cost * shareOfTime(After, F) / Share);
      F.Level = F.Cost >= WorthAWarning ? F.Level : Severity::Note;
      continue;
    }
    // What only the first run could see may have made it a note.
    F.Level = F.InLibrary || Was->Level > F.Level ? F.Level : Is->Level;
    F.Cost = Is->Cost;
    if (Was->Message != Is->Message)
      std::tie(F.Message, F.Metrics) = std::tie(Is->Message, Is->Metrics);
  }
  for (Observation &Seen : New)
    if (!twinOf(Seen.Found, Old) &&
        llvm::none_of(llvm::concat<Finding>(Into.Findings, Into.Silenced),
                      [&](const Finding &F) { return twinOf(F, Seen); })) {
      Finding &Added = Into.Findings.emplace_back(Seen.Found);
      Added.Cause.Reason = "it shows only on this launch; analyse the source "
                           "with it to find the cause";
      Added.Remedy.Text = infoOf(Added.What).Help.str();
    }
  llvm::stable_sort(Into.Findings, [](const Finding &A, const Finding &B) {
    return std::tie(A.Level, A.Cost) > std::tie(B.Level, B.Cost);
  });
}

static Error relaunchKernel(KernelReport &Saved, const SourceFiles &Sources,
                            const LaunchOverrides &Overrides,
                            bool KeepAllLanes) {
  Kernel K;
  if (Error E = restoreKernel(Saved, K))
    return E;
  Launch Old = launchIn(Saved), New = Old;
  llvm::append_range(Saved.Remarks, Overrides.apply(Saved, New));
  KernelFacts Before(K, Old, nullptr, &Sources),
      After(K, New, nullptr, &Sources);
  KernelReport Is = describeKernel(After, KeepAllLanes);
  if (Is.Loops.size() != Saved.Loops.size())
    return failure(
        "the code of {0} is damaged in this report; make the report again",
        Saved.Demangled);
  for (auto [Own, Fresh] : llvm::zip_equal(Saved.Instructions, Is.Instructions))
    Own.Access = std::move(Fresh.Access);
  for (auto [Own, Fresh] : llvm::zip_equal(Saved.Loops, Is.Loops))
    std::tie(Own.Hot, Own.Schedule) = std::tie(Fresh.Hot, Fresh.Schedule);
  std::tie(Saved.Occupancy, Saved.Schedule) =
      std::tie(Is.Occupancy, Is.Schedule);
  auto Time = [&] { return Saved.Estimate ? Saved.Estimate->Microseconds : 0; };
  double OldTime = Time();
  describeLaunch(After, Saved);
  if (Time() != OldTime && !Saved.Variants.empty()) {
    for (VariantReport &Variant : Saved.Variants)
      Variant.Estimated.reset();
    Saved.Remarks.emplace_back(
        "Its other compiles were estimated on another launch; search again to "
        "compare them on this one.");
  }
  regrade(Before, After, Saved);
  return Error::success();
}

Error driver::relaunch(Report &Saved, const LaunchOverrides &Overrides,
                       bool KeepAllLanes) {
  SourceFiles Sources;
  for (const SourceFile &File : Saved.Sources)
    Sources.setText(File.Path, File.Text);
  for (KernelReport &K : Saved.Kernels) {
    if (!K.NotAnalysed.empty() || !Overrides.changes(K))
      continue;
    if (!K.Code || !K.Launched)
      K.Remarks.emplace_back(
          K.Launched ? "A baseline keeps the launch that it was made with."
                     : "This report is older than estimates, so its launch "
                       "cannot be changed; make it again.");
    else if (Error E = relaunchKernel(K, Sources, Overrides, KeepAllLanes))
      return E;
  }
  return Error::success();
}

static bool differOnlyInAssumptions(const KernelReport &A,
                                    const KernelReport &B) {
  for (const KernelReport *K : {&A, &B})
    if (!K->Estimate || !K->Launched)
      return false;
  auto IsSame = [](const ParameterReport &X, const ParameterReport &Y) {
    return std::tie(X.Offset, X.Value) == std::tie(Y.Offset, Y.Value);
  };
  const LaunchReport &First = *A.Launched, &Second = *B.Launched;
  bool SameGrid = First.Grid == Second.Grid;
  return std::tie(A.Arch, A.Block, A.DynamicShared, First.GridFrom) ==
             std::tie(B.Arch, B.Block, B.DynamicShared, Second.GridFrom) &&
         (SameGrid ||
          launchSourceNamed(First.GridFrom) == LaunchSource::Assumed) &&
         llvm::equal(First.Parameters, Second.Parameters, IsSame) &&
         !(SameGrid && A.Estimate->AssumedValues == B.Estimate->AssumedValues);
}

void gestell::shareLaunch(const KernelReport &Leader, KernelReport &Follower) {
  if (!Follower.Code || !differOnlyInAssumptions(Leader, Follower))
    return;
  WholeKernel Hold(Leader);
  unshelve(Follower);
  Kernel First, Second;
  if ((Leader.Code && errorToBool(restoreKernel(Leader, First))) ||
      errorToBool(restoreKernel(Follower, Second)))
    return;
  std::optional<KernelFacts> Led;
  if (Leader.Code)
    Led.emplace(First, launchIn(Leader));
  KernelFacts Facts(Second,
                    Led ? estimateOf(*Led).launch() : assumedLaunchIn(Leader));
  if (Facts.loops().size() != Follower.Loops.size())
    return;
  describeLaunch(Facts, Follower);
  if (Led || !Follower.Estimate)
    return;
  // A baseline has no code, so its assumptions had to pass for facts.
  Follower.Launched = Leader.Launched;
  Follower.Estimate->Assumed = Leader.Estimate->Assumed;
  Follower.Estimate->AssumedValues = Leader.Estimate->AssumedValues;
}
