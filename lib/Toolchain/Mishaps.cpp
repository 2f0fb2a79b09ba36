// Counts full disks and tools that were ended from outside.

#include "gestell/Toolchain/Mishaps.h"
#include "gestell/Toolchain/Files.h"
#include "llvm/Support/FileSystem.h"
#include <atomic>
#include <csignal>
#include <cstring>

using namespace gestell;

static std::atomic<unsigned> AllMishaps, FullDisks;

Mishaps::Mishaps() : AllBefore(AllMishaps), FullBefore(FullDisks) {}

bool Mishaps::any() const { return AllMishaps != AllBefore; }

Error Mishaps::orFullDisk(Error Own) const {
  if (FullDisks == FullBefore)
    return Own;
  std::string Disk =
      text("cannot write a temporary file: {0}; make room on the "
           "disk of '{1}', or set TMPDIR",
           std::strerror(ENOSPC), ScratchFolder::parent());
  std::string Said = toString(std::move(Own));
  if (StringRef(Said).contains(Disk))
    return llvm::createStringError(Said);
  return llvm::createStringError(StringRef(Disk + "\n" + Said).rtrim());
}

void Mishaps::noteFailedWrite(std::error_code Why) {
  ++AllMishaps;
  FullDisks += Why.value() == ENOSPC || Why.value() == EDQUOT;
}

void Mishaps::noteEnding(const ProcessResult &Ran) {
  if (!Ran.succeeded())
    for (int Why : {ENOSPC, EDQUOT})
      if (StringRef(Ran.Err).contains(std::strerror(Why)))
        noteFailedWrite({Why, std::generic_category()});
  AllMishaps +=
      Ran.timedOut() ||
      (Ran.Ended == ProcessResult::Ending::Signalled && Ran.Code == SIGKILL);
  // A tool may fill the disk, remove what it wrote, and say nothing of it.
  constexpr uint64_t RoomForOneTool = 32 << 20;
  llvm::ErrorOr<llvm::sys::fs::space_info> Disk =
      llvm::sys::fs::disk_space(ScratchFolder::parent());
  AllMishaps += Disk && Disk->capacity && Disk->free < RoomForOneTool;
}
