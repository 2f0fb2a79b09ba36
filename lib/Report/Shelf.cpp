// A list is shelved as the JSON that a report would have, so that writing the
// report only copies it.

#include "gestell/Report/Shelf.h"
#include "Compression.h"
#include "ValueReader.h"
#include "gestell/Report/JsonWriter.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace gestell {

namespace fs = llvm::sys::fs;

/// It has no name, so it goes with the process however that ends.
class ShelfFile {
public:
  explicit ShelfFile(int Descriptor)
      : Descriptor(Descriptor), Out(Descriptor, /*shouldClose=*/true,
                                    /*unbuffered=*/true) {}
  int Descriptor;
  llvm::raw_fd_ostream Out;
};

static Error cannotShelve(std::error_code Why) {
  llvm::SmallString<128> Folder;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, Folder);
  return failure("cannot keep a large report in '{0}': {1}; make room on that "
                 "disk, or set TMPDIR",
                 Folder, Why.message());
}

namespace {

/// Calls a function on each list of a kernel that can be shelved.
template <typename Visitor> struct EachList {
  Visitor Visit;

  template <typename T> void operator()(StringRef Name, T &Value) {
    if constexpr (IsShelvable<T>)
      Visit(Name, Value);
  }
  template <typename T> void orNull(StringRef, T &) {}
};

} // namespace

template <typename Visitor>
static void forEachList(KernelReport &K, Visitor Visit) {
  EachList<Visitor> Lists{Visit};
  K.fields(Lists);
}

static void dropLists(KernelReport &K) {
  forEachList(K, [](StringRef, auto &List) {
    List = std::remove_reference_t<decltype(List)>();
  });
}

Error Shelf::offer(KernelReport &K) {
  if (std::scoped_lock Hold(Lock); K.Instructions.size() <= Room) {
    Room -= K.Instructions.size();
    return Error::success();
  }
  auto Made = std::make_shared<ShelvedLists>();
  Made->Instructions = llvm::count_if(
      K.Instructions, [](const auto &I) { return I.Synthetic != "padding"; });
  std::string Stored;
  forEachList(K, [&](StringRef Name, auto &List) {
    // A report holds a list of kernels, and a kernel holds this one.
    constexpr unsigned Depth = 3;
    std::string Json;
    llvm::raw_string_ostream OS(Json);
    OS.SetBufferSize(1 << 16);
    JsonWriter(OS, Depth).write(List);
    OS.flush();
    std::string Small = compress(Json, Effort::Fast);
    Made->Lists[Name] = {Stored.size(), Small.size(), Json.size()};
    Stored += Small;
  });

  std::scoped_lock Hold(Lock);
  if (!File) {
    int Descriptor = -1;
    llvm::SmallString<128> Path;
    if (std::error_code Why =
            fs::createTemporaryFile("gestell", "shelf", Descriptor, Path))
      return cannotShelve(Why);
    (void)fs::remove(Path);
    File = std::make_shared<ShelfFile>(Descriptor);
  }
  for (auto &Entry : Made->Lists)
    Entry.second.Offset += File->Out.tell();
  File->Out << Stored;
  if (std::error_code Why = File->Out.error()) {
    File->Out.clear_error();
    File.reset();
    return cannotShelve(Why);
  }
  Made->File = File;
  K.Shelved = std::move(Made);
  dropLists(K);
  return Error::success();
}

std::string ShelvedLists::json(StringRef Name) const {
  const Extent &At = Lists.at(Name);
  std::vector<char> Stored(At.StoredBytes);
  Expected<size_t> Read =
      fs::readNativeFileSlice(File->Descriptor, Stored, At.Offset);
  Expected<std::string> Json =
      Read ? decompress({Stored.data(), *Read}, At.Bytes) : Read.takeError();
  if (!Json)
    llvm::reportFatalUsageError(
        Twine("cannot read a temporary file back; check the disk of TMPDIR: ") +
        toString(Json.takeError()));
  return std::move(*Json);
}

void unshelve(KernelReport &K) {
  if (std::shared_ptr<const ShelvedLists> Lists = std::move(K.Shelved))
    forEachList(K, [&](StringRef Name, auto &List) {
      std::string Json = Lists->json(Name);
      JsonScanner In(Json);
      ValueReader(In).read(List);
    });
}

// To its readers, the kernel is the same before and after.
WholeKernel::WholeKernel(const KernelReport &Of)
    : K(const_cast<KernelReport &>(Of)), Lists(Of.Shelved) {
  unshelve(K);
}

WholeKernel::~WholeKernel() {
  if (!Lists)
    return;
  dropLists(K);
  K.Shelved = std::move(Lists);
}

} // namespace gestell
