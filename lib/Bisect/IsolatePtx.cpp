// Cuts one kernel out of a PTX module, for a report to a stranger.

#include "PtxPair.h"
#include "PtxWords.h"
#include "gestell/Binary/Ptx.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace gestell;
using namespace gestell::bisect;

namespace {
/// A function with its body, or a declaration.
struct Item {
  std::string Text;
  const PtxFunction *Function = nullptr;
  bool Kept = false;
};
} // namespace

/// \p Header gets the directives that open the module.
static std::vector<Item> itemsOf(const PtxModule &Ptx, std::string &Header) {
  std::vector<Item> Items(1);
  auto Next = Ptx.Functions.begin();
  bool InSection = false;
  for (auto [Index, Whole] : llvm::enumerate(Ptx.Lines)) {
    StringRef Line = Whole.split("//").first.rtrim();
    StringRef Directive = Line.ltrim().take_until(llvm::isSpace);
    InSection |= Directive == ".section";
    if (std::exchange(InSection, InSection && !Line.ends_with("}")) ||
        Line.empty() || Directive == ".loc" || Directive == ".file")
      continue;
    if (llvm::is_contained({".version", ".target", ".address_size"},
                           Directive)) {
      (Header += Line) += '\n';
      continue;
    }
    (Items.back().Text += Line) += '\n';
    bool InFunction =
        Next != Ptx.Functions.end() && Index + 1 >= Next->FirstLine;
    if (InFunction && Index + 1 >= Next->LastLine)
      Items.back().Function = &*Next++;
    if (InFunction ? Items.back().Function != nullptr : Line.ends_with(";"))
      Items.emplace_back();
  }
  return Items;
}

/// The function or the variable that \p Each declares: its first name that is
/// no result's.
static std::string nameOf(const Item &Each) {
  std::string Name = Each.Function ? Each.Function->Name.str() : "";
  mapWords(Each.Text, [&](StringRef Word) {
    if (Name.empty() && !llvm::isDigit(Word.front()) &&
        !StringRef(".%").contains(Word.front()) &&
        !Word.starts_with("func_retval"))
      Name = Word;
    return Word.str();
  });
  return Name;
}

static void keepWhatIsUsed(std::vector<Item> &Items, StringRef Kernel) {
  llvm::StringSet<> Used = {Kernel};
  for (bool Grew = true; std::exchange(Grew, false);)
    for (Item &Each : Items)
      if (!Each.Kept && Used.contains(nameOf(Each))) {
        Grew = Each.Kept = true;
        mapWords(Each.Text, [&](StringRef Word) {
          return Used.insert(Word).first->getKey().str();
        });
      }
  llvm::erase_if(Items, [](const Item &Each) { return !Each.Kept; });
}

Expected<std::string> bisect::isolatePtx(StringRef Module, StringRef Kernel) {
  Expected<PtxModule> Ptx = parsePtx(Module);
  if (!Ptx)
    return Ptx.takeError();
  std::string Text;
  std::vector<Item> Items = itemsOf(*Ptx, Text);
  keepWhatIsUsed(Items, Kernel);

  llvm::StringMap<std::string> Names = {{Kernel, AnonymousKernel.str()}};
  llvm::StringMap<unsigned> Counts;
  auto Rename = [&](StringRef Name, StringRef Stem) {
    if (!Names.contains(Name))
      Names[Name] = text("{0}_{1}", Stem, Counts[Stem]++);
  };
  for (const Item &Each : Items) {
    // The driver links these by name.
    if (std::string Name = nameOf(Each); !llvm::is_contained(
            {"vprintf", "malloc", "free", "__assertfail"}, Name))
      Rename(Name,
             StringRef(Each.Text).contains(".func") ? "function" : "data");
    if (!Each.Function)
      continue;
    for (const PtxVariable &Parameter : Each.Function->Parameters)
      Rename(Parameter.Name, "argument");
    for (const PtxVariable &Variable : Each.Function->Variables)
      Rename(Variable.Name, "data");
    for (StringRef Line : llvm::split(Each.Text, '\n'))
      if (Line.consume_back(":"))
        Rename(Line.trim(), "label");
  }
  for (const Item &Each : Items)
    Text += '\n' + renameWords(Each.Text, Names);
  return Text;
}
