// gestell-lower: flags, one call of the driver, one view, an exit code.

#include "../Shared/StatusLine.h"
#include "gestell/Bisect/Bisect.h"
#include "gestell/Compare/Gate.h"
#include "gestell/Driver/Flags.h"
#include "gestell/Patch/Patch.h"
#include "gestell/Report/Printable.h"
#include "gestell/Toolchain/Depfile.h"
#include "gestell/Toolchain/Interrupt.h"
#include "gestell/Views/Views.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

using namespace gestell;
namespace cl = llvm::cl;

namespace {

enum ExitCode : uint8_t { Ran = 0, GateFailed = 1, CouldNotRun = 2 };

constexpr const char *Overview =
    "traces GPU kernels to SASS, and names the pass behind what is wrong\n\n"
    "  gestell-lower INPUT... [options] [-- compiler flags]\n\n"
    "An INPUT is CUDA, MLIR, LLVM IR, PTX, a binary with CUDA code, a Triton "
    "cache\nfolder or a saved report; - is the standard input.\n"
    "Exit status: 0, it ran; 1, --fail-on or --verify failed; 2, it could not "
    "run.\n";

/// A ReportFormat, or else the patch.
enum class View : uint8_t { Text, Json, Sarif, Html, Listing, Facts, Patch };
static_assert(int(View::Facts) == int(ReportFormat::Facts));

struct LowerFlags : DriverFlags {
  cl::cat Ours{Category};
  cl::list<std::string> Inputs{cl::Positional, cl::desc("INPUT..."), Ours};
  cl::opt<View> Format{
      "format", cl::desc("The view"), cl::init(View::Text), Ours,
      cl::values(
          clEnumValN(View::Text, "text", "To read (the default)"),
          clEnumValN(View::Json, "json", "All of it, to save or to process"),
          clEnumValN(View::Sarif, "sarif", "For code scanning"),
          clEnumValN(View::Html, "html", "One page to explore"),
          clEnumValN(View::Listing, "listing",
                     "Source, IR, PTX and SASS, interleaved"),
          clEnumValN(View::Facts, "facts", "A fact a line, for FileCheck"),
          clEnumValN(View::Patch, "patch",
                     "What --fix would change, as a unified diff"))};
  cl::opt<std::string> Output{
      "o", cl::value_desc("file"), cl::init("-"),
      cl::desc("Write the report here; with --reduce, the folder to fill"),
      Ours};
  cl::opt<bool> Notes{"notes", cl::desc("Show notes and silenced findings too"),
                      Ours};
  cl::opt<bool> Summary{"summary", cl::desc("Summarise clean kernels too"),
                        Ours};
  cl::opt<bool> AllExperiments{
      "all-experiments", cl::desc("Show every experiment, not only the proof"),
      Ours};
  cl::opt<std::string> SourceRoot{
      "source-root", cl::value_desc("folder"),
      cl::desc("What SARIF's paths start from (default: the current folder)"),
      Ours};
  cl::opt<std::string> FailOn{"fail-on", cl::value_desc("warning|kind,..."),
                              cl::desc("Exit 1 if there is such a warning"),
                              Ours};
  cl::opt<bool> Verify{
      "verify", cl::desc("Check the input's gestell-expect comments"), Ours};
  cl::list<std::string> Prefixes{
      "check-prefix", cl::CommaSeparated, cl::value_desc("prefix,..."),
      cl::desc("Verify the comments with these prefixes instead"), Ours};
  cl::alias PrefixesAlias{"check-prefixes", cl::aliasopt(Prefixes),
                          cl::CommaSeparated, cl::desc("The same")};
  cl::list<std::string> Explain{
      "explain", cl::CommaSeparated, cl::value_desc("0xOFFSET|OPCODE"),
      cl::desc("Say where these instructions came from, and what removes them"),
      Ours};
  cl::opt<std::string> Fix{
      "fix", cl::ValueOptional, cl::value_desc("kind,..."),
      cl::desc("Make the verified edits in place; the kinds are for --accept"),
      Ours};
  cl::list<std::string> Accept{
      "accept", cl::CommaSeparated, cl::value_desc("kind,..."),
      cl::desc("Make the edits for these kinds even if they have a caveat or "
               "are for notes"),
      Ours};
  cl::opt<std::string> Reduce{
      "reduce", cl::value_desc("kind"),
      cl::desc("Shrink the IR to a lit test that shows this finding"), Ours};
  cl::opt<std::string> Search{
      "search", cl::ValueOptional, cl::value_desc("N"),
      cl::desc("Compile each kernel in other ways, at most N (default: 80), "
               "and report what is faster"),
      Ours};
  cl::opt<std::string> SaveTemps{
      "save-temps", cl::value_desc("folder"),
      cl::desc("Keep each stage, as STEM.ARCH.{ll,ptx,cubin,sass}"), Ours};
  cl::opt<std::string> SaveVariants{
      "save-variants", cl::value_desc("folder"),
      cl::desc("Write the variants' and the fixes' cubins, for gestell-run"),
      Ours};
  cl::opt<std::string> Run{
      "run", cl::value_desc("command"),
      cl::desc("Time the variants and the fixes in this program, on a GPU"),
      Ours};
  cl::opt<std::string> Python{
      "python", cl::value_desc("path"),
      cl::desc("Replay Triton's kernels in the Triton of this Python"), Ours};
  cl::opt<std::string> Depfile{
      "depfile", cl::value_desc("file"),
      cl::desc("List the files that were read, for Make or Ninja"), Ours};
  cl::opt<bool> Quiet{
      "quiet", cl::desc("Print no progress and no compiler warnings"), Ours};

