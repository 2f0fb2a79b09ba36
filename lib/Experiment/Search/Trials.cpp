// Keeps each distinct code of a kernel once, with its estimate.

#include "Trials.h"
#include "../Judge.h"
#include "Choice.h"
#include "gestell/Correlate/PassRoles.h"
#include "gestell/Cost/Gpu.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell::search {

Trials::Trials(KernelReplays &Of) : Of(Of) {
  const KernelFacts &Facts = *original().Facts;
  const Estimate &Cost = estimateOf(Facts);
  Code &Own = Codes.emplace_back();
  Own.Sha256 = Facts.kernel().codeSha256();
  Own.Microseconds = {Cost.microseconds()};
  Own.Unsure = Cost.isUnsure();
  Launches = {&Cost.launch()};
  if (!Cost.launch().isGridAssumed())
    return;
  Launch Small = Facts.launch();
  Small.Grid = {Cost.gpu().Multiprocessors, 1, 1};
  Small.GridFrom = LaunchSource::Option;
  OnSmallGrid.emplace(Facts.kernel(), Small, Facts.ptx(), Facts.sources());
  const Estimate &Idle = estimateOf(*OnSmallGrid);
  Own.Microseconds[size_t(Grid::Small)] = Idle.microseconds();
  Launches.push_back(&Idle.launch());
}

const KernelFacts *Trials::factsOn(Grid Size) const {
  if (Size == Grid::Given)
    return original().Facts.get();
  return OnSmallGrid ? &*OnSmallGrid : nullptr;
}

Unrolling Trials::ownLoops() const {
  // The original's ledger has the loops of the other kernels too.
  const Replay *Alone = Of.baseline();
  return Unrolling(Alone && Alone->History ? &*Alone->History : nullptr);
}

const Trial *Trials::find(const Variant &Changes) const {
  auto Found = llvm::find_if(Done, [Key = Changes.key()](const Trial &T) {
    return T.Changes.key() == Key;
  });
  return Found == Done.end() ? nullptr : &*Found;
}

double Trials::speedup(const Trial &T, Grid Size) const {
  return T.Gave->on(Size) > 0 ? own().on(Size) / T.Gave->on(Size) : 0;
}

std::vector<Variant> Trials::admit(ArrayRef<Variant> Wanted, unsigned Most) {
  std::vector<Variant> New;
  for (const Variant &Changes : Wanted) {
    std::string Key = Changes.key();
    if (Changes.empty() || Admitted.count(Key))
      continue;
    if (Admitted.size() >= Most) {
      Refused.insert(Key);
      continue;
    }
    Refused.erase(Key);
    Admitted.insert(Key);
    New.push_back(Changes);
  }
  return New;
}

Code *Trials::record(const Variant &Changes, Replay &Result) {
  Message Problem = Result.Problem;
  if (!Problem)
    Problem = lostWork(*original().Code, Result.Code);
  if (Problem) {
    Failures.push_back(
        {render(Changes.describe()), render(Problem), Result.Transient});
    return nullptr;
  }
  std::string Hash = Result.Code.codeSha256();
  auto Known =
      llvm::find_if(Codes, [&](const Code &C) { return C.Sha256 == Hash; });
  bool IsNew = Known == Codes.end();
  Code &Gave = IsNew ? Codes.emplace_back() : *Known;
  Done.push_back({Changes, &Gave, Unrolling(Result.Made.Log)});
  if (!IsNew)
    return nullptr;
  Gave = {Hash, Result.Code.Name, Result.Code.Registers};
  Gave.Compiled = &Result;
  return &Gave;
}

void Trials::estimate(Code &New) const {
  Replay &R = *New.Compiled;
  if (!R.wasTraced())
    placeInstructions(R.Code, R.Made);
  auto IsGeneric = [](const Instruction &I) {
    return I.accessesMemory() && I.space() == Space::Generic;
  };
  New.HidesSpaces = llvm::any_of(R.Code.Instructions, IsGeneric) &&
                    llvm::none_of(original().Code->Instructions, IsGeneric);
  for (auto [Index, Shape] : llvm::enumerate(Launches)) {
    KernelFacts Facts(R.Code, *Shape, R.Made.Ptx, R.Made.Sources);
    New.Microseconds[Index] = estimateOf(Facts).microseconds();
    if (Grid(Index) == Grid::Given)
      New.Unsure = estimateOf(Facts).isUnsure();
  }
}

