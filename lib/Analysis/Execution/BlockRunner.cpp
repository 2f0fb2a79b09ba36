// As in the lane analysis, each block of code runs once in each trip, for all
// the lanes that reach it. A long loop runs a few windows of trips, spread over
// its range, and each trip in them stands for those that are skipped.

#include "BlockRunner.h"
#include "../Lanes/Trace.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace gestell;
using namespace gestell::lanes;

// These bound the work on one warp, in instructions that are really run.

/// A counted loop is sampled once it has taken this many, if more are to come.
static constexpr size_t CountedLoopSteps = 256;
/// A loop that data can end is followed for this many, and these trips at
/// least.
static constexpr size_t OpenLoopSteps = 8192;
static constexpr unsigned OpenLoopTrips = 8;
/// Past this, loops get the least sample. Past the second, they make one trip,
/// which counts as often as the loop ran the last time.
static constexpr size_t AmpleSteps = 30000;
static constexpr size_t MostSteps = 120000;

BlockRunner::BlockRunner(const KernelFacts &Facts, const Dependences &Flow,
                         Launch &Used, bool IsRough)
    : Facts(Facts), Graph(Facts.flow()), Flow(Flow), Grid(*Used.Grid),
      IsRough(IsRough), Machine(Facts, Flow, Used), Regions(findRegions(Facts)),
      Loops(Graph.loops().size()), Waiting(Graph.blocks().size()),
      Entered(Facts.kernel().Subroutines.size()) {}

bool BlockRunner::isHurried() const { return IsRough || Steps > AmpleSteps; }

void BlockRunner::startBlock(uint64_t Index) {
  Machine.startBlock({unsigned(Index % Grid[0]),
                      unsigned(Index / Grid[0] % Grid[1]),
                      unsigned(Index / Grid[0] / Grid[1])});
}

double BlockRunner::meanTrips(unsigned LoopIndex) const {
  const LoopState &State = Loops[LoopIndex];
  return State.Entries > 0 ? State.AllTrips / State.Entries : 0;
}

void BlockRunner::forget() {
  DataBranches = PollingLoops = CutLoops = {};
  llvm::fill(Machine.MostLanes, 0);
  for (LoopState &State : Loops)
    State.AllTrips = State.Entries = 0;
}

WarpRun BlockRunner::runWarp(unsigned Warp) {
  Log = {};
  Steps = 0;
  llvm::fill(Waiting, 0);
  Waiting[0] = Machine.startWarp(Warp, Log);
  runRegion(Regions.size() - 1);
  return std::move(Log);
}

void BlockRunner::runRegion(unsigned Region) {
  constexpr unsigned DeepestRegion = 64;
  if (Depth == DeepestRegion)
    return;
  ++Depth;
  for (unsigned Index : Regions[Region]) {
    if (!Waiting[Index])
      continue;
    unsigned LoopIndex = Graph.block(Index).Loop;
    if (LoopIndex != NoIndex && LoopIndex != Region)
      runLoop(LoopIndex);
    else
      runBlock(Index, std::exchange(Waiting[Index], 0));
  }
  --Depth;
}

void BlockRunner::leaveLoop(unsigned LoopIndex, LaneMask Lanes) {
  LaneMask &Looping = Waiting[Graph.loops()[LoopIndex].Header];
  Lanes &= Looping;
  Looping &= ~Lanes;
  if (unsigned Exit = Loops[LoopIndex].Progress->exitBlock(); Exit != NoIndex)
    Waiting[Exit] |= Lanes;
}

