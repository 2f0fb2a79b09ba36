// Checks the options of gestell-lower against one another.

#include "LowerFlags.h"
#include "gestell/Report/Names.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gestell {

static bool startsAsJson(const std::string &File) {
  auto Bytes = llvm::MemoryBuffer::getFile(File, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/false);
  return Bytes &&
         (*Bytes)->getBuffer().ltrim("\xEF\xBB\xBF \t\r\n").starts_with("{");
}

Error protect(const LowerFlags &Flags, ArrayRef<std::string> Read) {
  for (const std::string &File : Read)
    for (auto [Option, Path] :
         {std::pair("-o", Flags.reportPath()),
          std::pair("--depfile", Flags.Depfile.getValue())}) {
      if (Path == "-" || !llvm::sys::fs::is_regular_file(File) ||
          !llvm::sys::fs::equivalent(File, Path))
        continue;
      bool IsReport = startsAsJson(File) &&
                      llvm::any_of(Flags.Inputs, [&](const std::string &In) {
                        return llvm::sys::fs::equivalent(In, File);
                      });
      if (Path == Flags.Depfile || Flags.Format != View::Json || !IsReport)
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
  // Expectations are checked across kernels.
  if (Flags.Verify)
    Options->MostHeld.reset();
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
  if (!Flags.Depfile.empty() &&
      absolutePath(Flags.Depfile) == absolutePath(Flags.reportPath()))
    return failure("--depfile would overwrite the report; name another file");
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

Expected<std::vector<InputGroup>> groupBySettings(const LowerFlags &Flags) {
  std::vector<std::string> Files(Flags.Inputs.begin(), Flags.Inputs.end());
  Expected<DriverOptions> Options = Flags.driverOptions();
  if (!Options)
    return Options.takeError();
  if (Files.empty() && !Options->BuildDir.empty())
    if (Error E = filesOfBuild(Options->BuildDir).moveInto(Files))
      return E;
  std::vector<InputGroup> Groups;
  for (const std::string &Input : Files) {
    std::string File = Flags.settingsFileFor(Input);
    auto Own = llvm::find_if(
        Groups, [&](const InputGroup &G) { return G.SettingsFile == File; });
    (Own == Groups.end() ? Groups.emplace_back(InputGroup{File}) : *Own)
        .Inputs.push_back(Input);
  }
  if (Groups.empty())
    Groups.push_back({Flags.settingsFileFor(".")});
  if (Groups.size() == 1)
    Groups.front().Inputs.assign(Flags.Inputs.begin(), Flags.Inputs.end());
  else if (Flags.wantsEdits() || !Flags.Reduce.empty() || !Flags.Run.empty() ||
           !Flags.SaveVariants.empty() || !Options->Profiles.empty())
    return failure("{0} and {1} have different settings, and these options "
                   "take one set; run on each apart, or give --config",
                   Groups[0].Inputs.front(), Groups[1].Inputs.front());
  return Groups;
}

} // namespace gestell
