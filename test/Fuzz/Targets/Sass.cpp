// Fuzzes the reader of SASS, and the analyses and checks of what it understood.

#include "../../Tools/SassText.h"
#include "../Fuzz.h"
#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Checks/Check.h"
#include "gestell/Cost/Estimate.h"
#include <cmath>

using namespace gestell;

static void checkInstruction(const KernelFacts &Facts, unsigned Inst) {
  const ControlFlow &Flow = Facts.flow();
  require(std::isfinite(Facts.weight(Inst)), "a weight is finite");
  require(Facts.anchorOf(Inst) < Facts.instructions().size(),
          "an anchor is an instruction");
  if (!Flow.block(Flow.blockOf(Inst)).Reachable)
    return;
  for (unsigned Value : Facts.defUse().reads(Inst))
    require(
        Flow.dominates(Facts.defUse().value(Value).Block, Flow.blockOf(Inst)),
        "a value dominates its readers");
  if (unsigned Around = Facts.loopOf(Inst); Around != NoIndex)
    require(Flow.dominates(Flow.loops()[Around].Header, Flow.blockOf(Inst)),
            "a header dominates its loop");
}

bool gestell::fuzz(StringRef Input) {
  // As a listing, it has the right addresses only by luck.
  Kernel Raw;
  Raw.Code.resize(4 * InstructionBytes);
  accepted(parseSass(Input, {&Raw}));

  Kernel K;
  if (!accepted(kernelFromText(Input).moveInto(K)) ||
      !K.whyNotAnalysable().empty())
    return false;
  KernelFacts Facts(K, Launch());
  for (const Instruction &I : K.Instructions)
    checkInstruction(Facts, I.index());
  unsigned Peak = Facts.liveness().peak();
  require(Facts.liveRegisters(Peak).size() == Facts.liveness().count(Peak) ||
              !Facts.liveness().count(Peak),
          "the peak has as many values as registers");
  for (unsigned Index = NoIndex; Index + 1 <= Facts.loops().size(); ++Index)
    require(estimateOf(Facts).tripOf(Index).value_or(TripCost()).OfCeiling <= 1,
            "nothing beats its ceiling");
  require(awaitedResults(Facts).size() == K.Instructions.size(),
          "every instruction has its waits");
  for (const Observation &Seen : runChecks(Facts))
    for (ArrayRef<unsigned> Group : Seen.Groups)
      for (unsigned Inst : Group)
        require(Inst < K.Instructions.size(), "a finding is at an instruction");
  return true;
}
