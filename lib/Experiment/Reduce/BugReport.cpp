// The words around a reduced kernel: its lit test, and a report for a
// compiler's bug tracker.

#include "BugReport.h"
#include "../StockCommand.h"
#include "gestell/Config.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Path.h"

namespace gestell::reduce {

static StringRef culpritName(const Origin &Cause) {
  return Cause.Pass.empty() ? spelling(Cause.Where) : StringRef(Cause.Pass);
}

/// The arguments of gestell-lower that compile the test as the oracle did.
static std::vector<std::string> argumentsOf(StringRef Arch,
                                            const Oracle &Judge) {
  std::vector<std::string> Own = {"--arch=" + Arch.str(),
                                  text("--experiments={0}", TestBudget)};
  const Launch &Shape = Judge.launch();
  if (const std::optional<Dim3> &Block = Shape.Block)
    Own.push_back(
        text("--block={0},{1},{2}", (*Block)[0], (*Block)[1], (*Block)[2]));
  if (Shape.DynamicShared)
    Own.push_back(text("--dynamic-shared={0}", Shape.DynamicShared));

  Own.emplace_back("--");
  llvm::copy_if(Judge.recipe().CompileFlags, std::back_inserter(Own),
                [](StringRef Flag) {
                  return Flag != "-O3" && !Flag.starts_with("--arch=");
                });
  for (StringRef Flag : Judge.recipe().PtxasFlags)
    if (!llvm::is_contained<StringRef>({"--gpu-name", Arch, "-m64", "-O3"},
                                       Flag))
      Own.push_back("-Xptxas=" + Flag.str());
  if (Own.back() == "--")
    Own.pop_back();
  return Own;
}

std::string asLitTest(StringRef IR, const Finding &Original, StringRef Arch,
                      const Oracle &Judge) {
  const Origin &Cause = Judge.culprit();
  return text(
      "; RUN: gestell-lower %s --verify {0}\n"
      "; gestell-expect: {1}{2}\n\n{3}",
      asRunLine(argumentsOf(Arch, Judge)), spelling(Original.What),
      Cause.Where == Stage::Unknown ? "" : " from " + culpritName(Cause).str(),
      IR);
}

namespace {

/// Writes Markdown in which no name or message can become markup.
class ReportWriter {
public:
  ReportWriter(const Reduction &R, const Oracle &Judge, const Toolchain &Tools,
               raw_ostream &OS)
      : R(R), Judge(Judge), Tools(Tools), OS(OS),
        Is(R.Reduced.Observations[R.Index]),
        Arch(R.Reduced.Code->Target.name()) {
    for (const Experiment &E : Is.Found.Experiments)
      if (E.Proof)
        Proof = &E;
  }

  void write() {
    const Origin &Cause = Is.Found.Cause;
    OS << "# [NVPTX] " << spelling(Is.Found.What) << " on " << Arch << ": "
       << asMarkdown(
              Cause.Pass.empty()
                  ? text("stage {0}", spelling(Cause.Where))
                  : text(Cause.Missed ? "missed by {0}" : "caused by {0}",
                         Cause.Pass))
       << "\n";
    hypothesis();
    evidence();
    changeAndResult();
    versions();
    reproduce();
  }

private:
  void heading(StringRef Title) { OS << "\n## " << Title << "\n\n"; }

  void block(StringRef Language, StringRef Text) {
    OS << asCodeBlock(Language, Text);
  }

  void hypothesis() {
    heading("Hypothesis");
    const Origin &Cause = Is.Found.Cause, &First = R.Was.Cause;
    OS << "In `reduced.ll`, " << asMarkdown(Cause.Reason)
       << ".\n\nConfidence: " << spelling(Cause.Sure) << ".\n";
    if (First.Where != Cause.Where || First.Pass != Cause.Pass)
      OS << "\nThe fault is older than this IR. In the original: "
         << asMarkdown(First.Reason) << ".\n";
  }

  void evidence() {
    heading("Evidence");
    OS << "First seen in " << asMarkdown(R.Original.Code->Name);
    if (const SourceLine &Place = R.Was.Source)
      OS << " at " << asMarkdown(llvm::sys::path::filename(Place.File)) << ':'
         << Place.Line;
    OS << ": " << asMarkdown(R.Was.Message) << ".\n\nReduced from "
       << R.InstructionsBefore << " to "
       << counted(countInstructions(R.Test), "IR instruction")
       << (R.CutShort ? ", until the time limit" : "")
       << ", it shows: " << asMarkdown(Is.Found.Message) << ".\n";
    block("llvm", R.Test);

    OS << "\nThe SASS that shows it, each line with its PTX and the passes "
          "behind that:\n";
    constexpr size_t MostShown = 12;
    std::string Shown;
    for (uint32_t Offset : ArrayRef(Is.Found.Offsets).take_front(MostShown))
      Shown +=
          describe(R.Reduced.Code->Instructions[Offset / InstructionBytes]);
    if (Is.Found.Offsets.size() > MostShown)
      Shown += text("and {0} more", Is.Found.Offsets.size() - MostShown);
    block("", Shown);
  }

