// Adds up sectors or wavefronts, and picks out the accesses that waste them.

#include "Traffic.h"
#include "Alignment.h"
#include "gestell/Analysis/Execution.h"
#include "llvm/ADT/bit.h"

namespace gestell {

namespace {

/// No layout helps atomics on one word, or a wide access whose few lanes are
/// spread over all its phases.
bool hasConflict(const AccessPattern &P) {
  AccessPattern Dense = P;
  for (auto [Lane, Offset] : llvm::enumerate(Dense.Offsets))
    Offset = int64_t(Lane * P.Bytes);
  return P.count().Actual >= 2 * Dense.count().Actual &&
         !(P.Atomic && P.pieces(LineBytes) == 1);
}

/// The lane analysis tries a path for the last, partial item with every lane on
/// it. The execution shows if only one ever is.
bool isLoneLane(const KernelFacts &Facts, const Occurrences &Cause) {
  const Instruction &Leader = Facts.instruction(Cause.front().front());
  const Frame *Line = Facts.sourceOf(Leader.index());
  uint8_t Most = 0;
  for (const Instruction &I : Facts.instructions())
    if (const Frame *Own =
            I.Mnemonic == Leader.Mnemonic ? Facts.sourceOf(I.index()) : nullptr;
        Own && Line && Own->Line == Line->Line && Own->File == Line->File)
      Most = std::max(Most, Facts.execution().MostLanes[I.index()]);
  return Most == 1 && Facts.execution().DataBranches.empty();
}

/// With its neighbours it would be one dense access: that is narrow-access.
bool isPieceOfVector(const AccessPattern &P) {
  uint64_t Stride = P.usualStride();
  return P.SectorUse == 1 && Stride <= WidestAccess &&
         llvm::has_single_bit(Stride);
}

} // namespace

Traffic::Traffic(const KernelFacts &Facts, Space Where)
    : Facts(Facts), Where(Where) {
  unsigned Unit = Where == Space::Shared ? LineBytes : SectorBytes;
  for (const Instruction &I : Facts.instructions()) {
    if (Facts.lanes().isTail(I.index()))
      continue;
    // An access that depends on data is taken at its best.
    if (const AccessPattern *P = patternOf(I.index()))
      Total += Facts.weight(I.index()) * P->WarpShare * P->Actual;
    else if (I.space() == Where)
      Total += Facts.weight(I.index()) * I.accessBytes() * WarpLanes / Unit;
  }
}

const AccessPattern *Traffic::patternOf(unsigned Index) const {
  if (Where == Space::Shared)
    return Facts.lanes().sharedAccess(Index);
  const AccessPattern *P = Facts.lanes().access(Index);
  return P && !P->Shared ? P : nullptr;
}

std::vector<Occurrences> Traffic::wasteful() const {
  Occurrences All;
  for (const Instruction &I : Facts.instructions()) {
    const AccessPattern *P = patternOf(I.index());
    if (P && runs(Facts, I.index()) && P->Actual >= 2 * P->Ideal &&
        (P->Shared ? hasConflict(*P) : !isPieceOfVector(*P)))
      All.push_back({I.index()});
  }
  std::vector<Occurrences> Causes = foldByPlace(Facts, std::move(All));
  llvm::erase_if(Causes, [&](const Occurrences &Cause) {
    return isLoneLane(Facts, Cause);
  });
  for (Occurrences &Cause : Causes)
    llvm::stable_sort(Cause, [&](const Group &A, const Group &B) {
      return waste(A) > waste(B);
    });
  return Causes;
}

double Traffic::waste(ArrayRef<Group> Groups) const {
  double Waste = 0;
  for (const Group &Members : Groups)
    if (unsigned Index = Members.front(); !Facts.lanes().isTail(Index)) {
      const AccessPattern &P = *patternOf(Index);
      Waste += Facts.weight(Index) * P.WarpShare * (P.Actual - P.Ideal);
    }
  return Waste;
}

Message accessNoun(const Instruction &I) {
  return finding::Access(I.isAsyncCopy() ? 3 : I.isAtomic() ? 2 : I.isStore());
}

Message proviso(const AccessPattern &P) {
  return P.Condition.empty() ? Message() : finding::Proviso(P.Condition);
}

} // namespace gestell
