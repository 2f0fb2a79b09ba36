// Backward liveness of registers. Within a block it knows that a value read
// only under a predicate is dead above the write under that same predicate.

#include "gestell/Analysis/Liveness.h"

using namespace gestell;

constexpr Reg StackPointer = {RegFile::General, 1};

static SmallVector<Reg, 8> listOf(const RegSet &Set) {
  SmallVector<Reg, 8> List;
  for (unsigned Id : Set.set_bits())
    List.push_back(Reg::fromId(Id));
  return List;
}

namespace {

/// The live registers while a block is walked backwards.
class BlockWalk {
public:
  explicit BlockWalk(RegSet LiveOut) : Live(std::move(LiveOut)) {
    static const RegSet AllGeneral =
        RegSet(Reg::IdLimit)
            .set(Reg{RegFile::General, 0}.id(),
                 Reg{RegFile::General, Reg::Fixed}.id());
    General = (RegSet(AllGeneral) &= Live).count();
  }

  /// Returns whether the old value of \p R is still needed above the write.
  bool write(const Instruction &I, Reg R, bool Uncertain);
  void read(const Instruction &I, Reg R);

  RegSet Live;
  unsigned General = 0;

private:
  /// Names a predicate's present value and a polarity; 0 is "always".
  unsigned conditionOf(const Instruction &I) const {
    if (!I.isPredicated())
      return 0;
    unsigned Id = I.Guard.id();
    return (Versions.lookup(Id) * Reg::IdLimit + Id) * 2 + I.GuardInverted;
  }

  /// The condition under which a register is needed, where that is not always.
  llvm::SmallDenseMap<unsigned, unsigned, 16> NeededIf;
  llvm::SmallDenseMap<unsigned, unsigned, 16> Versions;
};

} // namespace

bool BlockWalk::write(const Instruction &I, Reg R, bool Uncertain) {
  if (R.isPredicate())
    ++Versions[R.id()];
  if (!Live[R.id()] || Uncertain)
    return Live[R.id()];
  unsigned Guard = conditionOf(I);
  if (Guard && NeededIf.lookup(R.id()) != Guard) {
    NeededIf.try_emplace(R.id(), Guard ^ 1);
    return true;
  }
  Live.reset(R.id());
  General -= R.isGeneral();
  NeededIf.erase(R.id());
  return false;
}

void BlockWalk::read(const Instruction &I, Reg R) {
  unsigned Guard = R == I.Guard ? 0 : conditionOf(I);
  if (!Live[R.id()]) {
    Live.set(R.id());
    General += R.isGeneral();
    if (Guard)
      NeededIf[R.id()] = Guard;
  } else if (NeededIf.lookup(R.id()) != Guard) {
    NeededIf.erase(R.id());
  }
}

namespace gestell {

class LivenessBuilder {
public:
  explicit LivenessBuilder(Liveness &L) : L(L), K(L.K), Flow(L.Flow) {}
  void run();

private:
  RegSet walk(unsigned Block, RegSet LiveOut, bool Record);
  void solve(unsigned Routine);
  void setReturns(unsigned Routine, const RegSet &Results);
  void assumeConvention(const Instruction &Call);
  void summarise(unsigned Routine);
  void finish(unsigned Routine);

  Liveness &L;
  const Kernel &K;
  const ControlFlow &Flow;
  /// For each subroutine, what it may write, and what its callers read of that.
  std::vector<RegSet> Written, Wanted;
  bool OnlyReturnsRead = false;
};

} // namespace gestell

RegSet LivenessBuilder::walk(unsigned Block, RegSet LiveOut, bool Record) {
  BlockWalk Walk(std::move(LiveOut));
  for (unsigned Inst : llvm::reverse(Flow.block(Block).instructions())) {
    const Instruction &I = K.Instructions[Inst];
    ArrayRef<Reg> Uncertain;
    if (I.isCall())
      Uncertain = L.Calls[Inst].Uncertain;
    if (Record && K.routineCalledBy(I) != NoIndex)
      Wanted[K.routineCalledBy(I)] |= Walk.Live;
    for (Reg R : L.defs(Inst))
      if (Walk.write(I, R, llvm::is_contained(Uncertain, R)) && Record)
        L.Kept[Inst].push_back(R);
    if (!OnlyReturnsRead || I.isReturn())
      for (Reg R : L.uses(Inst))
        Walk.read(I, R);
    if (Record)
      L.Counts[Inst] = Walk.General;
  }
  return std::move(Walk.Live);
}

void LivenessBuilder::solve(unsigned Routine) {
  // Each block makes some registers live, and lets others through.
  ArrayRef<unsigned> Order = Flow.orderOf(Routine);
  std::vector<RegSet> Through;
  for (unsigned Block : Order) {
    L.LiveIn[Block] = walk(Block, RegSet(Reg::IdLimit), /*Record=*/false);
    Through.push_back(
        walk(Block, RegSet(Reg::IdLimit, true), /*Record=*/false));
  }
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (size_t Position = Order.size(); Position-- != 0;) {
      RegSet Passing = L.liveOut(Order[Position]);
      Passing &= Through[Position];
      Changed |= Passing.test(L.LiveIn[Order[Position]]);
      L.LiveIn[Order[Position]] |= Passing;
    }
  }
}

