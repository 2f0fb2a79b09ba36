// gestell-diff: two reports, their difference, one view, an exit code.

#include "../Shared/StatusLine.h"
#include "Side.h"
#include "gestell/Report/Printable.h"
#include "gestell/Toolchain/Interrupt.h"
#include "gestell/Toolchain/Mishaps.h"
#include "gestell/Views/Views.h"
#include "llvm/Support/WithColor.h"

using namespace gestell;
namespace cl = llvm::cl;

namespace {

constexpr const char *Overview =
    "says what got better or worse between two compiles, and who did it\n\n"
    "  gestell-diff OLD NEW [options] [-- compiler flags]\n\n"
    "OLD and NEW are saved reports, or any inputs of gestell-lower. Options "
    "apply\nto both; --old and --new give options to one:\n\n"
    "  gestell-diff k.cu k.cu --old=--arch=sm_80 --new='--arch=sm_90 -- "
    "-DTILE=64'\n\n"
    "Exit status: 0, it ran; 1, --fail-on failed; 2, it could not run.\n";

enum class FailOn : uint8_t { Nothing, Regression, Difference };

struct DiffFlags : DriverFlags {
  cl::cat Ours{Category};
  cl::list<std::string> Inputs{cl::Positional, cl::desc("OLD NEW"), Ours};
  cl::list<std::string> ForOld{"old", cl::value_desc("options"),
                               cl::desc("Options for OLD alone"), Ours};
  cl::list<std::string> ForNew{"new", cl::value_desc("options"),
                               cl::desc("Options for NEW alone"), Ours};
  cl::opt<DiffFormat> Format{
      "format", cl::desc("The view"), cl::init(DiffFormat::Text), Ours,
      cl::values(
          clEnumValN(DiffFormat::Text, "text", "To read (the default)"),
          clEnumValN(DiffFormat::Json, "json", "To process"),
          clEnumValN(DiffFormat::Html, "html", "The instructions side by side"),
          clEnumValN(DiffFormat::Markdown, "markdown", "For a pull request"))};
  cl::opt<std::string> Output{"o", cl::value_desc("file"), cl::init("-"),
                              cl::desc("Write the diff here"), Ours};
  cl::opt<FailOn> Gate{
      "fail-on", cl::desc("When to exit 1"), cl::init(FailOn::Nothing), Ours,
      cl::values(
          clEnumValN(FailOn::Regression, "regression", "Something got worse"),
          clEnumValN(FailOn::Difference, "difference",
                     "Anything changed but the scheduling"))};
  cl::opt<bool> Summary{
      "summary", cl::desc("Show only the totals, the extremes and the causes"),
      Ours};
  cl::opt<std::string> Reduce{
      "reduce", cl::ValueOptional, cl::value_desc("kind"),
      cl::desc("Shrink the worst regression, into the folder that -o names"),
      Ours};
  cl::opt<bool> GitBisect{
      "git-bisect",
      cl::desc("Exit as git bisect run expects: 1 for a regression, 125 if NEW "
               "cannot be compiled, 255 for any other error"),
      Ours};
  cl::opt<bool> Quiet{
      "quiet", cl::desc("Print no progress and no compiler warnings"), Ours};
};

/// What the command line asks for.
struct Request {
  Side Old, New;
  DiffFormat Format = DiffFormat::Text;
  std::string Output;
  FailOn Gate = FailOn::Nothing;
  bool Summary = false;
  bool Quiet = false;
  /// The kind of regression to reduce, which may be empty, and the folder.
  std::optional<std::string> Reduce;
  std::string ReduceInto;
  /// Set once NEW has failed to compile.
  bool NewFailed = false;
};

Expected<Request> readRequest(DiffFlags &Flags, ArrayRef<const char *> Words) {
  if (Error E =
          Flags.parse(static_cast<int>(Words.size()), Words.data(), Overview))
    return E;
  if (Flags.Inputs.size() != 2)
    return failure("it takes two inputs, OLD and NEW, and was given {0}; to "
                   "compare several files, save a report of each set with "
                   "gestell-lower --format=json",
                   Flags.Inputs.size());
  Request Wanted{{{Flags.Inputs[0]}}, {{Flags.Inputs[1]}}, Flags.Format,
                 Flags.Output,        Flags.Gate,          Flags.Summary,
                 Flags.Quiet};
  if (Flags.GitBisect && Wanted.Gate == FailOn::Nothing)
    Wanted.Gate = FailOn::Regression;
  if (Flags.Reduce.getNumOccurrences()) {
    if (Wanted.Output == "-")
      return failure("--reduce needs -o FOLDER, for the files that it writes");
    Wanted.Reduce = Flags.Reduce;
    Wanted.ReduceInto = std::exchange(Wanted.Output, "-");
  }
  if (Wanted.Old.Input == "-" && Wanted.New.Input == "-")
    return failure("only one of OLD and NEW can be the standard input");
  bool ForBisect = Flags.GitBisect;
  std::vector<std::string> ForOld = Flags.ForOld, ForNew = Flags.ForNew;
  for (auto [Compile, Own] :
       {std::tie(Wanted.Old, ForOld), std::tie(Wanted.New, ForNew)}) {
    if (Wanted.Output != "-" &&
        absolutePath(Compile.Input) == absolutePath(Wanted.Output))
      return failure("-o would overwrite the input '{0}'; name another file",
                     Compile.Input);
    if (Error E = Compile.configure(Flags, Words, Own))
      return E;
    Compile.Options.Timeline = Wanted.Format == DiffFormat::Html;
    // A verdict needs no replay.
    if (ForBisect && !Compile.Options.Experiments)
      Compile.Options.Experiments = 0;
  }
  return Wanted;
}

Error analyzeBoth(Request &Wanted, Report &Old, Report &New) {
  Side *First = &Wanted.Old, *Second = &Wanted.New;
  Report *Leader = &Old, *Follower = &New;
  if (First->followsOther() && !Second->followsOther()) {
    std::swap(First, Second);
    std::swap(Leader, Follower);
  }
  auto Run = [&](const Side &Own, Report &Into) {
    Error Failed = Own.run().moveInto(Into);
    Wanted.NewFailed = Failed && &Own == &Wanted.New;
    return Failed;
  };
  if (Error E = Run(*First, *Leader))
    return E;
  if (Second->followsOther() && !First->followsOther())
    Second->follow(*Leader);
  return Run(*Second, *Follower);
}

/// Shows progress, and each compiler's warnings unless the other gave the same.
void attachSides(StatusLine &Status, Request &Wanted) {
  auto Said = std::make_shared<std::string>();
  for (Side *Own : {&Wanted.Old, &Wanted.New}) {
    Status.attach(Own->Options);
    Own->Options.Diagnostics =
        [Said, Print = Own->Options.Diagnostics,
         Name = Own == &Wanted.Old ? "OLD" : "NEW"](StringRef Warnings) {
          if (std::exchange(*Said, Warnings.str()) != Warnings)
            Print(text("From the compile of {0}:\n{1}", Name, Warnings));
        };
  }
}

/// \p Old and \p New are filled in, and must outlive the result.
Expected<ReportDiff> compare(Request &Wanted, Report &Old, Report &New) {
  if (Error E = analyzeBoth(Wanted, Old, New))
    return E;
  ReportDiff D = diffOnOneLaunch(
      Old, New,
      {Wanted.Old.Options.KernelPattern != Wanted.New.Options.KernelPattern});
  proveCauses(D, Wanted.Old, Wanted.New);
  if (Wanted.New.Options.ShowIR || Wanted.Old.Options.ShowIR)
    showCauses(D, Wanted.Old, Wanted.New);
  if (Wanted.Reduce)
    if (Error E = reduceDifference(D, Wanted.Old, Wanted.New, *Wanted.Reduce,
                                   Wanted.ReduceInto))
      return E;
  return D;
}

bool fails(FailOn Gate, const ReportDiff &D) {
  return Gate != FailOn::Nothing &&
         (D.hasRegression() ||
          (Gate == FailOn::Difference &&
           llvm::any_of(D.Kernels, [](const KernelDiff &K) {
             return K.Result > Verdict::SchedulingOnly;
           })));
}

/// Whether the gate failed.
Expected<bool> run(Request &Wanted) {
  Report Old, New;
  StatusLine Status;
  if (!Wanted.Quiet)
    attachSides(Status, Wanted);
  ReportDiff D;
  Mishaps Meanwhile;
  Error Failed = Meanwhile.orFullDisk(compare(Wanted, Old, New).moveInto(D));
  Status.clear();
  if (Failed)
    return Failed;
  ViewOptions View;
  View.Summary = Wanted.Summary;
  View.Color = Wanted.Output == "-" && wantsColor(llvm::outs());
  View.Width = Wanted.Output == "-" ? terminalWidth(llvm::outs()) : 0;
  if (Error E = writeFileAtomically(Wanted.Output, [&](raw_ostream &OS) {
        printDiff(D, Wanted.Format, View, OS);
      }))
    return E;
  if (!fails(Wanted.Gate, D))
    return false;
  llvm::WithColor::error(llvm::errs(), "gestell-diff")
      << "--fail-on: "
      << (D.hasRegression() ? "there is a regression" : "the code changed")
      << '\n';
  return true;
}

} // namespace

