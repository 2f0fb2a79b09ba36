// What kept a value from becoming a constant: the index that holds an array in
// memory, or a divisor.

#include "Explain.h"
#include "LoopAnalyses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace gestell {
namespace {

/// Answers why a loop is still a loop. An unroller makes no remark when it
/// declines, so this asks its cost model.
class LoopClassifier : public LoopAnalyses {
public:
  LoopClassifier(Function &F, Recorder &R, TargetMachine &TM)
      : LoopAnalyses(F, TM), R(R) {}

  Decision classify(Loop &L) {
    Decision D;
    D.Where = R.Writer.place(L.getStartLoc().get());
    unsigned Trips = constantTrips(L);
    if (!Trips && !isClosed(L)) {
      D.Why = Reason::RunTimeLoop;
      return D;
    }
    TargetTransformInfo::UnrollingPreferences Preferences = preferences(L);
    UnrollCostEstimator Cost = cost(L);
    D.Why = isPinned(L) ? Reason::LoopKeptRolled
            : hasUnrollTransformation(&L) == TM_ForcedByUser
                ? Reason::LoopTooLargeForPragma
                : Reason::LoopTooLarge;
    D.Limit = Preferences.Threshold;
    if (Trips && Cost.canUnroll())
      D.Value = int64_t(Cost.getUnrolledLoopSize(Preferences, Trips));
    return D;
  }

private:
  /// The most trips, if unrolling the loops around it would fix their number.
  unsigned constantTrips(Loop &L) {
    if (unsigned Exact = SE.getSmallConstantTripCount(&L))
      return Exact;
    // The unroller goes by an exit with a constant count, whatever the others
    // do.
    SmallVector<BasicBlock *> Exiting;
    L.getExitingBlocks(Exiting);
    for (const BasicBlock *Exit : Exiting)
      if (unsigned Most = SE.getSmallConstantTripCount(&L, Exit))
        return Most;
    const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(&L);
    constexpr unsigned SmallBound = 64;
    unsigned Most = SE.getSmallConstantMaxTripCount(&L);
    bool DependsOnData = isa<SCEVCouldNotCompute>(Count) ||
                         SCEVExprContains(Count, [](const SCEV *S) {
                           return isa<SCEVUnknown>(S);
                         });
    // The object's own size bounds a run-time count, but not in every lane.
    return DependsOnData || Most > SmallBound * SmallBound ? 0 : Most;
  }

  /// Whether constants alone decide how often \p L runs. Scalar evolution loses
  /// sight of that once a nest has been unrolled in part.
  bool isClosed(const Loop &L) const {
    constexpr size_t MostSteps = 256;
    SetVector<const Value *> Work;
    auto AddCondition = [&](const BasicBlock *B) {
      if (!B->getSingleSuccessor() && B->getTerminator()->getNumOperands())
        Work.insert(B->getTerminator()->getOperand(0));
    };
    auto AddExits = [&](const Loop &Own) {
      SmallVector<BasicBlock *> Exiting;
      Own.getExitingBlocks(Exiting);
      for_each(Exiting, AddCondition);
    };
    AddExits(L);
    for (size_t Next = 0; Next != Work.size(); ++Next) {
      const auto *I = dyn_cast<Instruction>(Work[Next]);
      if (isa<Constant>(Work[Next]))
        continue;
      const auto *Call = dyn_cast_or_null<CallBase>(I);
      if (!I || Next == MostSteps || I->mayReadFromMemory() ||
          (Call && (!Call->getIntrinsicID() || Call->arg_empty())))
        return false;
      Work.insert_range(I->operand_values());
      if (isa<PHINode>(I) && LI.isLoopHeader(I->getParent()))
        AddExits(*LI.getLoopFor(I->getParent()));
      else if (const DomTreeNode *Node =
                   isa<PHINode>(I) ? DT.getNode(I->getParent()) : nullptr)
        AddCondition(Node->getIDom()->getBlock());
    }
    return !Work.empty();
  }

