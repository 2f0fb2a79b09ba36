// Short walks along a kernel's dataflow, which several checks share.

#include "Dataflow.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace gestell {

namespace {

constexpr unsigned MaxValuesInWalk = 192;
constexpr unsigned MaxReadersInWalk = 64;
constexpr unsigned MaxSumDepth = 24;

using ValueQueue = llvm::SmallSetVector<unsigned, 16>;

/// A value as Carried + Offset, where Carried is a merge at a loop's header, or
/// NoIndex. Terms that the loop does not change are left out, but noted.
struct Sum {
  unsigned Carried = NoIndex;
  int64_t Offset = 0;
  bool HasInvariantTerm = false;
};

/// Reads values as sums, through moves and additions.
class SumReader {
public:
  SumReader(const KernelFacts &Facts, unsigned LoopIndex)
      : Facts(Facts), LoopIndex(LoopIndex) {}

  std::optional<Sum> read(unsigned Value) {
    if (Value == NoIndex || ++Steps > MaxSumDepth)
      return std::nullopt;
    const RegValue &V = Facts.defUse().value(Value);
    if (V.Kind == ValueKind::Merge &&
        V.Block == Facts.loops()[LoopIndex].Header)
      return Sum{Value, 0, false};
    if (isInvariant(Facts, Value, LoopIndex))
      return Sum{NoIndex, 0, true};
    if (V.Kind != ValueKind::Def)
      return std::nullopt;
    SmallVector<const Operand *, 3> Terms = termsOf(Facts.instruction(V.Inst));
    if (Terms.empty())
      return std::nullopt;
    Sum Total;
    for (const Operand *Term : Terms)
      if (!add(Total, V.Inst, *Term))
        return std::nullopt;
    return Total;
  }

private:
  static SmallVector<const Operand *, 3> termsOf(const Instruction &I) {
    if (const Operand *Moved = I.movedOperand())
      return {Moved};
    SmallVector<const Operand *, 3> Terms;
    for (const Operand &Op : I.sources())
      if (!Op.isPredicate())
        Terms.push_back(&Op);
    if (I.isAny({"IADD3", "UIADD3", "IADD", "VIADD"}))
      return Terms;
    if (I.is("IMAD") && Terms.size() == 3 && Terms[1]->isImmediate() &&
        Terms[1]->Value == 1)
      return {Terms[0], Terms[2]};
    return {};
  }

  bool add(Sum &Total, unsigned Index, const Operand &Term) {
    if (Term.isZero() || Term.isImmediate()) {
      Total.Offset += static_cast<int32_t>(Term.Value);
      return true;
    }
    std::optional<Sum> Part = Sum{NoIndex, 0, true};
    if (Term.isRegister())
      Part = read(Facts.defUse().valueRead(Index, Term.Base));
    if (!Part)
      return false;
    if (Part->Carried != NoIndex) {
      if (Total.Carried != NoIndex || Term.Negated)
        return false;
      Total.Carried = Part->Carried;
    }
    Total.Offset += Part->Offset;
    Total.HasInvariantTerm |= Part->HasInvariantTerm;
    return true;
  }

  const KernelFacts &Facts;
  unsigned LoopIndex;
  unsigned Steps = 0;
};

} // namespace

SmallVector<unsigned, 4> valuesOf(const KernelFacts &Facts, unsigned Index,
                                  const Operand &Op) {
  SmallVector<unsigned, 4> Values;
  auto Add = [&](Reg First, unsigned Width) {
    for (unsigned Step = 0; First.isVariable() && Step < Width; ++Step)
      if (unsigned Value = Facts.defUse().valueRead(Index, First.next(Step));
          Value != NoIndex)
        Values.push_back(Value);
  };
  Add(Op.Base, Op.Width);
  Add(Op.Index, Op.IndexWidth);
  return Values;
}

SmallVector<unsigned, 4> inputsOf(const KernelFacts &Facts, unsigned Index) {
  SmallVector<unsigned, 4> Values;
  for (unsigned Value : Facts.defUse().reads(Index))
    if (!Facts.defUse().value(Value).Register.isPredicate())
      Values.push_back(Value);
  return Values;
}

SmallVector<unsigned, 4> addressOf(const KernelFacts &Facts, unsigned Index) {
  const Operand *Address = Facts.instruction(Index).address();
  return Address ? valuesOf(Facts, Index, *Address)
                 : SmallVector<unsigned, 4>();
}

