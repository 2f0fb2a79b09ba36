// Works out which instructions each new one came from. The evidence, best
// first: a copied id, the uses that it took over, the memory that it covers,
// its position, its location, and its new neighbours in the data flow.

#include "Ancestry.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gestell {
namespace {

constexpr size_t MostSources = 8;

class SourceFinder {
public:
  SourceFinder(MutableArrayRef<NewInstruction> New, const Tracker &Known)
      : New(New), Known(Known), ErasedByNode(Known.Erased.size()) {
    for (const Snapshot &T : Known.Erased)
      ErasedByNode[T.Node] = &T;
  }

  void fromMarks(bool PassCopies) {
    for (NewInstruction &N : New)
      if (N.Mark) {
        add(N, N.Mark);
        N.IsClone = true;
      }
    if (PassCopies)
      return;
    // A pass that rebuilds an instruction may copy its metadata too.
    DenseMap<NodeId, unsigned> Copies;
    for (const NewInstruction &N : New)
      if (N.Mark)
        ++Copies[N.Mark];
    for (NewInstruction &N : New)
      if (const Snapshot *Old = N.Mark ? ErasedByNode.lookup(N.Mark) : nullptr)
        N.IsClone = Copies[N.Mark] > 1 || Old->Location != N.Is.Location;
  }

  void indexByValue() {
    ByValue.reserve(New.size());
    for (NewInstruction &N : New)
      ByValue[N.I] = &N;
  }

  bool isDone() const {
    return none_of(New,
                   [](const NewInstruction &N) { return N.Sources.empty(); });
  }

  void fromReplacements() {
    for (const Replacement &R : Known.Replaced) {
      NewInstruction *N = ByValue.lookup(R.New);
      if (!N || N->IsClone)
        continue;
      add(*N, R.Old.Node);
      for (NodeId Input : R.OperandNodes)
        if (ErasedByNode.contains(Input))
          add(*N, Input);
    }
  }

  /// A merged access takes over no uses itself, but it covers the old ones.
  void fromMemory() {
    // Stores may have come from other blocks; a load has its users to tell.
    auto KeyOf = [](const Snapshot &T) {
      return std::pair(T.Base, T.Writes ? nullptr : T.Block);
    };
    DenseMap<std::pair<const Value *, TrackedBlock *>,
             SmallVector<const Snapshot *, 4>>
        ByBase;
    for (const NewInstruction &N : New)
      if (N.Is.Base && !N.IsClone && (N.Is.Writes || N.Sources.empty()) &&
          !ByValue.contains(N.Is.Base))
        ByBase.try_emplace(KeyOf(N.Is));
    if (ByBase.empty())
      return;
    for (const Snapshot &T : Known.Erased)
      if (auto It = ByBase.find(KeyOf(T)); It != ByBase.end())
        It->second.push_back(&T);
    for (auto &[Base, Accesses] : ByBase)
      stable_sort(Accesses, [](const Snapshot *A, const Snapshot *B) {
        return A->Offset < B->Offset;
      });
    for (NewInstruction &N : New) {
      auto It = ByBase.find(KeyOf(N.Is));
      if (N.IsClone || (!N.Is.Writes && !N.Sources.empty()) ||
          It == ByBase.end())
        continue;
      int64_t End = N.Is.Offset + accessedBytes(*N.I);
      auto *Old = partition_point(It->second, [&](const Snapshot *T) {
        return T->Offset < N.Is.Offset;
      });
      for (; Old != It->second.end() && (*Old)->Offset < End &&
             N.Sources.size() < MostSources;
           ++Old)
        add(N, (*Old)->Node);
    }
  }

  /// A loop that stands for a memset or a memcpy steps from its address.
  void fromBulkWrites() {
    DenseMap<const Value *, NodeId> ByBase;
    for (const Snapshot &T : Known.Erased)
      if (T.Base && T.Opcode == Instruction::Call)
        ByBase.try_emplace(T.Base, T.Node);
    for (NewInstruction &N : New) {
      if (ByBase.empty() || !N.Sources.empty() || !N.Is.Writes)
        continue;
      const Value *Start = N.Is.Base;
      if (const auto *Step = dyn_cast<GetElementPtrInst>(Start);
          Step && ByValue.contains(Step)) {
        const DataLayout &DL = N.I->getDataLayout();
        APInt Offset(DL.getIndexTypeSizeInBits(Step->getType()), 0);
        Start = Step->getPointerOperand()->stripAndAccumulateConstantOffsets(
            DL, Offset, true);
      }
      if (NodeId Bulk = ByBase.lookup(Start); Bulk && !ByValue.contains(Start))
        add(N, Bulk);
    }
  }

  /// A pass that rewires users one by one leaves no other trace than the place:
  /// the new instruction stands where an old one of its kind stood.
  void fromPositions() {
    DenseMap<std::pair<const TrackedBlock *, uint32_t>, const Snapshot *>
        Vacated(Known.Erased.size());
    for (const Snapshot &T : Known.Erased)
      Vacated[{T.Block, T.Position}] = &T;
    DenseSet<const Snapshot *> Taken;
    constexpr uint32_t Reach = 64;
    for (NewInstruction &N : New) {
      if (!N.Sources.empty() || N.I->isTerminator() || isa<PHINode>(N.I))
        continue;
      for (uint32_t At = N.Gap; At != N.Gap + Reach; ++At) {
        const Snapshot *Old = Vacated.lookup({N.Is.Block, At});
        if (!Old)
          break;
        if (Old->Opcode == N.Is.Opcode &&
            (!Old->Location || Old->Location == N.Is.Location) &&
            Taken.insert(Old).second) {
          add(N, Old->Node);
          break;
        }
      }
    }
  }

