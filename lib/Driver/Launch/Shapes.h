// The blocks and the grids that a GPU accepts.

#ifndef GESTELL_LIB_DRIVER_LAUNCH_SHAPES_H
#define GESTELL_LIB_DRIVER_LAUNCH_SHAPES_H

#include "gestell/Binary/Kernel.h"
#include "llvm/Support/MathExtras.h"

namespace gestell::driver {

inline bool isLaunchable(ArrayRef<unsigned> Block) {
  uint64_t Threads = 1;
  for (unsigned Extent : Block)
    Threads = llvm::SaturatingMultiply(Threads, uint64_t(Extent));
  return Block.size() <= 3 && Threads && Threads <= 1024 &&
         (Block.size() < 3 || Block[2] <= 64);
}

inline bool isLaunchableGrid(Dim3 Grid) {
  return !llvm::is_contained(Grid, 0U) && Grid[0] <= INT32_MAX &&
         Grid[1] <= UINT16_MAX && Grid[2] <= UINT16_MAX;
}

} // namespace gestell::driver

#endif
