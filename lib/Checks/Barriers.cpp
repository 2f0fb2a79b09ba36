// Which barriers of a loop order nothing that its threads share.

#include "Barriers.h"
#include "Dataflow.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace gestell {

namespace {

/// More than this is a tiled kernel, and comparing pairs would take long.
constexpr unsigned MaxLoopSize = 600;

struct Touch {
  bool Shared = false;
  bool Writes = false;
  /// The pointer parameters that its address comes from; empty if not known.
  SmallVector<unsigned, 2> Arrays;
  /// If each thread has a place of its own: the values that give it.
  SmallVector<unsigned, 4> OwnPlace;
  int64_t Offset = 0;
};

bool isBlockBarrier(const Instruction &I) {
  return I.is("BAR") && I.has("SYNC") && I.Operands.size() == 1 &&
         !I.isPredicated();
}

/// Whether \p I orders or moves memory in a way that addresses do not show.
bool isOpaque(const Instruction &I) {
  return I.isAsyncCopy() || I.isCall() || I.isAtomic() ||
         I.space() == Space::Generic || I.space() == Space::Tensor ||
         I.category() == Category::Texture || I.has("STRONG") ||
         (I.isBarrier() && !isBlockBarrier(I)) ||
         (I.category() == Category::Fence && !I.is("DEPBAR"));
}

/// Whether the address is a multiple of threadIdx.x plus what all threads of a
/// one-dimensional block agree on.
bool isOwnPlace(const KernelFacts &Facts, ArrayRef<unsigned> Address) {
  unsigned ThreadIndices = 0;
  bool Linear = (*Facts.launch().Block)[0] == Facts.launch().threads();
  walkBack(Facts, Address, [&](unsigned Index) {
    const Instruction &I = Facts.instruction(Index);
    if (I.pipe() == Pipe::Uniform || I.space() == Space::Constant)
      return false;
    if (I.is("S2R"))
      ThreadIndices += I.lastOperand().Text == "SR_TID.X";
    else
      Linear &= I.isMove() || I.isAny({"IMAD", "LEA", "IADD3", "IADD"}) ||
                (I.is("SHF") && I.has("L"));
    return Linear;
  });
  return Linear && ThreadIndices == 1;
}

Touch touchOf(const KernelFacts &Facts, const Instruction &Access,
              unsigned Loop) {
  Touch Found;
  Found.Shared = Access.space() == Space::Shared;
  Found.Writes = !Access.isLoad();
  SmallVector<unsigned, 4> Address = addressOf(Facts, Access.index());
  bool Loaded = false;
  walkBack(Facts, Address, [&](unsigned Index) {
    const Instruction &I = Facts.instruction(Index);
    for (const Operand &Op : I.sources())
      if (unsigned At = Op.isConstant() && Op.Bank == 0
                            ? Facts.kernel().parameterAt(Op.Value)
                            : NoIndex;
          At != NoIndex &&
          Facts.kernel().Parameters[At].Size >= sizeof(uint64_t))
        Found.Arrays.push_back(At);
    Loaded |= I.accessesMemory() && I.accessBytes() >= sizeof(uint64_t);
    return !I.accessesMemory();
  });
  if (Loaded || Found.Shared)
    Found.Arrays.clear();
  if (Access.address() && !Access.isAny({"LDSM", "STSM"}) &&
      isInvariant(Facts, Address, Loop) && isOwnPlace(Facts, Address)) {
    Found.OwnPlace = std::move(Address);
    Found.Offset = Access.address()->Value;
  }
  return Found;
}

bool mayMeet(const Touch &A, const Touch &B) {
  if (A.Shared != B.Shared || (!A.Writes && !B.Writes))
    return false;
  if (!A.OwnPlace.empty() && A.OwnPlace == B.OwnPlace && A.Offset == B.Offset)
    return false;
  // Two stores to one array do not make a message from thread to thread.
  if (!A.Shared && A.Writes && B.Writes)
    return false;
  return A.Arrays.empty() || B.Arrays.empty() ||
         llvm::any_of(A.Arrays,
                      [&](unsigned At) { return is_contained(B.Arrays, At); });
}

/// The instructions of the loop on one side of \p Barrier, up to any of \p
/// Stops.
std::vector<unsigned> sideOf(const KernelFacts &Facts, unsigned Loop,
                             unsigned Barrier, ArrayRef<unsigned> Stops,
                             bool After) {
  const ControlFlow &Flow = Facts.flow();
  llvm::SetVector<unsigned, std::vector<unsigned>> Reached;
  auto Step = [&](unsigned Index) {
    const Block &B = Flow.block(Flow.blockOf(Index));
    if (Index != (After ? B.last() : B.Begin))
      return static_cast<void>(Reached.insert(After ? Index + 1 : Index - 1));
    for (unsigned Next : After ? B.Successors : B.Predecessors)
      if (Flow.loopHasBlock(Loop, Next))
        Reached.insert(After ? Flow.block(Next).Begin
                             : Flow.block(Next).last());
  };
  Step(Barrier);
  for (size_t At = 0; At < Reached.size(); ++At)
    if (!is_contained(Stops, Reached[At]))
      Step(Reached[At]);
  return Reached.takeVector();
}

} // namespace

Group needlessBarriers(const KernelFacts &Facts, unsigned LoopIndex) {
  if (Facts.loops()[LoopIndex].Size > MaxLoopSize)
    return {};
  Group Kept;
  std::vector<unsigned> Body = Facts.flow().instructionsOf(LoopIndex);
  llvm::erase_if(Body, [&](unsigned Index) { return !runs(Facts, Index); });
  for (unsigned Index : Body) {
    if (isOpaque(Facts.instruction(Index)))
      return {};
    if (isBlockBarrier(Facts.instruction(Index)))
      Kept.push_back(Index);
  }
  if (Kept.empty())
    return {};
  DenseMap<unsigned, Touch> Touches;
  for (unsigned Index : Body) {
    const Instruction &I = Facts.instruction(Index);
    if (I.accessesMemory() && I.space() != Space::Local && !I.has("CONSTANT"))
      Touches[Index] = touchOf(Facts, I, LoopIndex);
  }
  auto TouchesOn = [&](unsigned Barrier, bool After) {
    std::vector<const Touch *> Side;
    for (unsigned Index : sideOf(Facts, LoopIndex, Barrier, Kept, After))
      if (auto Known = Touches.find(Index); Known != Touches.end())
        Side.push_back(&Known->second);
    return Side;
  };

  // Of two barriers in a row either can go, but not both: the later one does.
  Group Needless;
  for (unsigned Barrier : Group(llvm::reverse(Kept))) {
    std::vector<const Touch *> Later = TouchesOn(Barrier, /*After=*/true);
    if (Facts.loopOf(Barrier) != LoopIndex ||
        llvm::any_of(TouchesOn(Barrier, /*After=*/false), [&](const Touch *A) {
          return llvm::any_of(Later,
                              [&](const Touch *B) { return mayMeet(*A, *B); });
        }))
      continue;
    llvm::erase(Kept, Barrier);
    Needless.push_back(Barrier);
  }
  // A barrier of the source stays if any of its copies must.
  llvm::erase_if(Needless, [&](unsigned Barrier) {
    return llvm::any_of(Kept, [&](unsigned Other) {
      SourceLine Place = placeOf(Facts, Other);
      return Place && Place.Line == placeOf(Facts, Barrier).Line;
    });
  });
  return Needless;
}

} // namespace gestell
