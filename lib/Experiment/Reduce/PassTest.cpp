// A test of one pass, as LLVM's own are written: the IR that entered its run,
// and CHECK lines for what came out. Those lines are what the stock tool
// printed.

#include "../StockTools.h"
#include "gestell/Experiment/Capture.h"
#include "gestell/Experiment/Shrink.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell::reduce {
namespace {

using Arguments = std::vector<std::string>;

class PassTestWriter {
public:
  PassTestWriter(const Recipe &Compile, const Origin &Cause,
                 const Toolchain &Tools, const ScratchFolder &Scratch)
      : Compile(Compile), Cause(Cause), Tools(Tools), Scratch(Scratch),
        SetUp(stockSetUp(Compile)) {}

  /// Each is empty if that tool cannot show the run.
  std::string forOpt(const CapturedRun &Run) const;
  std::string forLlc(const CapturedRun &Run) const;

private:
  /// What the tool prints for \p IR; empty if it fails.
  std::string output(Tool T, Arguments Args, StringRef IR) const;
  Arguments spellings() const;
  std::string heading(bool Changes) const;

  const Recipe &Compile;
  const Origin &Cause;
  const Toolchain &Tools;
  const ScratchFolder &Scratch;
  StockSetUp SetUp;
};

} // namespace

static Arguments with(Arguments Args, const Arguments &More) {
  llvm::append_range(Args, More);
  return Args;
}

/// Without the lines that name files.
static std::string withoutNames(StringRef IR) {
  std::string Kept;
  for (StringRef Line : llvm::split(IR.trim(), '\n'))
    if (!Line.starts_with("; ModuleID") && !Line.starts_with("source_filename"))
      (Kept += Line) += '\n';
  return Kept;
}

/// CHECK lines for each part of \p Output from a line that starts with \p First
/// to one that is \p Last.
static std::string checksFor(StringRef Prefix, StringRef Output,
                             StringRef First, StringRef Last) {
  std::string Checks;
  bool Inside = false, Follows = false;
  for (StringRef Whole : llvm::split(Output, '\n')) {
    StringRef Line = Whole.split("; preds = ").first.trim();
    Inside |= Line.starts_with(First);
    if (Inside && !Line.empty())
      Checks += text(
          "; {0}{1}{2}: {3}\n", Prefix, Follows ? "-NEXT" : "",
          Line.contains("[[") || Line.contains("{{") ? "{LITERAL}" : "", Line);
    Inside &= Line != Last;
    Follows = Inside && !Line.empty();
  }
  return Checks;
}

std::string PassTestWriter::output(Tool T, Arguments Args, StringRef IR) const {
  std::optional<std::string> File =
      llvm::expectedToOptional(Scratch.write("pass.ll", IR));
  if (!File)
    return "";
  std::optional<ProcessResult> Ran = llvm::expectedToOptional(
      Tools.runChecked(T, with(std::move(Args), {*File, "-o", "-"})));
  return Ran ? withoutNames(Ran->Out) : "";
}

/// The pass with its parameters, as each of its runs in the pipeline has them.
/// The guilty run's come first.
Arguments PassTestWriter::spellings() const {
  std::string Pipeline =
      SetUp.Pipeline.empty()
          ? ""
          : output(Tool::Opt,
                   with(SetUp.Opt,
                        {SetUp.Pipeline, "-S", "-print-pipeline-passes"}),
                   "");
  SmallVector<StringRef> Elements;
  llvm::SplitString(Pipeline, Elements, "(),\n");
  Arguments Found;
  for (StringRef Element : Elements)
    if (Element.split('<').first == Cause.Pass)
      Found.push_back(Element.str());
  if (Cause.Run && Cause.Run <= Found.size())
    std::swap(Found.front(), Found[Cause.Run - 1]);
  Found.push_back(Cause.Pass);
  return Found;
}

std::string PassTestWriter::heading(bool Changes) const {
  return text("\n; FIXME: The checks show what {0} {1} today.\n\n", Cause.Pass,
              Changes ? "does" : "leaves undone");
}

std::string PassTestWriter::forOpt(const CapturedRun &Run) const {
  if (Run.Module.empty())
    return "";
  std::string IR = withoutNames(Run.Module);
  std::string Before = output(Tool::Opt, with(SetUp.Opt, {"-S"}), IR);
  bool Changes = Run.Before != Run.After;
  for (const std::string &Spelling : spellings()) {
    Arguments Args = with(SetUp.Opt, {"-S", "-passes=" + Spelling});
    std::string After = output(Tool::Opt, Args, IR);
    // opt puts loops in their canonical form, whatever the pass then does.
    if (!After.empty() && (After != Before || !Changes))
      return text("; RUN: opt {0} %s | FileCheck %s\n{1}{2}\n{3}",
                  asRunLine(Args), heading(Changes),
                  checksFor("CHECK", After, "define ", "}"), IR);
  }
  return "";
}

std::string PassTestWriter::forLlc(const CapturedRun &Run) const {
  std::string IR =
      llvm::expectedToOptional(readFile(Compile.InputIR)).value_or("");
  IR = output(Tool::Opt,
              with(SetUp.Opt, {"-S", SetUp.Pipeline.empty() ? "-passes=verify"
                                                            : SetUp.Pipeline}),
              IR);
  std::string Commands, Checks;
  for (StringRef Side : {"before", "after"}) {
    Arguments Args = with(
        SetUp.Llc, {"-simplify-mir", text("-stop-{0}={1},{2}", Side, Cause.Pass,
                                          std::max(Cause.Run, 1U) - 1)});
    std::string Stopped = output(Tool::Llc, Args, IR);
    bool IsMachine =
        Run.Module.empty() || (Cause.Pass == "nvptx-isel" && Side == "after");
    std::string Own = IsMachine
                          ? checksFor(Side.upper(), Stopped, "body:", "...")
                          : checksFor(Side.upper(), Stopped, "define ", "}");
    if (Own.empty())
      return "";
    Commands +=
        text("; RUN: llc {0} %s -o - | FileCheck %s --check-prefix={1}\n",
             asRunLine(Args), Side.upper());
    Checks += Own + '\n';
  }
  return Commands + heading(Run.Before != Run.After) + Checks + IR;
}

Expected<std::string> passTest(const Recipe &Compile, StringRef Kernel,
                               const Origin &Cause, const Toolchain &Tools) {
  Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  std::optional<CapturedRun> Run =
      captureRun(Compile, Tools, Kernel, {}, Cause);
  if (!Run)
    return failure("{0} does not run on the reduced kernel", Cause.Pass);
  PassTestWriter Writer(Compile, Cause, Tools, *Scratch);
  std::string Test = Writer.forOpt(*Run);
  if (Test.empty() && Run->InCodeGen)
    Test = Writer.forLlc(*Run);
  if (Test.empty())
    return failure("stock tools do not repeat what {0} did, if it runs alone",
                   Cause.Pass);
  return Test;
}

} // namespace gestell::reduce
