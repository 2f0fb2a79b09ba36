// Traces each source line through IR and PTX to SASS, with the passes on the
// way. A stage that the input did not go through is left out.

#include "Formats.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {
namespace {

/// One path from a source line down, as indices into a kernel's lists.
struct Trace {
  const SourceLine *Source = nullptr;
  unsigned IR = NoIndex;
  unsigned Ptx = NoIndex;
  unsigned Sass = NoIndex;
  const Finding *Found = nullptr;
};

class KernelListing {
public:
  KernelListing(const KernelReport &K, const SourceText &Sources, Printer &P)
      : K(K), Sources(Sources), P(P) {}
  void print();

private:
  std::vector<Trace> collect() const;
  void printSourceLine(const SourceLine &Place);
  void printFindingLine(const Finding &F);
  void printStage(StringRef Name, unsigned Indent, const StageLine &Line,
                  std::optional<unsigned> Since);
  void printSass(const InstructionReport &I, unsigned Indent);
  std::string passesText(std::optional<unsigned> Latest,
                         std::optional<unsigned> Since) const;

  const KernelReport &K;
  const SourceText &Sources;
  Printer &P;
  std::multimap<uint32_t, Kind> Flagged;
  StringRef File;
};

} // namespace

constexpr unsigned StageIndent = 8, RemarkColumn = 72;

static std::map<unsigned, unsigned> indexByNumber(ArrayRef<StageLine> Lines) {
  std::map<unsigned, unsigned> Index;
  for (auto [At, Line] : llvm::enumerate(Lines))
    Index.try_emplace(Line.Number, At);
  return Index;
}

static unsigned lookUp(const std::map<unsigned, unsigned> &Index,
                       std::optional<unsigned> Number) {
  auto Found = Number ? Index.find(*Number) : Index.end();
  return Found == Index.end() ? NoIndex : Found->second;
}

std::vector<Trace> KernelListing::collect() const {
  auto IRIndex = indexByNumber(K.IR), PtxIndex = indexByNumber(K.Ptx);
  llvm::BitVector IRShown(K.IR.size()), PtxShown(K.Ptx.size());
  std::vector<Trace> Traces;
  auto Add = [&](const SourceLine &Source, unsigned IR, unsigned Ptx,
                 unsigned Sass) {
    Traces.push_back({&Source, IR, Ptx, Sass});
    if (IR != NoIndex)
      IRShown.set(IR);
    if (Ptx != NoIndex)
      PtxShown.set(Ptx);
  };
  for (auto [Index, I] : llvm::enumerate(K.Instructions)) {
    // Spill code has the line of its neighbour, but did not come from it.
    bool Own = I.Synthetic.empty() || I.Synthetic == "routine";
    if (!isPadding(I))
      Add(I.Source, Own ? lookUp(IRIndex, I.IRLine) : NoIndex,
          Own ? lookUp(PtxIndex, I.PtxLine) : NoIndex, Index);
  }
  // What was fused or removed on the way still belongs to its line.
  for (auto [Index, Line] : llvm::enumerate(K.Ptx))
    if (!PtxShown[Index] && (Line.Source || Line.IRLine))
      Add(Line.Source, lookUp(IRIndex, Line.IRLine), Index, NoIndex);
  for (auto [Index, Line] : llvm::enumerate(K.IR))
    if (!IRShown[Index] && Line.Source)
      Add(Line.Source, Index, NoIndex, NoIndex);
  for (const Finding &F : K.Findings)
    Traces.push_back({&F.Source, NoIndex, NoIndex, NoIndex, &F});

  auto Order = [&](const Trace &T) {
    const SourceLine &S = *T.Source;
    return std::make_tuple(!S, S.File != K.Source.File, StringRef(S.File),
                           S.Line, !T.Found, T.IR, T.Ptx, T.Sass);
  };
  llvm::stable_sort(Traces, [&](const Trace &A, const Trace &B) {
    return Order(A) < Order(B);
  });
  return Traces;
}

/// The steps after \p Since up to \p Latest: "sroa create → licm move".
std::string KernelListing::passesText(std::optional<unsigned> Latest,
                                      std::optional<unsigned> Since) const {
  constexpr unsigned MostSteps = 48;
  SmallVector<std::string> Steps;
  std::optional<unsigned> At = Latest;
  for (unsigned Seen = 0; At && At != Since && Seen != MostSteps; ++Seen) {
    const HistoryStep &Step = K.Steps[*At];
    At = Step.Previous;
    std::string Text = Step.Pass + " " + Step.Verb;
    if (!Step.Detail.empty())
      Text += text(" ({0})", Step.Detail);
    if (Step.Phase != "input" && (Steps.empty() || Steps.back() != Text))
      Steps.push_back(std::move(Text));
  }
  if (At && At != Since)
    Steps.push_back("…");
  return llvm::join(llvm::reverse(Steps), " → ");
}

