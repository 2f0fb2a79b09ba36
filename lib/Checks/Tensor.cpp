// tensor: which matrix instruction was selected and how it is fed, and the ways
// in which that goes wrong: fragments that come a word at a time, wgmma that
// waits after each instruction, and types that the GPU has no unit for.

#include "Checks.h"
#include "Dataflow.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

namespace {

constexpr unsigned WordBytes = 4;

bool isWarpgroup(const Instruction &I) { return I.Opcode.ends_with("GMMA"); }

/// Its operands are in shared or tensor memory, named by descriptors.
bool readsMemoryItself(const Instruction &I) {
  return isWarpgroup(I) || I.Opcode.starts_with("UTC");
}

/// The matrix instructions of one loop, and what brings them their data.
struct Feed {
  Group Products;
  /// The loads whose results are operands as they are, or only rearranged.
  llvm::SmallSetVector<unsigned, 16> Loads;
};

Feed feedOf(const KernelFacts &Facts, Group Products) {
  Feed Found;
  unsigned Loop = Facts.loopOf(Products.front());
  for (unsigned Product : Products) {
    const Instruction &I = Facts.instruction(Product);
    if (readsMemoryItself(I))
      continue;
    for (const Operand &Factor : I.sources().take_front(2))
      walkBack(Facts, valuesOf(Facts, Product, Factor), [&](unsigned Index) {
        const Instruction &From = Facts.instruction(Index);
        if (From.isLoad() && From.accessesMemory() &&
            From.space() != Space::Local && Facts.loopOf(Index) == Loop)
          Found.Loads.insert(Index);
        return From.isMove() || From.isAny({"PRMT", "MOVM"});
      });
  }
  Found.Products = std::move(Products);
  return Found;
}

std::vector<std::string> mnemonicsOf(const KernelFacts &Facts,
                                     ArrayRef<unsigned> Among) {
  llvm::SmallSetVector<StringRef, 4> Names;
  for (unsigned Index : Among)
    Names.insert(Facts.instruction(Index).Mnemonic);
  return {Names.begin(), Names.end()};
}

/// How tiles reach shared memory, or nothing.
Message stagingOf(const KernelFacts &Facts) {
  Message Found;
  for (const Instruction &I : Facts.instructions()) {
    if (I.isAny({"UTMALDG", "UBLKCP"}))
      return finding::Staging(0);
    if (I.is("LDGSTS"))
      Found = finding::Staging(1);
    else if (!Found && I.is("STS"))
      Found = finding::Staging(2);
  }
  return Found;
}

void reportSelection(const KernelFacts &Facts, const Feed &Fed,
                     const Message &Staging, std::vector<Observation> &Out) {
  Observation Seen =
      observe(Facts, Kind::Tensor, {Fed.Products}, Subkind::TensorSelected);
  const Instruction &First = Facts.instruction(Fed.Products.front());
  Finding &Found = Seen.Found;
  Found.Message = render(finding::Products(
      Fed.Products.size(), mnemonicsOf(Facts, Fed.Products),
      eachTrip(Facts, Seen),
      readsMemoryItself(First) ? finding::FedByDescriptors()
      : Fed.Loads.empty()
          ? finding::FedFromRegisters()
          : finding::FedByLoads(Fed.Loads.size(),
                                mnemonicsOf(Facts, Fed.Loads.getArrayRef())),
      Staging));
  Found.Metrics = {{"matrix_instructions", Fed.Products.size()},
                   {"operand_loads", Fed.Loads.size()}};
  unsigned Number = Facts.kernel().Target.Number;
  if (!readsMemoryItself(First) && !First.is("DMMA") && Number == 90)
    Seen.Advice = {advice::FullRateInstruction("wgmma (sm_90a)")};
  else if (!readsMemoryItself(First) && !First.is("DMMA") && Number / 10 == 10)
    Seen.Advice = {advice::FullRateInstruction("tcgen05.mma")};
  else
    Seen.Advice = {advice::NoneNeeded()};
  grade(Facts, Seen, Evidence::Doubtful, WhatIf());
  Out.push_back(std::move(Seen));
}

void reportScalarFeed(const KernelFacts &Facts, const Feed &Fed,
                      std::vector<Observation> &Out) {
  constexpr double MinShare = 0.15;
  const Instruction &Product = Facts.instruction(Fed.Products.front());
  Group Scalar;
  for (unsigned Index : Fed.Loads)
    if (Facts.instruction(Index).accessBytes() <= WordBytes)
      Scalar.push_back(Index);
  size_t Products = Fed.Products.size();
  if (2 * Scalar.size() < Products || Product.is("DMMA"))
    return;
  leadWithBusiestLine(Facts, Scalar);
  Observation Seen = observe(Facts, Kind::Tensor, {Scalar}, Subkind::ScalarFed);
  bool Shared = Facts.instruction(Scalar.front()).space() == Space::Shared;
  Finding &Found = Seen.Found;
  Found.Message = render(
      finding::ScalarFed(Scalar.size(), mnemonicsOf(Facts, Scalar), Products,
                         Product.Mnemonic, eachTrip(Facts, Seen)));
  Found.Metrics = {{"scalar_loads", Scalar.size()},
                   {"matrix_instructions", Products}};
  Seen.Advice = {Shared ? advice::LoadMatrix() : advice::StageTiles()};
  // ldmatrix cannot transpose 32-bit elements, and a kernel that uses it for
  // one operand may have chosen not to for the other.
  bool Curable = !Product.has("TF32");
  bool Many = Shared && Scalar.size() == Fed.Loads.size()
                  ? Scalar.size() >= Products
                  : Scalar.size() >= 2 * Products;
  constexpr double WordsOfLdmatrix = 4;
  grade(
      Facts, Seen,
      evidence(false, Curable && Many && isSubstantial(Facts, Seen, MinShare)),
      WhatIf().widen(Scalar, WordsOfLdmatrix).overlap(Scalar, WordsOfLdmatrix));
  Out.push_back(std::move(Seen));
}

/// Whether the warps wait for each of \p Products before the next one starts.
bool waitsForEach(const KernelFacts &Facts, const Group &Products) {
  return Products.size() > 1 && llvm::all_of(Products, [&](unsigned Index) {
           for (const Instruction &I :
                Facts.instructions().drop_front(Index + 1)) {
             if (I.is("WARPGROUP") && I.has("DEPBAR"))
               return I.lastOperand().isZero();
             if (I.isTensor())
               break;
           }
           return false;
         });
}

/// Why ptxas says that it serialised the kernel's wgmma, or nothing.
StringRef ptxasReason(const KernelFacts &Facts) {
  for (StringRef Line : Facts.kernel().PtxasMessages)
    if (StringRef Why = Line.split("serialized due to ").second; !Why.empty())
      return Why.split(" in the function").first;
  return {};
}

void reportSerialised(const KernelFacts &Facts, const Group &Products,
                      std::vector<Observation> &Out) {
  StringRef Why = ptxasReason(Facts);
  if (Why.empty() && !waitsForEach(Facts, Products))
    return;
  Observation Seen =
      observe(Facts, Kind::Tensor, {Products}, Subkind::Serialised);
  Finding &Found = Seen.Found;
  Found.Message = render(finding::OneAtATime(
      Products.size(), Facts.instruction(Products.front()).Opcode,
      eachTrip(Facts, Seen),
      Why.empty() ? Message() : finding::SerialisedFor(Why)));
  Found.Metrics["matrix_instructions"] = Products.size();
  const auto *Call =
      llvm::find_if(Facts.instructions(), [](const Instruction &I) {
        return I.isCall() && !I.Callee.starts_with("__cuda_");
      });
  if (Call != Facts.instructions().end() &&
      (Why.empty() || Why.contains("function"))) {
    Seen.Advice = {
        advice::RemoveCall(Call->isFailure() ? 2 : Call->Callee == "vprintf",
                           placeOf(Facts, Call->index()))};
  } else {
    Seen.Advice = {advice::BatchWgmma()};
  }
  grade(Facts, Seen,
        isHot(Facts, Products.front()) ? Evidence::Customary
                                       : Evidence::Doubtful,
        WhatIf().overlap(Products, double(Products.size())));
  Out.push_back(std::move(Seen));
}

/// What a matrix statement of the PTX became, if not its own instruction.
Message fallbackOf(const KernelFacts &Facts, const Instruction &I) {
  if (I.isCall() && I.Callee.starts_with("__cuda_") && I.Callee.contains("mma"))
    return finding::Subroutine();
  const PtxStatement *Statement =
      I.is("HMMA") ? Facts.ptxOf(I.index()) : nullptr;
  if (Statement && Statement->is("mma") &&
      (Statement->has("e4m3") || Statement->has("e5m2")))
    return finding::ThroughHalves(I.Mnemonic);
  return {};
}

void reportFallbacks(const KernelFacts &Facts, std::vector<Observation> &Out) {
  Occurrences All;
  for (const Instruction &I : Facts.instructions()) {
    if (!runs(Facts, I.index()) || !fallbackOf(Facts, I))
      continue;
    Group &Members = All.emplace_back(Group{I.index()});
    if (const PtxStatement *Statement = Facts.ptxOf(I.index()))
      for (unsigned Index :
           Facts.expansion().SassOf.at(Facts.ptx()->indexOf(*Statement)))
        if (Index != I.index())
          Members.push_back(Index);
  }
  for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
    Observation Seen =
        observe(Facts, Kind::Tensor, std::move(Cause), Subkind::SlowerUnit);
    const Instruction &First = Facts.instruction(Seen.Groups[0][0]);
    const PtxStatement *Statement = Facts.ptxOf(First.index());
    Finding &Found = Seen.Found;
    Found.Message =
        render(finding::NoUnit(Facts.kernel().Target.name(),
                               Statement ? Statement->Mnemonic : First.Callee,
                               fallbackOf(Facts, First)));
    Found.Metrics["matrix_instructions"] = Seen.Groups.size();
    Seen.Advice = {First.isCall() ? advice::NativeShape()
                                  : advice::ReachFp8Units()};
    // The real unit takes narrow operands at twice the rate, and converts
    // nothing.
    grade(Facts, Seen, evidence(false, isHot(Facts, First.index())),
          WhatIf().scale(instructionsOf(Seen.Groups), 0.5));
    Out.push_back(std::move(Seen));
  }
}

} // namespace

