// Builds pruned SSA form over a kernel's registers, and answers questions on
// it.

#include "gestell/Analysis/DefUse.h"
#include "gestell/Analysis/Liveness.h"
#include "llvm/ADT/DenseSet.h"

using namespace gestell;

namespace gestell {

class DefUseBuilder {
public:
  DefUseBuilder(DefUse &D, const Liveness &Live)
      : D(D), Flow(D.Flow), Live(Live) {}
  void run();

private:
  unsigned add(ValueKind Kind, Reg R, unsigned Inst, unsigned Block);
  std::vector<SmallVector<unsigned, 2>> findFrontiers() const;
  void placeMerges();
  unsigned current(Reg R);
  void setCurrent(unsigned Value);
  void feed(unsigned Merge, size_t Position);
  void renameInstruction(unsigned Inst, unsigned Block);
  void renameBlock(unsigned Block);
  void rename(unsigned Entry, ArrayRef<SmallVector<unsigned, 2>> Children);

  DefUse &D;
  const ControlFlow &Flow;
  const Liveness &Live;
  unsigned EntryBlock = 0;
  /// The value in each register, and how to undo the changes to that.
  std::vector<unsigned> Current = std::vector<unsigned>(Reg::IdLimit, NoIndex);
  std::vector<std::pair<unsigned, unsigned>> Undo;
};

} // namespace gestell

unsigned DefUseBuilder::add(ValueKind Kind, Reg R, unsigned Inst,
                            unsigned Block) {
  RegValue &V = D.Values.emplace_back();
  V.Kind = Kind;
  V.Register = R;
  V.Inst = Inst;
  V.Block = Block;
  return D.Values.size() - 1;
}

std::vector<SmallVector<unsigned, 2>> DefUseBuilder::findFrontiers() const {
  std::vector<SmallVector<unsigned, 2>> Frontiers(Flow.blocks().size());
  for (auto [Join, B] : llvm::enumerate(Flow.blocks()))
    for (unsigned Runner : B.Predecessors)
      for (; Runner != B.Dominator &&
             (Frontiers[Runner].empty() || Frontiers[Runner].back() != Join);
           Runner = Flow.block(Runner).Dominator)
        Frontiers[Runner].push_back(Join);
  return Frontiers;
}

void DefUseBuilder::placeMerges() {
  std::vector<std::vector<unsigned>> Writers(Reg::IdLimit);
  for (unsigned Block : Flow.order())
    for (unsigned Inst : Flow.block(Block).instructions())
      for (Reg R : Live.defs(Inst))
        if (Writers[R.id()].empty() || Writers[R.id()].back() != Block)
          Writers[R.id()].push_back(Block);

  std::vector<SmallVector<unsigned, 2>> Frontiers = findFrontiers();
  std::vector<unsigned> SeenFor(Flow.blocks().size(), NoIndex);
  for (auto [Id, Work] : llvm::enumerate(Writers)) {
    while (!Work.empty()) {
      unsigned Writer = Work.back();
      Work.pop_back();
      for (unsigned Join : Frontiers[Writer]) {
        if (std::exchange(SeenFor[Join], Id) == Id)
          continue;
        Work.push_back(Join);
        if (!Live.liveIn(Join)[Id])
          continue;
        D.Merges[Join].push_back(
            add(ValueKind::Merge, Reg::fromId(Id), NoIndex, Join));
        const Block &B = Flow.block(Join);
        D.Values.back().Inputs.resize(B.Predecessors.size() +
                                      (B.Dominator == NoIndex));
      }
    }
  }
}

unsigned DefUseBuilder::current(Reg R) {
  if (Current[R.id()] != NoIndex)
    return Current[R.id()];
  auto [Slot, IsNew] = D.AtEntry.try_emplace({EntryBlock, R.id()});
  if (IsNew)
    Slot->second = add(ValueKind::Entry, R, NoIndex, EntryBlock);
  return Slot->second;
}

void DefUseBuilder::setCurrent(unsigned Value) {
  unsigned Id = D.Values[Value].Register.id();
  Undo.emplace_back(Id, std::exchange(Current[Id], Value));
}

void DefUseBuilder::feed(unsigned Merge, size_t Position) {
  unsigned Input = current(D.Values[Merge].Register);
  D.Values[Merge].Inputs[Position] = Input;
  D.Values[Input].FlowsInto.push_back(Merge);
}

