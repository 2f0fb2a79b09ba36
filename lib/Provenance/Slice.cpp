// Cuts a ledger down to what some instructions refer to. Most of a compile's
// instructions die and leave no descendant, so a stored ledger is a small part
// of it.

#include "gestell/Provenance/Ledger.h"

using namespace llvm;

namespace gestell {
namespace {

/// Copies entries of the small tables on their first use.
class TableCopier {
public:
  TableCopier(const Ledger &From, Ledger &To)
      : From(From), To(To), Strings(From.stringCount()),
        Places(From.Places.size()), Shapes(From.Shapes.size()) {}

  StringId string(StringId Id) {
    if (Id && !Strings[Id])
      Strings[Id] = To.intern(From.string(Id));
    return Strings[Id];
  }

  PlaceId place(PlaceId Id) {
    SmallVector<PlaceId, 8> Missing;
    for (PlaceId P = Id; P && !Places[P]; P = From.Places[P].InlinedAt)
      Missing.push_back(P);
    for (PlaceId Old : reverse(Missing)) {
      const Place &P = From.Places[Old];
      Place New{string(P.File), string(P.Function), P.Line, P.Column,
                Places[P.InlinedAt]};
      auto [It, IsNew] = Merged.try_emplace(
          {New.File, New.Function, New.Line, New.Column, New.InlinedAt},
          To.Places.size());
      if (IsNew)
        To.Places.push_back(New);
      Places[Old] = It->second;
    }
    return Places[Id];
  }

  ShapeId shape(ShapeId Id) {
    if (Id && !Shapes[Id]) {
      Shape S = From.Shapes[Id];
      S.Opcode = string(S.Opcode);
      S.Type = string(S.Type);
      Shapes[Id] = To.Shapes.size();
      To.Shapes.push_back(S);
    }
    return Shapes[Id];
  }

private:
  const Ledger &From;
  Ledger &To;
  std::vector<uint32_t> Strings, Places, Shapes;
  DenseMap<std::tuple<StringId, StringId, uint32_t, uint32_t, PlaceId>, PlaceId>
      Merged;
};

/// Turns marks into consecutive numbers, which keeps the order of time.
void number(std::vector<uint32_t> &Marks) {
  uint32_t Next = 0;
  Marks[0] = 0;
  for (uint32_t &Mark : Marks)
    if (Mark)
      Mark = ++Next;
}

} // namespace

Ledger Ledger::slice(ArrayRef<NodeId> Roots,
                     std::vector<NodeId> &NewIds) const {
  DenseMap<NodeId, SmallVector<NodeId, 1>> Obstacles;
  for (const Decision &D : Decisions)
    Obstacles[D.Subject].push_back(D.Related);

  NewIds.assign(Nodes.size(), 0);
  std::vector<StepId> NewSteps(Steps.size());
  size_t NodeCount = 1, EventCount = 1;
  std::vector<NodeId> Work(Roots.begin(), Roots.end());
  while (!Work.empty()) {
    NodeId N = Work.back();
    Work.pop_back();
    if (!N || std::exchange(NewIds[N], 1))
      continue;
    ++NodeCount;
    for (EventId E = Nodes[N].Latest; E; E = Events[E].Previous) {
      ++EventCount;
      NewSteps[Events[E].Step] = 1;
      append_range(Work, sources(Events[E]));
    }
    if (auto It = Obstacles.find(N); It != Obstacles.end())
      append_range(Work, It->second);
  }
  number(NewIds);
  number(NewSteps);

  Ledger Result;
  Result.Nodes.reserve(NodeCount);
  Result.Events.reserve(EventCount);
  Result.Listing.reserve(Listing.size());
  TableCopier Copy(*this, Result);
  for (auto [Old, S] : enumerate(Steps))
    if (NewSteps[Old])
      Result.Steps.push_back({Copy.string(S.Pass), S.When, S.Run, S.Unwraps});
  for (StringId Pass : PassesRun)
    Result.PassesRun.push_back(Copy.string(Pass));
  for (RunDigest D : Digests) {
    D.Kernel = Copy.string(D.Kernel);
    D.Pass = Copy.string(D.Pass);
    Result.Digests.push_back(D);
  }
  for (auto [Old, N] : enumerate(Nodes)) {
    if (!NewIds[Old])
      continue;
    NodeId New = Result.addNode(
        {Copy.place(N.Where), Copy.string(N.Function), Copy.string(N.Home)});
    for (const Event *E : events(Old)) {
      SmallVector<NodeId, 4> From;
      for (NodeId Source : sources(*E))
        From.push_back(NewIds[Source]);
      Result.addEvent(New,
                      {NewSteps[E->Step], E->What, E->How, Copy.shape(E->After),
                       Copy.place(E->Loop), Copy.string(E->Text)},
                      From);
    }
  }
  for (const Decision &D : Decisions)
    if (!D.Subject || NewIds[D.Subject])
      Result.Decisions.push_back({NewIds[D.Subject], D.Why, NewIds[D.Related],
                                  Copy.place(D.Where), D.Value, D.Limit,
                                  Copy.string(D.Name)});
  for (const IRLine &Line : Listing)
    Result.Listing.push_back(
        {Copy.string(Line.Function), NewIds[Line.Node], Line.Text});
  return Result;
}

} // namespace gestell
