// __forceinline__ on the functions that a kernel calls.

#include "Remedies.h"

namespace gestell::fixes {

/// The functions, mangled, whose calls make the finding.
static llvm::SmallSetVector<StringRef, 4> calleesOf(const Site &At) {
  llvm::SmallSetVector<StringRef, 4> Callees;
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

static constexpr const char *AlwaysInline = "__attribute__((always_inline))";

static void forceInline(const Outline &Code, const syntax::Function &F,
                        Editor &Edits) {
  for (const syntax::Head &H : F.Heads) {
    // __forceinline__ says `inline` too, which nvcc refuses twice, and a host
    // compiler does not know it.
    std::string Words = H.Inline       ? AlwaysInline
                        : F.RunsOnHost ? text("inline {0}", AlwaysInline)
                                       : "__forceinline__";
    if (Code.textOf(H.NoInline).trim('_') == "noinline" &&
        Code.textOf({H.NoInline.File, H.Start.Begin, H.NoInline.Begin})
            .rtrim()
            .ends_with("("))
      Edits.replace(H.NoInline, "always_inline");
    else if (H.NoInline)
      Edits.replace(H.NoInline, Words);
    else if (H.Defines && H.Inline && !F.RunsOnHost)
      Edits.replace(H.Inline, "__forceinline__");
    else if (H.Defines)
      Edits.before(H.Start, Words + " ");
  }
}

Remedy forceInlining(const Site &At) {
  Editor Edits(*At.Code);
  std::vector<std::string> Named;
  std::vector<Message> Done;
  bool AllForbidden = true, AllInline = true;
  for (StringRef Symbol : calleesOf(At)) {
    const syntax::Function *F = At.Code->function(Symbol);
    if (!F || F->IsAlwaysInline || llvm::is_contained(Named, F->Name))
      continue;
    AllForbidden &= F->IsNeverInline;
    if (F->IsLambda) {
      const syntax::Range &Close = F->Heads.front().Close;
      Edits.after(Close, Twine(" ") + AlwaysInline);
      if (Message Own = edit::AlwaysInline(At.Code->placeOf(Close));
          !llvm::is_contained(Done, Own))
        Done.push_back(std::move(Own));
      continue;
    }
    forceInline(*At.Code, *F, Edits);
    Named.push_back(F->Name);
    AllInline &= F->IsInline;
  }
  if (!Named.empty())
    Done.insert(Done.begin(), AllInline ? edit::ForceInlineLocal(Named)
                                        : edit::ForceInline(Named));
  Remedy R{Done.size() == 1 ? Done.front() : edit::All(Done),
           Edits.take(),
           {&advice::Inline, &advice::InlineCallee, &advice::InlineForFrame,
            &advice::AllowInlining, &advice::InlineLambda}};
  if (AllForbidden)
    R.Shows = {reason::InliningForbidden(Named)};
  return R;
}

} // namespace gestell::fixes
