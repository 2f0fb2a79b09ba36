// Sums up what each run of a pass did to each kernel, so that a diff can find
// the first run at which two compiles part.

#ifndef GESTELL_LIB_PASSES_DIGESTS_H
#define GESTELL_LIB_PASSES_DIGESTS_H

#include "gestell/Provenance/Ledger.h"
#include "llvm/IR/Module.h"

namespace gestell {

class DigestWriter {
public:
  explicit DigestWriter(Ledger &Log) : Log(Log) {}

  /// Takes \p M for the input, unless the ledger has digests of an earlier one.
  void start(const llvm::Module &M);
  /// A pass of the optimiser is about to run. \p Function is 0 for a module.
  void notePass(StringId Function, bool OnLoop);
  /// The code generator's pipeline gets its next pass.
  void noteCodeGenPass(StringId Pass, unsigned Run);
  /// \p Step changed \p Function in a way that gives no event.
  void noteChange(StepId Step, StringId Function, uint64_t Digest);
  /// Brings the ledger's digests up to date.
  void write(const llvm::Module &M);

private:
  struct Member {
    StringId Function;
    unsigned Level;
  };
  /// A kernel and all that it calls, as the input had them.
  struct Family {
    StringId Kernel;
    std::vector<Member> Members;
  };
  /// Where the pipeline stood, for the steps from First on.
  struct Progress {
    StepId First = 0;
    unsigned Position = 0;
  };
  /// For each function, the steps that changed it, each with its digest.
  using Changes = DenseMap<StringId, DenseMap<StepId, uint64_t>>;

  Changes sumEvents() const;
  unsigned positionOf(StepId Id) const;
  void writeFamily(const Family &Of, const Changes &All, const llvm::Module &M);

  Ledger &Log;
  StepId FirstStep = 0;
  /// How many of the ledger's digests are final.
  size_t Settled = 0;
  std::vector<Family> Families;
  std::vector<Progress> Timeline = {{}};
  /// By function, with the module's own under 0.
  DenseMap<StringId, unsigned> PassesOn;
  unsigned MostOnFunction = 0;
  unsigned Visits = 0;
  DenseMap<std::pair<StringId, unsigned>, unsigned> CodeGenPositions;
  Changes Silent;
};

/// Mixes \p Value into \p Digest. LLVM's hash_combine may differ between runs.
uint64_t mixDigest(uint64_t Digest, uint64_t Value);

} // namespace gestell

#endif
