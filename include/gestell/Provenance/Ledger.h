// The ledger: every instruction that a compile made, what each pass did to it,
// and why a pass left it alone. docs/plugin.md describes the stored form.

#ifndef GESTELL_PROVENANCE_LEDGER_H
#define GESTELL_PROVENANCE_LEDGER_H

#include "gestell/LLVM.h"
#include "llvm/ADT/StringMap.h"

namespace gestell {

/// The widest access of the hardware, in bytes.
constexpr unsigned WidestAccessBytes = 16;

// In every table, entry 0 stands for "none".
using StringId = uint32_t;
using PlaceId = uint32_t;
using ShapeId = uint32_t;
using StepId = uint32_t;
using NodeId = uint32_t;
using EventId = uint32_t;

// The enumerations below are stored by number: only ever append to them.

enum class Phase : uint8_t {
  Input, ///< The front end, or the file as it was given.
  Mlir,
  Optimizer,
  CodeGen, ///< The code generator's IR passes.
  Selection,
  Machine,
  Unwatched, ///< A tool without the plugin changed the annotated file.
  Last = Unwatched
};

enum class Verb : uint8_t {
  Create,
  Clone,
  Edit,
  Move,
  Replace, ///< It took over the uses of an equal instruction.
  Erase,
  Affect, ///< It stayed as it was, but an instruction that it relies on did
          ///< not.
  Last = Affect
};

/// What qualifies a verb.
enum class Detail : uint8_t {
  None,
  OutOfLoop,
  IntoLoop,
  Earlier,
  Later,
  Speculated,
  Operands,
  Flags,
  Alignment,
  Metadata,
  Fusion,
  NeighbourErased,
  OtherBlock,
  Last = OtherBlock
};

/// How an addition stands to the multiplication that feeds it, best first.
enum class Fusion : uint8_t {
  NoProduct,
  Adjacent,
  Shared,     ///< Something other than an addition needs the product too.
  OtherBlock, ///< The two run in different blocks.
  Merged,     ///< A phi or a select stands between them.
  Packed,     ///< The product is a lane of a vector.
  Forbidden,  ///< One of them lacks the `contract` flag.
  Last = Forbidden
};

/// Why a pass left an instruction as it was.
enum class Reason : uint8_t {
  // For a memory access: Related is its stack object.
  StackObject,
  // Why a stack object stayed in memory, or why a divisor is no constant.
  // Related is the obstacle.
  DataIndex,
  RunTimeLoop,
  LoopTooLarge, ///< Value is the unrolled size, Limit the threshold.
  LoopKeptRolled,
  ChosenAddress,
  PassedToCall,
  AddressEscapes,
  VolatileAccess,
  // Why an access stayed generic. Related made its pointer.
  MixedSpaces,
  LoadedPointer,
  ArgumentPointer,
  OpaquePointer,
  KnownSpace, ///< Value is the address space that was not used.
  // Why two adjacent accesses stayed apart. Related stands between them.
  MayAlias, ///< Value is 1 if no promise about the pointers could part them.
  // Why a call stayed a call. Name is the callee.
  CalleeTooLarge, ///< The cost is at least Value, and Limit is the threshold.
  CalleeNoInline,
  CalleeUnavailable,
  CalleeRecursive,
  CalleeNeverInlined, ///< The inliner cannot inline it, at any cost.
  CallNotConsidered,  ///< No inliner decided on it.
  // What an unroller did. These have no subject: Where is the loop, and Value
  // the number of copies.
  LoopUnrolledInFull,
  LoopUnrolledInPart,
  // For a divisor: it is a parameter, for which every call passes a constant.
  ConstantArgument,
  LoopTooLargeForPragma, ///< As LoopTooLarge, though the input asks for it.
  // Why a loop of the function Name was unrolled no further. These have no
  // subject either: Where is the loop, Value its copies (0 for an unknown
  // number above one), and Limit the size that they may have together.
  UnrollAsAsked,     ///< The input gives the number, or forbids unrolling.
  UnrollCostlyTrips, ///< Its trip count is costly to compute.
  UnrollUnknownTrips,
  UnrollSeveralExits,
  UnrollConvergent,
  UnrollAtThreshold,
  UnrollAtMostCopies,
  UnrollDeclined, ///< For none of the reasons above.
  Last = UnrollDeclined
};

/// One frame of a source location.
struct Place {
  StringId File = 0;
  StringId Function = 0;
  uint32_t Line = 0;
  uint32_t Column = 0;
  PlaceId InlinedAt = 0;
};

/// What an instruction was, as far as a finding can depend on it.
struct Shape {
  StringId Opcode = 0; ///< For a call of an intrinsic, the intrinsic.
  StringId Type = 0;
  uint32_t Bytes = 0; ///< Accessed or allocated; 0 if not constant.
  uint32_t Align = 0;
  uint8_t Space = 0;
  Fusion Product = Fusion::NoProduct;
  bool Volatile = false;
  /// Its fast-math flags allow an approximation.
  bool Approximate = false;
  bool ConstantDivisor = false;
};

/// One run of a pass that changed something. Steps are in order of time.
struct Step {
  StringId Pass = 0;
  Phase When = Phase::Input;
  /// Which run of the pass on its function this is, from 1 in each phase; 0 if
  /// that is not known.
  uint32_t Run = 0;
  /// It did what a promoter or an inliner is for: it erased a stack object or a
  /// call, and put their values or their code in their place.
  bool Unwraps = false;
};

struct Event {
  StepId Step = 0;
  Verb What = Verb::Create;
  Detail How = Detail::None;
  ShapeId After = 0;
  PlaceId Loop = 0; ///< The loop that the pass was working on, or moved across.
  StringId Text = 0; ///< The instruction afterwards, if that was asked for.
  EventId Previous = 0;
  uint32_t FirstSource = 0;
  uint32_t SourceCount = 0;
};

/// The identity of one IR or machine instruction.
struct Node {
  PlaceId Where = 0;
  StringId Function = 0; ///< The function that holds it.
  StringId Home = 0;     ///< The function that it was written in.
  EventId Latest = 0;
};

struct Decision {
  NodeId Subject = 0;
  Reason Why = Reason::StackObject;
  NodeId Related = 0;
  PlaceId Where = 0;
  int64_t Value = 0;
  int64_t Limit = 0;
  StringId Name = 0;
};

/// A line of the IR as instruction selection saw it. Labels have no node.
struct IRLine {
  StringId Function = 0;
  NodeId Node = 0;
  std::string Text;
};

/// A digest of what one run of a pass did to a kernel, or to functions that it
/// calls. Unlike events, these are all stored, so two compiles of one input
/// have equal lists up to the run at which they part.
struct RunDigest {
  StringId Kernel = 0;
  /// Functions that call none have level 0, and a caller is above its callees.
  uint32_t Level = 0;
  StringId Pass = 0;
  Phase When = Phase::Input;
  uint32_t Run = 0;
  /// It rises along the pipeline, whether or not passes change anything.
  uint32_t Position = 0;
  uint32_t Digest = 0;
};

/// An event together with the instruction that it happened to.
struct HistoryEntry {
  NodeId Node;
  const Event *What;
};

class Ledger {
public:
  Ledger();

