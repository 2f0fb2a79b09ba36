// What an interrupt must clean up: the running children and the scratch files.

#ifndef GESTELL_LIB_TOOLCHAIN_LEFTOVERS_H
#define GESTELL_LIB_TOOLCHAIN_LEFTOVERS_H

#include <mutex>
#include <set>
#include <string>
#include <sys/types.h>

namespace gestell {

/// Make a child or a file and list it under one hold of the lock. An interrupt
/// takes the lock for good, so nothing new appears while it cleans up.
struct Leftovers {
  std::mutex Lock;
  std::set<pid_t> ProcessGroups;
  std::set<std::string> Paths;

  /// Signals belong to the whole process, so there is one list.
  static Leftovers &get();
};

} // namespace gestell

#endif
