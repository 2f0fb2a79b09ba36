// The way back from a kernel's SASS to the events of the ledger.

#include "TraceContext.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

NodeId nodeOf(const PtxStatement *S, const Ledger &Log) {
  return S && S->Node && *S->Node < Log.Nodes.size() ? *S->Node : 0;
}

SmallVector<StringId, 2> functionsOf(const KernelFacts &Facts,
                                     const Ledger &Log) {
  llvm::SmallSetVector<StringId, 2> Functions;
  for (const Instruction &I : Facts.instructions())
    if (NodeId N = nodeOf(Facts.ptxOf(I.index()), Log))
      Functions.insert(Log.Nodes[N].Function);
  return Functions.takeVector();
}

static const Ledger &emptyLedger() {
  static const Ledger Empty;
  return Empty;
}

TraceContext::TraceContext(const KernelFacts &Facts,
                           const KernelHistory &History, std::string *DebugLog)
    : Facts(Facts), Log(History.Log ? *History.Log : emptyLedger()),
      Code(History.Code), Watched(History.Log && History.Ptx),
      DebugLog(DebugLog), Sources(History.Sources) {}

const PtxStatement *TraceContext::statement(unsigned Inst) const {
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

void TraceContext::readListing() const {
  Listing.emplace();
  for (StringId Function : functionsOf(Facts, Log)) {
    DenseMap<StringRef, NodeId> Named;
    for (const IRLine &Line : Log.listingOf(Function))
      if (StringRef Text = Line.Text; Line.Node && Text.starts_with("%"))
        Named[takeLocalName(Text)] = Line.Node;
    for (const IRLine &Line : Log.listingOf(Function)) {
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

const ListedInstruction &TraceContext::listed(NodeId N) const {
  static const ListedInstruction Unlisted;
  if (!Listing)
    readListing();
  auto Found = Listing->find(N);
  return Found == Listing->end() ? Unlisted : Found->second;
}

const PtxFlow &TraceContext::flowOf(const PtxStatement &S) const {
  const PtxModule &Module = *Facts.ptx();
  return Flows.try_emplace(S.Function, Module, Module.Functions[S.Function])
      .first->second;
}

const Shape &TraceContext::shapeBefore(NodeId N, StepId Before) const {
  const Event *E = &Log.Events[Log.Nodes[N].Latest];
  while (E->Previous && E->Step >= Before)
    E = &Log.Events[E->Previous];
  return Log.shape(*E);
}

SmallVector<const Shape *>
TraceContext::shapesBefore(HistoryEntry Entry) const {
  const Event &E = *Entry.What;
  if (E.Previous)
    return {&Log.shape(Log.Events[E.Previous])};
  SmallVector<const Shape *> Shapes;
  for (NodeId Source : Log.sources(E))
    Shapes.push_back(&shapeBefore(Source, E.Step));
  return Shapes;
}

const Event *TraceContext::addedEffect(NodeId N) const {
  auto HasEffect = [&](const Shape &S) {
    StringRef Name = operation(S);
    return S.Align || Name.contains("load") || Name.contains("store") ||
           Name.contains("atom") || Name.contains("transfer") ||
           Name.starts_with("ldg") || Name == "cmpxchg" ||
           Name.ends_with("call") || Name == "asm";
  };
  if (!N || !HasEffect(Log.shape(N)))
    return nullptr;
  const Event *Made = since(N, "is an access or a call", HasEffect).What;
  return isAsWritten(*Made) || Log.phase(*Made) == Phase::Mlir ? nullptr : Made;
}

bool TraceContext::isRebuild(HistoryEntry Entry) const {
  const Shape &Is = Log.shape(*Entry.What);
  SmallVector<const Shape *> Before = shapesBefore(Entry);
  return Entry.What->What == Verb::Create && Before.size() == 1 &&
         Before.front()->Opcode == Is.Opcode &&
         Before.front()->Type == Is.Type && Before.front()->Align == Is.Align &&
         Before.front()->Approximate == Is.Approximate;
}

HistoryEntry TraceContext::since(NodeId N, StringRef Name,
                                 Property Holds) const {
  HistoryEntry Found = findOnset(N, Holds);
  if (DebugLog && N)
    debug("node {0} ({1}, line {2}) {3} since {4}, run {5}", N, Log.opcode(N),
          placeOfNode(N).Line, Name, Log.describe(*Found.What),
          Log.Steps[Found.What->Step].Run);
  return Found;
}

HistoryEntry TraceContext::findOnset(NodeId N, Property Holds) const {
  assert(N < Log.Nodes.size() && "a node of another ledger");
  HistoryEntry Found{N, &Log.Events[Log.Nodes[N].Latest]};
  for (StepId Until = ~0U; N;) {
    for (EventId Id = Log.Nodes[N].Latest; Id; Id = Log.Events[Id].Previous) {
      const Event &E = Log.Events[Id];
      if (E.Step >= Until && E.Previous)
        continue;
      if (!Holds(Log.shape(E)))
        return Found;
      Found = {N, &E};
    }
    Until = Found.What->Step;
    ArrayRef<NodeId> From = Log.sources(*Found.What);
    const NodeId *Earlier = llvm::find_if(From, [&](NodeId Source) {
      return Source && Source < N && Holds(shapeBefore(Source, Until));
    });
    N = Earlier == From.end() ? 0 : *Earlier;
  }
  return Found;
}

HistoryEntry TraceContext::firstOfItsKind(NodeId N) const {
  StringRef Own = operation(N);
  return since(N, "is this operation",
               [&](const Shape &S) { return operation(S) == Own; });
}

const Event *TraceContext::movement(NodeId N, ArrayRef<Detail> Ways) const {
  SmallVector<HistoryEntry, 16> History = Log.history(N);
  for (HistoryEntry Entry : llvm::reverse(History))
    if (Entry.What->What == Verb::Move &&
        llvm::is_contained(Ways, Entry.What->How))
      return Entry.What;
  return nullptr;
}

StringRef TraceContext::operation(const Shape &S) const {
  StringRef Name = Log.string(S.Opcode);
  for (StringRef Prefix : {"llvm.", "intr.", "nvvm.", "arith.", "memref."})
    Name.consume_front(Prefix);
  return Name;
}

PassRole TraceContext::role(const Event &E) const {
  if (Log.phase(E) != Phase::Mlir)
    return roleOf(Log.pass(E));
  StringRef Pass = Log.pass(E);
  if (!isOptionalInMlir(Pass))
    return PassRole::Required;
  if (unrolls(Pass) || Pass == "inline")
    return PassRole::Copier;
  return Pass == "canonicalize" ? PassRole::Simplifier : PassRole::Transform;
}

bool TraceContext::isAsWritten(const Event &E) const {
  if (Log.phase(E) == Phase::Mlir)
    return role(E) == PassRole::Required;
  bool OnlyLoopForm =
      llvm::is_contained({"lcssa", "loop-simplify"}, Log.pass(E)) &&
      llvm::is_contained({"phi", "br"}, Log.opcode(E));
  return Log.phase(E) == Phase::Input || Log.Steps[E.Step].Unwraps ||
         OnlyLoopForm;
}

bool TraceContext::isBulk(const Shape &S) const {
  StringRef Name = operation(S);
  return Name.starts_with("memcpy") || Name.starts_with("memset") ||
         Name.starts_with("memmove");
}

bool TraceContext::isInLibrary(NodeId N) const {
  return isLibraryFunction(Log.string(Log.Nodes[N].Function));
}

SourceLine TraceContext::place(PlaceId Where) const {
  for (; Where; Where = Log.Places[Where].InlinedAt) {
    const Place &P = Log.Places[Where];
    StringRef File = Log.string(P.File);
    if (P.Line && !(Sources && Sources->isToolchainHeader(File)))
      return {File.str(), P.Line, P.Column};
  }
  return {};
}

} // namespace gestell
