// generic-access: a load or store that finds out at run time whether its
// address is in global, shared or local memory. It needs a 64-bit address, is
// slower than LDS, and cannot use the read-only cache.

#include "Checks.h"
#include "Dataflow.h"

namespace gestell {

namespace {

/// Where a pointer comes from, most telling last.
enum class Pointee : uint8_t { Unknown, Loaded, Shared, OtherBlock };

/// Whether \p I reads the base of shared memory in the generic space.
bool readsSharedWindow(const KernelFacts &Facts, const Instruction &I) {
  constexpr int64_t WindowOffset = 0x18;
  return llvm::any_of(I.sources(), [&](const Operand &Op) {
    if (Op.Kind == OperandKind::Special)
      return Op.Text.starts_with("SR_SWIN");
    return Op.isConstant() && Op.Bank == 0 && !Op.Base.isVariable() &&
           (Op.Value & ~int64_t(4)) == WindowOffset &&
           Facts.kernel().Target.Number < 90;
  });
}

/// Whether \p I is what ptxas makes of `mapa`: it puts the rank of a block, and
/// not this one's own, in the top byte of an address in shared memory.
bool mapsToOtherBlock(const KernelFacts &Facts, const Instruction &I) {
  constexpr int64_t TopByteOfFirst = 0x654;
  ArrayRef<Operand> In = I.sources();
  if (!I.isAny({"PRMT", "UPRMT"}) || In.size() != 3 || !In[1].isImmediate() ||
      In[1].Value != TopByteOfFirst || !In[0].isRegister() ||
      Facts.kernel().Target.Number < 90)
    return false;
  unsigned Rank = Facts.defUse().uniqueDefinition(I.index(), In[0].Base);
  return Rank == NoIndex || !Facts.instruction(Rank).Text.contains("CgaCtaId");
}

Pointee pointeeOf(const KernelFacts &Facts, unsigned Access) {
  constexpr unsigned PointerBytes = 8;
  Pointee Found = Pointee::Unknown;
  walkBack(Facts, addressOf(Facts, Access), [&](unsigned Index) {
    const Instruction &I = Facts.instruction(Index);
    if (mapsToOtherBlock(Facts, I))
      Found = Pointee::OtherBlock;
    else if (readsSharedWindow(Facts, I))
      Found = std::max(Found, Pointee::Shared);
    else if (I.accessesMemory() && I.accessBytes() >= PointerBytes &&
             I.space() != Space::Local)
      Found = std::max(Found, Pointee::Loaded);
    return !I.accessesMemory();
  });
  return Found;
}

void describe(const KernelFacts &Facts, Observation &Seen, Pointee From) {
  unsigned Count = countPerTrip(Facts, Seen);
  const Instruction &First = Facts.instruction(Seen.Groups.front().front());
  Seen.Found.Message = render(finding::GenericAccesses(
      Count, First.Mnemonic, int(From), eachTrip(Facts, Seen)));
  Seen.Found.Metrics["accesses"] = Seen.Groups.size();
  Seen.Advice = {From == Pointee::Shared ? advice::OneAddressSpace()
                                         : advice::StateAddressSpace()};
}

} // namespace

void checkGenericAccess(const KernelFacts &Facts,
                        std::vector<Observation> &Out) {
  Occurrences All;
  for (const Instruction &I : Facts.instructions())
    if (I.accessesMemory() && I.space() == Space::Generic && !I.IsLibrary &&
        runs(Facts, I.index()))
      All.push_back({I.index()});
  double Total = shareOf(Facts, instructionsOf(All));

  for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
    Observation Seen = observe(Facts, Kind::GenericAccess, std::move(Cause));
    unsigned First = Seen.Groups.front().front();
    Pointee From = pointeeOf(Facts, First);
    // Another block's shared memory has no other kind of access.
    if (From == Pointee::OtherBlock)
      continue;
    describe(Facts, Seen, From);
    // On global memory the lookup is small beside the access itself, so it
    // matters only where such accesses fill a loop.
    constexpr double MinSharedShare = 0.02;
    constexpr double MinOtherShare = 0.15;
    bool Matters = From != Pointee::Loaded && isInHotLoop(Facts, First) &&
                   shareOf(Facts, Seen) >= MinSharedShare &&
                   (From == Pointee::Shared || Total >= MinOtherShare);
    // On an H100, a loop of generic loads from shared memory takes 1.4 times as
    // long.
    constexpr double Kept = 1 / 1.4;
    grade(Facts, Seen, evidence(false, Matters),
          WhatIf().scale(instructionsOf(Seen.Groups), Kept));
    Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
