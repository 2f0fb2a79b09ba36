// The longest common subsequence of two sequences, in linear memory.

#ifndef GESTELL_COMPARE_SUBSEQUENCE_H
#define GESTELL_COMPARE_SUBSEQUENCE_H

#include "gestell/LLVM.h"
#include "llvm/ADT/StringMap.h"

namespace gestell {

/// Numbers texts from 0, equal ones alike.
class Symbols {
public:
  unsigned operator[](StringRef Text) {
    return Known.try_emplace(Text, Known.size()).first->second;
  }
  unsigned size() const { return Known.size(); }

private:
  llvm::StringMap<unsigned> Known;
};

/// For each item of \p Old, the index of its partner in \p New, or NoIndex.
/// Partners are equal, and their indices rise.
std::vector<unsigned> commonSubsequence(ArrayRef<unsigned> Old,
                                        ArrayRef<unsigned> New);

} // namespace gestell

#endif
