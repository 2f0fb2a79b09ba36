// The forms of stall in which loads that do not depend on one another still go
// to memory one after the other: the loop is rolled, or a branch or a store
// stands between them.

#include "Dataflow.h"
#include "RoundTrips.h"

namespace gestell {

/// Fewer waits than this are the ordinary steps of a computation.
static constexpr unsigned LeastSerialLoads = 4;

/// With no bad instruction to show, it is a finding only if its cure gains, on
/// this grid or on a small one.
static std::optional<Observation> ifWorthwhile(const KernelFacts &Facts,
                                               Observation Seen,
                                               Evidence Grounds, WhatIf Cure) {
  grade(Facts, Seen, Grounds, std::move(Cure));
  Seen.NeedsTrial = Seen.Found.isWarning();
  if (Seen.Found.Cost < WorthAWarning &&
      !Seen.Found.Metrics.count("small_grid_gain"))
    return std::nullopt;
  return Seen;
}

static std::vector<Group> copiesOfEach(const KernelFacts &Facts,
                                       ArrayRef<unsigned> Loads) {
  std::map<std::tuple<StringRef, unsigned, unsigned>, Group> ByPlace;
  for (unsigned Load : Loads)
    if (const Frame *Place = Facts.sourceOf(Load))
      ByPlace[{Place->File, Place->Line, Place->Column}].push_back(Load);
  std::vector<Group> Copies;
  llvm::append_range(Copies, llvm::make_second_range(ByPlace));
  llvm::stable_sort(Copies, [](const Group &A, const Group &B) {
    return A.size() > B.size();
  });
  return Copies;
}

/// Whether the next trip needs what \p Load reads, to know where to read.
static bool steersNextTrip(const KernelFacts &Facts, unsigned Load,
                           unsigned Loop) {
  bool Steers = decidesExit(Facts, Load, Loop);
  walkForward(Facts, Load, [&](unsigned User) {
    Steers |= User <= Load && Facts.flow().loopHas(Loop, User) &&
              isFarLoad(Facts.instruction(User));
    return Facts.flow().loopHas(Loop, User);
  });
  return Steers;
}

static double tripsOf(const KernelFacts &Facts, unsigned Loop) {
  const Estimate &Cost = estimateOf(Facts);
  const Block &Header = Facts.flow().block(Facts.loops()[Loop].Header);
  double Entries =
      Header.Dominator == NoIndex
          ? 1
          : Cost.executions(Facts.flow().block(Header.Dominator).last());
  return Entries > 0 ? Cost.executions(Header.Begin) / Entries : 0;
}

/// The loads that unrolling would let start a trip early.
static Group liftableLoads(const KernelFacts &Facts, unsigned Loop) {
  std::vector<unsigned> Body = ownInstructions(Facts, Loop);
  bool Writes = false;
  for (unsigned Index : Body) {
    const Instruction &I = Facts.instruction(Index);
    if (I.isBarrier() || I.isCall() || I.isAsyncCopy() || I.is("MEMBAR"))
      return {};
    Writes |= holdsBackLoads(I);
  }
  Group Loads;
  for (unsigned Index : Body) {
    const Instruction &I = Facts.instruction(Index);
    if (!isFarLoad(I))
      continue;
    if (I.has("STRONG") || steersNextTrip(Facts, Index, Loop))
      return {};
    if ((!Writes || I.has("CONSTANT")) && runsInEachTrip(Facts, Index, Loop))
      Loads.push_back(Index);
  }
  return Loads;
}

std::optional<Observation> findRolledLoads(const KernelFacts &Facts,
                                           unsigned Loop,
                                           const RoundTrips &Trips) {
  // LLVM makes no more copies unasked. More loaded registers cost occupancy.
  constexpr unsigned MostCopies = 8, MostLoadedRegisters = 32;
  const struct Loop &Shape = Facts.loops()[Loop];
  Group Loads = Shape.Children.empty() ? liftableLoads(Facts, Loop) : Group();
  if (Loads.empty())
    return std::nullopt;
  std::vector<Group> ByPlace = copiesOfEach(Facts, Loads);
  unsigned Copies = Facts.loopFacts(Loop).Unroll.value_or(
      ByPlace.empty() ? 1 : ByPlace.back().size());
  unsigned Registers = 0;
  for (unsigned Load : Loads)
    Registers += Facts.instruction(Load).Defs.size();
  // The trips that are left over run one by one, so there must be few of them.
  unsigned Factor = llvm::bit_floor(
      std::min({MostCopies / std::max(Copies, 1U),
                MostLoadedRegisters / std::max(Registers, 1U),
                unsigned(std::min<double>(tripsOf(Facts, Loop), MostCopies))}));
  if (Factor < 2)
    return std::nullopt;

  Observation Seen = observe(Facts, Kind::Stall, {Loads}, Subkind::FewInFlight);
  size_t InFlight = std::max<size_t>(Trips.Loads / Trips.Awaited.size(), 1);
  Seen.Found.Metrics = {{"loads", Trips.Loads},
                        {"waits", Trips.Awaited.size()},
                        {"copies", Copies},
                        {"better_copies", Copies * Factor}};
  Seen.Advice = {advice::UnrollBy(Copies * Factor)};
  Seen.Found.Message = render(finding::FewInFlight(
      InFlight > 1, InFlight, eachTrip(Facts, Seen), InFlight * Factor));
  // More warps would do as well as more copies, so the grid must be known.
  bool KnowsGrid = !Facts.launch().isGridAssumed();
  std::optional<Observation> Found =
      ifWorthwhile(Facts, std::move(Seen),
                   evidence(KnowsGrid && Shape.Blocks.size() == 1, false),
                   WhatIf().overlap(Loads, Factor));
  // ptxas lifts a load over a branch only now and then, so more must be at
  // stake.
  constexpr double LeastOverBranches = 0.15;
  if (Found && KnowsGrid && Found->Found.Cost >= LeastOverBranches)
    Found->NeedsTrial = true;
  return Found;
}

/// Whether the address of \p Load needs a load from \p First on.
static bool needsLoadSince(const KernelFacts &Facts, unsigned Load,
                           unsigned First) {
  bool Needs = false;
  walkBack(Facts, addressOf(Facts, Load), [&](unsigned Index) {
    Needs |= Index >= First && isFarLoad(Facts.instruction(Index));
    return Index >= First;
  });
  return Needs;
}

static bool decidesBranch(const KernelFacts &Facts, unsigned Load) {
  bool Decides = false;
  walkForward(Facts, Load, [&](unsigned User) {
    const Instruction &I = Facts.instruction(User);
    Decides |= I.isBranch() || I.isExit();
    return !I.accessesMemory();
  });
  return Decides;
}

static std::optional<Observation>
observeSerial(const KernelFacts &Facts, const Group &Loads, Subkind Form) {
  if (Loads.size() < LeastSerialLoads)
    return std::nullopt;
  Observation Seen = observe(Facts, Kind::Stall, {Loads}, Form);
  Seen.Found.Metrics = {{"loads", Loads.size()}, {"waits", Loads.size()}};
  bool Stores = Form == Subkind::LoadsBehindStores;
  Seen.Advice = {advice::ReadAllFirst()};
  if (Stores)
    Seen.Advice.insert(Seen.Advice.begin(), advice::UseRestrict());
  Seen.Found.Message = render(
      Stores ? finding::BehindStores(Loads.size(), eachTrip(Facts, Seen))
             : finding::BehindBranches(Loads.size(), eachTrip(Facts, Seen)));
  return ifWorthwhile(Facts, std::move(Seen), Evidence::Sound,
                      WhatIf().overlap(Loads, double(Loads.size())));
}

std::optional<Observation> findLoadsBehindBranches(const KernelFacts &Facts,
                                                   unsigned Loop,
                                                   const RoundTrips &Trips) {
  const ControlFlow &Flow = Facts.flow();
  for (const Group &Copies : copiesOfEach(Facts, Trips.Awaited)) {
    if (Copies.size() < LeastSerialLoads)
      break;
    Group Apart;
    for (unsigned Load : Copies)
      if (Apart.empty() || Flow.blockOf(Load) != Flow.blockOf(Apart.back()))
        Apart.push_back(Load);
    if (llvm::none_of(Apart, [&](unsigned Load) {
          const Instruction &I = Facts.instruction(Load);
          return I.has("STRONG") ||
                 (Trips.Stores && Loop != NoIndex && !I.has("CONSTANT")) ||
                 decidesBranch(Facts, Load) ||
                 needsLoadSince(Facts, Load, Apart.front());
        }))
      if (auto Seen = observeSerial(Facts, Apart, Subkind::LoadsBehindBranches))
        return Seen;
  }
  return std::nullopt;
}

std::optional<Observation> findLoadsBehindStores(const KernelFacts &Facts,
                                                 const RoundTrips &Trips) {
  if (!Trips.Stores || Trips.Awaited.size() < LeastSerialLoads)
    return std::nullopt;
  // The longest run in one block, with a store between each two.
  Group Longest, Run;
  for (unsigned Load : Trips.Awaited) {
    if (!isUnmarkedReadOnly(Facts, Load))
      continue;
    if (!Run.empty() &&
        (Facts.flow().blockOf(Run.back()) != Facts.flow().blockOf(Load) ||
         needsLoadSince(Facts, Load, Run.front())))
      Run.clear();
    if (Run.empty() ||
        llvm::any_of(Facts.instructions().slice(Run.back(), Load - Run.back()),
                     holdsBackLoads))
      Run.push_back(Load);
    if (Run.size() > Longest.size())
      Longest = Run;
  }
  return observeSerial(Facts, Longest, Subkind::LoadsBehindStores);
}

} // namespace gestell
