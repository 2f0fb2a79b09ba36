// Finds what a run needs on this machine, before the program starts.

#ifndef GESTELL_TOOLS_RUN_MACHINE_H
#define GESTELL_TOOLS_RUN_MACHINE_H

#include "Formats.h"

namespace gestell::run {

struct Machine {
  std::string InjectedLibrary, Cupti;
};

/// Fails if there is no driver, no GPU, no CUPTI or no library to inject.
[[nodiscard]] Problem inspectMachine(Machine &Found);

} // namespace gestell::run

#endif
