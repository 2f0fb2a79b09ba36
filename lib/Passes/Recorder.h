// Compares the IR with what it was before a pass, and records the difference.

#ifndef GESTELL_LIB_PASSES_RECORDER_H
#define GESTELL_LIB_PASSES_RECORDER_H

#include "Ancestry.h"
#include "Digests.h"
#include "LedgerWriter.h"
#include "Marks.h"
#include "RunCounter.h"
#include "llvm/ADT/DenseSet.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace gestell {

/// The blocks that a loop pass may change, noted before it runs.
struct LoopRegion {
  LoopRegion() = default;
  explicit LoopRegion(const llvm::Loop &L);

  /// They may have been deleted since.
  SmallVector<const llvm::BasicBlock *, 16> Blocks;
  const llvm::DILocation *Start = nullptr;
};

class Recorder {
public:
  Recorder(llvm::Module &M, bool Timeline);

  /// Takes the module as it stands for the start of its history.
  void adopt();
  /// Takes the module as the sequel of \p Earlier, which its ids refer to.
  void resume(Ledger Earlier);

  // One pass's work is recorded by begin, any number of scans, and finish.
  void begin(StringRef Pass, Phase When, unsigned Run = 0);
  void scan(llvm::Function &F);
  /// \p Survivor is the loop, unless the pass deleted it.
  void scan(const LoopRegion &Region, const llvm::Loop *Survivor);
  void finish();
  void recordModule(StringRef Pass, Phase When, unsigned Run = 0);

  /// Whether an instruction has been erased or replaced since the last finish.
  bool hasPendingChanges() const {
    return !Known.Erased.empty() || !Known.Replaced.empty();
  }

  NodeId node(const llvm::Value *V) const { return Known.node(V); }

private:
  Tracker Known;

public:
  llvm::Module &M;
  Marks Ids;
  LedgerWriter Writer;
  const bool Timeline;
  /// The source positions of the loops that the input forbids to unroll fully.
  llvm::DenseSet<uint64_t> PinnedLoops;
  /// The unrollers' decisions that the ledger has: the loop and its copies.
  llvm::DenseSet<std::pair<PlaceId, int64_t>> RemarkedLoops;
  RunCounter Runs;
  DigestWriter Digests{Writer.Log};

private:
  struct Change {
    llvm::Instruction *I;
    Verb What;
    Detail How;
  };
  struct Move {
    llvm::Instruction *I;
    TrackedBlock *From;
  };

  void scan(llvm::BasicBlock &B);
  void compare(llvm::Instruction &I, Snapshot &Was, const Snapshot &Is);
  Snapshot observe(llvm::Instruction &I, TrackedBlock &Block, bool &Marked);

  void record(llvm::Instruction &I, Verb What, Detail How,
              const llvm::DILocation *Loop, ArrayRef<NodeId> From = {});
  void record(llvm::Instruction &I, const Snapshot &T, Verb What, Detail How,
              const llvm::DILocation *Loop, ArrayRef<NodeId> From);
  void addNode(NewInstruction &N);
  void follow(const NewInstruction &N);
  PlaceId placeOfNew(const NewInstruction &N);
  bool unwraps() const;
  void findRebuiltMoves();
  void recordMoves();
  void recordReplacements(bool Promotes);
  void recordErasures();

  unsigned Round = 0;
  /// The module has come straight from MLIR.
  bool Translated = false;

  // The pass at hand, and what the scans found.
  const LoopRegion *Region = nullptr;
  const llvm::Loop *Survivor = nullptr;
  std::vector<TrackedBlock *> Scanned;
  std::vector<NewInstruction> Added;
  std::vector<Change> Changes;
  std::vector<Move> Moves;
  std::pair<const llvm::Function *, StringId> LastFunction;
};

} // namespace gestell

#endif
