// Reads the names and the types of a kernel's parameters from its source.

#ifndef GESTELL_LIB_DRIVER_LAUNCH_SIGNATURE_H
#define GESTELL_LIB_DRIVER_LAUNCH_SIGNATURE_H

#include "SourceTokens.h"
#include "gestell/Analysis/Launch.h"

namespace gestell::driver {

/// The declarations of a file that its kernels' signatures need.
class Signatures {
public:
  /// \p Source must outlive it.
  explicit Signatures(const SourceTokens &Source);

  /// The fields of each parameter of \p K, which is called \p Name in the
  /// source. A parameter has none if its declaration does not add up to its
  /// size.
  std::vector<std::vector<ArgumentField>> fieldsOf(const Kernel &K,
                                                   StringRef Name) const;

private:
  struct Layout {
    unsigned Size = 0;
    unsigned Alignment = 1;
    std::vector<ArgumentField> Fields;
  };

  std::optional<Layout> layoutOf(ArrayRef<StringRef> Type,
                                 unsigned Depth) const;
  std::optional<Layout> layoutOfStruct(size_t Brace, unsigned Depth) const;
  std::optional<Layout> layoutOfDeclared(ArrayRef<StringRef> Type,
                                         ArrayRef<StringRef> Declarator,
                                         unsigned Depth) const;

  const SourceTokens &Source;
  /// The opening bracket of each kernel's parameters, and of each struct's
  /// body.
  llvm::StringMap<SmallVector<size_t, 1>> Kernels;
  llvm::StringMap<size_t> Structs;
  llvm::StringMap<ArrayRef<StringRef>> Aliases;
};

} // namespace gestell::driver

#endif
