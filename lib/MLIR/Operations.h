// What the watcher reads off an operation, in any dialect.

#ifndef GESTELL_LIB_MLIR_OPERATIONS_H
#define GESTELL_LIB_MLIR_OPERATIONS_H

#include "gestell/Provenance/Ledger.h"
#include "mlir/IR/Operation.h"

namespace gestell {

/// Calls \p Visit on \p Root and all in it but constants, parents first.
void forEachWatched(mlir::Operation *Root,
                    function_ref<void(mlir::Operation *)> Visit);

bool isLoop(mlir::Operation *Op);

/// The name of the function that holds \p Op, or that it is.
StringRef functionName(mlir::Operation *Op);

Shape describeOperation(mlir::Operation *Op, Ledger &L);

/// \p Op on one line, without its regions.
std::string operationText(mlir::Operation *Op);

} // namespace gestell

#endif
