// The way back from a kernel's SASS to the events of the ledger.

#ifndef GESTELL_LIB_CORRELATE_TRAIL_H
#define GESTELL_LIB_CORRELATE_TRAIL_H

#include "PtxFlow.h"
#include "gestell/Correlate/Examination.h"
#include "gestell/Correlate/PassRoles.h"
#include "llvm/ADT/DenseSet.h"

namespace gestell {

/// An instruction of the IR as selection saw it.
struct ListedInstruction {
  StringRef Text;
  /// The instructions among its operands, in order.
  SmallVector<NodeId, 3> Operands;
  SmallVector<NodeId, 2> Users;
};

/// The machine instruction behind a statement, or 0.
NodeId nodeOf(const PtxStatement *S, const Ledger &Book);

/// The functions whose IR is behind a kernel's SASS, the kernel's own first.
SmallVector<StringId, 2> functionsOf(const KernelFacts &Facts,
                                     const Ledger &Book);

class Trail {
public:
  /// Whether an instruction has a property, by its shape.
  using Property = function_ref<bool(const Shape &)>;

  /// With no ledger in \p Made, every node is 0.
  Trail(const KernelFacts &Facts, const Lineage &Made);

  const KernelFacts &Facts;
  const Ledger &Book;

  bool isWatched() const { return Watched; }

  /// The statement, machine instruction and IR instruction behind a SASS
  /// instruction. One in a routine of ptxas stands for the call.
  const PtxStatement *statement(unsigned Inst) const;
  NodeId machineNode(unsigned Inst) const {
    return nodeOf(statement(Inst), Book);
  }
  NodeId irNode(unsigned Inst) const { return Book.irNode(machineNode(Inst)); }

  const ListedInstruction &listed(NodeId N) const;
  /// The control flow of the PTX function that holds \p S.
  const PtxFlow &flowOf(const PtxStatement &S) const;

  /// The event at which \p Holds became true of \p N or of what it came from,
  /// and stayed true. It looks through every source of a new instruction.
  HistoryEntry since(NodeId N, Property Holds) const;
  /// The same, for being the kind of instruction that it is.
  HistoryEntry firstOfItsKind(NodeId N) const;
  /// The shape that \p N had just before step \p Before.
  const Shape &shapeBefore(NodeId N, StepId Before) const;
  /// The latest move in \p N's history that is one of \p Ways, or null.
  const Event *movement(NodeId N, ArrayRef<Detail> Ways) const;

  /// An opcode without the dialect or the prefix of an intrinsic.
  StringRef operation(const Shape &S) const;
  StringRef operation(NodeId N) const { return operation(Book.shape(N)); }
  StringRef type(const Shape &S) const { return Book.string(S.Type); }
  PassRole role(const Event &E) const;
  /// Whether \p E is the front end's work, or only put that in another form.
  bool isSources(const Event &E) const;

  /// The innermost frame in the user's own code.
  SourceLine place(PlaceId Where) const;
  SourceLine placeOfNode(NodeId N) const { return place(Book.Nodes[N].Where); }
  /// " at line 12", or nothing if that is not known.
  std::string at(PlaceId Where) const;
  std::string atNode(NodeId N) const { return at(Book.Nodes[N].Where); }
  /// "the loop at line 12", or "a loop".
  std::string loopName(PlaceId Where) const;

private:
  void readListing() const;

  bool Watched;
  const SourceFiles *Sources;
  mutable std::optional<DenseMap<NodeId, ListedInstruction>> Listing;
  mutable std::map<unsigned, PtxFlow> Flows;
};

} // namespace gestell

#endif
