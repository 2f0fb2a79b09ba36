// Runs every check, keeps one finding for each cause, and ranks them.

#include "Registry.h"
#include "Checks.h"
#include "llvm/ADT/BitVector.h"

namespace gestell {

namespace {

// The slowdowns come from pairs of kernels that differ in one thing, timed on
// an H100 or an H200. Those of expansion and stall are estimates.
constexpr CheckInfo Table[] = {
    {Kind::Spill, checkSpill, Resource::LoadStore, 3.7},
    {Kind::LocalMemory, checkLocalMemory, Resource::Bandwidth, 6.53},
    {Kind::RegisterPressure, checkRegisterPressure, Resource::Overlap, 1.3},
    {Kind::NarrowAccess, checkNarrowAccess, Resource::LoadStore, 3.90},
    {Kind::Uncoalesced, checkUncoalesced, Resource::Bandwidth, 2.46},
    {Kind::BankConflict, checkBankConflict, Resource::LoadStore, 7.55},
    {Kind::GenericAccess, checkGenericAccess, Resource::LoadStore, 1.4},
    {Kind::ByteCopy, checkByteCopy, Resource::Bandwidth, 4},
    {Kind::UnfusedFma, checkUnfusedFma, Resource::Issue, 1.65},
    {Kind::Fp64, checkFp64, Resource::Issue, 10.98},
    {Kind::SlowDiv, checkSlowDiv, Resource::Issue, 2.01},
    {Kind::Expansion, checkExpansion, Resource::Issue, 3},
    {Kind::AddressArithmetic, checkAddressArithmetic, Resource::Issue, 2},
    {Kind::RedundantMove, checkRedundantMove, Resource::Issue, 6},
    {Kind::Divergence, checkDivergence, Resource::Issue, 1.91},
    {Kind::AtomicLoop, checkAtomicLoop, Resource::Bandwidth, 4.6},
    {Kind::Call, checkCall, Resource::Issue, 3},
    {Kind::Tensor, checkTensor, Resource::Issue, 1.2},
    {Kind::Stall, checkStall, Resource::Overlap, 1.1},
};

constexpr Kind AllKinds[] = {
#define KIND(Id, Name, Meaning) Kind::Id,
#include "gestell/Report/Kinds.def"
};

constexpr bool hasOneRowForEachKind() {
  for (size_t Row = 0; Row < std::size(Table); ++Row)
    if (static_cast<size_t>(Table[Row].What) != Row)
      return false;
  return std::size(Table) == std::size(AllKinds);
}
static_assert(hasOneRowForEachKind(), "the table must follow Kinds.def");

/// The kinds that are mere symptoms where they lie on a finding of \p Cause.
SmallVector<Kind, 8> symptomsOf(Kind Cause) {
  switch (Cause) {
  case Kind::ByteCopy:
    return {Kind::NarrowAccess,  Kind::Uncoalesced,       Kind::BankConflict,
            Kind::GenericAccess, Kind::AddressArithmetic, Kind::Stall};
  case Kind::Fp64:
    return {Kind::SlowDiv, Kind::Expansion, Kind::UnfusedFma, Kind::Call,
            Kind::RedundantMove};
  case Kind::SlowDiv:
    return {Kind::Expansion, Kind::AddressArithmetic, Kind::Divergence};
  case Kind::Expansion:
    return {Kind::Divergence, Kind::RedundantMove, Kind::AddressArithmetic};
  case Kind::AtomicLoop:
    return {Kind::GenericAccess, Kind::Divergence, Kind::Stall,
            Kind::Expansion};
  case Kind::Tensor:
    return {Kind::NarrowAccess, Kind::Expansion, Kind::Call};
  default:
    return {};
  }
}

/// Drops each finding that lies mostly on the instructions of its cause, unless
/// that would lose a warning for a note.
void dropSymptoms(const KernelFacts &Facts, std::vector<Observation> &All) {
  std::map<std::pair<Kind, Severity>, llvm::BitVector> Explained;
  for (const Observation &Cause : All)
    for (Kind Symptom : symptomsOf(Cause.Found.What))
      for (Severity Level : {Severity::Note, Cause.Found.Level}) {
        llvm::BitVector &Marks = Explained[{Symptom, Level}];
        Marks.resize(Facts.instructions().size());
        for (uint32_t Offset : Cause.Found.Offsets)
          Marks.set(Offset / InstructionBytes);
      }
  llvm::erase_if(All, [&](const Observation &Seen) {
    auto Marks = Explained.find({Seen.Found.What, Seen.Found.Level});
    if (Marks == Explained.end())
      return false;
    // A branch around the cause, and not within it, is a fault of its own.
    if (Seen.Found.What == Kind::Divergence &&
        !Marks->second.test(Seen.Groups.front().front()))
      return false;
    size_t Shared = llvm::count_if(Seen.Found.Offsets, [&](uint32_t Offset) {
      return Marks->second.test(Offset / InstructionBytes);
    });
    return 2 * Shared >= Seen.Found.Offsets.size();
  });
}

} // namespace

const CheckInfo &infoOf(Kind What) { return Table[static_cast<size_t>(What)]; }

std::vector<Observation> runChecks(const KernelFacts &Facts) {
  std::vector<Observation> All;
  if (Facts.instructions().empty() ||
      !Facts.kernel().whyNotAnalysable().empty())
    return All;
  for (const CheckInfo &Check : Table)
    Check.Run(Facts, All);
  dropSymptoms(Facts, All);
  llvm::stable_sort(All, [](const Observation &A, const Observation &B) {
    return std::tie(A.Found.Level, A.Found.Cost) >
           std::tie(B.Found.Level, B.Found.Cost);
  });
  return All;
}

} // namespace gestell
