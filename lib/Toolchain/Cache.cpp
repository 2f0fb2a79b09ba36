// Each entry is one file, put in place by a rename: a checksum, then each part
// after its length.

#include "gestell/Toolchain/Cache.h"
#include "gestell/Toolchain/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"
#include <fcntl.h>
#include <sys/stat.h>

using namespace gestell;
namespace endian = llvm::support::endian;
namespace fs = llvm::sys::fs;

constexpr size_t WordSize = sizeof(uint64_t);

static void appendPart(std::string &To, StringRef Part) {
  To.append(WordSize, '\0');
  endian::write64le(&To[To.size() - WordSize], Part.size());
  To += Part;
}

CacheKey &CacheKey::add(StringRef Part) {
  appendPart(Parts, Part.size() > 256 ? digestOf(Part) : Part.str());
  return *this;
}

CacheKey &CacheKey::addList(ArrayRef<std::string> List) {
  add(std::to_string(List.size()));
  for (const std::string &Part : List)
    add(Part);
  return *this;
}

CacheKey &CacheKey::addProgram(StringRef Path) {
  add(Path);
  fs::file_status Status;
  if (fs::status(Path, Status))
    return add("missing");
  return add(text("{0} {1} {2}", Status.getSize(),
                  Status.getLastModificationTime().time_since_epoch().count(),
                  Status.getUniqueID().getFile()));
}

std::string CacheKey::digestOf(StringRef Content) {
  return llvm::toHex(llvm::BLAKE3::hash<20>(arrayRefFromStringRef(Content)),
                     /*LowerCase=*/true);
}

/// LLVM's pruning touches only files that are named like this.
static std::string entryPath(StringRef Folder, const CacheKey &Key) {
  return joinPath(Folder, "llvmcache-" + Key.digest());
}

std::optional<std::vector<std::string>> Cache::find(const CacheKey &Key) const {
  if (!enabled())
    return std::nullopt;
  std::string Path = entryPath(Folder, Key);
  auto File = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!File || (*File)->getBufferSize() < WordSize)
    return std::nullopt;
  StringRef Rest = (*File)->getBuffer().drop_front(WordSize);
  if (endian::read64le((*File)->getBufferStart()) != llvm::xxh3_64bits(Rest))
    return std::nullopt;

  std::vector<std::string> Parts;
  while (Rest.size() >= WordSize) {
    uint64_t Size = endian::read64le(Rest.data());
    Rest = Rest.drop_front(WordSize);
    if (Size > Rest.size())
      return std::nullopt;
    Parts.push_back(Rest.take_front(Size).str());
    Rest = Rest.drop_front(Size);
  }
  // Eviction goes by access time, which many mounts do not keep.
  utimensat(AT_FDCWD, Path.c_str(), nullptr, 0);
  return Parts;
}

void Cache::store(const CacheKey &Key, ArrayRef<StringRef> Parts) const {
  if (!enabled() || fs::create_directories(Folder))
    return;
  std::string Entry(WordSize, '\0');
  for (StringRef Part : Parts)
    appendPart(Entry, Part);
  if (Entry.size() > MaxBytes)
    return;
  endian::write64le(Entry.data(),
                    llvm::xxh3_64bits(StringRef(Entry).drop_front(WordSize)));
  llvm::consumeError(writeFileAtomically(entryPath(Folder, Key), Entry));
  Grew = true;
}

Cache::~Cache() {
  if (!Grew)
    return;
  llvm::CachePruningPolicy Policy;
  Policy.Interval = std::chrono::seconds(0);
  Policy.Expiration = std::chrono::hours(30 * 24);
  Policy.MaxSizeBytes = MaxBytes;
  Policy.MaxSizeFiles = 10000;
  llvm::pruneCache(Folder, Policy);
}
