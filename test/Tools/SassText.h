// Makes a kernel from SASS that was written by hand or by a fuzzer, for shapes
// of code that no compiler can be talked into.
//
//   .target sm_90
//   LDG.E R2, desc[UR4][R2.64] ; 0x0751    its control bits, if they matter
//   helper:                                a subroutine starts here
//   // a comment

#ifndef GESTELL_TEST_TOOLS_SASSTEXT_H
#define GESTELL_TEST_TOOLS_SASSTEXT_H

#include "gestell/Binary/Sass.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

namespace gestell {

/// Where the control bits start, in an instruction's upper half.
constexpr unsigned ControlShift = 41;

inline void startRoutine(Kernel &K, StringRef Name) {
  unsigned Here = K.Code.size() / InstructionBytes;
  if (Here > (K.Subroutines.empty() ? 0 : K.Subroutines.back().Begin))
    K.Subroutines.push_back(
        {Name.str(), Name.str(), Here, Here, Name.starts_with("__cuda_")});
}

inline Expected<Kernel> kernelFromText(StringRef Text) {
  Kernel K;
  K.Name = "text";
  K.Target = {90};
  K.Registers = 32;
  std::string Listing;
  StringRef Label;
  for (StringRef Line : llvm::split(Text, '\n')) {
    Line = Line.split("//").first.trim();
    if (Line.consume_front(".target")) {
      K.Target = Arch::parse(Line).value_or(K.Target);
    } else if (Line.consume_back(":")) {
      Label = Line;
    } else if (!Line.empty()) {
      if (!Label.empty())
        startRoutine(K, std::exchange(Label, ""));
      auto [Instruction, Bits] = Line.split(';');
      uint32_t Control = 0x7f1; // One cycle, and no barrier.
      Bits.trim().getAsInteger(0, Control);
      Listing += "/*" + llvm::utohexstr(K.Code.size()) + "*/ " +
                 Instruction.str() + ";\n";
      char Word[InstructionBytes];
      llvm::support::endian::write64le(Word, K.Code.size());
      llvm::support::endian::write64le(Word + 8, uint64_t(Control)
                                                     << ControlShift);
      K.Code.append(Word, InstructionBytes);
      if (!K.Subroutines.empty())
        ++K.Subroutines.back().End;
    }
  }
  if (Error Failure = parseSass(Listing, {&K}))
    return std::move(Failure);
  return K;
}

inline void printAsText(const Kernel &K, raw_ostream &OS) {
  OS << ".target " << K.Target.name() << "\n";
  for (const Instruction &I : K.Instructions) {
    if (const Subroutine *Routine = K.routineOf(I);
        Routine && Routine->Begin == I.index())
      OS << Routine->Name << ":\n";
    uint64_t High = llvm::support::endian::read64le(&K.Code[I.Offset + 8]);
    OS << text("{0} ; {1:x}\n", I.Text, High >> ControlShift);
  }
}

} // namespace gestell

#endif
