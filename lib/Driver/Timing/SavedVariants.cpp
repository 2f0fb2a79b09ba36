// Writes the folder that gestell-run --variants reads.

#include "SavedVariants.h"
#include "gestell/Toolchain/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/xxhash.h"
#include <set>

using namespace gestell;
using namespace gestell::driver;

constexpr unsigned VariantsFolderSchema = 1;

void SavedVariants::add(StringRef Kernel, StringRef CodeSha256,
                        StringRef Cubin) {
  std::string Name = text("{0:x-16}.cubin", llvm::xxh3_64bits(Cubin));
  std::scoped_lock Hold(Lock);
  StringRef Kept = Cubins.try_emplace(Name, Cubin).first->getKey();
  // Several compiles may give one code, in whatever order they finish.
  StringRef &Chosen = FileNames[{Kernel.str(), CodeSha256.str()}];
  if (Chosen.empty() || Kept < Chosen)
    Chosen = Kept;
}

Error SavedVariants::write(const Report &R, StringRef Folder) const {
  llvm::json::Array Entries;
  std::set<StringRef> Files;
  std::set<std::pair<StringRef, StringRef>> Listed;
  auto List = [&](const KernelReport &K, StringRef Symbol, StringRef Code,
                  StringRef Change, bool MayChangeRounding) {
    auto File = FileNames.find({Symbol.str(), Code.str()});
    if (File == FileNames.end() || !Listed.emplace(Symbol, Code).second)
      return;
    Files.insert(File->second);
    Entries.push_back(
        llvm::json::Object{{"kernel", llvm::json::fixUTF8(Symbol)},
                           {"arch", K.Arch},
                           {"change", llvm::json::fixUTF8(Change)},
                           {"cubin", File->second},
                           {"code_sha256", Code},
                           {"base", Code == K.CodeSha256},
                           {"may_change_rounding", MayChangeRounding}});
  };
  for (const KernelReport &K : R.Kernels) {
    List(K, K.Name, K.CodeSha256, "none", false);
    for (const VariantReport &V : K.Variants)
      List(K, V.Symbol.empty() ? K.Name : V.Symbol, V.CodeSha256, V.Change,
           V.ByNvcc || !V.Caveat.empty());
  }
  if (Entries.empty() && !R.Kernels.empty())
    return failure("there is no cubin to save, as a saved report holds none; "
                   "give the source that it was made from");
  for (StringRef File : Files)
    if (Error E = writeFileAtomically(joinPath(Folder, File), Cubins.at(File)))
      return E;
  // Last, so that the list never names a file that is not there.
  llvm::json::Value Whole = llvm::json::Object{
      {"schema", VariantsFolderSchema}, {"variants", std::move(Entries)}};
  return writeFileAtomically(joinPath(Folder, "variants.json"),
                             text("{0:1}\n", Whole));
}
