// nvcc skips the constructor of a __shared__ object, such as a cuda::barrier,
// and clang refuses it. No flag or macro changes that, so clang is shown
//
//   typedef T t; __shared__ Bytes<t> b; t &name = (t &)b;
//
// in place of `__shared__ T name;`, on the same line.

#include "FrontEnds.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;
using namespace gestell::driver;

/// The place of \p Part, which lies in \p Text.
static SourceLine placeIn(StringRef Text, const char *Part,
                          const std::string &File) {
  StringRef Before(Text.data(), Part - Text.data());
  return {File, static_cast<unsigned>(Before.count('\n') + 1),
          static_cast<unsigned>(Before.size() - Before.rfind('\n'))};
}

std::vector<SourceEdit> driver::leaveUnconstructed(const SourceFiles &Sources,
                                                   const SourceLine &Name) {
  StringRef Text = Sources.text(Name.File).value_or("");
  StringRef Word =
      Sources.line(Name.File, Name.Line)
          .substr(Name.Column - 1)
          .take_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
  if (Word.empty())
    return {};
  StringRef Before = Text.take_front(Word.data() - Text.data());
  StringRef Type = Before.substr(Before.find_last_of(";{}") + 1);
  StringRef Rest = Text.drop_front(Before.size()).split(';').first;
  size_t Shared = Type.rfind("__shared__");
  // nvcc too refuses an initialiser.
  if (Shared == StringRef::npos || Rest.end() == Text.end() ||
      Rest.find_first_of("={") != StringRef::npos ||
      Rest.drop_front(Word.size()).ltrim().starts_with("("))
    return {};

  std::vector<SourceEdit> Edits = {
      {placeIn(Text, Type.data() + Shared, Name.File), 10, "typedef   "},
      {Name, 0, "__gestell_type_"},
      {placeIn(Text, Rest.end() + 1, Name.File), 0,
       text(" __shared__ struct {{ alignas(__gestell_type_{0}) char "
            "bytes[sizeof(__gestell_type_{0})]; } __gestell_{0}; auto &{0} = "
            "reinterpret_cast<__gestell_type_{0} &>(__gestell_{0});",
            Word)}};
  if (size_t Static = Type.rfind("static ");
      Static != StringRef::npos && !Type.slice(Static, Shared).contains('\n'))
    Edits.push_back(
        {placeIn(Text, Type.data() + Static, Name.File), 6, "      "});
  return Edits;
}
