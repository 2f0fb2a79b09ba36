// Makes a kernel's IR smaller: first with the optimiser's own clean-ups, then
// with llvm-reduce.

#include "gestell/Experiment/Shrink.h"
#include "llvm/ADT/StringExtras.h"
#include <fstream>
#include <future>
#include <sys/stat.h>

namespace gestell::reduce {

unsigned countInstructions(StringRef IR) {
  return llvm::count_if(llvm::split(IR, '\n'), [](StringRef Line) {
    return Line.consume_front("  ") && !Line.empty() &&
           !StringRef(" ];").contains(Line.front());
  });
}

/// Drops the paths of this machine, and a ledger, which no edit would update.
static std::string tidied(StringRef IR) {
  std::string Kept;
  for (StringRef Line : llvm::split(IR.rtrim(), '\n'))
    if (!Line.starts_with("; ModuleID") &&
        !Line.starts_with("source_filename") &&
        !Line.starts_with("!gestell.ledger") && !(Line.empty() && Kept.empty()))
      (Kept += Line) += '\n';
  return Kept;
}

static Expected<std::string> runOpt(const Toolchain &Tools,
                                    const std::string &File, StringRef Flag) {
  Expected<ProcessResult> Ran =
      Tools.runChecked(Tool::Opt, {"-S", Flag.str(), File, "-o", "-"});
  if (!Ran)
    return Ran.takeError();
  return tidied(Ran->Out);
}

Expected<std::string> isolateKernel(const Recipe &Compile, StringRef Kernel,
                                    const Toolchain &Tools,
                                    const ScratchFolder &Scratch) {
  std::string Saved = Scratch.path("kernel.bc");
  std::vector<std::string> Args = Compile.CompileFlags;
  Args.insert(Args.end(),
              {"--only-kernel=" + Kernel.str(), "-gestell-save-input=" + Saved,
               "--", Compile.InputIR});
  if (Error E = Tools.runChecked(Tool::Compile, Args).takeError())
    return E;
  return runOpt(Tools, Saved, "-strip-debug");
}

Recipe recipeForTest(const Recipe &Compile, const ScratchFolder &Scratch,
                     StringRef Folder) {
  Recipe Own;
  Own.InputIR = Scratch.path(TestName);
  Own.Stock.Input = StockRecipe::Form::IR;
  Own.Stock.File = TestName;
  Own.Stock.FileRead = Own.InputIR;
  Own.Stock.Preparations = {quoteCommand({"cd", absolutePath(Folder)})};
  Own.PtxasFlags = Compile.PtxasFlags;
  llvm::copy_if(Compile.CompileFlags, std::back_inserter(Own.CompileFlags),
                [](StringRef Flag) {
                  return !Flag.starts_with("--libdevice") &&
                         !Flag.starts_with("--link=");
                });
  return Own;
}

namespace {

/// llvm-reduce starts its test anew for each candidate, and all that the oracle
/// remembers would be lost. So the test only passes each file's name down one
/// pipe, and waits for the verdict on another.
constexpr llvm::StringLiteral Messenger = R"(printf '%s\n' "$1" >questions
read -r verdict <answers
exit "$verdict"
)";

/// Those that make poison or drop flags such as `contract` are left out, so
/// that the result stays a program, and so are those that only lengthen a GPU
/// kernel's reduction.
constexpr llvm::StringLiteral DeltaPasses =
    "functions,special-globals,simplify-conditionals-true,"
    "simplify-conditionals-false,unreachable-basic-blocks,simplify-cfg,"
    "global-variables,metadata,named-metadata,attributes,instructions,"
    "simplify-instructions,operands-skip,ir-passes,arguments,"
    "function-data,global-objects";

class Shrinker {
public:
  Shrinker(const Criterion &Wanted, const Toolchain &Tools,
           const ScratchFolder &Scratch)
      : Wanted(Wanted), Tools(Tools), Scratch(Scratch),
        Deadline(std::chrono::steady_clock::now() +
                 std::chrono::seconds(Tools.options().Seconds)) {}

  Error cleanUp();
  Error runReducer();

  Shrunk Result;

private:
  unsigned countHazards(StringRef IR) const;
  bool offer(StringRef IR);
  void answer(std::istream &Questions, std::ostream &Answers);

  const Criterion &Wanted;
  const Toolchain &Tools;
  const ScratchFolder &Scratch;
  unsigned Candidates = 0;
  /// The signs of undefined behaviour in the module that llvm-reduce got.
  std::optional<unsigned> Hazards;
  std::chrono::steady_clock::time_point Deadline;
};

} // namespace

