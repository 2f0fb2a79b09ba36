// Runs every check, keeps one finding for each cause, and ranks them.

#include "Checks.h"
#include "gestell/Analysis/Lanes.h"
#include "gestell/Report/Kinds.h"
#include "llvm/ADT/BitVector.h"

namespace gestell {

namespace {

/// Narrow accesses explain the gaps between their lanes only if the wide access
/// would leave none.
bool explains(const KernelFacts &Facts, const Observation &Cause,
              Kind Symptom) {
  if (Cause.Found.What != Kind::NarrowAccess ||
      !hasTrait(Symptom, trait::AccessPattern))
    return true;
  const AccessPattern *Lanes = Facts.lanes().access(Cause.Groups[0][0]);
  return Lanes &&
         double(Lanes->usualStride()) <= Cause.Found.Metrics.at("wide_bytes");
}

/// Drops each finding that lies mostly on the instructions of its cause, unless
/// that would lose a warning for a note.
void dropSymptoms(const KernelFacts &Facts, std::vector<Observation> &All) {
  std::map<std::pair<Kind, Severity>, llvm::BitVector> Explained;
  for (const Observation &Cause : All)
    for (Kind Symptom : infoOf(Cause.Found.What).Symptoms)
      for (Severity Level : {Severity::Note, Cause.Found.Level}) {
        if (!explains(Facts, Cause, Symptom))
          continue;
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

std::vector<Observation> runChecks(const KernelFacts &Facts) {
  std::vector<Observation> All;
  if (Facts.instructions().empty() ||
      !Facts.kernel().whyNotAnalysable().empty())
    return All;
#define KIND(Id, ...) check##Id(Facts, All);
#include "gestell/Report/Kinds.def"
  gradeCopies(Facts, All);
  dropSymptoms(Facts, All);
  llvm::stable_sort(All, [](const Observation &A, const Observation &B) {
    return std::tie(A.Found.Level, A.Found.Cost) >
           std::tie(B.Found.Level, B.Found.Cost);
  });
  return All;
}

} // namespace gestell
