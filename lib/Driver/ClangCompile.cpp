// Runs stock clang on a unit, with its flags and with what nvcc would supply.

#include "ClangCompile.h"
#include "FrontEnds.h"
#include "NvccFlags.h"
#include "gestell/LlvmVersions.h"
#include "gestell/Provenance/LedgerText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VersionTuple.h"

using namespace gestell;
using namespace gestell::driver;
using namespace gestell::llvm_versions;
namespace fs = llvm::sys::fs;

Arch ClangCompile::ptxTarget() const {
  Arch Target = U.Work.Target.Virtual ? U.Work.Target.Virtual : U.arch();
  if (Target.Suffix == 'f' && !KnowsFamilies)
    Target.Suffix = 0;
  return Target;
}

Error ClangCompile::addToolkit(Words &UserFlags, bool IsOlder) {
  std::string Root, Headers;
  if (Error E = U.Tools.cudaRoot().moveInto(Root))
    return E;
  if (Error E = U.Tools.path(Tool::CudaHeaders).moveInto(Headers))
    return E;
  Base.push_back("--cuda-path=" + Root);
  if (!fs::equivalent(joinPath(Root, "include"), Headers))
    Base.insert(Base.end(), {"-isystem", Headers});
  // An older clang includes a header that CUDA 13 no longer has.
  if (auto Compat = llvm::expectedToOptional(U.Tools.path(Tool::CompatHeader));
      Compat && IsOlder)
    Base.insert(Base.end(),
                {"-idirafter", joinPath(llvm::sys::path::parent_path(*Compat),
                                        "older-clang")});
  std::optional<unsigned> Limit = ptxLimit(U.Tools);
  if (!Limit && llvm::is_contained(TargetsOfNewerPtx, ptxTarget().Number))
    Limit = NewerPtx;
  if (Limit && !hasPrefixed(UserFlags, "--cuda-feature=+ptx"))
    UserFlags.insert(UserFlags.begin(), text("--cuda-feature=+ptx{0}", *Limit));
  return Error::success();
}

Error ClangCompile::configure(bool ToParse) {
  std::string Clang;
  if (Error E =
          (ToParse ? Toolchain().path(Tool::Clang) : U.Tools.path(Tool::Clang))
              .moveInto(Clang))
    return E;
  // A clang that does not say its version is taken to be ours.
  llvm::VersionTuple Release(LLVM_VERSION_MAJOR);
  if (!ToParse && U.Tools.options().Chosen.count(Tool::Clang) &&
      Release.tryParse(U.Tools.version(Tool::Clang)))
    Release = llvm::VersionTuple(LLVM_VERSION_MAJOR);
  if (Release.getMajor() < OldestClang)
    return failure("clang {0} is too old; give --clang a clang {1} or later",
                   Release.getAsString(), OldestClang);
  if (!ToParse && Release.getMajor() == LLVM_VERSION_MAJOR)
    if (Error E = U.Tools.path(Tool::Plugin).moveInto(Plugin))
      return E;
  TranslatedFlags Given = translateFlags(U);
  // The flags that the user gave in clang's own words win.
  Words Flags = std::move(Given.ClangNumerics);
  llvm::append_range(Flags, Given.Flags);
  // An older LLVM has no such option, and keeps its approximate root.
  if (auto Root = llvm::find_if(
          Flags,
          [](StringRef Flag) { return Flag.starts_with("-nvvm-reflect-add"); });
      Root != Flags.end() && Release.getMajor() < FirstToSetReflection)
    Flags.erase(Root - 1, Root + 1);
  // The toolchain already follows these.
  llvm::erase_if(Flags, [](StringRef Flag) {
    return Flag.starts_with("--cuda-path=") ||
           Flag.starts_with("--ptxas-path=");
  });

  Base = {Clang,
          "-x",
          "cuda",
          "--cuda-device-only",
          "--cuda-gpu-arch=" + ptxTarget().name(),
          "-Wno-unknown-cuda-version"};
  if (Error E = addToolkit(Flags, Release.getMajor() < FirstForCuda13))
    return E;
  // The command of a clang build is taken as it is.
  if (!hasPrefixed(deviceOptions(Flags), "-O") &&
      (!U.In.isFromBuild() || isNvcc(U.In.BuildCompiler)))
    Flags.insert(Flags.begin(), "-O3");
  if (U.In.Copy)
    Base.emplace_back("-iquote.");
  llvm::append_range(Base, Flags);
  if (ToParse)
    return Error::success();

  for (const std::string &Flag : Given.LeftOut)
    U.remark(text("clang has nothing like nvcc's {0}, so it was left out; "
                  "--compiler=nvcc shows the code with it.",
                  Flag));
  if (U.arch().Suffix == 'f' && !KnowsFamilies)
    U.remark(text("clang does not know {0}, and compiled for {1}; code that "
                  "needs the family's features needs --compiler=nvcc.",
                  U.arch().name(), ptxTarget().name()));
  InputReport &Entry = U.Result.Inputs.front();
  Entry.Compiler = "clang";
  Entry.Flags = std::move(Flags);
  return Error::success();
}

