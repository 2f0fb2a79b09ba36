// Charges stall samples to the instructions that cause them.

#include "Blame.h"
#include <numeric>

namespace gestell::profile {

void accumulate(MeasuredInstruction &Sum, const MeasuredInstruction &More) {
  double Weight = share(More.Executions, Sum.Executions + More.Executions);
  auto Average = [&](std::optional<double> &Old, std::optional<double> New) {
    if (New)
      Old = Old ? *Old + (*New - *Old) * Weight : *New;
  };
  Average(Sum.Actual, More.Actual);
  Average(Sum.Ideal, More.Ideal);
  Average(Sum.Lanes, More.Lanes);
  Sum.Executions += More.Executions;
  Sum.Samples += More.Samples;
  Sum.ExcessSectors += More.ExcessSectors;
  Sum.ExcessWavefronts += More.ExcessWavefronts;
  for (const auto &[Reason, Samples] : More.Stalls)
    Sum.Stalls[Reason] += Samples;
}

uint64_t stalledOn(const MeasuredInstruction &Counts,
                   ArrayRef<const char *> Reasons) {
  uint64_t Samples = 0;
  for (const char *Reason : Reasons)
    if (auto Found = Counts.Stalls.find(Reason); Found != Counts.Stalls.end())
      Samples += Found->second;
  return std::min(Samples, Counts.Samples);
}

Blame::Blame(const KernelReport &K, ArrayRef<ProfiledInstruction> Rows)
    : K(K), Rows(Rows), Charged(Rows.size()) {
  bool Sampled = llvm::any_of(
      Rows, [](const ProfiledInstruction &I) { return I.Counts.Samples; });
  bool UsesL1 = llvm::any_of(
      Rows, [](const ProfiledInstruction &I) { return I.L1Cycles; });
  uint64_t Queued = 0;
  unsigned LastRun = NoIndex;
  for (auto [Index, Row] : llvm::enumerate(Rows)) {
    const MeasuredInstruction &Counts = Row.Counts;
    uint64_t Own = Sampled ? Counts.Samples : Counts.Executions;
    Total += static_cast<double>(Own);
    // A scoreboard stall belongs to the load that has not come back.
    uint64_t Waiting = stalledOn(Counts, {"long_sb", "short_sb"});
    if (charge(indicesOf(K.Instructions[Index].WaitsFor), Waiting))
      Own -= Waiting;
    // A full memory queue stops whoever comes next, not whoever filled it.
    uint64_t Throttled = std::min(Own, stalledOn(Counts, {"mio", "lg"}));
    if (UsesL1) {
      Queued += Throttled;
      Own -= Throttled;
    }
    // A warp that waits on a branch or an exit is sampled on the instruction
    // after it, which may never run.
    if (Counts.Executions)
      LastRun = Index;
    Charged[LastRun == NoIndex ? Index : LastRun] += static_cast<double>(Own);
  }
  std::vector<unsigned> All(Rows.size());
  std::iota(All.begin(), All.end(), 0);
  charge(All, Queued);
  findRoutines();
}

/// Divides \p Samples among \p Causes by their work in L1, or else by their
/// executions. It fails if none of them ran.
bool Blame::charge(ArrayRef<unsigned> Causes, uint64_t Samples) {
  uint64_t Cycles = 0;
  uint64_t Executions = 0;
  for (unsigned Cause : Causes) {
    Cycles += Rows[Cause].L1Cycles;
    Executions += Rows[Cause].Counts.Executions;
  }
  for (unsigned Cause : Causes)
    Charged[Cause] +=
        static_cast<double>(Samples) *
        (Cycles ? share(Rows[Cause].L1Cycles, Cycles)
                : share(Rows[Cause].Counts.Executions, Executions));
  return Cycles || Executions;
}

static bool isLocalCall(const InstructionReport &I) {
  return I.Target && StringRef(I.Opcode).starts_with("CALL");
}

void Blame::findRoutines() {
  for (auto [I, Row] : llvm::zip(K.Instructions, Rows))
    if (isLocalCall(I))
      if (unsigned Start = indexOf(*I.Target); Start != NoIndex)
        Routines[Start].Calls += Row.Counts.Executions;
  unsigned End = Rows.size();
  for (auto &[Start, Called] : llvm::reverse(Routines))
    Called.End = std::exchange(End, Start);
}

unsigned Blame::indexOf(uint32_t Offset) const {
  auto Found =
      llvm::partition_point(K.Instructions, [&](const InstructionReport &I) {
        return I.Offset < Offset;
      });
  if (Found == K.Instructions.end() || Found->Offset != Offset)
    return NoIndex;
  return Found - K.Instructions.begin();
}

std::vector<unsigned> Blame::indicesOf(ArrayRef<uint32_t> Offsets) const {
  std::vector<unsigned> Indices;
  for (uint32_t Offset : Offsets)
    if (unsigned Index = indexOf(Offset); Index != NoIndex)
      Indices.push_back(Index);
  llvm::sort(Indices);
  Indices.erase(llvm::unique(Indices), Indices.end());
  return Indices;
}

double Blame::shareOf(ArrayRef<unsigned> Indices) const {
  double Samples = 0;
  std::map<unsigned, uint64_t> Calls;
  for (unsigned Index : Indices) {
    Samples += Charged[Index];
    if (const InstructionReport &I = K.Instructions[Index]; isLocalCall(I))
      Calls[indexOf(*I.Target)] += Rows[Index].Counts.Executions;
  }
  Calls.erase(NoIndex);
  for (auto [Start, Count] : Calls) {
    const Routine &Called = Routines.at(Start);
    for (unsigned Index = Start; Index < Called.End; ++Index)
      if (!llvm::binary_search(Indices, Index))
        Samples += Charged[Index] * share(Count, Called.Calls);
  }
  return Total > 0 ? std::min(1.0, Samples / Total) : 0;
}

} // namespace gestell::profile
