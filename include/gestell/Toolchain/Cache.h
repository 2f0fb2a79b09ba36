// A bounded store of results on disk, which concurrent runs may share.

#ifndef GESTELL_TOOLCHAIN_CACHE_H
#define GESTELL_TOOLCHAIN_CACHE_H

#include "gestell/LLVM.h"
#include <atomic>

namespace gestell {

/// Everything that a result depends on.
class CacheKey {
public:
  explicit CacheKey(StringRef Kind) { add(Kind); }

  CacheKey &add(StringRef Part);
  CacheKey &addList(ArrayRef<std::string> List);
  /// Adds which file \p Path is: its place, its size and when it was written.
  CacheKey &addProgram(StringRef Path);
  std::string digest() const { return digestOf(Parts); }

  /// A hash of \p Content, in hexadecimal.
  static std::string digestOf(StringRef Content);

private:
  std::string Parts;
};

/// No failure of the cache is an error: a damaged entry is a miss, and an entry
/// that cannot be written is dropped.
class Cache {
public:
  /// With no \p Folder, nothing is kept.
  Cache(std::string Folder, uint64_t MaxBytes)
      : Folder(std::move(Folder)), MaxBytes(MaxBytes) {}
  /// Evicts the entries that were used least recently, down to the bound.
  ~Cache();

  bool enabled() const { return !Folder.empty(); }
  /// An entry is a list of strings.
  std::optional<std::vector<std::string>> find(const CacheKey &Key) const;
  void store(const CacheKey &Key, ArrayRef<StringRef> Parts) const;

private:
  std::string Folder;
  uint64_t MaxBytes;
  mutable std::atomic<bool> Grew{false};
};

} // namespace gestell

#endif