  /// The unroller marks its own work as done with the same metadata as
  /// `#pragma unroll 1`.
  bool isPinned(const Loop &L) {
    if (!(hasUnrollTransformation(&L) & TM_Disable))
      return false;
    if (R.PinnedLoops.contains(R.Writer.sourcePosition(L.getStartLoc().get())))
      return true;
    const Ledger &Log = R.Writer.Log;
    const BasicBlock *Latch = L.getLoopLatch();
    return !Latch || !is_contained(Log.passes(R.node(Latch->getTerminator())),
                                   "loop-unroll");
  }

  Recorder &R;
};

/// Collects what keeps one object in memory, or one divisor unknown.
class ObstacleFinder {
public:
  ObstacleFinder(Recorder &R, LoopClassifier &Loops) : R(R), Loops(Loops) {}

  std::vector<Decision> find(AllocaInst &Object) {
    if (!isa<Constant>(Object.getArraySize()))
      note(Reason::DataIndex, Object);
    SetVector<Instruction *> Pointers;
    Pointers.insert(&Object);
    for (size_t Next = 0; Next < Pointers.size(); ++Next)
      for (User *U : Pointers[Next]->users())
        if (AllocaInst *Holder = holderOf(*U, *Pointers[Next]))
          Pointers.insert(Holder);
        else if (derivesPointer(*cast<Instruction>(U), *Pointers[Next]))
          Pointers.insert(cast<Instruction>(U));
    return std::move(Found);
  }

  std::vector<Decision> findForDivisor(Instruction &Division) {
    // A float division goes only if it folds away altogether.
    if (Division.isFPDivRem())
      traceIndex(Division.getOperand(0), Division);
    traceIndex(Division.getOperand(1), Division);
    return std::move(Found);
  }

private:
  /// The stack object that \p Use stores \p Pointer in, such as the captures of
  /// a lambda. Whatever keeps that one in memory keeps this one too.
  static AllocaInst *holderOf(User &Use, const Value &Pointer) {
    auto *Store = dyn_cast<StoreInst>(&Use);
    return Store && Store->getValueOperand() == &Pointer
               ? dyn_cast<AllocaInst>(
                     getUnderlyingObject(Store->getPointerOperand()))
               : nullptr;
  }

  /// Whether each call of its function gives \p V a constant.
  static bool isConstantArgument(const Value *V) {
    const auto *Parameter = dyn_cast<Argument>(V);
    return Parameter && !Parameter->getParent()->use_empty() &&
           all_of(Parameter->getParent()->uses(), [&](const Use &U) {
             const auto *Call = dyn_cast<CallBase>(U.getUser());
             return Call && Call->isCallee(&U) &&
                    isa<ConstantData>(
                        Call->getArgOperand(Parameter->getArgNo()));
           });
  }

  /// Whether \p V is read from a table that would fold at a constant index.
  static bool readsConstantTable(const Value *V) {
    const auto *Load = dyn_cast<LoadInst>(V);
    const auto *Table = Load ? dyn_cast<GlobalVariable>(getUnderlyingObject(
                                   Load->getPointerOperand()))
                             : nullptr;
    return Table && Table->isConstant() && Table->hasDefinitiveInitializer();
  }

  /// Notes what \p User does with \p Pointer that no register allows.
  bool derivesPointer(Instruction &User, const Value &Pointer) {
    if (auto *Step = dyn_cast<GetElementPtrInst>(&User)) {
      for (Value *Index : Step->indices())
        traceIndex(Index, User);
      return true;
    }
    if (isa<PHINode, SelectInst>(User)) {
      noteChoice(User);
      return true;
    }
    if (isa<AddrSpaceCastInst, BitCastInst, FreezeInst, InsertElementInst>(
            User))
      return true;
    if (User.isVolatile() || User.isAtomic())
      note(Reason::VolatileAccess, User);
    else if (auto *Bulk = dyn_cast<MemIntrinsic>(&User))
      traceIndex(Bulk->getLength(), User);
    else if (auto *Call = dyn_cast<CallBase>(&User))
      noteCall(*Call);
    else if (!isa<LoadInst, ICmpInst>(User) &&
             (!isa<StoreInst>(User) || User.getOperand(0) == &Pointer))
      note(Reason::AddressEscapes, User);
    return false;
  }

