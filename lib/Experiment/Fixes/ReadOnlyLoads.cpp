// Lets loads pass stores: by __restrict__ where a compiler heeds it, and else
// by __ldg(), which promises that nothing writes to what it reads.

#include "Remedies.h"
#include "gestell/Analysis/AccessSamples.h"
#include "gestell/Cost/Estimate.h"

namespace gestell::fixes {

namespace {

/// What an access goes through: the member `rows` in `job.rows[r].x`, or a
/// variable.
const Syntax *pointerOf(const Syntax &Access) {
  return findNode(&Access, [](const Syntax &N) {
    return (N.is(Form::Name) || N.is(Form::Member)) &&
           N.Is->is(syntax::Type::Sort::Pointer);
  });
}

/// Whether some code of the kernel may write through the same pointer. The
/// sample that was executed may have left that code out.
bool mayBeWritten(const Site &At, const Syntax &Pointer) {
  syntax::Bases Own;
  addBases(Pointer, At.Scope, Own);
  auto IsAlike = [&](const Syntax &Address) {
    syntax::Bases Theirs;
    addBases(Address, At.Scope, Theirs);
    return llvm::any_of(Theirs.Named,
                        [&](auto *V) { return Own.Named.contains(V); }) ||
           llvm::any_of(Theirs.Members, [&](StringRef Name) {
             return Own.Members.count(Name);
           });
  };
  return llvm::any_of(At.Scope, [&](const syntax::Function *F) {
    return findNode(F->Body, [&](const Syntax &N) {
      bool IsHandedOver = N.Parent && N.Parent->is(Form::Call) &&
                          !N.Parent->Callee && N.Parent->Parts[0] != &N &&
                          N.Becomes->is(syntax::Type::Sort::Pointer) &&
                          !N.Becomes->Element->IsConst;
      return ((isAccess(N) && isWritten(N)) || IsHandedOver) && IsAlike(N);
    });
  });
}

Remedy readThroughLdg(const Site &At) {
  Editor Edits(*At.Code);
  std::vector<std::string> Pointers;
  syntax::Bases Origins;
  llvm::SmallDenseSet<const Syntax *, 8> Done;
  for (unsigned Load : At.evidence()) {
    if (!At.placeOf(Load).Column || !At.Facts.instruction(Load).isLoad() ||
        !samplesOf(At.Facts).readsUnwritten(Load))
      continue;
    for (const Syntax *Read : At.accessesOf(Load)) {
      const Syntax *Pointer = pointerOf(*Read);
      if (!Done.insert(Read).second || !Pointer || Read->Is->IsVolatile ||
          Read->In->RunsOnHost || mayBeWritten(At, *Pointer))
        continue;
      Edits.wrap(Read->Text, "__ldg(&", ")");
      addBases(*Pointer, At.Scope, Origins);
      if (std::string Name = StringRef(Pointer->Word).ltrim(".->").str();
          !llvm::is_contained(Pointers, Name))
        Pointers.push_back(std::move(Name));
    }
  }
  Remedy R{edit::ReadOnlyLoads(Pointers),
           Edits.take(),
           {},
           {reason::RestrictNotStated()}};
  // The pointer may be to shared memory in another call.
  if (llvm::any_of(Origins.Named, [](auto *V) { return V->IsShared; }))
    return {};
  Message Obstacle = sharedBuffer(At, Origins.Named.getArrayRef());
  return Obstacle ? R.ruledOut(Obstacle) : R;
}

} // namespace

std::vector<Remedy> freeLoads(const Site &At) {
  // Both would promise something of a device function's callers.
  if (!At.Declared)
    return {};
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
