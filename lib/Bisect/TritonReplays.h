// Compiles a kernel of Triton's cache again, inside the user's Triton.

#ifndef GESTELL_LIB_BISECT_TRITONREPLAYS_H
#define GESTELL_LIB_BISECT_TRITONREPLAYS_H

#include "gestell/Bisect/Bisect.h"
#include "gestell/Toolchain/Files.h"

namespace gestell::bisect {

struct TritonReplay {
  enum class Type : uint8_t { None, MlirPass, LlvmPass, Setting, Divisible };
  Type What = Type::None;
  /// A pass, a setting, or the arguments that are made multiples of 16.
  std::vector<std::string> Names;
  /// Of a setting; nothing for Triton's default.
  std::optional<int64_t> Value;
  /// It has one kernel, or none if the compile failed.
  Report Result;

  const KernelReport *kernel() const {
    return Result.Kernels.size() == 1 ? &Result.Kernels.front() : nullptr;
  }
};

class TritonReplayer {
public:
  TritonReplayer(StringRef Python, StringRef Cubin, const Toolchain &Tools,
                 const ScratchFolder &Folder)
      : Python(Python), Cubin(Cubin), Tools(Tools), Folder(Folder) {}

  Expected<TritonReplay> unchanged() const;
  /// \p Unchanged again, and then one for each change that is safe. All are
  /// estimated on one launch.
  Expected<std::vector<TritonReplay>>
  varied(const TritonReplay &Unchanged) const;

private:
  Expected<std::vector<TritonReplay>> run(ArrayRef<std::string> Extra,
                                          const DriverOptions &Options) const;

  StringRef Python, Cubin;
  const Toolchain &Tools;
  const ScratchFolder &Folder;
};

} // namespace gestell::bisect

#endif
