// Reads a cubin: its kernels' code, resources and line tables.

#ifndef GESTELL_BINARY_CUBIN_H
#define GESTELL_BINARY_CUBIN_H

#include "gestell/Binary/Kernel.h"

namespace gestell {

class SourceFiles;

struct Cubin {
  Arch Target;
  /// In the order of their sections, with no instructions yet: see Sass.h.
  std::vector<Kernel> Kernels;
  std::string PtxasVersion; ///< "13.0.88"; empty if the cubin does not say.
  std::string PtxasOptions;
  bool IsDebug = false; ///< Built with -G.
  /// The PTX that a cubin built with line information carries, or nothing.
  /// Its kernels' PTX lines count in this text.
  std::string Ptx;
};

/// Whether \p Bytes start as an ELF file for a CUDA GPU.
bool isCubin(StringRef Bytes);

/// The result does not refer to \p Bytes. \p Sources, if given, says which
/// frames are in the toolchain's headers.
Expected<Cubin> readCubin(StringRef Bytes,
                          const SourceFiles *Sources = nullptr);

/// Gives \p Kernels what `ptxas -v` said of each: its spill stores and its
/// warnings.
void applyPtxasMessages(StringRef Messages, std::vector<Kernel> &Kernels);

} // namespace gestell

#endif
