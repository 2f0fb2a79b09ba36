// Fuzzes the reader of PTX.

#include "gestell/Binary/Ptx.h"
#include "../Fuzz.h"

using namespace gestell;

static void checkStatement(const PtxModule &M, const PtxFunction &F,
                           const PtxStatement &S) {
  for (unsigned Register : llvm::concat<const unsigned>(S.Defs, S.Uses))
    require(Register < F.Registers.size(), "a register is its function's");
  for (unsigned Target : S.Targets)
    require(Target >= F.Begin && Target < F.End, "a branch stays inside");
  require(&M.Functions[S.Function] == &F, "a statement knows its function");
  ArrayRef<PtxStatement> Here = M.statementsAt(S.LastLine);
  require(Here.begin() <= &S && &S < Here.end(), "a statement is on its line");
  require(!S.accessBytes() || !S.type().empty(), "an access has a type");
  require(!spaceName(S.space()).empty(), "a space has a name");
}

bool gestell::fuzz(StringRef Input) {
  PtxModule M;
  if (!accepted(parsePtx(Input).moveInto(M)))
    return false;
  for (const PtxFunction &F : M.Functions) {
    require(M.function(F.Name), "a function is found by its name");
    for (const PtxStatement &S : M.statements(F))
      checkStatement(M, F, S);
  }
  return true;
}