Words ClangCompile::stockCommand() const {
  Words Stock = Base;
  llvm::append_range(Stock, Habits.flags());
  return Stock;
}

/// An overlay puts each edited copy in the place of its file.
static Expected<std::string> writeOverlay(const Unit &U,
                                          const ScratchFolder &Folder,
                                          ArrayRef<SourceEdit> Edits) {
  auto Edited = editedFiles(U, Edits);
  if (!Edited)
    return Edited.takeError();
  llvm::json::Array Roots;
  for (const auto &[File, Text] : *Edited) {
    Expected<std::string> Copy = Folder.write(Twine(Roots.size()), Text);
    if (!Copy)
      return Copy.takeError();
    Roots.push_back(llvm::json::Object{
        {"type", "file"}, {"name", File}, {"external-contents", *Copy}});
  }
  llvm::json::Value Overlay = llvm::json::Object{{"version", 0},
                                                 {"use-external-names", false},
                                                 {"roots", std::move(Roots)}};
  return Folder.write("overlay.json", text("{0}", Overlay));
}

/// Follows annotated PTX as it is printed, and passes on the code once the
/// ledger has begun.
static auto awaitingLedger(ClangCompile::Listener OnCode) {
  return [OnCode, From = size_t(0)](StringRef Printed) mutable {
    if (From == StringRef::npos)
      return;
    size_t Ledger = splitAnnotatedPtx(Printed.substr(From)).second.size();
    // The last line may be the first part of the ledger's heading.
    From = Ledger ? StringRef::npos : Printed.rsplit('\n').first.size();
    if (Ledger)
      OnCode(Printed.drop_back(Ledger));
  };
}

Expected<ProcessResult> ClangCompile::runClang(ArrayRef<std::string> Extra,
                                               std::vector<SourceEdit> Edits,
                                               Listener OnCode) const {
  Command C{Base, U.In.Directory};
  if (OnCode)
    C.OnOutput = awaitingLedger(OnCode);
  // A remark that matches no pass makes clang track source lines and print
  // none. Line tables would put labels in the PTX, which change the SASS.
  bool OnlyParses = llvm::is_contained(Extra, "-fsyntax-only");
  if (isWatched() && !OnlyParses)
    C.Args.insert(C.Args.begin() + 1, {"-Rpass=^$", "-fpass-plugin=" + Plugin});
  C.Args.insert(C.Args.begin() + 1, "-Qunused-arguments");
  llvm::append_range(C.Args, Habits.flags());
  llvm::append_range(C.Args, Extra);
  llvm::append_range(Edits, Habits.edits());
  std::optional<ScratchFolder> Copies;
  if (!Edits.empty() || !U.Options.Unsaved.empty()) {
    if (Error E = ScratchFolder::create().moveInto(Copies))
      return E;
    C.Args.emplace_back("-ivfsoverlay");
    if (Error E =
            writeOverlay(U, *Copies, Edits).moveInto(C.Args.emplace_back()))
      return E;
  }
  C.Args.push_back(U.In.Path);
  if (!OnlyParses)
    C.Args.insert(C.Args.end(), {"-S", "-o", "-"});
  return U.Tools.run(std::move(C));
}

static Error clangFailure(ProcessResult Result) {
  // Its request for a bug report lists Gestell's own command line.
  StringRef Said = Result.Err;
  Result.Err = Said.take_front(Said.find("PLEASE submit a bug report")).str() +
               (Said.contains("PLEASE submit") ? "clang crashed." : "");
  Result.Out.clear();
  return llvm::make_error<ToolFailure>("clang", std::move(Result));
}

Expected<ProcessResult> ClangCompile::runCuring(ArrayRef<std::string> Extra,
                                                Listener OnCode) {
  Expected<ProcessResult> Ran = runClang(Extra, {}, OnCode);
  while (Ran && !Ran->succeeded() && Habits.cure(Ran->Err)) {
    Expected<ProcessResult> Again = runClang(Extra, {}, OnCode);
    // The user should see errors in their own code, not a clash with ours.
    if (Again && !Again->succeeded() && NvccHabits::clashes(Again->Err))
      break;
    Ran = std::move(Again);
  }
  return Ran;
}

