// Carries identities through instruction selection, and watches the machine
// passes that follow it.

#include "MachineRecorder.h"
#include "Movement.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace gestell {
namespace {

Register definedBy(const MachineInstr &MI) {
  if (!MI.getNumOperands())
    return {};
  const MachineOperand &First = MI.getOperand(0);
  return First.isReg() && First.isDef() && First.getReg().isVirtual()
             ? First.getReg()
             : Register();
}

std::array<Register, 3> readBy(const MachineInstr &MI) {
  std::array<Register, 3> Reads;
  unsigned Count = 0;
  for (const MachineOperand &Operand : MI.operands())
    if (Operand.isReg() && Operand.isUse()) {
      Reads[Count++] = Operand.getReg();
      if (Count == Reads.size())
        break;
    }
  return Reads;
}

/// The combiner rebuilds a load whose value is cast or extended, and gives it
/// the location of that user. Its memory operand still names the address.
const Instruction *selectedFrom(const MachineInstr &MI,
                                const Instruction &Tagged) {
  const Value *Address =
      MI.hasOneMemOperand() && MI.memoperands().front()->isLoad()
          ? MI.memoperands().front()->getValue()
          : nullptr;
  if (!Address || isa<ConstantData>(Address) ||
      accessedPointer(Tagged) == Address || isa<MemIntrinsic>(Tagged))
    return &Tagged;
  for (const User *U : Address->users())
    if (const auto *Load = dyn_cast<LoadInst>(U);
        Load && Load->getParent() == Tagged.getParent() &&
        (Load->hasOneUse() || is_contained(Tagged.operand_values(), Load)))
      return Load;
  return &Tagged;
}

/// PHI elimination acts on a PHI's debug number, and the verifier forbids one
/// on an instruction that prints nothing. Those go by the register they define.
bool takesNumber(const MachineInstr &MI) {
  return !MI.isPHI() && !MI.isMetaInstruction();
}

} // namespace

void MachineRecorder::tag(Function &F) {
  LLVMContext &C = F.getContext();
  DISubprogram *Scope = F.getSubprogram();
  if (!Scope && !SpareScope)
    SpareScope = DISubprogram::getDistinct(
        C, nullptr, "", "", nullptr, 0, nullptr, 0, nullptr, 0, 0,
        DINode::FlagZero, DISubprogram::SPFlagZero, nullptr);
  Tags.clear();
  for (Instruction &I : instructions(F)) {
    const DILocation *Real = I.getDebugLoc().get();
    DILocation *T =
        Real
            ? DILocation::getDistinct(C, Real->getLine(), Real->getColumn(),
                                      Real->getScope(), Real->getInlinedAt(),
                                      Real->isImplicitCode(),
                                      Real->getAtomGroup(), Real->getAtomRank())
            : DILocation::getDistinct(C, 0, 0, Scope ? Scope : SpareScope);
    Tags[T] = {&I, Real};
    I.setDebugLoc(T);
  }
}

unsigned MachineRecorder::indexOf(const MachineInstr &MI) const {
  if (!takesNumber(MI))
    return Definers.lookup(definedBy(MI));
  unsigned Number = MI.peekDebugInstrNum();
  return Number < Known.size() ? Number : 0;
}

NodeId MachineRecorder::node(const MachineInstr &MI) const {
  return Known.empty() ? 0 : Known[indexOf(MI)].Node;
}

void MachineRecorder::record(const MachineInstr &MI, Verb What, Detail How,
                             const DILocation *Loop, NodeId From) {
  LedgerWriter &W = IR.Writer;
  Shape S;
  S.Opcode = W.Log.intern(
      MI.getMF()->getSubtarget().getInstrInfo()->getName(MI.getOpcode()));
  if (MI.hasOneMemOperand()) {
    const MachineMemOperand &Memory = *MI.memoperands().front();
    if (Memory.getSize().hasValue())
      S.Bytes = Memory.getSize().getValue().getKnownMinValue();
    S.Align = std::min<uint64_t>(Memory.getAlign().value(), 1U << 30);
    S.Space = Memory.getAddrSpace();
    S.Volatile = Memory.isVolatile();
  }
  W.Log.addEvent(node(MI), {W.step(), What, How, W.shape(S), W.place(Loop)},
                 From ? ArrayRef(From) : ArrayRef<NodeId>());
}

