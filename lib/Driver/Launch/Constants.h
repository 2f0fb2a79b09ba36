// Evaluates the integers and dim3s of host code that are plainly constant.

#ifndef GESTELL_LIB_DRIVER_LAUNCH_CONSTANTS_H
#define GESTELL_LIB_DRIVER_LAUNCH_CONSTANTS_H

#include "SourceTokens.h"
#include "gestell/Binary/Kernel.h"

namespace gestell::driver {

/// The value of the expression from \p Begin up to \p End; an integer is the x
/// of a dim3. Nothing wherever there is doubt.
std::optional<Dim3> evaluateConstant(const SourceTokens &Source, size_t Begin,
                                     size_t End);

/// The tokens of a variable's initialiser.
struct Initializer {
  size_t Begin, End;
  /// They are the arguments of a constructor, with their brackets.
  bool IsArguments;
};

/// What gives the variable \p Name, as seen from token \p From, its only value.
std::optional<Initializer> findInitializer(const SourceTokens &Source,
                                           StringRef Name, size_t From);

} // namespace gestell::driver

#endif