void DefUseBuilder::renameInstruction(unsigned Inst, unsigned Block) {
  ArrayRef<Reg> Uses = Live.uses(Inst), Defs = Live.defs(Inst);
  D.Reads[Inst] = {unsigned(D.Accesses.size()), unsigned(Uses.size())};
  for (Reg R : Uses) {
    D.Accesses.push_back(current(R));
    D.Values[D.Accesses.back()].Readers.push_back(Inst);
  }
  D.Writes[Inst] = {unsigned(D.Accesses.size()), unsigned(Defs.size())};
  for (Reg R : Defs) {
    unsigned Previous = Live.keepsOldValue(Inst, R) ? current(R) : NoIndex;
    unsigned Value = add(ValueKind::Def, R, Inst, Block);
    D.Values[Value].Previous = Previous;
    if (Previous != NoIndex)
      D.Values[Previous].FlowsInto.push_back(Value);
    D.Accesses.push_back(Value);
    setCurrent(Value);
  }
}

void DefUseBuilder::renameBlock(unsigned Block) {
  for (unsigned Merge : D.Merges[Block]) {
    if (Block == EntryBlock)
      feed(Merge, Flow.block(Block).Predecessors.size());
    setCurrent(Merge);
  }
  for (unsigned Inst : Flow.block(Block).instructions())
    renameInstruction(Inst, Block);
  for (unsigned Next : Flow.block(Block).Successors) {
    ArrayRef<unsigned> From = Flow.block(Next).Predecessors;
    size_t Position = llvm::lower_bound(From, Block) - From.begin();
    for (unsigned Merge : D.Merges[Next])
      feed(Merge, Position);
  }
}

void DefUseBuilder::rename(unsigned Entry,
                           ArrayRef<SmallVector<unsigned, 2>> Children) {
  EntryBlock = Entry;
  auto RewindTo = [&](size_t Size) {
    for (; Undo.size() > Size; Undo.pop_back())
      Current[Undo.back().first] = Undo.back().second;
  };
  // Each block waits with the size that Undo had at the end of its dominator.
  SmallVector<std::pair<unsigned, size_t>> Work = {{Entry, 0}};
  while (!Work.empty()) {
    auto [Block, Size] = Work.pop_back_val();
    RewindTo(Size);
    renameBlock(Block);
    for (unsigned Child : llvm::reverse(Children[Block]))
      Work.emplace_back(Child, Undo.size());
  }
  RewindTo(0);
}

void DefUseBuilder::run() {
  D.Values.reserve(2 * D.K.Instructions.size());
  placeMerges();
  std::vector<SmallVector<unsigned, 2>> Children(Flow.blocks().size());
  for (unsigned Block : Flow.order())
    if (unsigned Above = Flow.block(Block).Dominator; Above != NoIndex)
      Children[Above].push_back(Block);
  for (unsigned Entry : Flow.entries())
    rename(Entry, Children);
}

DefUse::DefUse(const Kernel &K, const ControlFlow &Flow, const Liveness &Live)
    : K(K), Flow(Flow), Reads(K.Instructions.size()),
      Writes(K.Instructions.size()), Merges(Flow.blocks().size()) {
  DefUseBuilder(*this, Live).run();
}

ArrayRef<unsigned> DefUse::reads(unsigned Inst) const {
  return ArrayRef(Accesses).slice(Reads[Inst].Begin, Reads[Inst].Size);
}

ArrayRef<unsigned> DefUse::writes(unsigned Inst) const {
  return ArrayRef(Accesses).slice(Writes[Inst].Begin, Writes[Inst].Size);
}

static unsigned findIn(ArrayRef<RegValue> Values, ArrayRef<unsigned> Among,
                       Reg R) {
  for (unsigned Value : Among)
    if (Values[Value].Register == R)
      return Value;
  return NoIndex;
}

unsigned DefUse::valueRead(unsigned Inst, Reg R) const {
  return findIn(Values, reads(Inst), R);
}

unsigned DefUse::valueWritten(unsigned Inst, Reg R) const {
  return findIn(Values, writes(Inst), R);
}

