// Lowers the GPU modules of an MLIR file to annotated LLVM IR.

#ifndef GESTELL_MLIR_LOWERING_H
#define GESTELL_MLIR_LOWERING_H

#include "gestell/LLVM.h"
#include <array>
#include <map>
#include <memory>

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace gestell {

struct MlirRequest {
  /// "sm_90". If empty: the chip of the input or the pipeline, else sm_90.
  std::string Arch;
  /// If empty, one is chosen for the dialects of the input.
  std::string Pipeline;
  std::vector<std::string> Skip;
  bool Timeline = false;
};

/// What MLIR's serializer would take from the target attribute.
struct MlirTarget {
  std::string Chip;
  std::string Features;
  unsigned OptLevel = 3;
  std::vector<std::string> PtxasFlags;
};

struct LoweredMlir {
  /// Unoptimised LLVM IR, as text, that carries its ledger.
  std::string IR;
  /// The block of each kernel that has a known_block_size. LLVM IR keeps it
  /// only as an upper bound.
  std::map<std::string, std::array<int32_t, 3>> Blocks;
  /// The most that a launch of each kernel asks for as a constant.
  std::map<std::string, uint64_t> DynamicShared;
  std::string Pipeline;
  MlirTarget Target;
  /// Whether the input or the user's pipeline named the chip.
  bool NamesChip = false;
  /// Whether the kernels are in a gpu.module, and not in the outermost one.
  bool HasGpuModule = false;
  std::vector<std::string> UnmetSkips;
  /// MLIR's own warnings and remarks.
  std::string Messages;
};

/// \p Input is MLIR's text or bytecode.
Expected<LoweredMlir> lowerMlir(std::unique_ptr<llvm::MemoryBuffer> Input,
                                const MlirRequest &Request);

} // namespace gestell

#endif
