// Compiles one kernel again with something changed, and traces the result.

#include "Replay.h"
#include "gestell/Binary/Cubin.h"
#include "gestell/Binary/Sass.h"
#include "gestell/Cost/Estimate.h"
#include "gestell/Provenance/LedgerText.h"
#include "gestell/Toolchain/Toolchain.h"
#include "gestell/Wording/Phrases.h"
#include "gestell/Wording/Replays.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/ThreadPool.h"

namespace gestell {

struct Replayer::Job {
  Request Asked;
  std::unique_ptr<Replay> Result = std::make_unique<Replay>();
  /// An earlier job with the same PTX, whose cubin serves this one too.
  const Job *Twin = nullptr;

  const Kernel &original() const { return *Asked.Of->Original->Code; }
  bool failed() const { return bool(Result->Problem); }
};

void Replay::fail(Message Why) {
  Ended = Outcome::Failed;
  Problem = std::move(Why);
}

void Replay::fail(Error E) {
  E = llvm::handleErrors(std::move(E),
                         [&](std::unique_ptr<ToolFailure> Tool) -> Error {
                           const ProcessResult &Run = Tool->result();
                           if (Run.Ended == ProcessResult::Ending::Exited)
                             return Error(std::move(Tool));
                           fail(replay::CompilerEnded(Run.ending()));
                           Transient = true;
                           if (Run.timedOut())
                             Ended = Outcome::TimedOut;
                           return Error::success();
                         });
  if (!E)
    return;
  // The tool's first error, without the path of a scratch file in front of it.
  std::string Said = toString(std::move(E));
  StringRef Text = Said;
  if (size_t At = Text.find("error"); At != StringRef::npos)
    Text = Text.drop_front(At).split(':').second;
  Text = Text.trim().split('\n').first;
  fail(Text.empty() ? replay::CompilerFailed() : replay::ToolSaid(Text));
}

const Replay *KernelReplays::baseline() const {
  auto Found = Done.find(Variant().key());
  return Found == Done.end() ? nullptr : Found->second.get();
}

void KernelReplays::forget(const Variant &Changes) {
  if (auto Found = Done.find(Changes.key());
      Found != Done.end() && !Found->second->wasTraced())
    Done.erase(Found);
}

static bool needsIR(const Variant &Changes) {
  return Changes.empty() || !Changes.settings().CompileFlags.empty();
}

/// An isolated kernel's IR is a shorter way to its PTX than the module's PTX.
bool Replayer::startsFromIR(const Request &R) {
  return !R.Changes.settings().needsFrontEnd() &&
         (needsIR(R.Changes) || R.Of->Alone);
}

bool Replayer::canRun(const Variant &Changes) const {
  if (CompileSettings Settings = Changes.settings(); Settings.needsFrontEnd())
    return (Settings.ByNvcc ? bool(Compile.FromNvcc)
                            : bool(Compile.FromSource)) &&
           Settings.CompileFlags.empty();
  return !(needsIR(Changes) ? Compile.InputIR : Compile.Ptx).empty();
}

void Replayer::inParallel(size_t Count, function_ref<void(size_t)> Work) const {
  if (Count == 1 || Options.Jobs <= 1)
    return void(llvm::for_each(llvm::seq(Count), Work));
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Options.Jobs));
  for (size_t Index = 0; Index != Count; ++Index)
    Pool.async([Work, Index] { Work(Index); });
  Pool.wait();
}

static constexpr const char *IsolatedIR = "kernel.bc";

static bool hasSeveralKernels(const PtxModule &Ptx) {
  return llvm::count_if(Ptx.Functions,
                        [](const PtxFunction &F) { return F.IsKernel; }) > 1;
}

void Replayer::isolate(KernelReplays &Of) const {
  assert(!Of.CompilesAlone && "the baseline must check the isolated IR");
  if (Compile.InputIR.empty() || !hasSeveralKernels(*Of.Original->History.Ptx))
    return;
  // Should this fail, replays start from the whole module, and say why if that
  // fails too.
  Of.Alone = llvm::expectedToOptional(ScratchFolder::create());
  if (!Of.Alone)
    return;
  std::vector<std::string> Args = Compile.CompileFlags;
  Args.insert(Args.end(),
              {"--only-kernel=" + Of.Original->Code->Name, "--extract", "-o",
               Of.Alone->path(IsolatedIR), "--", Compile.InputIR});
  if (errorToBool(Tools.runChecked(Tool::Compile, Args, Seconds).takeError()))
    Of.Alone.reset();
}

