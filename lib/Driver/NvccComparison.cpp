// Many who analyse with clang ship with nvcc, so a warning says whether nvcc's
// code for the same source has the fault too.

#include "FrontEnds.h"
#include "Launch/UnitLaunches.h"
#include "gestell/Correlate/TracedKernel.h"
#include "gestell/Report/Kinds.h"
#include "gestell/Report/Names.h"
#include "llvm/Demangle/Demangle.h"

using namespace gestell;
using namespace gestell::driver;

/// The other kinds are themselves comparisons of two compiles.
static bool isComparable(const Finding &F) {
  return F.isWarning() && F.What != Kind::SlowLowering &&
         F.What != Kind::DifferentResult && F.What != Kind::Query;
}

static bool shareLine(const Finding &A, const Finding &B) {
  for (const SourceLine &X :
       llvm::concat<const SourceLine>(ArrayRef(A.Source), A.AlsoAt))
    for (const SourceLine &Y :
         llvm::concat<const SourceLine>(ArrayRef(B.Source), B.AlsoAt))
      if (X.Line == Y.Line && absolutePath(X.File) == absolutePath(Y.File))
        return true;
  return false;
}

static bool isTwin(const Finding &Own, const Finding &Other,
                   const KernelReport &K) {
  if (Own.What != Other.What)
    return false;
  if (hasTrait(Own.What, trait::Pressure | trait::LocalTraffic))
    return Other.isWarning();
  // The two compilers may pin one fault on different lines.
  return shareLine(Own, Other) ||
         (Other.isWarning() &&
          llvm::none_of(K.Findings, [&](const Finding &Rival) {
            return Rival.What == Own.What && shareLine(Rival, Other);
          }));
}

static Error compareKernels(Unit &U, const UnitLaunches &Launches,
                            const Recipe &Clang,
                            const llvm::StringMap<KernelReport *> &Warned) {
  Expected<std::string> Ptx = Clang.FromNvcc(/*WithLines=*/true);
  if (!Ptx)
    return Ptx.takeError();
  Recipe Same;
  Same.PtxasFlags = Clang.PtxasFlags;
  Expected<Module> M = assembleAsIs(U, *Ptx, std::move(Same));
  if (!M)
    return M.takeError();
  // The two mangle the name of a static or anonymous kernel differently.
  auto TwinOf = [&](const Kernel &K) {
    return Warned.lookup(withoutHashes(llvm::demangle(K.Name)));
  };
  SmallVector<Kernel *> Kernels;
  for (Kernel &K : M->Binary.Kernels)
    if (TwinOf(K))
      Kernels.push_back(&K);
  if (Kernels.empty())
    return Error::success();
  std::string Text;
  Expected<SassListing> Listing = disassemble(U, Kernels, Text);
  if (!Listing)
    return Listing.takeError();
  for (Kernel *Code : Kernels) {
    KernelReport &K = *TwinOf(*Code);
    Listing->fill(*Code);
    if (Code->Instructions.empty() || !Code->whyNotAnalysable().empty())
      continue;
    std::vector<std::string> Remarks;
    TracedKernel Traced =
        traceKernel(*Code, {&*M->Ptx, nullptr, &U.Sources},
                    Launches.launchOf(*Code, {K.Name, K.Demangled}, Remarks));
    for (Finding &F : llvm::make_filter_range(K.Findings, isComparable))
      F.InNvcc = llvm::any_of(Traced.Observations, [&](const Observation &O) {
        return isTwin(F, O.Found, K);
      });
  }
  return Error::success();
}

void driver::compareWithNvcc(Unit &U, const UnitLaunches &Launches) {
  llvm::StringMap<KernelReport *> Warned;
  for (KernelReport &K : U.Result.Kernels)
    if (llvm::any_of(K.Findings, isComparable))
      Warned[stableName(K)] = &K;
  if (Warned.empty() || !U.Modules.front().Made.FromNvcc ||
      !comparesWithNvcc(U.Options))
    return;
  U.Run.progress("comparing " + U.In.Name + " with nvcc's code");
  if (errorToBool(compareKernels(U, Launches, U.Modules.front().Made, Warned)))
    U.remark(text("nvcc could not compile {0}, so it is not known whether its "
                  "code has these warnings too.",
                  U.In.Name));
}
