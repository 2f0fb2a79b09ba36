// Cleans up on a thread of its own, since a signal handler may do too little.

#include "gestell/Toolchain/Interrupt.h"
#include "Leftovers.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"
#include <atomic>
#include <csignal>
#include <filesystem>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace gestell;
namespace fs = llvm::sys::fs;

Leftovers &Leftovers::get() {
  // Never destroyed: an interrupt may come while the program exits.
  static auto *All = new Leftovers;
  return *All;
}

static void cleanUp() {
  Leftovers &All = Leftovers::get();
  // A thread that ran out of memory may hold the lock for good.
  constexpr int MostTries = 1000;
  for (int Try = 0; Try != MostTries && !All.Lock.try_lock(); ++Try)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  for (pid_t Group : All.ProcessGroups)
    kill(-Group, SIGKILL);
  for (pid_t Group : All.ProcessGroups)
    waitpid(Group, nullptr, 0);
  std::error_code Ignored;
  for (const std::string &Path : All.Paths) {
    // Another thread may still be adding a file to the folder.
    for (int Try = 0; Try < 10 && fs::exists(Path); ++Try)
      std::filesystem::remove_all(Path, Ignored);
  }
}

void gestell::endCleanlyOnSignals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  sigset_t Signals;
  sigemptyset(&Signals);
  for (int Signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction Current = {};
    sigaction(Signal, nullptr, &Current);
    if (Current.sa_handler != SIG_IGN) // As under nohup.
      sigaddset(&Signals, Signal);
  }
  pthread_sigmask(SIG_BLOCK, &Signals, nullptr);

  std::thread([Signals] {
    int Signal = 0;
    if (sigwait(&Signals, &Signal) != 0)
      return;
    cleanUp();
    // Die of the signal itself, so that a shell or a build stops as well.
    std::signal(Signal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &Signals, nullptr);
    std::raise(Signal);
    _exit(128 + Signal);
  }).detach();
}

namespace {

/// Handlers take no argument.
struct LastWords {
  const char *Program = "";
  int Status = 0;
  /// Given back so that cleaning up can allocate.
  static constexpr size_t ReserveBytes = 4 << 20;
  void *Reserve = nullptr;
  std::atomic<std::thread::id> Speaker;
} Last;

} // namespace

[[noreturn]] static void giveUp(const char *Why) {
  std::thread::id Earlier, Own = std::this_thread::get_id();
  if (Last.Speaker.compare_exchange_strong(Earlier, Own)) {
    llvm::errs() << Last.Program << ": error: " << Why << '\n';
    munmap(Last.Reserve, LastWords::ReserveBytes);
    cleanUp();
  } else if (Earlier != Own) {
    while (true)
      pause();
  }
  _exit(Last.Status);
}

[[noreturn]] static void giveUpOnMemory() {
  giveUp("out of memory; run fewer jobs with -j, or take less at a time with "
         "--arch or --kernel");
}

void gestell::endCleanlyWhenExhausted(const char *Program, int Status) {
  Last.Program = Program;
  Last.Status = Status;
  Last.Reserve = mmap(nullptr, LastWords::ReserveBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::set_new_handler(giveUpOnMemory);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { giveUpOnMemory(); });
  llvm::install_fatal_error_handler([](void *, const char *Why, bool) {
    llvm::StringRef Said = Why;
    if (Said.contains("pthread_create") || Said.contains("ZSTD"))
      giveUpOnMemory();
    giveUp(Why);
  });
  // The standard library throws if it gets no stack for a thread.
  std::set_terminate([] {
    if (errno == ENOMEM || errno == EAGAIN)
      giveUpOnMemory();
    std::abort();
  });
}
