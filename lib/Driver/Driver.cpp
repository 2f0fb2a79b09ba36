// Plans the inputs, runs their units in parallel, and joins the reports in the
// order of the inputs, whichever finished first.

#include "KernelFilter.h"
#include "Launch/OtherInputs.h"
#include "Launch/SavedKernel.h"
#include "Parallel.h"
#include "Plan.h"
#include "Timing/JoinTimes.h"
#include "Timing/ProgramRunner.h"
#include "Validate.h"
#include "gestell/Report/Suppression.h"
#include "gestell/Toolchain/Mishaps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <set>

using namespace gestell;
using namespace gestell::driver;

namespace {

/// Gathers what the units of a run leave.
class Collector {
public:
  explicit Collector(const DriverOptions &Options) : Options(Options) {}

  void add(const Input &In, UnitOutput Output);
  void addSaved(const Input &In, const Session &Run);
  void fail(const Input &In, std::string Why);
  /// Fails \p In if it gave no kernel and should have.
  void requireKernels(const Input &In);
  Expected<Report> finish();

  Report Whole;
  std::set<std::string> Dependencies;

private:
  Error noMatch() const;

  const DriverOptions &Options;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Unmatched;
  /// The inputs that gave a kernel or a failure.
  std::set<const Input *> Answered;
  bool AnySucceeded = false;
};

} // namespace

void Collector::add(const Input &In, UnitOutput Output) {
  if (!Output.Result.Kernels.empty() || !Output.Unmatched.empty()) {
    Answered.insert(&In);
    AnySucceeded = true;
  }
  Unmatched.insert_range(Output.Unmatched);
  Dependencies.insert(Output.Dependencies.begin(), Output.Dependencies.end());
  mergeReports(Whole, std::move(Output.Result));
}

void Collector::fail(const Input &In, std::string Why) {
  Answered.insert(&In);
  if (In.Copy)
    for (size_t At = Why.find(In.Path); At != std::string::npos;
         At = Why.find(In.Path, At + In.Name.size()))
      Why.replace(At, In.Path.size(), In.Name);
  Report Failed;
  bool Recognized =
      In.Failure.empty() || In.isFromBuild() || In.Form != Format::Cuda;
  Failed.Inputs.push_back(
      {In.Name, Recognized ? formatName(In.Form).str() : "unknown"});
  Failed.Inputs.front().Failure = std::move(Why);
  mergeReports(Whole, std::move(Failed));
}

void Collector::addSaved(const Input &In, const Session &Run) {
  UnitOutput Saved;
  const LaunchOverrides &Overrides = Run.Overrides;
  auto Shelve = [&](KernelReport &K) -> Error {
    if (!Run.Overflow || Overrides.changes(K))
      return Error::success();
    In.Bytes->dontNeedIfMmap();
    return Run.Overflow->offer(K);
  };
  if (Error E = readReport(In.content(), Shelve).moveInto(Saved.Result))
    return fail(In, toString(std::move(E)));
  auto OnTarget = [&](const KernelReport &K) {
    return llvm::any_of(Options.Archs, [&](StringRef Name) {
      return serves(Arch::parse(K.Arch).value_or(Arch()),
                    Arch::parse(Name).value_or(Arch()));
    });
  };
  // Nothing can be compiled again, so --arch can only choose among these.
  if (llvm::any_of(Saved.Result.Kernels, OnTarget))
    llvm::erase_if(Saved.Result.Kernels, std::not_fn(OnTarget));
  KernelFilter Filter(Options.KernelPattern);
  llvm::erase_if(Saved.Result.Kernels, [&](const KernelReport &K) {
    if (Filter.selects(K))
      return false;
    Saved.Unmatched.push_back(K.Demangled);
    return true;
  });
  if (Error E = relaunch(Saved.Result, Overrides, Options.Timeline))
    return fail(In, toString(std::move(E)));
  // An empty report was allowed when it was made.
  Answered.insert(&In);
  AnySucceeded = true;
  add(In, std::move(Saved));
}