/// llvm-reduce puts null or zero in the place of what it deletes. Lint finds a
/// null address or a zero divisor, and the simplifiers turn a read of a
/// variable that was never set, or a loop that never ends, into undef or
/// unreachable.
unsigned Shrinker::countHazards(StringRef IR) const {
  std::optional<std::string> File =
      llvm::expectedToOptional(Scratch.write("linted.ll", IR));
  std::optional<ProcessResult> Ran =
      File ? llvm::expectedToOptional(Tools.runChecked(
                 Tool::Opt,
                 {"-S",
                  "-passes=function(sroa,lint,loop(loop-deletion),simplifycfg)",
                  *File, "-o", "-"}))
           : std::nullopt;
  if (!Ran)
    return NoIndex;
  StringRef Simplified = Ran->Out;
  // A vector or a struct is built up from poison, which is harmless.
  return StringRef(Ran->Err).count("Undefined") +
         llvm::count_if(llvm::split(Simplified, '\n'), [](StringRef Line) {
           return Line.starts_with("  ") && !Line.contains(" = insert") &&
                  !Line.contains(" = shufflevector") &&
                  (Line.contains(" undef") || Line.contains(" poison") ||
                   Line.contains(" unreachable"));
         });
}

bool Shrinker::offer(StringRef IR) {
  Result.CutShort |= std::chrono::steady_clock::now() > Deadline;
  ++Candidates;
  if (Result.CutShort || (Hazards && countHazards(IR) > *Hazards) ||
      !Wanted.Holds(IR))
    return false;
  if (IR != Result.Steps.back())
    Result.Steps.push_back(IR.str());
  if (Wanted.Progress)
    Wanted.Progress(text("reducing: {0} after {1}",
                         counted(countInstructions(IR), "instruction"),
                         counted(Candidates, "candidate")));
  return true;
}

/// A front end's IR is mostly traffic with its variables and calls of small
/// functions, which these remove in one step each.
Error Shrinker::cleanUp() {
  for (StringRef Passes :
       {"strip-dead-prototypes,globaldce", "function(sroa)",
        "cgscc(inline,function(sroa)),globaldce", "function(early-cse,adce)",
        "function(simplifycfg)", "function(instsimplify,adce)"}) {
    Expected<std::string> File = Scratch.write("start.ll", Result.Steps.back());
    if (!File)
      return File.takeError();
    Expected<std::string> Cleaner =
        runOpt(Tools, *File, ("-passes=" + Passes).str());
    if (!Cleaner)
      return Cleaner.takeError();
    offer(*Cleaner);
  }
  return Error::success();
}

void Shrinker::answer(std::istream &Questions, std::ostream &Answers) {
  for (std::string File; std::getline(Questions, File) && !File.empty();) {
    std::optional<std::string> IR =
        llvm::expectedToOptional(readFile(absolutePath(File, Scratch.path())));
    Answers << (IR && offer(tidied(*IR)) ? "0\n" : "1\n") << std::flush;
  }
}

Error Shrinker::runReducer() {
  Hazards = countHazards(Result.Steps.back());
  Expected<std::string> Reducer = Tools.path(Tool::LlvmReduce);
  if (!Reducer)
    return Reducer.takeError();
  if (Error E = Scratch.write("start.ll", Result.Steps.back()).takeError())
    return E;
  if (Error E = Scratch.write("test.sh", Messenger).takeError())
    return E;
  std::string Asked = Scratch.path("questions"), Told = Scratch.path("answers");
  // A pipe that is open both ways neither blocks its opener nor ends.
  auto OpenPipe = [](const std::string &Path) {
    mkfifo(Path.c_str(), S_IRUSR | S_IWUSR);
    return std::fstream(Path, std::ios::in | std::ios::out);
  };
  std::fstream Questions = OpenPipe(Asked), Answers = OpenPipe(Told);
  if (!Questions || !Answers)
    return failure("cannot make a pipe in '{0}'; set TMPDIR to a local folder",
                   Scratch.path());

  // It takes no job's slot: it is idle while the oracle's tools run.
  auto Reducing = std::async(std::launch::async, [&] {
    Expected<ProcessResult> Ran = runProcess(
        {{*Reducer, "--test=/bin/sh", "--test-arg=test.sh",
          ("--delta-passes=" + DeltaPasses).str(), "start.ll", "-o", "best.ll"},
         Scratch.path(),
         {"TMPDIR=" + Scratch.path()},
         2 * Tools.options().Seconds});
    std::ofstream(Asked) << '\n';
    return Ran;
  });
  answer(Questions, Answers);
  Expected<ProcessResult> Ran = Reducing.get();
  if (!Ran)
    return Ran.takeError();
  // If it crashed on some candidate, what it had reached still stands.
  if (Ran->Ended == ProcessResult::Ending::Exited && !Ran->succeeded() &&
      !Result.CutShort)
    return llvm::make_error<ToolFailure>("llvm-reduce", std::move(*Ran));
  return Error::success();
}

Expected<Shrunk> shrink(std::string IR, const Criterion &Wanted,
                        const Toolchain &Tools, const ScratchFolder &Scratch) {
  Shrinker Work(Wanted, Tools, Scratch);
  Work.Result.Steps.push_back(std::move(IR));
  if (Error E = Work.cleanUp())
    return E;
  if (Wanted.Cleaned)
    Wanted.Cleaned(Work.Result.Steps.back());
  if (Error E = Work.runReducer())
    return E;
  return std::move(Work.Result);
}

} // namespace gestell::reduce
