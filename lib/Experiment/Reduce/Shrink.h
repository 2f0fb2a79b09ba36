// Makes a kernel's IR smaller, for as long as an oracle is content.

#ifndef GESTELL_LIB_EXPERIMENT_REDUCE_SHRINK_H
#define GESTELL_LIB_EXPERIMENT_REDUCE_SHRINK_H

#include "Oracle.h"

namespace gestell::reduce {

/// The IR of one kernel as text, with libdevice linked in, and with neither
/// debug information nor a ledger.
Expected<std::string> isolateKernel(const Recipe &Compile, StringRef Kernel,
                                    const Toolchain &Tools,
                                    const ScratchFolder &Scratch);

struct Shrunk {
  /// Each module that showed the finding, from the first to the smallest.
  std::vector<std::string> Steps;
  /// It ran into the time limit of a tool.
  bool CutShort = false;
};

Expected<Shrunk> shrink(std::string IR, Oracle &Judge, const Toolchain &Tools,
                        const ScratchFolder &Scratch,
                        const ExperimentOptions &Options);

unsigned countInstructions(StringRef IR);

} // namespace gestell::reduce

#endif
