// Takes a warp through the control flow. Each block runs once in each trip, for
// all the lanes that reach it, so paths meet again and never multiply.

#include "WarpMachine.h"
#include "llvm/ADT/bit.h"

using namespace gestell;
using namespace gestell::lanes;

void Visits::noteRun(Doubt With, LaneMask Lanes) {
  if (With < Doubted ||
      (With == Doubted && llvm::popcount(Lanes) > llvm::popcount(Fullest))) {
    Doubted = With;
    Fullest = Lanes;
  }
}

void Visits::add(const Visits &Other) {
  noteRun(Other.Doubted, Other.Fullest);
  Tests += Other.Tests;
  Splits += Other.Splits;
  TestsData |= Other.TestsData;
  WritesDifferent |= Other.WritesDifferent;
  WritesData |= Other.WritesData;
}

Program::Program(const KernelFacts &Facts)
    : Facts(Facts), Regions(findRegions(Facts)) {
  for (const Instruction &I : Facts.instructions()) {
    Operations.emplace_back(I);
    FirstSite.push_back(Sites.size());
    bool Shared = I.space() == Space::Shared;
    if (!I.accessBytes() || (!Shared && I.space() != Space::Global))
      continue;
    for (const Operand &Op : I.Operands)
      if (Op.isAddress())
        Sites.push_back({I.index(), Shared || &Op != I.address(), &Op});
  }
  FirstSite.push_back(Sites.size());
}

std::vector<std::vector<unsigned>>
lanes::findRegions(const KernelFacts &Facts) {
  const ControlFlow &Flow = Facts.flow();
  size_t Loops = Flow.loops().size();
  size_t Routines = Facts.kernel().Subroutines.size();
  std::vector<std::vector<unsigned>> Regions(Loops + Routines + 1);
  for (unsigned Index : Flow.order()) {
    const Block &B = Flow.block(Index);
    size_t Routine = Facts.instruction(B.Begin).Routine;
    auto Enter = [&](unsigned LoopIndex) {
      Regions[LoopIndex != NoIndex ? LoopIndex
                                   : Loops + std::min(Routine, Routines)]
          .push_back(Index);
    };
    Enter(B.Loop);
    if (B.Loop != NoIndex && Flow.loops()[B.Loop].Header == Index)
      Enter(Flow.loops()[B.Loop].Parent);
  }
  return Regions;
}

namespace {

using StatePtr = std::unique_ptr<WarpState>;

class WarpWalker {
public:
  WarpWalker(const Program &Code, Trace &Log)
      : Code(Code), Facts(Code.Facts), Flow(Facts.flow()), Log(Log),
        Machine(Code, Log, Pool), Waiting(Flow.blocks().size()),
        Entered(Facts.kernel().Subroutines.size()),
        Allowance(StepsPerInstruction * Facts.instructions().size() +
                  SpareSteps) {}
  void run();

private:
  /// Past its allowance, a run enters no call and repeats no loop.
  static constexpr size_t StepsPerInstruction = 16;
  static constexpr size_t SpareSteps = 4096;
  static constexpr unsigned DeepestRegion = 64;

  /// The place where a loop's last sampled trip could have left it.
  struct WayOut {
    unsigned LoopIndex = NoIndex;
    unsigned Target = NoIndex;
    StatePtr State;
  };

  void runRegion(unsigned Region, bool Repeat);
  void runLoop(unsigned LoopIndex, bool Repeat);
  void cutLoop(const WarpState &Entry, const WarpState &Looping, WayOut Way);
  void runBlock(unsigned Index, WarpState &State);
  void call(const Instruction &I, WarpState &State);
  void leave(unsigned Index, const WarpState &State);
  void send(StatePtr &To, const WarpState &State, LaneMask Lanes,
            Doubt Otherwise);
  void jump(unsigned From, unsigned To, const WarpState &State, LaneMask Lanes,
            Doubt Otherwise);
  bool isColdBlock(unsigned Index) const {
    return Facts.isCold(Flow.block(Index).last());
  }

