// Finds the cubins and the PTX in fat binaries, objects, archives, shared
// libraries and executables.

#ifndef GESTELL_BINARY_FATBINARY_H
#define GESTELL_BINARY_FATBINARY_H

#include "gestell/Binary/Arch.h"

namespace gestell {

/// The most that one image may hold, once decompressed.
constexpr uint64_t MaxImageBytes = uint64_t(1) << 30;

enum class ImageKind : uint8_t { Cubin, Ptx };
enum class Compression : uint8_t { None, Lz4, Zstd };

/// One cubin or PTX text, still inside its container, which must outlive it.
struct DeviceImage {
  ImageKind Kind = ImageKind::Cubin;
  Arch Target;
  /// Images of one fat binary, and so of one translation unit, share this.
  unsigned Unit = 0;
  std::string Member; ///< The archive member that holds it, if any.
  StringRef Stored;
  Compression Packing = Compression::None;
  uint64_t Size = 0; ///< Decompressed.

  /// Its bytes, decompressed.
  Expected<std::string> contents() const;
};

bool isFatBinary(StringRef Bytes);

/// Whether \p Bytes are a fat binary, an archive or an ELF file for a host.
bool isContainer(StringRef Bytes);

/// The images of a container or of a bare cubin, in the file's order. A sound
/// container with no device code gives none. \p HasIR tells whether it also
/// holds IR, of which only the linker makes code.
Expected<std::vector<DeviceImage>> findDeviceImages(StringRef Bytes,
                                                    bool *HasIR = nullptr);

} // namespace gestell

#endif
