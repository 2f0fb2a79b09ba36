// A __restrict__ that the source has and the code does not profit from. It
// leaves no mark in the IR, so this asks the source.

#include "Tracers.h"
#include "gestell/Analysis/AccessSamples.h"
#include "gestell/Source/Expressions.h"

namespace gestell {

/// The restricted pointer that \p Access goes through, or null.
static const syntax::Node *restrictedPointerOf(const syntax::Node &Access) {
  const syntax::Node *Pointer = findNode(&Access, [](const syntax::Node &N) {
    return (N.is(syntax::Node::Form::Name) ||
            N.is(syntax::Node::Form::Member)) &&
           N.Is->is(syntax::Type::Sort::Pointer);
  });
  return Pointer && Pointer->Is->IsRestrict ? Pointer : nullptr;
}

std::optional<Suspect> lostRestrict(const TraceContext &T,
                                    ArrayRef<unsigned> Accesses) {
  const syntax::Kernel *Declared =
      T.isWatched() && T.Code ? T.Code->kernel(T.Facts.kernel().Name) : nullptr;
  if (!Declared || !Declared->Definition)
    return std::nullopt;
  Outline::Functions Scope = T.Code->reachedFrom(*Declared->Definition);
  for (unsigned Inst : Accesses) {
    const Frame *At = T.Facts.sourceOf(Inst);
    if (!At)
      continue;
    SourceLine Place{At->File, At->Line, At->Column};
    bool IsLoad = T.Facts.instruction(Inst).isLoad();
    for (const syntax::Node *Statement : T.Code->statementsAt(Scope, Place))
      for (const syntax::Node *Access :
           accessesIn(*Statement, !IsLoad, Place)) {
        const syntax::Node *Pointer = restrictedPointerOf(*Access);
        if (!Pointer)
          continue;
        StringRef Name = StringRef(Pointer->Word).ltrim(".->");
        if (!Pointer->Names || !Pointer->Names->IsParameter)
          return blameFrontEnd(reason::RestrictIgnored(Name))
              .advising(advice::RestrictParameters());
        if (IsLoad && samplesOf(T.Facts).readsUnwritten(Inst))
          return blameMissed(T, "nvptx-tag-invariant-loads",
                             reason::NotMarkedReadOnly(Name),
                             Confidence::Inferred)
              .advising(advice::RestrictParameters());
      }
  }
  return std::nullopt;
}

} // namespace gestell
