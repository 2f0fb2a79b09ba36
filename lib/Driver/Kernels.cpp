// Takes a unit's kernels from their code to their reports. They go in batches,
// so that one batch is examined while nvdisasm works on the next.

#include "Describe.h"
#include "KernelFilter.h"
#include "Launch/UnitLaunches.h"
#include "Parallel.h"
#include "Unit.h"
#include "gestell/Binary/Sass.h"
#include "gestell/Experiment/Capture.h"
#include "gestell/Experiment/Experiments.h"
#include "gestell/Wording/Search.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Demangle/Demangle.h"
#include <set>

using namespace gestell;
using namespace gestell::driver;

namespace {

struct KernelJob {
  Module *From;
  Kernel *Code;
  /// Kept only while an experiment may need it.
  std::optional<TracedKernel> Traced;
  KernelReport Entry;
  std::string Listing;
  std::string DebugLog;
};

using Batch = llvm::MutableArrayRef<KernelJob>;

} // namespace

/// The kernels that --kernel leaves, in the order of their PTX, and once each:
/// a library repeats a template's code in each file that uses it.
static std::vector<KernelJob> chooseKernels(Unit &U) {
  std::vector<KernelJob> Jobs;
  KernelFilter Filter(U.Options.KernelPattern);
  std::set<std::pair<StringRef, StringRef>> Seen;
  for (Module &M : U.Modules) {
    auto Position = [&](const Kernel &K) {
      const PtxFunction *F = M.Ptx ? M.Ptx->function(K.Name) : nullptr;
      return F ? F->FirstLine : 0;
    };
    llvm::stable_sort(M.Binary.Kernels, [&](const Kernel &A, const Kernel &B) {
      return Position(A) < Position(B);
    });
    for (Kernel &K : M.Binary.Kernels) {
      if (!Seen.emplace(K.Name, K.Code).second)
        continue;
      KernelReport Named{K.Name, llvm::demangle(K.Name)};
      if (Filter.selects(Named))
        Jobs.push_back({&M, &K, std::nullopt, std::move(Named)});
      else
        U.Unmatched.push_back(std::move(Named.Demangled));
    }
  }
  return Jobs;
}

static SmallVector<Kernel *> kernelsOf(Batch Jobs) {
  return llvm::to_vector(llvm::map_range(Jobs, std::mem_fn(&KernelJob::Code)));
}

/// Starting nvdisasm costs as much as 20,000 instructions do, so a batch is not
/// much smaller than that; one that is very large only costs memory.
static std::vector<Batch> makeBatches(Batch Jobs, unsigned Threads) {
  constexpr size_t Least = size_t(12000) * InstructionBytes;
  constexpr size_t Most = size_t(150000) * InstructionBytes;
  size_t Total = 0;
  for (const KernelJob &Job : Jobs)
    Total += Job.Code->Code.size();
  // nvdisasm gets each distinct instruction once, and templates repeat most.
  size_t Work = Total < Most ? joinCode(kernelsOf(Jobs)).size() : Total;
  size_t Count = std::clamp<size_t>(Work / Least, 1, Threads);
  Count *= llvm::divideCeil(Total + 1, Count * Most);

  std::vector<Batch> Batches;
  size_t Begin = 0, Bytes = 0;
  for (size_t End = 1; End <= Jobs.size(); ++End) {
    Bytes += Jobs[End - 1].Code->Code.size();
    if (End < Jobs.size() && Bytes * Count < Total * (Batches.size() + 1) &&
        Jobs[End].Code->Target == Jobs[Begin].Code->Target)
      continue;
    Batches.push_back(Jobs.slice(Begin, End - Begin));
    Begin = End;
  }
  return Batches;
}

Expected<SassListing> driver::disassemble(const Unit &U,
                                          ArrayRef<Kernel *> Kernels,
                                          std::string &Text) {
  std::string Code = joinCode(Kernels);
  auto Run = [&] {
    return U.Tools.disassemble(Kernels.front()->Target.name(), Code)
        .moveInto(Text);
  };
  std::vector<unsigned> Refused;
  if (Error E =
          llvm::handleErrors(Run(), [&](std::unique_ptr<ToolFailure> Failed) {
            Refused = blankRefused(Code, Failed->result().Err);
            return Refused.empty() ? Error(std::move(Failed)) : Run();
          }))
    return E;
  return SassListing::read(Text, Kernels, Refused);
}

