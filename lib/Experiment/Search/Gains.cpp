// Many variants are faster for one reason. The narrowest stands for them all,
// and another is reported only for what it gains beyond that.

#include "Gains.h"
#include "Choice.h"
#include "gestell/Analysis/Execution.h"
#include "gestell/Correlate/PassRoles.h"
#include "gestell/Wording/Search.h"

namespace gestell::search {

bool isSameCulprit(Stage Where, StringRef Pass, const Override &C) {
  return Where == C.Type->Where &&
         (Pass == C.pass() || (unrolls(Pass) && unrolls(C.pass())));
}

static bool haveOneCulprit(const Override &A, const Override &B) {
  return isSameCulprit(A.Type->Where, A.pass(), B);
}

static bool hasOneCulprit(const Trial &T) {
  return llvm::all_of(T.Changes.changes(), [&](const Override &C) {
    return haveOneCulprit(T.Changes.changes().front(), C);
  });
}

bool overlaps(const Variant &Changes, const Override &C) {
  return llvm::any_of(Changes.changes(), [&](const Override &Made) {
    if (unrollsOneLoop(Made) && unrollsOneLoop(C))
      return isSamePlace(Made.Place, C.Place);
    return haveOneCulprit(Made, C);
  });
}

std::vector<const Trial *> fasterTrials(const Trials &Of, Grid Size) {
  std::vector<const Trial *> Faster;
  for (const Trial &T : Of.all())
    if (Of.speedup(T, Size) >= TellingSpeedup && !T.Gave->HidesSpaces)
      Faster.push_back(&T);
  llvm::stable_sort(Faster, [&](const Trial *A, const Trial *B) {
    return A->Gave->on(Size) < B->Gave->on(Size);
  });
  return Faster;
}

/// A pass that a check already suspects is named before one that nothing else
/// points at.
static unsigned breadthGivenFindings(const Trials &Of, const Trial &T) {
  ArrayRef<Override> Changes = T.Changes.changes();
  const TracedKernel &K = Of.original();
  for (auto [Seen, Known] : llvm::zip_equal(K.Observations, K.Conclusions))
    if (Seen.Found.isWarning() && Known.Cause.Sure != Confidence::Inferred &&
        Changes.size() == 1 && Changes.front().is(change::SkipPass) &&
        Known.Cause.Pass == Changes.front().Name)
      return unsigned(Breadth::Option);
  return breadthOf(T.Changes);
}

static const Trial *chooseAmong(const Trials &Of, Grid Size,
                                function_ref<bool(const Trial &)> Counts) {
  std::vector<const Trial *> All = fasterTrials(Of, Size);
  llvm::erase_if(All, [&](const Trial *T) {
    return T->Changes.has(change::Nvcc) || !Counts(*T);
  });
  std::vector<Contender> Contenders;
  for (const Trial *T : All)
    Contenders.push_back({Of.speedup(*T, Size), breadthGivenFindings(Of, *T)});
  unsigned Chosen = chooseNarrowest(Contenders);
  return Chosen == NoIndex ? nullptr : All[Chosen];
}

const Trial *bestSingleCause(const Trials &Of, Grid Size) {
  return chooseAmong(Of, Size, hasOneCulprit);
}

/// Whether the gain is what made-up data happened to give: only the faster code
/// branches on it, it says how long a loop is that was unrolled otherwise, or
/// it chose the path on which several small gains add up.
static bool isOwedToData(const Trials &Of, const Code &From,
                         const Trial &Faster) {
  if (Faster.Gave->Unsure &&
      (!From.Unsure || (&From == &Of.own() && !hasOneCulprit(Faster))))
    return true;
  const TracedKernel &K = Of.original();
  return llvm::any_of(Faster.Changes.changes(), [&](const Override &C) {
    if (!unrolls(C.pass()) || C.is(change::UnrollInFull))
      return false;
    const Estimate &Cost = estimateOf(*K.Facts);
    for (auto [Index, IsData] :
         llvm::enumerate(K.Facts->execution().TripsAreData))
      if (const Frame *At = K.Facts->loopFacts(Index).Source;
          IsData && (C.Place ? At && At->Line == C.Place.Line
                             : 2 * Cost.microsecondsOfLoop(Index) >=
                                       Cost.microseconds() &&
                                   K.Facts->loops()[Index].Children.empty()))
        return true;
    return false;
  });
}

/// Lanes that lie far apart evict each other's lines, in ways that depend on
/// the order of the code and that the estimate does not see.
static bool isBehindScatteredAccesses(const TracedKernel &K, const Gain &G) {
  double Scattered = 0;
  for (const Observation &Seen : K.Observations)
    if (Seen.Found.What == Kind::Uncoalesced && Seen.Found.isWarning())
      Scattered += Seen.Found.Cost;
  return Scattered > 1 - 1 / G.speedup();
}

/// Nothing if \p Faster gains too little to mention.
static std::optional<Gain> gainOf(const Trials &Of, Grid Size,
                                  const Trial *Faster,
                                  const Trial *Over = nullptr) {
  if (!Faster || Of.speedup(*Faster, Size) == 0)
    return std::nullopt;
  const Code &From = Over ? *Over->Gave : Of.own();
  Gain G{Faster,
         Over,
         {},
         Size,
         From.on(Size),
         Faster->Gave->on(Size),
         From.Unsure || Faster->Gave->Unsure};
  if (isOwedToData(Of, From, *Faster))
    G.Doubt = RestsOnData();
  else if (isBehindScatteredAccesses(Of.original(), G))
    G.Doubt = RestsOnCache();
  std::optional<Severity> Level = severityOf(G.speedup(), bool(G.Doubt));
  if (!Level)
    return std::nullopt;
  G.Level = *Level;
  auto Alone = [&](const Override &C) {
    const Trial *T = Of.find(C);
    return T ? Of.speedup(*T, Size) : 1;
  };
  std::vector<Override> Sorted = Faster->Changes.changes();
  llvm::stable_sort(Sorted, [&](const Override &A, const Override &B) {
    return Alone(A) > Alone(B);
  });
  for (const Override &C : Sorted)
    if (!Over || !Over->Changes.includes(C))
      G.Cause.add(C);
  return G;
}

static bool warns(const std::optional<Gain> &G) {
  return G && G->Level == Severity::Warning;
}

/// The gains of the compiler's own variants.
static std::vector<Gain> ownGains(const Trials &Of, Grid Size) {
  std::optional<Gain> First = gainOf(Of, Size, bestSingleCause(Of, Size));
  if (!First || !warns(First)) {
    std::optional<Gain> Joint = gainOf(
        Of, Size, chooseAmong(Of, Size, [](const Trial &) { return true; }));
    if (warns(Joint) || !First)
      First = Joint;
    return First ? std::vector{*First} : std::vector<Gain>();
  }
  // A second cause may do best beside another cure of the first.
  const Trial *Lead = First->Faster;
  auto FirstPartOf = [&](const Trial &T) {
    Variant Part;
    for (const Override &C : T.Changes.changes())
      if (overlaps(Lead->Changes, C))
        Part.add(C);
    return Of.find(Part);
  };
  const Trial *More = chooseAmong(Of, Size, [&](const Trial &T) {
    const Trial *Part = FirstPartOf(T);
    return Part && Part != &T &&
           isAsGood(Of.speedup(*Part, Size), First->speedup()) &&
           T.Gave->on(Size) * TellingSpeedup <= Lead->Gave->on(Size);
  });
  if (std::optional<Gain> Second =
          gainOf(Of, Size, More, More ? FirstPartOf(*More) : nullptr))
    return {*First, *Second};
  return {*First};
}

std::vector<Gain> chooseGains(const Trials &Of) {
  std::vector<Gain> Gains = ownGains(Of, Grid::Given);
  const Trial *Rival = Of.find(Override{&change::Nvcc});
  if (std::optional<Gain> Theirs = gainOf(Of, Grid::Given, Rival)) {
    bool Explained =
        !Gains.empty() && isHalfOf(Gains.front().speedup(), Theirs->speedup());
    // The cause that explains nvcc's gain speaks for all of that.
    if (Explained && warns(Theirs) && !Gains.front().Doubt)
      Gains.front().Level = Severity::Warning;
    if (!Explained ||
        warns(gainOf(Of, Grid::Given, Rival, Gains.back().Faster)))
      Gains.push_back(*Theirs);
  }
  if (!Of.factsOn(Grid::Small) || llvm::any_of(Gains, warns))
    return Gains;
  // The grid is a guess, so only a large gain is worth even a note.
  std::vector<Gain> IfSmall = ownGains(Of, Grid::Small);
  if (IfSmall.empty() || !warns(IfSmall.front()))
    return Gains;
  IfSmall.front().Level = Severity::Note;
  return {IfSmall.front()};
}

} // namespace gestell::search
