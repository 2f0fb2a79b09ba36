// Cleans up on a thread of its own, since a signal handler may do too little.

#include "gestell/Toolchain/Interrupt.h"
#include "Leftovers.h"
#include "llvm/Support/FileSystem.h"
#include <csignal>
#include <filesystem>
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
  All.Lock.lock();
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