int main(int Count, const char **Arguments) {
  endCleanlyWhenExhausted("gestell-diff", 2);
  endCleanlyOnSignals();
  DiffFlags Flags;
  Expected<Request> Wanted = readRequest(Flags, ArrayRef(Arguments, Count));
  bool IsValid = bool(Wanted);
  Expected<bool> Failed = IsValid ? run(*Wanted) : Wanted.takeError();
  bool NewFailed = IsValid && Wanted->NewFailed;
  if (Failed)
    return *Failed ? 1 : 0;
  handleAllErrors(Failed.takeError(), [](const llvm::ErrorInfoBase &Problem) {
    if (Problem.convertToErrorCode() != std::errc::broken_pipe)
      llvm::WithColor::error(llvm::errs(), "gestell-diff")
          << printableLines(Problem.message()) << '\n';
  });
  // To git, any other status below 128 means a bad commit.
  constexpr int SkipCommit = 125, StopBisection = 255;
  ArrayRef<const char *> Own =
      ArrayRef(Arguments, Count).take_until([](StringRef Word) {
        return Word == "--";
      });
  if (llvm::none_of(
          Own, [](StringRef Word) { return Word.ltrim('-') == "git-bisect"; }))
    return 2;
  return NewFailed ? SkipCommit : StopBisection;
}
