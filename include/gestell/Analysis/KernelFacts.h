// All that is known of one kernel, each part computed when first asked for.
// Instructions, blocks, loops and values are named by their indices.

#ifndef GESTELL_ANALYSIS_KERNELFACTS_H
#define GESTELL_ANALYSIS_KERNELFACTS_H

#include "gestell/Analysis/DefUse.h"
#include "gestell/Analysis/Launch.h"
#include "gestell/Analysis/Liveness.h"
#include "gestell/Analysis/Occupancy.h"
#include "gestell/Analysis/Schedule.h"
#include "gestell/Binary/Ptx.h"
#include "gestell/Binary/SourceFiles.h"

namespace gestell {

class LaneAnalysis;
struct Execution;

/// Why an instruction is expected not to run.
enum class ColdReason : uint8_t {
  None,
  Unreachable, ///< With padding and @!PT.
  Failure,     ///< It leads only to an assert or a trap.
  Print,       ///< It serves a conditional printf.
  SlowPath,    ///< Of a division, a square root or the maths library.
};

struct LoopFacts {
  /// The loop statement, or null. It lives as long as the KernelFacts.
  const Frame *Source = nullptr;
  /// How often the SASS loop runs each time it is entered, if that is evident.
  std::optional<uint64_t> Trips;
  /// The iterations of the source loop that one trip does, if that is evident.
  std::optional<unsigned> Unroll;
  double Weight = 0; ///< That of its header.
  /// Not cold, and holding a fair share of the kernel's weight.
  bool Hot = false;
};

/// A general register that is live, and the instructions that may have set it.
struct LiveRegister {
  Reg Register;
  SmallVector<unsigned, 4> Definitions;
};

/// What ptxas made of the PTX.
struct Expansion {
  /// The SASS of each PTX statement that has any, by its index in the module,
  /// without spill code and padding.
  std::map<unsigned, SmallVector<unsigned, 4>> SassOf;
  /// The kernel's statements with no SASS: fused into another, or dead.
  std::vector<unsigned> Absorbed;
  /// Counts by opcode.
  std::map<std::string, unsigned> PtxMix, SassMix;
};

/// Its arguments must outlive it, and the kernel must not change once a fact
/// was asked for. One thread at a time may use it.
class KernelFacts {
public:
  KernelFacts(const Kernel &K, const Launch &Shape,
              const PtxModule *Ptx = nullptr,
              const SourceFiles *Sources = nullptr);
  ~KernelFacts();
  KernelFacts(const KernelFacts &) = delete;
  KernelFacts &operator=(const KernelFacts &) = delete;

  const Kernel &kernel() const { return K; }
  ArrayRef<Instruction> instructions() const { return K.Instructions; }
  const Instruction &instruction(unsigned Inst) const {
    return K.Instructions[Inst];
  }
  /// It always has a block: the given one, else the kernel's required one
  /// ("kernel"), else its launch bound or 256 threads in x ("assumed").
  const Launch &launch() const { return Shape; }
  const PtxModule *ptx() const { return Ptx; }
  /// Whether its warps hand registers to one another with setmaxnreg. ptxas
  /// drops that where no launch bounds fix their number, but it is still meant.
  bool movesRegisters() const;
  const SourceFiles *sources() const { return Sources; }

  const ControlFlow &flow() const;
  ArrayRef<Loop> loops() const { return flow().loops(); }
  unsigned loopOf(unsigned Inst) const { return flow().loopOf(Inst); }
  const LoopFacts &loopFacts(unsigned LoopIndex) const;
  /// The loop whose own instructions weigh most, or NoIndex if none is hot.
  unsigned hottestLoop() const;
  const DefUse &defUse() const;
  const Liveness &liveness() const;
  /// The general registers live just before an instruction.
  std::vector<LiveRegister> liveRegisters(unsigned Inst) const;
  const LaneAnalysis &lanes() const;
  const Execution &execution() const;
  /// Keeps what a later library derives from these facts: `T(*this)`, made
  /// once.
  template <typename T> const T &derived() const {
    static const char Key = 0;
    std::shared_ptr<const void> &Kept = derivedSlot(&Key);
    if (!Kept)
      Kept = std::make_shared<const T>(*this);
    return *static_cast<const T *>(Kept.get());
  }

  ColdReason coldReason(unsigned Inst) const;
  bool isCold(unsigned Inst) const {
    return coldReason(Inst) != ColdReason::None;
  }
  /// How often a thread that takes every branch runs an instruction: 1 outside
  /// loops, 0 if cold. A loop multiplies it by its trips on the launch; one
  /// whose length nobody gave counts as a short one. A subroutine takes the sum
  /// over its call sites.
  double weight(unsigned Inst) const;
  double totalWeight() const;

  /// The calls that enter a subroutine.
  ArrayRef<unsigned> callSites(unsigned Routine) const {
    return flow().callSites(Routine);
  }
  /// For an instruction in one of ptxas's routines, the heaviest call that
  /// leads there from outside them; for any other, itself.
  unsigned anchorOf(unsigned Inst) const;

  const std::optional<Occupancy> &occupancy() const;
  /// Of a loop; for NoIndex, of the code outside all loops.
  const Schedule &schedule(unsigned LoopIndex) const;
  const Expansion &expansion() const;

  /// The kernel's own PTX, or null.
  const PtxFunction *ptxFunction() const;
  const PtxStatement *ptxOf(unsigned Inst) const;
  /// The user's frame of an instruction's anchor, or null.
  const Frame *sourceOf(unsigned Inst) const;
  /// The text of that line; empty if it is not known.
  StringRef sourceText(unsigned Inst) const;

private:
  struct Cache;

  std::shared_ptr<const void> &derivedSlot(const void *Key) const;

  const Kernel &K;
  Launch Shape;
  const PtxModule *Ptx;
  const SourceFiles *Sources;
  std::unique_ptr<Cache> Known;
};

} // namespace gestell

#endif
