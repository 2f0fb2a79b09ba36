// Copies into a report the IR and the PTX behind a kernel, and the history of
// each instruction.

#include "TraceContext.h"
#include "gestell/Provenance/LedgerText.h"
#include "llvm/ADT/SetVector.h"

namespace gestell {
namespace {

class HistoryWriter {
public:
  HistoryWriter(const TracedKernel &E, KernelReport &Into)
      : T(*E.Facts, E.History), Log(T.Log), Ptx(*E.History.Ptx), Into(Into) {}

  void write() {
    for (StringId Function : functionsOf(T.Facts, Log))
      writeIR(Function);
    llvm::SmallSetVector<const PtxFunction *, 2> Functions;
    if (const PtxFunction *Own = T.Facts.ptxFunction())
      Functions.insert(Own);
    for (const Instruction &I : T.Facts.instructions())
      if (const PtxStatement *S = T.Facts.ptxOf(I.index()))
        Functions.insert(&Ptx.Functions[S->Function]);
    for (const PtxFunction *Function : Functions)
      writePtx(*Function);
    if (Ptx.Files.empty())
      placePtxBySass();
    if (T.isWatched())
      for (auto [Inst, Entry] : llvm::enumerate(Into.Instructions))
        writeInstruction(Inst, Entry);
    for (const RunDigest &D : Log.Digests)
      if (Log.string(D.Kernel) == Into.Name)
        Into.Digests.push_back({D.Level, Log.string(D.Pass).str(),
                                spelling(D.When).str(), D.Run, D.Position,
                                D.Digest});
  }

private:
  /// Histories that begin alike share their steps.
  std::optional<unsigned> historyOf(NodeId N) {
    if (!N)
      return std::nullopt;
    auto [Known, IsNew] = Latest.try_emplace(N);
    if (!IsNew)
      return Known->second;
    std::optional<unsigned> Last;
    for (HistoryEntry Entry : Log.history(N)) {
      const Event &E = *Entry.What;
      const Step &S = Log.Steps[E.Step];
      unsigned Action =
          unsigned(S.When) << 16 | unsigned(E.What) << 8 | unsigned(E.How);
      auto [Slot, Fresh] = StepIndex.try_emplace(
          {S.Pass, Action, E.Text, Last ? *Last + 1 : 0}, Into.Steps.size());
      if (Fresh)
        Into.Steps.push_back({Log.pass(E).str(), spelling(S.When).str(),
                              spelling(E.What).str(), spelling(E.How).str(),
                              Log.string(E.Text).str(), Last});
      Last = Slot->second;
    }
    return Known->second = Last;
  }

  std::optional<unsigned> irLineOf(NodeId N) const {
    unsigned Line = IRLines.lookup(Log.irNode(N));
    return Line ? std::optional(Line) : std::nullopt;
  }

  const SourceLine &placeOf(NodeId N) {
    auto [Known, IsNew] = Places.try_emplace(Log.Nodes[N].Where);
    if (IsNew)
      Known->second = T.placeOfNode(N);
    return Known->second;
  }

  void writeIR(StringId Function) {
    auto Add = [&](std::string Text, NodeId N) {
      unsigned Number = Into.IR.size() + 1;
      Into.IR.push_back(
          {Number, std::move(Text), placeOf(N), std::nullopt, historyOf(N)});
      if (N)
        IRLines[N] = Number;
    };
    Add(text("define @{0} {{", Log.string(Function)), 0);
    for (const IRLine &Line : Log.listingOf(Function))
      Add(Line.Node ? "  " + Line.Text : Line.Text, Line.Node);
    Add("}", 0);
  }

  SourceLine ownPlaceOf(const PtxStatement &S) const {
    auto File = Ptx.Files.find(S.Location.File);
    const SourceFiles *Sources = T.Facts.sources();
    if (File == Ptx.Files.end() ||
        (Sources && Sources->isToolchainHeader(File->second)))
      return {};
    return {File->second, S.Location.Line, S.Location.Column};
  }

  void writePtx(const PtxFunction &Function) {
    for (unsigned Number = Function.FirstLine; Number <= Function.LastLine;
         ++Number) {
      StringRef Text = Ptx.line(Number).rtrim();
      if (Text.empty() || Text.ltrim().starts_with(PtxCommentPrefix))
        continue;
      StageLine Line{Number, Text.str()};
      if (const PtxStatement *S = Ptx.statementAt(Number)) {
        NodeId N = nodeOf(S, Log);
        Line.Source = N ? placeOf(N) : ownPlaceOf(*S);
        Line.IRLine = irLineOf(N);
        Line.History = historyOf(N);
      }
      Into.Ptx.push_back(std::move(Line));
    }
  }

  /// The PTX in a cubin has lost its .loc lines to the line table.
  void placePtxBySass() {
    DenseMap<unsigned, const SourceLine *> ByLine;
    for (const InstructionReport &I : Into.Instructions)
      if (I.PtxLine && I.Source && I.Synthetic.empty())
        ByLine.try_emplace(*I.PtxLine, &I.Source);
    for (StageLine &Line : Into.Ptx)
      if (const SourceLine *Place = ByLine.lookup(Line.Number);
          Place && !Line.Source)
        Line.Source = *Place;
  }

  /// The value that \p Spill stores, or that was last stored where it loads.
  NodeId spilledValue(const Instruction &Spill) {
    if (!Spill.address())
      return 0;
    NodeId &Value = InSlot[Spill.address()->Value];
    if (Spill.isStore() && Spill.data())
      for (unsigned Def :
           T.Facts.defUse().definitions(Spill.index(), Spill.data()->Base))
        if (!T.Facts.instruction(Def).IsSpill && T.machineNode(Def))
          Value = T.machineNode(Def);
    return Value;
  }

  void writeInstruction(unsigned Inst, InstructionReport &Entry) {
    const Instruction &I = T.Facts.instruction(Inst);
    if (I.IsPadding)
      return;
    // Spill code only borrows the line of a neighbour. What tells is the value.
    if (I.IsSpill) {
      NodeId Value = Into.NotAnalysed.empty() ? spilledValue(I) : 0;
      Entry.IRLine = irLineOf(Value);
      Entry.History = historyOf(Value);
      return;
    }
    NodeId N = Into.NotAnalysed.empty() ? T.machineNode(Inst)
                                        : nodeOf(T.Facts.ptxOf(Inst), Log);
    Entry.IRLine = irLineOf(N);
    Entry.History = historyOf(N);
    for (StringRef Pass : Log.passes(N))
      Entry.Passes.push_back(Pass.str());
  }

  TraceContext T;
  const Ledger &Log;
  const PtxModule &Ptx;
  KernelReport &Into;
  DenseMap<NodeId, unsigned> IRLines;
  /// By the offset in the frame.
  std::map<int64_t, NodeId> InSlot;
  DenseMap<PlaceId, SourceLine> Places;
  DenseMap<NodeId, std::optional<unsigned>> Latest;
  DenseMap<std::tuple<StringId, unsigned, StringId, unsigned>, unsigned>
      StepIndex;
};

} // namespace

void describeHistory(const TracedKernel &E, KernelReport &Into) {
  if (E.History.Ptx)
    HistoryWriter(E, Into).write();
}

} // namespace gestell