void checkTensor(const KernelFacts &Facts, std::vector<Observation> &Out) {
  reportFallbacks(Facts, Out);
  std::map<unsigned, Group> ByLoop;
  for (const Instruction &I : Facts.instructions())
    // ptxas closes an empty group with a product into RZ.
    if (I.isTensor() && runs(Facts, I.index()) &&
        Facts.anchorOf(I.index()) == I.index() && !fallbackOf(Facts, I) &&
        !(isWarpgroup(I) && I.Defs.empty()))
      ByLoop[Facts.loopOf(I.index())].push_back(I.index());
  if (ByLoop.empty())
    return;

  // The copies that unrolling and peeling made are told by the busiest.
  Occurrences All;
  for (auto &[Loop, Products] : ByLoop)
    leadWithBusiestLine(Facts, All.emplace_back(std::move(Products)));
  Message Staging = stagingOf(Facts);
  for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
    Feed Fed = feedOf(
        Facts, *llvm::max_element(Cause, [&](const Group &A, const Group &B) {
          return shareOf(Facts, A) < shareOf(Facts, B);
        }));
    size_t Before = Out.size();
    if (isWarpgroup(Facts.instruction(Fed.Products.front())))
      reportSerialised(Facts, Fed.Products, Out);
    if (Out.size() == Before)
      reportSelection(Facts, Fed, Staging, Out);
    reportScalarFeed(Facts, Fed, Out);
  }
}

} // namespace gestell