  const Program &Code;
  const KernelFacts &Facts;
  const ControlFlow &Flow;
  Trace &Log;
  ValuePool Pool;
  WarpMachine Machine;
  std::vector<StatePtr> Waiting; ///< At the start of each block.
  std::vector<bool> Entered;     ///< The subroutines that are running.
  StatePtr Returned;
  std::vector<WayOut> WaysOut; ///< For each loop that is running.
  size_t Allowance;
  size_t Steps = 0;
  unsigned Depth = 0;
};

} // namespace

void WarpWalker::run() {
  Waiting[0] = std::make_unique<WarpState>();
  Waiting[0]->Registers.fill(Pool.unknown());
  Waiting[0]->Active = Log.Where.lanes();
  runRegion(Code.Regions.size() - 1, /*Repeat=*/true);
}

void WarpWalker::runRegion(unsigned Region, bool Repeat) {
  if (Depth == DeepestRegion)
    return;
  ++Depth;
  for (unsigned Index : Code.Regions[Region]) {
    unsigned LoopIndex = Flow.block(Index).Loop;
    if (!Waiting[Index])
      continue;
    if (LoopIndex != NoIndex && LoopIndex != Region) {
      runLoop(LoopIndex, Repeat);
      continue;
    }
    StatePtr State = std::move(Waiting[Index]);
    runBlock(Index, *State);
  }
  --Depth;
}

/// Only the first trip repeats the loops inside, so a nest adds and does not
/// multiply. A short loop makes more trips: a reduction tree changes with each.
void WarpWalker::runLoop(unsigned LoopIndex, bool Repeat) {
  constexpr unsigned LeastTrips = 2;
  constexpr unsigned MostTrips = 8;
  constexpr unsigned StepsPerLoop = 256;
  const Loop &L = Flow.loops()[LoopIndex];
  unsigned Trips = std::clamp(StepsPerLoop / L.Size, LeastTrips, MostTrips);
  StatePtr &Looping = Waiting[L.Header];
  auto Entry = std::make_unique<WarpState>(*Looping);
  WaysOut.push_back({LoopIndex});
  for (unsigned Trip = 1;; ++Trip) {
    runRegion(LoopIndex, Repeat && Trip == 1);
    if (!Looping || !Repeat || Trip == Trips || Steps > Allowance ||
        (Trip >= LeastTrips && Looping->Doubted > Entry->Doubted))
      break;
  }
  WayOut Way = std::move(WaysOut.back());
  WaysOut.pop_back();
  if (StatePtr Left = std::move(Looping); Left && Way.State)
    cutLoop(*Entry, *Left, std::move(Way));
}

/// Lets out the lanes that are still looping, as if the bound were smaller.
void WarpWalker::cutLoop(const WarpState &Entry, const WarpState &Looping,
                         WayOut Way) {
  // If lanes make different numbers of trips, that changes the results.
  if (Looping.Active != Entry.Active)
    for (auto [Now, Before] :
         llvm::zip_equal(Way.State->Registers, Entry.Registers))
      if (Now != Before)
        Now = Pool.unknown();
  Way.State->Doubted = Looping.Doubted;
  jump(NoIndex, Way.Target, *Way.State, Looping.Active, NotReached);
}

void WarpWalker::runBlock(unsigned Index, WarpState &State) {
  const Block &B = Flow.block(Index);
  Steps += B.size();
  for (unsigned Inst : B.instructions()) {
    const Instruction &I = Facts.instruction(Inst);
    if (I.isCall())
      call(I, State);
    else if (!I.isBranch() && !I.isExit() && !I.isReturn())
      Machine.execute(I, State);
  }
  leave(Index, State);
}

