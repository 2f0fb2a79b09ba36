// Records in a ledger what each MLIR pass does to each operation.

#ifndef GESTELL_MLIR_WATCHER_H
#define GESTELL_MLIR_WATCHER_H

#include "gestell/Provenance/Ledger.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringSet.h"
#include <map>

namespace mlir {
class PassExecutionAction;
} // namespace mlir

namespace gestell {

/// Annotated MLIR: each operation's node, and the ledger on the outermost one.
constexpr llvm::StringLiteral MlirNodeAttribute = "gestell.id";
constexpr llvm::StringLiteral MlirLedgerAttribute = "gestell.ledger";

struct MlirWatchOptions {
  /// Passes that are not to run, named as in a pipeline.
  std::vector<std::string> Skip;
  /// Keep the text of an operation after each event.
  bool Timeline = false;
};

/// Constants have no history: they are merged and remade all the time, and no
/// instruction comes of them.
class MlirWatcher {
public:
  /// Where an operation of the input is, if not at its own location.
  using Locator = function_ref<mlir::Location(mlir::Operation *)>;

  explicit MlirWatcher(MlirWatchOptions Options = {})
      : Options(std::move(Options)) {}

  /// Takes what is under \p Root as the input. If it is annotated, its history
  /// carries on, and the annotations are removed.
  Error adopt(mlir::Operation *Root, Locator Locate = nullptr);

  /// For the context's action handler, which must not run on two threads at
  /// once: runs the pass by calling \p Run, unless it is to be skipped.
  void watch(const mlir::PassExecutionAction &Action, function_ref<void()> Run);

  /// The passes to skip that never came up.
  std::vector<std::string> unmetSkips() const;

  /// Writes each operation's node, and the ledger, into attributes.
  void annotate(mlir::Operation *Root) const;

  /// The node of \p Op, or 0.
  NodeId node(mlir::Operation *Op) const { return Nodes.lookup(Op); }
  /// The nodes of the operations in the functions under \p Root, in order.
  std::vector<NodeId> nodesInFunctions(mlir::Operation *Root) const;
  Ledger &ledger() { return Log; }
  const Ledger &ledger() const { return Log; }

private:
  class Comparison;

  Error resume(mlir::Operation *Root);
  NodeId addNode(mlir::Operation *Op, PlaceId Where, NodeId Origin);
  Event eventFor(mlir::Operation *Op, StepId Step, Verb What);
  ShapeId shapeOf(mlir::Operation *Op);
  PlaceId placeOf(mlir::Location Where, StringId Function, PlaceId Caller);
  PlaceId internPlace(const Place &P);

  MlirWatchOptions Options;
  Ledger Log;
  DenseMap<mlir::Operation *, NodeId> Nodes;
  std::map<std::array<uint32_t, 7>, ShapeId> KnownShapes;
  std::map<std::array<uint32_t, 5>, PlaceId> KnownPlaces;
  DenseMap<mlir::StringAttr, StringId> KnownFiles;
  llvm::StringSet<> Skipped;
  bool InsidePass = false;
};

/// Prints one line for each of \p Nodes, with its history, for FileCheck.
void printMlirHistories(const Ledger &L, ArrayRef<NodeId> Nodes,
                        raw_ostream &OS);

} // namespace gestell

#endif
