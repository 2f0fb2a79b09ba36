// A __restrict__ that the source has and the code does not profit from. It
// leaves no mark in the IR, so this reads the source.

#include "Tracers.h"
#include "gestell/Analysis/AccessSamples.h"
#include "gestell/Binary/SourceLexer.h"

namespace gestell {

/// The names that are subscripted or dereferenced where an access is written:
/// first at its column, if it has one.
static SmallVector<StringRef, 2> pointersOf(const KernelFacts &Facts,
                                            unsigned Access) {
  StringRef Line = Facts.sourceText(Access);
  const Frame *Place = Facts.sourceOf(Access);
  bool IsLoad = Facts.instruction(Access).isLoad();
  // A store has the column of its assignment.
  if (Place && Place->Column)
    Line = IsLoad ? Line.substr(Place->Column - 1)
                  : Line.take_front(Place->Column);
  Tokens Words = takeLine(Line);
  SmallVector<StringRef, 2> Names;
  for (size_t At = 0; At != Words.size(); ++At) {
    bool IsRead = At == 1 && Words[0] == "*";
    if (isIdentifier(Words[At]) &&
        (IsRead || (At + 1 != Words.size() && Words[At + 1] == "[")))
      Names.push_back(Words[At]);
  }
  if (Place && Place->Column && !Names.empty())
    Names.truncate(1);
  return Names;
}

/// Whether the last declaration of \p Name with __restrict__ before a line is
/// that of a parameter; nothing if a later one lacks it, or if there is none.
static std::optional<bool> restrictIsOnParameter(StringRef Text, StringRef Name,
                                                 StringRef UseLine) {
  std::optional<bool> OnParameter;
  SmallVector<StringRef, 8> Open;
  StringRef Previous, BeforeThat;
  while (!Text.empty() && Text.begin() < UseLine.end())
    for (StringRef Token : takeLine(Text)) {
      if (nestingOf(Token) > 0)
        Open.push_back(Token);
      else if (nestingOf(Token) < 0 && !Open.empty())
        Open.pop_back();
      bool InParameters = !Open.empty() && Open.back() == "(";
      if (Token == Name && Previous.starts_with("__restrict"))
        OnParameter = InParameters;
      // Only the parameters of a function are in brackets at the top level.
      else if (Token == Name && Previous == "*" && InParameters &&
               Open.size() == 1 && isIdentifier(BeforeThat))
        OnParameter.reset();
      BeforeThat = std::exchange(Previous, Token);
    }
  return OnParameter;
}

std::optional<Suspect> lostRestrict(const TraceContext &T,
                                    ArrayRef<unsigned> Accesses) {
  if (!T.isWatched() || !T.Facts.sources())
    return std::nullopt;
  llvm::SmallDenseSet<StringRef, 4> Asked;
  for (unsigned Access : Accesses) {
    const Frame *Place = T.Facts.sourceOf(Access);
    std::optional<StringRef> Text =
        Place ? T.Facts.sources()->text(Place->File) : std::nullopt;
    if (!Text || !Text->contains("__restrict"))
      continue;
    for (StringRef Name : pointersOf(T.Facts, Access)) {
      if (!Asked.insert(Name).second)
        continue;
      std::optional<bool> OnParameter =
          restrictIsOnParameter(*Text, Name, T.Facts.sourceText(Access));
      if (OnParameter == false)
        return blameFrontEnd(reason::RestrictIgnored(Name))
            .advising(advice::RestrictParameters());
      if (OnParameter && T.Facts.instruction(Access).isLoad() &&
          samplesOf(T.Facts).readsUnwritten(Access))
        return blameMissed(T, "nvptx-tag-invariant-loads",
                           reason::NotMarkedReadOnly(Name),
                           Confidence::Inferred)
            .advising(advice::RestrictParameters());
    }
  }
  return std::nullopt;
}

} // namespace gestell
