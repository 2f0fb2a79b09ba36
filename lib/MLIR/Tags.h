// A pass hands the location of an operation on to whatever it makes of it. So
// while a pass runs, each location carries the operation's node as a tag.

#ifndef GESTELL_LIB_MLIR_TAGS_H
#define GESTELL_LIB_MLIR_TAGS_H

#include "gestell/Provenance/Ledger.h"
#include "mlir/IR/Location.h"

namespace gestell {

struct Tags {
  /// The operations that this one came from.
  SmallVector<NodeId, 2> Sources;
  /// The calls that it was inlined at, innermost first.
  SmallVector<NodeId, 2> Calls;
};

mlir::Location addTag(mlir::Location Where, NodeId Node);

/// The location as it would be had there been no tags, which go to \p Found.
mlir::Location removeTags(mlir::Location Where, Tags &Found);

} // namespace gestell

#endif
