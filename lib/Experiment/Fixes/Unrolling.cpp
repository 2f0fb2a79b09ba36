// An unroll pragma on the loop that a finding comes from.

#include "Remedies.h"
#include "gestell/Correlate/PassRoles.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell::fixes {
namespace {

/// A loop statement, and the pragma that it has.
class LoopStatement {
public:
  LoopStatement(const Site &At, const SourceLine &Place)
      : Code(At.open(Place.File)) {
    if (!Code)
      return;
    auto IsKeyword = [&](unsigned Index) {
      return llvm::is_contained({"for", "while", "do"}, (*Code)[Index]);
    };
    // The column is the keyword's, or else that of something in the head.
    for (unsigned Index : Code->onLine(Place.Line).indices())
      if (IsKeyword(Index) &&
          (Keyword == NoIndex ||
           Code->placeOf((*Code)[Index]).Column <= Place.Column))
        Keyword = Index;
    if (Keyword == NoIndex)
      return;
    if (const Tokens *Line = Code->directiveBefore(Keyword);
        Line && Line->size() > 2 && (*Line)[1] == "pragma" &&
        (*Line)[2].ends_with("unroll")) {
      Pragma = StringRef(Line->front().begin(),
                         Line->back().end() - Line->front().begin());
      if ((*Line)[2] == "nounroll")
        Count = 1;
      for (StringRef Word : llvm::drop_begin(*Line, 3))
        llvm::to_integer(Word, Count);
    } else if ((*Code)[Keyword - 1].contains("UNROLL")) {
      Pragma = (*Code)[Keyword - 1];
    }
  }

  explicit operator bool() const { return Keyword != NoIndex; }
  SourceLine place() const { return Code->placeOf((*Code)[Keyword]); }
  /// What its pragma asks for; 0 if it gives no number.
  unsigned count() const { return Count; }
  bool hasPragma() const { return !Pragma.empty(); }

  /// Gives it the pragma \p Words, in place of its own.
  SourceEdit rewrite(const std::string &Words) const {
    if (Pragma.starts_with("#"))
      return Code->replace(Pragma, "#pragma " + Words);
    if (hasPragma())
      return Code->replace(Pragma, "_Pragma(\"" + Words + "\")");
    return Code->startsLine(Keyword)
               ? Code->lineBefore(Keyword, "#pragma " + Words)
               : Code->before(Keyword, "_Pragma(\"" + Words + "\") ");
  }

private:
  const SourceCode *Code;
  unsigned Keyword = NoIndex;
  StringRef Pragma;
  unsigned Count = 0;
};

/// \p Count 0 unrolls in full.
Remedy pragmaOn(ArrayRef<LoopStatement> Loops, unsigned Count,
                std::vector<const Wording *> Follows) {
  std::string Words = Count ? text("unroll {0}", Count) : "unroll";
  Remedy R;
  std::vector<SourceLine> Places;
  for (const LoopStatement &L : Loops) {
    if (!L || (L.hasPragma() && L.count() == Count))
      continue;
    SourceLine Place = L.place();
    if (llvm::any_of(Places, [&](const SourceLine &Done) {
          return std::tie(Done.File, Done.Line, Done.Column) ==
                 std::tie(Place.File, Place.Line, Place.Column);
        }))
      continue;
    Places.push_back(Place);
    R.Edits.push_back(L.rewrite(Words));
  }
  R.What = edit::UnrollPragma(Words, Places);
  R.Follows = std::move(Follows);
  R.AlreadyThere =
      Places.empty() &&
      llvm::any_of(Loops, [](const LoopStatement &L) { return L.hasPragma(); });
  return R;
}

SourceLine placeOfLoop(const Site &At, unsigned Loop) {
  const Frame *Place =
      Loop == NoIndex ? nullptr : At.Facts.loopFacts(Loop).Source;
  return Place ? SourceLine{Place->File, Place->Line, Place->Column}
               : SourceLine();
}

} // namespace

