// Each kernel's parameters, and what is constant in its launches.

#ifndef GESTELL_TOOLS_GESTELLCLANGPLUGIN_KERNELS_H
#define GESTELL_TOOLS_GESTELLCLANGPLUGIN_KERNELS_H

#include "Census.h"
#include "Trees.h"

namespace gestell::syntax {

/// This changes the AST, so the code must have been generated.
void describeKernels(clang::ASTContext &Context, const Census &Seen,
                     TreeBuilder &Trees, TranslationUnit &Into);

} // namespace gestell::syntax

#endif
