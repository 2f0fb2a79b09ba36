// Where each tool may be, and what to say when it is nowhere.

#ifndef GESTELL_LIB_TOOLCHAIN_SEARCH_H
#define GESTELL_LIB_TOOLCHAIN_SEARCH_H

#include "gestell/Toolchain/Toolchain.h"

namespace gestell {

/// The absolute path of \p T.
Expected<std::string> findTool(Tool T, const ToolchainOptions &Options);

/// The value of an environment variable; empty if it is not set.
std::string variable(const char *Name);

} // namespace gestell

#endif
