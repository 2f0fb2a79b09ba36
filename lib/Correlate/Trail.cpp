// The way back from a kernel's SASS to the events of the ledger.

#include "Trail.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

NodeId nodeOf(const PtxStatement *S, const Ledger &Book) {
  return S && S->Node && *S->Node < Book.Nodes.size() ? *S->Node : 0;
}

SmallVector<StringId, 2> functionsOf(const KernelFacts &Facts,
                                     const Ledger &Book) {
  llvm::SmallSetVector<StringId, 2> Functions;
  for (const Instruction &I : Facts.instructions())
    if (NodeId N = nodeOf(Facts.ptxOf(I.index()), Book))
      Functions.insert(Book.Nodes[N].Function);
  return Functions.takeVector();
}

static const Ledger &emptyLedger() {
  static const Ledger Empty;
  return Empty;
}

Trail::Trail(const KernelFacts &Facts, const Lineage &Made)
    : Facts(Facts), Book(Made.History ? *Made.History : emptyLedger()),
      Watched(Made.History && Made.Ptx), Sources(Made.Sources) {}

const PtxStatement *Trail::statement(unsigned Inst) const {
  return Facts.ptxOf(Facts.anchorOf(Inst));
}

/// Takes the next local name off \p Text; empty if there is none.
static StringRef takeLocalName(StringRef &Text) {
  Text = Text.drop_until([](char C) { return C == '%'; });
  if (Text.empty())
    return Text;
  Text = Text.drop_front();
  StringRef Name =
      Text.starts_with("\"")
          ? Text.take_front(std::min(Text.find('"', 1), Text.size() - 1) + 1)
          : Text.take_while([](char C) {
              return llvm::isAlnum(C) || StringRef("$._-").contains(C);
            });
  Text = Text.drop_front(Name.size());
  return Name;
}

void Trail::readListing() const {
  Listing.emplace();
  for (StringId Function : functionsOf(Facts, Book)) {
    DenseMap<StringRef, NodeId> Named;
    for (const IRLine &Line : Book.listingOf(Function))
      if (StringRef Text = Line.Text; Line.Node && Text.starts_with("%"))
        Named[takeLocalName(Text)] = Line.Node;
    for (const IRLine &Line : Book.listingOf(Function)) {
      if (!Line.Node)
        continue;
      StringRef Rest = Line.Text;
      (*Listing)[Line.Node].Text = Rest;
      if (Rest.starts_with("%"))
        takeLocalName(Rest);
      while (!Rest.empty())
        if (NodeId Operand = Named.lookup(takeLocalName(Rest))) {
          (*Listing)[Line.Node].Operands.push_back(Operand);
          (*Listing)[Operand].Users.push_back(Line.Node);
        }
    }
  }
}

const ListedInstruction &Trail::listed(NodeId N) const {
  static const ListedInstruction Unlisted;
  if (!Listing)
    readListing();
  auto Found = Listing->find(N);
  return Found == Listing->end() ? Unlisted : Found->second;
}

const PtxFlow &Trail::flowOf(const PtxStatement &S) const {
  const PtxModule &Module = *Facts.ptx();
  return Flows.try_emplace(S.Function, Module, Module.Functions[S.Function])
      .first->second;
}

const Shape &Trail::shapeBefore(NodeId N, StepId Before) const {
  const Event *E = &Book.Events[Book.Nodes[N].Latest];
  while (E->Previous && E->Step >= Before)
    E = &Book.Events[E->Previous];
  return Book.shape(*E);
}

HistoryEntry Trail::since(NodeId N, Property Holds) const {
  HistoryEntry Found{N, &Book.Events[Book.Nodes[N].Latest]};
  for (StepId Until = ~0U; N;) {
    for (EventId Id = Book.Nodes[N].Latest; Id; Id = Book.Events[Id].Previous) {
      const Event &E = Book.Events[Id];
      if (E.Step >= Until && E.Previous)
        continue;
      if (!Holds(Book.shape(E)))
        return Found;
      Found = {N, &E};
    }
    Until = Found.What->Step;
    ArrayRef<NodeId> From = Book.sources(*Found.What);
    const NodeId *Earlier = llvm::find_if(From, [&](NodeId Source) {
      return Source && Source < N && Holds(shapeBefore(Source, Until));
    });
    N = Earlier == From.end() ? 0 : *Earlier;
  }
  return Found;
}

HistoryEntry Trail::firstOfItsKind(NodeId N) const {
  StringRef Own = operation(N);
  return since(N, [&](const Shape &S) { return operation(S) == Own; });
}

const Event *Trail::movement(NodeId N, ArrayRef<Detail> Ways) const {
  SmallVector<HistoryEntry, 16> History = Book.history(N);
  for (HistoryEntry Entry : llvm::reverse(History))
    if (Entry.What->What == Verb::Move &&
        llvm::is_contained(Ways, Entry.What->How))
      return Entry.What;
  return nullptr;
}

StringRef Trail::operation(const Shape &S) const {
  StringRef Name = Book.string(S.Opcode);
  for (StringRef Prefix : {"llvm.", "intr.", "nvvm.", "arith.", "memref."})
    Name.consume_front(Prefix);
  return Name;
}

PassRole Trail::role(const Event &E) const {
  if (Book.phase(E) != Phase::Mlir)
    return roleOf(Book.pass(E));
  StringRef Pass = Book.pass(E);
  if (!isOptionalInMlir(Pass))
    return PassRole::Required;
  if (unrolls(Pass) || Pass == "inline")
    return PassRole::Copier;
  return Pass == "canonicalize" ? PassRole::Simplifier : PassRole::Transform;
}

bool Trail::isSources(const Event &E) const {
  StringRef Pass = Book.pass(E);
  if (Book.phase(E) == Phase::Mlir)
    return role(E) == PassRole::Required;
  return Book.phase(E) == Phase::Input || role(E) == PassRole::Promoter ||
         llvm::is_contained(
             {"lcssa", "loop-simplify", "inline", "always-inline"}, Pass);
}

SourceLine Trail::place(PlaceId Where) const {
  for (; Where; Where = Book.Places[Where].InlinedAt) {
    const Place &P = Book.Places[Where];
    StringRef File = Book.string(P.File);
    if (P.Line && !(Sources && Sources->isToolchainHeader(File)))
      return {File.str(), P.Line, P.Column};
  }
  return {};
}

std::string Trail::at(PlaceId Where) const {
  SourceLine Line = place(Where);
  return Line ? text(" at line {0}", Line.Line) : "";
}

std::string Trail::loopName(PlaceId Where) const {
  return place(Where) ? "the loop" + at(Where) : "a loop";
}

} // namespace gestell
