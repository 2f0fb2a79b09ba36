// Folds the copies that unrolling and inlining made of one cause, and builds
// the observation that stands for them all.

#include "Checks.h"
#include "Dataflow.h"
#include "llvm/ADT/IntEqClasses.h"
#include <set>

namespace gestell {

namespace {

/// A file and a line; or, with no file, a loop.
using PlaceKey = std::pair<StringRef, unsigned>;

PlaceKey keyOf(const KernelFacts &Facts, unsigned Index) {
  const Frame *Source = Facts.sourceOf(Index);
  if (Source && Source->Line)
    return {Source->File, Source->Line};
  return {StringRef(), Facts.loopOf(Facts.anchorOf(Index))};
}

/// Sorts items by how much their line runs, and then by how much they do. An
/// item with no line comes after all that have one.
template <typename Range, typename LeaderFn, typename WeightFn>
void sortByBusiestLine(const KernelFacts &Facts, Range &Items, LeaderFn Leader,
                       WeightFn Weight) {
  std::map<PlaceKey, double> Busy;
  for (const auto &Item : Items)
    Busy[keyOf(Facts, Leader(Item))] += Weight(Item);
  using Rank = std::tuple<bool, double, PlaceKey, double, unsigned, size_t>;
  std::vector<Rank> Ranks;
  for (auto [Position, Item] : llvm::enumerate(Items)) {
    unsigned Index = Leader(Item);
    PlaceKey Key = keyOf(Facts, Index);
    Ranks.emplace_back(Key.first.empty(), -Busy[Key], Key, -Facts.weight(Index),
                       Index, Position);
  }
  llvm::sort(Ranks);
  Range Sorted;
  for (const Rank &R : Ranks)
    Sorted.push_back(std::move(Items[std::get<5>(R)]));
  Items = std::move(Sorted);
}

llvm::IntEqClasses joinByPlace(const KernelFacts &Facts, ArrayRef<Group> All) {
  llvm::IntEqClasses Causes(All.size());
  std::map<PlaceKey, unsigned> First;
  for (auto [Position, Members] : llvm::enumerate(All))
    Causes.join(
        Position,
        First.emplace(keyOf(Facts, Members.front()), Position).first->second);
  return Causes;
}

std::vector<Occurrences> split(const KernelFacts &Facts, Occurrences All,
                               llvm::IntEqClasses Causes) {
  Causes.compress();
  std::vector<Occurrences> Folded(Causes.getNumClasses());
  for (auto [Position, Members] : llvm::enumerate(All))
    Folded[Causes[Position]].push_back(std::move(Members));
  for (Occurrences &Cause : Folded)
    sortByBusiestLine(
        Facts, Cause, [](const Group &G) { return G.front(); },
        [&](const Group &G) { return Facts.weight(G.front()) * G.size(); });
  return Folded;
}

/// The place of the nearest instruction that feeds \p Index, or that it feeds.
/// The copy of a parameter has neither, and takes the kernel's first line.
SourceLine placeNear(const KernelFacts &Facts, unsigned Index) {
  SourceLine Place;
  auto Visit = [&](unsigned Other) {
    if (!Place)
      Place = placeOf(Facts, Other);
    return !Place;
  };
  walkBack(Facts, inputsOf(Facts, Index), Visit);
  walkForward(Facts, Index, Visit);
  if (Place)
    return Place;
  for (const Instruction &I : Facts.instructions()) {
    const Frame *Outer = I.frames().empty() ? nullptr : &I.frames().back();
    if (Outer && I.Routine == NoIndex && !Outer->InToolchain &&
        (!Place || Outer->Line < Place.Line))
      Place = {Outer->File, Outer->Line};
  }
  return Place;
}

} // namespace

SourceLine placeOf(const KernelFacts &Facts, unsigned Index) {
  const Frame *Source = Facts.sourceOf(Index);
  // Values that merge at the end of a scope have the line of its brace.
  if (!Source || !Source->Line || Facts.sourceText(Index).trim() == "}")
    return {};
  return {Source->File, Source->Line, Source->Column};
}

std::vector<Occurrences> foldByPlace(const KernelFacts &Facts,
                                     Occurrences All) {
  llvm::IntEqClasses Causes = joinByPlace(Facts, All);
  return split(Facts, std::move(All), std::move(Causes));
}

std::vector<Occurrences> foldByPlaceAndFlow(const KernelFacts &Facts,
                                            Occurrences All, unsigned Hops) {
  llvm::IntEqClasses Causes = joinByPlace(Facts, All);
  DenseMap<unsigned, unsigned> Owner;
  for (auto [Position, Members] : llvm::enumerate(All))
    for (unsigned Index : Members)
      Owner.try_emplace(Index, Position);

  // Each round hands an occurrence's mark one instruction further on.
  std::vector<unsigned> Front = instructionsOf(All);
  for (unsigned Hop = 0; Hop < Hops; ++Hop) {
    std::vector<unsigned> Next;
    for (unsigned Index : Front)
      walkForward(Facts, Index, [&](unsigned User) {
        if (Facts.loopOf(User) != Facts.loopOf(Index) ||
            Facts.instruction(User).accessesMemory())
          return false;
        unsigned Mark = Owner.lookup(Index);
        auto [Entry, IsNew] = Owner.try_emplace(User, Mark);
        if (IsNew)
          Next.push_back(User);
        else if (is_contained(All[Entry->second], User))
          Causes.join(Mark, Entry->second);
        return false;
      });
    Front = std::move(Next);
  }
  return split(Facts, std::move(All), std::move(Causes));
}

void leadWithBusiestLine(const KernelFacts &Facts, Group &Instructions) {
  sortByBusiestLine(
      Facts, Instructions, [](unsigned Index) { return Index; },
      [&](unsigned Index) { return Facts.weight(Index); });
}

std::vector<unsigned> instructionsOf(ArrayRef<Group> Groups) {
  std::vector<unsigned> All;
  for (const Group &Members : Groups)
    llvm::append_range(All, Members);
  llvm::sort(All);
  All.erase(llvm::unique(All), All.end());
  return All;
}

Observation observe(const KernelFacts &Facts, Kind What, Occurrences Groups,
                    Subkind Form) {
  Observation Seen;
  Seen.Form = Form;
  Seen.Groups = std::move(Groups);
  Finding &Found = Seen.Found;
  Found.What = What;
  unsigned Leader = Seen.Groups.front().front();
  if (unsigned Loop = Facts.loopOf(Facts.anchorOf(Leader)); Loop != NoIndex)
    Found.Loop = Loop;
  for (unsigned Index : instructionsOf(Seen.Groups))
    Found.Offsets.push_back(Facts.instruction(Index).Offset);

  std::set<std::pair<std::string, unsigned>> Named;
  for (const Group &Members : Seen.Groups) {
    // Code that a pass merged has no line, but its neighbours do.
    const auto *Placed = llvm::find_if(
        Members, [&](unsigned Index) { return bool(placeOf(Facts, Index)); });
    if (Placed == Members.end())
      continue;
    SourceLine Place = placeOf(Facts, *Placed);
    if (!Named.emplace(Place.File, Place.Line).second)
      continue;
    if (Found.Source)
      Found.AlsoAt.push_back(std::move(Place));
    else
      Found.Source = std::move(Place);
  }
  if (!Found.Source)
    Found.Source = placeNear(Facts, Leader);
  llvm::sort(Found.AlsoAt, [](const SourceLine &A, const SourceLine &B) {
    return std::tie(A.File, A.Line) < std::tie(B.File, B.Line);
  });
  return Seen;
}

} // namespace gestell