void WarpWalker::call(const Instruction &I, WarpState &State) {
  if (Facts.isCold(I.index()))
    return;
  Split Parts = Machine.test(I, State);
  Log.OfInstruction[I.index()].noteRun(State.Doubted, State.Active);
  unsigned Routine = Facts.kernel().routineCalledBy(I);
  if (Routine != NoIndex && !Entered[Routine] && Steps <= Allowance) {
    StatePtr Outer = std::move(Returned);
    send(Returned, State, Parts.False, NotReached);
    send(Waiting[Flow.blockOf(I.Targets.front())], State, Parts.True,
         Parts.Otherwise);
    Entered[Routine] = true;
    runRegion(Flow.loops().size() + Routine, /*Repeat=*/true);
    Entered[Routine] = false;
    std::swap(Outer, Returned);
    if (Outer) {
      State.Registers = Outer->Registers;
      return;
    }
  }
  const DefUse &Values = Facts.defUse();
  for (unsigned Value : Values.writes(I.index()))
    State.Registers[WarpState::slotOf(Values.value(Value).Register)] =
        Pool.unknown();
}

void WarpWalker::leave(unsigned Index, const WarpState &State) {
  const Block &B = Flow.block(Index);
  const Instruction &Last = Facts.instruction(B.last());
  ArrayRef<unsigned> Next = B.Successors;
  if (!Last.isBranch() && !Last.isExit() && !Last.isReturn()) {
    for (unsigned Successor : Next)
      jump(Index, Successor, State, State.Active, NotReached);
    return;
  }
  Split Parts = Machine.test(Last, State);
  Visits &Seen = Log.OfInstruction[B.last()];
  Seen.noteRun(State.Doubted, State.Active);
  // These ask whether the warp has converged, and it has.
  if (Last.has("DIV"))
    Parts = {0, State.Active};
  if (Last.isReturn())
    send(Returned, State, Parts.True, Parts.Otherwise);

  // No sample is to fail an assert or to take a slow path.
  SmallVector<unsigned, 2> Warm(llvm::make_filter_range(
      Next, [&](unsigned Successor) { return !isColdBlock(Successor); }));
  if (Warm.size() == 1 && Next.size() > 1)
    return jump(Index, Warm.front(), State, State.Active, NotReached);
  bool Table = Last.Targets.size() > 1;
  bool OneWay = Table && Machine.readsUniform(Last, State, State.Active);
  Seen.TestsData |= Table && !OneWay;
  for (unsigned Successor : Warm) {
    unsigned Begin = Flow.block(Successor).Begin;
    LaneMask Lanes = Begin == B.End ? Parts.False : 0;
    if (OneWay && Successor != Warm.front())
      Parts = {0, Parts.False, OtherArguments};
    if (Table || llvm::is_contained(Last.Targets, Begin))
      Lanes |= Parts.True;
    jump(Index, Successor, State, Lanes, Parts.Otherwise);
  }
}

void WarpWalker::send(StatePtr &To, const WarpState &State, LaneMask Lanes,
                      Doubt Otherwise) {
  if (!Lanes && Otherwise == NotReached)
    return;
  Doubt Doubted = State.Doubted + (Lanes ? 0 : Otherwise);
  if (To && To->Doubted < Doubted)
    return;
  auto Arriving = std::make_unique<WarpState>(State);
  Arriving->Active = Lanes ? Lanes : State.Active;
  Arriving->Doubted = Doubted;
  if (To)
    Pool.join(*To, *Arriving);
  else
    To = std::move(Arriving);
}

void WarpWalker::jump(unsigned From, unsigned To, const WarpState &State,
                      LaneMask Lanes, Doubt Otherwise) {
  send(Waiting[To], State, Lanes, Otherwise);
  if (From == NoIndex)
    return;
  for (WayOut &Way : llvm::reverse(WaysOut)) {
    if (!Flow.loopHasBlock(Way.LoopIndex, From) ||
        Flow.loopHasBlock(Way.LoopIndex, To))
      break;
    Way.Target = To;
    Way.State = std::make_unique<WarpState>(State);
  }
}

Trace lanes::runWarp(const Program &Code, const World &Where) {
  Trace Log{Where};
  Log.OfInstruction.resize(Code.Facts.instructions().size());
  Log.OfSite.resize(Code.Sites.size());
  WarpWalker(Code, Log).run();
  return Log;
}