namespace {

/// A work list that takes each value once.
class ValueWalk {
public:
  void add(unsigned Value) {
    if (Value != NoIndex && Seen.insert(Value).second)
      Work.push_back(Value);
  }
  void add(ArrayRef<unsigned> Values) {
    for (unsigned Value : Values)
      add(Value);
  }
  bool done() const { return Work.empty(); }
  unsigned next() { return Work.pop_back_val(); }

private:
  SmallVector<unsigned, 8> Work;
  llvm::SmallDenseSet<unsigned, 16> Seen;
};

} // namespace

static SmallVector<unsigned, 4> sortedSet(SmallVector<unsigned, 4> List) {
  llvm::sort(List);
  List.erase(llvm::unique(List), List.end());
  return List;
}

SmallVector<unsigned, 4> DefUse::definitions(unsigned Value) const {
  SmallVector<unsigned, 4> Found;
  ValueWalk Walk;
  for (Walk.add(Value); !Walk.done();) {
    const RegValue &V = Values[Walk.next()];
    if (V.Kind == ValueKind::Def)
      Found.push_back(V.Inst);
    Walk.add(V.Previous);
    Walk.add(V.Inputs);
  }
  return sortedSet(std::move(Found));
}

SmallVector<unsigned, 4> DefUse::definitions(unsigned Inst, Reg R) const {
  return definitions(valueRead(Inst, R));
}

unsigned DefUse::uniqueDefinition(unsigned Inst, Reg R) const {
  unsigned Value = valueRead(Inst, R);
  if (Value == NoIndex || Values[Value].Kind != ValueKind::Def)
    return NoIndex;
  const RegValue &V = Values[Value];
  if (V.Previous == NoIndex)
    return V.Inst;
  const Instruction &Writer = K.Instructions[V.Inst];
  const Instruction &Reader = K.Instructions[Inst];
  bool SameGuard =
      Writer.isPredicated() && Writer.Guard == Reader.Guard &&
      Writer.GuardInverted == Reader.GuardInverted &&
      valueRead(V.Inst, Writer.Guard) == valueRead(Inst, Reader.Guard);
  return SameGuard ? V.Inst : NoIndex;
}

static SmallVector<unsigned, 4> readersOf(ArrayRef<RegValue> Values,
                                          ArrayRef<unsigned> Starts) {
  SmallVector<unsigned, 4> Found;
  ValueWalk Walk;
  for (Walk.add(Starts); !Walk.done();) {
    const RegValue &V = Values[Walk.next()];
    llvm::append_range(Found, V.Readers);
    Walk.add(V.FlowsInto);
  }
  return sortedSet(std::move(Found));
}

SmallVector<unsigned, 4> DefUse::users(unsigned Inst) const {
  return readersOf(Values, writes(Inst));
}

unsigned DefUse::valueBefore(unsigned Inst, Reg R) const {
  for (unsigned Block = Flow.blockOf(Inst);;) {
    const gestell::Block &B = Flow.block(Block);
    while (Inst-- != B.Begin)
      if (unsigned Value = valueWritten(Inst, R); Value != NoIndex)
        return Value;
    if (unsigned Value = findIn(Values, Merges[Block], R); Value != NoIndex)
      return Value;
    if (B.Dominator == NoIndex)
      return AtEntry.lookup_or({Block, R.id()}, NoIndex);
    Block = B.Dominator;
    Inst = Flow.block(Block).End;
  }
}

std::optional<uint32_t> DefUse::constant(unsigned Value) const {
  constexpr unsigned MaxMoves = 8;
  for (unsigned Moves = 0; Moves != MaxMoves && Value != NoIndex; ++Moves) {
    const RegValue &V = Values[Value];
    if (V.Kind != ValueKind::Def || V.Previous != NoIndex)
      break;
    const Instruction &I = K.Instructions[V.Inst];
    if (I.is("CS2R") && I.lastOperand().Text == "SRZ")
      return 0;
    const Operand *Moved = I.movedOperand();
    if (!Moved)
      break;
    unsigned Word = V.Register.Number - I.operand(0).Base.Number;
    if (Word && Moved->Kind == OperandKind::Integer)
      return static_cast<uint32_t>(Moved->Value >> 32);
    if (!Moved->Base.isVariable())
      return I.movedLiteral();
    Value = Moved->isRegister() ? valueRead(V.Inst, Moved->Base.next(Word))
                                : NoIndex;
  }
  return std::nullopt;
}
