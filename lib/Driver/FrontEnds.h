// Each format joins the pipeline at its own stage. These take a unit from its
// input as far as its cubins.

#ifndef GESTELL_LIB_DRIVER_FRONTENDS_H
#define GESTELL_LIB_DRIVER_FRONTENDS_H

#include "Unit.h"

namespace gestell::driver {

Error compileWithClang(Unit &U);
Error compileWithNvcc(Unit &U);
Error compileMlir(Unit &U);
Error compileIR(Unit &U);
Error assemblePtx(Unit &U);
Error loadImages(Unit &U);
Error loadTriton(Unit &U);

/// Assembles \p Text, which may be annotated, with Made.PtxasFlags. \p Seen are
/// the stages before the PTX that its annotations do not show.
Expected<Module> assembleModule(const Unit &U, StringRef Text, Recipe Made,
                                std::vector<std::string> Seen = {});

/// Lets ptxas begin on \p Code, which assembleModule will probably get with
/// these \p Flags.
void startAssembling(const Unit &U, StringRef Code, Words Flags);

/// As assembleModule, but the user's options add no flag.
Expected<Module> assembleAsIs(const Unit &U, StringRef Text, Recipe Made,
                              std::vector<std::string> Seen = {});

/// The variables by which a compiler takes flags or finds headers.
inline constexpr const char *CompilerVariables[] = {
    "CPATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS", "NVCC_CCBIN"};

/// How a stock command gets the unit's input.
StockRecipe stockRecipe(const Unit &U, StockRecipe::Form Input);
/// The same for CUDA, which \p Compiler turns into PTX.
StockRecipe stockRecipe(const Unit &U, StockRecipe::Form Input, Words Compiler);
/// If the toolkit that clang was given is a temporary folder of links, has
/// \p Stock make its own.
void keepCudaRoot(const Toolchain &Tools, StockRecipe &Stock);

/// Not if it only traces, or compiles again for Gestell's own ends.
inline bool comparesWithNvcc(const DriverOptions &Options) {
  return Options.Experiments != 0U && Options.Unsaved.empty() &&
         !Options.Reduce && !Options.WithRecipe;
}

/// Lets nvcc's compile be set beside clang's, if nvcc is installed.
void offerNvcc(Unit &U, Recipe &Made);

/// Where the PTX came from of which ptxas complains in \p Said; empty if it
/// names no line.
std::string explainRefusal(StringRef Said, const Unit &U, const Module &M);

/// Makes \p M one of the unit's modules.
Error adopt(Unit &U, Expected<Module> M);

/// The error for code that was built for the debugger.
Error debugBuild();

/// Rewords \p E if it means that ptxas is older than the unit's architecture.
Error explainOldPtxas(Error E, const Unit &U);

/// The newest PTX that the toolchain's ptxas reads, as 85 for 8.5; nothing if
/// it reads all that LLVM writes.
std::optional<unsigned> ptxLimit(const Toolchain &Tools);

/// The text of each file that \p Edits touch once they are applied, by absolute
/// path.
Expected<std::map<std::string, std::string>>
editedFiles(const Unit &U, ArrayRef<SourceEdit> Edits);

/// The edits that make the __shared__ variable declared at \p Name a reference
/// to bare bytes, so that no constructor is due. None if it cannot be done.
std::vector<SourceEdit> leaveUnconstructed(const SourceFiles &Sources,
                                           const SourceLine &Name);

/// The architecture that IR or MLIR names for itself, if it names one.
Arch declaredTarget(const Input &In, const DriverOptions &Options,
                    const Toolchain &Tools);

} // namespace gestell::driver

#endif
