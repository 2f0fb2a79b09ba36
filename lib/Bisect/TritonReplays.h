// Compiles a kernel of Triton's cache again, inside the user's Triton.

#ifndef GESTELL_LIB_BISECT_TRITONREPLAYS_H
#define GESTELL_LIB_BISECT_TRITONREPLAYS_H

#include "gestell/Bisect/Bisect.h"
#include "gestell/Toolchain/Files.h"
#include "gestell/Wording/Message.h"

namespace gestell::bisect {

struct TritonReplay {
  enum class Type : uint8_t {
    None,
    /// Stock opt stands in for Triton's optimiser, and nothing else changes.
    StandIn,
    /// Nothing changes but the locations, which lead to histories.
    History,
    MlirPass,
    OptimizerPass,
    /// All the passes that move code out of loops.
    Hoisting,
    /// One of the code generator's.
    LlvmPass,
    Setting,
    Divisible,
    /// tl.multiple_of, on values that are loaded.
    Hint
  };
  Type What = Type::None;
  /// A pass, a setting, or the values that are made multiples of 16.
  std::vector<std::string> Names;
  /// Of a setting; nothing for Triton's default.
  std::optional<int64_t> Value;
  /// It has one kernel, or none if the compile failed.
  Report Result;
  std::string Folder;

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
  /// The unchanged one, those for history, and one for each safe change. All
  /// are estimated on the launch of \p Shipped.
  Expected<std::vector<TritonReplay>> varied(const KernelReport &Shipped,
                                             bool OnlyHistory) const;

private:
  Expected<std::vector<TritonReplay>> run(ArrayRef<std::string> Extra,
                                          const DriverOptions &Options) const;

  StringRef Python, Cubin;
  const Toolchain &Tools;
  const ScratchFolder &Folder;
};

/// Gives \p K's instructions their histories, from the first of \p Replays that
/// recorded them and has its code. Returns the passes that ran.
std::vector<std::string> adoptHistory(KernelReport &K,
                                      ArrayRef<TritonReplay> Replays);

/// A replay, set beside the unchanged one.
struct TritonTrial {
  const TritonReplay *Of = nullptr;
  /// Its estimated time over the unchanged one's.
  double Slowdown = 1;
  /// Its time depends on data, if only through an address.
  bool Unsure = false;
  std::vector<Kind> NewWarnings;

  bool skipsPass() const;
  /// It states what the author has not: that a value is a multiple of 16.
  bool addsFact() const;
  Stage stage() const;
  Message change() const;
  /// What the author would do; nothing if it skips a pass.
  Message advice() const;
  Experiment describe(bool Removed, const KernelReport &Unchanged) const;
  /// Makes it \p F's verified fix. \p Shown is its description.
  void offer(Finding &F, const Experiment &Shown) const;
};

/// Those of \p Replays that count and give other code than the first.
std::vector<TritonTrial> weighReplays(ArrayRef<TritonReplay> Replays);

/// Gives the warning \p F a cause and a fix, where \p Trials show them.
void explainWarning(Finding &F, ArrayRef<TritonTrial> Trials,
                    const KernelReport &Shipped, const KernelReport &Unchanged);

/// Lists \p Trials as \p K's variants, and reports a gain that no finding has.
void reportSearch(KernelReport &K, ArrayRef<TritonReplay> Replays,
                  ArrayRef<TritonTrial> Trials);

} // namespace gestell::bisect

#endif
