// The options of clang and nvcc that Gestell must drop, read or translate.

#ifndef GESTELL_LIB_DRIVER_CUDAOPTIONS_H
#define GESTELL_LIB_DRIVER_CUDAOPTIONS_H

#include "gestell/LLVM.h"

namespace gestell::driver {

enum class FlagRole : uint8_t {
  Plain,
  Dropped, ///< It chooses an action or an output, which Gestell does itself.
  Target,
  NoTarget,
  Code,
  Gencode,
  Debug,
  OptimizedDebug,
  LinkTime,
  Ptxas,
  MaxRegisters,
  HostFlags,
  Standard, ///< nvcc also takes its value as the next word.
  List,     ///< nvcc splits its value at commas.
  ResponseFile,
  FastMath,
  FlushToZero,
  PreciseDivision,
  PreciseRoot,
  Contraction,
  /// clang gets the row's flags in its place: none, if the device's code does
  /// not depend on it.
  Translated,
  /// It shapes the device's code, and clang has no counterpart.
  Untranslatable,
};

struct OptionRow {
  /// Its spellings, with spaces between them.
  llvm::StringLiteral Names;
  bool HasValue;
  FlagRole Does;
  /// clang's flags for it. One that ends in = takes the option's value.
  llvm::StringLiteral Clang = "";
  /// The value for which Clang holds; any, if this is empty.
  llvm::StringLiteral When = "";
};

/// One option of a command line, with its value.
struct Argument {
  FlagRole Does = FlagRole::Plain;
  /// Null for an option that passes through untouched.
  const OptionRow *Row = nullptr;
  StringRef Value;
  ArrayRef<std::string> Spelling;

  bool isForPtxas() const {
    return Does == FlagRole::Ptxas || Does == FlagRole::MaxRegisters;
  }
  /// If isForPtxas: its flags as ptxas takes them.
  std::vector<std::string> ptxasFlags() const;
  /// The items of a value "a,b", "[a,b]" or "a b", quoted or not.
  SmallVector<StringRef> items() const;
};

std::vector<Argument> readArguments(ArrayRef<std::string> Args);

} // namespace gestell::driver

#endif
