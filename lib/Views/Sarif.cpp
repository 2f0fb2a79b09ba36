// SARIF 2.1.0, for code scanning: one rule for each kind, one result for each
// finding, and a fix where there is an edit of the source.

#include "Formats.h"
#include "gestell/Config.h"
#include "gestell/Report/JsonWriter.h"
#include "gestell/Report/Kinds.h"
#include "gestell/Report/Names.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA256.h"

namespace path = llvm::sys::path;

namespace gestell {
namespace {

/// GitHub's code scanning refuses a run that has more.
constexpr size_t MostResults = 25000;

struct Result {
  const KernelReport *Kernel;
  const Finding *Found;
  bool Silenced;
};

class SarifWriter {
public:
  SarifWriter(const Report &R, const ViewOptions &Options, raw_ostream &OS);
  void write();

private:
  void object(StringRef Name, function_ref<void()> Body, bool OneLine = false) {
    Json.key(Name);
    Json.object(Body, OneLine);
  }
  template <typename Range, typename Writer>
  void objects(StringRef Name, const Range &Items, Writer Body) {
    Json.key(Name);
    Json.array(Items,
               [&](const auto &Item) { Json.object([&] { Body(Item); }); });
  }
  void soleObject(StringRef Name, function_ref<void()> Body) {
    objects(Name, llvm::seq(1), [&](int) { Body(); });
  }
  void message(StringRef Name, StringRef Text);

  std::vector<Result> collect();
  void writeRule(Kind What);
  void writeInvocation();
  void writeResult(const Result &Item);
  void writeLocation(const SourceLine &Place, StringRef Input);
  void writeArtifact(StringRef File);
  void writeFix(const Fix &Remedy);
  bool isInRoot(StringRef File) const;
  SourceLine placeInRoot(const Result &Item) const;
  unsigned column(const SourceLine &Place, unsigned Byte) const;
  std::string fingerprint(const Result &Item);

