// Scans the IR after a pass for what is new, edited or in another block.

#include "Recorder.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gestell {
namespace {

/// One bit for each kind of metadata that can change the code of an access.
uint8_t metadataBit(unsigned Kind) {
  switch (Kind) {
  case LLVMContext::MD_invariant_load:
    return 1;
  case LLVMContext::MD_nontemporal:
    return 2;
  case LLVMContext::MD_tbaa:
    return 4;
  case LLVMContext::MD_range:
    return 8;
  case LLVMContext::MD_alias_scope:
  case LLVMContext::MD_noalias:
    return 16;
  case LLVMContext::MD_align:
    return 32;
  default:
    return 0;
  }
}

void observeAddress(const Value *Pointer, const DataLayout &DL, Snapshot &T) {
  T.Base = Pointer;
  // Most addresses are no offset, and LLVM's walk is slow to find that out.
  if (const auto *Step = dyn_cast<GetElementPtrInst>(Pointer);
      Step ? !Step->hasAllConstantIndices()
           : isa<AllocaInst, Argument, LoadInst, PHINode>(Pointer))
    return;
  APInt Offset(DL.getIndexTypeSizeInBits(Pointer->getType()), 0);
  T.Base = Pointer->stripAndAccumulateConstantOffsets(DL, Offset, true);
  T.Offset = int32_t(Offset.getSExtValue());
}

} // namespace

LoopRegion::LoopRegion(const Loop &L)
    : Blocks(L.blocks()), Start(L.getStartLoc().get()) {
  if (const BasicBlock *Before = L.getLoopPreheader()) {
    Blocks.push_back(Before);
    if (const BasicBlock *Earlier = Before->getSinglePredecessor())
      Blocks.push_back(Earlier);
  }
  SmallVector<BasicBlock *, 8> Exits;
  L.getExitBlocks(Exits);
  append_range(Blocks, Exits);
}

LLVM_ATTRIBUTE_ALWAYS_INLINE Snapshot Recorder::observe(Instruction &I,
                                                        TrackedBlock &Block,
                                                        bool &Marked) {
  Snapshot T;
  T.Opcode = I.getOpcode();
  T.Block = &Block;
  T.Location = I.getDebugLoc().get();
  T.Flags = I.getRawSubclassOptionalData();
  for (const Value *Operand : I.operand_values())
    T.Operands += Tracker::weight(Operand);
  if (I.isTerminator())
    for (const Value *Operand : I.operand_values())
      if (isa<BasicBlock>(Operand))
        T.Operands -= Tracker::weight(Operand);

  Marked = I.hasMetadataOtherThanDebugLoc();
  switch (T.Opcode) {
  case Instruction::Load:
  case Instruction::Store: {
    T.Writes = isa<StoreInst>(I);
    T.Alignment = Log2(getLoadStoreAlignment(&I));
    observeAddress(getLoadStorePointerOperand(&I), M.getDataLayout(), T);
    Marked = false;
    // This is the one way to visit the attachments without sorting a copy.
    I.eraseMetadataIf([&](unsigned Kind, MDNode *) {
      T.Metadata |= metadataBit(Kind);
      Marked |= Kind == Ids.Kind;
      return false;
    });
    break;
  }
  case Instruction::Alloca:
    T.Alignment = Log2(cast<AllocaInst>(I).getAlign());
    break;
  case Instruction::ICmp:
  case Instruction::FCmp:
    T.Flags |= cast<CmpInst>(I).getPredicate() << 8;
    break;
  case Instruction::Call:
    if (const auto *Bulk = dyn_cast<MemIntrinsic>(&I)) {
      T.Writes = true;
      T.Alignment = Log2(Bulk->getDestAlign().valueOrOne());
      observeAddress(Bulk->getRawDest(), M.getDataLayout(), T);
    }
    [[fallthrough]];
  case Instruction::FAdd:
  case Instruction::FSub:
    T.Product = fusionOf(I);
    break;
  default:
    T.ConstantDivisor = isa_and_nonnull<Constant>(divisorOf(I));
    break;
  }
  return T;
}