Expected<std::string> Replayer::compileToPtx(const Request &R) const {
  CompileSettings Settings = R.Changes.settings();
  if (Settings.ByNvcc)
    return Compile.FromNvcc(Settings.WithLines);
  if (Settings.needsFrontEnd())
    return Compile.FromSource({{}, Settings.SkippedMlirPasses});
  if (!startsFromIR(R))
    return Compile.Ptx;
  std::vector<std::string> Args = Compile.CompileFlags;
  llvm::append_range(Args, Settings.CompileFlags);
  bool Alone = R.Of->CompilesAlone.value_or(true);
  if (Alone)
    Args.push_back("--only-kernel=" + R.Of->Original->Code->Name);
  Args.insert(Args.end(),
              {"--", Alone && R.Of->Alone ? R.Of->Alone->path(IsolatedIR)
                                          : Compile.InputIR});
  Expected<ProcessResult> Run = Tools.runChecked(Tool::Compile, Args, Seconds);
  if (!Run)
    return Run.takeError();
  return std::move(Run->Out);
}

Expected<std::string> Replayer::toPtx(const Request &R) const {
  Expected<std::string> Ptx = compileToPtx(R);
  if (Ptx)
    for (auto Rewrite : R.Changes.settings().PtxRewrites)
      *Ptx = Rewrite(*Ptx);
  return Ptx;
}

Expected<std::string> Replayer::compileOnly(const Request &R) const {
  Expected<std::string> Ptx = toPtx(R);
  if (!Ptx)
    return Ptx;
  return withoutComments(splitAnnotatedPtx(*Ptx).first);
}

Error readPtx(Expected<std::string> Annotated, Replay &Into) {
  if (!Annotated)
    return Annotated.takeError();
  auto [Code, Trailer] = splitAnnotatedPtx(*Annotated);
  Into.Text = withoutComments(Code);
  if (Error E = parsePtx(Code).moveInto(Into.Ptx))
    return E;
  if (Trailer.empty())
    return Error::success();
  return readLedger(Trailer, PtxCommentPrefix).moveInto(Into.History);
}

/// nvcc and clang mangle the name of a static or anonymous kernel differently.
static std::string symbolFor(const std::string &Name, const PtxModule &Ptx) {
  if (!Ptx.function(Name))
    for (const PtxFunction &F : Ptx.Functions)
      if (F.IsKernel && llvm::demangle(F.Name) == llvm::demangle(Name))
        return F.Name.str();
  return Name;
}

Expected<Kernel> Replayer::assembleKernel(StringRef Text, const PtxModule &Ptx,
                                          const std::string &Name,
                                          ArrayRef<std::string> ExtraFlags,
                                          const SourceFiles *Sources) const {
  std::vector<std::string> Flags = Compile.PtxasFlags;
  llvm::append_range(Flags, ExtraFlags);
  bool IsRelocatable = llvm::any_of(Flags, [](StringRef Flag) {
    return Flag == "-c" || Flag.starts_with("--compile-only");
  });
  std::string Symbol = symbolFor(Name, Ptx);
  if (!IsRelocatable && hasSeveralKernels(Ptx))
    Flags.insert(Flags.end(), {"--entry", Symbol});
  Expected<Assembly> Assembled = Tools.assemble(Text, Flags, Seconds);
  if (!Assembled)
    return Assembled.takeError();
  Expected<Cubin> Binary = readCubin(Assembled->Cubin, Sources);
  if (!Binary)
    return Binary.takeError();
  applyPtxasMessages(Assembled->Messages, Binary->Kernels);
  auto Own = llvm::find_if(Binary->Kernels,
                           [&](const Kernel &K) { return K.Name == Symbol; });
  if (Own == Binary->Kernels.end())
    return failure("the kernel is gone");
  if (Options.KeepCubin)
    Options.KeepCubin(*Own, Assembled->Cubin);
  return std::move(*Own);
}

