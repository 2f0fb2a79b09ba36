// Shares out each kernel's replays among its findings, and runs them in rounds,
// so that many replays go through one call of nvdisasm.

#include "Fixes/Fixes.h"
#include <deque>

namespace gestell {

/// Runs one part of \p Inquiries to its end. Each kernel keeps \p Reserve of
/// its budget for what follows. \p Beside run with the first round, for later.
static void runPart(ArrayRef<Inquiry *> Inquiries, Inquiry::Part Now,
                    const Replayer &Runs, unsigned Reserve = 0,
                    std::vector<Request> Beside = {}) {
  while (true) {
    std::vector<Request> Batch = std::exchange(Beside, {});
    size_t Others = Batch.size();
    std::vector<size_t> Counts;
    for (Inquiry *I : Inquiries) {
      Patient &Of = I->patient();
      std::vector<Trial> Trials =
          I->next(Now, Of.Budget - std::min(Of.Budget, Reserve));
      Of.Budget -= Trials.size();
      Counts.push_back(Trials.size());
      for (Trial &Change : Trials)
        Batch.push_back({&Of, std::move(Change)});
    }
    if (Batch.empty())
      return;
    std::vector<const Replay *> Results = Runs.run(Batch);
    ArrayRef<const Replay *> Rest = ArrayRef(Results).drop_front(Others);
    for (auto [I, Count] : llvm::zip(Inquiries, Counts)) {
      I->learn(Rest.take_front(Count));
      Rest = Rest.drop_front(Count);
      if (Count)
        I->conclude();
    }
  }
}

static unsigned defaultBudget(const Examination &E) {
  constexpr unsigned ForEachWarning = 12, Most = 36;
  unsigned Warnings = llvm::count_if(
      E.Seen, [](const Observation &Seen) { return Seen.Found.isWarning(); });
  return std::min(Warnings * ForEachWarning, Most);
}

static void experimentOn(ArrayRef<Examination *> Kernels, const Replayer &Runs,
                         std::vector<std::string> &Remarks) {
  const std::optional<unsigned> &Budget = Runs.Options.Budget;
  std::deque<Patient> Patients;
  std::deque<Inquiry> Inquiries;
  std::vector<Inquiry *> Warnings, Notes;
  for (Examination *E : Kernels) {
    Patient &Of = Patients.emplace_back();
    Of.Original = E;
    Of.Budget = Budget.value_or(defaultBudget(*E));
    for (auto [Index, Seen] : llvm::enumerate(E->Seen))
      if (Seen.Found.isWarning() || Budget)
        (Seen.Found.isWarning() ? Warnings : Notes)
            .push_back(&Inquiries.emplace_back(Of, Index, Runs));
  }

  // A search would use up any budget, so it leaves some for fixes and notes.
  constexpr unsigned KeptFromSearch = 4;
  unsigned Reserve =
      Budget ? std::min(*Budget / 3, 3 * KeptFromSearch) : KeptFromSearch;
  for (ArrayRef<Inquiry *> Findings : {ArrayRef(Warnings), ArrayRef(Notes)}) {
    fixes::FixSearch Fixes(Findings, Runs);
    // A budget that the user gave goes to proofs first.
    runPart(Findings, Inquiry::Part::Suspects, Runs, 0,
            Budget ? std::vector<Request>() : Fixes.firstTrials());
    runPart(Findings, Inquiry::Part::Search, Runs, Reserve);
    Fixes.finish();
  }
  if (Budget)
    runPart(Warnings, Inquiry::Part::Enablers, Runs);
  for (const Inquiry &Done : Inquiries)
    addStockCommand(Done, Runs);

  for (const Patient &Of : Patients)
    if (!Of.Unfaithful.empty())
      Remarks.push_back(text("No experiment on the passes of {0} counts: {1}.",
                             Of.Original->Code->Name, Of.Unfaithful));
}

std::vector<std::string> runExperiments(ArrayRef<Examination *> Kernels,
                                        const Recipe &Made,
                                        const Toolchain &Tools,
                                        const ExperimentOptions &Options) {
  // Replays stay in memory until their kernel is settled.
  constexpr size_t KernelsAtOnce = 8;
  Replayer Runs(Made, Tools, Options);
  std::vector<std::string> Remarks;
  for (size_t First = 0; First < Kernels.size(); First += KernelsAtOnce)
    experimentOn(Kernels.drop_front(First).take_front(KernelsAtOnce), Runs,
                 Remarks);
  return Remarks;
}

} // namespace gestell
