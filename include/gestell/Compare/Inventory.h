// What a kernel holds, in the terms that expectations, facts and diffs share.

#ifndef GESTELL_COMPARE_INVENTORY_H
#define GESTELL_COMPARE_INVENTORY_H

#include "gestell/Report/Kernel.h"
#include "llvm/ADT/BitVector.h"

namespace gestell {

/// The branch to itself and the NOPs that end a kernel, which never run.
inline bool isPadding(const InstructionReport &I) {
  return I.Synthetic == "padding";
}

unsigned countInstructions(const KernelReport &K);
unsigned countFindings(const KernelReport &K, Severity Level);

/// The place of \p I in \p K's instructions, by its offset.
const InstructionReport *instructionAt(const KernelReport &K, uint32_t Offset);

/// Whether \p Opcode is \p Pattern, with or without further modifiers.
bool opcodeMatches(StringRef Opcode, StringRef Pattern);

/// A whole kernel, or all the machine loops that one source loop became, with
/// the loops inside them.
class Region {
public:
  explicit Region(const KernelReport &K) : K(K) {}
  Region(const KernelReport &K, function_ref<bool(const SourceLine &)> IsLoop);

  bool exists() const { return !Loops || Loops->any(); }
  bool holds(const InstructionReport &I) const;
  bool holds(const Finding &F) const;

  unsigned instructions() const;
  /// How many instructions have each opcode.
  std::map<StringRef, unsigned> opcodes() const;

private:
  const KernelReport &K;
  std::optional<llvm::BitVector> Loops;
};

/// A figure of a whole kernel that an expectation can name.
struct Metric {
  StringRef Name;
  std::optional<unsigned> (*Read)(const KernelReport &);
  /// The kinds of finding that can explain a bad value.
  ArrayRef<Kind> Explains;
};

ArrayRef<Metric> kernelMetrics();

/// \p Value with at most one decimal.
std::string shortNumber(double Value);

/// The pass behind a finding, or its stage if that has no passes.
inline StringRef culpritName(const Origin &Cause) {
  return Cause.Pass.empty() ? spelling(Cause.Where) : StringRef(Cause.Pass);
}

} // namespace gestell

#endif
