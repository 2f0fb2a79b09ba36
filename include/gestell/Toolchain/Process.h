// Runs an outside program by argument list, within a time limit.

#ifndef GESTELL_TOOLCHAIN_PROCESS_H
#define GESTELL_TOOLCHAIN_PROCESS_H

#include "gestell/LLVM.h"
#include <functional>

namespace gestell {

struct Command {
  /// The path of the program, then its arguments.
  std::vector<std::string> Args;
  /// Where it runs; empty for the current folder.
  std::string Directory;
  /// Variables to set, as NAME=VALUE.
  std::vector<std::string> Environment;
  /// The time limit. With 0, Toolchain::run applies its own, and runProcess
  /// none.
  unsigned Seconds = 0;
  /// Gets all of the standard output so far, each time that it grows.
  std::function<void(StringRef)> OnOutput;
};

struct ProcessResult {
  enum class Ending : uint8_t { Exited, Signalled, TimedOut };
  Ending Ended = Ending::Exited;
  /// The exit status, the signal, or the seconds that were allowed.
  int Code = 0;
  std::string Out;
  std::string Err;

  bool succeeded() const { return Ended == Ending::Exited && Code == 0; }
  bool timedOut() const { return Ended == Ending::TimedOut; }
  /// "exited with status 1", "was ended by signal 9 (Killed)".
  std::string ending() const;
};

/// A tool that ran and did not succeed. Its text is the tool's own message.
class ToolFailure : public llvm::ErrorInfo<ToolFailure> {
public:
  static char ID;

  ToolFailure(StringRef Tool, ProcessResult Result)
      : Tool(Tool), Result(std::move(Result)) {}

  const ProcessResult &result() const { return Result; }
  void log(raw_ostream &OS) const override;
  std::error_code convertToErrorCode() const override;

private:
  std::string Tool;
  ProcessResult Result;
};

/// Runs \p C with no input, and captures what it prints. It is an error only if
/// the program could not be started. Safe to call from several threads.
Expected<ProcessResult> runProcess(const Command &C);

/// \p Word as a POSIX shell must be given it.
std::string quoteForShell(StringRef Word);
std::string quoteCommand(ArrayRef<std::string> Words);
/// Splits \p Line as a POSIX shell does, expanding nothing.
std::vector<std::string> splitCommand(StringRef Line);

} // namespace gestell

#endif
