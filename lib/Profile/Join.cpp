// Puts a profile's counts on a report's instructions, lines and passes.

#include "Match.h"
#include "Metrics.h"
#include "Rank.h"
#include "Wording.h"
#include <set>

namespace gestell {

using namespace profile;

/// The counts of all launches together, one row for each instruction of \p K.
static ProfiledCode sumLaunches(const KernelReport &K,
                                ArrayRef<const ProfiledCode *> Launches) {
  ProfiledCode Sum;
  Sum.Instructions.resize(K.Instructions.size());
  for (const ProfiledCode *Code : Launches) {
    Sum.HasExecutions |= Code->HasExecutions;
    Sum.HasAccesses |= Code->HasAccesses;
    for (auto [Into, Row] : llvm::zip(Sum.Instructions, Code->Instructions)) {
      accumulate(Into.Counts, Row.Counts);
      Into.L1Cycles += Row.L1Cycles;
    }
  }
  return Sum;
}

/// What each pass did to the IR behind \p I. The front end and instruction
/// selection make everything, so they tell nothing.
static std::set<std::pair<StringRef, StringRef>>
deedsOn(const KernelReport &K, const InstructionReport &I) {
  std::set<std::pair<StringRef, StringRef>> Deeds;
  // A spill has the history of its value, but no pass made it.
  if (I.Synthetic == "spill")
    return Deeds;
  std::optional<unsigned> At = I.History;
  // A saved report may hold a cycle.
  for (size_t Left = K.Steps.size(); At && *At < K.Steps.size() && Left;
       --Left) {
    const HistoryStep &Step = K.Steps[*At];
    if (Step.Phase != "input" && Step.Phase != "selection" &&
        Step.Phase != "unwatched")
      Deeds.emplace(Step.Pass, Step.Verb);
    At = Step.Previous;
  }
  if (!I.History)
    for (const std::string &Pass : I.Passes)
      Deeds.emplace(Pass, "touch");
  return Deeds;
}

template <typename Key, typename Group>
static std::vector<Group> costliestFirst(std::map<Key, Group> Groups,
                                         const MeasuredInstruction &Total) {
  std::vector<Group> Sorted;
  for (Group &G : llvm::make_second_range(Groups)) {
    G.Share = Total.Samples ? share(G.Counts.Samples, Total.Samples)
                            : share(G.Counts.Executions, Total.Executions);
    Sorted.push_back(std::move(G));
  }
  llvm::stable_sort(
      Sorted, [](const Group &A, const Group &B) { return A.Share > B.Share; });
  return Sorted;
}

static void placeCounts(KernelReport &K, const ProfiledCode &Code,
                        MeasuredKernel &M) {
  MeasuredInstruction Total;
  std::map<std::pair<StringRef, unsigned>, MeasuredLine> Lines;
  std::map<std::pair<StringRef, StringRef>, MeasuredPass> Passes;
  for (auto [I, Row] : llvm::zip(K.Instructions, Code.Instructions)) {
    I.Measured = Row.Counts;
    // Averages over unlike instructions mean nothing.
    MeasuredInstruction Counts = Row.Counts;
    Counts.Actual = Counts.Ideal = std::nullopt;
    accumulate(Total, Counts);
    if (I.Source) {
      MeasuredLine &Line = Lines[{I.Source.File, I.Source.Line}];
      Line.File = I.Source.File;
      Line.Line = I.Source.Line;
      accumulate(Line.Counts, Counts);
    }
    for (const auto &Deed : deedsOn(K, I)) {
      MeasuredPass &Pass = Passes[Deed];
      Pass.Pass = Deed.first.str();
      Pass.Verb = Deed.second.str();
      accumulate(Pass.Counts, Counts);
    }
  }
  M.Lines = costliestFirst(std::move(Lines), Total);
  M.Passes = costliestFirst(std::move(Passes), Total);
  M.Total = std::move(Total);
}

/// Divides the schedulers' time among the trips of the loop that dominates.
static std::optional<MeasuredTrip> timeHotLoop(const KernelReport &K,
                                               const ProfiledCode &Code,
                                               const Match &Found) {
  double Cycles = 0;
  size_t Counted = 0;
  for (const ProfiledLaunch *Launch : Found.Launches)
    if (std::optional<double> More = Launch->metric(metric::SchedulerCycles)) {
      Cycles += *More;
      ++Counted;
    }
  if (Cycles <= 0 || Counted != Found.Code.size())
    return std::nullopt;

  uint64_t Total = 0;
  std::vector<uint64_t> Executions(K.Loops.size());
  std::vector<uint64_t> Trips(K.Loops.size());
  for (auto [I, Row] : llvm::zip(K.Instructions, Code.Instructions)) {
    Total += Row.Counts.Executions;
    if (!I.Loop || *I.Loop >= K.Loops.size())
      continue;
    Executions[*I.Loop] += Row.Counts.Executions;
    if (I.Offset == K.Loops[*I.Loop].Header)
      Trips[*I.Loop] = Row.Counts.Executions;
  }
  constexpr double Dominant = 0.85;
  for (unsigned Loop = 0; Loop < K.Loops.size(); ++Loop)
    if (double Share = share(Executions[Loop], Total);
        Share >= Dominant && Trips[Loop])
      return MeasuredTrip{Loop,
                          Cycles * Share / static_cast<double>(Trips[Loop])};
  return std::nullopt;
}

/// Two exports of one run each list all of its launches.
template <typename Page>
static unsigned countLaunches(const std::vector<const Page *> &Pages) {
  std::map<StringRef, unsigned> InFile;
  unsigned Most = 0;
  for (const Page *One : Pages)
    Most = std::max(Most, ++InFile[One->File]);
  return Most;
}

namespace {

/// The kernels for which something was not collected.
struct Gaps {
  std::vector<const KernelReport *> Everything;
  std::vector<const KernelReport *> SourcePage;
  std::vector<const KernelReport *> RawPage;
};

} // namespace

static void joinKernel(KernelReport &K, const Match &Found, Gaps &Missing) {
  MeasuredKernel &M = K.Measured.emplace();
  M.Launches =
      std::max(countLaunches(Found.Code), countLaunches(Found.Launches));
  describeLaunches(Found.Launches, M);
  if (M.Limit.empty() || !M.Roof)
    Missing.RawPage.push_back(&K);

  ProfiledCode Code = sumLaunches(K, Found.Code);
  bool Sampled = llvm::any_of(Code.Instructions, [](const auto &Row) {
    return Row.Counts.Samples != 0;
  });
  if (!Sampled || !Code.HasExecutions)
    Missing.SourcePage.push_back(&K);
  if (Sampled || Code.HasExecutions) {
    placeCounts(K, Code, M);
    M.Trip = timeHotLoop(K, Code, Found);
    rankFindings(K, Code);
  }
  M.Summary = describeKernel(K, M);
  if (Found.Code.empty())
    M.Summary.emplace_back("The profile has no SASS, so only the name and the "
                           "registers were checked against this compile.");
  if (Found.OtherBuilds)
    M.Summary.push_back(text("Left out: {0} of other SASS under this name.",
                             counted(Found.OtherBuilds, "listing")));
}

static void sayWhatIsMissing(const Gaps &Missing, Report &R) {
  constexpr StringRef Opening = "The profile lacks ";
  llvm::erase_if(R.Remarks,
                 [&](StringRef Remark) { return Remark.starts_with(Opening); });
  auto Say = [&](ArrayRef<const KernelReport *> Kernels, StringRef What,
                 ArrayRef<StringRef> Sections, ArrayRef<StringRef> Pages) {
    if (!Kernels.empty())
      R.Remarks.push_back(text("{0}{1} {2}. Collect that with: {3}", Opening,
                               What, counted(Kernels.size(), "kernel"),
                               collectingCommand(Kernels, Sections, Pages)));
  };
  Say(Missing.SourcePage, "executions or stall samples for",
      {"--section SourceCounters"}, {"source"});
  Say(Missing.RawPage, "the limit or the roofline of", {"--set full"}, {"raw"});
  Say(Missing.Everything, "any launch of", {"--set full"}, {"source", "raw"});
}

Error joinProfile(const Profile &P, Report &R) {
  if (P.Code.empty() && P.Launches.empty())
    return Error::success();
  Expected<std::vector<Match>> Matches = matchKernels(P, R);
  if (!Matches)
    return Matches.takeError();
  Gaps Missing;
  for (auto [K, Found] : llvm::zip(R.Kernels, *Matches))
    if (!Found.empty())
      joinKernel(K, Found, Missing);
    else if (!K.Measured)
      Missing.Everything.push_back(&K);
  for (const std::string &Remark : P.Remarks)
    if (!llvm::is_contained(R.Remarks, Remark))
      R.Remarks.push_back(Remark);
  sayWhatIsMissing(Missing, R);
  return Error::success();
}

} // namespace gestell
