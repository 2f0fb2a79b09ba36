// Finds and proves causes by compiling whole inputs again: those of a
// difference, and those of a finding whose compiler could not be watched.

#ifndef GESTELL_BISECT_BISECT_H
#define GESTELL_BISECT_BISECT_H

#include "gestell/Compare/Diff.h"
#include "gestell/Driver/Driver.h"

namespace gestell {

/// How a report was made.
struct CompileSetUp {
  std::string Input;
  DriverOptions Options;
  ToolchainOptions Tools;
};

/// The diff of two reports, after each kernel of \p New has been estimated on
/// what its partner in \p Old assumed.
ReportDiff diffOnOneLaunch(const Report &Old, Report &New,
                           const DiffOptions &Options = {});

/// Tests the cause of each difference by replays, and finds one where the
/// reports show none. A side that is a saved report or a binary is left alone.
void proveCauses(ReportDiff &D, const CompileSetUp &Old,
                 const CompileSetUp &New);

/// Gives the cause of each difference the IR before and after its run.
void showCauses(ReportDiff &D, const CompileSetUp &Old,
                const CompileSetUp &New);

/// Names a pass for the warnings of \p R whose clang was not watched.
void bisectFindings(Report &R, const DriverOptions &Options,
                    const ToolchainOptions &Tools);

/// Seeks a cause and a fix for the warnings of \p R's Triton kernels, by
/// replays in the Triton of \p Python.
void replayTriton(Report &R, StringRef Python, const DriverOptions &Options,
                  const Toolchain &Tools);

/// Reduces the worst regression of kind \p What, or of any kind if that is
/// empty, into \p Folder: to LLVM IR if a watched pass is to blame, and else to
/// a pair of PTX files.
Error reduceDifference(const ReportDiff &D, const CompileSetUp &Old,
                       const CompileSetUp &New, StringRef What,
                       StringRef Folder);

} // namespace gestell

#endif