void KernelListing::printSourceLine(const SourceLine &Place) {
  P.gap();
  if (!Place) {
    if (!File.empty())
      P.put("no source line", Ink::Bold).endLine();
    return;
  }
  if (std::exchange(File, Place.File) != Place.File)
    P.put(Place.File, Ink::Bold).endLine();
  P.quote(Place.Line, Sources.line(Place).value_or(""), 0, false, "|",
          Ink::Bold);
}

void KernelListing::printFindingLine(const Finding &F) {
  P.padTo(StageIndent)
      .put(spelling(F.Level).str() + ": ",
           F.isWarning() ? Ink::Warning : Ink::Note)
      .prose(text("{0} [{1}]; cause: {2}{3}", F.Message, spelling(F.What),
                  culpritText(F.Cause),
                  F.Timed ? "; timed: " + F.Timed->Summary : ""),
             StageIndent + 2)
      .endLine();
}

void KernelListing::printStage(StringRef Name, unsigned Indent,
                               const StageLine &Line,
                               std::optional<unsigned> Since) {
  SmallVector<StringRef> Words;
  llvm::SplitString(Line.Text, Words);
  P.padTo(Indent).put(text("{0} {1} ", Name, Line.Number), Ink::Faint);
  P.padTo(Indent + 10).put(llvm::join(Words, " "));
  if (std::string Passes = passesText(Line.History, Since); !Passes.empty())
    P.put("  ").padTo(RemarkColumn).put("; " + Passes, Ink::Good);
  P.endLine();
}

void KernelListing::printSass(const InstructionReport &I, unsigned Indent) {
  SmallVector<std::string> Remarks;
  if (!I.Synthetic.empty())
    Remarks.push_back("ptxas " + I.Synthetic);
  if (I.Access && I.Access->Actual)
    Remarks.push_back(accessText(*I.Access));
  if (I.Measured)
    Remarks.push_back(text("{0}, {1}",
                           counted(I.Measured->Executions, "execution"),
                           counted(I.Measured->Samples, "sample")));
  auto Kinds = llvm::make_range(Flagged.equal_range(I.Offset));
  for (auto [Offset, What] : Kinds)
    Remarks.push_back(text("[{0}]", spelling(What)));
  P.padTo(Indent).put(text("sass {0:x-4} ", I.Offset), Ink::Faint);
  P.put(I.Text.empty() ? I.Opcode : I.Text,
        Kinds.empty() ? Ink::Note : Ink::Warning);
  if (!Remarks.empty())
    P.put("  ")
        .padTo(RemarkColumn)
        .put("; " + llvm::join(Remarks, ", "), Ink::Faint);
  P.endLine();
}

void KernelListing::print() {
  for (const Finding &F : K.Findings)
    for (uint32_t Offset : F.Offsets)
      Flagged.insert({Offset, F.What});
  Trace Last;
  for (const Trace &T : collect()) {
    if (!Last.Source || !onSameLine(*Last.Source, *T.Source)) {
      printSourceLine(*T.Source);
      Last = {};
    }
    if (T.Found)
      printFindingLine(*T.Found);
    unsigned Indent = StageIndent;
    std::optional<unsigned> Since;
    if (T.IR != NoIndex) {
      if (T.IR != Last.IR)
        printStage("ir", Indent, K.IR[T.IR], std::nullopt);
      Since = K.IR[T.IR].History;
      Indent += 2;
    }
    if (T.Ptx != NoIndex) {
      if (T.Ptx != Last.Ptx || T.IR != Last.IR)
        printStage("ptx", Indent, K.Ptx[T.Ptx], Since);
      Indent += 2;
    }
    if (T.Sass != NoIndex)
      printSass(K.Instructions[T.Sass], Indent);
    Last = T;
  }
}

void printListing(const Report &R, Printer &P) {
  SourceText Sources(R);
  KernelLabels Labels(R);
  for (const KernelReport &K : R.Kernels) {
    P.gap();
    printHeadline(&K, Labels[K], P);
    P.endLine();
    printTiming(K, P);
    WholeKernel Hold(K);
    KernelListing(K, Sources, P).print();
  }
}

} // namespace gestell
