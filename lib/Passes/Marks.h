// The `!gestell.id` on each instruction. LLVM copies metadata along with an
// instruction, so a repeated mark reveals a clone and names its original.

#ifndef GESTELL_LIB_PASSES_MARKS_H
#define GESTELL_LIB_PASSES_MARKS_H

#include "Tracker.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/ValueMap.h"

namespace gestell {

/// While passes run, a mark holds a slot of the tracker. In annotated IR it
/// holds a node of the stored ledger.
class Marks {
public:
  Marks(llvm::Module &M, const Tracker &Known);

  /// Whether the instructions of \p F need marks. Metadata slows every pass
  /// that meets it, and most of what a C++ front end or an inliner puts in a
  /// function is erased at once. So a function has none until they are asked
  /// for.
  bool wanted(const llvm::Function &F) const;
  /// To be called before a pass that may copy instructions of \p F.
  void want(llvm::Function &F);
  void wantAll();
  /// From now on, every function but the helpers has marks at all times.
  void wantAllButHelpers();
  /// Whether \p F is there only for its callers.
  static bool isHelper(const llvm::Function &F);
  /// What is added to \p F needs no mark until want is called again.
  void postpone(const llvm::Function &F) { Wanted.erase(&F); }

  void mark(llvm::Instruction &I, TrackedInstruction &Tracked) const;
  /// The node of the instruction that \p I got its mark from, or 0.
  NodeId original(const llvm::Instruction &I) const;
  /// What the stored mark of \p I holds, or NoIndex.
  unsigned number(const llvm::Instruction &I) const;

  /// Makes each mark hold `Stored[node]`.
  void store(ArrayRef<NodeId> Stored) const;
  /// Undoes store and remove.
  void restore() const;
  void remove(llvm::Function &F) const;

  const unsigned Kind;

private:
  struct Unfollowed : llvm::ValueMapConfig<const llvm::Function *> {
    static constexpr bool FollowRAUW = false;
  };

  llvm::MDNode *holding(unsigned Number) const;
  llvm::MDNode *naming(unsigned Slot) const;

  llvm::Module &M;
  const Tracker &Known;
  mutable std::vector<llvm::MDString *> Digits;
  bool AllButHelpers = false;
  /// A function that a pass makes may get the address of one that it deleted.
  llvm::ValueMap<const llvm::Function *, bool, Unfollowed> Wanted;
};

} // namespace gestell

#endif
