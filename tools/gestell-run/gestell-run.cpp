// Runs a CUDA program as it is, and writes its launches and their times.

#include "Machine.h"
#include "Merge.h"
#include "Notes.h"
#include "Program.h"
#include "Symbols.h"
#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <getopt.h>
#include <iostream>
#include <unistd.h>

using namespace gestell::run;
namespace fs = std::filesystem;

namespace {

// In the layout of LLVM's tools, from which the man page is made.
constexpr const char *Help =
    R"(OVERVIEW: Runs a CUDA program as it is, and records its kernels' launches and times

USAGE: gestell-run [options] -o FILE -- PROGRAM [ARGS]

OPTIONS:

  -o <file>          - Write the launches here, for gestell-lower --launch
  --variants=<dir>   - Also time the cubins that gestell-lower --save-variants wrote there
  --kernel=<regex>   - Only these kernels, by mangled or demangled name
  --skip=<n>         - Pass over each kernel's first n launches before describing and replaying one
  --timeout=<seconds> - How long a replay waits for the program's own kernels (default: 10)
  --help             - Show this text
  --version          - Show the version
)";

constexpr int CouldNotRun = 2;

struct Options {
  fs::path Output;
  std::optional<fs::path> VariantsFolder;
  Settings Asked;
  char **Command = nullptr;
};

template <class T> bool parseNumber(std::string_view Text, T &Number) {
  auto [End, Error] = std::from_chars(Text.begin(), Text.end(), Number);
  return Error == std::errc() && End == Text.end();
}

Problem parseOptions(int Count, char **Words, Options &Out) {
  const option Known[] = {{"variants", required_argument, nullptr, 'v'},
                          {"kernel", required_argument, nullptr, 'k'},
                          {"skip", required_argument, nullptr, 's'},
                          {"timeout", required_argument, nullptr, 't'},
                          {"help", no_argument, nullptr, 'h'},
                          {"version", no_argument, nullptr, 'V'},
                          {}};
  constexpr double MostSeconds = 1e6;
  Settings &Asked = Out.Asked;
  for (int Letter, At = optind;
       (Letter = getopt_long(Count, Words, "+:ho:", Known, nullptr)) != -1;
       At = optind)
    switch (Letter) {
    case 'o':
      Out.Output = optarg;
      break;
    case 'v':
      Out.VariantsFolder = optarg;
      break;
    case 'k':
      Asked.KernelPattern = optarg;
      if (!KernelFilter(optarg).isValid())
        return "--kernel: '" + Asked.KernelPattern +
               "' is not a regular expression";
      break;
    case 's':
      if (!parseNumber(optarg, Asked.SkipLaunches))
        return "--skip takes a number of launches";
      break;
    case 't':
      if (!parseNumber(optarg, Asked.TimeoutSeconds) ||
          !(Asked.TimeoutSeconds > 0 && Asked.TimeoutSeconds < MostSeconds))
        return "--timeout takes a number of seconds above 0";
      break;
    case 'h':
    case 'V':
      std::cout << (Letter == 'h' ? Help : "gestell-run " GESTELL_VERSION "\n");
      std::exit(0);
    case ':':
      return std::string(Words[At]) + " needs a value";
    default:
      return "unknown option '" + std::string(Words[At]) + "'; try --help";
    }
  if (optind == Count || Out.Output.empty())
    return std::string(optind == Count ? "no program" : "no output file") +
           " is named; usage: gestell-run [options] -o FILE -- PROGRAM [ARGS]";
  Out.Command = Words + optind;
  return std::nullopt;
}

/// So that a long run does not end with nowhere to put its result.
Problem checkWritable(const fs::path &File) {
  std::error_code Ignored;
  if (fs::is_directory(File, Ignored))
    return "cannot write " + File.string() + ": it is a folder";
  fs::path Target = fs::exists(File, Ignored) ? File : File.parent_path() / ".";
  if (access(Target.c_str(), W_OK))
    return "cannot write " + File.string() + ": " + std::strerror(errno);
  return std::nullopt;
}

void note(const std::string &Text) {
  std::cerr << "gestell-run: " << Text << '\n';
}

