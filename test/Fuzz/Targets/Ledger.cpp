// Fuzzes the reader of ledgers, and the walks that trust what it accepted.

#include "../Fuzz.h"
#include "gestell/Provenance/LedgerText.h"

using namespace gestell;

static std::string written(const Ledger &L) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  writeLedger(L, OS);
  return Text;
}

bool gestell::fuzz(StringRef Input) {
  StringRef Trailer = splitAnnotatedPtx(Input).second;
  Expected<Ledger> Read = Trailer.empty()
                              ? readLedger(Input)
                              : readLedger(Trailer, PtxCommentPrefix);
  if (!Read)
    return accepted(Read.takeError());
  const Ledger &L = *Read;
  std::vector<NodeId> All, NewIds;
  for (NodeId N = 1; N < L.Nodes.size(); ++N) {
    All.push_back(N);
    for (HistoryEntry Entry : L.history(N))
      llvm::nulls() << L.describe(*Entry.What) << L.opcode(*Entry.What);
    llvm::nulls() << L.passes(N).size() << L.pass(L.birth(N));
    require(L.irNode(N) < L.Nodes.size(), "a reference resolves");
    for (PlaceId P = L.Nodes[N].Where; P; P = L.Places[P].InlinedAt)
      llvm::nulls() << L.string(L.Places[P].File);
  }
  require(accepted(readLedger(written(L.slice(All, NewIds))).takeError()),
          "a slice reads back");

  std::string Text = written(L);
  Expected<Ledger> Again = readLedger(Text);
  require(accepted(Again.takeError()) && written(*Again) == Text,
          "a ledger reads back equal");
  return true;
}