  void noteCall(CallBase &Call) {
    if (Call.isLifetimeStartOrEnd() || Call.isDroppable())
      return;
    const Function *Callee = Call.getCalledFunction();
    note(Reason::PassedToCall, Call,
         Callee ? R.Writer.Log.intern(demangle(Callee->getName())) : 0);
  }

  void noteChoice(Instruction &Choice) {
    Loop *L = Loops.LI.getLoopFor(Choice.getParent());
    if (!isa<PHINode>(Choice) || !L || L->getHeader() != Choice.getParent())
      return void(note(Reason::ChosenAddress, Choice));
    if (!Classified.insert(L).second)
      return;
    Found.push_back(Loops.classify(*L));
    Found.back().Related = R.node(&Choice);
  }

  /// Follows an index back to whatever makes it vary.
  void traceIndex(Value *Index, Instruction &Use) {
    constexpr unsigned MostSteps = 256;
    SmallVector<Value *, 8> Work{Index};
    for (unsigned Steps = 0; !Work.empty(); ++Steps) {
      // No constant needs that long a chain.
      if (Steps == MostSteps) {
        if (note(Reason::DataIndex, Use))
          Found.back().Related = 0;
        return;
      }
      Value *V = Work.pop_back_val();
      if (isa<Constant>(V) || !Traced.insert(V).second)
        continue;
      auto *I = dyn_cast<Instruction>(V);
      auto *Call = dyn_cast<IntrinsicInst>(V);
      if (isa<PHINode, SelectInst>(V)) {
        noteChoice(*I);
        append_range(Work, drop_begin(I->operand_values(), isa<SelectInst>(V)));
      } else if (Call && Call->arg_size() && Call->doesNotAccessMemory()) {
        append_range(Work, Call->args());
      } else if (I && !isa<CallBase>(I) &&
                 (!I->mayReadFromMemory() || readsConstantTable(I))) {
        append_range(Work, I->operand_values());
      } else if (note(isConstantArgument(V) ? Reason::ConstantArgument
                                            : Reason::DataIndex,
                      Use)) {
        Found.back().Related = R.node(V);
      }
    }
  }

  bool note(Reason Why, const Instruction &Obstacle, StringId Name = 0) {
    constexpr unsigned MostOfAKind = 4;
    if (++Counts[unsigned(Why)] > MostOfAKind)
      return false;
    NodeId N = R.node(&Obstacle);
    Found.push_back({0, Why, N, R.Writer.Log.Nodes[N].Where, 0, 0, Name});
    return true;
  }

  Recorder &R;
  LoopClassifier &Loops;
  std::vector<Decision> Found;
  SmallPtrSet<const Value *, 32> Traced;
  SmallPtrSet<const Loop *, 4> Classified;
  unsigned Counts[unsigned(Reason::Last) + 1] = {};
};

} // namespace

void Explainer::explainValues(Function &F) {
  std::optional<LoopClassifier> Loops;
  for (Instruction &I : instructions(F)) {
    auto *Object = dyn_cast<AllocaInst>(&I);
    const Value *Divisor = divisorOf(I);
    if ((!Object &&
         (!Divisor || (isa<Constant>(Divisor) && !I.isFPDivRem()))) ||
        !Explained.insert(R.node(&I)).second)
      continue;
    if (!Loops)
      Loops.emplace(F, R, TM);
    ObstacleFinder Finder(R, *Loops);
    for (Decision D :
         Object ? Finder.find(*Object) : Finder.findForDivisor(I)) {
      D.Subject = R.node(&I);
      R.Writer.Log.Decisions.push_back(D);
    }
  }
}

} // namespace gestell