void LivenessBuilder::setReturns(unsigned Routine, const RegSet &Results) {
  for (unsigned Block : Flow.orderOf(Routine)) {
    const Instruction &Last = K.Instructions[Flow.block(Block).last()];
    if (!Last.isReturn())
      continue;
    RegSet Read = Results;
    for (Reg R : Last.Uses)
      Read.set(R.id());
    L.Calls[Last.index()].Uses = listOf(Read);
  }
}

/// A callee that cannot be seen follows the calling convention: it takes its
/// arguments from R4 up and its return address in R20, and keeps R16 and above.
void LivenessBuilder::assumeConvention(const Instruction &Call) {
  RegSet Read(Reg::IdLimit), Changed(Reg::IdLimit);
  Read.set(StackPointer.id());
  for (Reg R : Call.Uses)
    Read.set(R.id());
  unsigned First = Flow.block(Flow.blockOf(Call.index())).Begin;
  for (unsigned Inst = Call.index();
       Inst-- != First && !K.Instructions[Inst].isCall();)
    for (Reg R : K.Instructions[Inst].Defs)
      if (R.isGeneral() && ((R.Number >= 4 && R.Number < 16) ||
                            R.Number == 20 || R.Number == 21))
        Read.set(R.id());
  auto Change = [&](RegFile File, uint8_t Begin, uint8_t End) {
    Changed.set(Reg{File, Begin}.id(), Reg{File, End}.id());
  };
  Change(RegFile::General, 0, 1);
  Change(RegFile::General, 3, 16);
  Change(RegFile::Uniform, 4, 36);
  Change(RegFile::Predicate, 0, 7);
  L.Calls[Call.index()] = {listOf(Read), listOf(Changed), {}};
}

void LivenessBuilder::summarise(unsigned Routine) {
  RegSet &Changed = Written[Routine];
  for (unsigned Block : Flow.orderOf(Routine))
    for (unsigned Inst : Flow.block(Block).instructions())
      for (Reg R : L.defs(Inst))
        Changed.set(R.id());
  Changed.reset(StackPointer.id());

  const RegSet &AtEntry = L.LiveIn[Flow.entries()[Routine + 1]];
  solve(Routine);
  RegSet Read = AtEntry;
  // If only the returns read anything, what is live at the entry gets through.
  setReturns(Routine, Changed);
  OnlyReturnsRead = true;
  solve(Routine);
  OnlyReturnsRead = false;
  RegSet Uncertain = AtEntry;
  Uncertain &= Changed;
  for (unsigned Call : Flow.callSites(Routine)) {
    RegSet All = Read;
    for (Reg R : K.Instructions[Call].Uses)
      All.set(R.id());
    L.Calls[Call] = {listOf(All), listOf(Changed), listOf(Uncertain)};
  }
}

void LivenessBuilder::finish(unsigned Routine) {
  if (Routine != NoIndex) {
    Wanted[Routine] &= Written[Routine];
    setReturns(Routine, Wanted[Routine]);
  }
  solve(Routine);
  for (unsigned Block : Flow.orderOf(Routine))
    walk(Block, L.liveOut(Block), /*Record=*/true);
}

void LivenessBuilder::run() {
  Written.assign(K.Subroutines.size(), RegSet(Reg::IdLimit));
  Wanted = Written;
  // A recursive call keeps this while its callee is being summarised.
  for (const Instruction &I : K.Instructions)
    if (I.isCall())
      assumeConvention(I);
  for (unsigned Routine : llvm::reverse(Flow.routineOrder()))
    summarise(Routine);
  finish(NoIndex);
  for (unsigned Routine : Flow.routineOrder())
    finish(Routine);
}

Liveness::Liveness(const Kernel &K, const ControlFlow &Flow)
    : K(K), Flow(Flow), LiveIn(Flow.blocks().size(), RegSet(Reg::IdLimit)),
      Counts(K.Instructions.size()), Kept(K.Instructions.size()) {
  if (K.Instructions.empty())
    return;
  LivenessBuilder(*this).run();
  Peak = llvm::max_element(Counts) - Counts.begin();
}

RegSet Liveness::liveOut(unsigned Block) const {
  RegSet Live(Reg::IdLimit);
  for (unsigned Next : Flow.block(Block).Successors)
    Live |= LiveIn[Next];
  return Live;
}

RegSet Liveness::liveBefore(unsigned Inst) const {
  unsigned Block = Flow.blockOf(Inst);
  RegSet Live = liveOut(Block);
  for (unsigned At = Flow.block(Block).End; At-- != Inst;) {
    for (Reg R : defs(At))
      Live[R.id()] = keepsOldValue(At, R);
    for (Reg R : uses(At))
      Live.set(R.id());
  }
  return Live;
}

const Liveness::CallEffect *Liveness::effectOf(unsigned Inst) const {
  if (K.Instructions[Inst].pipe() != Pipe::Control)
    return nullptr;
  auto Call = Calls.find(Inst);
  return Call == Calls.end() ? nullptr : &Call->second;
}

ArrayRef<Reg> Liveness::uses(unsigned Inst) const {
  if (K.Instructions[Inst].neverRuns())
    return {};
  const CallEffect *Call = effectOf(Inst);
  return Call ? Call->Uses : K.Instructions[Inst].Uses;
}

ArrayRef<Reg> Liveness::defs(unsigned Inst) const {
  if (K.Instructions[Inst].neverRuns())
    return {};
  if (const CallEffect *Call = effectOf(Inst))
    return Call->Defs;
  return K.Instructions[Inst].Defs;
}

bool Liveness::keepsOldValue(unsigned Inst, Reg R) const {
  return llvm::is_contained(Kept[Inst], R);
}
