// How a kernel was compiled: enough to compile it again with one thing changed.

#ifndef GESTELL_EXPERIMENT_RECIPE_H
#define GESTELL_EXPERIMENT_RECIPE_H

#include "gestell/Report/Finding.h"
#include "gestell/Toolchain/Toolchain.h"
#include <functional>

namespace gestell {

class Outline;

/// A change that needs the front end to run again.
struct FrontEndChange {
  /// Applied to copies; the user's files are never written.
  std::vector<SourceEdit> Edits;
  std::vector<std::string> SkippedMlirPasses;
  std::vector<std::string> ExtraFlags;
};

/// What a command needs to compile the user's input with stock tools alone.
struct StockRecipe {
  enum class Form : uint8_t { None, Clang, Nvcc, Mlir, IR, Ptx };
  /// None where stock tools cannot repeat the compile.
  Form Input = Form::None;
  /// The input, as the command names it.
  std::string File;
  /// The file of the same content that Gestell read, which may be temporary.
  std::string FileRead;
  /// Shell commands that must run first, to make what was temporary.
  std::vector<std::string> Preparations;
  /// For clang and nvcc, the command that gives the PTX, less its input and -o.
  Command Compiler;
  std::string MlirPipeline;
  bool HasGpuModule = false;
};

struct Recipe {
  /// The file of IR that entered the optimiser. Empty where LLVM was not seen.
  std::string InputIR;
  /// The flags with which gestell-compile turns InputIR into the same PTX.
  std::vector<std::string> CompileFlags;
  /// The PTX that ptxas read. Empty for a binary.
  std::string Ptx;
  /// ptxas's flags, without its input, its output and -lineinfo.
  std::vector<std::string> PtxasFlags;
  /// Runs the front end and all that follows it, as far as the PTX (annotated,
  /// where the first compile's was). Null where there is no source. Safe to
  /// call from several threads.
  std::function<Expected<std::string>(const FrontEndChange &)> FromSource;
  StockRecipe Stock;
  /// nvcc's PTX for the same source, with or without line tables, and how a
  /// command gets it. Null unless clang compiled the source for replays, and
  /// nvcc is installed. Safe to call from several threads.
  std::function<Expected<std::string>(bool WithLines)> FromNvcc;
  StockRecipe NvccStock;
  /// What ptxas made of the PTX. Kept only where there is a source to edit.
  Assembly Assembled;
  /// For CUDA, what the source means; null if clang cannot read it. The first
  /// call may have to parse it.
  std::function<const Outline *()> ReadSource;
  /// For CUDA, fails if the edits keep the host code from compiling.
  std::function<Error(ArrayRef<SourceEdit>)> CheckHost;
};

} // namespace gestell

#endif