void MachineRecorder::addNode(const NewInstruction &N, StringId Function) {
  Ledger &Log = IR.Writer.Log;
  MachineInstr &MI = *N.MI;
  Node Source = Log.Nodes[N.Source];
  const DILocation *Location = MI.getDebugLoc().get();
  NodeId Id =
      Log.addNode({Source.Where ? Source.Where : IR.Writer.place(Location),
                   Function, Source.Home});
  if (!takesNumber(MI)) {
    Definers[definedBy(MI)] = Known.size();
  } else {
    MI.setDebugInstrNum(Known.size());
    if (Register Defined = definedBy(MI))
      Definers.try_emplace(Defined, Known.size());
  }
  Known.push_back(
      {Id, MI.getOpcode(), Round, MI.getParent(), Location, readBy(MI)});
  record(MI, N.What, Detail::None, nullptr, N.Source);
}

/// What the nearest instruction in the data flow came from: a constant or a
/// parameter is loaded for the sake of its user.
NodeId MachineRecorder::neighbour(const MachineInstr &MI) const {
  const Ledger &Log = IR.Writer.Log;
  if (Register Defined = definedBy(MI))
    for (const MachineInstr &User :
         MI.getMF()->getRegInfo().use_nodbg_instructions(Defined))
      if (NodeId Origin = Log.irNode(node(User)))
        return Origin;
  for (Register Read : readBy(MI))
    if (NodeId Origin =
            Read ? Log.irNode(Known[Definers.lookup(Read)].Node) : 0)
      return Origin;
  const BasicBlock *Block = MI.getParent()->getBasicBlock();
  return Block && MI.isTerminator() ? IR.node(Block->getTerminator()) : 0;
}

void MachineRecorder::addNodes(MachineFunction &MF,
                               MutableArrayRef<NewInstruction> New) {
  StringId Function = IR.Writer.Log.intern(MF.getName());
  std::vector<NewInstruction *> Sourceless;
  for (NewInstruction &N : New)
    if (N.Source)
      addNode(N, Function);
    else
      Sourceless.push_back(&N);
  // Backwards, so that a chain with no sources is settled from its user up.
  for (NewInstruction *N : reverse(Sourceless)) {
    N->Source = neighbour(*N->MI);
    addNode(*N, Function);
  }
}

/// To erase an instruction or to reorder blocks gives no event.
void MachineRecorder::noteLayout(const MachineFunction &MF) {
  uint64_t Digest = 0;
  for (const MachineBasicBlock &B : MF)
    for (const MachineInstr &MI : B)
      if (!MI.isDebugInstr())
        Digest = mixDigest(Digest, MI.getOpcode());
  if (std::exchange(Layout, Digest) != Digest)
    IR.Digests.noteChange(IR.Writer.step(), IR.Writer.Log.intern(MF.getName()),
                          Digest);
}

void MachineRecorder::afterSelection(MachineFunction &MF, StringRef Pass) {
  IR.Writer.enter(Pass, Phase::Selection);
  noteLayout(MF);
  Known.assign(1, {});
  Definers.clear();
  ++Round;
  std::vector<NewInstruction> New;
  for (MachineBasicBlock &B : MF)
    for (MachineInstr &MI : B) {
      NodeId Source = 0;
      if (auto It = Tags.find(MI.getDebugLoc().get()); It != Tags.end()) {
        Source = IR.node(selectedFrom(MI, *It->second.Of));
        MI.setDebugLoc(It->second.Original);
      }
      if (!MI.isDebugInstr())
        New.push_back({&MI, Source});
    }
  for (Instruction &I : instructions(MF.getFunction()))
    if (auto It = Tags.find(I.getDebugLoc().get()); It != Tags.end())
      I.setDebugLoc(It->second.Original);
  addNodes(MF, New);
}

/// A new instruction stands for the old one that defined its register, or is a
/// copy of one with its opcode and location.
void MachineRecorder::findCopies(MutableArrayRef<NewInstruction> New) {
  DenseMap<std::pair<const DILocation *, unsigned>, const Tracked *> Alike;
  for (NewInstruction &N : New) {
    if (Register Defined = definedBy(*N.MI))
      N.Source = Known[Definers.lookup(Defined)].Node;
    if (!N.Source && N.MI->getDebugLoc())
      Alike.try_emplace({N.MI->getDebugLoc().get(), N.MI->getOpcode()});
  }
  if (Alike.empty())
    return;
  for (const Tracked &S : Known)
    if (auto It = Alike.find({S.Location, S.Opcode});
        It != Alike.end() && S.Round + 1 >= Round)
      It->second = &S;
  for (NewInstruction &N : New)
    if (const Tracked *Old =
            Alike.lookup({N.MI->getDebugLoc().get(), N.MI->getOpcode()});
        Old && !N.Source) {
      N.Source = Old->Node;
      N.What = N.MI->isTerminator() ? Verb::Create : Verb::Clone;
    }
}

