// Turns the facts about a kernel into its entry in a report.

#include "Describe.h"
#include "DescribeOperation.h"
#include "Launch/DescribeLaunch.h"
#include "Launch/SavedKernel.h"
#include "gestell/Analysis/Lanes.h"
#include "gestell/Cost/Estimate.h"
#include "gestell/Cost/Gpu.h"
#include "llvm/Demangle/Demangle.h"
#include <cmath>

using namespace gestell;

static SourceLine lineOf(const Frame *F) {
  return F ? SourceLine{F->File, F->Line, F->Column} : SourceLine();
}

/// An estimate deserves no more digits, and reads back exactly.
static double rounded(double Value) { return std::round(Value * 100) / 100; }

static std::string whySynthetic(const Kernel &K, const Instruction &I) {
  if (I.IsPadding)
    return "padding";
  if (I.IsSpill)
    return "spill";
  if (const Subroutine *Routine = K.routineOf(I);
      Routine && Routine->IsInternal)
    return "routine";
  return "";
}

/// ptxas gives its own set-up code the line of the function's heading, or none.
static bool isSetup(const KernelFacts &Facts, const Instruction &I) {
  return Facts.ptx() && !Facts.kernel().Notes.PtxLines.empty() &&
         !Facts.ptxOf(I.index());
}

/// What needs no analysis.
static InstructionReport describeInstruction(const KernelFacts &Facts,
                                             const Instruction &I,
                                             unsigned Anchor) {
  InstructionReport R;
  R.Offset = I.Offset;
  R.Opcode = I.Mnemonic.str();
  R.Text = I.Text.str();
  describeOperation(Facts.kernel(), I, R);
  if (I.Targets.size() == 1 && (I.isBranch() || I.isCall()))
    R.Target = I.Targets.front() * InstructionBytes;
  if (I.PtxLine && Facts.ptx())
    R.PtxLine = I.PtxLine;
  const Instruction &Placed = Facts.instruction(Anchor);
  if (const Frame *Own = Placed.source()) {
    R.Source = lineOf(Own);
    for (const Frame &Caller : ArrayRef(Own + 1, Placed.frames().end()))
      if (!Caller.InToolchain)
        R.InlinedAt.push_back(lineOf(&Caller));
  }
  R.Synthetic = whySynthetic(Facts.kernel(), I);
  if (R.Synthetic.empty() && isSetup(Facts, I))
    R.Synthetic = "setup";
  return R;
}

static std::optional<AccessReport> describeAccess(const KernelFacts &Facts,
                                                  const Instruction &I,
                                                  bool KeepAllLanes) {
  if (!I.accessesMemory() || !I.accessBytes() || I.space() == Space::Tensor ||
      I.neverRuns())
    return std::nullopt;
  AccessReport R;
  R.Space = spaceName(I.space()).str();
  R.Bytes = I.accessBytes();
  const AccessPattern *Seen = Facts.lanes().access(I.index());
  if (!Seen)
    return R;
  R.Actual = Seen->Actual;
  R.Ideal = Seen->Ideal;
  R.Condition = Seen->Condition;
  if (KeepAllLanes || Seen->Actual > Seen->Ideal)
    for (auto [Lane, Offset] : llvm::enumerate(Seen->Offsets))
      R.Lanes.push_back(Seen->isActive(Lane) ? std::optional(Offset)
                                             : std::nullopt);
  return R;
}

static OccupancyReport describeOccupancy(Arch Target, const Occupancy &O) {
  OccupancyReport R;
  R.Block = O.Demand.Threads;
  R.Warps = O.Warps;
  R.MaxWarps = O.MaxWarps;
  R.Limiter = limiterName(O.Limit).str();
  R.RegistersToShed = O.RegistersToShed;
  R.RegistersToSpare = O.RegistersToSpare;
  BlockDemand Demand = O.Demand;
  Demand.Registers = 1;
  while (std::optional<Occupancy> Step = computeOccupancy(Target, Demand)) {
    R.Steps.push_back({Demand.Registers, Step->Warps});
    if (!Step->RegistersToSpare)
      break;
    Demand.Registers += *Step->RegistersToSpare + 1;
  }
  return R;
}

static std::optional<ScheduleReport> describeSchedule(const KernelFacts &Facts,
                                                      unsigned LoopIndex) {
  const Schedule &S = Facts.schedule(LoopIndex);
  if (!S.IssueCycles)
    return std::nullopt;
  ScheduleReport R;
  for (auto [Unit, Count] : S.Mix)
    R.Pipes[pipeName(Unit).str()] = Count;
  R.IssueCycles = S.IssueCycles;
  R.FixedStalls = S.FixedStalls;
  R.ScoreboardWaits = S.ScoreboardWaits;
  R.ChainCycles = S.ChainCycles;
  if (S.GlobalBytes > 0)
    R.Intensity = rounded(S.Flops / S.GlobalBytes);
  const Estimate &Cost = estimateOf(Facts);
  std::optional<TripCost> Trip = Cost.tripOf(LoopIndex);
  if (!Trip)
    return R;
  R.Limit = limitName(Trip->Limit).str();
  if (R.Limit == "pipe")
    R.LimitPipe = bottleneckName(Trip->Limit).str();
  R.OfCeiling = rounded(Trip->OfCeiling);
  R.Cycles = rounded(Trip->Cycles);
  R.Assumptions = text("{0} resident on the {1}",
                       counted(std::lround(Cost.residentWarps()), "warp"),
                       Cost.gpu().Product);
  return R;
}

