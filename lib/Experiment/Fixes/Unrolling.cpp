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
      : Code(At.Code), Loop(Code->loopAt(At.Scope, Place)),
        Pragma(Loop && Loop->Parent->is(Form::Unroll) ? Loop->Parent
                                                      : nullptr) {}

  explicit operator bool() const { return Loop != nullptr; }
  SourceLine place() const { return Code->placeOf(*Loop); }
  /// What its pragma asks for; 0 if it gives no number.
  unsigned count() const { return Pragma ? Pragma->Value.value_or(0) : 0; }
  bool hasPragma() const { return Pragma != nullptr; }
  const Outline &code() const { return *Code; }

  /// Gives it the pragma \p Words, in place of its own.
  void rewrite(const std::string &Words, Editor &Edits) const {
    std::string Directive = "#pragma " + Words;
    std::string Operator = "_Pragma(\"" + Words + "\")";
    if (Pragma)
      Edits.replace(Pragma->Text, Code->textOf(Pragma->Text).starts_with("#")
                                      ? Directive
                                      : Operator);
    else if (Edits.startsLine(Loop->Text))
      Edits.lineBefore(Loop->Text, Directive);
    else
      Edits.before(Loop->Text, Operator + " ");
  }

private:
  const Outline *Code;
  const Syntax *Loop, *Pragma;
};

/// \p Count 0 unrolls in full.
Remedy pragmaOn(ArrayRef<LoopStatement> Loops, unsigned Count,
                std::vector<const Wording *> Follows) {
  if (Loops.empty())
    return {};
  std::string Words = Count ? text("unroll {0}", Count) : "unroll";
  Editor Edits(Loops.front().code());
  std::vector<SourceLine> Places;
  for (const LoopStatement &L : Loops) {
    if (!L || (L.hasPragma() && L.count() == Count))
      continue;
    L.rewrite(Words, Edits);
    Places.push_back(L.place());
  }
  return {edit::UnrollPragma(Words, Places),
          Edits.take(),
          std::move(Follows),
          {},
          /*AlreadyThere=*/Places.empty() &&
              llvm::any_of(
                  Loops, [](const LoopStatement &L) { return L.hasPragma(); })};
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