static StringRef whyEmpty(Format Form) {
  switch (Form) {
  case Format::Cuda:
    return "it has no kernel; a __global__ template needs a launch or an "
           "explicit instantiation, and an #if may need a -D after --";
  case Format::Mlir:
    return "it has no kernel; mark a gpu.func with `kernel`";
  case Format::IR:
    return "it has no kernel and no function that is visible outside it; give "
           "one the ptx_kernel calling convention";
  case Format::Ptx:
    return "it has no kernel (.entry); give the PTX that holds one";
  default:
    return "it holds no CUDA kernel; give a binary with device code";
  }
}

void Collector::requireKernels(const Input &In) {
  if (Answered.count(&In))
    return;
  // A build has files with only host code.
  if (Options.AllowEmpty || (In.isFromBuild() && AnySucceeded)) {
    AnySucceeded = true;
    return;
  }
  llvm::erase_if(Whole.Inputs,
                 [&](const InputReport &I) { return I.Path == In.Name; });
  fail(In, (whyEmpty(In.Form) + " (--allow-empty accepts such a file)").str());
}

std::string gestell::describeFailure(const InputReport &In) {
  return StringRef(In.Failure).starts_with(In.Path + ":")
             ? In.Failure
             : In.Path + ": " + In.Failure;
}

Error Collector::noMatch() const {
  constexpr size_t MaxListed = 50;
  ArrayRef<std::string> Names = Unmatched.getArrayRef();
  std::string List = llvm::join(Names.take_front(MaxListed), "\n  ");
  if (Names.size() > MaxListed)
    List += text("\n  and {0} more", Names.size() - MaxListed);
  return failure("no kernel matches --kernel='{0}'; the kernels are:\n  {1}",
                 Options.KernelPattern, List);
}

Expected<Report> Collector::finish() {
  bool Matched =
      !Whole.Kernels.empty() || Unmatched.empty() || Options.AllowEmpty;
  if (AnySucceeded && Matched)
    return std::move(Whole);
  Error Problems = Error::success();
  for (const InputReport &In : Whole.Inputs)
    if (!In.Failure.empty())
      Problems = joinErrors(std::move(Problems),
                            llvm::createStringError(describeFailure(In)));
  return Matched ? std::move(Problems)
                 : joinErrors(std::move(Problems), noMatch());
}

static void sortWorstFirst(std::vector<KernelReport> &Kernels) {
  auto Badness = [](const KernelReport &K) {
    std::pair<double, unsigned> Sum;
    for (const Finding &F : K.Findings)
      if (F.isWarning())
        Sum = {Sum.first + F.Cost, Sum.second + 1};
    return Sum;
  };
  llvm::stable_sort(Kernels, [&](const KernelReport &A, const KernelReport &B) {
    return Badness(A) > Badness(B);
  });
}

/// Makes each callback of \p Options wait for \p Lock.
static void serializeCallbacks(DriverOptions &Options, std::mutex &Lock) {
  auto Guard = [&Lock](auto &Callback) {
    if (Callback)
      Callback = [&Lock, Plain = Callback](auto... Args) {
        std::scoped_lock Hold(Lock);
        Plain(Args...);
      };
  };
  Guard(Options.Progress);
  Guard(Options.Finished);
}

static Expected<UnitOutput> runAndShelve(const Task &Work, const Session &Run) {
  Mishaps Meanwhile;
  Expected<UnitOutput> Output = runUnit(Work, Run);
  if (Error E = Meanwhile.orFullDisk(Output.takeError()))
    return E;
  // The replays of Triton's kernels are still to come.
  if (!Run.Overflow || Work.In->Form == Format::Triton)
    return Output;
  if (!Work.Images.empty())
    Work.In->Bytes->dontNeedIfMmap();
  for (KernelReport &K : Output->Result.Kernels)
    if (Error E = Run.Overflow->offer(K))
      return E;
  return Output;
}

static void
runTasks(ArrayRef<Task> Tasks, const Session &Run, unsigned Jobs,
         function_ref<void(const Task &, Expected<UnitOutput>)> Take) {
  std::vector<std::optional<Expected<UnitOutput>>> Outputs(Tasks.size());
  std::mutex Lock;
  size_t Done = 0;
  forEachIndex(Tasks.size(), Jobs, [&](size_t Index) {
    const Task &Work = Tasks[Index];
    Outputs[Index] = runAndShelve(Work, Run);
    std::scoped_lock Hold(Lock);
    if (Run.Options.Finished)
      Run.Options.Finished(Work.In->Name + " " + Work.Target.Real.name(),
                           ++Done, Tasks.size());
  });
  for (auto [Work, Output] : llvm::zip(Tasks, Outputs))
    Take(Work, std::move(*Output));
}

