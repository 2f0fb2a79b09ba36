// Kernel names, reduced to what LLVM's demangler and the profiler agree on.

#ifndef GESTELL_LIB_PROFILE_KERNELNAME_H
#define GESTELL_LIB_PROFILE_KERNELNAME_H

#include "gestell/LLVM.h"

namespace gestell::profile {

/// The profiler prints a mangled name, a function's name alone, or a signature
/// in a style of its own: `void ns::k<(int)4, float>(const T2 *)`.
class KernelName {
public:
  explicit KernelName(StringRef Name);

  /// Without its namespaces.
  const std::string &function() const { return Function; }

  /// Whether nothing in the two names tells them apart.
  bool mayBe(const KernelName &Other) const;

private:
  std::string Function;
  std::optional<std::string> TemplateArguments;
  std::optional<std::string> Parameters;
};

} // namespace gestell::profile

#endif
