// address-arithmetic: a hot loop that spends its instructions on where to load
// and store. One or two for each access is the least that a run-time pitch
// allows, and an address that is computed from data is the kernel's own work.

#include "Checks.h"
#include "Dataflow.h"
#include "llvm/ADT/DenseSet.h"

namespace gestell {

namespace {

using InstructionSet = llvm::DenseSet<unsigned>;

bool usesOnlyAsAddress(const KernelFacts &Facts, const Instruction &Access,
                       unsigned Producer) {
  // The index into a local array is a part of what that array costs.
  if (!Access.accessesMemory() || Access.space() == Space::Local)
    return false;
  const Operand *Data = Access.isLoad() ? nullptr : Access.data();
  return !Data ||
         llvm::none_of(
             valuesOf(Facts, Access.index(), *Data), [&](unsigned Value) {
               return is_contained(Facts.defUse().definitions(Value), Producer);
             });
}

/// Removes \p Work from \p Set, and all that \p Neighbours leads to from there.
void removeSpreading(InstructionSet &Set, std::vector<unsigned> Work,
                     function_ref<void(unsigned, Visitor)> Neighbours) {
  for (unsigned Index : Work)
    Set.erase(Index);
  while (!Work.empty()) {
    unsigned Index = Work.back();
    Work.pop_back();
    Neighbours(Index, [&](unsigned Next) {
      if (Set.erase(Next))
        Work.push_back(Next);
      return false;
    });
  }
}

/// The instructions of \p Body whose results end in addresses and nowhere else.
Group addressCode(const KernelFacts &Facts, ArrayRef<unsigned> Body,
                  unsigned Loop) {
  InstructionSet Set;
  for (unsigned Index : Body) {
    const Instruction &I = Facts.instruction(Index);
    if ((I.category() == Category::Integer || I.isMove()) && !I.IsLibrary)
      Set.insert(Index);
  }
  std::vector<unsigned> ServeOthers, LoadData;
  for (unsigned Index : Body) {
    bool Serves = false;
    if (Set.contains(Index))
      walkForward(Facts, Index, [&](unsigned User) {
        Serves |= !Set.contains(User) &&
                  !usesOnlyAsAddress(Facts, Facts.instruction(User), Index);
        return false;
      });
    if (Serves)
      ServeOthers.push_back(Index);
    if (Facts.instruction(Index).accessesMemory() &&
        (Loop == NoIndex || !isInvariant(Facts, addressOf(Facts, Index), Loop)))
      LoadData.push_back(Index);
  }
  removeSpreading(Set, std::move(ServeOthers), [&](unsigned Index, Visitor V) {
    walkBack(Facts, Facts.defUse().reads(Index), V);
  });
  removeSpreading(Set, std::move(LoadData), [&](unsigned Index, Visitor V) {
    walkForward(Facts, Index, V);
  });
  Group Code(Set.begin(), Set.end());
  llvm::sort(Code);
  return Code;
}

/// The accesses that \p Code forms addresses for.
size_t accessesServed(const KernelFacts &Facts, const Group &Code) {
  InstructionSet Served;
  for (unsigned Index : Code)
    walkForward(Facts, Index, [&](unsigned User) {
      if (Facts.instruction(User).accessesMemory())
        Served.insert(User);
      return false;
    });
  return Served.size();
}

void examineAddresses(const KernelFacts &Facts, unsigned Loop,
                      std::vector<Observation> &Out) {
  constexpr unsigned MinInLoop = 6;
  constexpr unsigned MinElsewhere = 24;
  constexpr double MinShareToNote = 0.25;
  constexpr double MinShareToWarn = 0.5;
  constexpr unsigned MinToWarn = 16;
  constexpr unsigned MinForEachAccess = 5;
  std::vector<unsigned> Body = ownInstructions(Facts, Loop);
  Group Code = addressCode(Facts, Body, Loop);
  size_t Count = Code.size();
  if (Count < (Loop == NoIndex ? MinElsewhere : MinInLoop) ||
      Count < MinShareToNote * Body.size() || !isHot(Facts, Code.front()))
    return;
  size_t Accesses = accessesServed(Facts, Code);
  if (Accesses == 0 || Count < Accesses)
    return;
  leadWithBusiestLine(Facts, Code);
  Observation Seen = observe(Facts, Kind::AddressArithmetic, {Code});
  Finding &Found = Seen.Found;
  Found.Message = render(finding::ComputeAddresses(
      Count, Body.size(), eachTrip(Facts, Seen), Accesses));
  Found.Metrics = {{"address_instructions", Count},
                   {"instructions", Body.size()},
                   {"accesses", Accesses}};
  bool Long = Count >= MinForEachAccess * Accesses;
  Seen.Advice = {Long ? advice::StepPointer() : advice::IndexByConstants()};
  // A pointer that is stepped takes two instructions for each access.
  double Kept = std::min(1.0, 2.0 * double(Accesses) / double(Count));
  grade(Facts, Seen,
        evidence(false, Loop != NoIndex && Long && Count >= MinToWarn &&
                            Count >= MinShareToWarn * Body.size() &&
                            !isGridStride(Facts, Loop) &&
                            isSubstantial(Facts, Seen, MinShareToNote)),
        WhatIf().scale(Code, Kept));
  Out.push_back(std::move(Seen));
}

} // namespace

void checkAddressArithmetic(const KernelFacts &Facts,
                            std::vector<Observation> &Out) {
  for (unsigned Loop : mainLoops(Facts))
    examineAddresses(Facts, Loop, Out);
  examineAddresses(Facts, NoIndex, Out);
}

} // namespace gestell
