// The launches that gestell-run recorded. docs/launch.md has the format.

#ifndef GESTELL_DRIVER_LAUNCHFILE_H
#define GESTELL_DRIVER_LAUNCHFILE_H

#include "gestell/Analysis/Launch.h"

namespace gestell {

constexpr unsigned LaunchFileSchema = 1;

/// Another compile of a kernel, timed on the same launch.
struct TimedVariant {
  /// In lower case. It may be cut to its first 16 digits.
  std::string CodeSha256;
  std::optional<double> Microseconds;
  std::optional<bool> SameResult;
  std::optional<double> MaxError;
  /// Why it has no time: a word such as "fault", and a sentence.
  std::string FailureCode, Failure;
};

/// What a replay showed of the base that its variants were compared with.
struct RecordedReplay {
  /// It gave the same results each time.
  bool Repeats = true;
  /// The program's own code, against it.
  std::optional<double> ProgramMicroseconds;
  bool SameAsProgram = true;
  std::optional<double> ProgramError;
};

struct RecordedLaunch {
  std::string Kernel; ///< Mangled.
  /// With its grid, block, arguments, buffers and GPU.
  Launch Shape;
  std::optional<uint64_t> Count;
  std::optional<double> Microseconds;
  std::vector<TimedVariant> Variants;
  /// The file that it came from, and that file's device; empty if it names
  /// none.
  std::string File;
  std::string DeviceName;
  std::string DeviceArch;
  /// The time of all kernels of that file's program; 0 if it does not say.
  double ProgramTotal = 0;
  std::optional<RecordedReplay> Replay;
  /// Why it was not replayed.
  std::string Skipped;

  double totalMicroseconds() const {
    return double(Count.value_or(1)) * Microseconds.value_or(0);
  }

  /// The variant with this code, or null.
  const TimedVariant *variant(StringRef CodeSha256) const;
};

struct LaunchFile {
  std::vector<RecordedLaunch> Launches;

  /// Of a kernel's launches, one whose variants were timed; then the one that
  /// takes the most time in all, or else has the most threads. Null if it has
  /// none.
  const RecordedLaunch *find(StringRef Kernel) const;
};

/// Adds the launches in \p Json, which is the text of \p File, to \p Into.
Error parseLaunchFile(StringRef Json, StringRef File, LaunchFile &Into);
Expected<LaunchFile> readLaunchFiles(ArrayRef<std::string> Files);

} // namespace gestell

#endif
