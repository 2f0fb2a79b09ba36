// Which object an access is in, why it stayed generic, and what kept it apart
// from its neighbour.

#include "Explain.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace gestell {
namespace {

unsigned spaceOf(const Value *Pointer) {
  return Pointer->getType()->getPointerAddressSpace();
}

/// What a launch passes to a kernel can only point to global memory.
bool isKernelPointer(const Value *V) {
  const auto *Parameter = dyn_cast<Argument>(V);
  return Parameter && !Parameter->hasByValAttr() &&
         Parameter->getParent()->getCallingConv() == CallingConv::PTX_Kernel;
}

/// Where a pointer can come from.
struct Roots {
  explicit Roots(const Value *Pointer) {
    constexpr size_t MostSteps = 256;
    SmallSetVector<const Value *, 8> Work;
    Work.insert(Pointer);
    for (size_t Next = 0; Next < std::min(Work.size(), MostSteps); ++Next) {
      const Value *V = Work[Next];
      if (spaceOf(V) && spaceOf(V) != NVPTXAS::ADDRESS_SPACE_LOCAL) {
        Spaces.insert(spaceOf(V));
      } else if (isa<GEPOperator, AddrSpaceCastOperator, BitCastOperator,
                     FreezeInst>(V)) {
        Work.insert(cast<User>(V)->getOperand(0));
      } else if (isa<PHINode, SelectInst>(V)) {
        const auto *I = cast<Instruction>(V);
        Choices.push_back(I);
        Work.insert_range(drop_begin(I->operand_values(), isa<SelectInst>(I)));
      } else if (isa<AllocaInst>(V)) {
        Spaces.insert(NVPTXAS::ADDRESS_SPACE_LOCAL);
        Object = Object ? Object : V;
      } else if (isKernelPointer(V)) {
        Spaces.insert(NVPTXAS::ADDRESS_SPACE_GLOBAL);
      } else if (!isa<UndefValue, ConstantPointerNull>(V)) {
        Opaque = Opaque ? Opaque : V;
      }
    }
  }

  SmallSetVector<unsigned, 2> Spaces;
  SmallVector<const Instruction *, 2> Choices; ///< Nearest first.
  const Value *Object = nullptr;
  const Value *Opaque = nullptr;
};

/// The choice at which pointers of different spaces first meet.
const Instruction *meetingOf(const Roots &Mixed) {
  for (const Instruction *Choice : reverse(Mixed.Choices))
    if (Roots(Choice).Spaces.size() > 1)
      return Choice;
  return nullptr;
}

struct Aliasing {
  explicit Aliasing(Function &F)
      : Library(F.getParent()->getTargetTriple()), TLI(Library), Assumptions(F),
        Basic(F.getDataLayout(), F, TLI, Assumptions), Typed(false), AA(TLI) {
    AA.addAAResult(Basic);
    AA.addAAResult(Scoped);
    AA.addAAResult(Typed);
  }

  /// Whether \p Access cannot be moved across \p Other.
  bool obstructs(const Instruction &Other, const Instruction &Access) {
    if (!isGuaranteedToTransferExecutionToSuccessor(&Other))
      return true;
    if (!Other.mayReadOrWriteMemory())
      return false;
    unsigned Own = getLoadStoreAddressSpace(&Access);
    if (const Value *Pointer = getLoadStorePointerOperand(&Other))
      if (Own && spaceOf(Pointer) && spaceOf(Pointer) != Own)
        return false;
    ModRefInfo Effect = AA.getModRefInfo(&Other, MemoryLocation::get(&Access));
    return isa<StoreInst>(Access) ? isModOrRefSet(Effect) : isModSet(Effect);
  }

