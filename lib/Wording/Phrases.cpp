// Lists, lines and names as a message puts them.

#include "gestell/Wording/Phrases.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include <set>

namespace gestell {

std::string listed(ArrayRef<std::string> Words) {
  if (Words.size() < 2)
    return llvm::join(Words, "");
  return llvm::join(Words.drop_back(), ", ") + " and " + Words.back();
}

std::string linesOf(ArrayRef<SourceLine> Places) {
  constexpr size_t MostShown = 4;
  std::set<unsigned> Lines;
  for (const SourceLine &Place : Places)
    if (Place)
      Lines.insert(Place.Line);
  if (Lines.empty())
    return "";
  std::vector<std::string> Shown;
  for (unsigned Line : Lines)
    if (Shown.size() < MostShown)
      Shown.push_back(std::to_string(Line));
  return text("{0} {1}{2}", Lines.size() == 1 ? "line" : "lines",
              llvm::join(Shown, ", "),
              Lines.size() > MostShown ? " and more" : "");
}

std::string functionName(StringRef Mangled) {
  std::string Name = Mangled.str();
  llvm::ItaniumPartialDemangler Parts;
  if (Parts.partialDemangle(Name.c_str()))
    return Name;
  std::unique_ptr<char, decltype(&std::free)> Base(
      Parts.getFunctionBaseName(nullptr, nullptr), &std::free);
  return Base ? Base.get() : Name;
}

bool isLambda(StringRef Mangled) {
  // clang numbers the lambdas of a function that is not inline as $_0, $_1.
  std::string Plain = llvm::demangle(Mangled);
  StringRef Class =
      StringRef(Plain).rsplit("::operator()").first.rsplit("::").second;
  return functionName(Mangled) == "operator()" &&
         (Class.starts_with("$_") || StringRef(Plain).contains("'lambda"));
}

} // namespace gestell