  cl::opt<bool> PrintTools{
      "print-tools",
      cl::desc("Only list the tools that would run, with versions"), Ours};

  bool wantsEdits() const {
    return Fix.getNumOccurrences() || Format == View::Patch;
  }

  /// Where the report goes.
  std::string reportPath() const {
    return Reduce.empty() ? Output.getValue() : "-";
  }
};

void printError(const Twine &Text) {
  llvm::WithColor::error(llvm::errs(), "gestell-lower")
      << printableLines(Text.str()) << '\n';
}

/// Quotes and backslashes work as in a shell, and nothing is expanded.
std::vector<std::string> splitCommand(StringRef Command) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Command, Saver, Words);
  return {Words.begin(), Words.end()};
}

/// Refuses to write over one of \p Read. A saved report may replace itself.
Error protect(const LowerFlags &Flags, ArrayRef<std::string> Read) {
  for (const std::string &File : Read)
    for (auto [Option, Path] :
         {std::pair("-o", Flags.reportPath()),
          std::pair("--depfile", Flags.Depfile.getValue())}) {
      if (Path == "-" || !llvm::sys::fs::is_regular_file(File) ||
          !llvm::sys::fs::equivalent(File, Path))
        continue;
      std::string Text = llvm::expectedToOptional(readFile(File)).value_or("");
      if (Path == Flags.Depfile || Flags.Format != View::Json ||
          errorToBool(readReport(Text).takeError()))
        return failure("{0} would overwrite the input '{1}'; name another file",
                       Option, File);
    }
  return Error::success();
}

