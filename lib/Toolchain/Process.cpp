// Runs programs with posix_spawn. LLVM's ExecuteAndWait cannot capture output,
// ignores its time limit off the main thread, and leaves grandchildren running.

#include "gestell/Toolchain/Process.h"
#include "Leftovers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Errno.h"
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace gestell;
using Clock = std::chrono::steady_clock;

namespace {

/// Carries one output of a child into a string.
class Pipe {
public:
  Pipe(std::string &Into, size_t Limit,
       std::function<void(StringRef)> OnMore = nullptr)
      : Into(Into), Limit(Limit), OnMore(std::move(OnMore)) {}
  Pipe(const Pipe &) = delete;
  Pipe &operator=(const Pipe &) = delete;
  ~Pipe() {
    closeEnd(0);
    closeEnd(1);
  }

  bool open() { return pipe2(Ends.data(), O_CLOEXEC) == 0; }
  int reader() const { return Ends[0]; }
  int writer() const { return Ends[1]; }
  void closeWriter() { closeEnd(1); }

  void readSome() {
    std::array<char, 1 << 16> Buffer;
    ssize_t Size = llvm::sys::RetryAfterSignal(-1, read, reader(),
                                               Buffer.data(), Buffer.size());
    if (Size <= 0)
      return closeEnd(0);
    if (Into.size() >= Limit)
      return;
    Into.append(Buffer.data(), Size);
    if (OnMore)
      OnMore(Into);
  }

private:
  void closeEnd(unsigned End) {
    if (Ends[End] >= 0)
      close(std::exchange(Ends[End], -1));
  }

  std::array<int, 2> Ends = {-1, -1};
  std::string &Into;
  size_t Limit;
  std::function<void(StringRef)> OnMore;
};

} // namespace

static std::vector<char *> pointersTo(ArrayRef<std::string> Words) {
  std::vector<char *> Pointers;
  for (const std::string &Word : Words)
    Pointers.push_back(const_cast<char *>(Word.c_str()));
  return Pointers;
}

static std::vector<char *> environmentWith(ArrayRef<std::string> Settings) {
  std::vector<char *> All = pointersTo(Settings);
  for (char **Entry = environ; *Entry; ++Entry) {
    StringRef Name = StringRef(*Entry).split('=').first;
    if (llvm::none_of(Settings, [&](StringRef Setting) {
          return Setting.split('=').first == Name;
        }))
      All.push_back(*Entry);
  }
  All.push_back(nullptr);
  return All;
}

/// Starts \p C in a process group of its own, so that its children can be ended
/// with it. Gives 0 or an errno.
static int spawn(const Command &C, const Pipe &Out, const Pipe &Err,
                 pid_t &Child) {
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_adddup2(&Actions, Out.writer(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&Actions, Err.writer(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&Actions, STDIN_FILENO, "/dev/null",
                                   O_RDONLY, 0);
  if (!C.Directory.empty())
    posix_spawn_file_actions_addchdir_np(&Actions, C.Directory.c_str());

  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  sigset_t Signals;
  sigemptyset(&Signals);
  posix_spawnattr_setsigmask(&Attributes, &Signals);
  sigaddset(&Signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&Attributes, &Signals);
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETPGROUP |
                                            POSIX_SPAWN_SETSIGMASK |
                                            POSIX_SPAWN_SETSIGDEF);

  std::vector<char *> Args = pointersTo(C.Args);
  Args.push_back(nullptr);
  std::vector<char *> Environment = environmentWith(C.Environment);

  Leftovers &All = Leftovers::get();
  std::scoped_lock Hold(All.Lock);
  int Problem = posix_spawn(&Child, Args[0], &Actions, &Attributes, Args.data(),
                            Environment.data());
  if (!Problem)
    All.ProcessGroups.insert(Child);
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Actions);
  return Problem;
}

