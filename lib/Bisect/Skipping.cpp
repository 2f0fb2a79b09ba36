// The first pass at which two compiles part need not be the one that costs
// time. So that pass is left out on both sides. If they still differ, the new
// ledgers name the next, and so on. The culprit is the pass whose absence
// closed most of the gap.

#include "Proofs.h"
#include "gestell/Correlate/PassRoles.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;
using namespace gestell::bisect;

namespace {

struct Inquiry {
  KernelDiff *Of;
  /// The passes that are left out, in the order in which they were found.
  std::vector<Origin> Suspects;
  /// The gap at first, and then without each further suspect.
  std::vector<double> Gaps;

  Flags passes() const {
    Flags Names;
    for (const Origin &Each : Suspects)
      Names.push_back(Each.Pass);
    return Names;
  }
  bool timeDiffers() const {
    return Of->Time && !Of->Time->Measured &&
           (Of->Time->isSlower() || Of->Time->isFaster());
  }
  /// Says whether there is a further pass to leave out.
  bool suspect(const std::optional<Origin> &Cause);
  /// Says whether the inquiry goes on.
  bool learn(const KernelDiff *Left);
  void conclude();
};

} // namespace

bool Inquiry::suspect(const std::optional<Origin> &Cause) {
  if (!Cause || Cause->Where != Stage::Llvm || Cause->Pass.empty() ||
      !isOptional(Cause->Pass) || llvm::is_contained(passes(), Cause->Pass))
    return false;
  Suspects.push_back(*Cause);
  return true;
}

void Inquiry::conclude() {
  auto Closed = [&](size_t Index) {
    return (Gaps[Index] - Gaps[Index + 1]) / Gaps.front();
  };
  auto All = llvm::to_vector(llvm::seq(Suspects.size()));
  // Where no time is at stake, the first pass that was seen to differ stands.
  size_t Guilty = *llvm::max_element(All, [&](size_t A, size_t B) {
    return timeDiffers() ? Closed(A) < Closed(B)
                         : Suspects[A].Sure < Suspects[B].Sure;
  });
  Origin Cause = Suspects[Guilty];
  Flags Others = passes();
  llvm::erase(Others, Cause.Pass);
  if (!Others.empty()) {
    Cause.Clauses.push_back(
        render(difference::OthersDifferToo(Others, Others.size() == 1)));
    Cause.Reason = llvm::join(Cause.Clauses, "; ");
  }
  Experiment &Last = Of->Experiments.back();
  Last.Removed = true;
  Last.Proof = Others.empty() || (timeDiffers() && 2 * Closed(Guilty) >= 1);
  if (Last.Proof)
    Cause.Sure = Confidence::Confirmed;
  assignCause(*Of, std::move(Cause));
}

bool Inquiry::learn(const KernelDiff *Left) {
  recordReplay(*Of, difference::WithoutOnBothSides(passes()), Left);
  if (!Left)
    return false;
  Gaps.push_back(gapOf(*Left));
  // So little of the gap is left that the rest need not be followed up.
  constexpr double Rest = 0.25;
  if (Left->Result != Verdict::Identical &&
      !(timeDiffers() && Left->Time &&
        std::abs(Gaps.back()) <= Rest * std::abs(Gaps.front())))
    return suspect(Left->Cause);
  conclude();
  return false;
}

static DriverOptions skipping(const Recompiler &Side,
                              ArrayRef<const KernelReport *> Kernels,
                              ArrayRef<std::string> Passes) {
  Flags Skips;
  for (const std::string &Pass : Passes)
    if (llvm::is_contained(Side.input(*Kernels.front()).Passes, Pass))
      Skips.push_back("-gestell-skip=" + Pass);
  return Side.optionsFor(Kernels, Skips);
}

void bisect::proveBySkipping(ArrayRef<KernelDiff *> Kernels,
                             const Recompiler &Old, const Recompiler &New) {
  constexpr unsigned DefaultRounds = 4;
  std::vector<Inquiry> Open;
  for (KernelDiff *K : Kernels)
    if (Inquiry First{K, {}, {gapOf(*K)}}; First.suspect(K->Cause))
      Open.push_back(std::move(First));
  for (unsigned Left = New.SetUp.Options.Experiments.value_or(DefaultRounds);
       Left && !Open.empty(); --Left) {
    // Kernels with the same suspects share a compile.
    std::map<Flags, std::vector<Inquiry>> Groups;
    for (Inquiry &Each : std::exchange(Open, {}))
      Groups[Each.passes()].push_back(std::move(Each));
    for (auto &[Passes, Group] : Groups) {
      std::vector<const KernelReport *> Before, After;
      for (const Inquiry &Each : Group) {
        Before.push_back(Each.Of->Old);
        After.push_back(Each.Of->New);
      }
      New.progress("replaying " +
                   render(difference::WithoutOnBothSides(Passes)));
      Rerun Again(Old, skipping(Old, Before, Passes), New,
                  skipping(New, After, Passes));
      for (Inquiry &Each : Group)
        if (Each.learn(Again.kernel(Each.Of->Name)))
          Open.push_back(std::move(Each));
    }
  }
}
