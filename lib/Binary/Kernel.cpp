// The questions that can be asked of a kernel without analysing it.

#include "gestell/Binary/Kernel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"

using namespace gestell;

std::string Kernel::codeSha256() const {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(Code)),
                     /*LowerCase=*/true);
}

unsigned Kernel::parameterAt(int64_t Offset) const {
  for (auto [Index, P] : llvm::enumerate(Parameters))
    if (Offset >= P.Offset && Offset - P.Offset < P.Size)
      return Index;
  return NoIndex;
}

std::string Kernel::whyNotAnalysable() const {
  if (!Target.isKnown())
    return text("Gestell knows sm_{0} to sm_{1}, but not {2}",
                Arch::knownNumbers().front(), Arch::knownNumbers().back(),
                Target.name());
  if (Instructions.empty())
    return "its code was not disassembled";
  for (const Instruction &I : Instructions) {
    if (I.Text == UndecodedText)
      return text("nvdisasm cannot decode the instruction at {0:x}; the code "
                  "may be damaged, or need a newer nvdisasm",
                  I.Offset);
    if (I.isUnknown())
      return text("Gestell does not know the instruction '{0}' at {1:x}",
                  I.Text, I.Offset);
  }
  return "";
}
