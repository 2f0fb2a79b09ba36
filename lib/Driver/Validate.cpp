// Checks the driver's options before any work is done.

#include "Validate.h"
#include "Launch/Shapes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace gestell;
using namespace gestell::driver;

static Error unknownArch(StringRef Name) {
  auto Names = llvm::map_range(Arch::knownNumbers(),
                               [](unsigned N) { return Arch{N}.name(); });
  return failure("unknown architecture '{0}'; give --arch one of {1} (from "
                 "sm_90 on also with the suffix a, and from sm_100 on with f)",
                 Name, llvm::join(Names, ", "));
}

Expected<std::vector<Arch>>
driver::validateOptions(const DriverOptions &Options) {
  if (!isLaunchable(Options.Block))
    return failure(
        "no GPU launches a block of {0:$[ x ]}; give --block=X[,Y[,Z]] "
        "with 1 to 1024 threads in all, and Z at most 64",
        llvm::iterator_range(Options.Block));
  if (std::string Why; !Options.KernelPattern.empty() &&
                       !llvm::Regex(Options.KernelPattern).isValid(Why))
    return failure("--kernel='{0}' is not a regular expression: {1}; put a \\ "
                   "before each of ( ) [ * + that is part of the name",
                   Options.KernelPattern, Why);
  if (Options.CodegenOnly && !Options.Passes.empty())
    return failure("--codegen-only runs no passes; leave out it or --passes");

  std::vector<Arch> Targets;
  for (const std::string &Name : Options.Archs) {
    std::optional<Arch> Target = Arch::parse(StringRef(Name).trim());
    if (!Target || !Target->isKnown() ||
        (Target->Suffix && Target->Number < (Target->Suffix == 'f' ? 100 : 90)))
      return unknownArch(Name);
    if (!llvm::is_contained(Targets, *Target))
      Targets.push_back(*Target);
  }
  return Targets;
}

static bool answers(const Finding &F, const KernelReport &K, StringRef Asked) {
  if (F.What != Kind::Query)
    return false;
  if (uint64_t Offset = 0; !Asked.getAsInteger(0, Offset))
    return llvm::is_contained(F.Offsets, Offset);
  return llvm::any_of(K.Instructions, [&](const InstructionReport &I) {
    return I.Offset == F.Offsets.front() &&
           StringRef(I.Opcode + ".").starts_with(Asked.upper() + ".");
  });
}

Error driver::checkAnswered(ArrayRef<std::string> Asked, const Report &R) {
  for (StringRef Each : Asked)
    if (llvm::none_of(R.Kernels, [&](const KernelReport &K) {
          return llvm::any_of(K.Findings, [&](const Finding &F) {
            return answers(F, K, Each);
          });
        }))
      return failure(
          "--explain={0} matches no instruction; give an offset such as 0x1a0 "
          "or an opcode such as LDG.E from --format=listing, and an input that "
          "is not a saved report",
          Each);
  return Error::success();
}