Expected<DriverOptions> optionsFrom(const LowerFlags &Flags) {
  Expected<DriverOptions> Options = Flags.driverOptions();
  if (!Options)
    return Options;
  Options->Timeline = Flags.Format == View::Html;
  llvm::append_range(Options->Explain, Flags.Explain);
  if (!Flags.Prefixes.empty() && !Flags.Verify)
    return failure(
        "--check-prefix chooses the comments for --verify; add that");
  if (llvm::is_contained(Flags.Prefixes, ""))
    return failure("--check-prefix needs a word, as in --check-prefix=SM90");
  Options->SaveTemps = Flags.SaveTemps;
  Options->SaveVariants = Flags.SaveVariants;
  Options->RunCommand = splitCommand(Flags.Run);
  if (Flags.Run.getNumOccurrences() && Options->RunCommand.empty())
    return failure("--run needs a program, as in --run='./gemm 4096'");
  if (Flags.Search.getNumOccurrences())
    Options->Search = DefaultSearchBudget;
  if (!Flags.Search.empty() &&
      StringRef(Flags.Search).getAsInteger(10, Options->Search))
    return failure("--search='{0}' is not a number of variants; write --search "
                   "or --search=40",
                   Flags.Search.getValue());
  if (!Flags.Depfile.empty() && Flags.reportPath() == "-")
    return failure("--depfile needs -o, to name the rule's target");
  if (Error E = protect(Flags, Flags.Inputs))
    return E;
  if (Error E = checkWritable(Flags.reportPath()))
    return E;
  if (Flags.Reduce.empty())
    return Options;
  if (Error E = parseKind(Flags.Reduce).moveInto(Options->Reduce))
    return E;
  if (Flags.Output == "-")
    return failure("--reduce needs -o FOLDER, for reduced.ll and report.md");
  Options->ReduceInto = Flags.Output;
  return Options;
}

