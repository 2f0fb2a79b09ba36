// Takes a kernel's name apart, however it was printed.

#include "KernelName.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

namespace gestell::profile {

static bool isWordCharacter(char C) { return llvm::isAlnum(C) || C == '_'; }

/// Removes the bracketed group that ends \p Name, and returns its inside.
static std::optional<StringRef> takeLastGroup(StringRef &Name, char Open,
                                              char Close) {
  if (!Name.ends_with(Close))
    return std::nullopt;
  unsigned Depth = 0;
  for (size_t At = Name.size(); At-- > 0;) {
    Depth += Name[At] == Close;
    if (Name[At] == Open && --Depth == 0) {
      StringRef Inside = Name.slice(At + 1, Name.size() - 1);
      Name = Name.take_front(At).rtrim();
      return Inside;
    }
  }
  return std::nullopt;
}

/// The words of a list of types and values, without what the two styles write
/// differently: casts, qualifiers, namespaces and the suffixes of integers.
static std::string essence(StringRef List) {
  std::string Words;
  while (!List.empty()) {
    if (List.starts_with("(") || List.starts_with("<unnamed>")) {
      List = List.split(List.front() == '(' ? ')' : '>').second;
      continue;
    }
    StringRef Word = List.take_while(isWordCharacter);
    if (Word.empty()) {
      if (List.front() == '*' || List.front() == '-')
        Words += List.front();
      List = List.drop_front();
      continue;
    }
    List = List.drop_front(Word.size());
    if (List.starts_with("::") || Word == "const" || Word == "volatile" ||
        Word == "void" || Word.contains("restrict"))
      continue;
    if (llvm::isDigit(Word.front()))
      Word = Word.take_while(llvm::isDigit);
    Words += Word == "true" ? "1" : Word == "false" ? "0" : Word;
    Words += ' ';
  }
  return Words;
}

KernelName::KernelName(StringRef Name) {
  // The demangler recurses, and a name comes from a file.
  constexpr size_t LongestDemangled = 1 << 14;
  std::string Demangled =
      Name.size() > LongestDemangled ? Name.str() : llvm::demangle(Name);
  StringRef Rest = StringRef(Demangled).trim();
  std::optional<StringRef> Called = takeLastGroup(Rest, '(', ')');
  // The profiler names a template's parameters by position, as T1.
  if (std::optional<StringRef> Arguments = takeLastGroup(Rest, '<', '>'))
    TemplateArguments = essence(*Arguments);
  else if (Called)
    Parameters = essence(*Called);
  Function = Rest.substr(Rest.find_last_of(": ") + 1).str();
}

bool KernelName::mayBe(const KernelName &Other) const {
  auto Agree = [](const std::optional<std::string> &A,
                  const std::optional<std::string> &B) {
    return !A || !B || *A == *B;
  };
  return Function == Other.Function &&
         Agree(TemplateArguments, Other.TemplateArguments) &&
         Agree(Parameters, Other.Parameters) &&
         !(TemplateArguments && Other.Parameters) &&
         !(Parameters && Other.TemplateArguments);
}

} // namespace gestell::profile
