// Turns measurements into the sentences of a report.

#include "Wording.h"
#include "Blame.h"
#include "KernelName.h"
#include "Metrics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"
#include <cmath>
#include <set>

namespace gestell::profile {

std::string percent(double Share) {
  double Percent = 100 * Share;
  return Percent > 0 && Percent < 1 ? text("{0:f1}%", Percent)
                                    : text("{0:f0}%", Percent);
}

/// "32", "4.5".
static std::string figure(double Value) {
  return std::abs(Value - std::round(Value)) < 0.05 || Value >= 100
             ? text("{0:f0}", Value)
             : text("{0:f1}", Value);
}

static StringRef stallName(StringRef Reason) {
  return llvm::StringSwitch<StringRef>(Reason)
      .Case("long_sb", "waiting for global or local memory")
      .Case("short_sb", "waiting for shared memory or a special function")
      .Case("mio", "the shared-memory queue is full")
      .Case("lg", "the global and local queue is full")
      .Case("tex", "the texture queue is full")
      .Case("math", "a pipe is busy")
      .Case("wait", "a fixed latency")
      .Case("barrier", "at a barrier")
      .Case("membar", "at a fence")
      .Case("not_selected", "another warp issued")
      .Case("selected", "issuing")
      .Case("no_inst", "fetching instructions")
      .Case("branch_resolving", "resolving a branch")
      .Case("dispatch", "the dispatcher is busy")
      .Case("imc", "waiting for a constant")
      .Case("gmma", "waiting for a warpgroup's MMA")
      .Case("sleep", "asleep")
      .Case("drain", "finishing stores")
      .Default(Reason);
}

/// Without samples, shares are of executions.
static StringRef basis(const MeasuredKernel &M) {
  return M.Total && M.Total->Samples ? "stall samples" : "executions";
}

/// Empty for an ideal access.
static std::string describeExcess(const MeasuredInstruction &Counts) {
  if (!Counts.Actual || !Counts.Ideal ||
      !(Counts.ExcessSectors || Counts.ExcessWavefronts))
    return "";
  return text("{0} {1} a warp for an ideal {2}", figure(*Counts.Actual),
              Counts.ExcessSectors ? "sectors" : "wavefronts",
              figure(*Counts.Ideal));
}

std::string describeFinding(const KernelReport &K, const MeasuredFinding &M,
                            std::optional<double> PredictedAccess) {
  const MeasuredInstruction &Counts = M.Counts;
  std::string Text = text("{0} of {1}", percent(M.Share), basis(*K.Measured));
  if (Counts.Executions)
    Text += text("; {0:N} executions", Counts.Executions);
  if (std::string Excess = describeExcess(Counts); !Excess.empty()) {
    Text += "; " + Excess;
    if (PredictedAccess)
      Text += text(" (predicted {0})", figure(*PredictedAccess));
  }
  if (constexpr double NearlyAll = 30;
      Counts.Lanes && *Counts.Lanes < NearlyAll)
    Text += text("; {0} of 32 lanes active", figure(*Counts.Lanes));
  return Text;
}

static std::string describeRun(const KernelReport &K, const MeasuredKernel &M,
                               double Microseconds) {
  std::string Text = Microseconds < 1000
                         ? text("Ran in {0} us", figure(Microseconds))
                         : text("Ran in {0:f2} ms", Microseconds / 1000);
  if (!M.Device.empty())
    Text += " on " + M.Device;
  if (M.Launches > 1)
    Text += text(" (mean of {0} launches)", M.Launches);
  if (M.OccupancyPercent) {
    Text += text(", at {0:f0}% occupancy", *M.OccupancyPercent);
    if (K.Occupancy)
      Text += text(" (predicted {0}%)", K.Occupancy->percent());
  }
  return Text + ".";
}

static std::string describeLimit(const KernelReport &K,
                                 const MeasuredKernel &M) {
  double Busiest =
      llvm::max_element(M.Utilisation, llvm::less_second())->second;
  std::string Text = M.LimitUnit.empty()
                         ? text("Limited by {0}: no unit is over {1:f0}% busy",
                                M.Limit, std::ceil(Busiest))
                         : text("Limited by {0}: {1} at {2:f0}% of peak",
                                M.Limit, unitName(M.LimitUnit), Busiest);
  if (K.Estimate || K.Schedule)
    Text += text(" (predicted {0})",
                 K.Estimate ? K.Estimate->Limit : K.Schedule->Limit);
  return Text + ".";
}

static std::string describePlace(const SourceLine &Source, uint32_t Offset) {
  return Source ? text("line {0}", Source.Line) : text("{0:x}", Offset);
}

static std::string describeTrip(const LoopReport &Loop, double Cycles) {
  std::string Text =
      text("A trip of the loop at {0} takes {1} cycles a warp",
           describePlace(Loop.Source, Loop.Header), figure(Cycles));
  if (Loop.Schedule && Loop.Schedule->Cycles)
    Text += text(" (predicted {0})", figure(*Loop.Schedule->Cycles));
  return Text + ".";
}

static std::string describeRoof(const Roofline &Roof) {
  if (constexpr double NextToNothing = 0.005; Roof.OfRoof < NextToNothing)
    return "Far under its roofline: it does next to no floating-point work or "
           "DRAM traffic.";
  return text("Reaches {0} of its roofline: {1} of {2} {3} GFLOP/s, and {4} of "
              "{5} GB/s from DRAM.",
              percent(Roof.OfRoof), figure(Roof.Gflops),
              figure(Roof.PeakGflops), StringRef(Roof.Precision).upper(),
              figure(Roof.GigabytesPerSecond),
              figure(Roof.PeakGigabytesPerSecond));
}

static std::string describeStalls(const MeasuredInstruction &Total) {
  std::vector<std::pair<std::string, uint64_t>> Stalls(Total.Stalls.begin(),
                                                       Total.Stalls.end());
  llvm::stable_sort(
      Stalls, [](const auto &A, const auto &B) { return A.second > B.second; });
  SmallVector<std::string, 3> Parts;
  for (const auto &[Reason, Samples] : ArrayRef(Stalls).take_front(3))
    Parts.push_back(text("{0} {1}", percent(share(Samples, Total.Samples)),
                         stallName(Reason)));
  return text("Stalls: {0}.", llvm::join(Parts, ", "));
}

/// The most wasteful access whose addresses no analysis could know, if it moves
/// at least twice what it needs.
static std::string describeUnforeseen(const KernelReport &K) {
  const InstructionReport *Worst = nullptr;
  uint64_t Most = 0;
  for (const InstructionReport &I : K.Instructions) {
    if (!I.Measured || (I.Access && I.Access->Actual))
      continue;
    const MeasuredInstruction &Counts = *I.Measured;
    uint64_t Excess = Counts.ExcessSectors + Counts.ExcessWavefronts;
    if (Excess > Most && Counts.Actual >= 2 * Counts.Ideal.value_or(0)) {
      Worst = &I;
      Most = Excess;
    }
  }
  if (!Worst)
    return "";
  return text("The {0} at {1} could not be predicted: it took {2}.",
              Worst->Opcode, describePlace(Worst->Source, Worst->Offset),
              describeExcess(*Worst->Measured));
}

static StringRef pastTense(StringRef Verb) {
  return llvm::StringSwitch<StringRef>(Verb)
      .Case("create", "created")
      .Case("clone", "copied")
      .Case("move", "moved")
      .Case("replace", "merged")
      .Default("changed");
}

/// Nearly every instruction is edited by some pass. What tells is a pass that
/// is a finding's culprit or that moved code; failing those, one that made
/// code.
static SmallVector<const MeasuredPass *, 3>
notablePasses(const KernelReport &K, const MeasuredKernel &M) {
  constexpr double WorthSaying = 0.1;
  constexpr size_t Most = 3;
  SmallVector<const MeasuredPass *, Most> Notable;
  const MeasuredPass *Maker = nullptr;
  for (const MeasuredPass &Pass : M.Passes) {
    if (Pass.Share < WorthSaying || Notable.size() == Most)
      break;
    bool IsCulprit = llvm::any_of(K.Findings, [&](const Finding &F) {
      return F.Cause.Pass == Pass.Pass ||
             llvm::is_contained(F.Cause.Chain, Pass.Pass);
    });
    if (IsCulprit || Pass.Verb == "move")
      Notable.push_back(&Pass);
    else if (!Maker && (Pass.Verb == "create" || Pass.Verb == "clone"))
      Maker = &Pass;
  }
  if (Notable.empty() && Maker)
    Notable.push_back(Maker);
  return Notable;
}

std::vector<std::string> describeKernel(const KernelReport &K,
                                        const MeasuredKernel &M) {
  std::vector<std::string> Sentences;
  if (M.Microseconds)
    Sentences.push_back(describeRun(K, M, *M.Microseconds));
  if (!M.Limit.empty())
    Sentences.push_back(describeLimit(K, M));
  if (M.Trip)
    Sentences.push_back(describeTrip(K.Loops[M.Trip->Loop], M.Trip->Cycles));
  // The roofline counts neither tensor nor integer work.
  if (M.Roof && M.LimitUnit != "tensor")
    Sentences.push_back(describeRoof(*M.Roof));
  if (M.Total && !M.Total->Stalls.empty())
    Sentences.push_back(describeStalls(*M.Total));
  if (!M.Lines.empty())
    Sentences.push_back(text(
        "{0} of {1} are on {2}:{3}.", percent(M.Lines.front().Share), basis(M),
        llvm::sys::path::filename(M.Lines.front().File), M.Lines.front().Line));
  if (std::string Unforeseen = describeUnforeseen(K); !Unforeseen.empty())
    Sentences.push_back(std::move(Unforeseen));
  for (const MeasuredPass *Pass : notablePasses(K, M))
    Sentences.push_back(text("{0} of {1} are on instructions that {2} {3}.",
                             percent(Pass->Share), basis(M), Pass->Pass,
                             pastTense(Pass->Verb)));
  return Sentences;
}

std::string collectingCommand(ArrayRef<const KernelReport *> Kernels,
                              ArrayRef<StringRef> Sections,
                              ArrayRef<StringRef> Pages) {
  // A name is a regular expression within a shell's quotes; '.' is safe in
  // both.
  std::set<std::string> Functions;
  for (const KernelReport *K : Kernels) {
    std::string Function = KernelName(K->Name).function();
    std::replace_if(
        Function.begin(), Function.end(),
        [](char C) { return !llvm::isAlnum(C) && C != '_'; }, '.');
    Functions.insert(Function);
  }
  std::string Command = "ncu";
  if (constexpr size_t MostNamed = 8; Functions.size() <= MostNamed)
    Command += text(" -k 'regex:^({0})$'", llvm::join(Functions, "|"));
  for (StringRef Section : Sections)
    Command += text(" {0}", Section);
  Command += " -f -o run PROGRAM";
  for (StringRef Page : Pages)
    Command +=
        text(" && ncu --import run.ncu-rep --csv --page {0} > {0}.csv", Page);
  return Command;
}

} // namespace gestell::profile
