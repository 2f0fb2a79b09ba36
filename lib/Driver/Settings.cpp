// A key is the name of an option, so a file becomes words of a command line,
// and the options themselves judge their values.

#include "gestell/Driver/Settings.h"
#include "CudaFlags.h"
#include "Input.h"
#include "gestell/Report/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/YAMLParser.h"

using namespace gestell;
namespace yaml = llvm::yaml;

namespace {

enum KeyTrait : uint8_t {
  Plain = 0,
  /// True or false.
  Switch = 1 << 0,
  /// A list gives the option once for each item, where others join theirs.
  Repeats = 1 << 1,
  IsPath = 1 << 2,
  /// A path if it has a slash, and else a name on PATH.
  IsProgram = 1 << 3,
  ForLower = 1 << 4,
};

struct Key {
  StringRef Name;
  unsigned Traits;
};

/// The options that write or run something are left to the command line.
constexpr Key Keys[] = {
    {"arch", Plain},
    {"kernel", Plain},
    {"block", Plain},
    {"dynamic-shared", Plain},
    {"grid", Repeats},
    {"param", Repeats},
    {"launch", Repeats | IsPath},
    {"gpu", Plain},
    {"experiments", Plain},
    {"compiler", Plain},
    {"mlir-pipeline", Plain},
    {"passes", Plain},
    {"codegen-only", Switch},
    {"show-ir", Switch},
    {"Xptxas", Repeats},
    {"profile", Repeats | IsPath},
    {"allow-empty", Switch},
    {"clang", IsProgram},
    {"nvcc", IsProgram},
    {"ptxas", IsProgram},
    {"nvdisasm", IsProgram},
    {"ncu", IsProgram},
    {"cuda-path", IsPath},
    {"j", Plain},
    {"timeout", Plain},
    {"no-cache", Switch},
    {"format", ForLower},
    {"fail-on", ForLower},
    {"search", ForLower},
    {"notes", Switch | ForLower},
    {"summary", Switch | ForLower},
    {"all-experiments", Switch | ForLower},
    {"quiet", Switch | ForLower},
    {"source-root", IsPath | ForLower},
    {"python", IsProgram | ForLower},
};

using Texts = std::vector<std::string>;

class SettingsReader {
public:
  SettingsReader(StringRef Text, StringRef Path)
      : Path(Path), Folder(llvm::sys::path::parent_path(absolutePath(Path))),
        Stream(Text, Lines, /*ShowColors=*/false) {}
  Expected<Settings> read();

private:
  template <typename... Ts>
  Error fault(const yaml::Node &At, const char *Format, Ts &&...Values) {
    if (!Malformed.empty())
      return llvm::createStringError(Malformed);
    // The parser misplaces `*.cu`, which is an alias to it, and an empty value.
    llvm::SMLoc Start =
        (LastKey && llvm::isa<yaml::AliasNode, yaml::NullNode>(At) ? *LastKey
                                                                   : At)
            .getSourceRange()
            .Start;
    return failure(
        "{0}:{1}: {2}", Path,
        Lines.FindBufferContainingLoc(Start) ? Lines.FindLineNumber(Start) : 1,
        text(Format, std::forward<Ts>(Values)...));
  }
  using EntryReader = function_ref<Error(StringRef, yaml::Node &)>;
  Error readMap(yaml::Node &Map, ArrayRef<StringRef> Known, EntryReader Read);
  Expected<Texts> readTexts(StringRef Name, yaml::Node &Value);
  Error readOptions(yaml::Node &Map, bool IsTop);
  Error readOption(const Key &Of, yaml::Node &Value);
  Error readFlags(yaml::Node &Value);
  Error readRules(yaml::Node &List);
  Error readRulePart(StringRef Name, yaml::Node &Value, IgnoreRule &Rule);

  StringRef Path;
  std::string Folder;
  /// The first complaint of the YAML parser.
  std::string Malformed;
  llvm::SourceMgr Lines;
  yaml::Stream Stream;
  const yaml::Node *LastKey = nullptr;
  Settings Found;
};

} // namespace

static std::optional<std::string> textOf(const yaml::Node *Value) {
  llvm::SmallString<64> Storage;
  if (const auto *Scalar = llvm::dyn_cast_or_null<yaml::ScalarNode>(Value))
    return Scalar->getValue(Storage).str();
  if (const auto *Block = llvm::dyn_cast_or_null<yaml::BlockScalarNode>(Value))
    return Block->getValue().trim().str();
  return std::nullopt;
}

