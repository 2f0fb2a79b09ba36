// Chooses the warps and the worlds to run.

#include "Survey.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"

using namespace gestell;
using namespace gestell::lanes;

/// Up to eight warps of a block, the most unlike first. Specialised warps come
/// alone or in groups of four.
static SmallVector<unsigned, 8> chooseWarps(unsigned Threads) {
  constexpr unsigned MostWarps = 32;
  unsigned Warps = std::min(llvm::divideCeil(Threads, WarpLanes), MostWarps);
  llvm::SmallSetVector<unsigned, 8> Chosen;
  for (unsigned Warp : {0U, Warps - 1, 1U, Warps / 2, 2U, 3U, 5U, 4U, 6U})
    if (Warp < Warps && Chosen.size() < 8)
      Chosen.insert(Warp);
  return Chosen.takeVector();
}

Survey::Survey(const Program &Code) : Code(Code) {
  const KernelFacts &Facts = Code.Facts;
  size_t Size = Facts.instructions().size();
  llvm::BitVector Unseen(Size);
  for (unsigned Index = 0; Index != Size; ++Index)
    Unseen[Index] = !Facts.isCold(Index);

  // A long kernel gets more than two warps only while code is left unseen.
  constexpr size_t ShortKernel = 512;
  constexpr size_t LeastWarps = 2;
  SmallVector<unsigned, 8> Warps = chooseWarps(Facts.launch().threads());
  World Where{*Facts.launch().Block};
  for (unsigned Warp : Warps) {
    if (Size > ShortKernel && Round.size() >= LeastWarps && Unseen.none())
      break;
    Where.Warp = Warp;
    const Trace &Run = Round.emplace_back(runWarp(Code, Where));
    size_t Before = Unseen.count();
    for (unsigned Index = 0; Index != Size; ++Index)
      if (Run.OfInstruction[Index].Doubted != NotReached)
        Unseen.reset(Index);
    if (Unseen.count() != Before)
      Witnesses.push_back(Round.size() - 1);
  }
  FirstBlockWarps = Round.size();

  // The first block is special: it has the boundary, and its offsets are zero.
  Where.BlockIndex = {5, 3, 1};
  if (!Facts.launch().isGridAssumed())
    for (auto [Index, Extent] :
         llvm::zip_equal(Where.BlockIndex, *Facts.launch().Grid))
      Index = std::min(Index, Extent / 2);
  for (unsigned Warp :
       ArrayRef(Warps).take_front(Size > ShortKernel ? 1 : Warps.size())) {
    Where.Warp = Warp;
    Round.push_back(runWarp(Code, Where));
  }
  Large = rerun([](World &W) { W.Enlarged = SampledTerms; });
  Odd = rerun([](World &W) { W.Odd = true; });
  // A loop that counts down leaves its remainder to the last warp.
  if (Warps.size() > 1 && !llvm::is_contained(Witnesses, 1U))
    Odd.push_back(runWarp(Code, {Where.Block, {}, Warps[1], 0, /*Odd=*/true}));
}

std::vector<Trace> Survey::rerun(function_ref<void(World &)> Change) const {
  std::vector<Trace> Runs;
  for (unsigned Witness : Witnesses) {
    World Where = Round[Witness].Where;
    Change(Where);
    Runs.push_back(runWarp(Code, Where));
  }
  return Runs;
}
