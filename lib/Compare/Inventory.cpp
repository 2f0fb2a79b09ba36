// What a kernel holds, in the terms that expectations, facts and diffs share.

#include "gestell/Compare/Inventory.h"
#include "gestell/Report/Shelf.h"

namespace gestell {

unsigned countInstructions(const KernelReport &K) {
  if (K.Shelved)
    return K.Shelved->Instructions;
  return K.Instructions.size() - llvm::count_if(K.Instructions, isPadding);
}

unsigned countFindings(const KernelReport &K, Severity Level) {
  return llvm::count_if(K.Findings,
                        [&](const Finding &F) { return F.Level == Level; });
}

const InstructionReport *instructionAt(const KernelReport &K, uint32_t Offset) {
  auto Found =
      llvm::partition_point(K.Instructions, [&](const InstructionReport &I) {
        return I.Offset < Offset;
      });
  return Found != K.Instructions.end() && Found->Offset == Offset ? &*Found
                                                                  : nullptr;
}

bool opcodeMatches(StringRef Opcode, StringRef Pattern) {
  return Opcode.consume_front(Pattern) &&
         (Opcode.empty() || Opcode.starts_with("."));
}

Region::Region(const KernelReport &K,
               function_ref<bool(const SourceLine &)> IsLoop)
    : K(K), Loops(std::in_place, K.Loops.size()) {
  // Each loop takes the answer of the nearest ancestor that has one.
  llvm::BitVector Decided(K.Loops.size());
  for (auto [Index, Loop] : llvm::enumerate(K.Loops))
    if (IsLoop(Loop.Source)) {
      Loops->set(Index);
      Decided.set(Index);
    }
  for (unsigned Index = 0; Index != K.Loops.size(); ++Index) {
    SmallVector<unsigned> Path;
    std::optional<unsigned> At = Index;
    for (; At && !Decided[*At]; At = K.Loops[*At].Parent)
      Path.push_back(*At);
    for (unsigned Inner : Path) {
      (*Loops)[Inner] = At && Loops->test(*At);
      Decided.set(Inner);
    }
  }
}

bool Region::holds(const InstructionReport &I) const {
  return !isPadding(I) && (!Loops || (I.Loop && Loops->test(*I.Loop)));
}

bool Region::holds(const Finding &F) const {
  if (!Loops || (F.Loop && Loops->test(*F.Loop)))
    return true;
  return llvm::any_of(F.Offsets, [&](uint32_t Offset) {
    const InstructionReport *I = instructionAt(K, Offset);
    return I && holds(*I);
  });
}

unsigned Region::instructions() const {
  return llvm::count_if(K.Instructions,
                        [&](const InstructionReport &I) { return holds(I); });
}

std::map<StringRef, unsigned> Region::opcodes() const {
  std::map<StringRef, unsigned> Counts;
  for (const InstructionReport &I : K.Instructions)
    if (holds(I))
      ++Counts[I.Opcode];
  return Counts;
}

std::string shortNumber(double Value) {
  std::string Digits = text("{0:F1}", Value);
  StringRef Short = Digits;
  Short.consume_back(".0");
  return Short.str();
}

static std::optional<unsigned> occupancyPercent(const KernelReport &K) {
  if (!K.Occupancy)
    return std::nullopt;
  return K.Occupancy->percent();
}

ArrayRef<Metric> kernelMetrics() {
  static constexpr Kind Pressure[] = {Kind::RegisterPressure, Kind::Spill};
  static constexpr Kind Local[] = {Kind::Spill, Kind::LocalMemory};
  static const Metric Metrics[] = {
      {"registers", [](const KernelReport &K) { return K.Registers; },
       Pressure},
      {"spill_bytes", [](const KernelReport &K) { return K.SpillBytes; },
       ArrayRef(Local).take_front()},
      {"stack_bytes", [](const KernelReport &K) { return K.StackBytes; },
       Local},
      {"shared_bytes", [](const KernelReport &K) { return K.SharedBytes; }, {}},
      {"occupancy", occupancyPercent, Pressure},
  };
  return Metrics;
}

} // namespace gestell
