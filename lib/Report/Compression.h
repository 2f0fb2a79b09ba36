// Zstandard, on strings.

#ifndef GESTELL_LIB_REPORT_COMPRESSION_H
#define GESTELL_LIB_REPORT_COMPRESSION_H

#include "gestell/LLVM.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"

namespace gestell {

/// The values are Zstandard's levels.
enum class Effort : uint8_t { Fast = 1, Small = 15 };

inline std::string compress(StringRef Text, Effort Level) {
  SmallVector<uint8_t, 0> Bytes;
  llvm::compression::zstd::compress(llvm::arrayRefFromStringRef(Text), Bytes,
                                    int(Level));
  return llvm::toStringRef(Bytes).str();
}

inline Expected<std::string> decompress(StringRef Stored, size_t Bytes) {
  std::string Text(Bytes, '\0');
  if (Error E = llvm::compression::zstd::decompress(
          llvm::arrayRefFromStringRef(Stored),
          reinterpret_cast<uint8_t *>(Text.data()), Bytes))
    return E;
  Text.resize(Bytes);
  return Text;
}

} // namespace gestell

#endif