/// Starts the program until it gets to its end with no replay failing. Each
/// start leaves out one more piece of code, so there is a last one.
Problem runToEnd(Options &Given, const fs::path &Scratch, fs::path &Folder,
                 int &ExitStatus) {
  Settings &Asked = Given.Asked;
  Program Child(Given.Command, /*MayRestart=*/!Asked.Variants.empty());
  while (true) {
    std::error_code Ignored;
    Folder = Scratch / std::to_string(Asked.Failed.size());
    fs::create_directory(Folder, Ignored);
    setenv(FolderVariable, Folder.c_str(), /*replace=*/1);
    Problem Error = writeFile(Folder / SettingsFile, toJson(Asked));
    if (Error || (Error = Child.run(Folder / FailureFile, ExitStatus)) ||
        !fs::exists(Folder / FailureFile, Ignored))
      return Error;
    FailedCode Failed;
    if ((Error = readFailure(Folder / FailureFile, Failed)))
      return Error;
    std::string What = "a replay of " + sourceName(Failed.Kernel) +
                       " failed (" + Failed.Why.Text + ")";
    for (const FailedCode &Earlier : Asked.Failed)
      if (Earlier.Kernel == Failed.Kernel &&
          Earlier.CodeSha256 == Failed.CodeSha256)
        return What + " twice; leave the kernel out with --kernel";
    note(What + ", so the program starts again without that code");
    Asked.Failed.push_back(Failed);
  }
}

Problem collect(const fs::path &Folder, Recording &Whole) {
  std::set<fs::path> Files;
  std::error_code Ignored;
  for (const fs::directory_entry &File :
       fs::directory_iterator(Folder, Ignored))
    if (File.path().extension() == JournalExtension)
      Files.insert(File);
  std::vector<std::vector<JournalEntry>> Journals;
  for (const fs::path &File : Files) {
    std::vector<JournalEntry> &Journal = Journals.emplace_back();
    if (Problem Error = readJournal(File, Journal))
      return Error;
    for (const JournalEntry &Entry : Journal)
      if (Entry.Error)
        return Entry.Error;
    if (!Journal.empty() && !Journal.back().Finished)
      note("a process of the program ended without calling exit, so its "
           "launches have no counts and no times");
  }
  Whole = mergeJournals(Journals);
  return std::nullopt;
}

Problem keepWantedKernels(const std::string &Pattern, Recording &Whole) {
  KernelFilter Filter(Pattern);
  std::set<std::string> Others;
  auto IsOther = [&](const Launch &One) {
    if (Filter.matches(One.Shape.Kernel))
      return false;
    Others.insert(sourceName(One.Shape.Kernel));
    return true;
  };
  std::vector<Launch> &All = Whole.Launches;
  All.erase(std::remove_if(All.begin(), All.end(), IsOther), All.end());
  if (!All.empty())
    return std::nullopt;
  std::string Message = "no kernel matches '" + Pattern + "'; the program has:";
  for (const std::string &Name : Others)
    Message += "\n  " + Name;
  return Message;
}

Problem record(Options &Given, const fs::path &Scratch, int &ExitStatus) {
  fs::path Folder;
  Recording Whole;
  Problem Error = runToEnd(Given, Scratch, Folder, ExitStatus);
  if (Error || (Error = collect(Folder, Whole)))
    return Error;
  if (Whole.Launches.empty())
    return std::string(*Given.Command) +
           " launched no kernel, and ended with "
           "status " +
           std::to_string(ExitStatus) +
           "; check its arguments, and that it uses the GPU";
  if ((Error = keepWantedKernels(Given.Asked.KernelPattern, Whole)))
    return Error;
  for (const std::string &Note : notesOn(Whole, Given.Asked))
    note(Note);
  return writeFile(Given.Output, toJson(Whole));
}

Problem run(int Count, char **Words, int &ExitStatus) {
  Options Given;
  Machine Found;
  Problem Error = parseOptions(Count, Words, Given);
  if (!Error && Given.VariantsFolder)
    Error = readVariants(*Given.VariantsFolder, Given.Asked.Variants);
  if (Error || (Error = checkWritable(Given.Output)) ||
      (Error = inspectMachine(Found)))
    return Error;
  Given.Asked.Cupti = Found.Cupti;
  setenv("CUDA_INJECTION64_PATH", Found.InjectedLibrary.c_str(), /*replace=*/1);

  std::error_code Status;
  std::string Scratch = fs::absolute(fs::temp_directory_path(Status), Status) /
                        "gestell-run-XXXXXX";
  if (Status || !mkdtemp(Scratch.data()))
    return "cannot make a temporary folder; check TMPDIR";
  Error = record(Given, Scratch, ExitStatus);
  fs::remove_all(Scratch, Status);
  return Error;
}

} // namespace

int main(int Count, char **Words) {
  int ExitStatus = 0;
  if (Problem Error = run(Count, Words, ExitStatus)) {
    note("error: " + *Error);
    return CouldNotRun;
  }
  return ExitStatus;
}