void walkBack(const KernelFacts &Facts, ArrayRef<unsigned> Values,
              Visitor Visit) {
  ValueQueue Queue(Values.begin(), Values.end());
  llvm::SmallDenseSet<unsigned, 16> Visited;
  for (unsigned At = 0; At < Queue.size() && At < MaxValuesInWalk; ++At) {
    if (Queue[At] == NoIndex)
      continue;
    const RegValue &V = Facts.defUse().value(Queue[At]);
    Queue.insert_range(ArrayRef(V.Inputs).take_front(MaxReadersInWalk));
    if (V.Previous != NoIndex)
      Queue.insert(V.Previous);
    if (V.Kind == ValueKind::Def && Visited.insert(V.Inst).second &&
        Visit(V.Inst))
      Queue.insert_range(inputsOf(Facts, V.Inst));
  }
}

void walkForward(const KernelFacts &Facts, unsigned Index, Visitor Visit) {
  const DefUse &Uses = Facts.defUse();
  ValueQueue Queue;
  Queue.insert_range(Uses.writes(Index));
  llvm::SmallDenseSet<unsigned, 16> Visited;
  for (unsigned At = 0; At < Queue.size() && At < MaxValuesInWalk; ++At) {
    const RegValue &V = Uses.value(Queue[At]);
    Queue.insert_range(ArrayRef(V.FlowsInto).take_front(MaxReadersInWalk));
    for (unsigned Reader : ArrayRef(V.Readers).take_front(MaxReadersInWalk))
      if (Visited.insert(Reader).second && Visit(Reader))
        Queue.insert_range(Uses.writes(Reader));
  }
}

bool passesOn(const Instruction &I) {
  return I.isMove() || I.isAny({"SEL", "FSEL", "USEL", "R2UR"});
}

bool isInvariant(const KernelFacts &Facts, ArrayRef<unsigned> Values,
                 unsigned LoopIndex) {
  const ControlFlow &Flow = Facts.flow();
  ValueQueue Queue(Values.begin(), Values.end());
  for (unsigned At = 0; At < Queue.size(); ++At) {
    const RegValue &V = Facts.defUse().value(Queue[At]);
    if (V.Kind == ValueKind::Merge && Flow.loopHasBlock(LoopIndex, V.Block))
      return false;
    if (V.Kind != ValueKind::Def || !Flow.loopHas(LoopIndex, V.Inst))
      continue;
    // ptxas computes some invariants afresh in each trip, to save a register.
    const Instruction &I = Facts.instruction(V.Inst);
    if (I.accessesMemory() || I.isCall() || At > MaxSumDepth)
      return false;
    Queue.insert_range(inputsOf(Facts, V.Inst));
  }
  return true;
}

std::optional<int64_t> stepOf(const KernelFacts &Facts, unsigned Value,
                              unsigned LoopIndex) {
  std::optional<Sum> Here = SumReader(Facts, LoopIndex).read(Value);
  if (!Here)
    return std::nullopt;
  if (Here->Carried == NoIndex)
    return 0;
  const RegValue &Merge = Facts.defUse().value(Here->Carried);
  for (auto [From, Input] :
       llvm::zip(Facts.flow().block(Merge.Block).Predecessors, Merge.Inputs)) {
    if (!Facts.flow().loopHasBlock(LoopIndex, From))
      continue;
    std::optional<Sum> Next = SumReader(Facts, LoopIndex).read(Input);
    if (Next && Next->Carried == Here->Carried && !Next->HasInvariantTerm)
      return Next->Offset;
  }
  return std::nullopt;
}

bool decidesExit(const KernelFacts &Facts, unsigned Index, unsigned LoopIndex) {
  const ControlFlow &Flow = Facts.flow();
  bool Decides = false;
  walkForward(Facts, Index, [&](unsigned User) {
    if (!Flow.loopHas(LoopIndex, User))
      return false;
    const Instruction &I = Facts.instruction(User);
    Decides |= I.isExit() ||
               (I.isBranch() && is_contained(Flow.loops()[LoopIndex].Exiting,
                                             Flow.blockOf(User)));
    return !Decides;
  });
  return Decides;
}

bool isFarLoad(const Instruction &I) {
  return I.isLoad() &&
         (I.space() == Space::Global || I.space() == Space::Generic);
}

} // namespace gestell
