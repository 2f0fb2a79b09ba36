// The names by which people know a kernel, or a kind of finding.

#include "gestell/Report/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

namespace gestell {

/// With relocatable code, nvcc puts "__nv_static_<length>_<file's id>_" before
/// an internal kernel's symbol, which hides it from a demangler. So does the
/// "$<number>" that its linker puts after a device function's.
static std::string demangledName(const KernelReport &K) {
  StringRef Symbol = K.Name;
  size_t Length = 0;
  if (Symbol.consume_front("__nv_static_") &&
      !Symbol.consumeInteger(10, Length) && Symbol.consume_front("_") &&
      Symbol.substr(Length).size() > 1 && Symbol[Length] == '_')
    return llvm::demangle(Symbol.drop_front(Length + 1));
  if (auto [Own, Number] = StringRef(K.Name).rsplit('$');
      K.Demangled == K.Name && !Number.empty() &&
      llvm::all_of(Number, llvm::isDigit))
    return llvm::demangle(Own);
  return K.Demangled.empty() ? K.Name : K.Demangled;
}

/// \p Name without the bracketed group that ends it, if one does.
static StringRef dropLastGroup(StringRef Name, char Open, char Close) {
  if (!Name.ends_with(Close))
    return Name;
  unsigned Depth = 0;
  for (size_t At = Name.size(); --At != 0;) {
    if (Name[At] == Close)
      ++Depth;
    else if (Name[At] == Open && --Depth == 0)
      return Name.take_front(At);
  }
  return Name;
}

std::string qualifiedName(const KernelReport &K) {
  std::string Stable = stableName(K);
  StringRef Name = dropLastGroup(Stable, '(', ')');
  Name.consume_front("void ");
  Name.consume_front("(anonymous namespace)::");
  return Name.str();
}

std::string baseName(const KernelReport &K) {
  std::string Qualified = qualifiedName(K);
  StringRef Name = dropLastGroup(Qualified, '<', '>');
  size_t Scope = Name.rfind("::");
  return Name.substr(Scope == StringRef::npos ? 0 : Scope + 2).str();
}

static bool isHash(StringRef Word) {
  return Word.size() >= 8 && llvm::all_of(Word, llvm::isHexDigit);
}

static bool isWordPart(char C) { return llvm::isAlnum(C) || C == '_'; }

/// Drops the hash, and the marker before it, from the end of \p Word.
static StringRef dropHashSuffix(StringRef Word) {
  for (StringRef Marker : {"__intern__", "__static__"})
    if (auto [Stem, Hash] = Word.rsplit(Marker); isHash(Hash))
      return Stem;
  return Word;
}

std::string withoutHashes(StringRef Name) {
  // clang appends one to a static kernel under -fgpu-rdc, and to any internal
  // name under -funique-internal-linkage-names.
  for (StringRef Marker : {" (.intern.", " (.static.", " (.__uniq.", ".intern.",
                           ".static.", ".__uniq."})
    Name = Name.split(Marker).first;
  Name = dropHashSuffix(Name);

  // nvcc names a namespace after the file: _GLOBAL__N__<hash>_<file>_<hash> for
  // an anonymous one, and _INTERNAL_<hash>_<file>_<hash> for static names.
  std::string Result;
  while (!Name.empty()) {
    StringRef Word = Name.take_while(isWordPart);
    if (Word.empty())
      Word = Name.take_front();
    Name = Name.drop_front(Word.size());
    if (Word.starts_with("_GLOBAL__N_"))
      Result += "(anonymous namespace)";
    else if (!Word.starts_with("_INTERNAL_") || !Name.consume_front("::"))
      Result += Word;
  }
  return Result;
}

std::string stableName(const KernelReport &K) {
  return withoutHashes(demangledName(K));
}

std::string suggestion(StringRef Given, ArrayRef<StringRef> Known) {
  auto Distance = [&](StringRef Name) {
    return Name.edit_distance_insensitive(Given);
  };
  const StringRef *Nearest =
      llvm::min_element(Known, [&](StringRef A, StringRef B) {
        return Distance(A) < Distance(B);
      });
  return Nearest != Known.end() && 3 * Distance(*Nearest) <= Given.size()
             ? text("; did you mean {0}?", *Nearest)
             : "";
}

Expected<Kind> parseKind(StringRef Name) {
  if (std::optional<Kind> Known = fromSpelling<Kind>(Name))
    return *Known;
  for (StringRef Known : spellings(Kind()))
    if (Name.size() > 2 && Known.edit_distance_insensitive(Name) <= 2)
      return failure("'{0}' is not a kind of finding; did you mean '{1}'?",
                     Name, Known);
  return failure("'{0}' is not a kind of finding; the kinds are {1}", Name,
                 llvm::join(spellings(Kind()), ", "));
}

} // namespace gestell
