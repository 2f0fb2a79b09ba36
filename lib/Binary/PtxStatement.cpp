// The questions that can be asked of parsed PTX.

#include "PtxTypes.h"
#include "gestell/Binary/Ptx.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;

unsigned gestell::ptxTypeBits(StringRef Type) {
  if (Type == "pred")
    return 1;
  unsigned Count = Type.consume_back("x2") ? 2 : 1;
  if (Type == "bf16" || Type == "tf32")
    Type = Type.drop_front();
  uint8_t Bits = 0;
  if (Type.size() < 2 || !StringRef("bsuf").contains(Type.front()) ||
      Type.drop_front().getAsInteger(10, Bits))
    return 0;
  return Count * Bits;
}

unsigned gestell::ptxVectorLength(StringRef Part) {
  return Part == "v2" ? 2 : Part == "v4" ? 4 : Part == "v8" ? 8 : 1;
}

Space gestell::ptxSpace(StringRef Part) {
  Part = Part.split("::").first;
  if (Part == "global")
    return Space::Global;
  if (Part == "shared")
    return Space::Shared;
  if (Part == "local")
    return Space::Local;
  return Part == "const" ? Space::Constant : Space::None;
}

SmallVector<StringRef, 4> PtxStatement::parts() const {
  SmallVector<StringRef, 4> Parts;
  Mnemonic.substr(Opcode.size()).split(Parts, '.', -1, /*KeepEmpty=*/false);
  return Parts;
}

bool PtxStatement::has(StringRef Part) const {
  return llvm::any_of(llvm::split(Mnemonic.substr(Opcode.size() + 1), '.'),
                      [&](StringRef Own) {
                        return Own == Part || Own.split("::").first == Part;
                      });
}

StringRef PtxStatement::type() const {
  SmallVector<StringRef, 4> Parts = parts();
  for (StringRef Part : llvm::reverse(Parts))
    if (ptxTypeBits(Part))
      return Part;
  return "";
}

static bool isAccess(const PtxStatement &S) {
  return llvm::is_contained({"ld", "ldu", "st", "atom", "red"}, S.Opcode);
}

Space PtxStatement::space() const {
  if (is("cp"))
    return has("global") ? Space::Global : Space::None;
  if (is("ldmatrix") || is("stmatrix"))
    return Space::Shared;
  if (!isAccess(*this) || has("param"))
    return Space::None;
  for (StringRef Part : parts())
    if (ptxSpace(Part) != Space::None)
      return ptxSpace(Part);
  return Space::Generic;
}

unsigned PtxStatement::accessBytes() const {
  if (!isAccess(*this))
    return 0;
  unsigned Length = 1;
  for (StringRef Part : parts())
    Length = std::max(Length, ptxVectorLength(Part));
  return Length * ptxTypeBits(type()) / 8;
}

const PtxFunction *PtxModule::function(StringRef Name) const {
  auto Found = FunctionsByName.find(Name);
  return Found == FunctionsByName.end() ? nullptr : &Functions[Found->second];
}

ArrayRef<PtxStatement> PtxModule::statementsAt(unsigned Line) const {
  if (Line >= StatementFrom.size())
    return {};
  return ArrayRef(Statements)
      .drop_front(StatementFrom[Line])
      .take_while([&](const PtxStatement &S) { return S.FirstLine <= Line; });
}

const PtxStatement *PtxModule::statementAt(unsigned Line) const {
  ArrayRef<PtxStatement> All = statementsAt(Line);
  return All.empty() ? nullptr : &All.back();
}

/// Whether \p S is the kind of statement that becomes \p I.
static bool explains(const PtxStatement &S, const Instruction &I) {
  if (I.accessesMemory())
    return S.space() != Space::None || S.is("cp");
  if (I.isTensor())
    return S.Opcode.ends_with("mma");
  if (I.isBranch())
    return S.is("bra");
  return !S.is("mov") && !S.is("bra") && S.space() == Space::None;
}

const PtxStatement *PtxModule::statementOf(const Instruction &I) const {
  ArrayRef<PtxStatement> All = statementsAt(I.PtxLine);
  // ptxas often gives a wgmma the line of a statement near it.
  constexpr unsigned MaxWgmmaDistance = 64;
  if (!All.empty() && I.Opcode.ends_with("GMMA")) {
    unsigned Given = indexOf(All.front());
    for (unsigned Distance = 0; Distance != MaxWgmmaDistance; ++Distance)
      for (unsigned At : {Given + Distance, Given - Distance})
        if (At < Statements.size() && Statements[At].has("mma_async") &&
            Statements[At].Function == All.front().Function)
          return &Statements[At];
  }
  if (All.size() > 1)
    for (const PtxStatement &S : llvm::reverse(All))
      if (explains(S, I))
        return &S;
  return All.empty() ? nullptr : &All.back();
}