Expected<std::vector<Kind>> acceptedKinds(const LowerFlags &Flags,
                                          const DriverOptions &Options) {
  if (!Flags.Accept.empty() && !Flags.wantsEdits())
    return failure("--accept is for --fix and --format=patch; add one");
  if (Flags.wantsEdits() && Options.Experiments == 0U && !Options.Search)
    return failure("only a replay verifies a fix; leave out --experiments=0");
  if (Flags.wantsEdits() && llvm::is_contained(Flags.Inputs, "-"))
    return failure("the standard input cannot be fixed; name a file");
  SmallVector<StringRef> Names(Flags.Accept.begin(), Flags.Accept.end());
  StringRef(Flags.Fix).split(Names, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  std::vector<Kind> Kinds;
  for (StringRef Name : Names)
    if (Error E = parseKind(Name).moveInto(Kinds.emplace_back()))
      return E;
  return Kinds;
}

/// \p Terminal is the stream that will show the view, if any does.
ViewOptions viewFor(const LowerFlags &Flags, const raw_ostream *Terminal) {
  ViewOptions Shown;
  Shown.Color = Terminal && wantsColor(*Terminal);
  Shown.Width = Terminal ? terminalWidth(*Terminal) : 0;
  Shown.Notes = Flags.Notes;
  Shown.Summary = Flags.Summary;
  Shown.AllExperiments = Flags.AllExperiments;
  Shown.SourceRoot = Flags.SourceRoot;
  return Shown;
}

Error writeOutputs(const LowerFlags &Flags, const Report &R, const Patch &Fixes,
                   ArrayRef<std::string> Dependencies) {
  std::string Path = Flags.reportPath();
  ViewOptions Shown = viewFor(Flags, Path == "-" ? &llvm::outs() : nullptr);
  if (Error E = writeFileAtomically(Path, [&](raw_ostream &OS) {
        if (Flags.Format == View::Patch)
          printPatch(Fixes, OS);
        else
          printReport(R, ReportFormat(Flags.Format.getValue()), Shown, OS);
      }))
    return E;
  if (Flags.Depfile.empty())
    return Error::success();
  return writeFileAtomically(Flags.Depfile, [&](raw_ostream &OS) {
    writeDepfile(Path, Dependencies, OS);
  });
}

Error makeFixes(const LowerFlags &Flags, const Patch &Fixes) {
  bool InPlace = Flags.Fix.getNumOccurrences();
  if (Error E = InPlace ? applyPatch(Fixes) : Error::success())
    return E;
  if (Flags.Quiet || !Flags.wantsEdits())
    return Error::success();
  for (const std::string &Line : Fixes.Made)
    llvm::errs() << (InPlace ? "fixed " : "in the patch: ") << printable(Line)
                 << '\n';
  for (const std::string &Line : Fixes.LeftOut)
    llvm::errs() << "left out: " << printable(Line) << '\n';
  if (Fixes.Made.empty())
    llvm::errs() << "no edit to make\n";
  return Error::success();
}

Expected<ExitCode> judge(const LowerFlags &Flags, const Report &R,
                         const std::optional<Gate> &Limit) {
  ExitCode Code = Ran;
  if (Flags.Verify) {
    Expected<Verification> Checked =
        verifyExpectations(R, std::vector<std::string>(Flags.Prefixes.begin(),
                                                       Flags.Prefixes.end()));
    if (!Checked)
      return Checked.takeError();
    printVerification(*Checked, R, viewFor(Flags, &llvm::errs()), llvm::errs());
    if (!Checked->passed())
      Code = GateFailed;
  }
  if (std::optional<std::string> Why = Limit ? Limit->check(R) : std::nullopt) {
    printError("--fail-on=" + Flags.FailOn + ": " + *Why);
    Code = GateFailed;
  }
  for (const InputReport &In : R.Inputs) {
    if (In.Failure.empty())
      continue;
    printError(describeFailure(In));
    Code = CouldNotRun;
  }
  return Code;
}

Expected<ExitCode> run(const LowerFlags &Flags, Report &R) {
  Toolchain Tools(Flags.toolchainOptions());
  if (Flags.PrintTools) {
    if (Error E =
            writeFileAtomically("-", [&](raw_ostream &OS) { Tools.print(OS); }))
      return E;
    return Ran;
  }
  Expected<DriverOptions> Options = optionsFrom(Flags);
  if (!Options)
    return Options.takeError();
  std::optional<Gate> Limit;
  if (Flags.FailOn.getNumOccurrences())
    if (Error E = Gate::parse(Flags.FailOn).moveInto(Limit))
      return E;

  Expected<std::vector<Kind>> Accepted = acceptedKinds(Flags, *Options);
  if (!Accepted)
    return Accepted.takeError();

  StatusLine Status;
  if (!Flags.Quiet)
    Status.attach(*Options);
  std::vector<std::string> Dependencies;
  Error Failed =
      analyze(Flags.Inputs, *Options, Tools, &Dependencies).moveInto(R);
  if (!Failed && Tools.options().Chosen.count(Tool::Clang))
    bisectFindings(R, *Options, Tools.options());
  if (!Failed && !Flags.Python.empty())
    replayTriton(R, Flags.Python, *Options, Tools);
  Patch Fixes;
  if (!Failed && Flags.wantsEdits())
    Failed =
        planFixes(R, *Accepted, Flags.Inputs, *Options, Tools).moveInto(Fixes);
  Status.clear();
  if (Failed)
    return Failed;
  if (Error E = protect(Flags, Dependencies))
    return E;
  if (Error E = makeFixes(Flags, Fixes))
    return E;
  if (Error E = writeOutputs(Flags, R, Fixes, Dependencies))
    return E;
  return judge(Flags, R, Limit);
}

} // namespace

int main(int Count, char **Arguments) {
  endCleanlyOnSignals();
  LowerFlags Flags;
  Report R;
  ExitCode Code = CouldNotRun;
  Error Failed = Flags.parse(Count, Arguments, Overview);
  if (!Failed)
    Failed = run(Flags, R).moveInto(Code);
  handleAllErrors(std::move(Failed), [](const llvm::ErrorInfoBase &Problem) {
    // A reader such as `head` has seen all that it wanted.
    if (Problem.convertToErrorCode() != std::errc::broken_pipe)
      printError(Problem.message());
  });
  // Taking a large report apart would only cost time.
  _Exit(Code);
}
