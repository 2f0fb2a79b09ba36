// All that Gestell's code knows of particular versions of LLVM, apart from the
// passes in lib/Correlate/PassRoles.cpp. The file llvm-version chooses the one
// that it is built with.

#ifndef GESTELL_LLVMVERSIONS_H
#define GESTELL_LLVMVERSIONS_H

#include "llvm/Config/llvm-config.h"
#include <array>

namespace gestell::llvm_versions {

static_assert(LLVM_VERSION_MAJOR == 22,
              "check each fact of this file, as docs/contributing.md says");

/// The oldest clang that --clang may name.
constexpr unsigned OldestClang = 19;
/// The first that has -nvvm-reflect-add, by which a root is made exact.
constexpr unsigned FirstToSetReflection = 21;
/// The first whose clang does without a header that CUDA 13 dropped.
constexpr unsigned FirstForCuda13 = 22;

/// clang asks for PTX 8.8 at most. These targets need the newer one.
constexpr std::array<unsigned, 2> TargetsOfNewerPtx = {88, 110};
constexpr unsigned NewerPtx = 90;
/// Whether clang takes targets such as sm_100f.
constexpr bool KnowsFamilies = false;

} // namespace gestell::llvm_versions

#endif
