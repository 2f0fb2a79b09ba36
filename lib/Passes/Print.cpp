// print<gestell>: each instruction with its history, in stable text.

#include "Listing.h"
#include "Session.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gestell {
namespace {

void printHistory(const Ledger &Book, NodeId N, raw_ostream &OS) {
  OS << " ;";
  for (HistoryEntry H : Book.history(N))
    OS << ' ' << Book.describe(*H.What);
  const Event &Birth = Book.birth(N);
  if (Birth.What == Verb::Create && Birth.SourceCount) {
    ListSeparator Comma(",");
    OS << " from=";
    for (NodeId Source : Book.sources(Birth))
      OS << Comma << Book.opcode(Source);
  }
  if (PlaceId Where = Book.Nodes[N].Where)
    OS << " line=" << Book.Places[Where].Line;
  OS << '\n';
}

} // namespace

void printHistories(Recorder &R, function_ref<bool(const Function &)> IsChosen,
                    raw_ostream &OS) {
  Ledger &Book = R.Writer.Book;
  DenseMap<StringId, std::vector<NodeId>> Erased;
  for (auto [Id, N] : enumerate(Book.Nodes))
    if (Book.Events[N.Latest].What == Verb::Erase)
      Erased[N.Function].push_back(Id);

  ModuleSlotTracker Slots(&R.M, /*ShouldInitializeAllMetadata=*/false);
  for (Function &F : R.M) {
    if (F.isDeclaration() || !IsChosen(F))
      continue;
    OS << "Gestell history of function '" << F.getName() << "':\n";
    listFunction(F, Slots, [&](const Instruction *I, StringRef Text) {
      if (I)
        printHistory(Book, R.node(I), OS << "  " << Text);
      else
        OS << Text << '\n';
    });
    for (NodeId N : Erased.lookup(Book.intern(F.getName()))) {
      OS << "  erased " << Book.opcode(N) << ' '
         << Book.string(Book.shape(N).Type);
      printHistory(Book, N, OS);
    }
  }
}

} // namespace gestell