void BlockRunner::runLoop(unsigned LoopIndex) {
  LoopState &State = Loops[LoopIndex];
  if (!State.Progress)
    State.Progress.emplace(Facts, Flow, Machine, LoopIndex, Margins);
  LoopProgress &Progress = *State.Progress;
  const LaneMask &Looping = Waiting[Graph.loops()[LoopIndex].Header];
  if (Steps > MostSteps && (State.Trips || Steps > 2 * MostSteps)) {
    llvm::SaveAndRestore Repeated(Weight, Weight * State.Trips.value_or(1));
    runRegion(LoopIndex);
    return leaveLoop(LoopIndex);
  }

  Progress.restart();
  size_t Start = Steps;
  double Trips = 0;
  bool Sampled = false, Polls = false;
  for (unsigned Run = 1; Looping; ++Run) {
    LaneMask Before = Looping;
    size_t TripStart = Steps;
    runRegion(LoopIndex);
    ++Trips;
    if (!Looping)
      break;
    Progress.noteTrip();
    if (Polls = Looping == Before && Progress.isStuck(Looping); Polls) {
      PollingLoops.insert(LoopIndex);
      break;
    }
    bool Hurried = isHurried();
    if (Run < (Sampled ? 4 : 3) ||
        (!Hurried && Steps - Start < CountedLoopSteps))
      continue;
    bool Overdue =
        Run >= OpenLoopTrips &&
        Steps - Start > (Hurried ? OpenLoopSteps / 8 : OpenLoopSteps);
    if (!Sampled && !Overdue && !Progress.isCounted(Looping) &&
        Steps <= MostSteps)
      continue;
    // A sample ends just short of the exit. If the loop still runs, a lane has
    // stepped over the value that ends it, or its counter is in memory.
    if (Sampled)
      break;
    if (std::optional<LaneWords> Left = Progress.tripsLeft(Looping)) {
      double Skipped = sampleTrips(LoopIndex, *Left, Steps - TripStart);
      Trips += Skipped;
      if (Sampled = Skipped > 0; Sampled)
        Run = 0;
    } else if (Overdue || Steps > MostSteps) {
      CutLoops.insert(LoopIndex);
      break;
    }
  }
  leaveLoop(LoopIndex);
  State.Trips = Trips;
  // A wait for another thread is no work.
  State.AllTrips += Weight * (Polls ? 1 : Trips);
  State.Entries += Weight;
}

/// Covers all but the last of the trips that are \p Left, and returns how many
/// that is; 0 if they are better run one by one.
double BlockRunner::sampleTrips(unsigned LoopIndex, const LaneWords &Left,
                                size_t StepsPerTrip) {
  // A thread that walks along an array needs a new sector in every eighth trip.
  // A window of a multiple of that sees a fair share of them.
  constexpr uint64_t LongestWindow = 16;
  constexpr size_t WindowSteps = 1024;
  bool Hurried = isHurried();
  uint64_t Window =
      std::clamp<uint64_t>(llvm::bit_floor(WindowSteps / (Hurried ? 4 : 1) /
                                           std::max<size_t>(StepsPerTrip, 1)),
                           1, LongestWindow);
  uint64_t Windows = Hurried ? 1 : 2;
  // A trip that counts for nothing fills the cache first, as a skipped one
  // would.
  uint64_t WarmUp = Hurried && Window == 1 ? 0 : 1;
  uint64_t Trips = *llvm::max_element(Left);
  uint64_t Span = Trips ? (Trips - 1) / Windows : 0;
  if (Span <= Window + WarmUp)
    return 0;

  LoopProgress &Progress = *Loops[LoopIndex].Progress;
  const LaneMask &Looping = Waiting[Graph.loops()[LoopIndex].Header];
  Progress.learnSteps(Looping);
  uint64_t Gap = Span - Window - WarmUp;
  // A lane whose last trip is among the skipped ones leaves.
  auto Skip = [&](uint64_t Done, uint64_t Skipped) {
    Progress.skip(Skipped, Looping);
    for (auto [Lane, Own] : llvm::enumerate(Left))
      if (Own < Done + Skipped)
        leaveLoop(LoopIndex, LaneMask(1) << Lane);
  };
  for (uint64_t Index = 0; Index != Windows; ++Index) {
    Skip(Index * Span, Gap / 2);
    Memory::Age Start = Machine.memory().age();
    for (uint64_t Trip = 0; Trip != WarmUp + Window && Looping; ++Trip) {
      llvm::SaveAndRestore Repeated(
          Weight, Trip < WarmUp ? 0 : Weight * double(Span) / double(Window));
      if (Trip == WarmUp)
        Start = Machine.memory().age();
      runRegion(LoopIndex);
    }
    Machine.memory().repeatSince(Start, double(Gap) / double(Window));
    Skip((Index + 1) * Span - (Gap - Gap / 2), Gap - Gap / 2);
  }
  return double(Span * Windows);
}

