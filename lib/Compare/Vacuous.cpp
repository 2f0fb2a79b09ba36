// Holds the names in an expectation against the passes that ran and the opcodes
// that there are, and suggests the nearest.

#include "Vacuous.h"
#include "gestell/Binary/Sass.h"
#include "gestell/Compare/Diff.h"
#include "gestell/Report/Names.h"

namespace gestell {

static Error checkPass(const Expectation &E, const Report &R,
                       ArrayRef<const KernelReport *> Kernels) {
  if (E.Culprit.empty() || fromSpelling<Stage>(E.Culprit) || Kernels.empty())
    return Error::success();
  std::vector<StringRef> Ran;
  for (const KernelReport *K : Kernels) {
    const InputReport &In = inputOf(R, *K);
    // An older ledger does not list the passes that ran.
    if (In.Passes.empty() && llvm::is_contained(K->Stages, "llvm"))
      return Error::success();
    llvm::append_range(Ran, In.Passes);
    // Bisection names passes of a compile that was not watched.
    for (const Finding &F : K->Findings)
      if (F.Cause.Pass == E.Culprit)
        return Error::success();
  }
  if (llvm::is_contained(Ran, E.Culprit))
    return Error::success();
  if (Ran.empty())
    return failure("{0}:{1}: 'from {2}' cannot be checked, because no pass of "
                   "this compile was watched; name a stage, or compile with "
                   "clang or the plugin",
                   E.At.File, E.At.Line, E.Culprit);
  return failure("{0}:{1}: no pass named '{2}' ran (--format=json lists those "
                 "that did){3}",
                 E.At.File, E.At.Line, E.Culprit, suggestion(E.Culprit, Ran));
}

static Error checkOpcode(const Expectation &E,
                         ArrayRef<const KernelReport *> Kernels) {
  StringRef Base = StringRef(E.Subject).split('.').first;
  if (E.Says != Expectation::Claim::Count || Base.empty())
    return Error::success();
  std::vector<StringRef> Known = knownOpcodes();
  for (const KernelReport *K : Kernels)
    for (const InstructionReport &I : K->Instructions)
      Known.push_back(StringRef(I.Opcode).split('.').first);
  if (llvm::is_contained(Known, Base))
    return Error::success();
  return failure("{0}:{1}: SASS has no opcode {2}{3}", E.At.File, E.At.Line,
                 Base, suggestion(Base, Known));
}

Error checkNames(const Expectation &E, const Report &R,
                 ArrayRef<const KernelReport *> Kernels) {
  return joinErrors(checkPass(E, R, Kernels), checkOpcode(E, Kernels));
}

} // namespace gestell