static bool needsReplays(const Unit &U, const KernelJob &Job) {
  return U.willReplay() && !Job.From->Made.Ptx.empty() &&
         (U.Options.Search ||
          llvm::any_of(llvm::enumerate(Job.Traced->Observations),
                       [&](auto Each) {
                         return Job.Traced->deservesReplays(Each.index()) ||
                                U.Options.Experiments ||
                                Each.value().Found.What == U.Options.Reduce;
                       }));
}

static void finish(KernelJob &Job) {
  if (Job.Traced) {
    for (Observation &O : Job.Traced->Observations)
      Job.Entry.Findings.push_back(std::move(O.Found));
    Job.DebugLog = std::move(Job.Traced->DebugLog);
    Job.Entry.Variants = std::move(Job.Traced->Variants);
    Job.Entry.Search = std::move(Job.Traced->Search);
    Job.Entry.Together = std::move(Job.Traced->Together);
  }
  Job.Traced.reset();
  *Job.Code = Kernel();
}

static void traceOne(const Unit &U, const UnitLaunches &Launches,
                     KernelJob &Job) {
  const Module &M = *Job.From;
  KernelHistory History{M.Ptx ? &*M.Ptx : nullptr,
                        M.History ? &*M.History : nullptr, &U.Sources,
                        U.Options.DebugTracers, Launches.Code};
  std::vector<std::string> Remarks;
  Launch Shape = Launches.launchOf(*Job.Code, Job.Entry, Remarks);
  if (Job.Code->Instructions.empty()) {
    Job.Entry = describeKernel(KernelFacts(*Job.Code, Shape), false);
  } else {
    Job.Traced = traceKernel(*Job.Code, History, Shape);
    std::vector<Question> Questions;
    for (StringRef Asked : U.Options.Explain)
      if (std::optional<Question> Q = findQuestion(*Job.Traced->Facts, Asked);
          Q && Job.Code->whyNotAnalysable().empty())
        Questions.push_back(std::move(*Q));
    Job.Traced->answer(Questions, /*InReplay=*/false);
    Job.Entry = describeKernel(*Job.Traced->Facts, U.Options.Timeline);
    describeHistory(*Job.Traced, Job.Entry);
  }
  llvm::append_range(Job.Entry.Remarks, Remarks);
  Job.Entry.Input = U.In.Name;
  Job.Entry.Stages = M.Stages;
  if (U.Run.Saved)
    U.Run.Saved->add(Job.Entry.Name, Job.Entry.CodeSha256, M.CubinBytes);
  if (!U.Options.SaveTemps.empty()) {
    llvm::raw_string_ostream OS(Job.Listing);
    printSass(*Job.Code, OS);
  }
  if (!Job.Traced || !needsReplays(U, Job))
    finish(Job);
}

static Error examineAll(const Unit &U, const UnitLaunches &Launches,
                        Batch Jobs) {
  std::vector<Batch> Batches = makeBatches(Jobs, U.Run.ThreadsEach);
  std::vector<std::string> Failures(Batches.size());
  U.Run.progress(
      text("analysing {0} of {1}", counted(Jobs.size(), "kernel"), U.In.Name));
  forEachIndex(Batches.size(), U.Run.ThreadsEach, [&](size_t Index) {
    Batch Part = Batches[Index];
    std::string Text;
    std::optional<SassListing> Listing;
    if (Error E = disassemble(U, kernelsOf(Part), Text).moveInto(Listing)) {
      std::string Why = toString(std::move(E));
      // The kernels of an unknown architecture are listed, as not analysed.
      if (Part.front().Code->Target.isKnown()) {
        Failures[Index] = Why;
        return;
      }
    }
    // One kernel's instructions at a time, so that their memory is used again.
    forEachIndex(Part.size(), Batches.size() == 1 ? U.Run.ThreadsEach : 1,
                 [&](size_t Job) {
                   if (Listing)
                     Listing->fill(*Part[Job].Code);
                   traceOne(U, Launches, Part[Job]);
                 });
  });
  for (const std::string &Failure : Failures)
    if (!Failure.empty())
      return llvm::createStringError(Failure);
  return Error::success();
}

