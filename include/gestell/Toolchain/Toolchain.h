// Finds the outside tools, knows their versions, and runs them.

#ifndef GESTELL_TOOLCHAIN_TOOLCHAIN_H
#define GESTELL_TOOLCHAIN_TOOLCHAIN_H

#include "gestell/Toolchain/Cache.h"
#include "gestell/Toolchain/Files.h"
#include "gestell/Toolchain/Process.h"
#include <functional>
#include <map>
#include <memory>

namespace gestell {

enum class Tool : uint8_t {
  // LLVM's.
  Clang,
  Opt,
  Llc,
  LlvmReduce,
  // NVIDIA's.
  Nvcc,
  Ptxas,
  Nvdisasm,
  Ncu,
  Libdevice,
  /// The folder that holds cuda_runtime.h.
  CudaHeaders,
  // Gestell's own.
  Lower,
  Compile,
  Mlir,
  Plugin,
  CompatHeader,
  Run,
  ClangPlugin,
};

/// "ptxas", "gestell-compile".
StringRef toolName(Tool T);

/// The version that a tool states in \p Banner; empty if there is none.
std::string versionIn(StringRef Banner);

struct ToolchainOptions {
  /// Tools that the user chose, by path or by a name on PATH.
  std::map<Tool, std::string> Chosen;
  std::string CudaPath;
  /// The folder that holds Gestell's bin, lib and share. If it is empty, they
  /// are sought around the running program.
  std::string Prefix;
  /// The most tools that run at once; 0 for one on each core.
  unsigned Jobs = 0;
  /// The time limit of each run of a tool.
  unsigned Seconds = 900;
  bool UseCache = true;
  /// Told of each command before it runs, from any thread. May be null.
  std::function<void(StringRef)> Log;
};

struct Assembly {
  std::string Cubin;
  /// What ptxas printed: its warnings, and with -v its figures.
  std::string Messages;
};

/// Threads may share a toolchain. A tool is sought when it is first wanted.
class Toolchain {
public:
  explicit Toolchain(ToolchainOptions Options = {});
  /// Finds its tools by \p Options, but shares the jobs of \p Parent.
  Toolchain(ToolchainOptions Options, const Toolchain &Parent);
  ~Toolchain();

  /// The error of a missing tool says how to get it.
  Expected<std::string> path(Tool T) const;
  /// "13.0.88"; empty if the tool is missing or does not say.
  std::string version(Tool T) const;
  /// Adds to \p Key all that tells this \p T from another.
  void identify(Tool T, CacheKey &Key) const;
  /// The folder to give clang as --cuda-path. The CUDA headers may be
  /// elsewhere.
  Expected<std::string> cudaRoot() const;

  /// Runs \p C once fewer than jobs() tools are running. It is an error only if
  /// the program could not be started.
  Expected<ProcessResult> run(Command C) const;
  Expected<ProcessResult> run(Tool T, ArrayRef<std::string> Args,
                              unsigned Seconds = 0) const;
  /// The same, but anything short of success is a ToolFailure.
  Expected<ProcessResult> runChecked(Command C) const;
  Expected<ProcessResult> runChecked(Tool T, ArrayRef<std::string> Args,
                                     unsigned Seconds = 0) const;

  /// Runs ptxas with \p Flags, -lineinfo and -v. Cached by content. A failure
  /// of ptxas is a ToolFailure.
  Expected<Assembly> assemble(StringRef Ptx, ArrayRef<std::string> Flags,
                              unsigned Seconds = 0) const;
  /// Runs nvdisasm on raw instructions for \p Arch ("sm_90a"). Cached by
  /// content.
  Expected<std::string> disassemble(StringRef Arch, StringRef Code) const;

  /// Prints each tool's name, version and path, with tabs between them. The
  /// path of a missing tool is what to do about it.
  void print(raw_ostream &OS) const;

  unsigned jobs() const;
  const Cache &cache() const;
  const ToolchainOptions &options() const;

private:
  struct State;
  std::unique_ptr<State> Self;
};

} // namespace gestell

#endif