Error SettingsReader::readMap(yaml::Node &Map, ArrayRef<StringRef> Known,
                              EntryReader Read) {
  auto *Entries = llvm::dyn_cast<yaml::MappingNode>(&Map);
  if (!Entries)
    return fault(Map, "expected lines of the form 'key: value'");
  llvm::StringSet<> Seen;
  for (yaml::KeyValueNode &Entry : *Entries) {
    std::optional<std::string> Name = textOf(Entry.getKey());
    if (!Name)
      return fault(Entry, "a key must be a word");
    if (!llvm::is_contained(Known, *Name)) {
      std::string Near = suggestion(*Name, Known);
      return fault(*Entry.getKey(), "unknown key '{0}'{1}", *Name,
                   Near.empty()
                       ? "; the keys here are " + llvm::join(Known, ", ")
                       : Near);
    }
    LastKey = Entry.getKey();
    if (!Seen.insert(*Name).second)
      return fault(*Entry.getKey(), "'{0}' is given twice; keep one", *Name);
    if (!Entry.getValue())
      return fault(*Entry.getKey(), "'{0}' needs a value", *Name);
    if (Error E = Read(*Name, *Entry.getValue()))
      return E;
  }
  return Error::success();
}

Expected<Texts> SettingsReader::readTexts(StringRef Name, yaml::Node &Value) {
  Texts Items;
  auto Add = [&](yaml::Node &Item) -> Error {
    std::string Text = textOf(&Item).value_or("");
    if (Text.empty() || StringRef(Text).contains('\0'))
      return fault(Item,
                   "'{0}' needs a value or a list of values; quote one that "
                   "starts with * or has a colon",
                   Name);
    Items.push_back(std::move(Text));
    return Error::success();
  };
  if (auto *List = llvm::dyn_cast<yaml::SequenceNode>(&Value))
    for (yaml::Node &Item : *List)
      if (Error E = Add(Item))
        return E;
  if (Error E = Items.empty() ? Add(Value) : Error::success())
    return E;
  return Items;
}

Error SettingsReader::readOption(const Key &Of, yaml::Node &Value) {
  Texts Items;
  if (Error E = readTexts(Of.Name, Value).moveInto(Items))
    return E;
  // `grid: [8, 8]` is one grid.
  if (!(Of.Traits & Repeats) || llvm::all_of(Items, [](StringRef Item) {
        return llvm::all_of(Item, llvm::isDigit);
      }))
    Items = {llvm::join(Items, ",")};
  for (std::string &Item : Items) {
    std::optional<bool> IsOn = yaml::parseBool(Item);
    if (Of.Traits & Switch && !IsOn)
      return fault(Value, "'{0}' is true or false", Of.Name);
    bool IsBare = IsOn && (Of.Traits & Switch || Of.Name == "search");
    if (IsBare && !*IsOn)
      continue;
    if (Of.Traits & IsPath ||
        (Of.Traits & IsProgram && StringRef(Item).contains('/')))
      Item = absolutePath(Item, Folder);
    Found.Options.push_back({Of.Name.str(),
                             Of.Name == "j" ? "-j" + Item
                             : IsBare       ? text("--{0}", Of.Name)
                                            : text("--{0}={1}", Of.Name, Item),
                             (Of.Traits & ForLower) != 0,
                             (Of.Traits & Repeats) != 0});
  }
  return Error::success();
}

Error SettingsReader::readFlags(yaml::Node &Value) {
  Texts &Flags = Found.CudaFlags;
  if (Error E = readTexts("cuda-flags", Value).moveInto(Flags))
    return E;
  if (!llvm::isa<yaml::SequenceNode>(Value))
    Flags = splitCommand(Flags.front());
  constexpr StringRef TakePaths[] = {"-I", "-isystem", "-iquote", "-include"};
  bool IsValue = false;
  for (std::string &Flag : Flags) {
    if (std::exchange(IsValue, llvm::is_contained(TakePaths, Flag)))
      Flag = absolutePath(Flag, Folder);
    else if (StringRef Rest = Flag; !IsValue && Rest.consume_front("-I"))
      Flag = "-I" + absolutePath(Rest, Folder);
  }
  return Error::success();
}