  const Report &R;
  const ViewOptions &Options;
  JsonWriter Json;
  SourceText Sources;
  KernelLabels Labels;
  std::string Root;
  llvm::StringMap<unsigned> Occurrences;
  size_t LeftOut = 0;
};

} // namespace

static std::string absolutePath(StringRef Path) {
  llvm::SmallString<256> Result(Path), Real;
  if (!llvm::sys::fs::make_absolute(Result))
    path::remove_dots(Result, /*remove_dot_dot=*/true);
  // The root and a file may reach one folder through different links.
  if (llvm::sys::fs::real_path(Result, Real))
    return std::string(Result);
  return std::string(Real);
}

static std::string percentEncode(StringRef Path) {
  std::string Result;
  for (char C : Path)
    if (llvm::isAlnum(C) || StringRef("/-._~").contains(C))
      Result += C;
    else
      Result += "%" + llvm::toHex(StringRef(&C, 1));
  return Result;
}

SarifWriter::SarifWriter(const Report &R, const ViewOptions &Options,
                         raw_ostream &OS)
    : R(R), Options(Options), Json(OS), Sources(R), Labels(R),
      Root(StringRef(absolutePath(Options.SourceRoot)).rtrim('/').str() + "/") {
}

/// Even in plain text, SARIF reads "{0}" as a placeholder and "[a](b)" as a
/// link.
void SarifWriter::message(StringRef Name, StringRef Text) {
  std::string Plain;
  for (char C : Text) {
    if (C == '{' || C == '}')
      Plain += C;
    else if (C == '(' && StringRef(Plain).ends_with("]"))
      Plain += ' ';
    Plain += C;
  }
  object(Name, [&] { Json("text", Plain); }, true);
}

bool SarifWriter::isInRoot(StringRef File) const {
  return StringRef(absolutePath(File)).starts_with(Root);
}

/// Code scanning takes any relative path to start at the repository, whatever
/// its base. A file elsewhere therefore gets its whole path.
void SarifWriter::writeArtifact(StringRef File) {
  std::string Absolute = absolutePath(File);
  StringRef Path = Absolute;
  bool IsInside = Path.consume_front(Root);
  object(
      "artifactLocation",
      [&] {
        Json("uri", (IsInside ? "" : "file://") + percentEncode(Path));
        if (IsInside)
          Json("uriBaseId", "SRCROOT");
      },
      true);
}

/// Only a file of the repository can be annotated. For a finding elsewhere,
/// this is the nearest line inside that leads to it, if there is one.
SourceLine SarifWriter::placeInRoot(const Result &Item) const {
  const Finding &F = *Item.Found;
  if (!F.Source || isInRoot(F.Source.File))
    return F.Source;
  WholeKernel Hold(*Item.Kernel);
  std::vector<SourceLine> Callers;
  if (!F.Offsets.empty())
    if (const InstructionReport *I = instructionAt(*Item.Kernel, F.Offsets[0]))
      Callers = I->InlinedAt;
  Callers.push_back(Item.Kernel->Source);
  for (const SourceLine &Place : Callers)
    if (Place && isInRoot(Place.File))
      return Place;
  return F.Source;
}

/// SARIF counts UTF-16 code units where a report counts bytes.
unsigned SarifWriter::column(const SourceLine &Place, unsigned Byte) const {
  Byte = std::max(Byte, 1U);
  StringRef Before = Sources.line(Place).value_or("").take_front(Byte - 1);
  for (unsigned char C : Before.bytes())
    Byte += (C >= 0xf0) - ((C & 0xc0) == 0x80);
  return Byte;
}

/// Code scanning needs a line, so a finding with none is put at its input's
/// first.
void SarifWriter::writeLocation(const SourceLine &Place, StringRef Input) {
  object("physicalLocation", [&] {
    writeArtifact(Place ? StringRef(Place.File) : Input);
    object(
        "region",
        [&] {
          Json("startLine", std::max(Place.Line, 1U));
          if (Place && Place.Column)
            Json("startColumn", column(Place, Place.Column));
        },
        true);
  });
}

void SarifWriter::writeFix(const Fix &Remedy) {
  std::map<StringRef, SmallVector<const SourceEdit *>> ByFile;
  for (const SourceEdit &Edit : Remedy.Edits)
    ByFile[Edit.At.File].push_back(&Edit);
  message("description",
          fixText(Remedy) +
              (Remedy.Caveat.empty() ? "" : ". " + Remedy.Caveat));
  objects("artifactChanges", ByFile, [&](const auto &Entry) {
    writeArtifact(Entry.first);
    objects("replacements", Entry.second, [&](const SourceEdit *Edit) {
      unsigned Start = std::max(Edit->At.Column, 1U);
      object(
          "deletedRegion",
          [&] {
            Json("startLine", std::max(Edit->At.Line, 1U));
            Json("startColumn", column(Edit->At, Start));
            Json("endColumn", column(Edit->At, Start + Edit->Length));
          },
          true);
      object("insertedContent", [&] { Json("text", Edit->Text); }, true);
    });
  });
}

/// The same after lines are added above, the file moves, or the code is
/// scheduled differently.
std::string SarifWriter::fingerprint(const Result &Item) {
  const Finding &F = *Item.Found;
  std::string Line =
      Sources.line(F.Source).value_or("").split("//").first.str();
  llvm::erase_if(Line, llvm::isSpace);
  std::string Identity =
      text("{0}\n{1}\n{2}\n{3}", spelling(F.What), stableName(*Item.Kernel),
           Item.Kernel->Arch, Line);
  auto Digest = llvm::SHA256::hash(llvm::arrayRefFromStringRef(Identity));
  return text("{0}:{1}", llvm::toHex(ArrayRef(Digest).take_front(8), true),
              ++Occurrences[Identity]);
}

static std::string resultText(const Finding &F, StringRef Kernel,
                              StringRef Arch) {
  std::string Text = text("{0} (in {1}, {2}).\nCause: {3}", F.Message, Kernel,
                          Arch, causeText(F.Cause));
  if (F.Measured)
    Text += "\nProfile: " + F.Measured->Summary;
  for (const Experiment &E : F.Experiments)
    if (E.Proof)
      Text += "\nProof: " + experimentText(E);
  if (F.InNvcc)
    Text += "\nnvcc " + nvccText(*F.InNvcc).str();
  if (!F.Remedy.Text.empty())
    Text += "\nFix: " + fixText(F.Remedy);
  if (!F.Remedy.Caveat.empty())
    Text += "\nCaveat: " + F.Remedy.Caveat;
  if (F.Timed)
    Text += "\nTimed: " + F.Timed->Summary;
  return Text;
}

void SarifWriter::writeResult(const Result &Item) {
  const Finding &F = *Item.Found;
  const KernelReport &K = *Item.Kernel;
  Json("ruleId", F.What);
  Json("ruleIndex", static_cast<unsigned>(F.What));
  Json("level", F.Level);
  message("message", resultText(F, Labels[K], K.Arch));
  SourceLine Shown = placeInRoot(Item);
  std::vector<SourceLine> Related = F.AlsoAt;
  if (!onSameLine(Shown, F.Source))
    Related.insert(Related.begin(), F.Source);
  soleObject("locations", [&] {
    writeLocation(Shown, K.Input);
    soleObject("logicalLocations", [&] {
      Json("name", baseName(K));
      Json("fullyQualifiedName", stableName(K));
      Json("kind", "function");
    });
  });
  if (!Related.empty())
    objects("relatedLocations", Related, [&](const SourceLine &Place) {
      Json("id", &Place - Related.data() + 1);
      writeLocation(Place, K.Input);
      message("message", onSameLine(Place, F.Source)
                             ? "The code that has it is here."
                             : "The same cause also shows here.");
    });
  object(
      "partialFingerprints",
      [&] { Json("primaryLocationLineHash", fingerprint(Item)); }, true);
  if (!F.Remedy.Edits.empty() && !F.Remedy.Withdrawn)
    soleObject("fixes", [&] { writeFix(F.Remedy); });
  // SARIF wants this on all results of a run, or on none.
  if (Options.Notes)
    objects("suppressions", llvm::seq(int(Item.Silenced)), [&](int) {
      Json("kind", F.SilencedBy == "settings" ? "external" : "inSource");
    });
  object(
      "properties",
      [&] {
        Json("arch", K.Arch);
        Json("stage", F.Cause.Where);
        Json.orNull("pass", F.Cause.Pass);
        Json("confidence", F.Cause.Sure);
      },
      true);
}

void SarifWriter::writeRule(Kind What) {
  Json("id", What);
  Json("name", llvm::convertToCamelFromSnakeCase(
                   llvm::join(llvm::split(spelling(What), '-'), "_"), true));
  message("shortDescription", meaning(What));
  message("fullDescription",
          text("{0}. {1}", meaning(What), infoOf(What).Help));
  message("help",
          text("{0}. {1}\n\nEach result names its cause and its own fix; "
               "docs/checks/{2}.md in Gestell's manual has an example and the "
               "check's limits. To accept one finding, end its line with "
               "\"// gestell-ignore: {2}\".",
               meaning(What), infoOf(What).Help, spelling(What)));
  object(
      "defaultConfiguration", [&] { Json("level", Severity::Warning); }, true);
  object(
      "properties",
      [&] { Json("tags", std::vector<std::string>{"performance", "cuda"}); },
      true);
}

void SarifWriter::writeInvocation() {
  SmallVector<std::pair<StringRef, std::string>> Notices;
  for (const InputReport &Input : R.Inputs)
    if (!Input.Failure.empty())
      Notices.push_back({"error", text("{0}: {1}", Input.Path, Input.Failure)});
  Json("executionSuccessful", Notices.empty());
  for (const KernelReport &K : R.Kernels)
    if (!K.NotAnalysed.empty())
      Notices.push_back({"warning", text("{0} was not analysed on {1}: {2}",
                                         Labels[K], K.Arch, K.NotAnalysed)});
  if (LeftOut)
    Notices.push_back(
        {"warning", text("Left out {0}, the least costly, since code scanning "
                         "takes {1} results at most.",
                         counted(LeftOut, "finding"), MostResults)});
  objects("toolExecutionNotifications", Notices, [&](const auto &Notice) {
    Json("level", Notice.first);
    message("message", Notice.second);
  });
}

/// In the order of the source, on which the fingerprints of twins depend.
std::vector<Result> SarifWriter::collect() {
  std::vector<Result> Results;
  for (const KernelReport &K : R.Kernels) {
    for (const Finding &F : K.Findings)
      Results.push_back({&K, &F, false});
    // Code scanning shows a suppressed result like any other.
    if (Options.Notes)
      for (const Finding &F : K.Silenced)
        Results.push_back({&K, &F, true});
  }
  if (Results.size() > MostResults) {
    auto Rank = [](const Result &Item) {
      return std::tuple(!Item.Silenced, Item.Found->isWarning(),
                        Item.Found->Cost);
    };
    llvm::stable_sort(Results, [&](const Result &A, const Result &B) {
      return Rank(A) > Rank(B);
    });
    LeftOut = Results.size() - MostResults;
    Results.resize(MostResults);
  }
  llvm::stable_sort(Results, [](const Result &A, const Result &B) {
    const SourceLine &X = A.Found->Source, &Y = B.Found->Source;
    return std::tie(X.File, X.Line, X.Column) <
           std::tie(Y.File, Y.Line, Y.Column);
  });
  return Results;
}

void SarifWriter::write() {
  std::vector<Result> Results = collect();
  auto WriteDriver = [&] {
    Json("name", "Gestell");
    Json("version", GESTELL_VERSION);
    Json("semanticVersion", GESTELL_VERSION);
    objects("rules", llvm::seq(spellings(Kind()).size()),
            [&](size_t Index) { writeRule(static_cast<Kind>(Index)); });
  };
  Json.object([&] {
    Json("$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/"
                    "os/schemas/sarif-schema-2.1.0.json");
    Json("version", "2.1.0");
    soleObject("runs", [&] {
      object("tool", [&] { object("driver", WriteDriver); });
      soleObject("invocations", [&] { writeInvocation(); });
      Json("columnKind", "utf16CodeUnits");
      objects("results", Results,
              [&](const Result &Item) { writeResult(Item); });
      object("originalUriBaseIds", [&] {
        object("SRCROOT",
               [&] { message("description", "The root of the sources."); });
      });
      object("properties", [&] { Json("toolchain", R.Toolchain); });
    });
  });
}

void printSarif(const Report &R, const ViewOptions &Options, raw_ostream &OS) {
  SarifWriter(R, Options, OS).write();
  OS << '\n';
}

} // namespace gestell
