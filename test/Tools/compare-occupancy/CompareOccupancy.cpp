// Compares Gestell's occupancy with that of a calculator in a shared library.
// The test builds that one, since this build need not have CUDA's headers.

#include "gestell/Analysis/Occupancy.h"
#include "llvm/Support/DynamicLibrary.h"

using namespace gestell;

using Calculator = int(unsigned Arch, unsigned Threads, unsigned Registers,
                       unsigned Shared, unsigned Barriers, unsigned *Limits);

/// What is wrong with Gestell's answer, if anything.
static StringRef faultIn(Calculator *Theirs, unsigned Number, BlockDemand D) {
  unsigned Limits[4] = {};
  auto BlocksWith = [&](unsigned Registers) -> unsigned {
    return Theirs(Number, D.Threads, Registers, D.SharedBytes, D.Barriers,
                  Limits);
  };
  Occupancy Ours = *computeOccupancy({Number}, D);
  unsigned BlockWarps = (D.Threads + 31) / 32;
  if (BlocksWith(D.Registers) != Ours.Blocks ||
      Ours.Warps != Ours.Blocks * BlockWarps)
    return "the blocks";
  if (Limits[static_cast<unsigned>(Ours.Limit)] != Ours.Blocks)
    return "the limiter";

  unsigned Fewer = D.Registers - Ours.RegistersToShed.value_or(D.Registers - 1);
  if (Ours.RegistersToShed
          ? BlocksWith(Fewer + 1) != Ours.Blocks ||
                BlocksWith(Fewer) == Ours.Blocks ||
                BlocksWith(Fewer) * BlockWarps != Ours.WarpsIfShed
          : BlocksWith(Fewer) != Ours.Blocks)
    return "the step up";
  unsigned More =
      Ours.RegistersToSpare ? D.Registers + *Ours.RegistersToSpare : 255;
  if (BlocksWith(More) != Ours.Blocks ||
      (Ours.RegistersToSpare && BlocksWith(More + 1) == Ours.Blocks))
    return "the step down";
  return "";
}

int main(int Argc, char **Argv) {
  auto *Theirs = reinterpret_cast<Calculator *>(
      llvm::sys::DynamicLibrary::getPermanentLibrary(Argv[Argc - 1])
          .getAddressOfSymbol("residentBlocks"));
  if (!Theirs) {
    llvm::errs() << "usage: compare-occupancy CALCULATOR.so\n";
    return 2;
  }
  unsigned Compared = 0, Wrong = 0;
  auto Compare = [&](unsigned Number, BlockDemand D) {
    ++Compared;
    if (StringRef Fault = faultIn(Theirs, Number, D);
        !Fault.empty() && ++Wrong <= 10)
      llvm::outs() << text("sm_{0}, {1} threads, {2} registers, {3} bytes, {4} "
                           "barriers: {5}\n",
                           Number, D.Threads, D.Registers, D.SharedBytes,
                           D.Barriers, Fault);
  };
  for (unsigned Number : Arch::knownNumbers()) {
    // The first and the last size of each count of warps, and one too many.
    for (unsigned Threads = 1; Threads <= 1025;
         Threads += Threads % 2 ? 31 : 1) {
      for (unsigned Registers = 1; Registers <= 255; ++Registers)
        for (unsigned Shared : {0, 5000, 40000})
          Compare(Number, {Threads, Registers, Shared, 1});
      for (unsigned Barriers = 0; Barriers <= 16; ++Barriers)
        Compare(Number, {Threads, 40, 0, Barriers});
    }
    for (unsigned Shared = 0; Shared <= 230 * 1024; Shared += 128)
      for (unsigned Threads : {32, 96, 256, 1024})
        for (unsigned Beyond : {0, 1})
          Compare(Number, {Threads, 40, Shared + Beyond, 1});
  }
  llvm::outs() << text("{0} compared, {1} differ\n", Compared, Wrong);
  return Wrong != 0;
}
