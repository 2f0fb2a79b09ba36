// Compiles the input of a report again, with other flags.

#include "Recompiler.h"
#include "gestell/Compare/KernelPairs.h"
#include "gestell/Driver/SharedLaunch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"
#include <cmath>
#include <future>

using namespace gestell;
using namespace gestell::bisect;

ReportDiff gestell::diffOnOneLaunch(const Report &Old, Report &New,
                                    const DiffOptions &Options) {
  for (auto [K, Partner] :
       llvm::zip_equal(New.Kernels, pairKernels(Old, New, Options)))
    if (Partner)
      shareLaunch(*Partner, K);
  return diffReports(Old, New, Options);
}

bool Recompiler::canCompile(const KernelReport &K) const {
  // A saved report names other inputs than itself.
  return absolutePath(K.Input) == absolutePath(SetUp.Input) &&
         llvm::sys::fs::is_regular_file(SetUp.Input) &&
         llvm::is_contained({"cuda", "mlir", "llvm-ir", "ptx"},
                            input(K).Format);
}

DriverOptions Recompiler::optionsFor(ArrayRef<const KernelReport *> Kernels,
                                     ArrayRef<std::string> ForLlvm) const {
  DriverOptions Options = SetUp.Options;
  Flags Names;
  for (const KernelReport *K : Kernels)
    Names.push_back(llvm::Regex::escape(K->Name));
  // A --grid or a --param may be for one of the other kernels.
  if (Options.Grids.empty() && Options.Parameters.empty())
    Options.KernelPattern = "^(" + llvm::join(Names, "|") + ")$";
  Options.Archs = {Kernels.front()->Arch};
  Options.Experiments = 0;
  Options.Search = 0;
  Options.Timeline = Options.ShowIR = Options.DebugTracers = false;
  Options.Profiles = Options.RunCommand = Options.Explain = {};
  Options.SaveTemps = Options.SaveVariants = "";
  Options.Progress = Options.Diagnostics = nullptr;
  Options.Finished = nullptr;
  for (const std::string &Flag : ForLlvm)
    llvm::append_values(Options.CompilerFlags, "-mllvm", Flag);
  return Options;
}

Error Recompiler::withRecipe(const KernelReport &K,
                             function_ref<Error(const Recipe &)> Use) const {
  DriverOptions Options = optionsFor(&K);
  Options.WithRecipe = Use;
  return compile(Options).takeError();
}

void Recompiler::progress(const Twine &Step) const {
  if (SetUp.Options.Progress)
    SetUp.Options.Progress(Step.str());
}

Rerun::Rerun(function_ref<Expected<Report>()> MakeOld,
             function_ref<Expected<Report>()> MakeNew) {
  auto Other = std::async(std::launch::async, [&] {
    return llvm::errorToBool(MakeOld().moveInto(Old));
  });
  bool Failed = llvm::errorToBool(MakeNew().moveInto(New));
  if (Other.get() || Failed)
    return;
  // One side's code may have been timed, and the other's not.
  for (KernelReport &K : llvm::concat<KernelReport>(Old.Kernels, New.Kernels))
    K.Timed.reset();
  Diff = diffOnOneLaunch(Old, New);
}

const KernelDiff *Rerun::kernel(StringRef Name) const {
  auto Found = llvm::find_if(Diff.Kernels, [&](const KernelDiff &K) {
    return K.Name == Name && K.Old && K.New;
  });
  return Found == Diff.Kernels.end() ? nullptr : &*Found;
}

double bisect::gapOf(const KernelDiff &D) {
  return D.Time ? std::log(D.Time->ratio()) : 0;
}

bool bisect::showsAgain(const KernelDiff &First, const KernelDiff &Again) {
  if (First.Time && First.Time->isSlower())
    return 2 * gapOf(Again) >= gapOf(First);
  return llvm::any_of(Again.Regressions, [&](const Change &C) {
    return C.What == First.Regressions.front().What;
  });
}
