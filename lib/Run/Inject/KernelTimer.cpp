// Collects CUPTI's records of kernels, and keeps their cost small.

#include "KernelTimer.h"
#include <cstdlib>

namespace gestell::run {

Problem KernelTimer::start() {
  static KernelTimer *Instance;
  Instance = this;
  Started = std::chrono::steady_clock::now();
  auto Provide = [](uint8_t **Records, size_t *Bytes, size_t *MostRecords) {
    constexpr size_t BufferBytes = 1 << 20;
    *Records = static_cast<uint8_t *>(std::malloc(BufferBytes));
    *Bytes = *Records ? BufferBytes : 0;
    *MostRecords = 0;
  };
  auto Consume = [](CUcontext, uint32_t, uint8_t *Records, size_t,
                    size_t Bytes) {
    Instance->addRecords(Records, Bytes);
    std::free(Records);
  };
  CUptiResult Status = cuptiActivityRegisterCallbacks(Provide, Consume);
  if (!Status)
    Status = cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  if (Status)
    return "CUPTI cannot time kernels: " + describe(Status);
  Enabled = true;
  return std::nullopt;
}

void KernelTimer::setEnabled(bool Enable) {
  if (std::exchange(Enabled, Enable) != Enable)
    (Enable ? cuptiActivityEnable
            : cuptiActivityDisable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

void KernelTimer::beforeLaunch(bool Insist) {
  // A timed launch costs a few microseconds, so one in each period stays below
  // 1% of the program's time. They are timed in bursts, to switch seldom.
  constexpr std::chrono::microseconds Period(1000);
  constexpr uint64_t Burst = 1000;
  std::lock_guard Guard(SwitchLock);
  uint64_t Allowed =
      Burst + (std::chrono::steady_clock::now() - Started) / Period;
  setEnabled(Insist || TimedLaunches + (Enabled ? 0 : Burst) < Allowed);
  TimedLaunches += Enabled && !Insist;
}

void KernelTimer::pause() {
  std::lock_guard Guard(SwitchLock);
  setEnabled(false);
}

void KernelTimer::addRecords(uint8_t *Records, size_t Bytes) {
  std::lock_guard Guard(TimesLock);
  CUpti_Activity *Record = nullptr;
  while (cuptiActivityGetNextRecord(Records, Bytes, &Record) == CUPTI_SUCCESS) {
    if (Record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
      continue;
    // Later versions of the record only add fields.
    const auto &Run = *reinterpret_cast<CUpti_ActivityKernel9 *>(Record);
    if (!Run.name)
      continue;
    auto Dimensions = [](unsigned X, unsigned Y, unsigned Z) {
      return std::array{X, Y, Z};
    };
    KernelTimes &Sum =
        Times[{Run.name, Dimensions(Run.gridX, Run.gridY, Run.gridZ),
               Dimensions(Run.blockX, Run.blockY, Run.blockZ),
               static_cast<unsigned>(Run.dynamicSharedMemory)}];
    Sum.InGraphs += Run.graphId != 0;
    // A kernel that had not ended when the program did has no time.
    if (Run.start && Run.end > Run.start) {
      ++Sum.Timed;
      Sum.Nanoseconds += Run.end - Run.start;
    }
  }
}

std::map<LaunchShape, KernelTimes> KernelTimer::finish() {
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  std::lock_guard Guard(TimesLock);
  return Times;
}

} // namespace gestell::run
