// Counts and describes a process's launches, chooses those to replay, and
// writes the process's journal.

#ifndef GESTELL_RUN_INJECT_RECORDER_H
#define GESTELL_RUN_INJECT_RECORDER_H

#include "KernelTimer.h"
#include "LaunchCall.h"
#include "ProgramState.h"
#include <atomic>
#include <shared_mutex>

namespace gestell::run {

class Recorder {
public:
  Recorder(std::filesystem::path Folder, Settings Asked);

  void write(const JournalEntry &Entry) const;
  bool replays() const { return !Asked.Variants.empty(); }

  void beforeLaunch(const LaunchCall &Call, const char *Kernel);
  /// Takes back the count of this thread's launch, which the driver refused.
  void launchFailed();
  /// A handle may now come to stand for another kernel.
  void moduleUnloaded();
  void finish();

  ProgramState Program;
  KernelTimer Timer;
  /// If there are variants, each driver call holds this shared, and a replay
  /// holds it alone.
  std::shared_timed_mutex DriverLock;

private:
  struct ShapeRecord {
    Launch Launched;
    /// For each of its buffers, where the contents are being copied to.
    std::vector<std::string_view> Contents;
    /// A launch that really runs has been described.
    bool IsSettled = false;
  };
  struct KernelRecord {
    std::string Name;
    bool IsWanted = false;
    std::vector<Variant> Variants;
    uint64_t Launches = 0;
    /// The threads of its largest launch that was looked at closely.
    double MostThreads = 0;
    std::map<std::array<unsigned, 7>, ShapeRecord> Shapes;
  };

  KernelRecord &kernelNamed(const std::string &Name);
  static ShapeRecord &shapeOf(KernelRecord &Kernel,
                              const CUlaunchConfig &Config);
  void describeDevice();
  void describe(const LaunchCall &Call, bool KeepContents, ShapeRecord &Record);
  std::string_view keepContents(const Allocation &Memory, CUstream Stream);
  void replay(const LaunchCall &Call, const std::vector<Variant> &Variants,
              Launch &Record);

  static thread_local ShapeRecord *Counted;

  std::filesystem::path Folder;
  Settings Asked;
  KernelFilter Filter;
  int Journal;
  std::mutex Lock;
  std::map<std::string, KernelRecord> Kernels;
  std::map<CUfunction, KernelRecord *> KernelByHandle;
  std::atomic<bool> HandlesAreStale = false;
  bool KnowsDevice = false;
  std::vector<char> ContentsArena;
  size_t ArenaUsed = 0;
};

} // namespace gestell::run

#endif
