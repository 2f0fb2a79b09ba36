// Spreads numbered pieces of work over a few threads.

#ifndef GESTELL_LIB_DRIVER_PARALLEL_H
#define GESTELL_LIB_DRIVER_PARALLEL_H

#include "gestell/LLVM.h"
#include "llvm/Support/ThreadPool.h"

namespace gestell::driver {

/// Calls \p Work for each index below \p Count, starting them in order.
inline void forEachIndex(size_t Count, unsigned Threads,
                         function_ref<void(size_t)> Work) {
  if (Count < 2 || Threads < 2) {
    for (size_t Index = 0; Index != Count; ++Index)
      Work(Index);
    return;
  }
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Threads));
  for (size_t Index = 0; Index != Count; ++Index)
    Pool.async([Work, Index] { Work(Index); });
  Pool.wait();
}

} // namespace gestell::driver

#endif
