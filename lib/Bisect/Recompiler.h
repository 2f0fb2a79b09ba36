// Compiles the input of a report again, with other flags.

#ifndef GESTELL_LIB_BISECT_RECOMPILER_H
#define GESTELL_LIB_BISECT_RECOMPILER_H

#include "gestell/Bisect/Bisect.h"
#include "gestell/Experiment/Recipe.h"

namespace gestell::bisect {

using Flags = std::vector<std::string>;

class Recompiler {
public:
  Recompiler(CompileSetUp SetUp, const Report &First)
      : SetUp(std::move(SetUp)), First(First), Tools(this->SetUp.Tools) {}

  const CompileSetUp SetUp;
  const Report &First;
  const Toolchain Tools;

  /// Whether \p K came from a file that can be compiled again.
  bool canCompile(const KernelReport &K) const;
  bool isWatched(const KernelReport &K) const {
    return canCompile(K) && !K.Digests.empty() && input(K).Format != "ptx";
  }
  const InputReport &input(const KernelReport &K) const {
    return inputOf(First, K);
  }

  /// The options that only trace \p Kernels, which have one target, with
  /// \p ForLlvm after -mllvm.
  DriverOptions optionsFor(ArrayRef<const KernelReport *> Kernels,
                           ArrayRef<std::string> ForLlvm = {}) const;
  Expected<Report> compile(const DriverOptions &Options) const {
    return analyze(SetUp.Input, Options, Tools);
  }
  /// Compiles \p K again, and gives \p Use the recipe.
  Error withRecipe(const KernelReport &K,
                   function_ref<Error(const Recipe &)> Use) const;
  void progress(const Twine &Step) const;
};

/// Both sides, compiled again.
class Rerun {
public:
  /// Runs the two in parallel.
  Rerun(function_ref<Expected<Report>()> MakeOld,
        function_ref<Expected<Report>()> MakeNew);
  Rerun(const Recompiler &Old, const DriverOptions &ForOld,
        const Recompiler &New, const DriverOptions &ForNew)
      : Rerun([&] { return Old.compile(ForOld); },
              [&] { return New.compile(ForNew); }) {}
  Rerun(const Rerun &) = delete;
  Rerun &operator=(const Rerun &) = delete;

  /// The pair of kernels of that name; null if a compile failed.
  const KernelDiff *kernel(StringRef Name) const;
  const KernelDiff *onlyKernel() const {
    return Diff.Kernels.size() == 1 ? kernel(Diff.Kernels[0].Name) : nullptr;
  }

private:
  Report Old, New;
  ReportDiff Diff;
};

/// The logarithm of NEW's time over OLD's; 0 if that is not known.
double gapOf(const KernelDiff &D);

/// Whether \p Again has the regression that \p First has: half of its loss of
/// time or, if it lost none, a regression of the same kind.
bool showsAgain(const KernelDiff &First, const KernelDiff &Again);

} // namespace gestell::bisect

#endif
