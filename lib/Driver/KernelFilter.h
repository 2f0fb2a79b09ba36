// Chooses kernels by the value of --kernel.

#ifndef GESTELL_LIB_DRIVER_KERNELFILTER_H
#define GESTELL_LIB_DRIVER_KERNELFILTER_H

#include "gestell/Report/Kernel.h"
#include "llvm/Support/Regex.h"

namespace gestell::driver {

class KernelFilter {
public:
  /// \p Pattern must outlive it.
  explicit KernelFilter(StringRef Pattern);

  bool selects(const KernelReport &K) const;

private:
  bool matches(StringRef Name) const;

  StringRef Pattern;
  llvm::Regex Expression;
  /// The pattern's alternatives, if all are plain names.
  SmallVector<StringRef> Names;
  bool IsAnchored = false;
};

} // namespace gestell::driver

#endif
