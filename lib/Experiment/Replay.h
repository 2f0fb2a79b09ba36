// Compiles one kernel again with something changed, and examines the result.

#ifndef GESTELL_LIB_EXPERIMENT_REPLAY_H
#define GESTELL_LIB_EXPERIMENT_REPLAY_H

#include "gestell/Experiment/Experiments.h"

namespace gestell {

/// One kernel, compiled with one trial's changes.
struct Replay {
  /// Unchanged if its SASS is the original's. It was examined unless it failed
  /// or timed out.
  Outcome Ended = Outcome::Ran;
  std::string Problem;
  /// The PTX, with Gestell's comments blanked.
  std::string Text;
  std::optional<PtxModule> Ptx;
  std::optional<Ledger> History;
  Kernel Code;
  Examination Seen;

  bool wasExamined() const { return Seen.Facts != nullptr; }
};

/// Fills in the text, the module and the ledger of \p Into.
Error readPtx(Expected<std::string> Annotated, Replay &Into);

/// A kernel under experiment.
struct Patient {
  Examination *Original = nullptr;
  /// The replays that it may still have.
  unsigned Budget = 0;
  /// Why replays from its IR do not count, if they do not.
  std::string Unfaithful;

private:
  friend class Replayer;
  /// Whether its IR compiles alone as it does beside the other kernels; not
  /// known before the first replay.
  std::optional<bool> CompilesAlone;
  std::map<std::string, std::unique_ptr<Replay>> Done;
};

struct Request {
  Patient *Of = nullptr;
  Trial Change;
};

class Replayer {
public:
  Replayer(const Recipe &Made, const Toolchain &Tools,
           const ExperimentOptions &Options)
      : Made(Made), Tools(Tools), Options(Options) {}

  const Recipe &Made;
  const Toolchain &Tools;
  const ExperimentOptions &Options;

  /// Whether the input can be compiled with \p Change.
  bool canRun(const Trial &Change) const;

  /// Runs \p Batch in parallel, with one call of nvdisasm. Each result lives as
  /// long as its patient, and the same trial is compiled only once. The first
  /// replay from a kernel's IR also repeats its compile unchanged; if that
  /// gives other SASS, such replays fail. The caller keeps the budget.
  std::vector<const Replay *> run(ArrayRef<Request> Batch) const;

  /// Only as far as the PTX, in the form of Replay::Text.
  Expected<std::string> compileOnly(const Request &R) const;

  /// Runs ptxas on one kernel of \p Text, whose functions are those of \p Ptx.
  /// The kernel is not disassembled.
  Expected<Kernel> assembleKernel(StringRef Text, const PtxModule &Ptx,
                                  const std::string &Name,
                                  ArrayRef<std::string> ExtraFlags,
                                  const SourceFiles *Sources) const;

  /// Runs \p Work for each index below \p Count, on up to Options.Jobs threads.
  void inParallel(size_t Count, function_ref<void(size_t)> Work) const;

private:
  struct Job;

  Expected<std::string> toPtx(const Request &R) const;
  void build(ArrayRef<Job *> Jobs) const;
  void assemble(Job &J) const;
  void disassemble(ArrayRef<Job *> Jobs) const;

  /// The time limit of one tool in one replay.
  static constexpr unsigned Seconds = 300;
};

/// What a replay did to the finding at \p Index of \p Original, and its price.
Experiment judge(const Examination &Original, unsigned Index,
                 const Trial &Change, const Replay &Result);

/// The index of the same finding in a replay that was examined, or NoIndex.
unsigned counterpart(const Examination &Original, unsigned Index,
                     const Examination &Replayed);

} // namespace gestell

#endif