void Trials::releaseSlower() {
  for (const Trial &T : llvm::drop_begin(Done, Released))
    if (std::max(speedup(T), speedup(T, Grid::Small)) < TellingSpeedup)
      Of.forget(T.Changes);
  Released = Done.size();
  for (Code &C : Codes)
    C.Compiled = nullptr;
}

unsigned breadthOf(const Variant &Changes) {
  unsigned Sum = 0;
  for (const Override &C : Changes.changes()) {
    Sum += unsigned(C.Type->Reach);
    // All that follows such a pass sees other code without it.
    if (C.is(change::SkipPass) && roleOf(C.Name) != PassRole::Transform)
      Sum += 2;
  }
  return Sum;
}

double toDigits(double Value, unsigned Digits) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  llvm::write_double(OS, Value, llvm::FloatStyle::Exponent, Digits - 1);
  llvm::to_float(Text, Value);
  return Value;
}

VariantReport &listCode(TracedKernel &Of, const std::string &Sha256,
                        const Message &Change) {
  std::string Words = render(Change);
  for (VariantReport &Known : Of.Variants)
    if (Known.CodeSha256 == Sha256) {
      if (Known.Change != Words && !llvm::is_contained(Known.Alike, Words))
        Known.Alike.push_back(std::move(Words));
      return Known;
    }
  VariantReport &New = Of.Variants.emplace_back();
  New.Change = std::move(Words);
  New.CodeSha256 = Sha256;
  New.Caveat = renderCaveat(Change);
  return New;
}

void describeCost(double Microseconds, bool Unsure,
                  std::optional<unsigned> Registers, VariantReport &Into) {
  if (Microseconds > 0)
    Into.Estimated = toDigits(Microseconds, 4);
  Into.Unsure = Unsure;
  Into.Registers = Registers;
}

void Trials::describe() const {
  TracedKernel &K = original();
  SearchReport &Account = K.Search.emplace();
  Account = {unsigned(Admitted.size()), unsigned(Refused.size()), {}, Failures};
  auto Sorted = llvm::to_vector(llvm::make_pointer_range(Done));
  llvm::stable_sort(Sorted, [](const Trial *A, const Trial *B) {
    return breadthOf(A->Changes) < breadthOf(B->Changes);
  });
  // A fix that gave one of these codes is listed under the search's change.
  std::vector<VariantReport> Fixes = std::exchange(K.Variants, {});
  for (const Trial *T : Sorted) {
    const Override &First = T->Changes.changes().front();
    bool SkipsOnePass =
        T->Changes.changes().size() == 1 && !T->Changes.skippedPasses().empty();
    if (T->Gave == &own()) {
      if (SkipsOnePass)
        Account.IdlePasses.push_back(First.Name);
      continue;
    }
    VariantReport &Entry = listCode(K, T->Gave->Sha256, T->Changes.describe());
    if (SkipsOnePass)
      Entry.SkippedPasses.push_back(First.Name);
    if (!Entry.Alike.empty())
      continue;
    Entry.Where = First.Type->Where;
    Entry.Pass = First.pass();
    Entry.Changes = T->Changes.changes().size();
    Entry.ByNvcc = T->Changes.has(change::Nvcc);
    Entry.Symbol = T->Gave->Symbol == K.Code->Name ? "" : T->Gave->Symbol;
    describeCost(T->Gave->on(Grid::Given), T->Gave->Unsure, T->Gave->Registers,
                 Entry);
  }
  for (VariantReport &Fix : Fixes) {
    auto Same = llvm::find_if(K.Variants, [&](const VariantReport &V) {
      return V.CodeSha256 == Fix.CodeSha256;
    });
    if (Same == K.Variants.end())
      K.Variants.push_back(std::move(Fix));
    else
      Same->Alike.push_back(std::move(Fix.Change));
  }
  llvm::sort(Account.IdlePasses);
}

} // namespace gestell::search