static Error saveStages(const Unit &U, ArrayRef<KernelJob> Jobs) {
  if (U.Options.SaveTemps.empty())
    return Error::success();
  for (auto [Index, M] : llvm::enumerate(U.Modules)) {
    std::string Listing;
    for (const KernelJob &Job : Jobs)
      if (Job.From == &M)
        Listing += Job.Listing;
    std::string Number = Index ? text("{0}.", Index + 1) : "";
    for (auto [Suffix, Content] : {std::pair("ptx", StringRef(M.PtxText)),
                                   std::pair("cubin", StringRef(M.CubinBytes)),
                                   std::pair("sass", StringRef(Listing))})
      if (Error E = U.saveTemp(Number + Suffix, Content))
        return E;
  }
  return Error::success();
}

static Error replay(Unit &U, const UnitLaunches &Launches, Batch Jobs) {
  ExperimentOptions How;
  How.Budget = U.Options.Experiments;
  How.Jobs = U.Tools.jobs();
  How.Progress = U.Options.Progress;
  if (SavedVariants *Saved = U.Run.Saved)
    How.KeepCubin = [Saved](const Kernel &K, StringRef Cubin) {
      Saved->add(K.Name, K.codeSha256(), Cubin);
    };
  How.Search = U.Options.Search;
  How.LaunchOf = [&](const Kernel &K) {
    std::vector<std::string> Remarks;
    return Launches.launchOf(K, {K.Name, llvm::demangle(K.Name)}, Remarks);
  };
  if (How.Search && Jobs.front().From->Made.Ptx.empty())
    U.remark(render(search::NothingToVary()));
  llvm::MapVector<const Module *, std::vector<TracedKernel *>> ByModule;
  for (KernelJob &Job : Jobs)
    if (Job.Traced)
      ByModule[Job.From].push_back(&*Job.Traced);
  if (How.Budget != 0U || How.Search)
    for (auto &[M, Kernels] : ByModule)
      for (std::string &Remark : runExperiments(Kernels, M->Made, U.Tools, How))
        U.remark(std::move(Remark));
  if (!U.Options.Reduce)
    return Error::success();

  if (U.Modules.size() != 1 || U.Modules.front().Made.InputIR.empty())
    return failure("--reduce shrinks LLVM IR, which this input does not show; "
                   "give CUDA source for clang, MLIR or LLVM IR");
  const Module &M = U.Modules.front();
  return reduceFinding(ByModule[&M], *U.Options.Reduce, M.Made, U.Tools, How,
                       U.Options.ReduceInto);
}

Error driver::examineKernels(Unit &U) {
  std::vector<KernelJob> Jobs = chooseKernels(U);
  if (Jobs.empty())
    return Error::success();
  UnitLaunches Launches(U);
  if (Error E = examineAll(U, Launches, Jobs))
    return E;
  U.used(Tool::Nvdisasm);
  if (Error E = saveStages(U, Jobs))
    return E;
  if (Error E = replay(U, Launches, Jobs))
    return E;
  if (U.Options.WithRecipe)
    for (const Module &M : U.Modules)
      if (Error E = U.Options.WithRecipe(M.Made))
        return E;
  for (KernelJob &Job : Jobs) {
    finish(Job);
    if (U.Options.ShowIR)
      for (Finding &F : Job.Entry.Findings)
        showRun(Job.From->Made, U.Tools, Job.Entry.Name, F.Source, F.Cause);
    U.Diagnostics += Job.DebugLog;
    U.Result.Kernels.push_back(std::move(Job.Entry));
  }
  compareWithNvcc(U, Launches);
  return Error::success();
}
