// Counts what one trip of a loop asks for, and finds its longest chain.

#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Analysis/Lanes.h"
#include "gestell/Analysis/Machine.h"

using namespace gestell;

unsigned gestell::latencyOf(const Instruction &I, unsigned ArchNumber) {
  switch (I.space()) {
  case Space::Global:
  case Space::Generic:
  case Space::Texture:
    return 500;
  case Space::Shared:
  case Space::Local:
  case Space::Tensor:
    return 30;
  case Space::Constant:
    return 12;
  case Space::None:
    break;
  }
  const Machine *M = findMachine(ArchNumber);
  switch (I.pipe()) {
  case Pipe::Fp64:
    return M && M->Fp64Rate >= 32 ? 8 : 48;
  case Pipe::Xu:
    return 18;
  case Pipe::Tensor:
    return 32;
  case Pipe::Lsu:
    return 25;
  case Pipe::Half:
    return 6;
  default:
    return 4;
  }
}

namespace {

class TripCounter {
public:
  TripCounter(const KernelFacts &Facts, unsigned LoopIndex, const Machine &M)
      : Facts(Facts), LoopIndex(LoopIndex), M(M) {}
  Schedule run();

private:
  void collect();
  void countAccess(const Instruction &I);
  void count(const Instruction &I);

  void findChain();

  const KernelFacts &Facts;
  unsigned LoopIndex;
  const Machine &M;
  std::vector<unsigned> Body;
  Schedule S;
};

} // namespace

void TripCounter::collect() {
  const ControlFlow &Flow = Facts.flow();
  ArrayRef<unsigned> Blocks = LoopIndex == NoIndex
                                  ? Flow.orderOf(NoIndex)
                                  : ArrayRef(Flow.loops()[LoopIndex].Blocks);
  for (unsigned Index : Blocks)
    if (Flow.block(Index).Loop == LoopIndex)
      for (unsigned Inst : Flow.block(Index).instructions())
        if (!Facts.isCold(Inst))
          Body.push_back(Inst);
}

static double flopsOf(const Instruction &I) {
  if (I.isTensor())
    return 2 * static_cast<double>(I.matrixProducts());
  if (I.isMove() || I.category() == Category::Integer)
    return 0;
  StringRef Operation = I.Opcode.substr(1, 3);
  double Each =
      Operation == "FMA" ? 2 : Operation == "ADD" || Operation == "MUL";
  return Each * WarpLanes * (I.Opcode.ends_with("2") ? 2 : 1);
}

void TripCounter::countAccess(const Instruction &I) {
  if (const AccessPattern *Seen = Facts.lanes().access(I.index()))
    S.GlobalBytes += Seen->Actual * SectorBytes;
  // Lanes that load one value load it from one place, known or not.
  else if (I.isLoad() && Facts.lanes().value(I.index()) == Uniformity::Uniform)
    S.GlobalBytes += SectorBytes;
  else
    S.GlobalBytes += WarpLanes * I.accessBytes();
}

void TripCounter::count(const Instruction &I) {
  if (I.pipe() != Pipe::None)
    ++S.Mix[I.pipe()];
  ++S.IssueCycles;
  S.FixedStalls += std::max<unsigned>(I.Control.Stall, 1) - 1;
  S.ScoreboardWaits += I.Control.WaitMask != 0;
  S.Flops += flopsOf(I);
  if (I.accessesMemory() &&
      (I.space() == Space::Global || I.space() == Space::Generic))
    countAccess(I);
}

void TripCounter::findChain() {
  // When each value is ready, and the instruction that was last to feed it.
  struct Link {
    unsigned Ready = 0;
    unsigned Inst = NoIndex;
  };
  const DefUse &Values = Facts.defUse();
  DenseMap<unsigned, Link> OfValue;
  DenseMap<unsigned, unsigned> Before;
  auto Latest = [&](ArrayRef<unsigned> Among) {
    Link Best;
    for (unsigned Value : Among)
      if (Link L = OfValue.lookup(Value); L.Ready > Best.Ready)
        Best = L;
    return Best;
  };
  Link End;
  unsigned Block = NoIndex;
  for (unsigned Inst : Body) {
    if (std::exchange(Block, Facts.flow().blockOf(Inst)) != Block)
      for (unsigned Merge : Values.merges(Block)) {
        Link In = Latest(Values.value(Merge).Inputs);
        OfValue[Merge] = In;
      }
    Link In = Latest(Values.reads(Inst));
    Before[Inst] = In.Inst;
    // Nothing waits for an instruction that has no result.
    unsigned Cycles = Values.writes(Inst).empty()
                          ? 1
                          : latencyOf(Facts.instruction(Inst), M.Number);
    Link Out = {In.Ready + Cycles, Inst};
    for (unsigned Value : Values.writes(Inst))
      OfValue[Value] = Out;
    if (Out.Ready > End.Ready)
      End = Out;
  }
  S.ChainCycles = End.Ready;
  for (unsigned Inst = End.Inst; Inst != NoIndex; Inst = Before[Inst])
    S.Chain.push_back(Inst);
  std::reverse(S.Chain.begin(), S.Chain.end());
}

Schedule TripCounter::run() {
  collect();
  for (unsigned Inst : Body)
    count(Facts.instruction(Inst));
  findChain();

  return std::move(S);
}

Schedule gestell::computeSchedule(const KernelFacts &Facts,
                                  unsigned LoopIndex) {
  const Machine *M = findMachine(Facts.kernel().Target.Number);
  if (!M || Facts.instructions().empty())
    return {};
  return TripCounter(Facts, LoopIndex, *M).run();
}
