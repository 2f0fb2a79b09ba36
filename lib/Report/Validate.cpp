// Checks the indices and chains of a report that was read from a file.

#include "Validate.h"

namespace gestell {

constexpr size_t WarpSize = 32;

static bool isOutside(std::optional<unsigned> Index, size_t Size) {
  return Index && *Index >= Size;
}

/// Whether following \p Link from every item stays in the list and ends.
template <typename T>
static bool chainsEnd(const std::vector<T> &Items,
                      std::optional<unsigned> T::*Link) {
  std::vector<unsigned> ReachedFrom(Items.size(), NoIndex);
  for (unsigned Start = 0; Start != Items.size(); ++Start) {
    for (std::optional<unsigned> At = Start; At; At = Items[*At].*Link) {
      if (*At >= Items.size() || ReachedFrom[*At] == Start)
        return false;
      if (ReachedFrom[*At] != NoIndex)
        break;
      ReachedFrom[*At] = Start;
    }
  }
  return true;
}

static StringRef findInstructionFault(const KernelReport &K) {
  const InstructionReport *Previous = nullptr;
  for (const InstructionReport &I : K.Instructions) {
    if (Previous && Previous->Offset >= I.Offset)
      return "has instructions out of order";
    if (isOutside(I.Loop, K.Loops.size()))
      return "has an instruction in a loop that it does not list";
    if (isOutside(I.History, K.Steps.size()))
      return "has an instruction with a history that it does not list";
    if (I.Access && I.Access->Lanes.size() > WarpSize)
      return "has an access with more lanes than a warp";
    Previous = &I;
  }
  return {};
}

StringRef findFault(const KernelReport &K) {
  if (K.Name.empty() || K.Arch.empty())
    return "has no \"name\" or no \"arch\"";
  if (K.Block.size() > 3)
    return "has a block of more than three dimensions";
  if (!chainsEnd(K.Loops, &LoopReport::Parent))
    return "has a loop whose parents do not end";
  if (!chainsEnd(K.Steps, &HistoryStep::Previous))
    return "has a history that does not end";
  for (const Finding &F : llvm::concat<const Finding>(K.Findings, K.Silenced))
    if (isOutside(F.Loop, K.Loops.size()))
      return "has a finding in a loop that it does not list";
  for (const StageLine &Line : llvm::concat<const StageLine>(K.IR, K.Ptx))
    if (isOutside(Line.History, K.Steps.size()))
      return "has a line with a history that it does not list";
  return findInstructionFault(K);
}

} // namespace gestell
