// What kind of loop a loop is, as far as severities depend on it.

#include "Checks.h"
#include "Dataflow.h"
#include "gestell/Analysis/Lanes.h"

namespace gestell {

std::vector<unsigned> mainLoops(const KernelFacts &Facts) {
  // Unrolling leaves a second, shorter loop for what is left over.
  std::map<std::tuple<StringRef, unsigned, unsigned>, unsigned> Longest;
  std::vector<unsigned> Main;
  for (auto [Index, L] : llvm::enumerate(Facts.loops())) {
    const LoopFacts &Known = Facts.loopFacts(Index);
    if (!Known.Hot || Facts.lanes().isTail(Facts.flow().block(L.Header).Begin))
      continue;
    if (!Known.Source) {
      Main.push_back(Index);
      continue;
    }
    unsigned &Best =
        Longest
            .try_emplace({Known.Source->File, Known.Source->Line, L.Depth},
                         Index)
            .first->second;
    if (L.Size > Facts.loops()[Best].Size)
      Best = Index;
  }
  llvm::append_range(Main, llvm::make_second_range(Longest));
  llvm::sort(Main);
  return Main;
}

bool runsInEachTrip(const KernelFacts &Facts, unsigned Index,
                    unsigned LoopIndex) {
  return llvm::all_of(Facts.loops()[LoopIndex].Latches, [&](unsigned Latch) {
    return Facts.flow().dominates(Facts.flow().blockOf(Index), Latch);
  });
}

/// Whether the thread's own index, and no data, tells it when to leave a loop.
static bool endsByThreadIndex(const KernelFacts &Facts, unsigned LoopIndex) {
  bool Indexed = false;
  for (unsigned Latch : Facts.loops()[LoopIndex].Latches)
    walkBack(Facts, Facts.defUse().reads(Facts.flow().block(Latch).last()),
             [&](unsigned Index) {
               const Instruction &I = Facts.instruction(Index);
               Indexed |= I.is("S2R") && I.lastOperand().Text == "SR_TID.X";
               return !I.accessesMemory();
             });
  return Indexed;
}

static bool stepsByExtent(const KernelFacts &Facts, unsigned LoopIndex) {
  constexpr int64_t ExtentBytes = 24;
  const ControlFlow &Flow = Facts.flow();
  const DefUse &Values = Facts.defUse();
  auto ReadsExtent = [&](const Operand &Op) {
    int64_t At = Op.Value - Facts.kernel().blockDimOffset();
    return Op.isConstant() && Op.Bank == 0 && !Op.Base.isVariable() &&
           At >= 0 && At < ExtentBytes;
  };
  // Some value that the loop carries grows by an extent of the block or of the
  // grid, and by nothing that differs from thread to thread.
  auto IsStride = [&](unsigned Value) {
    bool Extent = false;
    bool Varies = false;
    walkBack(Facts, Value, [&](unsigned Index) {
      const Instruction &I = Facts.instruction(Index);
      Extent |= llvm::any_of(I.sources(), ReadsExtent);
      Varies |= I.isAny({"S2R", "S2UR"}) || I.accessesMemory();
      return !Varies;
    });
    return Extent && !Varies;
  };
  for (unsigned Carried : Values.merges(Facts.loops()[LoopIndex].Header))
    for (unsigned Reader : Values.value(Carried).Readers) {
      const Instruction &I = Facts.instruction(Reader);
      if (Flow.loopHas(LoopIndex, Reader) &&
          I.category() == Category::Integer &&
          (llvm::any_of(I.sources(), ReadsExtent) ||
           llvm::any_of(inputsOf(Facts, Reader), IsStride)))
        return true;
    }
  return false;
}

bool isGridStride(const KernelFacts &Facts, unsigned LoopIndex) {
  return endsByThreadIndex(Facts, LoopIndex) || stepsByExtent(Facts, LoopIndex);
}

} // namespace gestell