  void fromLocations() {
    DenseMap<std::pair<const DILocation *, unsigned>, NodeId> Alike;
    DenseMap<const DILocation *, const Snapshot *> Any;
    for (const NewInstruction &N : New)
      if (N.Sources.empty() && N.Is.Location)
        Any.try_emplace(N.Is.Location);
    for (const Snapshot &T : Known.Erased) {
      if (!T.Location || !Any.contains(T.Location))
        continue;
      Alike.try_emplace({T.Location, T.Opcode}, T.Node);
      // Of all that one expression made, its effect is what a pass expands.
      const Snapshot *&Best = Any[T.Location];
      if (!Best || (T.Writes && !Best->Writes))
        Best = &T;
    }
    for (NewInstruction &N : New) {
      if (!N.Sources.empty() || !N.Is.Location)
        continue;
      if (NodeId Old = Alike.lookup({N.Is.Location, N.Is.Opcode}))
        add(N, Old);
      else if (const Snapshot *Old = Any.lookup(N.Is.Location);
               Old && !feedsTraced(N))
        add(N, Old->Node);
    }
  }

  void fromNeighbours() {
    // Users first: a pass builds the operands of a replacement for its sake.
    std::vector<NewInstruction *> Work;
    for (NewInstruction &N : New)
      if (!N.Sources.empty() && !N.IsClone)
        Work.push_back(&N);
    DenseMap<const NewInstruction *, const NewInstruction *> FirstUser;
    for (size_t Next = 0; Next < Work.size(); ++Next)
      for (Value *Operand : Work[Next]->I->operand_values()) {
        NewInstruction *N = ByValue.lookup(Operand);
        if (!N || (!N->Sources.empty() && !FirstUser.contains(N)))
          continue;
        if (FirstUser.try_emplace(N, Work[Next]).second)
          Work.push_back(N);
        inherit(*N, *Work[Next]);
      }
    for (NewInstruction &N : New) {
      if (!N.Sources.empty())
        continue;
      for (Value *Operand : N.I->operand_values())
        if (const NewInstruction *Input = ByValue.lookup(Operand);
            Input && !Input->IsClone && N.Sources.empty())
          inherit(N, *Input);
    }
  }

  void putAlikeFirst() {
    for (NewInstruction &N : New)
      if (!N.IsClone && N.Sources.size() > 1)
        std::stable_partition(
            N.Sources.begin(), N.Sources.end(), [&](NodeId Source) {
              const Snapshot *Old = ErasedByNode.lookup(Source);
              return Old && Old->Opcode == N.Is.Opcode;
            });
  }

private:
  static void add(NewInstruction &N, NodeId Source) {
    if (N.Sources.size() < MostSources && !is_contained(N.Sources, Source))
      N.Sources.push_back(Source);
  }

  static void inherit(NewInstruction &Successor, const NewInstruction &From) {
    if (&Successor != &From)
      for (NodeId Source : From.Sources)
        add(Successor, Source);
  }

  static int64_t accessedBytes(const Instruction &I) {
    if (const auto *Bulk = dyn_cast<MemIntrinsic>(&I)) {
      const auto *Length = dyn_cast<ConstantInt>(Bulk->getLength());
      return Length ? int64_t(Length->getLimitedValue(INT32_MAX)) : INT32_MAX;
    }
    return int64_t(I.getDataLayout()
                       .getTypeStoreSize(getLoadStoreType(&I))
                       .getKnownMinValue());
  }

  bool feedsTraced(const NewInstruction &N) const {
    if (N.I->use_empty())
      return false;
    const NewInstruction *User = ByValue.lookup(N.I->user_back());
    return User && !User->IsClone && !User->Sources.empty();
  }

  MutableArrayRef<NewInstruction> New;
  const Tracker &Known;
  DenseMap<const Value *, NewInstruction *> ByValue;
  DenseMap<NodeId, const Snapshot *> ErasedByNode;
};

} // namespace

void traceAncestry(MutableArrayRef<NewInstruction> New, const Tracker &Known,
                   bool PassCopies) {
  SourceFinder G(New, Known);
  G.fromMarks(PassCopies);
  if (all_of(New, [](const NewInstruction &N) { return N.IsClone; }))
    return;
  G.indexByValue();
  G.fromReplacements();
  G.fromMemory();
  for (auto Guess :
       {&SourceFinder::fromBulkWrites, &SourceFinder::fromPositions,
        &SourceFinder::fromLocations, &SourceFinder::fromNeighbours})
    if (!G.isDone())
      (G.*Guess)();
  G.putAlikeFirst();
}

void continueInlinedCalls(MutableArrayRef<NewInstruction> New,
                          const Tracker &Known) {
  // A callee with no locations of its own takes that of the call.
  DenseMap<const DILocation *, NodeId> ByLocation;
  for (const Snapshot &T : Known.Erased)
    if (T.Opcode == Instruction::Call && T.Location)
      ByLocation[T.Location] = T.Node;
  DenseMap<const Value *, NodeId> ByResult;
  for (const Replacement &R : Known.Replaced)
    if (R.Old.Opcode == Instruction::Call)
      ByResult[R.New] = R.Old.Node;
  for (NewInstruction &N : New)
    if (NodeId Call = ByResult.lookup_or(N.I, ByLocation.lookup(N.Is.Location));
        Call && N.IsClone)
      N.Sources.insert(N.Sources.begin(), Call);
}

} // namespace gestell
