// One call from inputs to a report: the API that tools and embedders use.

#ifndef GESTELL_DRIVER_DRIVER_H
#define GESTELL_DRIVER_DRIVER_H

#include "gestell/Report/Suppression.h"
#include "gestell/Toolchain/Toolchain.h"

namespace gestell {

struct Recipe;

enum class Compiler : uint8_t { Default, Clang, Nvcc };

/// Enough for every variant of most kernels.
constexpr unsigned DefaultSearchBudget = 80;

struct DriverOptions {
  /// Targets, spelt as a user may: "sm_90", "90", "compute_90". With none, each
  /// input's own, or else sm_90.
  std::vector<std::string> Archs;
  /// Only the kernels whose mangled or demangled name matches this.
  std::string KernelPattern;
  /// One to three extents; empty to use what the kernel or its launch declares.
  std::vector<unsigned> Block;
  std::optional<unsigned> DynamicShared;

  Compiler CudaCompiler = Compiler::Default;
  /// For the compiler of each input: clang, nvcc, LLVM or ptxas.
  std::vector<std::string> CompilerFlags;
  /// Further flags for ptxas.
  std::vector<std::string> PtxasFlags;
  /// The folder of compile_commands.json.
  std::string BuildDir;
  std::string MlirPipeline;
  /// Replaces the optimiser's pipeline for LLVM IR.
  std::string Passes;
  /// LLVM IR is optimised already.
  bool CodegenOnly = false;

  /// The most replays for each kernel; the default covers the warnings.
  std::optional<unsigned> Experiments;
  /// Nsight Compute exports.
  std::vector<std::string> Profiles;
  /// Keep what only the HTML view draws: each step's text, each lane's address.
  bool Timeline = false;

  /// A folder in which to keep each stage.
  std::string SaveTemps;
  /// Reduce a finding of this kind into the folder ReduceInto.
  std::optional<Kind> Reduce;
  std::string ReduceInto;

  /// An input with no kernels is no error.
  bool AllowEmpty = false;

  /// Told of each step of long work, one call at a time. May be null.
  std::function<void(StringRef)> Progress;
  /// Told that an input, or a part of one, is done; one call at a time. May be
  /// null.
  std::function<void(StringRef Name, size_t Done, size_t Total)> Finished;
  /// Given the warnings that a compiler printed, one call at a time. May be
  /// null.
  std::function<void(StringRef)> Diagnostics;

  /// Files of launches, as gestell-run writes them.
  std::vector<std::string> LaunchFiles;
  /// Each is "[KERNEL:]X[,Y[,Z]]".
  std::vector<std::string> Grids;
  /// Each is "[KERNEL:]NAME=VALUE".
  std::vector<std::string> Parameters;
  /// The GPU to estimate times for; empty for the launch file's or the usual
  /// one.
  std::string Gpu;

  /// A folder for the cubins of the variants and the fixes, for gestell-run.
  std::string SaveVariants;
  /// A program and its arguments. If given, it is run on this machine's GPU to
  /// learn the launches, and again to time the variants and the fixes.
  std::vector<std::string> RunCommand;

  /// Also give Diagnostics each step by which an origin was decided.
  bool DebugTracers = false;

  /// Compile each kernel in at most this many other ways, and report what is
  /// faster; 0 for no search.
  unsigned Search = 0;

  /// Instructions to add a `query` finding for: offsets, as in "0x1a0", or
  /// opcodes.
  std::vector<std::string> Explain;
  /// Give each origin that names a pass of LLVM the IR before and after it.
  bool ShowIR = false;
  /// Given each way that an input was compiled, while its temporary files last.
  /// This is for Gestell's own tools, and turns the cache of reports off.
  std::function<Error(const Recipe &)> WithRecipe;
  /// The bytes that stand in for those of some CUDA files and headers, by
  /// absolute path. If there are any, inputs that are not CUDA are left out.
  std::map<std::string, std::string> Unsaved;

  /// For the compiler of each CUDA input, before CompilerFlags.
  std::vector<std::string> CudaFlags;
  std::vector<IgnoreRule> Ignored;
  /// Beyond this many instructions, kernels keep their long lists on disk. The
  /// views and the diff read them from there, and other code by a WholeKernel.
  std::optional<size_t> MostHeld;
};

/// Analyses \p Inputs: files of any supported format, saved reports, Triton
/// cache folders, or "-" for the standard input. With a BuildDir and no inputs,
/// it takes every CUDA file of the build.
///
/// If one input of several fails, the report has the others, and that input's
/// Failure says why. \p Dependencies, if given, gets every file that was read.
Expected<Report> analyze(ArrayRef<std::string> Inputs,
                         const DriverOptions &Options, const Toolchain &Tools,
                         std::vector<std::string> *Dependencies = nullptr);

/// The CUDA files that \p BuildDir compiles.
Expected<std::vector<std::string>> filesOfBuild(StringRef BuildDir);

/// The Failure of \p In, after its path.
std::string describeFailure(const InputReport &In);

/// Analyses PTX, annotated or plain, IR or a binary that is held in memory. The
/// report calls it \p Name.
Expected<Report> analyzeBuffer(StringRef Content, StringRef Name,
                               const DriverOptions &Options,
                               const Toolchain &Tools);

} // namespace gestell

#endif