  std::string describe(const Instruction &I) const {
    std::string Line = text("/*{0:x-4}*/ {1}\n", I.Offset, I.Text);
    const PtxStatement *S = R.Reduced.History.Ptx->statementOf(I);
    const Ledger &Book = *R.Reduced.History.Log;
    // Spill code has only its neighbour's PTX.
    if (!S || I.IsSpill || S->Node.value_or(0) - 1 >= Book.Nodes.size() - 1)
      return Line;
    SmallVector<StringRef> Words;
    llvm::SplitString(S->Text, Words);
    return Line + text("         {0}  // {1}\n", llvm::join(Words, " "),
                       llvm::join(Book.passes(*S->Node), " "));
  }

  void changeAndResult() {
    heading("Change");
    if (!Proof) {
      OS << "No experiment singles the culprit out";
      llvm::ListSeparator Next("; ");
      for (const Experiment &E : Is.Found.Experiments)
        OS << (&E == Is.Found.Experiments.data() ? ". Tried: " : "") << Next
           << asMarkdown(E.Change) << " (" << asMarkdown(E.Result) << ')';
      OS << ". What should remove the finding: "
         << asMarkdown(R.Was.Remedy.Text) << ".\n";
      heading("Result");
      OS << (R.Was.Remedy.Verified
                 ? "That change of the original source was compiled: " +
                       asMarkdown(R.Was.Remedy.Result)
                 : "That change was not compiled")
         << ".\n";
      return;
    }
    OS << "Compile the same IR " << asMarkdown(Proof->Change) << ".\n";
    heading("Result");
    OS << "The finding is gone.\n\n| | as it is | " << asMarkdown(Proof->Change)
       << " |\n|---|---|---|\n";
    row("instructions that show it", &Figures::Flagged);
    row("registers", &Figures::Registers);
    row("bytes spilled", &Figures::SpillBytes);
    row("bytes of stack", &Figures::StackBytes);
    row("instructions", &Figures::Instructions);
    row("instructions in the loop", &Figures::LoopInstructions);
    for (const Experiment &E : R.Was.Experiments)
      if (E.Proof)
        OS << "\nIn the original kernel, " << asMarkdown(E.Change) << ", "
           << asMarkdown(E.Result) << ".\n";
  }

  void row(StringRef Name, std::optional<unsigned> Figures::*Figure) {
    std::optional<unsigned> Old = Proof->Before.*Figure;
    std::optional<unsigned> New = Proof->After.*Figure;
    if (Old && New && (*Old || *New))
      OS << "| " << Name << " | " << *Old << " | " << *New << " |\n";
  }

  void versions() {
    heading("Versions");
    OS << "- LLVM " LLVM_VERSION_STRING "\n- ptxas "
       << asMarkdown(Tools.version(Tool::Ptxas)) << "\n- nvdisasm "
       << asMarkdown(Tools.version(Tool::Nvdisasm))
       << "\n- Gestell " GESTELL_VERSION "\n- target " << Arch << '\n';
  }

  void reproduce() {
    heading("How to reproduce");
    Replayer Runs(Judge.recipe(), Tools, Serial);
    if (std::string Stock = stockCommand(Runs, *R.Reduced.Code);
        !Stock.empty()) {
      OS << "With stock tools, the finding:\n";
      block("sh", Stock);
      OS << '\n';
    }
    for (const Experiment &E : Is.Found.Experiments)
      if (!E.Command.empty()) {
        OS << "And " << asMarkdown(E.Change) << ":\n";
        block("sh", E.Command);
        OS << '\n';
      }
    if (!R.WhyNoPassTest.empty())
      OS << "There is no test of the pass alone: "
         << asMarkdown(R.WhyNoPassTest) << ".\n\n";
    else if (Is.Found.Cause.Where == Stage::Llvm)
      OS << "`pass.ll` tests the pass alone, with stock tools.\n\n";
    OS << "With Gestell; `lit .` runs the same as a test:\n";
    std::vector<std::string> Lower = {pathOrName(Tool::Lower),
                                      std::string(TestName), "--notes"};
    for (Tool T : {Tool::Ptxas, Tool::Nvdisasm})
      Lower.push_back(text("--{0}={1}", toolName(T), pathOrName(T)));
    block("sh",
          text("{0} && {1} {2}",
               llvm::join(Judge.recipe().Stock.Preparations, " && "),
               quoteCommand(Lower), quoteCommand(argumentsOf(Arch, Judge))));
  }

  std::string pathOrName(Tool T) const {
    return llvm::expectedToOptional(Tools.path(T)).value_or(toolName(T).str());
  }

  const Reduction &R;
  const Oracle &Judge;
  const Toolchain &Tools;
  const ExperimentOptions Serial;
  raw_ostream &OS;
  const Observation &Is;
  const std::string Arch;
  const Experiment *Proof = nullptr;
};

} // namespace

std::string bugReport(const Reduction &R, const Oracle &Judge,
                      const Toolchain &Tools) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  ReportWriter(R, Judge, Tools, OS).write();
  return Text;
}

} // namespace gestell::reduce
