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
struct TrackedInstruction;

/// A block as it was last seen. It outlives the block.
struct TrackedBlock final : llvm::CallbackVH {
  TrackedBlock(llvm::BasicBlock &B, Tracker &Owner, unsigned Born)
      : CallbackVH(&B), Owner(&Owner), Born(Born) {}
  llvm::BasicBlock *get() const {
    return llvm::cast_or_null<llvm::BasicBlock>(getValPtr());
  }
  void deleted() override;

  Tracker *Owner;
  unsigned Born;        ///< The round in which it was first seen.
  unsigned Scanned = 0; ///< The round in which it was last seen.
  bool WantsMarks = false;
  TrackedInstruction *First = nullptr; ///< As it was last seen.
  NodeId Terminator = 0;
  /// If it is one arm of an undecided branch: where it comes from, and where it
  /// meets the other arm.
  const TrackedBlock *Fork = nullptr;
  const TrackedBlock *Join = nullptr;
};

/// What is remembered of an instruction to tell how a pass changed it.
struct Snapshot {
  NodeId Node = 0;
  unsigned Opcode = 0;
  TrackedBlock *Block = nullptr;
  const llvm::DILocation *Location = nullptr;
  /// A sum over the operands, so that one replacement can be applied to it.
  uint64_t Operands = 0;
  /// For a load or a store: its address, as a constant offset from a value.
  /// If that was erased, a new instruction may have got its address.
  const llvm::Value *Base = nullptr;
  int32_t Offset = 0;
  uint32_t Position = 0; ///< In its block.
  uint16_t Flags = 0;
  uint8_t Alignment = 0;
  uint8_t Metadata = 0;
  Fusion Product = Fusion::NoProduct;
  bool Writes = false;
  bool ConstantDivisor = false;
};

struct TrackedInstruction final : llvm::CallbackVH {
  TrackedInstruction(Tracker &Owner, unsigned Slot)
      : Owner(&Owner), Slot(Slot) {}
  void follow(llvm::Instruction &I) { setValPtr(&I); }
  bool follows(const llvm::Instruction &I) const { return getValPtr() == &I; }
  void deleted() override;
  void allUsesReplacedWith(llvm::Value *New) override;

  Tracker *Owner;
  /// The one that came after it when last seen. Trying this first spares a
  /// scan most of its look-ups.
  TrackedInstruction *Next = nullptr;
  Snapshot Was;
  /// Entries are used again, and each keeps its metadata node: making one for
  /// every instruction would cost more than all the rest of a watch.
  llvm::MDNode *Mark = nullptr;
  unsigned Slot;
};

/// An instruction that the running pass has made, and may yet replace again.
struct TransientValue final : llvm::CallbackVH {
  TransientValue(llvm::Value *V, Tracker &Owner)
      : CallbackVH(V), Owner(&Owner) {}
  void deleted() override;
  void allUsesReplacedWith(llvm::Value *New) override;

  Tracker *Owner;
};

/// All uses of an instruction went to another.
struct Replacement {
  Snapshot Old;
  /// The instructions that fed it, and may have been folded with it.
  SmallVector<NodeId, 2> OperandNodes;
  llvm::WeakTrackingVH New;
  const llvm::Value *OldAddress = nullptr; ///< Only compared.
};

class Tracker {
public:
  Tracker() = default;
  Tracker(const Tracker &) = delete;
  Tracker &operator=(const Tracker &) = delete;

  TrackedInstruction *find(const llvm::Value *V) const {
    return Instructions.lookup(V);
  }
  NodeId node(const llvm::Value *V) const {
    const TrackedInstruction *Tracked = find(V);
    return Tracked ? Tracked->Was.Node : 0;
  }
  /// The node of the instruction in \p Slot, or of the last that was there.
  NodeId nodeInSlot(uint64_t Slot) const {
    return Slot < InstructionStore.size() ? InstructionStore[Slot].Was.Node : 0;
  }
  TrackedBlock *findBlock(const llvm::Value *B) const {
    return Blocks.lookup(B);
  }
  TrackedInstruction &add(llvm::Instruction &I);
  TrackedBlock &block(llvm::BasicBlock &B, unsigned Round);

  /// What \p V adds to Snapshot::Operands.
  static uint64_t weight(const llvm::Value *V) {
    uint64_t Bits = reinterpret_cast<uintptr_t>(V) * 0x9E3779B97F4A7C15;
    return Bits ^ Bits >> 29;
  }

  void clearPendingChanges();
  /// Frees the slots of erased instructions. No copy of one may be unseen.
  void recycle();

  // What has happened since clearPendingChanges.
  std::vector<Snapshot> Erased;
  std::deque<Replacement> Replaced;

private:
  friend TrackedBlock;
  friend TrackedInstruction;
  friend TransientValue;

  void redirectUsers(llvm::Value *Old, llvm::Value *New);

  DenseMap<const llvm::Value *, TrackedInstruction *> Instructions;
  DenseMap<const llvm::Value *, TrackedBlock *> Blocks;
  std::deque<TrackedInstruction> InstructionStore;
  std::vector<TrackedInstruction *> Retired, Unused;
  std::deque<TrackedBlock> BlockStore;
  llvm::DenseSet<const llvm::Value *> Transients;
  std::deque<TransientValue> TransientStore;
};

} // namespace gestell

#endif
