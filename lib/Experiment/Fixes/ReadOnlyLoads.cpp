// Lets loads pass stores: by __restrict__ where a compiler heeds it, and else
// by
// __ldg(), which promises that nothing writes to what it reads.

#include "Remedies.h"
#include "gestell/Analysis/AccessSamples.h"
#include "gestell/Cost/Estimate.h"

namespace gestell::fixes {

namespace {

/// An expression such as `job.rows[r * pitch].x`.
struct ElementRead {
  Span Whole;
  /// The name before the first subscript.
  StringRef Pointer;
};

/// The one in \p Statement that has \p Token outside its subscripts.
std::optional<ElementRead> elementAt(const SourceCode &Code, Span Statement,
                                     unsigned Token) {
  auto IsMemberSign = [](StringRef Sign) {
    return Sign == "." || Sign == "->";
  };
  for (unsigned First : Statement.indices()) {
    if (!isIdentifier(Code[First]) || IsMemberSign(Code[First - 1]) ||
        Code[First - 1] == "::")
      continue;
    ElementRead Read{{First, First + 1}};
    unsigned &End = Read.Whole.End;
    while (Code[End] == "[" || IsMemberSign(Code[End])) {
      if (Code[End] == "[" && Read.Pointer.empty())
        Read.Pointer = Code[End - 1];
      End = Code[End] == "[" ? Code.inside(End).End + 1 : End + 2;
    }
    if (!Read.Pointer.empty() && Code[End] != "(" &&
        llvm::is_contained(Code.outermost(Read.Whole), Token))
      return Read;
  }
  return std::nullopt;
}

/// Whether a statement that writes to memory has \p Pointer where it writes.
/// The sample that was executed may have left that statement out.
bool isWrittenThrough(const Site &At, StringRef Pointer) {
  for (const Instruction &I : At.Facts.instructions()) {
    const Frame *Place =
        I.isStore() || I.isAtomic() ? At.Facts.sourceOf(I.index()) : nullptr;
    const SourceCode *Code = Place ? At.open(Place->File) : nullptr;
    if (!Code)
      continue;
    for (Span Part : Code->statementsAt(Place->Line, Place->Column)) {
      if (I.isStore())
        Part.End = std::min(Part.End, Code->assignmentIn(Part));
      if (Code->find(
              {Part.Begin, std::min(Part.End, Code->find(Part, {"[", ","}))},
              {Pointer}) != NoIndex)
        return true;
    }
  }
  return false;
}

Remedy readThroughLdg(const Site &At) {
  Remedy R;
  Names Pointers;
  std::vector<Passage> Done;
  for (unsigned Load : At.evidence()) {
    const Frame *Place = At.Facts.sourceOf(Load);
    const SourceCode *Code = Place ? At.open(Place->File) : nullptr;
    unsigned Token = Code ? Code->tokenAt(Place->Line, Place->Column) : NoIndex;
    if (Token == NoIndex || !At.Facts.instruction(Load).isLoad() ||
        !samplesOf(At.Facts).readsUnwritten(Load))
      continue;
    std::optional<ElementRead> Read =
        elementAt(*Code, Code->statementAround(Token), Token);
    if (!Read || llvm::is_contained(Done, Passage{Code, Read->Whole}) ||
        isWrittenThrough(At, Read->Pointer))
      continue;
    Done.push_back({Code, Read->Whole});
    Pointers.insert(Read->Pointer);
    R.Edits.push_back(Code->before(Read->Whole.Begin, "__ldg(&"));
    R.Edits.push_back(Code->after(Read->Whole.End - 1, ")"));
  }
  R.What = edit::ReadOnlyLoads(
      std::vector<std::string>(Pointers.begin(), Pointers.end()));
  R.Shows = {reason::RestrictNotStated()};
  return R;
}

} // namespace

std::vector<Remedy> freeLoads(const Site &At) {
  std::vector<Remedy> Choices = {restrictPointers(At), readThroughLdg(At)};
  if (At.Subject.conclusion().Cause.Where != Stage::Source)
    std::swap(Choices[0], Choices[1]);
  // Loads that are free to overlap are of most use where a trip has many.
  const Estimate &Cost = estimateOf(At.Facts);
  if (At.Found.Loop && !Cost.launch().isGridAssumed() &&
      Cost.limit() == Bottleneck::Latency)
    if (Remedy Both =
            (Choices[0] ? Choices[0] : Choices[1]).with(unrollForLoads(At)))
      Choices.insert(Choices.begin(), std::move(Both));
  return Choices;
}

} // namespace gestell::fixes
