// What the text view says once: a kernel on all its architectures, and a
// finding on all the instances of a template.

#ifndef GESTELL_LIB_VIEWS_KERNELGROUPS_H
#define GESTELL_LIB_VIEWS_KERNELGROUPS_H

#include "Formats.h"

namespace gestell {

/// One finding, and the architectures on which it appears.
struct SharedFinding {
  const Finding *Found = nullptr;
  const KernelReport *Kernel = nullptr;
  SmallVector<StringRef> Archs;
  bool Alike = true;
  /// The later instances of its template that have it too.
  SmallVector<const KernelReport *, 0> Instances;
  /// An earlier instance speaks for it.
  bool IsFolded = false;
};

struct KernelGroup {
  SmallVector<const KernelReport *, 1> Variants;
  double TimeShare = 0;
  bool Warns = false;
  double Cost = 0;
  /// Warnings first.
  std::vector<SharedFinding> Findings, Silenced;
};

/// The worst first.
std::vector<KernelGroup> groupKernels(const Report &R);

/// Lets the first instance of each template speak for the others.
void foldInstances(llvm::MutableArrayRef<KernelGroup> Groups);

} // namespace gestell

#endif
