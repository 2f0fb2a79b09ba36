// One pass forward over the values finds their sources, and one backward from
// the branches and addresses finds the instructions that they need.

#include "Dependences.h"
#include "gestell/Analysis/Execution.h"
#include "llvm/ADT/SetVector.h"

using namespace gestell;
using namespace gestell::lanes;

unsigned lanes::onlyWarmSuccessor(const KernelFacts &Facts, const Block &B) {
  unsigned Warm = NoIndex;
  for (unsigned Successor : B.Successors)
    if (!Facts.isCold(Facts.flow().block(Successor).last()) &&
        std::exchange(Warm, Successor) != NoIndex)
      return NoIndex;
  return B.Successors.size() > 1 ? Warm : NoIndex;
}

Element lanes::elementTakenBy(const Instruction &I) {
  if (I.isMove() || I.isAny({"SEL", "FSEL", "SHFL", "R2UR"}) || I.isStore() ||
      I.isCall() || I.isReturn())
    return Element::Unknown;
  switch (I.category()) {
  case Category::Double:
    return Element::Double;
  case Category::Convert:
    if (I.Opcode.contains("I2"))
      return Element::Integer;
    return I.lastOperand().Width > 1 ? Element::Double : Element::Float;
  case Category::Float:
    return I.Mnemonic.ends_with("64H") ? Element::Double : Element::Float;
  case Category::Half:
  case Category::Tensor:
    return Element::Float;
  default:
    return Element::Integer;
  }
}

Dependences::Dependences(const KernelFacts &Facts)
    : Facts(Facts), Values(Facts.defUse()), Sources(Values.values().size()),
      Needed(Facts.instructions().size()) {
  // Each further pass carries a source once more round the loops.
  constexpr unsigned MostPasses = 4;
  bool Changed = true;
  for (unsigned Pass = 0; Changed && Pass != MostPasses; ++Pass) {
    Changed = false;
    for (unsigned Index : Facts.flow().order()) {
      for (unsigned Merge : Values.merges(Index))
        for (unsigned Input : Values.value(Merge).Inputs) {
          if (Input == NoIndex)
            continue;
          Sources[Merge].From |= Sources[Input].From;
          Sources[Merge].SumWith =
              std::max(Sources[Merge].SumWith, Sources[Input].SumWith);
        }
      for (unsigned Inst : Facts.flow().block(Index).instructions())
        Changed |= propagate(Facts.instruction(Inst));
    }
    Changed &= !Facts.loops().empty();
  }
  findNeeded();
}

WordSource Dependences::sourceOf(const Instruction &I, Reg R) const {
  unsigned Value = R.isVariable() ? Values.valueRead(I.index(), R) : NoIndex;
  if (Value == NoIndex)
    return {};
  // What a subroutine is given can be anything.
  if (Values.value(Value).Kind == ValueKind::Entry && I.Routine != NoIndex)
    return {DataTerm | Terms(7) << FirstAxisTerm};
  return Sources[Value];
}

WordSource Dependences::sourceOf(const Instruction &I, const Operand &Op,
                                 unsigned Word) const {
  if (Op.isRegister())
    return sourceOf(I, Op.Base.next(Word));
  if (Op.Kind == OperandKind::Special) {
    if (Op.Text.starts_with("SR_CTAID."))
      return {BlockTerm | Terms(1)
                              << (FirstAxisTerm + (Op.Text.back() - 'X') % 3U)};
    return {Op.Text == "SRZ" ? 0 : ThreadTerm};
  }
  if (!Op.isConstant() || Op.Bank != 0)
    return {};
  const Kernel &K = Facts.kernel();
  uint32_t Offset = Op.Value + 4 * Word;
  if (K.parameterAt(Offset) != NoIndex)
    return {parameterTerm(Offset), Offset, Offset};
  unsigned Extent = (Offset - K.blockDimOffset()) / 4;
  return {Extent >= 3 && Extent < 6 ? GridTerm : 0};
}

Terms Dependences::termsOf(const Instruction &I) const {
  Terms From = I.accessesMemory() ? DataTerm : 0;
  // What one thread leaves in shared memory, another reads.
  if (I.accessesMemory() && I.space() != Space::Global && !I.IsSpill)
    From |= Terms(7) << FirstAxisTerm;
  for (unsigned Value : Values.reads(I.index()))
    From |= Sources[Value].From;
  for (const Operand &Op : I.sources())
    for (unsigned Word = 0; !Op.isRegister() && Word != Op.Width; ++Word)
      From |= sourceOf(I, Op, Word).From;
  return I.IsSpill ? From | Terms(7) << FirstAxisTerm : From;
}