static Expected<Profile> loadProfile(const DriverOptions &Options,
                                     const Toolchain &Tools) {
  if (Options.Profiles.empty())
    return Profile();
  return readProfile(Options.Profiles,
                     [&](ArrayRef<std::string> Args) -> Expected<std::string> {
                       auto Ran = Tools.runChecked(Tool::Ncu, Args);
                       if (!Ran)
                         return Ran.takeError();
                       return std::move(Ran->Out);
                     });
}

/// Adds the flags after --, and those that nvcc takes from the environment.
static Error addFlags(Input &In, const DriverOptions &Options) {
  Words Asked = In.Form == Format::Cuda ? Options.CudaFlags : Words();
  llvm::append_range(Asked, Options.CompilerFlags);
  Expected<Words> Given = expandResponseFiles(Asked, "", In.FlagFiles);
  if (!Given)
    return Given.takeError();
  bool ForNvcc = In.Form == Format::Cuda &&
                 (In.isFromBuild() ? isNvcc(In.BuildCompiler)
                                   : Options.CudaCompiler == Compiler::Nvcc);
  auto WordsOf = [&](const char *Variable) {
    const char *Value = ForNvcc ? std::getenv(Variable) : nullptr;
    return splitCommand(Value ? Value : "");
  };
  auto [Prepended, Appended] = NvccFlagVariables;
  Words All = WordsOf(Prepended);
  for (const Words &More : {In.Flags, WordsOf(Appended), *Given})
    llvm::append_range(All, More);
  In.Flags = std::move(All);
  In.GivenFlags = Given->size();
  return Error::success();
}

static void planInputs(std::vector<Input> &Inputs, const DriverOptions &Options,
                       Plan &Work) {
  for (Input &In : Inputs) {
    if (!In.Failure.empty() || In.Form == Format::Report)
      continue;
    if (Error E = addFlags(In, Options))
      In.Failure = toString(std::move(E));
    else if (Error Unplanned = Work.add(In))
      In.Failure = toString(std::move(Unplanned));
  }
}

static void collect(ArrayRef<Input> Inputs, const Plan &Work,
                    const Session &Run, unsigned Jobs, Collector &Into) {
  Report Planned;
  Planned.Remarks = Work.Remarks;
  mergeReports(Into.Whole, std::move(Planned));
  for (const Input &In : Inputs) {
    if (!In.Failure.empty())
      Into.fail(In, In.Failure);
    else if (In.Form == Format::Report)
      Into.addSaved(In, Run);
    Into.Dependencies.insert(In.Copy ? absolutePath(In.Name) : In.absolute());
    Into.Dependencies.insert(In.FlagFiles.begin(), In.FlagFiles.end());
  }
  // Each architecture repeats the compiler's warnings.
  std::set<std::string> Said;
  runTasks(Work.Tasks, Run, Jobs, [&](const Task &T, Expected<UnitOutput> Out) {
    if (!Out)
      return Into.fail(*T.In, toString(Out.takeError()));
    if (Run.Options.Diagnostics && !Out->Diagnostics.empty() &&
        Said.insert(T.In->Name).second)
      Run.Options.Diagnostics(Out->Diagnostics);
    Into.add(*T.In, std::move(*Out));
  });
  for (const Input &In : Inputs)
    Into.requireKernels(In);
}

