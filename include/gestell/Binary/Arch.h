// A GPU architecture, such as sm_90a.

#ifndef GESTELL_BINARY_ARCH_H
#define GESTELL_BINARY_ARCH_H

#include "gestell/LLVM.h"
#include <tuple>

namespace gestell {

struct Arch {
  unsigned Number = 0; ///< 90 for sm_90a; 0 if not known.
  char Suffix = 0;     ///< 'a', 'f' or 0.

  /// Reads sm_90, sm90, 90, 9.0, compute_90 or sm_90a, in either case.
  static std::optional<Arch> parse(StringRef Name);
  /// The architectures that Gestell analyses, without suffixes, oldest first.
  static ArrayRef<unsigned> knownNumbers();

  bool isKnown() const { return llvm::is_contained(knownNumbers(), Number); }
  /// "sm_90a".
  std::string name() const;

  explicit operator bool() const { return Number != 0; }
  bool operator==(Arch Other) const {
    return Number == Other.Number && Suffix == Other.Suffix;
  }
  bool operator!=(Arch Other) const { return !(*this == Other); }
  bool operator<(Arch Other) const {
    return std::tie(Number, Suffix) < std::tie(Other.Number, Other.Suffix);
  }
};

} // namespace gestell

#endif
