// Remembers a unit's whole output, under all that can change it.

#ifndef GESTELL_LIB_DRIVER_UNITCACHE_H
#define GESTELL_LIB_DRIVER_UNITCACHE_H

#include "Unit.h"
#include "gestell/Toolchain/Mishaps.h"
#include "llvm/Support/Chrono.h"

namespace gestell::driver {

class UnitCache {
public:
  /// Make it before the unit reads any file.
  UnitCache(const Task &Work, const Session &Run);

  std::optional<UnitOutput> find() const;
  void store(const UnitOutput &Output) const;

private:
  std::string launchesElsewhere(ArrayRef<std::string> Kernels) const;
  bool readsUnsaved(ArrayRef<std::string> Files) const;

  const Task &Work;
  const Session &Run;
  /// Nothing if the cache must not be used.
  std::optional<CacheKey> Key;
  llvm::sys::TimePoint<> Started = std::chrono::system_clock::now();
  Mishaps Meanwhile;
};

/// The output of \p Compile, which runs \p Command on the input of \p Work and
/// lists in \p Read the other files that it read; or both from the cache.
Expected<std::string>
cachedCompile(const Task &Work, ArrayRef<std::string> Command,
              std::vector<std::string> &Read,
              function_ref<Expected<std::string>()> Compile);

} // namespace gestell::driver

#endif
