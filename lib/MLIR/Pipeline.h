// The pipelines that take a GPU module to the LLVM and NVVM dialects.

#ifndef GESTELL_LIB_MLIR_PIPELINE_H
#define GESTELL_LIB_MLIR_PIPELINE_H

#include "gestell/LLVM.h"
#include "mlir/IR/BuiltinOps.h"

namespace gestell {

/// The default pipelines that may suit \p Module, the plainest first. They
/// attach a target for \p Chip unless the module has one.
std::vector<std::string> defaultPipelines(mlir::ModuleOp Module,
                                          StringRef Chip);

/// \p Features, with its PTX version raised to the first that has \p Chip.
std::string featuresFor(StringRef Chip, StringRef Features);

/// Registers gestell-expand, which lowers what no stock pass lowers for NVVM.
void registerExpandPass();

/// Whether gestell-expand has work to do on \p Op.
bool needsExpansion(mlir::Operation *Op);

} // namespace gestell

#endif