void BlockRunner::record(unsigned Begin, unsigned End) {
  // Deep nests stay finite.
  constexpr double Heaviest = 1e20;
  Steps += End - Begin;
  Log.Path.push_back({Begin, End, float(std::min(Weight, Heaviest))});
}

void BlockRunner::runBlock(unsigned Index, LaneMask Lanes) {
  const Block &B = Graph.block(Index);
  unsigned Begin = B.Begin;
  Machine.memory().endStoreRun();
  for (unsigned Inst : B.instructions()) {
    Machine.execute(Inst, Lanes);
    const Instruction &I = Facts.instruction(Inst);
    if (I.Callee.empty() || !I.isCall())
      continue;
    record(std::exchange(Begin, Inst + 1), Inst + 1);
    call(I, Lanes);
  }
  bool Diverges = branch(B, Lanes);
  if (Begin != B.End) {
    record(Begin, B.End);
    Log.Path.back().Diverges = Diverges;
  }
}

void BlockRunner::call(const Instruction &I, LaneMask Lanes) {
  unsigned Routine = Facts.kernel().routineCalledBy(I);
  if (Facts.isCold(I.index()) || Routine == NoIndex || Entered[Routine] ||
      Steps > 4 * MostSteps)
    return;
  Waiting[Graph.blockOf(I.Targets.front())] = Lanes & Machine.test(I).Holds;
  Entered[Routine] = true;
  runRegion(Graph.loops().size() + Routine);
  Entered[Routine] = false;
}

void BlockRunner::jumpByTable(const Instruction &I, LaneMask Lanes) {
  const RegisterValue &Offsets = Machine.tableIndex(I);
  if (Offsets.IsData)
    DataBranches.insert(I.index());
  for (; Lanes; Lanes &= Lanes - 1) {
    uint32_t Offset = Offsets.Lanes[llvm::countr_zero(Lanes)];
    unsigned Target = Offset / InstructionBytes;
    if (!llvm::is_contained(I.Targets, Target))
      Target = I.Targets[Target % I.Targets.size()];
    Waiting[Graph.blockOf(Target)] |= Lanes & -Lanes;
  }
}

/// Returns whether the lanes part.
bool BlockRunner::branch(const Block &B, LaneMask Lanes) {
  const Instruction &Last = Facts.instruction(B.last());
  // No sample is to fail an assert or to take a slow path.
  unsigned Only = onlyWarmSuccessor(Facts, B);
  if (Only == NoIndex && !Last.isBranch() && !Last.isExit() &&
      !Last.isReturn() && !B.Successors.empty())
    Only = B.Successors.back();
  if (Only != NoIndex) {
    Waiting[Only] |= Lanes;
    return false;
  }
  Condition Test = Machine.test(Last);
  // BRA.DIV asks whether the warp has converged, and it has.
  LaneMask Taken = Last.Mnemonic.size() > Last.Opcode.size() && Last.has("DIV")
                       ? 0
                       : Lanes & Test.Holds;
  if (Test.IsData)
    DataBranches.insert(B.last());
  if (Last.Targets.size() > 1)
    jumpByTable(Last, Taken);
  else if (Last.isBranch() && !Last.Targets.empty())
    Waiting[Graph.blockOf(Last.Targets.front())] |= Taken;
  for (unsigned Successor : B.Successors)
    if (Graph.block(Successor).Begin == B.End)
      Waiting[Successor] |= Lanes & ~Taken;
  return Taken != 0 && Taken != Lanes && !Last.isExit();
}
