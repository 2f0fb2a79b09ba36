// Chooses the memory to save, saves it, and compares results with it.
//
// All device and managed memory is saved, because a kernel can reach any of it
// through a pointer that is stored, offset or packed. That is safe, as the
// program's other threads are held at their next driver call.
//
// Nothing holds the host's threads from writing to page-locked memory, or
// another process from writing to what it shares, and restoring those could
// undo such a write. They count only if something points to them, as in a
// conservative garbage collector. Host memory is then saved; shared memory
// rules the replay out.

#include "Snapshot.h"
#include "LaunchCall.h"
#include "RelativeError.h"
#include <algorithm>
#include <sys/mman.h>
#include <unistd.h>

namespace gestell::run {

static bool isOnAnotherDevice(const Allocation &Memory) {
  CUdevice Current = 0;
  int Home = 0;
  return Memory.Kind == MemoryKind::Device && !cuCtxGetDevice(&Current) &&
         !cuPointerGetAttribute(&Home, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                Memory.Address) &&
         Home != Current;
}

/// Some systems let a kernel use memory from malloc, whose extent is unknown.
static bool isUsablePageableMemory(CUdeviceptr Pointer) {
  CUdevice Current = 0;
  int Usable = 0;
  cuCtxGetDevice(&Current);
  cuDeviceGetAttribute(&Usable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
                       Current);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void *Page = reinterpret_cast<void *>(Pointer - Pointer % getpagesize());
  unsigned char Resident = 0;
  return Usable && mincore(Page, 1, &Resident) == 0 && (Resident & 1);
}

std::optional<Reason>
Snapshot::findReachable(const ProgramState &Program,
                        const std::vector<CUdeviceptr> &Pointers) {
  std::map<CUdeviceptr, Allocation> All;
  // What was allocated for a graph has no memory until the graph runs.
  for (const Allocation &Memory : Program.allocations())
    if (queryAllocation(Memory.Address))
      All[Memory.Address] = Memory;
  for (CUdeviceptr Pointer : Pointers)
    if (std::optional<Allocation> Memory = Program.allocationAt(Pointer))
      All[Memory->Address] = *Memory;

  std::vector<Allocation> Outside;
  size_t ManagedBytes = 0;
  for (auto &[Address, Memory] : All) {
    if (isOnAnotherDevice(Memory))
      Memory.Kind = MemoryKind::Shared;
    if (Memory.Kind == MemoryKind::Host || Memory.Kind == MemoryKind::Shared)
      Outside.push_back(Memory);
    else
      Live.push_back({Address, Memory.Bytes});
    if (Memory.Kind == MemoryKind::Managed)
      ManagedBytes += Memory.Bytes;
  }

  // Reading managed memory moves it to the GPU, where it must fit too.
  size_t Needed = ManagedBytes, Free = 0, Total = 0;
  for (const MemoryRange &Range : Live)
    Needed += Range.Bytes;
  cuMemGetInfo(&Free, &Total);
  if (Needed > Free)
    return Reason{"no-room", "saving the program's memory takes " +
                                 std::to_string(Needed >> 20) +
                                 " MiB, and the GPU has " +
                                 std::to_string(Free >> 20) + " MiB free"};

  std::vector<MemoryRange> Unscanned = Live;
  do {
    std::vector<MemoryRange> Targets;
    for (const Allocation &Memory : Outside)
      Targets.push_back({Memory.Address, Memory.Bytes});
    std::vector<bool> Reached = Stream.pointedTo(Targets, Unscanned);
    Unscanned.clear();
    for (size_t I = Outside.size(); I--;) {
      auto IsInside = [&](CUdeviceptr P) { return Outside[I].contains(P); };
      if (!Reached[I] &&
          std::none_of(Pointers.begin(), Pointers.end(), IsInside))
        continue;
      if (Outside[I].Kind == MemoryKind::Shared)
        return Reason{"shared-memory",
                      "the kernel can reach memory that another process, "
                      "device or API may be using"};
      Live.push_back(Targets[I]);
      Unscanned.push_back(Targets[I]);
      Outside.erase(Outside.begin() + I);
    }
  } while (!Unscanned.empty());
  return std::nullopt;
}

std::optional<Reason>
Snapshot::save(const ProgramState &Program,
               const std::vector<std::string> &Arguments,
               const std::vector<MemoryRange> &Variables) {
  // A struct often carries pointers that only the host uses, so only a whole
  // argument counts here.
  for (const std::string &Argument : Arguments)
    if (Argument.size() == sizeof(CUdeviceptr))
      if (CUdeviceptr Pointer = possiblePointers({Argument}).front();
          !Program.allocationAt(Pointer) && isUsablePageableMemory(Pointer))
        return Reason{"pageable-memory",
                      "an argument points to host memory that CUDA did not "
                      "allocate, so its size is not known"};

  Live = Variables;
  if (auto Obstacle = findReachable(Program, possiblePointers(Arguments)))
    return Obstacle;
  Saved.resize(Live.size());
  copyOut(std::vector<bool>(Live.size(), true), Saved);
  Stream.synchronize();
  return std::nullopt;
}

void Snapshot::copyOut(const std::vector<bool> &Chosen,
                       std::vector<CUdeviceptr> &Copies) {
  // As cuMemAlloc aligns, so that copies and comparisons run at full speed.
  auto Padded = [](size_t Bytes) { return (Bytes + 255) / 256 * 256; };
  size_t Total = 0;
  for (size_t I = 0; I < Live.size(); ++I)
    Total += Chosen[I] ? Padded(Live[I].Bytes) : 0;
  CUdeviceptr Next = Stream.allocate(Total);
  for (size_t I = 0; I < Live.size(); ++I)
    if (Chosen[I]) {
      Copies[I] = Next;
      Stream.copy(Next, Live[I].Address, Live[I].Bytes);
      Next += Padded(Live[I].Bytes);
    }
}

void Snapshot::restore() {
  for (size_t I = 0; I < Live.size(); ++I)
    Stream.copy(Live[I].Address, Saved[I], Live[I].Bytes);
}

void Snapshot::expectCurrent() {
  Expected = Saved;
  copyOut(Stream.differences(Live, Saved), Expected);
}

bool Snapshot::isAsExpected() {
  std::vector<bool> Differs = Stream.differences(Live, Expected);
  return std::find(Differs.begin(), Differs.end(), true) == Differs.end();
}

Agreement Snapshot::compare() {
  std::vector<bool> Differs = Stream.differences(Live, Expected);
  Agreement Found;
  for (size_t I = 0; I < Live.size(); ++I) {
    if (!Differs[I])
      continue;
    std::optional<double> Error =
        maxRelativeError(Stream.download({Expected[I], Live[I].Bytes}),
                         Stream.download(Live[I]));
    if (!Error)
      return {false, std::nullopt};
    Found = {false, std::max(*Error, Found.MaxError.value_or(0))};
  }
  return Found;
}

} // namespace gestell::run