  StringId intern(StringRef Text);
  StringRef string(StringId Id) const { return Strings[Id]; }
  size_t stringCount() const { return Strings.size(); }

  NodeId addNode(const Node &N);
  /// Appends \p E to the history of \p N. \p From are the instructions that it
  /// came from, replaced, or was replaced by.
  void addEvent(NodeId N, Event E, ArrayRef<NodeId> From = {});

  ArrayRef<NodeId> sources(const Event &E) const {
    return ArrayRef(Sources).slice(E.FirstSource, E.SourceCount);
  }
  StringRef pass(const Event &E) const { return string(Steps[E.Step].Pass); }
  Phase phase(const Event &E) const { return Steps[E.Step].When; }
  const Shape &shape(const Event &E) const { return Shapes[E.After]; }
  const Shape &shape(NodeId N) const { return shape(Events[Nodes[N].Latest]); }
  StringRef opcode(const Event &E) const { return string(shape(E).Opcode); }
  StringRef opcode(NodeId N) const { return string(shape(N).Opcode); }

  /// The events of \p N itself, oldest first.
  SmallVector<const Event *, 8> events(NodeId N) const;
  /// The event that made \p N.
  const Event &birth(NodeId N) const;
  /// The events of \p N and, before them, those of the instructions that it
  /// came from, following the first source each time. Oldest first.
  SmallVector<HistoryEntry, 16> history(NodeId N) const;
  /// The passes that made or changed \p N or its ancestors, oldest first.
  SmallVector<StringRef, 8> passes(NodeId N) const;
  /// The IR instruction behind the machine instruction \p N, or 0.
  NodeId irNode(NodeId N) const;
  /// "move:licm(out-of-loop)".
  std::string describe(const Event &E) const;

  /// Orders Decisions and Listing for the queries below. A ledger that was
  /// read is in that order.
  void sortForQueries();
  ArrayRef<Decision> decisionsOn(NodeId N) const;
  ArrayRef<IRLine> listingOf(StringId Function) const;
  /// What the unrollers did, and why they did no more.
  ArrayRef<Decision> unrolledLoops() const;
  /// Whether \p Pass ran, even to no effect. True if the ledger cannot tell.
  bool mayHaveRun(StringRef Pass) const;

  /// A copy with only \p Roots and what they refer to. \p NewIds maps each old
  /// node to its new number, or to 0.
  Ledger slice(ArrayRef<NodeId> Roots, std::vector<NodeId> &NewIds) const;

  std::vector<Place> Places;
  std::vector<Shape> Shapes;
  std::vector<Step> Steps;
  std::vector<Node> Nodes;
  std::vector<Event> Events;
  std::vector<Decision> Decisions;
  std::vector<IRLine> Listing;
  /// Empty in a ledger of version 1, and in one that carries on from such.
  std::vector<StringId> PassesRun;
  /// For each kernel: its input, and then its runs by level and position.
  std::vector<RunDigest> Digests;

  // Strings refers into StringIds, which a copy would not carry along.
  Ledger(Ledger &&) = default;
  Ledger &operator=(Ledger &&) = default;

private:
  std::vector<NodeId> Sources;
  llvm::StringMap<StringId> StringIds;
  std::vector<StringRef> Strings;
};

StringRef spelling(Verb V);
StringRef spelling(Detail D);
StringRef spelling(Phase When);

} // namespace gestell

#endif
