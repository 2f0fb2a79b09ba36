// print<gestell>: each instruction with its history, in stable text.

#include "Session.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"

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

void printHistories(Recorder &R, raw_ostream &OS) {
  Ledger &Book = R.Writer.Book;
  DenseMap<StringId, std::vector<NodeId>> Erased;
  for (auto [Id, N] : enumerate(Book.Nodes))
    if (Book.Events[N.Latest].What == Verb::Erase)
      Erased[N.Function].push_back(Id);

  ModuleSlotTracker Slots(&R.M, /*ShouldInitializeAllMetadata=*/false);
  for (Function &F : R.M) {
    if (F.isDeclaration())
      continue;
    Slots.incorporateFunction(F);
    OS << "Gestell history of function '" << F.getName() << "':\n";
    for (BasicBlock &B : F) {
      OS << labelText(B, Slots) << '\n';
      for (Instruction &I : B) {
        OS << "  " << instructionText(I, Slots);
        printHistory(Book, R.node(&I), OS);
      }
    }
    for (NodeId N : Erased.lookup(Book.intern(F.getName()))) {
      OS << "  erased " << Book.opcode(N) << ' '
         << Book.string(Book.shape(N).Type);
      printHistory(Book, N, OS);
    }
  }
}

} // namespace gestell
