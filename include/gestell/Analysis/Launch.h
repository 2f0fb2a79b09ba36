// How a kernel is launched, as far as anyone has said.

#ifndef GESTELL_ANALYSIS_LAUNCH_H
#define GESTELL_ANALYSIS_LAUNCH_H

#include "gestell/Binary/Kernel.h"
#include "gestell/LaunchSource.h"

namespace gestell {

enum class Scalar : uint8_t { Integer, Real, Pointer };

/// A parameter of a plain type, or such a member of one that is a struct.
struct ArgumentField {
  std::string Name;    ///< "count", "w.step"; empty if only its type is known.
  unsigned Offset = 0; ///< In its parameter.
  unsigned Size = 0;
  Scalar Type = Scalar::Integer;
};

/// The value of one parameter, of which any part may be unknown.
struct KernelArgument {
  struct Byte {
    uint8_t Value = 0;
    bool Given = false; ///< If not, the value is zero or an assumption.
  };
  SmallVector<Byte, 8> Bytes;
  /// Empty if its type is not known.
  std::vector<ArgumentField> Fields;

  /// Gives the bytes from \p Offset on.
  void give(unsigned Offset, StringRef Value);
  /// The little-endian number in \p Size bytes, if all of them were given.
  std::optional<uint64_t> given(unsigned Offset, unsigned Size) const;
};

/// How code reads the words of some memory.
enum class Element : uint8_t {
  Unknown,
  Integer,
  Flag,   ///< A byte that is 0 or 1.
  Index,  ///< An integer that only selects an element of another buffer.
  Offset, ///< Where an item starts in another buffer; the next says where it
          ///< ends.
  Bound,  ///< An integer that says how many threads have work.
  Float,
  Double
};

/// An allocation in device memory.
struct Buffer {
  uint64_t Address = 0;
  uint64_t Bytes = 0; ///< 0 if its size is not known.
  /// Its first bytes, if they were captured; the rest is made up.
  std::shared_ptr<const std::string> Contents;
  /// The kind of data to make up. The first execution settles it.
  Element Holds = Element::Unknown;
  /// For indices, the limit that the code checks them against; or 0.
  uint32_t Limit = 0;
};

/// The warps that are executed to stand for the whole grid.
struct GridSample {
  /// The blocks, by their linear index, and the warps to run in each.
  SmallVector<uint64_t, 8> Blocks;
  SmallVector<unsigned, 8> Warps;
  /// How many blocks they stand for. The others find no work and exit.
  uint64_t BusyBlocks = 0;
  /// Arguments were assumed, so long loops get only the least sample.
  bool IsRough = false;
  /// The addresses of made-up words that say how many threads have work.
  SmallVector<uint64_t, 2> Bounds;
};

struct Launch {
  std::optional<Dim3> Block;
  LaunchSource BlockFrom = LaunchSource::None;
  unsigned DynamicShared = 0;
  std::optional<Dim3> Grid;
  LaunchSource GridFrom = LaunchSource::None;
  /// By parameter. The list may be shorter than the kernel's.
  std::vector<KernelArgument> Arguments;
  std::vector<Buffer> Buffers;
  /// The GPU to model, such as "h100"; empty for the architecture's usual one.
  std::string Gpu;
  /// Set in the launch that an execution used, in which nothing is left open.
  /// Another compile of the kernel that is given it does the very same work.
  std::optional<GridSample> Sample;

  unsigned threads() const {
    return Block ? (*Block)[0] * (*Block)[1] * (*Block)[2] : 0;
  }
  uint64_t blocks() const {
    return Grid ? uint64_t((*Grid)[0]) * (*Grid)[1] * (*Grid)[2] : 0;
  }
  /// Whether the block is assumed.
  bool isAssumed() const {
    return !Block || BlockFrom == LaunchSource::Assumed;
  }
  bool isGridAssumed() const {
    return !Grid || GridFrom == LaunchSource::Assumed;
  }
  /// The \p Size bytes at \p Offset of constant bank 0, if they were given.
  std::optional<uint64_t> givenAt(const Kernel &K, uint32_t Offset,
                                  unsigned Size) const;
  /// The field that covers that offset, or null.
  const ArgumentField *fieldAt(const Kernel &K, uint32_t Offset) const;
};

} // namespace gestell

#endif
