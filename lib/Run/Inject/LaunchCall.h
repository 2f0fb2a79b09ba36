// A call that launches a kernel, whichever of the driver's functions made it.

#ifndef GESTELL_RUN_INJECT_LAUNCHCALL_H
#define GESTELL_RUN_INJECT_LAUNCHCALL_H

#include "Api.h"

namespace gestell::run {

/// It points into the caller's arguments, and is valid as long as they are.
struct LaunchCall {
  /// A CUfunction or a CUkernel: the driver takes both.
  CUfunction Handle = nullptr;
  CUlaunchConfig Config{};
  bool IsCooperative = false;
  void **Params = nullptr, **Extra = nullptr;

  /// Nothing if the call launches no kernel.
  static std::optional<LaunchCall> from(CUpti_CallbackId Id, const void *Args);

  /// Loads the kernel into the current context, if it is not there yet.
  CUfunction function() const;
  /// The bytes of each parameter.
  std::vector<std::string> arguments() const;
  /// Whether the launch only adds a node to a graph.
  bool isCaptured() const;
  /// The same launch of another function on another stream, without the
  /// attributes that tie it to the program's other work.
  CUresult repeat(CUfunction Function, CUstream Stream) const;
};

/// The offset and the size of each parameter.
std::vector<std::pair<size_t, size_t>> parameterLayout(CUfunction Function);

/// Each aligned 64-bit word of the arguments, as a struct may hold pointers.
std::vector<CUdeviceptr>
possiblePointers(const std::vector<std::string> &Arguments);

} // namespace gestell::run

#endif
