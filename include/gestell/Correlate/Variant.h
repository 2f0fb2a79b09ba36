// A variant of a compile is a list of changes. All that is particular to a type
// of change is its row in Variant.cpp.

#ifndef GESTELL_CORRELATE_VARIANT_H
#define GESTELL_CORRELATE_VARIANT_H

#include "gestell/Wording/Message.h"

namespace gestell {

/// What a variant asks of each tool, beyond the original compile.
struct CompileSettings {
  std::vector<std::string> SkippedMlirPasses;
  /// For gestell-compile.
  std::vector<std::string> CompileFlags;
  /// Each changes the PTX, and keeps the numbers of its lines.
  std::vector<std::string (*)(StringRef)> PtxRewrites;
  std::vector<std::string> PtxasFlags;
  /// nvcc compiles the source in place of clang, perhaps with line tables.
  bool ByNvcc = false;
  bool WithLines = false;

  bool needsFrontEnd() const { return !SkippedMlirPasses.empty() || ByNvcc; }
};

struct Override;

/// LLVM's option for 32-bit addresses. clang must be told by a flag of its own.
constexpr const char *ShortPointersOption = "-nvptx-short-ptr";

/// How much a change touches. A search prefers the narrowest that gives a gain.
enum class Breadth : uint8_t { Decision = 1, Option, Pass, Limit, Compiler };

struct ChangeType {
  const char *Name;
  void (*Apply)(const Override &, CompileSettings &);
  /// Words all of a variant's changes of this type at once.
  Message (*Describe)(ArrayRef<Override>);
  /// LLVM's own options that do the same, with \p Threshold for whatever they
  /// must raise. Null if stock tools cannot do it.
  std::vector<std::string> (*StockFlags)(ArrayRef<Override>,
                                         unsigned Threshold);
  /// Whose decision it overrides. With no pass, a change's name is the pass.
  Stage Where = Stage::Unknown;
  const char *Pass = nullptr;
  Breadth Reach = Breadth::Compiler;
};

/// Each says which fields of an Override it uses.
namespace change {
/// Name is an MLIR pass.
extern const ChangeType SkipMlirPass;
/// Name is an LLVM pass, and every run of it is left out.
extern const ChangeType SkipPass;
/// Only run number Count of the optimiser's pass Name.
extern const ChangeType SkipRun;
/// Place is a loop.
extern const ChangeType UnrollInFull;
/// Place is a loop, and each trip is to have Count copies of its body.
extern const ChangeType UnrollBy;
/// Name is a function, mangled.
extern const ChangeType Inline;
/// Name is an option of LLVM itself, as after clang's -mllvm.
extern const ChangeType LlvmFlag;
/// Name is an option of ptxas. Count is the cap, if it caps the registers.
extern const ChangeType PtxasFlag;
/// Name is an option of LLVM that bounds the unrollers or the inliner, and
/// Count its value.
extern const ChangeType UnrollLimit;
extern const ChangeType InlineLimit;
/// Addresses in shared, constant and local memory have 32 bits.
extern const ChangeType ShortPointers;
/// The PTX lets ptxas unroll every loop.
extern const ChangeType DropNoUnroll;
/// The PTX's atomics are relaxed and device-wide, as nvcc's are.
extern const ChangeType RelaxAtomics;
/// nvcc compiles the source; with line tables if Count is 1.
extern const ChangeType Nvcc;
} // namespace change

struct Override {
  const ChangeType *Type = nullptr;
  std::string Name;
  unsigned Count = 0;
  SourceLine Place;

  bool is(const ChangeType &Other) const { return Type == &Other; }
  std::string key() const;
  /// The pass whose decision it overrides; empty if it is not a pass's.
  std::string pass() const;
};

/// An empty variant repeats the compile.
class Variant {
public:
  Variant() = default;
  Variant(const Override &Only) : Changes{Only} {}

  bool empty() const { return Changes.empty(); }
  ArrayRef<Override> changes() const { return Changes; }
  std::vector<Override> changes(const ChangeType &Type) const;
  bool has(const ChangeType &Type) const { return !changes(Type).empty(); }
  /// The passes that it leaves out, wholly or in part, in LLVM or in MLIR.
  std::vector<std::string> skippedPasses() const;

  /// Makes the changes of \p Other as well. Says whether any was new.
  bool add(const Variant &Other);
  bool includes(const Variant &Other) const;
  /// Equal for two variants that make the same changes.
  std::string key() const;

  CompileSettings settings() const;
  /// "without licm and machine-sink".
  Message describe() const;
  /// The options that make stock LLVM do the same; nothing if none do. Flags of
  /// ptxas need no translation, and are not among them.
  std::optional<std::vector<std::string>> stockFlags(unsigned Threshold) const;

private:
  /// The types of its changes, each once, in the order of the changes.
  std::vector<const ChangeType *> types() const;

  std::vector<Override> Changes;
};

} // namespace gestell

#endif