/// The operands that \p I adds without scaling them.
static ArrayRef<Operand> addendsOf(const Instruction &I) {
  StringRef Opcode = I.Opcode;
  Opcode.consume_front("U");
  ArrayRef<Operand> All = I.sources();
  if (Opcode == "IMAD" && All.size() > 2)
    return All[1].isImmediate() && All[1].Value == 1 ? All : All.slice(2, 1);
  if (Opcode == "LEA" && All.size() > 1)
    return All.slice(1, 1);
  return Opcode.contains("IADD") || Opcode == "SEL" ? All : ArrayRef<Operand>();
}

bool Dependences::propagate(const Instruction &I) {
  ArrayRef<unsigned> Written = Values.writes(I.index());
  if (Written.empty())
    return false;
  const Operand *Copied = I.space() == Space::Constant ? I.address()
                          : I.is("R2UR")               ? &I.lastOperand()
                                                       : I.movedOperand();
  Terms From = termsOf(I);
  bool Changed = false;
  for (unsigned Value : Written) {
    const RegValue &Made = Values.value(Value);
    WordSource Source{From};
    unsigned Word = Made.Register.Number - I.operand(0).Base.Number;
    if (!Made.Register.isPredicate() && Word < I.operand(0).Width) {
      if (Copied && !Copied->Base.isVariable() == Copied->isConstant())
        Source = sourceOf(I, *Copied, Word);
      Source.From |= sourceOf(I, I.Guard).From;
      for (const Operand &Op : addendsOf(I))
        if (!Op.isPredicate() && Word < Op.Width && !Op.Negated && !Op.Inverted)
          Source.SumWith =
              std::max(Source.SumWith, sourceOf(I, Op, Word).SumWith);
    }
    if (Made.Previous != NoIndex)
      Source.From |= Sources[Made.Previous].From;
    Changed |= Source.From != Sources[Value].From;
    Sources[Value] = Source;
  }
  return Changed;
}

void Dependences::findNeeded() {
  std::vector<bool> Seen(Sources.size());
  std::vector<unsigned> Work;
  auto Want = [&](unsigned Value) {
    if (Value != NoIndex && !Seen[Value]) {
      Seen[Value] = true;
      Work.push_back(Value);
    }
  };
  auto Need = [&](unsigned Inst) {
    if (!Needed[Inst] && !Facts.isCold(Inst))
      llvm::for_each(Values.reads(Inst), Want);
    Needed[Inst] = true;
  };
  std::map<Space, std::vector<unsigned>> Stores;
  for (const Instruction &I : Facts.instructions()) {
    unsigned Inst = I.index();
    if (Facts.isCold(Inst))
      continue;
    if (I.isStore() && I.space() != Space::Global)
      Stores[I.space()].push_back(Inst);
    const Block &B = Facts.flow().block(Facts.flow().blockOf(Inst));
    if (I.isCall() || I.isReturn() || I.isExit() ||
        (I.isBranch() && onlyWarmSuccessor(Facts, B) == NoIndex))
      Need(Inst);
    if (!usesMemory(I))
      continue;
    SmallVector<Reg, 5> Read = {I.Guard};
    if (const Operand *At = I.address())
      Read.append({At->Base, At->Base.next(At->Width - 1), At->Index,
                   At->Index.next(At->IndexWidth - 1)});
    for (Reg R : Read)
      if (R.isVariable())
        Want(Values.valueRead(Inst, R));
  }
  while (!Work.empty()) {
    const RegValue &Value = Values.value(Work.back());
    Work.pop_back();
    llvm::for_each(Value.Inputs, Want);
    Want(Value.Previous);
    if (Value.Kind != ValueKind::Def)
      continue;
    Need(Value.Inst);
    const Instruction &I = Facts.instruction(Value.Inst);
    if (!I.isLoad() || I.space() == Space::Global ||
        I.space() == Space::Constant)
      continue;
    for (auto &[Where, Unvisited] : Stores)
      if (Where == I.space() || Where == Space::Generic ||
          I.space() == Space::Generic)
        llvm::for_each(std::exchange(Unvisited, {}), Need);
  }
}

/// Compilers test a bool in ways that agree only for 0 and 1.
bool Dependences::isFlag(unsigned Inst) const {
  return llvm::all_of(Values.users(Inst), [&](unsigned User) {
    const Instruction &I = Facts.instruction(User);
    const Operand &Other = I.operand(I.results().size() + 1);
    bool IsBit = Other.isZero() || (Other.isImmediate() && Other.Value == 1);
    return (I.isAny({"ISETP", "LOP3"}) && IsBit) ||
           (I.is("PRMT") && User > Inst && isFlag(User));
  });
}

