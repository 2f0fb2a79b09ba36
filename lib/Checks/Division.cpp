// Finds the instruction sequences that divide. Each starts from a reciprocal:
// I2F.RP and MUFU.RCP for integers, MUFU.RCP beside an FCHK for floats, and
// MUFU.RCP64H for doubles. 64-bit integers call a routine.

#include "Division.h"
#include "Dataflow.h"

namespace gestell {

namespace {

bool isReciprocal(const Instruction &I) {
  return I.is("MUFU") && (I.has("RCP") || I.has("RCP64H"));
}

bool callsIntegerRoutine(const Instruction &I) {
  return I.isCall() && I.Callee.starts_with("__cuda_sm") &&
         (I.Callee.contains("_div_s") || I.Callee.contains("_div_u") ||
          I.Callee.contains("_rem_"));
}

bool isInToolchainRoutine(const KernelFacts &Facts, const Instruction &I) {
  const Subroutine *Routine = Facts.kernel().routineOf(I);
  return Routine &&
         (Routine->IsInternal || StringRef(Routine->Name).starts_with("__"));
}

std::optional<Division> fromStatement(const PtxStatement &Statement,
                                      ArrayRef<unsigned> Sass) {
  if (!llvm::is_contained({"div", "rem", "rcp"}, Statement.Opcode) ||
      Statement.has("approx") || Statement.has("full") ||
      Statement.Operands.empty())
    return std::nullopt;
  Division Found;
  StringRef Type = Statement.type();
  Found.IsFloat = Type.starts_with("f");
  Found.Bits = Type.ends_with("64") ? 64 : Type.ends_with("16") ? 16 : 32;
  StringRef Divisor = Statement.Operands.back();
  Found.HasSteadyDivisor = Divisor.find_first_of("-0123456789") == 0;
  if (Found.HasSteadyDivisor && !Found.IsFloat)
    return std::nullopt;
  Found.Instructions.assign(Sass.begin(), Sass.end());
  return Found;
}

/// The reciprocal's refinement, the products that give quotients, and the
/// steps that correct them.
Group integerSequence(const KernelFacts &Facts, unsigned Start) {
  Group Found = {Start};
  Group Quotients;
  unsigned Refined = NoIndex;
  walkForward(Facts, Start, [&](unsigned Index) {
    const Instruction &I = Facts.instruction(Index);
    if (I.accessesMemory())
      return false;
    Found.push_back(Index);
    if (!I.is("IMAD") || !I.has("HI"))
      return true;
    if (Refined != NoIndex) {
      Quotients.push_back(Index);
      return false;
    }
    Refined = Index;
    return true;
  });
  constexpr unsigned MaxCorrections = 9;
  for (unsigned Quotient : Quotients) {
    unsigned Steps = 0;
    walkForward(Facts, Quotient, [&](unsigned Index) {
      const Instruction &I = Facts.instruction(Index);
      if ((I.category() != Category::Integer && !I.isMove()) || I.has("WIDE") ||
          I.has("HI") || ++Steps > MaxCorrections)
        return false;
      Found.push_back(Index);
      return true;
    });
  }
  return Found;
}

/// The Newton steps and the range check, which lie in the block of \p Start.
Group floatSequence(const KernelFacts &Facts, const Instruction &Start) {
  constexpr unsigned MaxSteps = 9;
  Group Found = {Start.index()};
  unsigned Here = Facts.flow().blockOf(Start.index());
  auto Take = [&](unsigned Index) {
    const Instruction &I = Facts.instruction(Index);
    if (Facts.flow().blockOf(Index) != Here || Found.size() > MaxSteps ||
        is_contained(Found, Index) ||
        !(I.isAny({"FFMA", "DFMA", "DMUL"}) || I.isBranch() || isReciprocal(I)))
      return false;
    Found.push_back(Index);
    return true;
  };
  walkForward(Facts, Start.index(), Take);
  // FCHK feeds only the branch; the steps share its operands.
  if (Start.is("FCHK"))
    for (unsigned Value : inputsOf(Facts, Start.index()))
      for (unsigned Reader :
           ArrayRef(Facts.defUse().value(Value).Readers).take_front(MaxSteps))
        if (Take(Reader))
          walkForward(Facts, Reader, Take);
  return Found;
}

std::optional<Division> fromIdiom(const KernelFacts &Facts,
                                  const Instruction &I) {
  constexpr unsigned Wide = 64;
  if (callsIntegerRoutine(I))
    return Division{{I.index()}, false, I.Callee.ends_with("16") ? 16 : Wide};
  if (I.isAny({"I2F", "UI2F"}) && I.has("RP")) {
    bool Divides = false;
    walkForward(Facts, I.index(), [&](unsigned User) {
      Divides |= isReciprocal(Facts.instruction(User));
      return false;
    });
    if (Divides)
      return Division{integerSequence(Facts, I.index())};
  }
  if (I.is("FCHK"))
    return Division{floatSequence(Facts, I), true};
  if (I.is("MUFU") && I.has("RCP64H"))
    return Division{floatSequence(Facts, I), true, Wide};
  return std::nullopt;
}

bool hasSteadyDivisor(const KernelFacts &Facts, const Division &D) {
  unsigned Loop = Facts.loopOf(D.Instructions.front());
  auto IsSteady = [&](const Instruction &I, const Operand &Divisor) {
    return Divisor.isImmediate() ||
           (Loop != NoIndex &&
            isInvariant(Facts, valuesOf(Facts, I.index(), Divisor), Loop));
  };
  for (unsigned Index : D.Instructions) {
    const Instruction &I = Facts.instruction(Index);
    if ((I.is("FCHK") || isReciprocal(I)) && !I.sources().empty())
      return IsSteady(I, I.sources().back());
  }
  return false;
}

} // namespace

std::vector<Division> findDivisions(const KernelFacts &Facts) {
  std::vector<Division> All;
  auto Keep = [&](std::optional<Division> D) {
    if (!D)
      return;
    Group &Members = D->Instructions;
    llvm::erase_if(Members, [&](unsigned Index) {
      const Instruction &I = Facts.instruction(Index);
      return !runs(Facts, Index) || isInToolchainRoutine(Facts, I) ||
             (I.IsLibrary && !StringRef(I.LibraryFunction).contains("div"));
    });
    if (Members.empty())
      return;
    llvm::stable_sort(Members, [&](unsigned A, unsigned B) {
      return Facts.weight(A) > Facts.weight(B);
    });
    D->HasSteadyDivisor |= hasSteadyDivisor(Facts, *D);
    All.push_back(std::move(*D));
  };
  if (Facts.ptx())
    for (const auto &[Statement, Sass] : Facts.expansion().SassOf)
      Keep(fromStatement(Facts.ptx()->Statements[Statement], Sass));
  for (const Instruction &I : Facts.instructions())
    if (!Facts.ptxOf(I.index()))
      Keep(fromIdiom(Facts, I));
  return All;
}

} // namespace gestell
