// Keeps the cubins that a run compiles, and writes those that its report names
// as a variants folder (docs/gestell-run.md).

#ifndef GESTELL_LIB_DRIVER_TIMING_SAVEDVARIANTS_H
#define GESTELL_LIB_DRIVER_TIMING_SAVEDVARIANTS_H

#include "gestell/Report/Report.h"
#include "llvm/ADT/StringMap.h"
#include <mutex>

namespace gestell::driver {

class SavedVariants {
public:
  /// \p Cubin has that code for \p Kernel. Any thread may call this.
  void add(StringRef Kernel, StringRef CodeSha256, StringRef Cubin);

  /// Writes each kernel's own code, its variants' and its verified fixes'.
  Error write(const Report &R, StringRef Folder) const;

private:
  std::mutex Lock;
  /// By file name. The kernels of one module share its cubin.
  llvm::StringMap<std::string> Cubins;
  /// By the kernel's name and the hash of its code.
  std::map<std::pair<std::string, std::string>, StringRef> FileNames;
};

} // namespace gestell::driver

#endif
