// What is done at each launch, and when the process ends.

#include "Recorder.h"
#include "Replayer.h"
#include <algorithm>
#include <fcntl.h>
#include <unistd.h>

namespace gestell::run {

/// Tables and counts that steer a kernel fit in this; its bulk data does not.
constexpr size_t SmallBufferBytes = 64 << 10;
constexpr size_t ArenaBytes = 4 << 20;
/// A kernel's first launch is often a small one, to warm up. A later one gets
/// the same close look if it has this many times the threads.
constexpr double GrowthFactor = 4;
/// So many launches of each shape are timed, however fast the program launches.
constexpr uint64_t AlwaysTimed = 4;

thread_local Recorder::ShapeRecord *Recorder::Counted;

Recorder::Recorder(std::filesystem::path Where, Settings What)
    : Folder(std::move(Where)), Asked(std::move(What)),
      Filter(Asked.KernelPattern) {
  // A process keeps its id across exec, so the id alone is no name.
  std::string Name =
      Folder / (std::to_string(getpid()) + "-XXXXXX" + JournalExtension);
  Journal = mkostemps(Name.data(), std::string_view(JournalExtension).size(),
                      O_APPEND | O_CLOEXEC);
}

void Recorder::write(const JournalEntry &Entry) const {
  // If this fails, the journal never says that it is finished, and gestell-run
  // reports that.
  std::string Line = toJson(Entry);
  [[maybe_unused]] ssize_t Written = ::write(Journal, Line.data(), Line.size());
}

Recorder::KernelRecord &Recorder::kernelNamed(const std::string &Name) {
  auto [Found, IsNew] = Kernels.try_emplace(Name);
  KernelRecord &Kernel = Found->second;
  if (!IsNew)
    return Kernel;
  Kernel.Name = Name;
  Kernel.IsWanted = Filter.matches(Name);
  std::string InSource = sourceName(Name);
  for (const Variant &Code : Asked.Variants)
    if (Kernel.IsWanted && sourceName(Code.Kernel) == InSource)
      Kernel.Variants.push_back(Code);
  return Kernel;
}

Recorder::ShapeRecord &Recorder::shapeOf(KernelRecord &Kernel,
                                         const CUlaunchConfig &Config) {
  std::array Key{Config.gridDimX,      Config.gridDimY,  Config.gridDimZ,
                 Config.blockDimX,     Config.blockDimY, Config.blockDimZ,
                 Config.sharedMemBytes};
  auto [Found, IsNew] = Kernel.Shapes.try_emplace(Key);
  if (IsNew)
    Found->second.Launched.Shape = {Kernel.Name,
                                    {Key[0], Key[1], Key[2]},
                                    {Key[3], Key[4], Key[5]},
                                    Key[6]};
  return Found->second;
}

void Recorder::describeDevice() {
  CUdevice Gpu = 0;
  char Name[256] = "";
  int Major = 0, Minor = 0;
  if (KnowsDevice || cuCtxGetDevice(&Gpu))
    return;
  KnowsDevice = true;
  cuDeviceGetName(Name, sizeof(Name), Gpu);
  cuDeviceGetAttribute(&Major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                       Gpu);
  cuDeviceGetAttribute(&Minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                       Gpu);
  write({Device{Name, "sm_" + std::to_string(Major * 10 + Minor)}});
}

/// The copy is queued just ahead of the launch, and read when the process ends.
/// Waiting for it here could deadlock a program whose kernels wait for the
/// host.
std::string_view Recorder::keepContents(const Allocation &Memory,
                                        CUstream Stream) {
  if (Memory.Bytes > std::min(SmallBufferBytes, ArenaBytes - ArenaUsed) ||
      Memory.Kind == MemoryKind::Host)
    return {};
  if (ContentsArena.empty()) {
    ContentsArena.resize(ArenaBytes);
    cuMemHostRegister(ContentsArena.data(), ArenaBytes,
                      CU_MEMHOSTREGISTER_PORTABLE);
  }
  char *Copy = &ContentsArena[ArenaUsed];
  if (cuMemcpyAsync(addressOf(Copy), Memory.Address, Memory.Bytes, Stream))
    return {};
  ArenaUsed += Memory.Bytes;
  return {Copy, Memory.Bytes};
}

void Recorder::describe(const LaunchCall &Call, bool KeepContents,
                        ShapeRecord &Record) {
  std::vector<std::string> Arguments = Call.arguments();
  Launch &Launched = Record.Launched;
  Launched.Params.emplace();
  for (const std::string &Bytes : Arguments)
    Launched.Params->push_back(toHex(Bytes.data(), Bytes.size()));

  std::map<CUdeviceptr, Allocation> Buffers;
  for (CUdeviceptr Pointer : possiblePointers(Arguments))
    if (std::optional<Allocation> Memory = Program.allocationAt(Pointer))
      Buffers[Memory->Address] = *Memory;
  Launched.Buffers.clear();
  for (const auto &[Address, Memory] : Buffers) {
    Launched.Buffers.push_back({Address, Memory.Bytes});
    if (KeepContents)
      Record.Contents.push_back(keepContents(Memory, Call.Config.hStream));
  }
}

void Recorder::replay(const LaunchCall &Call,
                      const std::vector<Variant> &Variants, Launch &Record) {
  DriverLock.unlock_shared();
  if (DriverLock.try_lock_for(std::chrono::milliseconds(
          static_cast<int64_t>(Asked.TimeoutSeconds * 1000)))) {
    Timer.pause();
    if (auto Failed = replayLaunch(Call, Variants, Program, Asked, Record)) {
      // gestell-run starts the program again, and leaves that code out.
      (void)writeFile(Folder / FailureFile, toJson(*Failed));
      _exit(EXIT_FAILURE);
    }
    DriverLock.unlock();
  } else {
    Record.Skipped = {"busy", "another thread stayed in the driver for too "
                              "long; raise --timeout"};
  }
  DriverLock.lock_shared();
}

void Recorder::beforeLaunch(const LaunchCall &Call, const char *Name) {
  std::unique_lock Guard(Lock);
  if (HandlesAreStale.exchange(false))
    KernelByHandle.clear();
  KernelRecord *&Known = KernelByHandle[Call.Handle];
  if (!Known)
    Known = &kernelNamed(Name);
  KernelRecord &Kernel = *Known;
  ShapeRecord &Record = shapeOf(Kernel, Call.Config);
  Launch &Launched = Record.Launched;

  // A captured launch is counted each time that its graph runs.
  bool IsCaptured = Program.isCapturing() && Call.isCaptured();
  Counted = IsCaptured ? nullptr : &Record;
  Launched.Count += !IsCaptured;
  bool Insist = IsCaptured || Launched.Count <= AlwaysTimed;
  describeDevice();

  if (++Kernel.Launches > Asked.SkipLaunches && Kernel.IsWanted &&
      !Record.IsSettled) {
    double Threads = 1;
    for (int Axis = 0; Axis < 3; ++Axis)
      Threads *= 1.0 * Launched.Shape.Grid[Axis] * Launched.Shape.Block[Axis];
    bool LookClosely =
        !IsCaptured && Threads >= Kernel.MostThreads * GrowthFactor;
    Record.IsSettled = !IsCaptured;
    describe(Call, LookClosely, Record);
    if (LookClosely)
      Kernel.MostThreads = Threads;
    if (LookClosely && !Kernel.Variants.empty()) {
      // Other threads must be able to finish their launches meanwhile.
      Launch Result{Launched.Shape};
      Guard.unlock();
      replay(Call, Kernel.Variants, Result);
      Guard.lock();
      Launched.Replayed = std::move(Result.Replayed);
      Launched.Skipped = std::move(Result.Skipped);
      Insist = true;
    }
    // In case the process ends without its exit handlers.
    if (LookClosely) {
      Launch SoFar = Launched;
      SoFar.Count = 0;
      write({std::nullopt, std::move(SoFar)});
    }
  }
  Guard.unlock();
  Timer.beforeLaunch(Insist);
}

void Recorder::launchFailed() {
  std::lock_guard Guard(Lock);
  if (ShapeRecord *Record = std::exchange(Counted, nullptr))
    --Record->Launched.Count;
}

void Recorder::moduleUnloaded() { HandlesAreStale = true; }

void Recorder::finish() {
  std::map<LaunchShape, KernelTimes> Times = Timer.finish();
  std::lock_guard Guard(Lock);
  for (const auto &[Shape, Sum] : Times) {
    const auto &[Name, Grid, Block, Shared] = Shape;
    KernelRecord &Kernel = kernelNamed(Name);
    Launch &Launched = shapeOf(Kernel, {Grid[0], Grid[1], Grid[2], Block[0],
                                        Block[1], Block[2], Shared})
                           .Launched;
    if (Sum.InGraphs && !Launched.Count && !Kernel.Variants.empty())
      Launched.Skipped = {"graph", "it runs only as a node of a graph"};
    Launched.Count += Sum.InGraphs;
    if (Sum.Timed)
      Launched.Us = Sum.Nanoseconds / 1000.0 / Sum.Timed;
  }
  for (auto &[Name, Kernel] : Kernels)
    for (auto &[Key, Record] : Kernel.Shapes) {
      // If the launch was timed, it ended, and so did the copies before it.
      for (size_t I = 0; I < Record.Contents.size() && Record.Launched.Us; ++I)
        Record.Launched.Buffers[I].Contents =
            toHex(Record.Contents[I].data(), Record.Contents[I].size());
      if (Record.Launched.Count)
        write({std::nullopt, Record.Launched});
    }
  JournalEntry Last;
  Last.Finished = true;
  write(Last);
}

} // namespace gestell::run