Remedy unrollInFull(const Site &At) {
  std::vector<LoopStatement> Loops;
  for (const Obstacle *Rolled : At.obstacles(Obstacle::Type::RolledLoop))
    Loops.emplace_back(At, Rolled->Where);
  if (const CulpritSearch::Attempt *Proof = At.Subject.proof())
    for (const Override &Forced : Proof->Changes.changes(change::UnrollInFull))
      Loops.emplace_back(At, Forced.Place);
  std::vector<const Wording *> Follows = {&advice::UnrollInFull,
                                          &advice::UnrollIndexing};
  if (At.wasWatched())
    return pragmaOn(Loops, 0, Follows);

  constexpr uint64_t MostTrips = 128;
  for (unsigned Inst : At.evidence())
    for (unsigned Loop = At.Facts.loopOf(Inst);
         Loop != NoIndex &&
         At.Facts.loopFacts(Loop).Trips.value_or(~0U) <= MostTrips;
         Loop = At.Facts.loops()[Loop].Parent)
      Loops.emplace_back(At, placeOfLoop(At, Loop));
  return pragmaOn(Loops, 0, Follows);
}

Remedy unrollLess(const Site &At) {
  bool Divides = At.Found.What == Kind::SlowDiv;
  SourceLine Place;
  if (auto Unrolled = At.obstacles(Obstacle::Type::UnrolledLoop);
      !Unrolled.empty())
    Place = Unrolled.front()->Where;
  else if (At.wasWatched())
    return {};
  else if (Divides)
    // The division that counts a loop's trips has the place of its head.
    Place = At.Found.Source;
  else if (unsigned Loop = At.Found.Loop.value_or(At.Facts.hottestLoop());
           Loop != NoIndex && At.Facts.loopFacts(Loop).Unroll > 1U)
    Place = placeOfLoop(At, Loop);

  LoopStatement L(At, Place);
  constexpr unsigned Shrinkage = 4;
  unsigned Count = L.count() ? std::max(L.count() / Shrinkage, 1U) : 2;
  return pragmaOn(L, Divides ? 1 : Count,
                  {&advice::UnrollLess, &advice::KeepRolled});
}

/// As many as LLVM makes of a short loop.
static constexpr unsigned ForLoads = 8;

Remedy unrollForLoads(const Site &At) {
  unsigned Loop = At.Found.Loop.value_or(NoIndex);
  LoopStatement Statement(At, placeOfLoop(At, Loop));
  if (!Statement || Statement.hasPragma() ||
      At.Facts.loopFacts(Loop).Unroll >= ForLoads)
    return {};
  return pragmaOn(Statement, ForLoads, {});
}

Remedy unrollMore(const Site &At) {
  if (!At.Found.Loop)
    return {};
  if (auto Better = At.Found.Metrics.find("better_copies");
      Better != At.Found.Metrics.end())
    return pragmaOn(LoopStatement(At, placeOfLoop(At, *At.Found.Loop)),
                    unsigned(Better->second), {&advice::UnrollBy});
  if (At.Facts.loopFacts(*At.Found.Loop).Unroll > 1U)
    return {{}, {}, {&advice::UnrollMore}, {}, /*AlreadyThere=*/true};
  // A rotation of two, three or four values comes round in twelve trips.
  constexpr unsigned ForRotations = 12;
  return pragmaOn(LoopStatement(At, placeOfLoop(At, *At.Found.Loop)),
                  At.Found.What == Kind::Stall ? ForLoads : ForRotations,
                  {&advice::UnrollMore, &advice::UnrollRotation});
}

Remedy unrollBy(const Site &At, const SourceLine &Loop, unsigned Count) {
  return pragmaOn(LoopStatement(At, Loop), Count, {});
}

std::vector<Remedy> boundsOrLessUnrolling(const Site &At, Remedy Bounds) {
  std::vector<Remedy> Choices = {std::move(Bounds), unrollLess(At)};
  // Undoing the cause is better than paying for it in occupancy.
  if (unrolls(At.Subject.conclusion().Cause.Pass))
    std::swap(Choices[0], Choices[1]);
  return Choices;
}

} // namespace gestell::fixes
