// The LLVM Support names that every library uses unqualified.

#ifndef GESTELL_LLVM_H
#define GESTELL_LLVM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gestell {

using llvm::ArrayRef;
using llvm::DenseMap;
using llvm::Error;
using llvm::Expected;
using llvm::function_ref;
using llvm::raw_ostream;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::Twine;

/// The index that refers to nothing.
constexpr unsigned NoIndex = ~0U;

/// llvm::formatv, as a string.
template <typename... Ts> std::string text(const char *Format, Ts &&...Values) {
  return llvm::formatv(Format, std::forward<Ts>(Values)...).str();
}

/// An error for the user: it should name the cause and the cure.
template <typename... Ts> Error failure(const char *Format, Ts &&...Values) {
  return llvm::createStringError(text(Format, std::forward<Ts>(Values)...));
}

/// "1 load", "3 loads".
inline std::string counted(uint64_t Count, StringRef Noun) {
  StringRef Ending = Count == 1 ? "" : Noun.ends_with("s") ? "es" : "s";
  return text("{0} {1}{2}", Count, Noun, Ending);
}

} // namespace gestell

#endif
