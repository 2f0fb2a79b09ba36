// Crosses the stages from the last: equal PTX leaves only ptxas, equal input to
// LLVM leaves a pass, and only other input leaves the source.

#include "Causes.h"
#include "Divergence.h"
#include "gestell/Report/Baseline.h"
#include "gestell/Wording/Differences.h"
#include <set>

namespace gestell {
namespace {

using difference::originFor;

/// One side of a kernel's difference.
struct Compiled {
  Compiled(const Report &Whole, const KernelReport &K)
      : Whole(Whole), K(K), In(inputOf(Whole, K)), Runs{K.Digests, In.Passes} {}

  std::string version(const std::string &Tool) const {
    auto Found = Whole.Toolchain.find(Tool);
    return Found == Whole.Toolchain.end() ? "" : Found->second;
  }
  std::vector<StringRef> preprocessorFlags() const;
  std::set<StringRef> mlirPasses() const;

  const Report &Whole;
  const KernelReport &K;
  const InputReport &In;
  WatchedRuns Runs;
};

} // namespace

std::vector<StringRef> Compiled::preprocessorFlags() const {
  std::vector<StringRef> Own;
  bool IsValue = false;
  for (StringRef Flag : In.Flags) {
    bool Steers = llvm::any_of(
        std::array{"-D", "-U", "-I", "-include", "-isystem"},
        [&](StringRef Option) { return Flag.starts_with(Option); });
    // Gestell itself gives clang some, to stand in for nvcc.
    if ((Steers || (IsValue && !Flag.starts_with("-"))) &&
        !Flag.contains_insensitive("gestell") &&
        !Flag.contains("__CUDACC_VER_") && Flag != "-include")
      Own.push_back(Flag);
    IsValue = Steers;
  }
  return Own;
}

std::set<StringRef> Compiled::mlirPasses() const {
  std::set<StringRef> Passes;
  for (const HistoryStep &Step : K.Steps)
    if (Step.Phase == "mlir")
      Passes.insert(Step.Pass);
  return Passes;
}

static Origin unknown(const Message &Why) {
  return originFor(Why, Stage::Unknown, Confidence::Inferred);
}

static std::optional<Origin> inPtxas(const Compiled &Old, const Compiled &New) {
  if (std::string Ptx = digestOfPtx(Old.K);
      Ptx.empty() || Ptx != digestOfPtx(New.K))
    return std::nullopt;
  // These two compiles are themselves the experiment.
  if (Old.version("ptxas") != New.version("ptxas"))
    return originFor(
        difference::OtherPtxas(Old.version("ptxas"), New.version("ptxas")),
        Stage::Ptxas, Confidence::Confirmed);
  if (Old.In.PtxasFlags != New.In.PtxasFlags)
    return originFor(difference::OtherPtxasFlags(), Stage::Ptxas,
                     Confidence::Confirmed);
  return std::nullopt;
}

/// The IR differs before any pass of LLVM, and the source does not.
static Origin beforeLlvm(const Compiled &Old, const Compiled &New) {
  std::set<StringRef> Before = Old.mlirPasses(), After = New.mlirPasses();
  std::vector<StringRef> OneSided;
  std::set_symmetric_difference(Before.begin(), Before.end(), After.begin(),
                                After.end(), std::back_inserter(OneSided));
  // A pass that ran on both sides may have lost its work to another.
  llvm::erase_if(OneSided, [&](StringRef Pass) {
    return llvm::is_contained(Old.In.Passes, Pass) &&
           llvm::is_contained(New.In.Passes, Pass);
  });
  if (OneSided.size() == 1)
    return originFor(difference::TracedOnOneSide(After.count(OneSided[0])),
                     Stage::Mlir, Confidence::Inferred, OneSided[0]);
  if (Old.In.Compiler == "clang" && New.In.Compiler == "clang" &&
      Old.In.Flags != New.In.Flags)
    return originFor(difference::OtherFrontEndFlags(), Stage::Frontend,
                     Confidence::Traced);
  return unknown(difference::OtherInput());
}

static Origin withoutLedgers(const Compiled &Old, const Compiled &New) {
  if (Old.In.Compiler != New.In.Compiler && !Old.In.Compiler.empty() &&
      !New.In.Compiler.empty())
    return unknown(difference::OtherCompiler(Old.In.Compiler, New.In.Compiler));
  if (Old.In.Compiler == "clang" &&
      Old.version("clang") != New.version("clang"))
    return originFor(
        difference::OtherLlvm(Old.version("clang"), New.version("clang")),
        Stage::Llvm, Confidence::Inferred);
  return unknown(difference::NotWatched());
}

static bool areWatched(const Compiled &Old, const Compiled &New) {
  return Old.Runs.input("code") && New.Runs.input("code") &&
         Old.version("clang") == New.version("clang");
}

bool hasSameSource(const KernelDiff &D, const ReportDiff &Whole,
                   const LineMap &Lines) {
  Compiled Old(*Whole.Old, *D.Old), New(*Whole.New, *D.New);
  // An edit or a macro may be for another kernel.
  if (areWatched(Old, New) &&
      Old.Runs.input("code") == New.Runs.input("code") &&
      Old.Runs.input("hints") == New.Runs.input("hints"))
    return true;
  return !Lines.sourceWasEdited(Old.K, New.K) &&
         (Old.In.Compiler.empty() || New.In.Compiler.empty() ||
          Old.preprocessorFlags() == New.preprocessorFlags());
}

static Origin causeOf(const KernelDiff &D, const Compiled &Old,
                      const Compiled &New, const LineMap &Lines) {
  bool Watched = areWatched(Old, New);
  if (D.Result == Verdict::Identical)
    return originFor(difference::OtherLaunch(), Stage::Source,
                     Confidence::Traced);
  if (Old.K.Arch != New.K.Arch)
    return unknown(difference::OtherTarget());
  if (std::optional<Origin> Cause = inPtxas(Old, New))
    return *Cause;
  if (!D.SameSource) {
    if (Old.In.Compiler != New.In.Compiler ||
        Old.version("clang") != New.version("clang"))
      return unknown(difference::SeveralThingsDiffer());
    return originFor(
        Lines.sourceWasEdited(Old.K, New.K) ? difference::OtherSource()
                                            : difference::OtherMacros(),
        Stage::Source, Watched ? Confidence::Traced : Confidence::Inferred);
  }
  if (!Watched)
    return withoutLedgers(Old, New);
  if (Old.Runs.input("code") != New.Runs.input("code"))
    return beforeLlvm(Old, New);
  return findDivergence(Old.Runs, New.Runs)
      .value_or(unknown(difference::NoPassDiffers()));
}

/// Whether a finding's own origin says more than the cause of the difference.
static bool knowsBetter(const KernelDiff &D, const Origin &Own) {
  if (!D.SameSource)
    return true;
  // A source that did not change is no cause of a change.
  if (Own.Where == Stage::Source || Own.Where == Stage::Unknown)
    return D.Result == Verdict::Identical;
  const Origin &Whole = *D.Cause;
  if (Own.Where == Whole.Where && Own.Pass == Whole.Pass)
    return Own.Sure >= Whole.Sure;
  return Whole.Sure == Confidence::Inferred;
}

void assignCause(KernelDiff &D, Origin Cause) {
  D.Cause = std::move(Cause);
  for (Change &C :
       llvm::concat<Change>(D.Regressions, D.Improvements, D.Price, D.NoGain)) {
    C.HasOwnCause = C.Found && knowsBetter(D, C.Found->Cause);
    if (C.HasOwnCause)
      C.Cause = C.Found->Cause;
    else if (C.Found || D.Cause->Where != Stage::Unknown)
      C.Cause = D.Cause;
  }
}

void findCause(KernelDiff &D, const ReportDiff &Whole, const LineMap &Lines) {
  assignCause(D, causeOf(D, {*Whole.Old, *D.Old}, {*Whole.New, *D.New}, Lines));
}

} // namespace gestell