void Replayer::assemble(Job &J) const {
  Replay &R = *J.Result;
  if (Error E = assembleKernel(R.Text, *R.Ptx, J.original().Name,
                               J.Asked.Changes.settings().PtxasFlags,
                               J.Asked.Of->Original->History.Sources)
                    .moveInto(R.Code))
    J.Result->fail(std::move(E));
}

void Replayer::showProgress(StringRef Step, ArrayRef<Job *> Jobs,
                            size_t Index) const {
  if (Options.Progress)
    Options.Progress(text("{0} {1} of {2}: {3} {4}", Step, Index + 1,
                          Jobs.size(),
                          functionName(Jobs[Index]->original().Name),
                          render(Jobs[Index]->Asked.Changes.describe())));
}

/// Takes each job as far as its cubin.
void Replayer::build(ArrayRef<Job *> Jobs) const {
  inParallel(Jobs.size(), [&](size_t Index) {
    Job &J = *Jobs[Index];
    showProgress("replaying", Jobs, Index);
    if (Error E = readPtx(toPtx(J.Asked), *J.Result))
      J.Result->fail(std::move(E));
  });
  std::vector<Job *> Fresh;
  for (Job *J : Jobs) {
    if (J->failed())
      continue;
    auto Twin = llvm::find_if(Fresh, [&](const Job *Earlier) {
      return Earlier->Asked.Of == J->Asked.Of &&
             Earlier->Result->Text == J->Result->Text &&
             Earlier->Asked.Changes.settings().PtxasFlags ==
                 J->Asked.Changes.settings().PtxasFlags;
    });
    auto Baseline = J->Asked.Of->Done.find(Variant().key());
    if (Twin != Fresh.end())
      J->Twin = *Twin;
    else if (Baseline != J->Asked.Of->Done.end() &&
             !J->Asked.Changes.has(change::PtxasFlag) &&
             Baseline->second->Text == J->Result->Text)
      J->Result->Code = Baseline->second->Code;
    else
      Fresh.push_back(J);
  }
  inParallel(Fresh.size(), [&](size_t Index) {
    showProgress("assembling", Fresh, Index);
    assemble(*Fresh[Index]);
  });
  for (Job *J : Jobs)
    if (J->Twin) {
      J->Result->Code = J->Twin->Result->Code;
      J->Result->Ended = J->Twin->Result->Ended;
      J->Result->Problem = J->Twin->Result->Problem;
      J->Result->Transient = J->Twin->Result->Transient;
    }
}

/// The same code needs no disassembler; only its lines may differ.
static void copyInstructions(const Kernel &From, Kernel &To) {
  To.Instructions = From.Instructions;
  To.Storage = From.Storage;
  for (Instruction &I : To.Instructions) {
    auto After = To.Notes.PtxLines.upper_bound(I.Offset);
    if (I.PtxLine && After != To.Notes.PtxLines.begin())
      I.PtxLine = std::prev(After)->second;
    if (auto Next = To.Notes.Frames.upper_bound(I.Offset);
        Next != To.Notes.Frames.begin())
      I.Frames = std::prev(Next)->second;
  }
}

void Replayer::disassemble(ArrayRef<Job *> Jobs) const {
  std::vector<Job *> Changed;
  std::vector<Kernel *> Kernels;
  for (Job *J : Jobs) {
    Kernel &Own = J->Result->Code;
    auto Known = llvm::find_if(J->Asked.Of->Done, [&](const auto &Earlier) {
      return Earlier.second && !Earlier.second->Code.Instructions.empty() &&
             Earlier.second->Code.Code == Own.Code;
    });
    if (Own.Code == J->original().Code) {
      J->Result->Ended = Outcome::Unchanged;
      copyInstructions(J->original(), Own);
    } else if (Known != J->Asked.Of->Done.end()) {
      copyInstructions(Known->second->Code, Own);
    } else {
      Changed.push_back(J);
      Kernels.push_back(&Own);
    }
  }
  if (std::string Said = toString(disassemble(Kernels)); !Said.empty())
    for (Job *J : Changed)
      J->Result->fail(failure("{0}", Said));
}