  TargetLibraryInfoImpl Library;
  TargetLibraryInfo TLI;
  AssumptionCache Assumptions;
  BasicAAResult Basic;
  ScopedNoAliasAAResult Scoped;
  TypeBasedAAResult Typed;
  AAResults AA;
};

const Instruction *obstacleBetween(const Instruction &First,
                                   const Instruction &Second,
                                   Aliasing &Aliases) {
  // A merged load goes where the first was, a merged store where the last was.
  const Instruction &Moving = isa<LoadInst>(First) ? Second : First;
  constexpr unsigned Reach = 128;
  unsigned Steps = 0;
  for (const Instruction *I = First.getNextNode();
       I != &Second && ++Steps < Reach; I = I->getNextNode())
    if (Aliases.obstructs(*I, Moving))
      return I;
  return nullptr;
}

} // namespace

void Explainer::explainPointers(Function &F) {
  Ledger &Log = R.Writer.Log;
  auto Note = [&](const Instruction &Access, Reason Why, const Value *Related,
                  int64_t Value = 0) {
    NodeId N = R.node(Related);
    Log.Decisions.push_back(
        {R.node(&Access), Why, N, Log.Nodes[N].Where, Value});
  };
  for (Instruction &I : instructions(F)) {
    const Value *Pointer = accessedPointer(I);
    if (!Pointer ||
        (spaceOf(Pointer) && spaceOf(Pointer) != NVPTXAS::ADDRESS_SPACE_LOCAL))
      continue;
    Roots From(Pointer);
    if (From.Object)
      Note(I, Reason::StackObject, From.Object);
    if (spaceOf(Pointer))
      continue;
    if (From.Opaque)
      Note(I,
           isa<Argument>(From.Opaque) ? Reason::ArgumentPointer
           : isa<LoadInst, ExtractElementInst>(From.Opaque)
               ? Reason::LoadedPointer
               : Reason::OpaquePointer,
           From.Opaque);
    else if (From.Spaces.size() > 1)
      Note(I, Reason::MixedSpaces, meetingOf(From));
    else if (!From.Spaces.empty())
      Note(I, Reason::KnownSpace, nullptr, From.Spaces.front());
  }
}

void Explainer::explainSeparateAccesses(Function &F) {
  const DataLayout &DL = F.getDataLayout();
  std::optional<Aliasing> Aliases;
  // The latest access that starts, or ends, at an address.
  using Edge = std::tuple<const Value *, int64_t, unsigned>;
  DenseMap<Edge, const Instruction *> Starts, Ends;
  for (BasicBlock &B : F) {
    Starts.clear();
    Ends.clear();
    for (Instruction &I : B) {
      const Value *Pointer = getLoadStorePointerOperand(&I);
      if (!Pointer || I.isVolatile() || I.isAtomic())
        continue;
      auto Bytes =
          int64_t(DL.getTypeStoreSize(getLoadStoreType(&I)).getKnownMinValue());
      if (Bytes >= WidestAccessBytes)
        continue;
      APInt Offset(DL.getIndexTypeSizeInBits(Pointer->getType()), 0);
      const Value *Base =
          Pointer->stripAndAccumulateConstantOffsets(DL, Offset, true);
      Edge Start(Base, int32_t(Offset.getSExtValue()), I.getOpcode());
      Edge End(Base, std::get<1>(Start) + Bytes, I.getOpcode());
      const Instruction *Neighbour = Ends.lookup(Start);
      Neighbour = Neighbour ? Neighbour : Starts.lookup(End);
      Starts[Start] = Ends[End] = &I;
      if (!Neighbour)
        continue;
      if (!Aliases)
        Aliases.emplace(F);
      const Instruction *Between = obstacleBetween(*Neighbour, I, *Aliases);
      if (NodeId N = R.node(Between)) {
        const Value *Other = getLoadStorePointerOperand(Between);
        R.Writer.Log.Decisions.push_back(
            {R.node(&I), Reason::MayAlias, N, R.Writer.Log.Nodes[N].Where,
             !Other ||
                 getUnderlyingObject(Other) == getUnderlyingObject(Pointer)});
      }
    }
  }
}

} // namespace gestell
