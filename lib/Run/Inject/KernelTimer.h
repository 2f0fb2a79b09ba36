// Times the program's own launches, through CUPTI's activity records.

#ifndef GESTELL_RUN_INJECT_KERNELTIMER_H
#define GESTELL_RUN_INJECT_KERNELTIMER_H

#include "Api.h"
#include <chrono>
#include <map>
#include <mutex>

namespace gestell::run {

struct KernelTimes {
  uint64_t Timed = 0, Nanoseconds = 0;
  /// Launches by a graph, which no callback sees.
  uint64_t InGraphs = 0;
};

/// CUPTI gives its callbacks no context, so a process has only one of these.
class KernelTimer {
public:
  [[nodiscard]] Problem start();

  /// Timing a launch costs about as much as making it. So a program that
  /// launches fast has only a sample timed, and each launch that it insists on.
  void beforeLaunch(bool Insist);
  /// Until the next launch.
  void pause();

  std::map<LaunchShape, KernelTimes> finish();

private:
  void setEnabled(bool Enable);
  void addRecords(uint8_t *Records, size_t Bytes);

  std::mutex SwitchLock, TimesLock;
  bool Enabled = false;
  uint64_t TimedLaunches = 0;
  std::chrono::steady_clock::time_point Started;
  std::map<LaunchShape, KernelTimes> Times;
};

} // namespace gestell::run

#endif