/// Leaves the child unreaped, so that no other process can take its number.
static bool hasEnded(pid_t Child) {
  siginfo_t Info = {};
  return waitid(P_PID, Child, &Info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         Info.si_pid != 0;
}

/// Reads until the child ends. False if \p Deadline came first.
static bool follow(pid_t Child, Pipe &Out, Pipe &Err,
                   Clock::time_point Deadline) {
  constexpr int QuietMilliseconds = 100;
  while (Clock::now() < Deadline) {
    if (Out.reader() < 0 && Err.reader() < 0) {
      if (hasEnded(Child))
        return true;
      std::this_thread::sleep_for(std::chrono::microseconds(500));
      continue;
    }
    // A grandchild may keep the pipes open after the child has gone.
    bool Ended = hasEnded(Child);
    std::array<pollfd, 2> Ready = {
        {{Out.reader(), POLLIN, 0}, {Err.reader(), POLLIN, 0}}};
    if (poll(Ready.data(), Ready.size(), Ended ? 0 : QuietMilliseconds) == 0 &&
        Ended)
      return true;
    if (Ready[0].revents)
      Out.readSome();
    if (Ready[1].revents)
      Err.readSome();
  }
  return false;
}

/// Ends whatever is left of the child's group, and gives the child's status.
static int reap(pid_t Child) {
  Leftovers &All = Leftovers::get();
  {
    std::scoped_lock Hold(All.Lock);
    kill(-Child, SIGKILL);
    All.ProcessGroups.erase(Child);
  }
  int Status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0);
  return Status;
}

Expected<ProcessResult> gestell::runProcess(const Command &C) {
  constexpr size_t MaxOutput = size_t(2) << 30, MaxMessages = 64 << 20;
  ProcessResult Result;
  Pipe Out(Result.Out, MaxOutput, C.OnOutput), Err(Result.Err, MaxMessages);
  pid_t Child = 0;
  int Problem = Out.open() && Err.open() ? spawn(C, Out, Err, Child) : errno;
  if (Problem)
    return failure("cannot run '{0}'{1}: {2}", C.Args.front(),
                   C.Directory.empty() ? "" : " in '" + C.Directory + "'",
                   llvm::sys::StrError(Problem));
  Out.closeWriter();
  Err.closeWriter();

  bool InTime =
      follow(Child, Out, Err,
             C.Seconds ? Clock::now() + std::chrono::seconds(C.Seconds)
                       : Clock::time_point::max());
  int Status = reap(Child);
  if (Result.Out.size() >= MaxOutput)
    return failure("'{0}' printed more than 2 GiB", C.Args.front());
  if (!InTime) {
    Result.Ended = ProcessResult::Ending::TimedOut;
    Result.Code = static_cast<int>(C.Seconds);
  } else if (WIFSIGNALED(Status)) {
    Result.Ended = ProcessResult::Ending::Signalled;
    Result.Code = WTERMSIG(Status);
  } else {
    Result.Code = WEXITSTATUS(Status);
  }
  return Result;
}

std::string ProcessResult::ending() const {
  switch (Ended) {
  case Ending::Exited:
    return text("exited with status {0}", Code);
  case Ending::Signalled:
    return text("was ended by signal {0} ({1})", Code, strsignal(Code));
  case Ending::TimedOut:
    return text("did not finish in {0} s", Code);
  }
  llvm_unreachable("every ending is handled");
}

char ToolFailure::ID;

void ToolFailure::log(raw_ostream &OS) const {
  OS << Tool << ' ' << Result.ending();
  if (Result.timedOut())
    OS << "; allow it longer with --timeout=SECONDS";
  else if (Result.Ended == ProcessResult::Ending::Signalled &&
           Result.Code == SIGKILL)
    OS << "; if memory ran out, try a lower -j";
  StringRef Said = StringRef(Result.Err).trim("\r\n");
  if (Said.empty() && Result.Ended == ProcessResult::Ending::Exited)
    Said = StringRef(Result.Out).take_front(4096).trim("\r\n");
  if (!Said.empty())
    OS << ":\n" << Said;
}

std::error_code ToolFailure::convertToErrorCode() const {
  return llvm::inconvertibleErrorCode();
}

std::string gestell::quoteForShell(StringRef Word) {
  if (!Word.empty() && llvm::all_of(Word, [](char C) {
        return llvm::isAlnum(C) || StringRef("_-+=/.,:@%").contains(C);
      }))
    return Word.str();
  std::string Quoted = "'";
  for (char C : Word)
    Quoted += C == '\'' ? "'\\''" : std::string(1, C);
  return Quoted + "'";
}

std::string gestell::quoteCommand(ArrayRef<std::string> Words) {
  return llvm::join(llvm::map_range(Words, quoteForShell), " ");
}

std::vector<std::string> gestell::splitCommand(StringRef Line) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(Line, Saver, Words);
  return {Words.begin(), Words.end()};
}
