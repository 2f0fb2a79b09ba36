// Gives the files in a report the names that the user knows them by, so that
// the report holds no more of this machine's folders than the command did.

#include "Unit.h"
#include "gestell/Report/Places.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace gestell;
using namespace gestell::driver;
namespace path = llvm::sys::path;

static std::string nameFor(const Unit &U, const std::string &File) {
  if (auto Moved = U.Moved.find(File); Moved != U.Moved.end())
    return shownPath(Moved->second);
  std::string Whole = absolutePath(File, U.In.Directory);
  std::string Input = U.In.absolute();
  if (Whole == Input)
    return U.In.Name;
  if (!path::is_absolute(File))
    return File;
  StringRef Beside = Whole;
  if (!U.In.Copy &&
      Beside.consume_front((path::parent_path(Input) + "/").str()))
    return joinPath(path::parent_path(U.In.Name), Beside);
  return shownPath(Whole);
}

/// JSON holds only UTF-8. Each other byte becomes one question mark, so that
/// columns stay right.
static std::string asUtf8(StringRef Bytes) {
  std::string Text = Bytes.str();
  for (size_t At = 0, Valid = 0;
       !llvm::json::isUTF8(StringRef(Text).substr(At), &Valid);)
    Text[At += Valid] = '?';
  return Text;
}

void driver::attachSources(Unit &U) {
  // From the name that the compiler gave to the one that is shown.
  std::map<std::string, std::string> Names;
  // Its comments may hold expectations, even if no instruction points at it.
  if (llvm::is_contained({Format::Cuda, Format::Mlir, Format::IR}, U.In.Form) &&
      !U.In.content().contains('\0'))
    Names[U.In.absolute()] = U.In.Name;
  for (KernelReport &K : U.Result.Kernels)
    forEachPlace(K, [&](SourceLine &Place) {
      auto [Known, IsNew] = Names.try_emplace(Place.File);
      if (IsNew)
        Known->second = nameFor(U, Place.File);
      Place.File = Known->second;
    });
  if (U.In.Form == Format::Ptx && U.In.content().contains("gestell-expect"))
    Names[U.In.absolute()] = U.In.Name;

  std::map<std::string, SourceFile> Texts;
  for (const auto &[File, Name] : Names) {
    U.Dependencies.push_back(absolutePath(File));
    // NVIDIA's headers may not be passed on, and a report is.
    if (Name != U.In.Name && U.Sources.isToolchainHeader(File))
      continue;
    if (std::optional<StringRef> Text = U.Sources.text(File))
      Texts.try_emplace(
          Name, SourceFile{Name, asUtf8(*Text), U.Sources.sha256(File)});
  }
  llvm::append_range(U.Result.Sources, llvm::make_second_range(Texts));
}
