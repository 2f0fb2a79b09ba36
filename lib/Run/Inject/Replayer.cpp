// Times each variant from the same memory, and compares what it leaves there.

#include "Replayer.h"
#include "RelativeError.h"
#include "Snapshot.h"
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fcntl.h>
#include <limits>
#include <memory>
#include <unistd.h>

namespace gestell::run {
namespace {

/// A time is the least of several runs. The first may pay for loading the code,
/// and long kernels need no more than two.
constexpr unsigned FewestRuns = 2, MostRuns = 7;
constexpr double EnoughUs = 30'000;
/// About 20 ms, in which an idle GPU raises its clock.
constexpr uint64_t WarmUpCycles = 30'000'000;
/// A variant hangs if it takes this many times as long as the program's own
/// code, and more than a second. Heavy spilling costs up to about 30 times.
constexpr double HangFactor = 100, LeastHangSeconds = 1;

/// Code that is ready to launch: the program's own, or a variant's.
struct LoadedCode {
  LoadedCode() = default;
  LoadedCode(const LoadedCode &) = delete;
  ~LoadedCode() {
    if (Module)
      cuModuleUnload(Module);
  }

  CUmodule Module = nullptr;
  CUfunction Function = nullptr;
  /// A variant has variables of its own. Those that stand for one of the
  /// program's go with its index, and the rest with their first contents.
  std::vector<std::pair<CUdeviceptr, size_t>> Twins;
  std::vector<std::pair<CUdeviceptr, std::string>> Others;
};

struct Runs {
  double Us = std::numeric_limits<double>::infinity();
  /// Of the first run that was not as expected.
  Agreement Result;
  bool SomeAsExpected = false;
  std::optional<Reason> Failure;
};

/// Keeps the replays of a kernel that calls printf out of the program's output.
class SilencedOutput {
public:
  SilencedOutput() {
    std::fflush(stdout);
    Original = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    int Nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(Nowhere, STDOUT_FILENO);
    close(Nowhere);
  }
  SilencedOutput(const SilencedOutput &) = delete;
  ~SilencedOutput() {
    std::fflush(stdout);
    dup2(Original, STDOUT_FILENO);
    close(Original);
  }

private:
  int Original;
};

class Replayer {
public:
  Replayer(const LaunchCall &Call, const ProgramState &Program,
           const Settings &Asked, const std::string &Kernel)
      : Call(Call), Program(Program), Asked(Asked), Kernel(Kernel),
        Symbols(Program.symbolsBeside(Kernel)), Memory(Stream) {}

  std::optional<Reason> saveMemory();
  std::optional<Reason> measure(std::vector<Variant> Variants, Replay &Out);
  void restoreMemory();

  std::optional<FailedCode> Lost;

private:
  std::optional<Reason> earlierFailure(const std::string &CodeSha256) const;
  std::optional<Reason> load(const Variant &Source, LoadedCode &Code);
  std::optional<Reason> runOnce(const LoadedCode &Code,
                                const std::string &CodeSha256, double &Us);
  Runs run(const LoadedCode &Code, const std::string &CodeSha256,
           bool SetsExpectation);
  Reason streamError() const;