static LoopReport describeLoop(const KernelFacts &Facts, unsigned Index) {
  const Loop &L = Facts.loops()[Index];
  const LoopFacts &Known = Facts.loopFacts(Index);
  unsigned First = Facts.flow().block(L.Header).Begin;
  LoopReport R;
  R.Header = First * InstructionBytes;
  R.Source = lineOf(Known.Source ? Known.Source : Facts.sourceOf(First));
  if (L.Parent != NoIndex)
    R.Parent = L.Parent;
  R.Instructions = L.Size;
  R.Unroll = Known.Unroll;
  R.Hot = Known.Hot;
  R.Schedule = describeSchedule(Facts, Index);
  return R;
}

/// A register counts for the last line that can have set it: for a sum, that is
/// the addition and not the zero.
static std::vector<LiveValues> describePeak(const KernelFacts &Facts,
                                            unsigned Peak) {
  std::map<std::pair<std::string, unsigned>, unsigned> Counts;
  for (const LiveRegister &Live : Facts.liveRegisters(Peak)) {
    SourceLine Line;
    for (unsigned Inst : Live.Definitions)
      if (const Frame *Place = Facts.sourceOf(Inst))
        Line = lineOf(Place);
    ++Counts[{Line.File, Line.Line}];
  }
  std::vector<LiveValues> Values;
  Values.reserve(Counts.size());
  for (const auto &[Line, Registers] : Counts)
    Values.push_back({{Line.first, Line.second}, Registers});
  llvm::sort(Values, [](const LiveValues &A, const LiveValues &B) {
    return std::tie(B.Registers, A.Source.File, A.Source.Line) <
           std::tie(A.Registers, B.Source.File, B.Source.Line);
  });
  return Values;
}

static void describeAnalyses(const KernelFacts &Facts, bool KeepAllLanes,
                             KernelReport &R) {
  std::vector<SmallVector<unsigned, 2>> Awaited = awaitedResults(Facts);
  for (auto [Inst, Entry] : llvm::enumerate(R.Instructions)) {
    Entry.Access = describeAccess(Facts, Facts.instruction(Inst), KeepAllLanes);
    if (Facts.loopOf(Inst) != NoIndex)
      Entry.Loop = Facts.loopOf(Inst);
    if (Facts.flow().block(Facts.flow().blockOf(Inst)).Reachable)
      Entry.LiveRegisters = Facts.liveness().count(Inst);
    Entry.Cold = Facts.isCold(Inst);
    for (unsigned Setter : Awaited[Inst])
      Entry.WaitsFor.push_back(Setter * InstructionBytes);
  }
  for (unsigned Index = 0; Index != Facts.loops().size(); ++Index)
    R.Loops.push_back(describeLoop(Facts, Index));
  R.Schedule = describeSchedule(Facts, Facts.hottestLoop());
  R.Code = driver::describeCode(Facts.kernel());
  R.PeakOffset = Facts.liveness().peak() * InstructionBytes;
  R.PeakValues = describePeak(Facts, Facts.liveness().peak());
  if (Facts.ptxFunction() && !Facts.kernel().Notes.PtxLines.empty()) {
    const Expansion &E = Facts.expansion();
    R.Expansion = {E.PtxMix, E.SassMix,
                   static_cast<unsigned>(E.Absorbed.size())};
  }
}

/// The earliest line of the kernel's own function that has code.
static SourceLine kernelSource(const Kernel &K) {
  const Frame *First = nullptr;
  for (const Instruction &I : K.Instructions) {
    if (I.Routine != NoIndex || I.frames().empty())
      continue;
    const Frame &Outermost = I.frames().back();
    if (Outermost.Line && !Outermost.InToolchain &&
        (!First ||
         (Outermost.File == First->File && Outermost.Line < First->Line &&
          Outermost.Function == First->Function &&
          !Outermost.Function.empty())))
      First = &Outermost;
  }
  return First ? SourceLine{First->File, First->Line} : SourceLine();
}

KernelReport gestell::describeKernel(const KernelFacts &Facts,
                                     bool KeepAllLanes) {
  const Kernel &K = Facts.kernel();
  KernelReport R;
  R.Name = K.Name;
  R.Demangled = llvm::demangle(K.Name);
  R.Arch = K.Target.name();
  R.IsDeviceFunction = K.IsCallee;
  R.Source = kernelSource(K);
  R.Registers = K.Registers;
  R.SpillBytes = K.SpillBytes;
  R.StackBytes = K.StackBytes;
  R.SharedBytes = K.SharedBytes;
  R.CodeSha256 = K.codeSha256();
  // A function has the occupancy of whichever kernel calls it.
  if (const auto &Fit = Facts.occupancy(); Fit && !K.IsCallee)
    R.Occupancy = describeOccupancy(K.Target, *Fit);

  R.NotAnalysed = K.whyNotAnalysable();
  bool Analysed = R.NotAnalysed.empty();
  R.Instructions.reserve(K.Instructions.size());
  for (const Instruction &I : K.Instructions)
    R.Instructions.push_back(describeInstruction(
        Facts, I, Analysed ? Facts.anchorOf(I.index()) : I.index()));
  if (Analysed)
    describeAnalyses(Facts, KeepAllLanes, R);
  driver::describeLaunch(Facts, R);
  return R;
}
