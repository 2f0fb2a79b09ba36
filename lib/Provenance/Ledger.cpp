// Building a ledger and reading histories out of it.

#include "gestell/Provenance/Ledger.h"

using namespace llvm;

namespace gestell {

Ledger::Ledger() : Places(1), Shapes(1), Steps(1), Nodes(1), Events(1) {
  intern("");
}

StringId Ledger::intern(StringRef Text) {
  auto [It, IsNew] = StringIds.try_emplace(Text, Strings.size());
  if (IsNew)
    Strings.push_back(It->getKey());
  return It->second;
}

NodeId Ledger::addNode(const Node &N) {
  Nodes.push_back(N);
  Nodes.back().Latest = 0;
  return Nodes.size() - 1;
}

void Ledger::addEvent(NodeId N, Event E, ArrayRef<NodeId> From) {
  assert(N && N < Nodes.size() && "an event needs its instruction");
  E.Previous = Nodes[N].Latest;
  E.FirstSource = Sources.size();
  E.SourceCount = From.size();
  append_range(Sources, From);
  Nodes[N].Latest = Events.size();
  Events.push_back(E);
}

SmallVector<const Event *, 8> Ledger::events(NodeId N) const {
  SmallVector<const Event *, 8> Result;
  for (EventId E = Nodes[N].Latest; E; E = Events[E].Previous)
    Result.push_back(&Events[E]);
  std::reverse(Result.begin(), Result.end());
  return Result;
}

const Event &Ledger::birth(NodeId N) const {
  EventId E = Nodes[N].Latest;
  while (Events[E].Previous)
    E = Events[E].Previous;
  return Events[E];
}

SmallVector<HistoryEntry, 16> Ledger::history(NodeId N) const {
  SmallVector<HistoryEntry, 16> Result;
  // What befell an ancestor after it was copied is not part of this history.
  StepId Until = ~0U;
  while (N) {
    const Event *Birth = nullptr;
    for (EventId Id = Nodes[N].Latest; Id; Id = Events[Id].Previous) {
      Birth = &Events[Id];
      if (Birth->Step < Until || !Birth->Previous)
        Result.push_back({N, Birth});
    }
    if (!Birth || sources(*Birth).empty() || sources(*Birth).front() >= N)
      break;
    Until = Birth->Step;
    N = sources(*Birth).front();
  }
  std::reverse(Result.begin(), Result.end());
  return Result;
}

SmallVector<StringRef, 8> Ledger::passes(NodeId N) const {
  SmallVector<StringRef, 8> Result;
  for (HistoryEntry H : history(N)) {
    const Event &E = *H.What;
    if (phase(E) != Phase::Input && E.What != Verb::Affect &&
        !is_contained(Result, pass(E)))
      Result.push_back(pass(E));
  }
  return Result;
}

NodeId Ledger::irNode(NodeId N) const {
  while (N) {
    const Event &Birth = birth(N);
    if (phase(Birth) != Phase::Selection && phase(Birth) != Phase::Machine)
      return N;
    ArrayRef<NodeId> From = sources(Birth);
    N = From.empty() || From.front() >= N ? 0 : From.front();
  }
  return 0;
}

std::string Ledger::describe(const Event &E) const {
  std::string Result = (spelling(E.What) + ":" + pass(E)).str();
  if (E.How != Detail::None)
    Result += ("(" + spelling(E.How) + ")").str();
  return Result;
}

template <typename Row>
static void sortBy(std::vector<Row> &Rows, uint32_t Row::*Key) {
  auto Less = [Key](const Row &A, const Row &B) { return A.*Key < B.*Key; };
  if (!is_sorted(Rows, Less))
    stable_sort(Rows, Less);
}

template <typename Row>
static ArrayRef<Row> rowsWith(ArrayRef<Row> Rows, uint32_t Row::*Key,
                              uint32_t Value) {
  return ArrayRef(
      partition_point(Rows, [&](const Row &R) { return R.*Key < Value; }),
      partition_point(Rows, [&](const Row &R) { return R.*Key <= Value; }));
}

void Ledger::sortForQueries() {
  sortBy(Decisions, &Decision::Subject);
  sortBy(Listing, &IRLine::Function);
}

ArrayRef<Decision> Ledger::decisionsOn(NodeId N) const {
  return N ? rowsWith<Decision>(Decisions, &Decision::Subject, N)
           : ArrayRef<Decision>();
}

ArrayRef<Decision> Ledger::unrolledLoops() const {
  return rowsWith<Decision>(Decisions, &Decision::Subject, 0);
}

bool Ledger::mayHaveRun(StringRef Pass) const {
  return PassesRun.empty() || is_contained(PassesRun, StringIds.lookup(Pass));
}

ArrayRef<IRLine> Ledger::listingOf(StringId Function) const {
  return rowsWith<IRLine>(Listing, &IRLine::Function, Function);
}

StringRef spelling(Verb V) {
  static constexpr StringRef Names[] = {"create",  "clone", "edit",  "move",
                                        "replace", "erase", "affect"};
  static_assert(std::size(Names) == size_t(Verb::Last) + 1);
  return Names[size_t(V)];
}

StringRef spelling(Phase When) {
  static constexpr StringRef Names[] = {"input",    "mlir",      "optimizer",
                                        "codegen",  "selection", "machine",
                                        "unwatched"};
  static_assert(std::size(Names) == size_t(Phase::Last) + 1);
  return Names[size_t(When)];
}

StringRef spelling(Detail D) {
  static constexpr StringRef Names[] = {
      "",           "out-of-loop",      "into-loop",  "earlier",   "later",
      "speculated", "operands",         "flags",      "alignment", "metadata",
      "fusion",     "neighbour-erased", "other-block"};
  static_assert(std::size(Names) == size_t(Detail::Last) + 1);
  return Names[size_t(D)];
}

} // namespace gestell
