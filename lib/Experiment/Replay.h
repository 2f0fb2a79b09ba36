// Compiles one kernel again with something changed, and traces the result.

#ifndef GESTELL_LIB_EXPERIMENT_REPLAY_H
#define GESTELL_LIB_EXPERIMENT_REPLAY_H

#include "gestell/Experiment/Experiments.h"
#include "gestell/Toolchain/Files.h"

namespace gestell {

/// One kernel, compiled with one variant's changes.
struct Replay {
  /// Unchanged if its SASS is the original's. Replayer::run traces it
  /// unless it failed or timed out.
  Outcome Ended = Outcome::Ran;
  Message Problem;
  /// It failed in a way that need not repeat.
  bool Transient = false;
  /// The PTX, with Gestell's comments blanked.
  std::string Text;
  std::optional<PtxModule> Ptx;
  std::optional<Ledger> History;
  Kernel Code;
  /// How it was made, for whoever reads its instructions.
  KernelHistory Made;
  TracedKernel Traced;

  bool wasTraced() const { return Traced.Facts != nullptr; }
  void fail(Message Why);
  void fail(Error E);
};

/// Fills in the text, the module and the ledger of \p Into.
Error readPtx(Expected<std::string> Annotated, Replay &Into);

/// A kernel under experiment.
struct KernelReplays {
  TracedKernel *Original = nullptr;
  /// The replays that it may still have.
  unsigned Budget = 0;
  /// Why replays from its IR do not count, if they do not.
  Message Unfaithful;
  /// What each set of edits of the source made of it.
  std::map<std::string, Replay> Edited;

  /// Its compile with no change; null before the first replay from its IR.
  const Replay *baseline() const;
  /// Frees the result of \p Changes, unless that was traced.
  void forget(const Variant &Changes);

private:
  friend class Replayer;
  /// Whether its IR compiles alone as it does beside the other kernels; not
  /// known before the first replay.
  std::optional<bool> CompilesAlone;
  /// Holds its IR without the other kernels, if it was isolated.
  std::optional<ScratchFolder> Alone;
  std::map<std::string, std::unique_ptr<Replay>> Done;
};

struct Request {
  KernelReplays *Of = nullptr;
  Variant Changes;
};

class Replayer {
public:
  Replayer(const Recipe &Compile, const Toolchain &Tools,
           const ExperimentOptions &Options)
      : Compile(Compile), Tools(Tools), Options(Options) {}

  const Recipe &Compile;
  const Toolchain &Tools;
  const ExperimentOptions &Options;
  /// The time limit of one tool in one replay.
  static constexpr unsigned Seconds = 300;

  /// Whether the input can be compiled with \p Changes.
  bool canRun(const Variant &Changes) const;

  /// Runs \p Batch in parallel, with one call of nvdisasm. Each result lives as
  /// long as its KernelReplays, and the same variant is compiled only once. The
  /// first replay from a kernel's IR also repeats its compile unchanged; if
  /// that gives other SASS, such replays fail. The caller keeps the budget.
  std::vector<const Replay *> run(ArrayRef<Request> Batch) const;

  /// The same, but nothing is traced: the results have only their instructions.
  std::vector<Replay *> compile(ArrayRef<Request> Batch) const;

  /// Keeps the kernel's IR apart from that of the others in its module, so that
  /// the time of a replay does not grow with the module.
  void isolate(KernelReplays &Of) const;

  /// Only as far as the PTX, in the form of Replay::Text.
  Expected<std::string> compileOnly(const Request &R) const;

  /// Runs ptxas on one kernel of \p Text, whose functions are those of \p Ptx.
  /// The kernel is not disassembled.
  Expected<Kernel> assembleKernel(StringRef Text, const PtxModule &Ptx,
                                  const std::string &Name,
                                  ArrayRef<std::string> ExtraFlags,
                                  const SourceFiles *Sources) const;

  /// Gives \p Kernels their instructions, with one call of nvdisasm.
  Error disassemble(ArrayRef<Kernel *> Kernels) const;

  /// Runs \p Work for each index below \p Count, on up to Options.Jobs threads.
  void inParallel(size_t Count, function_ref<void(size_t)> Work) const;

private:
  struct Job;

  static bool startsFromIR(const Request &R);
  Expected<std::string> compileToPtx(const Request &R) const;
  Expected<std::string> toPtx(const Request &R) const;
  void showProgress(StringRef Step, ArrayRef<Job *> Jobs, size_t Index) const;
  void build(ArrayRef<Job *> Jobs) const;
  void assemble(Job &J) const;
  void disassemble(ArrayRef<Job *> Jobs) const;
};

} // namespace gestell

#endif
