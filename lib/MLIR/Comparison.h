// Finds out what one run of a pass did, by comparing before and after.

#ifndef GESTELL_LIB_MLIR_COMPARISON_H
#define GESTELL_LIB_MLIR_COMPARISON_H

#include "Tags.h"
#include "gestell/MLIR/Watcher.h"
#include "llvm/ADT/MapVector.h"

namespace gestell {

class MlirWatcher::Comparison {
public:
  /// Notes the state of all under \p Root, and tags it.
  Comparison(MlirWatcher &Watcher, mlir::Operation *Root, StringRef Pass);
  /// Removes the tags, and records the differences.
  void finish();

private:
  struct Before {
    mlir::Operation *Op;
    mlir::OperationName Name;
    mlir::DictionaryAttr Attributes;
    NodeId Parent = 0;
    NodeId Loop = 0;
    SmallVector<NodeId, 3> Operands;
    bool Survives = false;
    /// The operations that were made of it, or took over its uses.
    SmallVector<NodeId, 1> Heirs;
  };
  struct After {
    mlir::Operation *Op;
    Tags Found;
    NodeId Survivor = 0;
  };

  std::vector<After> identify();
  void recordBirth(const After &A);
  void recordEdit(mlir::Operation *Op, NodeId N);
  void recordMove(mlir::Operation *Op, NodeId N);
  void recordReplacements(mlir::Operation *Op, NodeId N);
  void recordErasures();

  NodeId enclosingLoop(mlir::Operation *Op) const;
  bool survives(NodeId N) const;
  PlaceId inlinedAt(PlaceId Callee, PlaceId Call);
  Event event(mlir::Operation *Op, Verb What, Detail How = Detail::None);
  StepId step();

  MlirWatcher &Watcher;
  Ledger &Log;
  mlir::Operation *Root;
  StringRef Pass;
  StepId Step = 0;
  llvm::MapVector<NodeId, Before> Old;
};

} // namespace gestell

#endif
