// Turns printed PTX and a ledger into one annotated file.

#include "AnnotatedPtx.h"
#include "gestell/Provenance/LedgerText.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gestell {
namespace {

/// The node that \p Line marks, if it is a mark.
std::optional<NodeId> markOn(StringRef Line) {
  NodeId N = 0;
  Line = Line.ltrim();
  if (!Line.consume_front("//") || !Line.consume_front(PrinterMark) ||
      Line.consumeInteger(10, N))
    return std::nullopt;
  return N;
}

/// Line information and its labels come between a mark and its instruction.
bool precedesInstruction(StringRef Line) {
  Line = Line.trim();
  return Line.starts_with(".loc\t") || Line.starts_with(".loc ") ||
         (Line.starts_with("$L__") && Line.ends_with(":"));
}

void writeComment(const Ledger &Log, NodeId N, raw_ostream &OS) {
  OS << '\t' << PtxCommentPrefix << N;
  if (PlaceId Where = Log.Nodes[N].Where) {
    const Place &P = Log.Places[Where];
    OS << ' ';
    printAscii(sys::path::filename(Log.string(P.File)), OS);
    OS << ':' << P.Line;
  }
  for (StringRef Pass : Log.passes(N))
    OS << ' ' << Pass;
  OS << '\n';
}

template <typename Visitor> void forEachLine(StringRef Text, Visitor Visit) {
  while (!Text.empty()) {
    size_t Length = std::min(Text.find('\n'), Text.size() - 1) + 1;
    Visit(Text.take_front(Length));
    Text = Text.drop_front(Length);
  }
}

} // namespace

void writeAnnotatedPtx(StringRef Printed, const Ledger &Log, raw_ostream &OS) {
  std::vector<NodeId> Roots, NewIds;
  forEachLine(Printed, [&](StringRef Line) {
    if (std::optional<NodeId> N = markOn(Line); N && *N < Log.Nodes.size())
      Roots.push_back(*N);
  });
  for (const IRLine &Line : Log.Listing)
    Roots.push_back(Line.Node);
  Ledger Kept = Log.slice(Roots, NewIds);

  std::optional<NodeId> Pending;
  forEachLine(Printed, [&](StringRef Line) {
    if (std::optional<NodeId> N = markOn(Line); N && *N < NewIds.size()) {
      Pending = NewIds[*N];
      return;
    }
    if (Pending && !precedesInstruction(Line)) {
      writeComment(Kept, *Pending, OS);
      Pending.reset();
    }
    OS << Line;
  });
  if (!Printed.ends_with("\n"))
    OS << '\n';
  writeLedger(Kept, OS, PtxCommentPrefix);
}

} // namespace gestell