static Words writingSyntax(Words Flags, StringRef Reader, StringRef File) {
  llvm::append_values(Flags, ("-fplugin=" + Reader).str(),
                      ("-fplugin-arg-gestell-" + File).str());
  return Flags;
}

static bool hasCrashed(const ProcessResult &Ran) {
  return !Ran.succeeded() && StringRef(Ran.Err).contains("Stack dump:");
}

Expected<std::string> ClangCompile::compileFirst(Listener OnCode) {
  std::string Depfile = U.Scratch.path("input.d");
  Words Extra = {"-MD", "-MF", Depfile, "-MT", "ptx", "-fno-crash-diagnostics"};
  if (isWatched() && (U.willReplay() || !U.Options.SaveTemps.empty()))
    Extra.insert(Extra.end(),
                 {"-mllvm", "-gestell-save-input=" + savedInput()});
  if (isWatched() && U.Options.Timeline)
    Extra.insert(Extra.end(), {"-mllvm", "-gestell-timeline"});

  // Only Gestell's own clang is sure to take the plugin.
  std::optional<std::string> Reader =
      U.Tools.options().Chosen.count(Tool::Clang)
          ? std::nullopt
          : llvm::expectedToOptional(U.Tools.path(Tool::ClangPlugin));
  std::string Syntax = U.Scratch.path("input.syntax");
  Expected<ProcessResult> Ran =
      runCuring(Reader ? writingSyntax(Extra, *Reader, Syntax) : Extra, OnCode);
  if (Reader && Ran && hasCrashed(*Ran))
    Ran = runCuring(Extra);
  if (!Ran)
    return Ran.takeError();
  U.ClangRefused = !Ran->succeeded() && !Ran->timedOut();
  if (!Ran->succeeded())
    return clangFailure(std::move(*Ran));
  if (!isPtx(Ran->Out))
    return failure("'{0}' printed no PTX; check --clang and the flags after --",
                   Base.front());

  if (SmallVector<StringRef, 2> Match;
      llvm::Regex("gestell: warning: no optional pass named '([^']*)' ran")
          .match(Ran->Err, &Match))
    return failure("-gestell-skip: no optional pass named '{0}' ran; "
                   "--format=json lists the passes that do",
                   Match[1]);

  if (StringRef(Ran->Err).contains("unknown attribute 'maxnreg'"))
    U.remark("clang ignores __maxnreg__, so such a kernel may take more "
             "registers than under nvcc; --compiler=nvcc shows it as limited.");
  U.Diagnostics = std::move(Ran->Err);
  U.addDependencies(Depfile);
  Habits.settle();
  if (std::optional<std::string> Bytes =
          llvm::expectedToOptional(readFile(Syntax)))
    U.Source.adopt(std::move(*Bytes), Habits.edits());
  return std::move(Ran->Out);
}

Expected<std::string>
ClangCompile::compileAgain(const FrontEndChange &Change) const {
  Words Extra = Change.ExtraFlags;
  Extra.insert(Extra.end(), {"-w", "-fno-crash-diagnostics"});
  if (WithLines)
    Extra.emplace_back(LineTables);
  Expected<ProcessResult> Ran = runClang(Extra, Change.Edits);
  if (!Ran)
    return Ran.takeError();
  if (!Ran->succeeded())
    return clangFailure(std::move(*Ran));
  return std::move(Ran->Out);
}

Expected<std::string> ClangCompile::parse(bool OfHost,
                                          std::vector<std::string> &Read) {
  Expected<std::string> Reader = U.Tools.path(Tool::ClangPlugin);
  if (!Reader)
    return Reader;
  std::string Stem = U.Scratch.path(OfHost ? "host" : "device");
  Words Extra = {"-fsyntax-only", "-w",    "-fno-crash-diagnostics",
                 "-MD",           "-MF",   Stem + ".d",
                 "-MT",           "syntax"};
  if (OfHost)
    Extra.emplace_back("--cuda-host-only");
  Expected<ProcessResult> Ran = runCuring(writingSyntax(Extra, *Reader, Stem));
  if (!Ran)
    return Ran.takeError();
  if (!Ran->succeeded())
    return clangFailure(std::move(*Ran));
  llvm::append_range(Read, U.filesListedIn(Stem + ".d"));
  return readFile(Stem);
}

Error ClangCompile::checkHost(ArrayRef<SourceEdit> Edits) const {
  Expected<ProcessResult> Ran = runClang(
      {"-fsyntax-only", "-w", "-fno-crash-diagnostics", "--cuda-host-only"},
      Edits);
  if (!Ran)
    return Ran.takeError();
  return Ran->succeeded() ? Error::success() : clangFailure(std::move(*Ran));
}
