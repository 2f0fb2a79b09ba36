// Rewrites PTX as LLVM prints it, which is one statement to a line.

#include "PtxRewrites.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

std::string withoutNoUnroll(StringRef Ptx) {
  SmallVector<StringRef, 0> Lines;
  Ptx.split(Lines, '\n');
  for (StringRef &Line : Lines)
    if (Line.trim() == ".pragma \"nounroll\";")
      Line = "";
  return llvm::join(Lines, "\n");
}

// LLVM lowers such an atomic to a fence and an acquiring atomic, with no other
// access between them.
std::string withRelaxedAtomics(StringRef Ptx) {
  constexpr StringRef Strong = "atom.acquire.sys.";
  std::vector<std::string> Lines;
  std::optional<size_t> Fence;
  bool IsInline = false;
  for (StringRef Line : llvm::split(Ptx, '\n')) {
    Lines.push_back(Line.str());
    StringRef Code = Line.trim();
    if (Code.ends_with("inline asm"))
      IsInline = Code.contains("begin");
    if (IsInline || Code.starts_with("ld.") || Code.starts_with("st.") ||
        Code.starts_with("ret")) {
      Fence.reset();
    } else if (Code == "fence.sc.sys;") {
      Fence = Lines.size() - 1;
    } else if (Fence && Code.consume_front(Strong)) {
      Lines[*Fence].clear();
      Lines.back() = "\tatom." + Code.str();
      Fence.reset();
    }
  }
  return llvm::join(Lines, "\n");
}

} // namespace gestell
