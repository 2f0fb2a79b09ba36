// Starts the user's program, more than once if need be, and waits for it.

#ifndef GESTELL_TOOLS_RUN_PROGRAM_H
#define GESTELL_TOOLS_RUN_PROGRAM_H

#include "Formats.h"
#include <sys/types.h>

namespace gestell::run {

class Program {
public:
  /// The output of a program that may be started again goes through pipes, so
  /// that no line of it is shown twice. From here on, an interrupt goes to the
  /// program and does not end this process.
  Program(char **Command, bool MayRestart);

  /// Runs it to its end. Once the file Abandoned exists, this start is known to
  /// be lost, and nothing more of its output is shown. A crash is a problem
  /// unless the start was lost already; an interrupt always is.
  [[nodiscard]] Problem run(const std::filesystem::path &Abandoned,
                            int &ExitStatus);

private:
  /// A place in the output. It counts lines first, as the times that a program
  /// prints differ in length from one start to the next.
  using Position = std::pair<uint64_t, uint64_t>;
  struct Output {
    std::vector<int> Descriptors;
    Position Shown{}, Read{};
    int Pipe = -1;
  };

  static bool relay(Output &Stream, bool Show);
  void relayUntilEnd(pid_t Child, const std::filesystem::path &Abandoned);

  char **Command;
  std::vector<Output> Outputs;
  off_t InputStart;
};

} // namespace gestell::run

#endif