LLVM_ATTRIBUTE_ALWAYS_INLINE void
Recorder::compare(Instruction &I, Snapshot &Was, const Snapshot &Is) {
  if (Was.Block != Is.Block)
    Moves.push_back({&I, Was.Block});
  if (Was.Alignment != Is.Alignment)
    Changes.push_back({&I, Verb::Edit, Detail::Alignment});
  else if (Was.Operands != Is.Operands)
    Changes.push_back({&I, Verb::Edit, Detail::Operands});
  else if (Was.Flags != Is.Flags)
    Changes.push_back({&I, Verb::Edit, Detail::Flags});
  else if (Was.Metadata != Is.Metadata)
    Changes.push_back({&I, Verb::Edit, Detail::Metadata});
  else if (Was.Product != Is.Product)
    Changes.push_back({&I, Verb::Affect, Detail::Fusion});
  else if (Was.ConstantDivisor != Is.ConstantDivisor)
    Changes.push_back({&I, Verb::Affect, Detail::Operands});
  NodeId Node = Was.Node;
  Was = Is;
  Was.Node = Node;
}

void Recorder::scan(BasicBlock &B) {
  TrackedBlock &Block = Known.block(B, Round);
  if (std::exchange(Block.Scanned, Round) == Round)
    return;
  Scanned.push_back(&Block);
  Block.WantsMarks = Ids.wanted(*B.getParent());
  TrackedInstruction **Link = &Block.First;
  uint32_t Position = 0, Gap = 0;
  for (Instruction &I : B) {
    TrackedInstruction *Tracked =
        *Link && (*Link)->follows(I) ? *Link : Known.find(&I);
    bool Marked = false;
    Snapshot Is = observe(I, Block, Marked);
    Is.Position = Position++;
    if (!Tracked) {
      Added.push_back({&I, Is, Marked ? Ids.original(I) : 0, Gap});
      continue;
    }
    if (Tracked->Was.Block == &Block)
      Gap = Tracked->Was.Position + 1;
    // Passes drop metadata that they do not know, above all when they move it.
    if (Block.WantsMarks && (!Marked || Tracked->Was.Block != &Block))
      Ids.mark(I, *Tracked);
    compare(I, Tracked->Was, Is);
    *Link = Tracked;
    Link = &Tracked->Next;
  }
}

void Recorder::scan(Function &F) {
  for (BasicBlock &B : F)
    scan(B);
}

void Recorder::scan(const LoopRegion &Before, const Loop *After) {
  Region = &Before;
  Survivor = After;
  for (const BasicBlock *B : Before.Blocks)
    if (TrackedBlock *Alive = Known.findBlock(B))
      scan(*Alive->get());

  // The pass may have put blocks beside these, and operands further out.
  auto ScanIfNew = [&](BasicBlock *B) {
    if (!Known.findBlock(B))
      scan(*B);
  };
  auto ScanOperands = [&](Instruction *I) {
    for (Value *Operand : I->operand_values())
      if (auto *Input = dyn_cast<Instruction>(Operand);
          Input && Input->getParent() && !Known.find(Input))
        scan(*Input->getParent());
  };
  for (const Replacement &R : Known.Replaced)
    if (auto *I = dyn_cast_or_null<Instruction>(R.New); I && I->getParent())
      scan(*I->getParent());
  size_t Blocks = 0, New = 0, Changed = 0;
  while (true) {
    if (Blocks < Scanned.size()) {
      BasicBlock *B = Scanned[Blocks++]->get();
      for_each(successors(B), ScanIfNew);
      for_each(predecessors(B), ScanIfNew);
    } else if (New < Added.size()) {
      ScanOperands(Added[New++].I);
    } else if (Changed < Changes.size()) {
      ScanOperands(Changes[Changed++].I);
    } else {
      return;
    }
  }
}

} // namespace gestell