static Expected<Report> analyzeInputs(std::vector<Input> Inputs,
                                      DriverOptions Options,
                                      const Toolchain &Tools,
                                      std::vector<std::string> *Dependencies) {
  Expected<std::vector<Arch>> Wanted = validateOptions(Options);
  if (!Wanted)
    return Wanted.takeError();
  if (!Options.Unsaved.empty()) {
    llvm::erase_if(Inputs,
                   [](const Input &In) { return In.Form != Format::Cuda; });
    if (Inputs.empty())
      return Report();
  }
  Expected<Profile> Measured = loadProfile(Options, Tools);
  if (!Measured)
    return Measured.takeError();
  std::optional<ProgramRunner> Program;
  if (!Options.RunCommand.empty() &&
      llvm::any_of(Inputs, [](const Input &In) { return In.Failure.empty(); }))
    if (Error E =
            ProgramRunner::recordLaunches(Options, Tools).moveInto(Program))
      return E;
  Expected<LaunchOverrides> Overrides = LaunchOverrides::read(Options);
  if (!Overrides)
    return Overrides.takeError();
  std::mutex CallbackLock;
  serializeCallbacks(Options, CallbackLock);

  Plan Work(Options, Tools, std::move(*Wanted));
  if (ArrayRef Ran = Overrides->Files.Launches; !Ran.empty())
    Work.DeviceArch = Arch::parse(Ran.front().DeviceArch).value_or(Arch());
  planInputs(Inputs, Options, Work);
  if (Options.Reduce && (Inputs.size() > 1 || (Work.Tasks.size() != 1 &&
                                               Inputs.front().Failure.empty())))
    return failure("--reduce takes one source or IR file and one architecture");
  for (StringRef Folder : {Options.SaveTemps, Options.SaveVariants})
    if (Error E = Folder.empty() ? Error::success() : createFolder(Folder))
      return E;

  SavedVariants Saved;
  OtherInputs Others(Work.Tasks);
  Session Run{Options,
              *Measured,
              *Overrides,
              Options.SaveVariants.empty() ? nullptr : &Saved,
              Others,
              static_cast<unsigned>(llvm::divideCeil(
                  Tools.jobs(), std::max<size_t>(Work.Tasks.size(), 1)))};
  Shelf Overflow(Options.MostHeld.value_or(0));
  if (Options.MostHeld && Options.Profiles.empty() && Options.Explain.empty())
    Run.Overflow = &Overflow;
  Collector Gathered(Options);
  collect(Inputs, Work, Run, Tools.jobs(), Gathered);
  Expected<Report> Result = Gathered.finish();
  if (!Result)
    return Result;

  if (Error E = Overrides->check(*Result))
    return E;
  if (Error E = checkAnswered(Options.Explain, *Result))
    return E;
  applySuppressions(*Result, Options.Ignored);
  if (!Options.Profiles.empty())
    if (Error E = joinProfile(*Measured, *Result))
      return E;
  if (!Options.BuildDir.empty())
    sortWorstFirst(Result->Kernels);
  if (Run.Saved)
    if (Error E = Saved.write(*Result, Options.SaveVariants))
      return E;
  if (Program)
    if (Error E = Program->timeVariants(Options, Tools, *Overrides, *Result))
      return E;
  joinTimes(*Overrides, *Result);
  // The times may have given findings of their own.
  applySuppressions(*Result, Options.Ignored);
  Result->Passes = tabulatePasses(Result->Kernels);
  // Its files go with it, and are no dependencies.
  Program.reset();
  if (Dependencies) {
    for (const std::string &File :
         llvm::concat<std::string>(Options.Profiles, Options.LaunchFiles))
      Gathered.Dependencies.insert(absolutePath(File));
    llvm::copy_if(
        Gathered.Dependencies, std::back_inserter(*Dependencies),
        [](StringRef F) { return llvm::sys::fs::is_regular_file(F); });
  }
  return Result;
}

Expected<Report> gestell::analyze(ArrayRef<std::string> Paths,
                                  const DriverOptions &Options,
                                  const Toolchain &Tools,
                                  std::vector<std::string> *Dependencies) {
  std::vector<Input> Inputs;
  if (!Options.BuildDir.empty()) {
    if (Error E = openBuild(Options.BuildDir, Paths).moveInto(Inputs))
      return E;
  } else {
    for (const std::string &Path : Paths)
      llvm::move(openInputs(Path), std::back_inserter(Inputs));
  }
  if (Inputs.empty())
    return failure("no input; name a file, or a build with -p (see --help)");
  return analyzeInputs(std::move(Inputs), Options, Tools, Dependencies);
}

Expected<Report> gestell::analyzeBuffer(StringRef Content, StringRef Name,
                                        const DriverOptions &Options,
                                        const Toolchain &Tools) {
  std::vector<Input> Inputs;
  Inputs.push_back(inputFromMemory(Content, Name));
  return analyzeInputs(std::move(Inputs), Options, Tools, nullptr);
}
