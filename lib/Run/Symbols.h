// The symbols of a cubin, and how those of two compilers are matched.

#ifndef GESTELL_RUN_SYMBOLS_H
#define GESTELL_RUN_SYMBOLS_H

#include <optional>
#include <regex.h>
#include <set>
#include <string>
#include <string_view>

namespace gestell::run {

struct CubinSymbols {
  std::set<std::string> Functions;
  /// In global, constant or managed memory.
  std::set<std::string> Variables;
  /// What the driver supplies, such as vprintf and malloc.
  std::set<std::string> Imports;
};

/// Nothing if the bytes are not a whole ELF file.
std::optional<CubinSymbols> readSymbols(std::string_view Cubin);

/// The name in the source. clang and nvcc mangle a static symbol differently,
/// but it has the same source name under both.
std::string sourceName(const std::string &Symbol);

/// Whether the compiler made the variable up, as it does for a string or a
/// table. Two compiles may give one such name to different things.
bool isCompilerMade(const std::string &Variable);

/// The meaning of --kernel: a search in the mangled or the demangled name.
class KernelFilter {
public:
  explicit KernelFilter(const std::string &Pattern);
  KernelFilter(const KernelFilter &) = delete;
  ~KernelFilter();

  bool isValid() const { return IsValid; }
  bool matches(const std::string &Symbol) const;

private:
  regex_t Compiled;
  bool IsValid;
};

} // namespace gestell::run

#endif
