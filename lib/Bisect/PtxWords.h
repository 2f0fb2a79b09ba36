// Rewrites PTX a word at a time.

#ifndef GESTELL_LIB_BISECT_PTXWORDS_H
#define GESTELL_LIB_BISECT_PTXWORDS_H

#include "gestell/LLVM.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace gestell::bisect {

/// \p Text with what \p Map gives for each name, number, register or modifier.
inline std::string mapWords(StringRef Text,
                            function_ref<std::string(StringRef)> Map) {
  auto IsInWord = [](char C) {
    return llvm::isAlnum(C) || C == '_' || C == '$';
  };
  std::string Result;
  while (!Text.empty()) {
    bool IsWord =
        IsInWord(Text.front()) || Text.front() == '%' || Text.front() == '.';
    size_t Size =
        1 + (IsWord ? Text.drop_front().take_while(IsInWord).size() : 0);
    Result += IsWord ? Map(Text.take_front(Size)) : Text.take_front().str();
    Text = Text.drop_front(Size);
  }
  return Result;
}

/// \p Text with each word that \p Names has replaced.
inline std::string renameWords(StringRef Text,
                               const llvm::StringMap<std::string> &Names) {
  return mapWords(Text, [&](StringRef Word) {
    return Names.contains(Word) ? Names.at(Word) : Word.str();
  });
}

} // namespace gestell::bisect

#endif
