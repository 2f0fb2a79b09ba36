// Spawns the program, passes its output on, and forwards interrupts.

#include "Program.h"
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace gestell::run {

static volatile std::sig_atomic_t RunningChild, Interruption;

/// A program may take its time over the first interrupt, but not the second.
static void forwardSignal(int Signal) {
  if (RunningChild)
    kill(RunningChild, Interruption ? SIGKILL : Signal);
  Interruption = Signal;
}

static bool isSameFile(int A, int B) {
  struct stat First, Second;
  return fstat(A, &First) == 0 && fstat(B, &Second) == 0 &&
         First.st_dev == Second.st_dev && First.st_ino == Second.st_ino;
}

Program::Program(char **Command, bool MayRestart)
    : Command(Command), InputStart(lseek(STDIN_FILENO, 0, SEEK_CUR)) {
  // One pipe for both keeps their order.
  if (MayRestart && isSameFile(STDOUT_FILENO, STDERR_FILENO))
    Outputs = {Output{{STDOUT_FILENO, STDERR_FILENO}}};
  else if (MayRestart)
    Outputs = {Output{{STDOUT_FILENO}}, Output{{STDERR_FILENO}}};
  // What nohup ignores stays ignored.
  for (int Signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    if (std::signal(Signal, forwardSignal) == SIG_IGN)
      std::signal(Signal, SIG_IGN);
}

/// Returns whether the pipe is still open.
bool Program::relay(Output &Stream, bool Show) {
  char Bytes[1 << 16];
  ssize_t Size = read(Stream.Pipe, Bytes, sizeof(Bytes));
  ssize_t First = 0;
  for (ssize_t I = 0; I < Size && Show; ++I) {
    if (Stream.Read < Stream.Shown &&
        (Bytes[I] != '\n' || Stream.Read.first < Stream.Shown.first))
      First = I + 1;
    auto &[Line, Column] = Stream.Read;
    Stream.Read =
        Bytes[I] == '\n' ? Position{Line + 1, 0} : Position{Line, Column + 1};
  }
  Stream.Shown = std::max(Stream.Shown, Stream.Read);
  for (ssize_t Written = 0; Show && First < Size && Written >= 0;
       First += Written)
    Written = write(Stream.Descriptors.front(), Bytes + First, Size - First);
  return Size > 0;
}

void Program::relayUntilEnd(pid_t Child,
                            const std::filesystem::path &Abandoned) {
  // A daemon of the program's may hold the pipes open for ever, so the end is
  // when the program has gone and they are empty.
  constexpr int PollMilliseconds = 50;
  std::vector<pollfd> Pipes;
  for (const Output &Stream : Outputs)
    Pipes.push_back({Stream.Pipe, POLLIN, 0});
  for (size_t Open = Pipes.size(); Open;) {
    siginfo_t Ended{};
    waitid(P_PID, Child, &Ended, WEXITED | WNOHANG | WNOWAIT);
    int Ready =
        poll(Pipes.data(), Pipes.size(), Ended.si_pid ? 0 : PollMilliseconds);
    if (Ready == 0 && Ended.si_pid)
      return;
    bool Show = access(Abandoned.c_str(), F_OK) != 0;
    for (size_t I = 0; I < Pipes.size() && Ready > 0; ++I)
      if (Pipes[I].revents && !relay(Outputs[I], Show)) {
        Pipes[I].fd = -1;
        --Open;
      }
  }
}

Problem Program::run(const std::filesystem::path &Abandoned, int &ExitStatus) {
  if (InputStart >= 0)
    lseek(STDIN_FILENO, InputStart, SEEK_SET);
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  std::vector<int> WriteEnds;
  for (Output &Stream : Outputs) {
    int Ends[2];
    if (pipe2(Ends, O_CLOEXEC))
      return "cannot make a pipe: " + std::string(std::strerror(errno));
    Stream.Pipe = Ends[0];
    Stream.Read = {};
    WriteEnds.push_back(Ends[1]);
    for (int Descriptor : Stream.Descriptors)
      posix_spawn_file_actions_adddup2(&Actions, Ends[1], Descriptor);
  }
  pid_t Child = 0;
  int Error =
      posix_spawnp(&Child, *Command, &Actions, nullptr, Command, environ);
  posix_spawn_file_actions_destroy(&Actions);
  for (int End : WriteEnds)
    close(End);
  std::string Name = *Command;
  if (Error)
    return "cannot start " + Name + ": " + std::strerror(Error);

  RunningChild = Child;
  if (Interruption)
    kill(Child, Interruption);
  relayUntilEnd(Child, Abandoned);
  int Status = 0;
  while (waitpid(Child, &Status, 0) < 0 && errno == EINTR) {
  }
  RunningChild = 0;
  for (const Output &Stream : Outputs)
    close(Stream.Pipe);

  if (Interruption)
    return "interrupted (" + std::string(strsignal(Interruption)) + ")";
  if (WIFSIGNALED(Status) && access(Abandoned.c_str(), F_OK) != 0)
    return Name + " was ended by a signal (" + strsignal(WTERMSIG(Status)) +
           "); check that it runs without gestell-run";
  ExitStatus = WEXITSTATUS(Status);
  return std::nullopt;
}

} // namespace gestell::run
