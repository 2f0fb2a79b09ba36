// Compiles edits of the source. The front end must read the whole file, so the
// edits of different kernels share one compile, and an edit of a template is
// compiled once for all its instances.

#ifndef GESTELL_LIB_EXPERIMENT_FIXES_EDITCOMPILER_H
#define GESTELL_LIB_EXPERIMENT_FIXES_EDITCOMPILER_H

#include "../Replay.h"
#include <deque>
#include <set>

namespace gestell::fixes {

struct EditRequest {
  KernelReplays *Of;
  std::vector<SourceEdit> Edits;
};

class EditCompiler {
public:
  /// \p Kernels are those of the module that were traced.
  EditCompiler(ArrayRef<TracedKernel *> Kernels, const Replayer &Runs);

  /// \p Asked may be run later, so it may share an earlier request's compile.
  /// Those of one \p Round go together.
  void expect(const EditRequest &Asked, unsigned Round);
  /// Compiles \p Batch, unless that was done.
  void prepare(ArrayRef<EditRequest> Batch);
  /// Each kernel with its edits made, traced. A result has a problem if its
  /// edits harm another kernel, or the host code. It lives as long as its
  /// KernelReplays.
  std::vector<const Replay *> run(ArrayRef<EditRequest> Batch);

private:
  /// One compile of the whole module.
  struct Build {
    /// Has the PTX and the ledger, or else the problem.
    Replay Whole;
    /// The kernels that it changed or was meant to, by their original names.
    std::map<std::string, Kernel> Codes;
    /// Those that some edit was known to reach.
    std::set<std::string> Reached;
    /// What it does to each kernel that is not its subject; nothing if no harm.
    std::map<std::string, Message> Harm;
  };
  struct Entry {
    std::vector<SourceEdit> Edits;
    unsigned Round = 0;
    /// The kernels that the edits may change; all, if there is no outline.
    std::set<std::string> Reach;
    Build *In = nullptr;
    std::optional<Message> HostProblem;
  };

  Entry &entryFor(const EditRequest &Asked, unsigned Round);
  std::vector<std::vector<Entry *>> group(ArrayRef<Entry *> Wanted);
  void compile(ArrayRef<Entry *> Group, size_t Wanted);
  Error build(ArrayRef<Entry *> Group, Build &Into);
  Error readOriginals();
  Error traceOriginals(ArrayRef<std::string> Names);
  Message harmTo(const std::string &Name, Build &In) const;
  void checkOthers(ArrayRef<EditRequest> Batch);
  Message problemOf(const EditRequest &Asked);

  const Replayer &Runs;
  std::map<std::string, const TracedKernel *> Traced;
  /// The module's kernels as they are, and the traces of those that had none.
  std::map<std::string, Kernel> Originals;
  std::map<std::string, std::string> StableNames;
  std::deque<TracedKernel> Bystanders;
  KernelHistory History;
  std::map<std::string, Entry> Entries;
  std::vector<Entry *> InOrder;
  std::deque<Build> Builds;
  std::mutex Lock;
};

} // namespace gestell::fixes

#endif
