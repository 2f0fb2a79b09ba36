// The stream that a replay works on, and all that it allocates and loads.

#ifndef GESTELL_RUN_INJECT_REPLAYSTREAM_H
#define GESTELL_RUN_INJECT_REPLAYSTREAM_H

#include "Api.h"

namespace gestell::run {

struct MemoryRange {
  CUdeviceptr Address = 0;
  size_t Bytes = 0;
};

/// Like a file stream, it remembers its first error and then does nothing, so
/// that a sequence of steps needs one check.
class ReplayStream {
public:
  ReplayStream();
  ReplayStream(const ReplayStream &) = delete;
  ~ReplayStream();

  CUresult status() const { return Status; }
  void clearError() { Status = CUDA_SUCCESS; }
  CUstream handle() const { return Stream; }

  /// Waits for all of the context's work, which is CUDA_ERROR_NOT_READY if it
  /// takes too long. Only then is it safe to load the helper kernels.
  void start(double TimeoutSeconds);
  void synchronize();

  CUdeviceptr allocate(size_t Bytes);
  void copy(CUdeviceptr To, CUdeviceptr From, size_t Bytes);
  std::string download(MemoryRange From);
  /// Copies the bytes in which From differs from Before.
  void copyChanges(CUdeviceptr To, CUdeviceptr From, MemoryRange Before);
  /// For each range, whether it differs from the memory at the other address.
  std::vector<bool> differences(const std::vector<MemoryRange> &Ranges,
                                const std::vector<CUdeviceptr> &Others);
  /// For each of the targets, in ascending order, whether an aligned word of
  /// the sources points into it.
  std::vector<bool> pointedTo(const std::vector<MemoryRange> &Targets,
                              const std::vector<MemoryRange> &Sources);

  void spin(uint64_t Cycles);
  void startClock();
  /// The microseconds since startClock. Running out of time is
  /// CUDA_ERROR_NOT_READY.
  double stopClock(double TimeoutSeconds);

private:
  template <class Function, class... Args> void call(Function F, Args... As) {
    if (Status == CUDA_SUCCESS)
      Status = F(As...);
  }
  template <class... Args>
  void launch(const char *Kernel, size_t Threads, Args... As);
  void waitForEnd(double TimeoutSeconds);
  CUdeviceptr zeroedFlags(size_t Count);
  std::vector<bool> readFlags(size_t Count);

  CUresult Status = CUDA_SUCCESS;
  CUstream Stream = nullptr;
  CUevent Start = nullptr, End = nullptr;
  CUmodule Helpers = nullptr;
  MemoryRange Flags;
  std::vector<CUdeviceptr> Allocated;
};

} // namespace gestell::run

#endif
