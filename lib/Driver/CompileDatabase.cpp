// Reads compile_commands.json, and takes the commands that compile CUDA.

#include "CudaFlags.h"
#include "Input.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace gestell;
using namespace gestell::driver;
namespace fs = llvm::sys::fs;
namespace json = llvm::json;
namespace path = llvm::sys::path;

namespace {

struct BuildCommand {
  std::string Directory, File;
  Words Args;

  std::string source() const { return absolutePath(File, Directory); }
};

bool fromJSON(const json::Value &Value, BuildCommand &C, json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  if (!Fields || !Fields.map("directory", C.Directory) ||
      !Fields.map("file", C.File) || !Fields.mapOptional("arguments", C.Args))
    return false;
  std::string Line;
  if (C.Args.empty() && Fields.map("command", Line))
    C.Args = splitCommand(Line);
  return !C.Args.empty();
}

} // namespace

bool driver::isShallowJson(StringRef Text) {
  constexpr unsigned MaxDepth = 64;
  unsigned Depth = 0;
  bool InString = false;
  for (size_t I = 0; I < Text.size() && Depth <= MaxDepth; ++I) {
    char C = Text[I];
    if (C == '"')
      InString = !InString;
    else if (InString)
      I += C == '\\';
    else if (C == '[' || C == '{')
      ++Depth;
    else if ((C == ']' || C == '}') && Depth)
      --Depth;
  }
  return Depth <= MaxDepth;
}

static Expected<std::vector<BuildCommand>> readDatabase(StringRef Path) {
  if (!fs::is_regular_file(Path))
    return failure("cannot find '{0}'; configure the build with "
                   "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and give -p its folder",
                   Path);
  Expected<std::string> Content = readFile(Path);
  if (!Content)
    return Content.takeError();
  StringRef Text = *Content;
  Text.consume_front(ByteOrderMark);
  auto Commands =
      isShallowJson(Text)
          ? json::parse<std::vector<BuildCommand>>(Text, "the commands")
          : failure("it is nested too deeply");
  if (!Commands)
    return failure("'{0}' is not a compilation database: {1}; configure the "
                   "build again",
                   Path, toString(Commands.takeError()));
  for (BuildCommand &C : *Commands)
    C.Directory = absolutePath(C.Directory, path::parent_path(Path));
  return Commands;
}

/// Drops whatever stands before the compiler: ccache, env and their like.
static ArrayRef<std::string> fromCompiler(ArrayRef<std::string> Args) {
  for (ArrayRef<std::string> Rest = Args;
       !Rest.empty() && !(Rest.size() < Args.size() && Rest.front() == "-c");
       Rest = Rest.drop_front())
    if (StringRef Word = Rest.front();
        !Word.contains('=') && !Word.starts_with("-") &&
        (isNvcc(Word) || path::filename(Word).contains("clang") ||
         path::filename(Word).ends_with("++")))
      return Rest;
  return Args;
}

static bool compilesCuda(const BuildCommand &C) {
  Words Languages = valuesOf(C.Args, "-x");
  if (!Languages.empty())
    return Languages.back() == "cuda" || Languages.back() == "cu";
  return StringRef(C.File).ends_with_insensitive(".cu");
}

static Input inputFor(const BuildCommand &C, const std::string &Database) {
  Input In;
  In.Name = shownPath(C.source());
  In.Path = StringRef(C.File).starts_with("-") ? C.source() : C.File;
  In.Directory = C.Directory;
  ArrayRef<std::string> Args = fromCompiler(C.Args);
  In.BuildCompiler = StringRef(Args.front()).contains('/')
                         ? absolutePath(Args.front(), C.Directory)
                         : Args.front();
  if (Error E =
          expandResponseFiles(Args.drop_front(), C.Directory, In.FlagFiles)
              .moveInto(In.Flags)) {
    In.Failure = toString(std::move(E));
    return In;
  }
  llvm::erase_if(In.Flags, [&](StringRef Word) {
    return !Word.starts_with("-") &&
           absolutePath(Word, C.Directory) == C.source();
  });
  if (!fs::is_directory(C.Directory))
    In.Failure = text("its command runs in '{0}', which does not exist; "
                      "configure the build again to correct '{1}'",
                      C.Directory, Database);
  else
    loadBytes(In);
  return In;
}

/// A file that several targets compile alike is taken once.
static void addCommands(ArrayRef<BuildCommand> Commands,
                        const std::string &Database, StringRef Only,
                        std::vector<Input> &Into) {
  std::set<std::pair<std::string, Words>> Seen;
  for (const BuildCommand &C : Commands) {
    if (!Only.empty() && C.source() != absolutePath(Only) &&
        (path::filename(C.File) != path::filename(Only) ||
         !fs::equivalent(C.source(), Only)))
      continue;
    Input In = inputFor(C, Database);
    CudaFlags Flags = readCudaFlags(In.Flags);
    for (const CudaTarget &Target : Flags.Targets)
      Flags.Kept.push_back(Target.Real.name());
    if (Seen.emplace(C.source(), std::move(Flags.Kept)).second)
      Into.push_back(std::move(In));
  }
}

static std::string databaseIn(StringRef BuildDir) {
  return fs::is_regular_file(BuildDir)
             ? BuildDir.str()
             : joinPath(BuildDir, "compile_commands.json");
}

Expected<Words> gestell::filesOfBuild(StringRef BuildDir) {
  Expected<std::vector<BuildCommand>> Commands =
      readDatabase(databaseIn(BuildDir));
  if (!Commands)
    return Commands.takeError();
  Words Files;
  std::set<std::string> Seen;
  for (const BuildCommand &C : *Commands)
    if (compilesCuda(C) && Seen.insert(C.source()).second)
      Files.push_back(shownPath(C.source()));
  return Files;
}

Expected<std::vector<Input>> driver::openBuild(StringRef BuildDir,
                                               ArrayRef<std::string> Paths) {
  std::string Database = databaseIn(BuildDir);
  Expected<std::vector<BuildCommand>> Commands = readDatabase(Database);
  if (!Commands)
    return Commands.takeError();
  llvm::erase_if(*Commands, std::not_fn(compilesCuda));

  std::vector<Input> Inputs;
  if (Paths.empty()) {
    addCommands(*Commands, Database, "", Inputs);
    if (Inputs.empty())
      return failure("no command in '{0}' compiles CUDA; give -p a build that "
                     "has the CUDA language enabled",
                     Database);
  }
  for (const std::string &Path : Paths) {
    size_t Before = Inputs.size();
    addCommands(*Commands, Database, Path, Inputs);
    if (Inputs.size() > Before)
      continue;
    for (Input &In : openInputs(Path)) {
      if (In.Failure.empty() && In.Form == Format::Cuda)
        In.Failure = text("'{0}' has no CUDA command for this file; configure "
                          "the build again, or leave out -p and give its flags "
                          "after --",
                          Database);
      Inputs.push_back(std::move(In));
    }
  }
  return Inputs;
}
