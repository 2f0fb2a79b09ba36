// print<gestell>: each instruction with its history, in stable text.

#include "Listing.h"
#include "Session.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gestell {
namespace {

void printHistory(const Ledger &Log, NodeId N, raw_ostream &OS) {
  OS << " ;";
  for (HistoryEntry H : Log.history(N))
    OS << ' ' << Log.describe(*H.What);
  const Event &Birth = Log.birth(N);
  if (Birth.What == Verb::Create && Birth.SourceCount) {
    ListSeparator Comma(",");
    OS << " from=";
    for (NodeId Source : Log.sources(Birth))
      OS << Comma << Log.opcode(Source);
  }
  if (PlaceId Where = Log.Nodes[N].Where)
    OS << " line=" << Log.Places[Where].Line;
  OS << '\n';
}

} // namespace

void printHistories(Recorder &R, function_ref<bool(const Function &)> IsChosen,
                    raw_ostream &OS) {
  Ledger &Log = R.Writer.Log;
  DenseMap<StringId, std::vector<NodeId>> Erased;
  for (auto [Id, N] : enumerate(Log.Nodes))
    if (Log.Events[N.Latest].What == Verb::Erase)
      Erased[N.Function].push_back(Id);

  ModuleSlotTracker Slots(&R.M, /*ShouldInitializeAllMetadata=*/false);
  for (Function &F : R.M) {
    if (F.isDeclaration() || !IsChosen(F))
      continue;
    OS << "Gestell history of function '" << F.getName() << "':\n";
    listFunction(F, Slots, [&](const Instruction *I, StringRef Text) {
      if (I)
        printHistory(Log, R.node(I), OS << "  " << Text);
      else
        OS << Text << '\n';
    });
    for (NodeId N : Erased.lookup(Log.intern(F.getName()))) {
      OS << "  erased " << Log.opcode(N) << ' '
         << Log.string(Log.shape(N).Type);
      printHistory(Log, N, OS);
    }
  }
}

} // namespace gestell
