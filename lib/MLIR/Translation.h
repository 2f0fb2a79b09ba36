// Carries the history of MLIR operations over to LLVM instructions.

#ifndef GESTELL_LIB_MLIR_TRANSLATION_H
#define GESTELL_LIB_MLIR_TRANSLATION_H

#include "gestell/MLIR/Lowering.h"
#include "gestell/MLIR/Watcher.h"

namespace gestell {

/// Registers the dialect through which the translation reports its work.
void registerTranslationHook(mlir::DialectRegistry &Registry);

/// Translates \p Modules into one annotated LLVM module, as text. A symbol that
/// an earlier module has defined gets its module's name in front.
Error translateModules(ArrayRef<mlir::Operation *> Modules,
                       ArrayRef<std::string> Libraries, MlirWatcher &Watcher,
                       LoweredMlir &Result);

} // namespace gestell

#endif
