// Compares the instructions of two kernels, whatever their registers and order.

#include "Operations.h"
#include "gestell/Compare/Inventory.h"
#include "gestell/Compare/Subsequence.h"

namespace gestell {

/// ptxas spells a move for whichever pipe is free.
static StringRef operationName(const InstructionReport &I) {
  return I.Job == Role::Move ? "MOV" : StringRef(I.Opcode);
}

static bool isFiller(const InstructionReport &I) {
  return isPadding(I) || I.Job == Role::Nothing;
}

static std::string operationKey(const InstructionReport &I) {
  return operationName(I).str() + " " + I.Literals;
}

/// An operation that enters a loop, or an access that takes other addresses,
/// has changed by more than its order or its registers.
static std::vector<unsigned> sortedOperations(const KernelReport &K,
                                              bool InLoops, bool WithCosts,
                                              Symbols &Numbers) {
  std::vector<unsigned> Operations;
  for (const InstructionReport &I : K.Instructions) {
    if (isFiller(I))
      continue;
    std::string Key = operationKey(I);
    if (InLoops && I.Loop)
      Key += " in a loop";
    if (WithCosts && I.Access && I.Access->Actual > I.Access->Ideal)
      Key += " at " + std::to_string(*I.Access->Actual);
    Operations.push_back(Numbers[Key]);
  }
  llvm::sort(Operations);
  return Operations;
}

Verdict compareCode(const KernelReport &Old, const KernelReport &New) {
  bool Analysed = Old.NotAnalysed.empty() && New.NotAnalysed.empty();
  bool WithCosts = Analysed && sameLaunch(Old, New);
  Symbols Numbers;
  bool Same = !Old.Instructions.empty() &&
              sortedOperations(Old, Analysed, WithCosts, Numbers) ==
                  sortedOperations(New, Analysed, WithCosts, Numbers);
  return Same ? Verdict::SchedulingOnly : Verdict::Different;
}

std::vector<OpcodeDiff> compareOpcodes(const KernelReport &Old,
                                       const KernelReport &New) {
  llvm::StringMap<std::pair<unsigned, unsigned>> Counts;
  for (const InstructionReport &I : Old.Instructions)
    Counts[operationName(I)].first += !isFiller(I);
  for (const InstructionReport &I : New.Instructions)
    Counts[operationName(I)].second += !isFiller(I);
  std::vector<OpcodeDiff> Changed;
  for (const auto &[Name, Count] : Counts)
    if (Count.first != Count.second)
      Changed.push_back({Name.str(), Count.first, Count.second});
  auto Gap = [](const OpcodeDiff &D) {
    return std::max(D.Old, D.New) - std::min(D.Old, D.New);
  };
  llvm::sort(Changed, [&](const OpcodeDiff &A, const OpcodeDiff &B) {
    return Gap(A) != Gap(B) ? Gap(A) > Gap(B) : A.Opcode < B.Opcode;
  });
  return Changed;
}

namespace {

/// A kernel's instructions without padding.
struct OperationSequence {
  OperationSequence(const KernelReport &K, Symbols &Numbers) {
    for (auto [Index, I] : llvm::enumerate(K.Instructions))
      if (!isPadding(I)) {
        Indices.push_back(Index);
        Operations.push_back(Numbers[operationKey(I)]);
      }
  }

  std::vector<unsigned> Indices;
  std::vector<unsigned> Operations;
};

} // namespace

std::vector<AlignedRow> alignInstructions(const KernelReport &Old,
                                          const KernelReport &New) {
  Symbols Numbers;
  OperationSequence Before(Old, Numbers), After(New, Numbers);
  std::vector<unsigned> Partners =
      commonSubsequence(Before.Operations, After.Operations);

  // Of each operation, as many moved as both sides have left over.
  std::vector<unsigned> OldSpare(Numbers.size()), NewSpare(Numbers.size());
  for (unsigned Operation : After.Operations)
    ++NewSpare[Operation];
  for (auto [Operation, Partner] : llvm::zip(Before.Operations, Partners))
    Partner == NoIndex ? ++OldSpare[Operation] : --NewSpare[Operation];
  auto Take = [](unsigned &Spare) { return Spare != 0 && Spare-- != 0; };

  std::vector<AlignedRow> Rows;
  unsigned Next = 0;
  auto AddNewUpTo = [&](size_t End) {
    for (; Next != End; ++Next)
      Rows.push_back({NoIndex, After.Indices[Next],
                      Take(OldSpare[After.Operations[Next]])});
  };
  for (auto [At, Partner] : llvm::enumerate(Partners)) {
    if (Partner == NoIndex) {
      Rows.push_back(
          {Before.Indices[At], NoIndex, Take(NewSpare[Before.Operations[At]])});
      continue;
    }
    AddNewUpTo(Partner);
    Rows.push_back({Before.Indices[At], After.Indices[Next++]});
  }
  AddNewUpTo(After.Indices.size());
  return Rows;
}

} // namespace gestell
