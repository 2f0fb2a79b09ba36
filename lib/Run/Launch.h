// What gestell-run learns of a program: the contents of the launch file.

#ifndef GESTELL_RUN_LAUNCH_H
#define GESTELL_RUN_LAUNCH_H

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace gestell::run {

/// Launches of the same shape are counted together.
struct LaunchShape {
  std::string Kernel;
  std::array<unsigned, 3> Grid{}, Block{};
  unsigned DynamicShared = 0;

  bool operator<(const LaunchShape &Other) const {
    return std::tie(Kernel, Grid, Block, DynamicShared) <
           std::tie(Other.Kernel, Other.Grid, Other.Block, Other.DynamicShared);
  }
};

struct Buffer {
  uint64_t Address = 0, Bytes = 0;
  /// In hex, as the launch found it. Empty if it was not kept.
  std::string Contents;
};

/// Why something was not measured: a stable word, and a sentence.
struct Reason {
  std::string Code, Text;
};

/// How the memory after one run compares with the memory after another.
struct Agreement {
  bool Identical = true;
  /// The largest relative error, if all that differs reads as floating point.
  std::optional<double> MaxError;
};

struct VariantResult {
  std::string CodeSha256;
  std::optional<double> Us;
  /// Not known if the results differ and the base differs from itself too.
  std::optional<bool> SameResult;
  std::optional<double> MaxError;
  std::optional<Reason> Failure;
};

struct Replay {
  /// The program's own code, timed as the variants are.
  double ProgramUs = 0;
  /// The base against itself, and against the program's own code.
  Agreement Repeat, Program;
  std::vector<VariantResult> Variants;
};

struct Launch {
  LaunchShape Shape;
  /// Each parameter's bytes, in hex. Not known for a kernel that is only seen
  /// inside a graph.
  std::optional<std::vector<std::string>> Params;
  std::vector<Buffer> Buffers;
  uint64_t Count = 0;
  /// The mean of the launches that were timed.
  std::optional<double> Us;
  std::optional<Replay> Replayed;
  std::optional<Reason> Skipped;

  double totalUs() const { return Us.value_or(0) * Count; }
};

struct Device {
  std::string Name, Arch;
};

struct Recording {
  std::optional<Device> Gpu;
  std::vector<Launch> Launches;
  /// Of all kernels, those that --kernel leaves out too.
  double TotalUs = 0;
};

} // namespace gestell::run

#endif