  const LaunchCall &Call;
  const ProgramState &Program;
  const Settings &Asked;
  const std::string &Kernel;
  CubinSymbols Symbols;
  ReplayStream Stream;
  Snapshot Memory;
  LoadedCode Own;
  std::vector<MemoryRange> Variables;
  /// Their indices, by source name.
  std::map<std::string, size_t> VariableNamed;
  double TimeoutSeconds = 0;
  std::optional<SilencedOutput> Silence;
};

Reason Replayer::streamError() const {
  if (Stream.status() == CUDA_ERROR_OUT_OF_MEMORY)
    return {"no-room", "the GPU has no room for a copy of the program's memory "
                       "and of the kernel's results"};
  return {"driver", "the driver reports: " + describe(Stream.status())};
}

std::optional<Reason>
Replayer::earlierFailure(const std::string &CodeSha256) const {
  for (const FailedCode &Failed : Asked.Failed)
    if (Failed.Kernel == Kernel && Failed.CodeSha256 == CodeSha256)
      return Failed.Why;
  return std::nullopt;
}

std::optional<Reason> Replayer::saveMemory() {
  if (std::optional<Reason> Why = earlierFailure(""))
    return Reason{Why->Code, "the program's own code failed when it ran "
                             "alone: " +
                                 Why->Text};
  Stream.start(Asked.TimeoutSeconds);
  if (Stream.status() == CUDA_ERROR_NOT_READY)
    return Reason{"busy", "the program's earlier work did not end in time; "
                          "raise --timeout"};
  Own.Function = Call.function();
  CUmodule Home = nullptr;
  cuFuncGetModule(&Home, Own.Function);
  for (const std::string &Name : Symbols.Variables) {
    MemoryRange Range;
    if (cuModuleGetGlobal(&Range.Address, &Range.Bytes, Home, Name.c_str()))
      continue;
    if (!isCompilerMade(Name))
      VariableNamed[sourceName(Name)] = Variables.size();
    Variables.push_back(Range);
  }
  std::optional<Reason> Obstacle =
      Memory.save(Program, Call.arguments(), Variables);
  return Stream.status() ? streamError() : Obstacle;
}

std::optional<Reason> Replayer::load(const Variant &Source, LoadedCode &Code) {
  if (std::optional<Reason> Why = earlierFailure(Source.CodeSha256))
    return Why;
  std::string Cubin;
  if (Problem Error = readFile(Source.Cubin, Cubin))
    return Reason{"load", *Error};
  std::optional<CubinSymbols> Defined = readSymbols(Cubin);
  if (!Defined)
    return Reason{"load", Source.Cubin + " is not a cubin"};
  CUresult Status = cuModuleLoadData(&Code.Module, Cubin.data());
  if (!Status)
    Status =
        cuModuleGetFunction(&Code.Function, Code.Module, Source.Kernel.c_str());
  if (Status)
    return Reason{"load", "it cannot be loaded: " + describe(Status)};
  if (parameterLayout(Code.Function) != parameterLayout(Own.Function))
    return Reason{"parameters", "its parameters are not those of the "
                                "program's kernel; rebuild the program"};

  // The program may have set these. The driver refuses those that the code
  // fixes itself, and any that matters then fails the launch.
  for (CUfunction_attribute Attribute :
       {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH}) {
    int Wanted = 0, Present = 0;
    cuFuncGetAttribute(&Wanted, Attribute, Own.Function);
    cuFuncGetAttribute(&Present, Attribute, Code.Function);
    if (Wanted != Present)
      cuFuncSetAttribute(Code.Function, Attribute, Wanted);
  }

  for (const std::string &Name : Defined->Variables) {
    MemoryRange Range;
    if (cuModuleGetGlobal(&Range.Address, &Range.Bytes, Code.Module,
                          Name.c_str()))
      continue;
    auto Twin = VariableNamed.find(sourceName(Name));
    if (Twin == VariableNamed.end())
      Code.Others.emplace_back(Range.Address, Stream.download(Range));
    else if (Variables[Twin->second].Bytes == Range.Bytes)
      Code.Twins.emplace_back(Range.Address, Twin->second);
    else
      return Reason{"parameters", "its variable " + Twin->first +
                                      " has another size than the program's; "
                                      "rebuild the program"};
  }
  if (Defined->Imports.count("vprintf") && !Silence)
    Silence.emplace();
  return std::nullopt;
}

std::optional<Reason> Replayer::runOnce(const LoadedCode &Code,
                                        const std::string &CodeSha256,
                                        double &Us) {
  for (const auto &[Address, Contents] : Code.Others)
    Stream.copy(Address, addressOf(Contents.data()), Contents.size());
  for (auto [Address, Index] : Code.Twins) {
    MemoryRange Saved = Memory.savedVariable(Index);
    Stream.copy(Address, Saved.Address, Saved.Bytes);
  }
  Memory.restore();
  Stream.synchronize();
  Stream.startClock();
  if (Stream.status())
    return streamError();
  if (CUresult Status = Call.repeat(Code.Function, Stream.handle()))
    return Reason{"launch", "it cannot be launched: " + describe(Status)};
  Us = Stream.stopClock(TimeoutSeconds);
  if (Stream.status()) {
    Reason Why{"fault", "it faulted: " + describe(Stream.status())};
    if (Stream.status() == CUDA_ERROR_NOT_READY)
      Why = {"hang", "it did not end in " +
                         std::to_string(std::lround(TimeoutSeconds * 1000)) +
                         " ms"};
    Lost = {Kernel, CodeSha256, Why};
    return Why;
  }
  // Results are compared in the program's variables. The kernel may also have
  // written those directly, through a pointer.
  for (auto [Address, Index] : Code.Twins)
    Stream.copyChanges(Variables[Index].Address, Address,
                       Memory.savedVariable(Index));
  return std::nullopt;
}

Runs Replayer::run(const LoadedCode &Code, const std::string &CodeSha256,
                   bool SetsExpectation) {
  Runs All;
  double Spent = 0;
  for (unsigned Run = 0;
       Run < MostRuns && (Run < FewestRuns || Spent < EnoughUs); ++Run) {
    double Us = 0;
    if ((All.Failure = runOnce(Code, CodeSha256, Us)))
      return All;
    All.Us = std::min(All.Us, Us);
    Spent += Us;
    if (SetsExpectation && Run == 0)
      Memory.expectCurrent();
    else if (Memory.isAsExpected())
      All.SomeAsExpected = true;
    else if (All.Result.Identical)
      All.Result = Memory.compare();
  }
  if (Stream.status())
    All.Failure = streamError();
  return All;
}

std::optional<Reason> Replayer::measure(std::vector<Variant> Variants,
                                        Replay &Out) {
  if (Symbols.Imports.count("vprintf"))
    Silence.emplace();
  // The program's own code goes first. If that fails alone, as when it waits
  // for the host, no variant is to blame.
  TimeoutSeconds = Asked.TimeoutSeconds;
  Stream.spin(WarmUpCycles);
  double FirstUs = 0;
  if (std::optional<Reason> Why = runOnce(Own, "", FirstUs))
    return Why;
  TimeoutSeconds = std::max(LeastHangSeconds, FirstUs * 1e-6 * HangFactor);

  std::stable_partition(Variants.begin(), Variants.end(),
                        [](const Variant &Source) { return Source.IsBase; });
  bool HasExpectation = false;
  std::vector<Runs> Measured;
  for (const Variant &Source : Variants) {
    if (!Source.IsBase && !HasExpectation) {
      if (!Measured.empty())
        return Reason{"base", "the base did not run: " +
                                  Measured.front().Failure->Text};
      // With no base, the program's own code sets the expectation.
      Runs First = run(Own, "", /*SetsExpectation=*/true);
      if (First.Failure)
        return First.Failure;
      Out.Repeat = First.Result;
      HasExpectation = true;
    }
    auto Code = std::make_unique<LoadedCode>();
    Runs &Result = Measured.emplace_back();
    if (!(Result.Failure = load(Source, *Code)))
      Result = run(*Code, Source.CodeSha256, !HasExpectation);
    if (Lost)
      Code->Module = nullptr; // Unloading would wait for a kernel that hangs.
    if (Stream.status())
      return streamError();
    if (!HasExpectation && !Result.Failure) {
      Out.Repeat = std::exchange(Result.Result, {});
      HasExpectation = true;
    }
  }
  if (!HasExpectation)
    return Reason{"base",
                  "the base did not run: " + Measured.front().Failure->Text};

  Runs Original = run(Own, "", /*SetsExpectation=*/false);
  if (Original.Failure)
    return Original.Failure;
  Out.ProgramUs = Original.Us;
  Out.Program = Original.Result;

  // Code that is right only some of the time shows a race, even if the base
  // never lost it.
  Measured.push_back(Original);
  for (const Runs &Result : Measured)
    if (Out.Repeat.Identical && Result.SomeAsExpected)
      Out.Repeat = Result.Result;

  for (size_t I = 0; I < Variants.size(); ++I) {
    VariantResult &Result = Out.Variants.emplace_back();
    Result.CodeSha256 = Variants[I].CodeSha256;
    if ((Result.Failure = Measured[I].Failure))
      continue;
    auto [Identical, MaxError] = Measured[I].Result;
    Result.Us = Measured[I].Us;
    Result.MaxError = MaxError;
    if (Identical || (Variants[I].MayChangeRounding && MaxError &&
                      *MaxError <= RoundingTolerance))
      Result.SameResult = true;
    else if (Out.Repeat.Identical)
      Result.SameResult = false;
  }
  return std::nullopt;
}

void Replayer::restoreMemory() {
  Stream.clearError();
  Memory.restore();
  Stream.synchronize();
  // This empties printf's buffer while the output is still silenced.
  cuCtxSynchronize();
  if (Stream.status())
    Lost = {Kernel,
            "",
            {"driver",
             "its memory could not be restored: " + describe(Stream.status())}};
}

} // namespace

std::optional<FailedCode> replayLaunch(const LaunchCall &Call,
                                       const std::vector<Variant> &Variants,
                                       const ProgramState &Program,
                                       const Settings &Asked, Launch &Record) {
  if ((Record.Skipped = Program.obstacle()))
    return std::nullopt;
  auto Session =
      std::make_unique<Replayer>(Call, Program, Asked, Record.Shape.Kernel);
  if ((Record.Skipped = Session->saveMemory()))
    return std::nullopt;
  Replay Result;
  if (!(Record.Skipped = Session->measure(Variants, Result)))
    Record.Replayed = std::move(Result);
  if (!Session->Lost)
    Session->restoreMemory();
  // Freeing anything would wait for a kernel that hangs.
  return Session->Lost ? Session.release()->Lost : std::nullopt;
}

} // namespace gestell::run
