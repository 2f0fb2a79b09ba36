// The text of source files, read on demand.

#include "gestell/Binary/SourceFiles.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA256.h"
#include <cstring>

using namespace gestell;

struct SourceFiles::File {
  /// Tidies the text in place.
  explicit File(std::string Raw)
      : Digest(llvm::SHA256::hash(llvm::arrayRefFromStringRef(Raw))),
        Text(std::move(Raw)) {
    if (!Text.empty() && Text.back() != '\n')
      Text += '\n';
    StringRef Rest = Text;
    Rest.consume_front("\xef\xbb\xbf");
    size_t Kept = 0;
    while (!Rest.empty()) {
      StringRef Line;
      std::tie(Line, Rest) = Rest.split('\n');
      Line.consume_back("\r");
      Starts.push_back(Kept);
      std::memmove(&Text[Kept], Line.data(), Line.size());
      Kept += Line.size();
      Text[Kept++] = '\n';
    }
    Text.resize(Kept);
  }

  std::array<uint8_t, 32> Digest;
  std::string Text;
  std::vector<size_t> Starts;
};

static std::string withoutDots(StringRef Path) {
  llvm::SmallString<128> Clean(Path);
  llvm::sys::path::remove_dots(Clean, /*remove_dot_dot=*/true);
  return std::string(Clean);
}

SourceFiles::SourceFiles(std::vector<std::string> ToolchainRoots)
    : Roots(std::move(ToolchainRoots)) {
  llvm::erase(Roots, "");
  for (std::string &Root : Roots)
    Root = withoutDots(Root) + "/";
}

SourceFiles::~SourceFiles() = default;

void SourceFiles::setText(StringRef Path, std::string Text) {
  std::lock_guard<std::mutex> Guard(Lock);
  // Any earlier text stays owned, since callers may still refer to it.
  Files[Path.str()] =
      Owned.emplace_back(std::make_unique<File>(std::move(Text))).get();
}

const SourceFiles::File *SourceFiles::open(StringRef Path) const {
  std::lock_guard<std::mutex> Guard(Lock);
  if (auto Found = Files.find(Path); Found != Files.end())
    return Found->second;
  const File *&Slot = Files[Path.str()];
  // A line table may name anything, such as a device or a pipe.
  llvm::sys::fs::file_status Status;
  if (llvm::sys::fs::status(Path, Status) ||
      !llvm::sys::fs::is_regular_file(Status) || !Status.getSize() ||
      Status.getSize() > MaxFileBytes)
    return nullptr;
  if (auto Buffer = llvm::MemoryBuffer::getFile(Path))
    Slot =
        Owned.emplace_back(std::make_unique<File>((*Buffer)->getBuffer().str()))
            .get();
  return Slot;
}

std::optional<StringRef> SourceFiles::text(StringRef Path) const {
  const File *F = open(Path);
  return F ? std::optional<StringRef>(F->Text) : std::nullopt;
}

std::string SourceFiles::sha256(StringRef Path) const {
  const File *F = open(Path);
  return F ? llvm::toHex(F->Digest, /*LowerCase=*/true) : "";
}

StringRef SourceFiles::line(StringRef Path, unsigned Number) const {
  const File *F = open(Path);
  if (!F || Number - 1 >= F->Starts.size())
    return "";
  return StringRef(F->Text).substr(F->Starts[Number - 1]).split('\n').first;
}

/// Whether \p Path matches "*Outer*/include/*", with no slash in the middle.
static bool isIncludeOf(StringRef Path, StringRef Outer) {
  for (size_t At = Path.find(Outer); At != StringRef::npos;
       At = Path.find(Outer, At + 1)) {
    StringRef Rest = Path.substr(At + Outer.size()).split('/').second;
    if (Rest.starts_with("include/"))
      return true;
  }
  return false;
}

void SourceFiles::addSystemFolder(StringRef Folder) {
  SystemFolders.push_back(withoutDots(Folder) + "/");
}

bool SourceFiles::isSystemHeader(StringRef Path) const {
  std::string Clean = withoutDots(Path);
  return llvm::any_of(SystemFolders, [&](StringRef Folder) {
    return StringRef(Clean).starts_with(Folder);
  });
}

static bool isInToolchain(StringRef Name, ArrayRef<std::string> Roots) {
  if (llvm::any_of(Roots,
                   [&](StringRef Root) { return Name.starts_with(Root); }))
    return true;
  return isIncludeOf(Name, "/targets/") || isIncludeOf(Name, "/clang/") ||
         isIncludeOf(Name, "/usr/local/cuda") ||
         isIncludeOf(Name, "/opt/cuda") ||
         isIncludeOf(Name, "/site-packages/nvidia/") ||
         Name.contains("/include/c++/") || Name.contains("/triton/language/");
}

bool SourceFiles::isToolchainHeader(StringRef Path) const {
  std::scoped_lock Hold(Lock);
  auto [It, IsNew] = InToolchain.try_emplace(Path);
  if (IsNew)
    It->second = isInToolchain(withoutDots(Path), Roots);
  return It->second;
}
