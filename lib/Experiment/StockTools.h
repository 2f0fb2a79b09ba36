// Compiles the user's input with stock tools alone, and writes the shell
// command that does the same.

#ifndef GESTELL_LIB_EXPERIMENT_STOCKTOOLS_H
#define GESTELL_LIB_EXPERIMENT_STOCKTOOLS_H

#include "gestell/Experiment/Recipe.h"
#include "gestell/Toolchain/Toolchain.h"

namespace gestell {

/// A change to a compile, in the terms that stock tools take.
struct StockFlags {
  /// Passes to take out of the MLIR pipeline.
  std::vector<std::string> SkippedMlirPasses;
  /// LLVM's own options, such as -opt-disable=licm.
  std::vector<std::string> Llvm;
  std::vector<std::string> Ptxas;
};

/// The command for a POSIX shell that compiles the input of \p Made with
/// \p Flags and prints its SASS. It names each tool by its path, and needs no
/// variable of the environment. Empty if the stock tools cannot be told to.
std::string shellCommand(const Recipe &Made, const Toolchain &Tools,
                         const StockFlags &Flags);

/// Runs the same tools as that command, as far as the PTX. The input must be
/// MLIR or LLVM IR.
Expected<std::string> compileWithStockTools(const Recipe &Made,
                                            const Toolchain &Tools,
                                            const StockFlags &Flags,
                                            unsigned Seconds);

/// The arguments with which stock opt and llc stand in for gestell-compile.
struct StockSetUp {
  /// Without a pipeline.
  std::vector<std::string> Opt;
  /// "-O3" or "-passes=..."; empty if no optimiser runs.
  std::string Pipeline;
  std::vector<std::string> Llc;
};
StockSetUp stockSetUp(const Recipe &Made);

/// The textual MLIR \p Pipeline without the passes named in \p Skipped.
std::string withoutPasses(StringRef Pipeline, ArrayRef<std::string> Skipped);

} // namespace gestell

#endif