/// A pass that touches a block's successors removes its branches and inserts
/// them again. They are the same branches.
void MachineRecorder::recognizeBranches(std::vector<NewInstruction> &New) {
  DenseMap<std::pair<const MachineBasicBlock *, unsigned>, unsigned> Vanished;
  for (const NewInstruction &N : New)
    if (N.MI->isBranch())
      Vanished[{N.MI->getParent(), N.MI->getOpcode()}] = 0;
  if (Vanished.empty())
    return;
  for (auto [Index, S] : enumerate(Known))
    if (S.Round + 1 == Round)
      if (auto It = Vanished.find({S.Block, S.Opcode}); It != Vanished.end())
        It->second = Index;
  llvm::erase_if(New, [&](const NewInstruction &N) {
    auto It = Vanished.find({N.MI->getParent(), N.MI->getOpcode()});
    if (It == Vanished.end() || !It->second)
      return false;
    N.MI->setDebugInstrNum(It->second);
    Known[std::exchange(It->second, 0)].Round = Round;
    return true;
  });
}

void MachineRecorder::recordMoves(MachineFunction &MF,
                                  ArrayRef<const MachineInstr *> Moved) {
  // Out of SSA form, passes only merge blocks and lay them out.
  if (Moved.empty() || !MF.getRegInfo().isSSA())
    return;
  DenseSet<const MachineBasicBlock *> Alive;
  for (const MachineBasicBlock &B : MF)
    Alive.insert(&B);
  MachineDominatorTree DT(MF);
  MachineLoopInfo LI(DT);
  for (const MachineInstr *MI : Moved) {
    const MachineBasicBlock *From = Known[indexOf(*MI)].Block;
    if (!Alive.contains(From) || From->empty() || MI->isTerminator())
      continue;
    Movement Found = movementBetween(From, MI->getParent(), LI, DT);
    record(*MI, Verb::Move, Found.How, Found.Loop, 0);
  }
}

/// A user reads \p New where it read \p Old: perhaps because an equal
/// instruction took the place of an erased one.
void MachineRecorder::recordReplacement(const MachineRegisterInfo &Registers,
                                        Register Old, Register New) {
  if (!Old || !New.isVirtual())
    return;
  const Tracked &Gone = Known[Definers.lookup(Old)];
  const MachineInstr *Survivor = Registers.getUniqueVRegDef(New);
  if (!Survivor || !node(*Survivor) || Gone.Round + 1 != Round ||
      Gone.Opcode != Survivor->getOpcode() || Survivor->isPHI())
    return;
  const Ledger &Log = IR.Writer.Log;
  const Event &Latest = Log.Events[Log.Nodes[node(*Survivor)].Latest];
  if (Latest.What != Verb::Replace || Latest.Step != IR.Writer.step())
    record(*Survivor, Verb::Replace,
           Gone.Block == Survivor->getParent() ? Detail::None
                                               : Detail::OtherBlock,
           nullptr, Gone.Node);
}

void MachineRecorder::afterPass(MachineFunction &MF, StringRef Pass,
                                unsigned Run) {
  IR.Writer.enter(Pass, Phase::Machine, Run);
  noteLayout(MF);
  ++Round;
  bool InSsaForm = MF.getRegInfo().isSSA();
  std::vector<NewInstruction> New;
  std::vector<const MachineInstr *> Moved;
  std::vector<std::pair<Register, Register>> Rewired;
  for (MachineBasicBlock &B : MF)
    for (MachineInstr &MI : B) {
      unsigned Index = indexOf(MI);
      if (!Index) {
        if (!MI.isDebugInstr())
          New.push_back({&MI});
        continue;
      }
      Tracked &S = Known[Index];
      S.Round = Round;
      if (S.Block != &B)
        Moved.push_back(&MI);
      if (std::exchange(S.Opcode, MI.getOpcode()) != MI.getOpcode())
        record(MI, Verb::Edit, Detail::Operands, nullptr, 0);
      if (!InSsaForm)
        continue;
      std::array<Register, 3> Reads = readBy(MI);
      for (unsigned I = 0; I < Reads.size(); ++I)
        if (Reads[I] != S.Reads[I])
          Rewired.emplace_back(S.Reads[I], Reads[I]);
      S.Reads = Reads;
    }

  for (auto [Old, Now] : Rewired)
    recordReplacement(MF.getRegInfo(), Old, Now);
  recordMoves(MF, Moved);
  for (const MachineInstr *MI : Moved)
    Known[indexOf(*MI)].Block = MI->getParent();
  recognizeBranches(New);
  if (New.empty())
    return;
  findCopies(New);
  addNodes(MF, New);
}

} // namespace gestell
