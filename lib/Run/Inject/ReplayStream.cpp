// Copies, compares and times on the GPU.

#include "ReplayStream.h"
#include <algorithm>
#include <cassert>
#include <chrono>
#include <thread>

// The PTX of Kernels.cu.
asm(".pushsection .rodata\n"
    "GestellKernelsPtx: .incbin \"Kernels.ptx\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char GestellKernelsPtx[];

namespace gestell::run {

ReplayStream::ReplayStream() {
  call(cuStreamCreate, &Stream, CU_STREAM_NON_BLOCKING);
  call(cuEventCreate, &Start, CU_EVENT_DEFAULT);
  call(cuEventCreate, &End, CU_EVENT_DEFAULT);
}

ReplayStream::~ReplayStream() {
  for (CUdeviceptr Memory : Allocated)
    cuMemFree(Memory);
  if (Helpers)
    cuModuleUnload(Helpers);
  for (CUevent Event : {Start, End})
    if (Event)
      cuEventDestroy(Event);
  if (Stream)
    cuStreamDestroy(Stream);
}

void ReplayStream::waitForEnd(double TimeoutSeconds) {
  using namespace std::chrono;
  auto Deadline = steady_clock::now() + duration<double>(TimeoutSeconds);
  if (Status != CUDA_SUCCESS)
    return;
  while ((Status = cuEventQuery(End)) == CUDA_ERROR_NOT_READY &&
         steady_clock::now() < Deadline)
    std::this_thread::sleep_for(50us);
}

void ReplayStream::start(double TimeoutSeconds) {
  CUcontext Context = nullptr;
  call(cuCtxGetCurrent, &Context);
  call(cuCtxRecordEvent, Context, End);
  waitForEnd(TimeoutSeconds);
  // This prints what the program's kernels have left in printf's buffer.
  call(cuCtxSynchronize);
  call(cuModuleLoadData, &Helpers, GestellKernelsPtx);
}

void ReplayStream::synchronize() { call(cuStreamSynchronize, Stream); }

template <class... Args>
void ReplayStream::launch(const char *Kernel, size_t Threads, Args... As) {
  // Enough blocks to fill any GPU; the kernels stride over the rest.
  constexpr size_t BlockSize = 256, MostBlocks = 4096;
  unsigned Block = std::clamp<size_t>(Threads, 1, BlockSize);
  unsigned Grid = std::clamp<size_t>(Threads / BlockSize, 1, MostBlocks);
  void *Params[] = {&As...};
  CUfunction Function = nullptr;
  call(cuModuleGetFunction, &Function, Helpers, Kernel);
  call(cuLaunchKernel, Function, Grid, 1, 1, Block, 1, 1, 0, Stream, &Params[0],
       nullptr);
}

CUdeviceptr ReplayStream::allocate(size_t Bytes) {
  CUdeviceptr Memory = 0;
  call(cuMemAlloc, &Memory, std::max<size_t>(Bytes, 1));
  if (Memory)
    Allocated.push_back(Memory);
  return Memory;
}

void ReplayStream::copy(CUdeviceptr To, CUdeviceptr From, size_t Bytes) {
  call(cuMemcpyAsync, To, From, Bytes, Stream);
}

std::string ReplayStream::download(MemoryRange From) {
  std::string Bytes(From.Bytes, '\0');
  copy(addressOf(Bytes.data()), From.Address, From.Bytes);
  synchronize();
  return Bytes;
}

void ReplayStream::copyChanges(CUdeviceptr To, CUdeviceptr From,
                               MemoryRange Before) {
  launch("copyChanges", Before.Bytes, To, From, Before.Address, Before.Bytes);
}

CUdeviceptr ReplayStream::zeroedFlags(size_t Count) {
  if (Flags.Bytes <= Count)
    Flags = {allocate(Count + 1), Count + 1};
  call(cuMemsetD8Async, Flags.Address, 0, Flags.Bytes, Stream);
  return Flags.Address;
}

std::vector<bool> ReplayStream::readFlags(size_t Count) {
  std::string Bytes = download({Flags.Address, Count + 1});
  return {Bytes.begin(), Bytes.end() - 1};
}

std::vector<bool>
ReplayStream::differences(const std::vector<MemoryRange> &Ranges,
                          const std::vector<CUdeviceptr> &Others) {
  assert(Ranges.size() == Others.size() && "one address for each range");
  CUdeviceptr Flag = zeroedFlags(Ranges.size());
  for (size_t I = 0; I < Ranges.size(); ++I)
    launch("flagDifference", Ranges[I].Bytes / sizeof(uint64_t),
           Ranges[I].Address, Others[I], Ranges[I].Bytes, Flag + I);
  return readFlags(Ranges.size());
}

std::vector<bool>
ReplayStream::pointedTo(const std::vector<MemoryRange> &Targets,
                        const std::vector<MemoryRange> &Sources) {
  if (Targets.empty())
    return {};
  constexpr size_t WordBytes = sizeof(CUdeviceptr);
  std::vector<CUdeviceptr> Bounds;
  for (auto [Address, Bytes] : Targets)
    Bounds.insert(Bounds.end(), {Address, Address + Bytes});
  CUdeviceptr Table = allocate(Bounds.size() * WordBytes);
  copy(Table, addressOf(Bounds.data()), Bounds.size() * WordBytes);
  CUdeviceptr Flag = zeroedFlags(Targets.size());
  for (auto [Address, Bytes] : Sources) {
    size_t Padding = std::min<size_t>(-Address % WordBytes, Bytes);
    size_t Words = (Bytes - Padding) / WordBytes;
    launch("flagPointers", Words, Address + Padding, Words, Table,
           Targets.size(), Flag);
  }
  return readFlags(Targets.size());
}

void ReplayStream::spin(uint64_t Cycles) { launch("spin", 1, Cycles); }

void ReplayStream::startClock() {
  // The GPU is kept busy for about 100 us, so that the launch is in the queue
  // by the time that the clock starts.
  constexpr uint64_t LaunchCycles = 200'000;
  spin(LaunchCycles);
  call(cuEventRecord, Start, Stream);
}

double ReplayStream::stopClock(double TimeoutSeconds) {
  float Milliseconds = 0;
  call(cuEventRecord, End, Stream);
  waitForEnd(TimeoutSeconds);
  call(cuEventElapsedTime, &Milliseconds, Start, End);
  return Milliseconds * 1000.0;
}

} // namespace gestell::run
