// The way back from a kernel's SASS to the events of the ledger.

#ifndef GESTELL_LIB_CORRELATE_TRACECONTEXT_H
#define GESTELL_LIB_CORRELATE_TRACECONTEXT_H

#include "PtxFlow.h"
#include "gestell/Correlate/PassRoles.h"
#include "gestell/Correlate/TracedKernel.h"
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
NodeId nodeOf(const PtxStatement *S, const Ledger &Log);

/// Whether \p Function is one of libdevice's.
inline bool isLibraryFunction(StringRef Function) {
  return Function.starts_with("__nv_") || Function.starts_with("__internal_");
}

/// The functions whose IR is behind a kernel's SASS, the kernel's own first.
SmallVector<StringId, 2> functionsOf(const KernelFacts &Facts,
                                     const Ledger &Log);

class TraceContext {
public:
  /// Whether an instruction has a property, by its shape.
  using Property = function_ref<bool(const Shape &)>;

  /// With no ledger in \p History, every node is 0.
  TraceContext(const KernelFacts &Facts, const KernelHistory &History,
               std::string *DebugLog = nullptr);

  const KernelFacts &Facts;
  const Ledger &Log;
  /// Null unless the source was read.
  const Outline *Code;

  bool isWatched() const { return Watched; }

  /// Adds a line to the debug log, if there is one.
  template <typename... Ts>
  void debug(const char *Format, Ts &&...Values) const {
    if (DebugLog)
      *DebugLog += "  " + text(Format, std::forward<Ts>(Values)...) + '\n';
  }

  /// The statement, machine instruction and IR instruction behind a SASS
  /// instruction. One in a routine of ptxas stands for the call.
  const PtxStatement *statement(unsigned Inst) const;
  NodeId machineNode(unsigned Inst) const {
    return nodeOf(statement(Inst), Log);
  }
  NodeId irNode(unsigned Inst) const { return Log.irNode(machineNode(Inst)); }

  const ListedInstruction &listed(NodeId N) const;
  /// The control flow of the PTX function that holds \p S.
  const PtxFlow &flowOf(const PtxStatement &S) const;

  /// The event at which \p Holds became true of \p N or of what it came from,
  /// and stayed true. It looks through every source of a new instruction.
  /// \p Name names the property in the debug log.
  HistoryEntry since(NodeId N, StringRef Name, Property Holds) const;
  /// The same, for being the kind of instruction that it is.
  HistoryEntry firstOfItsKind(NodeId N) const;
  /// The shape that \p N had just before step \p Before.
  const Shape &shapeBefore(NodeId N, StepId Before) const;
  /// What an instruction was just before an event; for a new one, what it was
  /// made from, the most alike first.
  SmallVector<const Shape *> shapesBefore(HistoryEntry Entry) const;
  /// The event by which a pass made the access or the call \p N out of code
  /// that had neither. Null for one that the source has, and for anything else.
  const Event *addedEffect(NodeId N) const;
  /// Whether an event only made an instruction again, as it was.
  bool isRebuild(HistoryEntry Entry) const;
  /// The latest move in \p N's history that is one of \p Ways, or null.
  const Event *movement(NodeId N, ArrayRef<Detail> Ways) const;

  /// An opcode without the dialect or the prefix of an intrinsic.
  StringRef operation(const Shape &S) const;
  StringRef operation(NodeId N) const { return operation(Log.shape(N)); }
  StringRef type(const Shape &S) const { return Log.string(S.Type); }
  /// A memcpy, a memset or a memmove.
  bool isBulk(const Shape &S) const;
  /// Whether \p N lives in a function of the maths library.
  bool isInLibrary(NodeId N) const;
  PassRole role(const Event &E) const;
  /// Whether \p E is the front end's work, or only put that in the form that
  /// the source meant: values for variables, a body for its call.
  bool isAsWritten(const Event &E) const;

  /// The innermost frame in the user's own code.
  SourceLine place(PlaceId Where) const;
  SourceLine placeOfNode(NodeId N) const { return place(Log.Nodes[N].Where); }

private:
  void readListing() const;
  HistoryEntry findOnset(NodeId N, Property Holds) const;

  bool Watched;
  std::string *DebugLog;
  const SourceFiles *Sources;
  mutable std::optional<DenseMap<NodeId, ListedInstruction>> Listing;
  mutable std::map<unsigned, PtxFlow> Flows;
};

} // namespace gestell

#endif
