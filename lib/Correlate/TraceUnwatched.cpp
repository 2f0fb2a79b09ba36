// What can be said with no ledger: what ptxas did, by comparing its input with
// its output, and what only a source can have asked for. No pass is named.

#include "Pressure.h"

namespace gestell {

static Suspicion unseen(const Trail &T) {
  if (T.isWatched())
    return {};
  return only(blameNobody(
      T.Facts.ptx()
          ? "the PTX already has it, and the compiler that made the PTX was "
            "not watched"
          : "only the binary was seen; give its source or its PTX"));
}

static Suspicion ofSource(std::string Reason) {
  return only(blameSource(std::move(Reason), Confidence::Inferred));
}

static Suspicion unwatchedPressure(const Trail &T, const Observation &Seen) {
  Demand Asked = demandOf(T, Seen);
  if (!Asked.Flow)
    return unseen(T);
  std::optional<Suspect> Ptxas = ptxasPressure(T, Seen, Asked);
  Suspicion Found;
  if (Ptxas) {
    Found.Suspects = withPtxasTrials(*Ptxas);
    Found.Otherwise = Ptxas->Cause;
    return Found;
  }
  Found = only(blameNobody(text(
      "the PTX has {0} live at its peak, and the compiler that made it was not "
      "watched{1}",
      counted(Asked.Peak.Registers, "register"), spilledValues(T, Seen))));
  Found.Otherwise = Found.Suspects.front().Cause;
  if (Seen.Found.What == Kind::Spill)
    llvm::append_range(Found.Suspects,
                       withPtxasTrials(blamePtxas(
                           "ptxas can fit the same PTX into these "
                           "registers, and chose an order that does not",
                           Confidence::Inferred)));
  return Found;
}

static Suspicion unwatchedTensor(const Observation &Seen) {
  switch (Seen.Form) {
  case Variant::SlowerUnit:
    return only(
        blamePtxas("this GPU has no such instruction, so ptxas converts "
                   "the operands and uses a slower one",
                   Confidence::Inferred));
  case Variant::ScalarFed:
    return ofSource("the source loads the fragments element by element, and no "
                    "pass forms ldmatrix");
  case Variant::Serialised:
    return ofSource("the code around the wgmma breaks a rule that ptxas needs "
                    "to overlap them");
  default:
    return ofSource("the source asks for this matrix instruction");
  }
}

static Suspicion unwatchedStall(const Observation &Seen) {
  switch (Seen.Form) {
  case Variant::DependentLoads:
    return ofSource("in the source, one load needs the result of the one "
                    "before it");
  case Variant::LoadsBehindStores:
    return ofSource(
        "the pointers may overlap, so no pass may lift a load over a store");
  case Variant::LoneLoad:
    return ofSource("a trip has one load, and nothing to overlap with it");
  case Variant::NeedlessBarrier:
    return ofSource("the source has the barrier, and no pass may remove one");
  default:
    return ofSource(
        "the launch and the kernel's resources leave too few warps");
  }
}

Suspicion traceUnwatched(const Trail &T, const Observation &Seen) {
  unsigned First = Seen.Groups.front().front();
  const PtxStatement *S = T.statement(First);
  switch (Seen.Found.What) {
  case Kind::Spill:
  case Kind::RegisterPressure:
    return unwatchedPressure(T, Seen);
  case Kind::Uncoalesced:
  case Kind::BankConflict:
    return ofSource("the index gives the lanes these addresses, and a compiler "
                    "does not change them");
  case Kind::Fp64:
    return ofSource("a compiler does not widen arithmetic to double by itself");
  case Kind::Divergence:
    return Seen.Form == Variant::DuplicatedCode
               ? unseen(T)
               : ofSource("the condition differs between the lanes of a warp");
  case Kind::Tensor:
    return unwatchedTensor(Seen);
  case Kind::Stall:
    return unwatchedStall(Seen);
  case Kind::SlowDiv:
    // An unroller may make a division too.
    return T.Facts.sourceText(First).split("//").first.find_first_of("/%") !=
                   StringRef::npos
               ? ofSource("the line divides")
               : unseen(T);
  case Kind::AddressArithmetic:
    return S ? traceAddressArithmetic(T, Seen) : unseen(T);
  case Kind::RedundantMove:
    return S ? traceRedundantMove(T, Seen) : unseen(T);
  case Kind::AtomicLoop:
    if (llvm::any_of(evidenceOf(Seen), [&](unsigned Inst) {
          const PtxStatement *Own = T.statement(Inst);
          return T.Facts.instruction(Inst).isAtomic() && Own &&
                 !Own->has("cas");
        }))
      return traceAtomicLoop(T, Seen);
    return unseen(T);
  default:
    return unseen(T);
  }
}

} // namespace gestell
