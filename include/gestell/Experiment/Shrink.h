// Makes a kernel's IR smaller, for as long as it meets a criterion, and writes
// a test of the pass that is to blame.

#ifndef GESTELL_EXPERIMENT_SHRINK_H
#define GESTELL_EXPERIMENT_SHRINK_H

#include "gestell/Experiment/Recipe.h"
#include "gestell/Toolchain/Toolchain.h"

namespace gestell::reduce {

/// The name of the reduced file, which its own source lines refer to.
constexpr llvm::StringLiteral TestName = "reduced.ll";

/// The IR of one kernel as text, with libdevice linked in, and with neither
/// debug information nor a ledger.
Expected<std::string> isolateKernel(const Recipe &Compile, StringRef Kernel,
                                    const Toolchain &Tools,
                                    const ScratchFolder &Scratch);

/// How the isolated IR is compiled: it has libdevice, and no line of its own.
/// Stock commands will find it in \p Folder.
Recipe recipeForTest(const Recipe &Compile, const ScratchFolder &Scratch,
                     StringRef Folder);

struct Criterion {
  std::function<bool(StringRef IR)> Holds;
  /// Given the IR once the quick clean-ups are done. May be null.
  std::function<void(StringRef IR)> Cleaned;
  /// Told of each step. May be null.
  std::function<void(StringRef)> Progress;
};

struct Shrunk {
  /// Each module that met the criterion, from the first to the smallest.
  std::vector<std::string> Steps;
  /// It ran into the time limit of a tool.
  bool CutShort = false;
};

/// No step adds undefined behaviour that LLVM can see.
Expected<Shrunk> shrink(std::string IR, const Criterion &Wanted,
                        const Toolchain &Tools, const ScratchFolder &Scratch);

unsigned countInstructions(StringRef IR);

/// A test for stock opt or llc and FileCheck, of what the run that \p Cause
/// names does to \p Kernel. The error says why there can be none.
Expected<std::string> passTest(const Recipe &Compile, StringRef Kernel,
                               const Origin &Cause, const Toolchain &Tools);

/// Writes \p Files, each a name and a text, and a configuration that lets lit
/// run the tests among them.
Error writeTests(StringRef Folder,
                 ArrayRef<std::pair<std::string, std::string>> Files,
                 const Toolchain &Tools);

/// Markdown for any text, and for a block of code.
std::string asMarkdown(StringRef Text);
std::string asCodeBlock(StringRef Language, StringRef Text);
/// \p Words as they must stand on a RUN line.
std::string asRunLine(ArrayRef<std::string> Words);

} // namespace gestell::reduce

#endif
