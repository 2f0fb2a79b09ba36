// Reads Nsight Compute's exports, and joins them to a report.

#ifndef GESTELL_PROFILE_PROFILE_H
#define GESTELL_PROFILE_PROFILE_H

#include "gestell/Report/Report.h"
#include <array>

namespace gestell {

/// One row of the source page.
struct ProfiledInstruction {
  uint64_t Address = 0; ///< At run time.
  std::string Text;
  MeasuredInstruction Counts;
  /// The work that it gave L1 and shared memory.
  uint64_t L1Cycles = 0;
};

/// The source page of one launch.
struct ProfiledCode {
  std::string File;
  /// As the profiler wrote it: mangled, demangled, or the function's name.
  std::string Kernel;
  bool HasExecutions = false;
  bool HasAccesses = false;
  std::vector<ProfiledInstruction> Instructions;
  bool HasSamples = false;
};

struct LaunchShape {
  std::array<unsigned, 3> Block = {1, 1, 1};
  std::optional<unsigned> DynamicShared;
};

/// The raw page of one launch.
struct ProfiledLaunch {
  std::string File;
  std::string Kernel;
  std::string Device;
  std::string Arch; ///< "sm_90"; empty if not given.
  std::optional<LaunchShape> Shape;
  /// In base units: bytes, seconds, hertz.
  std::map<std::string, double> Metrics;

  std::optional<double> metric(const std::string &Name) const;
};

struct Profile {
  std::vector<ProfiledCode> Code;
  std::vector<ProfiledLaunch> Launches;
  /// What of the files was of no use, a sentence each.
  std::vector<std::string> Remarks;
};

/// Runs `ncu` with the given arguments, and returns its standard output.
using NcuRunner = function_ref<Expected<std::string>(ArrayRef<std::string>)>;

/// Reads CSV exports of the source, raw and details pages, and `.ncu-rep`
/// files. \p RunNcu is called only for the latter.
Expected<Profile> readProfile(ArrayRef<std::string> Paths, NcuRunner RunNcu);

/// Adds one CSV export to \p Into. \p File names it in messages.
Error addExport(Profile &Into, StringRef File, StringRef Csv);

/// The shape in which the kernel with this mangled name spent the most time.
std::optional<LaunchShape> launchShape(const Profile &P, StringRef KernelName);

/// Puts the measurements on the kernels of \p R, ranks their findings by
/// measured cost, and says in remarks how to collect what is missing. Call it
/// last, on the whole report. It fails, naming the kernel, if the profiled SASS
/// is not the report's, or if the two have no kernel in common.
Error joinProfile(const Profile &P, Report &R);

} // namespace gestell

#endif
