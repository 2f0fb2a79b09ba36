// Keeps the identity of each instruction and block while passes run, and learns
// from LLVM's value handles what was erased or replaced.

#ifndef GESTELL_LIB_PASSES_TRACKER_H
#define GESTELL_LIB_PASSES_TRACKER_H

#include "gestell/Provenance/Ledger.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/BasicBlock.h"
#include "llvm/IR/ValueHandle.h"
#include <deque>

namespace gestell {

class Tracker;
struct SeenInstruction;

/// A block as it was last seen. It outlives the block.
struct SeenBlock final : llvm::CallbackVH {
  SeenBlock(llvm::BasicBlock &B, Tracker &Owner, unsigned Born)
      : CallbackVH(&B), Owner(&Owner), Born(Born) {}
  llvm::BasicBlock *get() const {
    return llvm::cast_or_null<llvm::BasicBlock>(getValPtr());
  }
  void deleted() override;

  Tracker *Owner;
  unsigned Born;        ///< The round in which it was first seen.
  unsigned Scanned = 0; ///< The round in which it was last seen.
  bool WantsMarks = false;
  SeenInstruction *First = nullptr; ///< As it was last seen.
  NodeId Terminator = 0;
  /// If it is one arm of an undecided branch: where it comes from, and where it
  /// meets the other arm.
  const SeenBlock *Fork = nullptr;
  const SeenBlock *Join = nullptr;
};

/// What is remembered of an instruction to tell how a pass changed it.
struct Traits {
  NodeId Node = 0;
  unsigned Opcode = 0;
  SeenBlock *Block = nullptr;
  const llvm::DILocation *Location = nullptr;
  /// A sum over the operands, so that one replacement can be applied to it.
  uint64_t Operands = 0;
  /// For a load or a store: its address, as a constant offset from a value.
  /// If that was erased, a newcomer may have got its address.
  const llvm::Value *Base = nullptr;
  int32_t Offset = 0;
  uint32_t Position = 0; ///< In its block.
  uint16_t Flags = 0;
  uint8_t Alignment = 0;
  uint8_t Metadata = 0;
  Fusion Product = Fusion::NoProduct;
  bool Writes = false;
};

struct SeenInstruction final : llvm::CallbackVH {
  SeenInstruction(Tracker &Owner, unsigned Slot) : Owner(&Owner), Slot(Slot) {}
  void follow(llvm::Instruction &I) { setValPtr(&I); }
  bool follows(const llvm::Instruction &I) const { return getValPtr() == &I; }
  void deleted() override;
  void allUsesReplacedWith(llvm::Value *New) override;

  Tracker *Owner;
  /// The one that came after it when last seen. Trying this first spares a
  /// scan most of its look-ups.
  SeenInstruction *Next = nullptr;
  Traits Was;
  /// Entries are used again, and each keeps its metadata node: making one for
  /// every instruction would cost more than all the rest of a watch.
  llvm::MDNode *Mark = nullptr;
  unsigned Slot;
};

/// An instruction that the running pass has made, and may yet replace again.
struct Interim final : llvm::CallbackVH {
  Interim(llvm::Value *V, Tracker &Owner) : CallbackVH(V), Owner(&Owner) {}
  void deleted() override;
  void allUsesReplacedWith(llvm::Value *New) override;

  Tracker *Owner;
};

/// All uses of an instruction went to another.
struct Replacement {
  Traits Old;
  /// The instructions that fed it, and may have been folded with it.
  SmallVector<NodeId, 2> Feeders;
  llvm::WeakTrackingVH New;
  const llvm::Value *OldAddress = nullptr; ///< Only compared.
};

class Tracker {
public:
  Tracker() = default;
  Tracker(const Tracker &) = delete;
  Tracker &operator=(const Tracker &) = delete;

  SeenInstruction *find(const llvm::Value *V) const {
    return Instructions.lookup(V);
  }
  NodeId node(const llvm::Value *V) const {
    const SeenInstruction *Seen = find(V);
    return Seen ? Seen->Was.Node : 0;
  }
  /// The node of the instruction in \p Slot, or of the last that was there.
  NodeId nodeInSlot(uint64_t Slot) const {
    return Slot < InstructionStore.size() ? InstructionStore[Slot].Was.Node : 0;
  }
  SeenBlock *findBlock(const llvm::Value *B) const { return Blocks.lookup(B); }
  SeenInstruction &add(llvm::Instruction &I);
  SeenBlock &block(llvm::BasicBlock &B, unsigned Round);

  /// What \p V adds to Traits::Operands.
  static uint64_t weight(const llvm::Value *V) {
    uint64_t Bits = reinterpret_cast<uintptr_t>(V) * 0x9E3779B97F4A7C15;
    return Bits ^ Bits >> 29;
  }

  void forgetNews();
  /// Frees the slots of erased instructions. No copy of one may be unseen.
  void recycle();

  // What has happened since forgetNews.
  std::vector<Traits> Erased;
  std::deque<Replacement> Replaced;

private:
  friend SeenBlock;
  friend SeenInstruction;
  friend Interim;

  void redirectUsers(llvm::Value *Old, llvm::Value *New);

  DenseMap<const llvm::Value *, SeenInstruction *> Instructions;
  DenseMap<const llvm::Value *, SeenBlock *> Blocks;
  std::deque<SeenInstruction> InstructionStore;
  std::vector<SeenInstruction *> Retired, Unused;
  std::deque<SeenBlock> BlockStore;
  llvm::DenseSet<const llvm::Value *> Interims;
  std::deque<Interim> InterimStore;
};

} // namespace gestell

#endif