/// Whether \p User takes the difference of two words of the array that \p Load
/// reads, or compares them, as with the start and the end of a row.
bool Dependences::spansTwoWords(unsigned Load, unsigned User) const {
  auto ArrayOf = [&](unsigned Inst) {
    const Instruction &I = Facts.instruction(Inst);
    return I.isLoad() && I.space() == Space::Global
               ? sourceOf(I, I.address()->Base.next()).SumWith
               : 0;
  };
  const Instruction &I = Facts.instruction(User);
  bool Subtracts = I.Opcode.contains("IADD") || I.has("IADD");
  if (!ArrayOf(Load) ||
      !(I.is("ISETP")
            ? !I.has("EQ") && !I.has("NE")
            : Subtracts && llvm::any_of(I.sources(), [](const Operand &Op) {
                return Op.Negated;
              })))
    return false;
  return llvm::any_of(Values.reads(User), [&](unsigned Value) {
    return llvm::any_of(Values.definitions(Value), [&](unsigned Other) {
      return Other != Load && ArrayOf(Other) == ArrayOf(Load);
    });
  });
}

DataUse Dependences::integerReadBy(unsigned Inst) const {
  if (Facts.instruction(Inst).accessBytes() == 1 && isFlag(Inst))
    return {Element::Flag};
  uint32_t LimitAt = 0;
  constexpr size_t MostVisits = 48;
  bool IsScalar =
      !(termsOf(Facts.instruction(Inst)) & (ThreadTerm | BlockTerm));
  bool Addresses = false, IsCompared = false, Spans = false, BoundsLoop = false;
  llvm::SmallSetVector<unsigned, 16> Derived;
  Derived.insert(Inst);
  for (size_t Next = 0; Next < std::min(Derived.size(), MostVisits); ++Next)
    for (unsigned User : Values.users(Derived[Next])) {
      const Instruction &I = Facts.instruction(User);
      ArrayRef<Operand> In = I.sources();
      Spans |= spansTwoWords(Inst, User);
      BoundsLoop |= I.isBranch() && I.Targets.size() == 1 &&
                    I.Targets.front() <= User &&
                    Facts.loopOf(User) != Facts.loopOf(Inst);
      if (I.Opcode.ends_with("ISETP") && In.size() > 1) {
        Terms From = sourceOf(I, In[0]).From | sourceOf(I, In[1]).From;
        if (IsScalar && From & ThreadTerm && From & BlockTerm)
          return {Element::Bound};
        Derived.insert(User);
        // A large index passes a test for a negative one.
        bool TestsSign =
            (In[1].isZero() && (I.has("GE") || I.has("LT") || I.has("EX"))) ||
            (In[1].isImmediate() && In[1].Value == -1);
        uint32_t Limit =
            std::max(sourceOf(I, In[0]).CopyOf, sourceOf(I, In[1]).CopyOf);
        bool TestsRange =
            Limit && Next == 0 && !I.has("EQ") && !I.has("NE") && !I.has("EX");
        LimitAt = TestsRange ? Limit : LimitAt;
        IsCompared |= (!TestsSign && !TestsRange) ||
                      Facts.loopOf(User) != Facts.loopOf(Inst);
      } else if (const Operand *At =
                     I.accessesMemory() ? I.address() : nullptr) {
        Addresses |=
            At->Width > 1 && At->Base.isVariable() &&
            is_contained(Values.definitions(User, At->Base), Derived[Next]);
      } else if (I.pipe() != Pipe::Control) {
        Derived.insert(User);
      }
    }
  if (Spans && (BoundsLoop || Derived.size() > MostVisits))
    return {Element::Offset};
  if (Addresses && !IsCompared && !IsScalar && Derived.size() <= MostVisits)
    return {Element::Index, LimitAt};
  return {Element::Integer};
}

DataUse Dependences::elementReadBy(unsigned Inst) const {
  constexpr size_t MostVisits = 64;
  llvm::SmallSetVector<unsigned, 16> Carriers;
  Carriers.insert(Inst);
  for (size_t Next = 0; Next < std::min(Carriers.size(), MostVisits); ++Next) {
    const Instruction &Carrier = Facts.instruction(Carriers[Next]);
    if (Carrier.isStore() && Carrier.space() != Space::Global)
      for (const Instruction &Load : Facts.instructions())
        if (Load.isLoad() && Load.space() == Carrier.space() &&
            Needed[Load.index()])
          Carriers.insert(Load.index());
    for (unsigned User : Values.users(Carrier.index())) {
      if (Element Taken = elementTakenBy(Facts.instruction(User));
          Taken != Element::Unknown)
        return Taken == Element::Integer ? integerReadBy(Inst) : DataUse{Taken};
      Carriers.insert(User);
    }
  }
  return {};
}
