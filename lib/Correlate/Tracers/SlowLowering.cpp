// slow-lowering: who made the instructions on which a faster compile saves its
// time. Each votes with its time for the step that made it what it is. Only
// where nvcc alone is faster is this the origin: any other variant names its
// own.

#include "../Tracers.h"
#include "gestell/Cost/Estimate.h"
#include "gestell/Wording/Search.h"

namespace gestell {

/// The function of clang's headers that the user's code called to get \p I.
static const Frame *headerFunctionOf(const Instruction &I) {
  ArrayRef<Frame> InHeaders =
      I.frames().take_while([](const Frame &F) { return F.InToolchain; });
  return I.IsLibrary || InHeaders.empty() ? nullptr : &InHeaders.back();
}

static std::optional<Suspect> makerOf(const TraceContext &T, unsigned Inst,
                                      const std::vector<SourceLine> &Lines) {
  const Instruction &I = T.Facts.instruction(Inst);
  if (I.IsSpill)
    return blamePtxas(search::SpillsHere(), Confidence::Inferred);
  NodeId Node = T.irNode(Inst);
  if (!Node)
    return std::nullopt;
  if (const Frame *Header = headerFunctionOf(I); Header && !I.accessesMemory())
    return blameFrontEnd(search::HeaderExpands(Lines, Header->Function),
                         Confidence::Inferred);
  const Event &Made = *T.firstOfItsKind(Node).What;
  if (T.isAsWritten(Made))
    return blameFrontEnd(search::InFrontEndIR(Lines), Confidence::Inferred);
  return blamePass(T, Made, search::MadeCostlyCode(Lines),
                   Confidence::Inferred);
}

TraceResult traceSlowLowering(const TraceContext &T, const Observation &Seen) {
  std::vector<SourceLine> Lines = Seen.Found.AlsoAt;
  Lines.push_back(Seen.Found.Source);
  std::vector<std::pair<Suspect, double>> Votes;
  for (unsigned Inst : evidenceOf(Seen)) {
    std::optional<Suspect> Maker = makerOf(T, Inst, Lines);
    if (!Maker)
      continue;
    auto Known = llvm::find_if(Votes, [&](const auto &Vote) {
      const Attribution &Other = Vote.first.Cause;
      return Other.Pass == Maker->Cause.Pass &&
             Other.isFor(*Maker->Cause.Reasons.front().Row);
    });
    (Known == Votes.end() ? Votes.emplace_back(*Maker, 0) : *Known).second +=
        estimateOf(T.Facts).microseconds(ArrayRef(Inst));
  }
  if (Votes.empty())
    return {};
  return llvm::max_element(Votes, llvm::less_second())->first;
}

} // namespace gestell
