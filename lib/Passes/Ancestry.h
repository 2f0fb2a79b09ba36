// Works out which instructions each new one came from.

#ifndef GESTELL_LIB_PASSES_ANCESTRY_H
#define GESTELL_LIB_PASSES_ANCESTRY_H

#include "Tracker.h"

namespace gestell {

/// An instruction that the last pass made.
struct NewInstruction {
  llvm::Instruction *I = nullptr;
  /// What it is now. It has no node yet.
  Snapshot Is;
  /// The id that it was copied with, if any.
  NodeId Mark = 0;
  /// The position, before the pass, just after the last old instruction above
  /// it.
  uint32_t Gap = 0;
  /// The most alike first.
  SmallVector<NodeId, 2> Sources;
  bool IsClone = false;
};

/// Fills in Sources and IsClone, from what the same pass erased and replaced.
/// A pass that \p PassCopies may erase the original of its copies.
void traceAncestry(llvm::MutableArrayRef<NewInstruction> New,
                   const Tracker &Known, bool PassCopies);

/// Makes the call the first source of each instruction that inlining put in its
/// place. MLIR's arithmetic becomes calls of libdevice, so the history that
/// matters is the call's.
void continueInlinedCalls(llvm::MutableArrayRef<NewInstruction> New,
                          const Tracker &Known);

} // namespace gestell

#endif
