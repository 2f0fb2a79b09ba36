// The commands with which clang compiles, or only parses, one unit.

#ifndef GESTELL_LIB_DRIVER_CLANGCOMPILE_H
#define GESTELL_LIB_DRIVER_CLANGCOMPILE_H

#include "NvccHabits.h"

namespace gestell::driver {

class ClangCompile {
public:
  using Listener = function_ref<void(StringRef Ptx)>;

  explicit ClangCompile(Unit &U) : U(U), Habits(U) {}

  /// \p ToParse: the unit's compiler may be another, and Gestell's own clang
  /// only reads the source.
  Error configure(bool ToParse = false);
  /// Also gives the unit its outline, if that takes no parse of its own.
  /// \p OnCode gets the PTX without its ledger, before clang has ended.
  Expected<std::string> compileFirst(Listener OnCode);
  Expected<std::string> compileAgain(const FrontEndChange &Change) const;
  /// The syntax of the device's side or of the host's. \p Read gets the files
  /// that it came from.
  Expected<std::string> parse(bool OfHost, std::vector<std::string> &Read);
  Error checkHost(ArrayRef<SourceEdit> Edits) const;
  /// Asks the driver what it would tell its back end, and ptxas.
  Expected<Recipe> askDriver(Words Args);
  Error saveIR(const Recipe &Made) const;
  /// The command without Gestell's plugin, and with no input, action or -o.
  Words stockCommand() const;

  /// An unwatched compile has no ledger to give its source lines.
  void addLines(Module &Plain);

  bool isWatched() const { return !Plugin.empty(); }
  const std::string &version() const { return Version; }
  const NvccHabits &habits() const { return Habits; }
  std::string savedInput() const { return U.Scratch.path("input.bc"); }

  static constexpr const char *LineTables = "-gline-directives-only";

private:
  Expected<ProcessResult> runClang(ArrayRef<std::string> Extra,
                                   std::vector<SourceEdit> Edits = {},
                                   Listener OnCode = nullptr) const;
  /// Runs it again for as long as something that nvcc has cures an error.
  Expected<ProcessResult> runCuring(ArrayRef<std::string> Extra,
                                    Listener OnCode = nullptr);
  /// That of the PTX, which ptxas may then assemble for a later one.
  Arch ptxTarget() const;
  Error addToolkit(Words &UserFlags, bool IsOlder);

  Unit &U;
  Words Base;
  std::string Plugin, Version;
  NvccHabits Habits;
  /// Line tables were seen to change no code.
  bool WithLines = false;
};

} // namespace gestell::driver

#endif
