// Starts ptxas while clang is still at work. Once the code is printed, clang
// has yet to write the ledger and the outline of the source, which ptxas never
// reads.

#ifndef GESTELL_LIB_DRIVER_HEADSTART_H
#define GESTELL_LIB_DRIVER_HEADSTART_H

#include "gestell/Toolchain/Toolchain.h"
#include <future>

namespace gestell::driver {

class HeadStart {
public:
  explicit HeadStart(const Toolchain &Tools) : Tools(Tools) {}
  HeadStart(const HeadStart &) = delete;
  HeadStart &operator=(const HeadStart &) = delete;
  ~HeadStart() {
    if (Running.valid())
      llvm::consumeError(Running.get().takeError());
  }

  /// Only the first call has an effect.
  void start(std::string Code, std::vector<std::string> With) {
    if (!Ptx.empty())
      return;
    Ptx = std::move(Code);
    Flags = std::move(With);
    Running = std::async(std::launch::async,
                         [this] { return Tools.assemble(Ptx, Flags); });
  }

  /// As Toolchain::assemble. clang may have failed after all and run again, so
  /// the early result counts only for the same code and flags.
  Expected<Assembly> assemble(StringRef Code, ArrayRef<std::string> With) {
    if (Running.valid() && Code == Ptx && With.equals(Flags))
      return Running.get();
    return Tools.assemble(Code, With);
  }

private:
  const Toolchain &Tools;
  std::string Ptx;
  std::vector<std::string> Flags;
  std::future<Expected<Assembly>> Running;
};

} // namespace gestell::driver

#endif
