// __forceinline__ on the functions that a kernel calls.

#include "Remedies.h"
#include "gestell/Wording/Phrases.h"

namespace gestell::fixes {

/// The functions, mangled, whose calls make the finding.
static Names calleesOf(const Site &At) {
  Names Callees;
  for (const Obstacle *Callee : At.obstacles(Obstacle::Type::Callee))
    Callees.insert(Callee->Name);
  if (const CulpritSearch::Attempt *Proof = At.Subject.proof())
    for (const Override &Forced : Proof->Changes.changes())
      if (Forced.is(change::Inline))
        Callees.insert(Forced.Name);
  for (const Override &Forced : At.Subject.conclusion().Faster.changes())
    if (Forced.is(change::Inline))
      Callees.insert(Forced.Name);
  if (!Callees.empty() || (At.wasWatched() && At.Seen.Form == Subkind::Plain))
    return Callees;
  const Kernel &K = At.Facts.kernel();
  for (const Instruction &I : K.Instructions)
    if (unsigned Routine = K.routineCalledBy(I);
        Routine != NoIndex && !K.Subroutines[Routine].IsInternal &&
        (At.Found.What != Kind::Call ||
         llvm::is_contained(At.evidence(), I.index())))
      Callees.insert(K.Subroutines[Routine].Name);
  return Callees;
}

/// The tokens of \p Head that forbid inlining, if any do.
static Span noinlineIn(const SourceCode &Code, Span Head) {
  for (unsigned At : Code.outermost(Head)) {
    if (Code[At] == "__noinline__")
      return {At, At + 1};
    Span Attribute{At, Code.inside(At + 1).End + 1};
    constexpr unsigned AloneInBrackets = 6;
    if (Code[At] == "__attribute__" && Attribute.size() == AloneInBrackets &&
        Code[At + 3].trim('_') == "noinline" && Code.isOneLine(Attribute))
      return Attribute;
  }
  return {};
}

/// A lambda takes no __forceinline__, and has no name to find it by.
static Remedy inlineLambda(const Site &At, const SourceLine &Place) {
  const SourceCode *Code = At.open(Place.File);
  if (!Code)
    return {};
  for (unsigned Open : Code->onLine(Place.Line).indices()) {
    if ((*Code)[Open] != "[" || isIdentifier((*Code)[Open - 1]) ||
        (*Code)[Open - 1] == "]" || (*Code)[Open - 1] == ")")
      continue;
    unsigned Parameters = Code->inside(Open).End + 1;
    Parameters += (*Code)[Parameters] == "__device__";
    if ((*Code)[Parameters] == "(")
      return {edit::AlwaysInline(Place),
              {Code->after(Code->inside(Parameters).End,
                           " __attribute__((always_inline))")},
              {&advice::InlineLambda}};
  }
  return {};
}

static Remedy inlineFunctions(const Site &At) {
  Remedy R;
  std::vector<std::string> Changed;
  bool AllForbidden = true;
  for (StringRef Mangled : calleesOf(At)) {
    std::string Name = functionName(Mangled);
    if (llvm::is_contained(Changed, Name))
      continue;
    size_t Before = R.Edits.size();
    bool Forbidden = false;
    for (const SourceCode *Code : At.files())
      for (const Declaration &D : Code->declarations(Name)) {
        unsigned Inline = Code->find(D.Head, {"inline", "__inline__"});
        unsigned Device = Code->find(D.Head, {"__device__"});
        if (Span Word = noinlineIn(*Code, D.Head); Word.size()) {
          Forbidden = true;
          // __forceinline__ says `inline` too, and nvcc refuses it twice.
          R.Edits.push_back(Code->replace(
              Code->textOf(Word), Inline == NoIndex
                                      ? "__forceinline__"
                                      : "__attribute__((always_inline))"));
        } else if (D.Body.size() && Inline != NoIndex) {
          R.Edits.push_back(Code->replace((*Code)[Inline], "__forceinline__"));
        } else if (D.Body.size() && Device != NoIndex &&
                   Code->find(D.Head, {"__forceinline__"}) == NoIndex) {
          R.Edits.push_back(Code->after(Device, " __forceinline__"));
        }
      }
    if (R.Edits.size() == Before)
      continue;
    Changed.push_back(Name);
    AllForbidden &= Forbidden;
  }
  R.What = edit::ForceInline(Changed);
  R.Follows = {&advice::Inline, &advice::InlineCallee, &advice::InlineForFrame,
               &advice::AllowInlining};
  if (AllForbidden)
    R.Shows = {reason::InliningForbidden(Changed)};
  return R;
}

Remedy forceInlining(const Site &At) {
  Remedy All = inlineFunctions(At);
  llvm::SmallDenseSet<std::pair<StringRef, unsigned>> Done;
  for (const Obstacle *Callee : At.obstacles(Obstacle::Type::Callee))
    if (isLambda(Callee->Name) &&
        Done.insert({Callee->Where.File, Callee->Where.Line}).second)
      if (Remedy One = inlineLambda(At, Callee->Where))
        All = All ? All.with(One) : One;
  return All;
}

} // namespace gestell::fixes
