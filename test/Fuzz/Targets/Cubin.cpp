// Fuzzes the reader of cubins: ELF structure, attributes and line tables.

#include "gestell/Binary/Cubin.h"
#include "../Fuzz.h"
#include "gestell/Binary/Sass.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;

/// Stands in for nvdisasm, with the instructions that a cubin has notes on.
static std::string listingFor(Kernel &K) {
  static constexpr const char *Lines[] = {
      "STL [R1], R2", "@P0 BRX R2 -0x10", "LDC.64 R2, c[0x4][0x0]",
      "CALL.ABS.NOINC R2", "CALL.REL.NOINC 0x40"};
  std::string Listing;
  for (size_t At = 0, End = joinCode({&K}).size(); At != End;
       At += InstructionBytes)
    Listing += "/*" + llvm::utohexstr(At) + "*/ " +
               Lines[At / InstructionBytes % std::size(Lines)] + ";\n";
  return Listing;
}

bool gestell::fuzz(StringRef Input) {
  Cubin C;
  if (!accepted(readCubin(Input).moveInto(C)))
    return false;
  for (Kernel &K : C.Kernels) {
    require(accepted(parseSass(listingFor(K), {&K})), "the listing fits");
    for (const Subroutine &Routine : K.Subroutines)
      require(Routine.Begin < Routine.End &&
                  Routine.End <= K.Instructions.size(),
              "a subroutine is inside its kernel");
    for (const Instruction &I : K.Instructions)
      for (unsigned Target : I.Targets)
        require(Target < K.Instructions.size(), "a branch stays inside");
    printSass(K, llvm::nulls());
  }
  return true;
}