Error SettingsReader::readRulePart(StringRef Name, yaml::Node &Value,
                                   IgnoreRule &Rule) {
  Texts Items;
  if (Error E = readTexts(Name, Value).moveInto(Items))
    return E;
  if (Name == "kernel") {
    Rule.Kernel = llvm::join(Items, "|");
    if (std::string Why; !llvm::Regex(Rule.Kernel).isValid(Why))
      return fault(Value, "'{0}' is no regular expression: {1}", Rule.Kernel,
                   Why);
  } else if (Name == "path") {
    for (StringRef Glob : Rule.Paths = std::move(Items))
      if (Error E =
              llvm::GlobPattern::create(Glob, MostGlobAlternatives).takeError())
        return fault(Value, "'{0}' is no glob: {1}", Glob,
                     toString(std::move(E)));
  } else {
    std::string All = llvm::join(Items, ",");
    for (StringRef Word : llvm::split(All, ','))
      if (Error E = parseKind(Word.trim()).moveInto(Rule.Kinds.emplace_back()))
        return fault(Value, "{0}", toString(std::move(E)));
  }
  return Error::success();
}

Error SettingsReader::readRules(yaml::Node &List) {
  if (llvm::isa<yaml::NullNode>(List))
    return Error::success();
  auto *Rules = llvm::dyn_cast<yaml::SequenceNode>(&List);
  if (!Rules)
    return fault(List, "'ignore' is a list; start each rule with '- '");
  for (yaml::Node &Entry : *Rules) {
    IgnoreRule &Rule = Found.Ignored.emplace_back();
    Rule.Folder = Folder;
    if (Error E = readMap(Entry, {"kind", "path", "kernel"},
                          [&](StringRef Name, yaml::Node &Value) {
                            return readRulePart(Name, Value, Rule);
                          }))
      return E;
    if (Rule.Kinds.empty() && Rule.Paths.empty() && Rule.Kernel.empty())
      return fault(Entry, "this rule would silence everything; give it a kind, "
                          "a path or a kernel");
  }
  return Error::success();
}

Error SettingsReader::readOptions(yaml::Node &Map, bool IsTop) {
  SmallVector<StringRef> Known = {"cuda-flags"};
  if (IsTop)
    Known.append({"ignore", "options", "version"});
  for (const Key &Each : Keys)
    Known.push_back(Each.Name);
  return readMap(Map, Known, [&](StringRef Name, yaml::Node &Value) -> Error {
    if (Name == "version")
      return textOf(&Value) == "1"
                 ? Error::success()
                 : fault(Value, "this Gestell reads settings of version 1; use "
                                "a newer one");
    if (Name == "ignore")
      return readRules(Value);
    if (Name == "options")
      return readOptions(Value, /*IsTop=*/false);
    if (Name == "cuda-flags")
      return readFlags(Value);
    return readOption(
        *llvm::find_if(Keys, [&](const Key &K) { return K.Name == Name; }),
        Value);
  });
}

Expected<Settings> SettingsReader::read() {
  Lines.setDiagHandler(
      [](const llvm::SMDiagnostic &Said, void *Reader) {
        auto &Own = *static_cast<SettingsReader *>(Reader);
        if (Own.Malformed.empty())
          Own.Malformed =
              text("{0}:{1}: this is not YAML: {2}; indent with spaces, and "
                   "quote a value that has punctuation",
                   Own.Path, Said.getLineNo(), Said.getMessage());
      },
      this);
  bool IsFirst = true;
  for (yaml::Document &Each : Stream) {
    yaml::Node *Root = Each.getRoot();
    if (!Root || llvm::isa<yaml::NullNode>(Root))
      continue;
    if (!std::exchange(IsFirst, false))
      return fault(*Root, "this starts a second document; remove the '---'");
    if (Error E = readOptions(*Root, /*IsTop=*/true))
      return E;
  }
  if (!Malformed.empty())
    return llvm::createStringError(Malformed);
  return std::move(Found);
}

Expected<Settings> gestell::parseSettings(StringRef Text, StringRef Path) {
  if (Text.contains('\0'))
    return failure("{0} is not text in UTF-8; save it so", Path);
  Text.consume_front(driver::ByteOrderMark);
  // The parser refuses even a comment that is not UTF-8.
  std::string Valid =
      llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
  return SettingsReader(Valid, Path).read();
}

std::string gestell::findSettings(StringRef Input) {
  std::string Start = absolutePath(Input == "-" ? "." : Input);
  for (StringRef Folder = Start; !Folder.empty();
       Folder = llvm::sys::path::parent_path(Folder))
    if (std::string File = joinPath(Folder, ".gestell.yaml");
        llvm::sys::fs::exists(File))
      return driver::shownPath(File);
  return "";
}
