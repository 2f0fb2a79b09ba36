// Sets each replay of a Triton kernel beside the unchanged one, and words it.

#include "TritonReplays.h"
#include "gestell/Compare/Inventory.h"
#include "gestell/Wording/Differences.h"
#include "gestell/Wording/Replays.h"
#include "gestell/Wording/Triton.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;
using namespace gestell::bisect;

bool TritonTrial::skipsPass() const { return stage() != Stage::Source; }

bool TritonTrial::addsFact() const {
  return Of->What == TritonReplay::Type::Divisible ||
         Of->What == TritonReplay::Type::Hint;
}

Stage TritonTrial::stage() const {
  switch (Of->What) {
  case TritonReplay::Type::MlirPass:
    return Stage::Mlir;
  case TritonReplay::Type::Hoisting:
    return Of->Names.front() == "triton_licm" ? Stage::Mlir : Stage::Llvm;
  case TritonReplay::Type::OptimizerPass:
  case TritonReplay::Type::LlvmPass:
    return Stage::Llvm;
  default:
    return Stage::Source;
  }
}

/// MLIR numbers the values that a Python variable has had: "start_3".
static StringRef variableOf(StringRef Value) {
  auto [Name, Number] = Value.rsplit('_');
  return llvm::all_of(Number, llvm::isDigit) ? Name : Value;
}

Message TritonTrial::change() const {
  std::string Names = llvm::join(Of->Names, " and ");
  if (skipsPass())
    return replay::Without(Names);
  if (Of->What == TritonReplay::Type::Divisible)
    return triton::Divisible(Names, Of->Names.size() == 1);
  if (Of->What == TritonReplay::Type::Hint)
    return triton::Hint(
        llvm::join(llvm::map_range(Of->Names, variableOf), " and "));
  return triton::Setting(Names,
                         Of->Value ? std::to_string(*Of->Value) : "None");
}

Message TritonTrial::advice() const {
  if (skipsPass())
    return {};
  if (Of->What == TritonReplay::Type::Hint)
    return triton::AddHint(change());
  return addsFact() ? triton::MakeDivisible(change())
                    : triton::LaunchWith(change());
}

static Figures figuresOf(const KernelReport &K) {
  Figures F;
  std::tie(F.Registers, F.SpillBytes, F.StackBytes) =
      std::tie(K.Registers, K.SpillBytes, K.StackBytes);
  F.Instructions = countInstructions(K);
  return F;
}

Experiment TritonTrial::describe(bool Removed,
                                 const KernelReport &Unchanged) const {
  Experiment E;
  E.Change = render(skipsPass() ? change() : replay::WithEdit(change()));
  E.Removed = Removed;
  E.Before = figuresOf(Unchanged);
  E.After = figuresOf(*Of->kernel());
  E.NewWarnings = NewWarnings;
  double Before = Unchanged.Estimate->Microseconds;
  E.Price = render(difference::TimesLeft(text("{0:f1}", Before),
                                         text("{0:f1}", Before * Slowdown)));
  Message Ending = Removed ? replay::Goes() : replay::Remains();
  E.Result = render(replay::Priced(Ending, E.Price));
  return E;
}

void TritonTrial::offer(Finding &F, const Experiment &Shown) const {
  Message What = advice();
  F.Remedy = {render(What), /*Verified=*/true,  {},
              Shown.Price,  renderCaveat(What), What.code().str()};
  F.Remedy.CodeSha256 = Of->kernel()->CodeSha256;
}

static bool warnsOf(const KernelReport &K, Kind What) {
  return llvm::any_of(K.Findings, [&](const Finding &F) {
    return F.What == What && F.isWarning();
  });
}

static bool hasUnknownAddress(const InstructionReport &I) {
  return I.Access && I.Access->Space == "global" && !I.Access->Actual;
}

/// The estimate is kind to an address that it cannot follow, such as one that a
/// change of layout sends through shared memory.
static bool hidesWaste(const KernelReport &Made,
                       const KernelReport &Unchanged) {
  llvm::SmallSet<unsigned, 8> Wasteful;
  for (const InstructionReport &I : Unchanged.Instructions)
    if (I.Access && I.Access->Space == "global" &&
        I.Access->Actual > I.Access->Ideal)
      Wasteful.insert(I.Source.Line);
  auto Unknown = [&](const KernelReport &K) {
    return llvm::count_if(K.Instructions, [&](const InstructionReport &I) {
      return hasUnknownAddress(I) && Wasteful.contains(I.Source.Line);
    });
  };
  return Unknown(Made) > Unknown(Unchanged);
}

static TritonTrial weigh(const KernelReport &Unchanged,
                         const TritonReplay &Changed) {
  const KernelReport &Made = *Changed.kernel();
  TritonTrial T{&Changed,
                Made.Estimate->Microseconds / Unchanged.Estimate->Microseconds};
  T.Unsure = Made.Estimate->Unsure ||
             llvm::any_of(Made.Instructions, hasUnknownAddress);
  for (const Finding &F : Made.Findings)
    if (F.isWarning() && !warnsOf(Unchanged, F.What) &&
        !llvm::is_contained(T.NewWarnings, F.What))
      T.NewWarnings.push_back(F.What);
  return T;
}

std::vector<TritonTrial> bisect::weighReplays(ArrayRef<TritonReplay> Replays) {
  using Type = TritonReplay::Type;
  const KernelReport &Unchanged = *Replays.front().kernel();
  auto IsSame = [&](const TritonReplay &Each) {
    return Each.kernel() && Each.kernel()->CodeSha256 == Unchanged.CodeSha256;
  };
  bool OptIsFaithful = llvm::any_of(Replays, [&](const TritonReplay &Each) {
    return Each.What == Type::StandIn && IsSame(Each);
  });
  std::vector<TritonTrial> Trials;
  for (const TritonReplay &Each : Replays)
    if (Each.What > Type::History && Each.kernel() && !IsSame(Each) &&
        Each.kernel()->Estimate && !hidesWaste(*Each.kernel(), Unchanged) &&
        (OptIsFaithful ||
         (Each.What != Type::OptimizerPass && Each.What != Type::Hoisting)))
      Trials.push_back(weigh(Unchanged, Each));
  return Trials;
}
