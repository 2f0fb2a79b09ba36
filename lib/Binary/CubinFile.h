// The ELF structure of a cubin: its sections, symbols and relocations.

#ifndef GESTELL_LIB_BINARY_CUBINFILE_H
#define GESTELL_LIB_BINARY_CUBINFILE_H

#include "gestell/Binary/Kernel.h"
#include "llvm/ADT/StringMap.h"

namespace gestell {

class SourceFiles;

/// It refers to the bytes that it was read from.
struct CubinFile {
  struct Relocation {
    unsigned Symbol = 0;
    int64_t Addend = 0;
    uint32_t Type = 0;
  };
  struct Section {
    StringRef Name;
    StringRef Contents;
    uint64_t Size = 0; ///< Shared memory has a size and no contents.
    uint64_t Flags = 0;
    uint32_t Info = 0;
    std::map<uint64_t, Relocation> Relocations;
  };
  struct Symbol {
    StringRef Name;
    unsigned Section = 0;
    uint64_t Value = 0;
    uint64_t Size = 0;
    bool IsFunction = false;
    bool IsKernel = false;
    /// Of a variable.
    Space Where = Space::Generic;
  };

  Arch Target;
  unsigned AbiVersion = 0;
  /// The CUDA release that wrote it, as 126 for 12.6, in ELF ABI 7.
  unsigned Release = 0;
  /// Not yet through the device linker.
  bool IsRelocatable = false;
  std::vector<Section> Sections;
  std::vector<Symbol> Symbols;
  llvm::StringMap<unsigned> SectionsByName;

  static Expected<CubinFile> read(StringRef Bytes);
  /// An empty section if there is none of that name.
  const Section &section(const Twine &Name) const;
};

/// One record of .nv.info or .nv.compat.
struct Attribute {
  uint8_t Id = 0;
  uint16_t Small = 0; ///< The value of a record with no payload.
  StringRef Payload;

  size_t words() const { return Payload.size() / 4; }
  /// A 32-bit word of the payload; 0 beyond its end.
  uint32_t word(size_t Index) const;
};

std::vector<Attribute> readAttributes(StringRef Section);

/// Gives the kernels, keyed by their code's section, their PTX lines and source
/// frames.
void readLines(const CubinFile &File,
               const DenseMap<unsigned, Kernel *> &Kernels,
               const SourceFiles *Sources);

/// The code of \p Text with a made-up address for each variable that the linker
/// would place; empty if it names none.
std::string linkVariables(const CubinFile &File,
                          const CubinFile::Section &Text);

} // namespace gestell

#endif
