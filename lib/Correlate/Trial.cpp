// Comparing, joining and naming the changes of a replay.

#include "gestell/Correlate/Phrases.h"
#include "gestell/Correlate/Suspicion.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

namespace gestell {

static std::string keyOf(const std::string &Word) { return Word; }
static std::string keyOf(const SourceLine &At) {
  return text("{0}:{1}:{2}", At.File, At.Line, At.Column);
}
static std::string keyOf(const SourceEdit &Edit) {
  return text("{0}+{1}={2}", keyOf(Edit.At), Edit.Length, Edit.Text);
}

template <typename T> static std::string keyOf(const std::vector<T> &Items) {
  std::vector<std::string> Keys;
  Keys.reserve(Items.size());
  for (const T &Item : Items)
    Keys.push_back(keyOf(Item));
  llvm::sort(Keys);
  return llvm::join(Keys, "\t") + '\n';
}

std::string Trial::key() const {
  return keyOf(Skip) + keyOf(SkipMlir) + keyOf(Unroll) + keyOf(Inline) +
         keyOf(LlvmFlags) + keyOf(PtxasFlags) + keyOf(Edits);
}

template <typename T>
static void unite(std::vector<T> &Items, const std::vector<T> &More) {
  for (const T &New : More)
    if (llvm::none_of(Items,
                      [&](const T &Old) { return keyOf(Old) == keyOf(New); }))
      Items.push_back(New);
}

bool Trial::add(const Trial &Other) {
  std::string Before = key();
  unite(Skip, Other.Skip);
  unite(SkipMlir, Other.SkipMlir);
  unite(Unroll, Other.Unroll);
  unite(Inline, Other.Inline);
  unite(LlvmFlags, Other.LlvmFlags);
  unite(PtxasFlags, Other.PtxasFlags);
  unite(Edits, Other.Edits);
  return key() != Before;
}

std::string Trial::describe() const {
  std::vector<std::string> Parts, Skipped = SkipMlir, Callees;
  llvm::append_range(Skipped, Skip);
  if (!Skipped.empty())
    Parts.push_back("without " + listed(Skipped));
  if (!Unroll.empty())
    Parts.push_back(text("with the {0} at {1} unrolled in full",
                         Unroll.size() == 1 ? "loop" : "loops",
                         linesOf(Unroll)));
  for (const std::string &Callee : Inline)
    Callees.push_back(functionName(Callee));
  if (!Callees.empty())
    Parts.push_back("with " + listed(Callees) + " inlined");
  if (!LlvmFlags.empty())
    Parts.push_back("with " + llvm::join(LlvmFlags, " "));
  if (!PtxasFlags.empty())
    Parts.push_back("with ptxas " + llvm::join(PtxasFlags, " "));
  if (!Edits.empty())
    Parts.emplace_back("with the source edited");
  return Parts.empty() ? "with no change" : llvm::join(Parts, ", ");
}

} // namespace gestell
