// Fuzzes the readers of the comments that users write: expectations, and the
// silencing of findings.

#include "gestell/Compare/Expectations.h"
#include "../Fuzz.h"
#include "gestell/Report/Suppression.h"

using namespace gestell;

/// One kernel with a loop and a finding, whose source file is \p Text.
static Report reportOn(StringRef Text) {
  Report R;
  R.Inputs.emplace_back().Path = "kernel.cu";
  R.Sources.push_back({"kernel.cu", Text.str()});
  KernelReport &K = R.Kernels.emplace_back();
  K.Name = K.Demangled = "kernel";
  K.Arch = "sm_90";
  K.Input = "kernel.cu";
  K.Registers = 32;
  K.Source = K.Loops.emplace_back().Source = {"kernel.cu", 2};
  InstructionReport &I = K.Instructions.emplace_back();
  I.Opcode = "LDG.E.128";
  I.Loop = 0;
  Finding &F = K.Findings.emplace_back();
  F.Source = {"kernel.cu", 3};
  F.Offsets = {0};
  return R;
}

bool gestell::fuzz(StringRef Input) {
  std::vector<Expectation> All;
  bool Parsed = accepted(parseExpectations(Input, "kernel.cu").moveInto(All));
  for (const Expectation &E : All)
    require(E.At.Line >= 1 && E.At.Line <= Input.count('\n') + 1,
            "an expectation is on a line of its file");
  Report R = reportOn(Input);
  accepted(verifyExpectations(R).takeError());
  applySuppressions(R);
  return Parsed;
}
