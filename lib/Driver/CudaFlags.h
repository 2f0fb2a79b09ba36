// Reads the command lines of clang and nvcc.

#ifndef GESTELL_LIB_DRIVER_CUDAFLAGS_H
#define GESTELL_LIB_DRIVER_CUDAFLAGS_H

#include "gestell/Binary/Arch.h"

namespace gestell::driver {

using Words = std::vector<std::string>;

struct CudaTarget {
  Arch Real;
  /// The architecture of the PTX, where nvcc is asked for an older one.
  Arch Virtual;
};

/// -arch=all and -arch=all-major.
enum class EveryTarget : uint8_t { No, All, Major };

struct CudaFlags {
  /// Those that shape the code: no output, action, language or target.
  Words Kept;
  std::vector<CudaTarget> Targets;
  EveryTarget Every = EveryTarget::No;
  /// -arch=native: that of the machine which builds.
  bool IsNative = false;
  /// -G, without -dopt=on.
  bool DeviceDebug = false;
  /// The final code is made by the linker.
  bool LinkTime = false;
};

CudaFlags readCudaFlags(ArrayRef<std::string> Args);

/// Removes the flags that are meant for ptxas from \p Flags, and gives them as
/// ptxas takes them.
Words takePtxasFlags(Words &Flags);

/// The flags of a ptxas command that shape the code: not its input or output.
Words ptxasFlagsIn(ArrayRef<std::string> Job);

/// The options that the device's compiler gets, without their separate values:
/// "-Xptxas -O2" sets no level of its own.
Words deviceOptions(ArrayRef<std::string> Flags);

bool isNvcc(StringRef Compiler);

/// The variables whose words nvcc puts before and after its command line.
inline constexpr const char *NvccFlagVariables[] = {"NVCC_PREPEND_FLAGS",
                                                    "NVCC_APPEND_FLAGS"};

inline bool hasPrefixed(ArrayRef<std::string> List, StringRef Prefix) {
  return llvm::any_of(List,
                      [&](StringRef Word) { return Word.starts_with(Prefix); });
}

/// The values of each use of the option \p Name, joined to it or not.
Words valuesOf(ArrayRef<std::string> Flags, StringRef Name);

/// The folders that \p Flags add to the search for headers.
Words includeFolders(ArrayRef<std::string> Flags);

/// The files that \p Flags have a compiler read, and that it does not list:
/// plugins, configuration files and libraries of bitcode.
Words filesNamedBy(ArrayRef<std::string> Flags, StringRef Directory);

/// Replaces @FILE and --options-file FILE by the words in those files, which
/// are relative to \p Directory, and adds their paths to \p Read.
Expected<Words> expandResponseFiles(ArrayRef<std::string> Args,
                                    StringRef Directory, Words &Read);

} // namespace gestell::driver

#endif