Error Replayer::disassemble(ArrayRef<Kernel *> Kernels) const {
  if (Kernels.empty())
    return Error::success();
  Expected<std::string> Text =
      Tools.disassemble(Kernels.front()->Target.name(), joinCode(Kernels));
  Expected<SassListing> Listing =
      Text ? SassListing::read(*Text, Kernels) : Text.takeError();
  if (!Listing)
    return Listing.takeError();
  inParallel(Kernels.size(),
             [&](size_t Index) { Listing->fill(*Kernels[Index]); });
  return Error::success();
}

std::vector<const Replay *> Replayer::run(ArrayRef<Request> Batch) const {
  std::vector<Replay *> Results = compile(Batch);
  llvm::MapVector<Replay *, std::pair<Launch, ArrayRef<Question>>> Untraced;
  for (auto [Asked, Result] : llvm::zip_equal(Batch, Results))
    if (!Result->Problem && !Result->wasTraced() && !Asked.Changes.empty())
      // The two must do the very same work, for their times to compare.
      Untraced.insert({Result,
                       {estimateOf(*Asked.Of->Original->Facts).launch(),
                        Asked.Of->Original->Questions}});
  inParallel(Untraced.size(), [&](size_t Index) {
    const auto &[R, Given] = Untraced.begin()[ptrdiff_t(Index)];
    R->Traced = traceKernel(R->Code, R->Made, Given.first);
    R->Traced.answer(Given.second, /*InReplay=*/true);
  });
  return {Results.begin(), Results.end()};
}

std::vector<Replay *> Replayer::compile(ArrayRef<Request> Batch) const {
  std::deque<Job> Jobs, Baselines;
  for (const Request &R : Batch) {
    if (!R.Of->Done.try_emplace(R.Changes.key()).second)
      continue;
    Jobs.push_back({R});
    if (startsFromIR(R) && !R.Of->CompilesAlone) {
      R.Of->CompilesAlone = true;
      Baselines.push_back({{R.Of, {}}});
    }
  }
  std::vector<Job *> All;
  for (Job &J : llvm::concat<Job>(Baselines, Jobs))
    All.push_back(&J);
  build(All);

  // Dropping the other kernels can change what is inlined into this one.
  auto Differs = [](const Job &J) {
    return J.failed() || J.Result->Code.Code != J.original().Code;
  };
  for (Job &J : Baselines)
    J.Asked.Of->CompilesAlone = !Differs(J);
  llvm::erase_if(All, [&](const Job *J) {
    return !startsFromIR(J->Asked) || *J->Asked.Of->CompilesAlone ||
           J->Asked.Of->Done.count(Variant().key());
  });
  for (Job *J : All)
    *J = {J->Asked};
  build(All);
  for (Job &J : Baselines) {
    if (Differs(J))
      J.Asked.Of->Unfaithful = J.failed()
                                   ? replay::BaselineFailed(J.Result->Problem)
                                   : replay::BaselineDiffers();
    J.Asked.Of->Done[Variant().key()] = std::move(J.Result);
  }

  All.clear();
  for (Job &J : Jobs)
    if (startsFromIR(J.Asked) && J.Asked.Of->Unfaithful)
      J.Result->fail(J.Asked.Of->Unfaithful);
    else if (!J.failed())
      All.push_back(&J);
  disassemble(All);
  for (Job &J : Jobs) {
    Replay &R = *J.Result;
    const KernelHistory &First = J.Asked.Of->Original->History;
    // A replay of ptxas alone read the original's PTX, with no ledger on it.
    bool HasOwn =
        J.Asked.Changes.settings().needsFrontEnd() || startsFromIR(J.Asked);
    if (R.Ptx)
      R.Made = {&*R.Ptx,
                !HasOwn     ? First.Log
                : R.History ? &*R.History
                            : nullptr,
                First.Sources, /*Debug=*/false, First.Code};
    J.Asked.Of->Done[J.Asked.Changes.key()] = std::move(J.Result);
  }

  std::vector<Replay *> Results;
  for (const Request &R : Batch)
    Results.push_back(R.Of->Done[R.Changes.key()].get());
  return Results;
}

} // namespace gestell
