// gestell-diff --reduce: shrinks a regression to LLVM IR or to a pair of PTX
// files, and writes the report that goes with them.

#include "PairOracle.h"
#include "PtxPair.h"
#include "gestell/Experiment/Shrink.h"
#include "gestell/Provenance/LedgerText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include <chrono>

using namespace gestell;
using namespace gestell::bisect;
using reduce::asCodeBlock;
using reduce::asMarkdown;

namespace {

constexpr llvm::StringLiteral LaunchName = "launch.json";

class DifferenceReducer {
public:
  DifferenceReducer(const KernelDiff &K, StringRef What, const Recompiler &Old,
                    const Recompiler &New, const ScratchFolder &Scratch,
                    StringRef Folder)
      : K(K), What(What), Old(Old), New(New), Scratch(Scratch), Folder(Folder),
        AsIR(K.SameSource && K.Cause->Where == Stage::Llvm &&
             Old.isWatched(*K.Old) && New.isWatched(*K.New)),
        Launch(*K.Old, AsIR ? StringRef(K.Name) : AnonymousKernel) {}

  Error run();

private:
  Error keep(const Recipe &Made, bool OfNew);
  std::optional<PtxPair> compile(StringRef Candidate) const;
  Error reduceIR();
  Error reducePtx();
  Flags argumentsOfDiff() const;
  Error write(StringRef Evidence, const KernelDiff &Left);
  Error lost() const;

  const KernelDiff &K;
  std::string What;
  const Recompiler &Old, &New;
  const ScratchFolder &Scratch;
  StringRef Folder;
  const bool AsIR;
  ReducedLaunch Launch;
  std::optional<PairOracle> Judge;
  /// The kernel alone: NEW's IR with each side's recipe, or each side's PTX.
  std::string IR;
  std::array<Recipe, 2> Recipes;
  std::vector<std::pair<std::string, std::string>> Files;
};

} // namespace

Error DifferenceReducer::keep(const Recipe &Made, bool OfNew) {
  const Recompiler &Side = OfNew ? New : Old;
  const KernelReport &Own = OfNew ? *K.New : *K.Old;
  Judge->addSide(Side, Own, Made.PtxasFlags);
  if (!AsIR)
    return isolatePtx(Made.Ptx, Own.Name).moveInto(Recipes[OfNew].Ptx);
  Recipes[OfNew] = reduce::recipeForTest(Made, Scratch, Folder);
  return reduce::isolateKernel(Made, Own.Name, Side.Tools, Scratch)
      .moveInto(IR);
}

Error DifferenceReducer::lost() const {
  return failure(
      "the {0} regression of {1} does not show when its {2} is "
      "compiled alone, so there is nothing to reduce; give its launch "
      "with --launch, or with --grid, --block and --param",
      What, K.Demangled, AsIR ? "LLVM IR" : "PTX");
}

Flags DifferenceReducer::argumentsOfDiff() const {
  Flags All = Launch.arguments(LaunchName);
  for (bool OfNew : {false, true}) {
    Flags Own;
    const ToolchainOptions &Tools = (OfNew ? New : Old).SetUp.Tools;
    if (auto Chosen = Tools.Chosen.find(Tool::Ptxas);
        Chosen != Tools.Chosen.end())
      Own.push_back("--ptxas=" + Chosen->second);
    else if (!Tools.CudaPath.empty())
      Own.push_back("--cuda-path=" + Tools.CudaPath);
    for (const std::string &Flag : Judge->ptxasFlags(OfNew))
      Own.push_back("--Xptxas=" + Flag);
    if (AsIR)
      Own.emplace_back("--");
    llvm::copy_if(Recipes[OfNew].CompileFlags, std::back_inserter(Own),
                  [](StringRef Flag) { return !Flag.starts_with("--arch="); });
    if (!Own.empty())
      All.push_back((OfNew ? "--new=" : "--old=") + quoteCommand(Own));
  }
  All.emplace_back("--fail-on=regression");
  return All;
}

Error DifferenceReducer::write(StringRef Evidence, const KernelDiff &Left) {
  std::string Text =
      text("# [NVPTX] {0} regression on {1}: {2}\n\n## What "
           "happens\n\n",
           What, K.New->Arch, asMarkdown(AsIR ? K.Cause->Pass : "ptxas"));
  for (const Change &C : Left.Regressions)
    Text += text("- {0}\n", asMarkdown(C.Message));
  Text += "\n| | old | new |\n|---|--:|--:|\n";
  for (auto [Name, Figure] : {std::pair("registers", &KernelReport::Registers),
                              {"bytes spilled", &KernelReport::SpillBytes}})
    Text += text("| {0} | {1} | {2} |\n", Name, (Left.Old->*Figure).value_or(0),
                 (Left.New->*Figure).value_or(0));
  for (const OpcodeDiff &Each : ArrayRef(Left.Opcodes).take_front(8))
    Text += text("| {0} | {1} | {2} |\n", asMarkdown(Each.Opcode), Each.Old,
                 Each.New);
  Text += text("| ptxas | {0} | {1} |\n\n## Evidence\n\n{2}",
               asMarkdown(Old.Tools.version(Tool::Ptxas)),
               asMarkdown(New.Tools.version(Tool::Ptxas)), Evidence);
  Flags Command = {"gestell-diff", AsIR ? reduce::TestName.str() : "old.ptx",
                   AsIR ? reduce::TestName.str() : "new.ptx"};
  llvm::append_range(Command, argumentsOfDiff());
  Text += "\nWith Gestell:\n" + asCodeBlock("sh", quoteCommand(Command));
  Files.emplace_back("report.md", std::move(Text));
  if (!Launch.File.empty())
    Files.emplace_back(LaunchName, Launch.File);
  if (AsIR)
    return reduce::writeTests(Folder, Files, New.Tools);
  for (const auto &[Name, Content] : Files)
    if (Error E = writeFileAtomically(joinPath(Folder, Name), Content))
      return E;
  return Error::success();
}

/// Each side's annotated PTX; nothing if a compile fails.
std::optional<PtxPair> DifferenceReducer::compile(StringRef Candidate) const {
  // A damaged module can send a pass round in circles.
  constexpr unsigned Seconds = 60;
  if (llvm::errorToBool(Scratch.write(reduce::TestName, Candidate).takeError()))
    return std::nullopt;
  PtxPair Both;
  for (bool OfNew : {false, true}) {
    Flags Args = Recipes[OfNew].CompileFlags;
    llvm::append_values(Args, "--", Recipes[OfNew].InputIR);
    std::optional<ProcessResult> Ran = llvm::expectedToOptional(
        New.Tools.runChecked(Tool::Compile, Args, Seconds));
    if (!Ran)
      return std::nullopt;
    (OfNew ? Both.New : Both.Old) = std::move(Ran->Out);
  }
  return Both;
}

static std::string digestOfCode(StringRef Ptx) {
  std::string Code;
  for (StringRef Line : llvm::split(splitAnnotatedPtx(Ptx).first, '\n'))
    Code += Line.split("//").first.trim();
  return CacheKey::digestOf(Code);
}

Error DifferenceReducer::reduceIR() {
  auto Examine = [&](StringRef Candidate) {
    std::optional<PtxPair> Ptx = compile(Candidate);
    return Ptx ? Judge->examine(Ptx->Old, Ptx->New) : nullptr;
  };
  const KernelDiff *Left = Examine(IR);
  if (!Left)
    return lost();
  std::string FirstPass = Left->Cause->Pass;
  // Most candidates differ only in what the optimiser removes.
  llvm::StringMap<bool> Seen;
  auto Holds = [&](StringRef Candidate) {
    std::optional<PtxPair> Ptx = compile(Candidate);
    if (!Ptx)
      return false;
    std::string Before = digestOfCode(Ptx->Old), After = digestOfCode(Ptx->New);
    auto [Known, IsNew] = Seen.try_emplace(Before + After, false);
    if (IsNew && Before != After)
      if (const KernelDiff *Now = Judge->examine(Ptx->Old, Ptx->New))
        Known->second = Now->Cause->Pass == FirstPass;
    return Known->second;
  };
  Expected<reduce::Shrunk> Small = reduce::shrink(
      IR, {Holds, nullptr, New.SetUp.Options.Progress}, New.Tools, Scratch);
  if (!Small)
    return Small.takeError();
  const std::string &Reduced = Small->Steps.back();
  if (Left = Examine(Reduced); !Left)
    return lost();

  Files.emplace_back(
      reduce::TestName,
      text("; RUN: cd %S && not gestell-diff %s %s {0} | FileCheck %s\n; "
           "CHECK: cause "
           "{{{{.*}}{1}\n; CHECK: regression: {{{{.*}}[{2}]\n\n{3}",
           reduce::asRunLine(argumentsOfDiff()), K.Cause->Pass, What, Reduced));
  std::string Evidence = text(
      "In the original, {0}. Confidence: {1}.\n\nReduced from {2} to {3}{4}, "
      "with LLVM " LLVM_VERSION_STRING ":\n{5}\n",
      asMarkdown(K.Cause->Reason), spelling(K.Cause->Sure),
      reduce::countInstructions(IR),
      counted(reduce::countInstructions(Reduced), "IR instruction"),
      Small->CutShort ? ", until the time limit" : "",
      asCodeBlock("llvm", Reduced));
  const Origin &Cause =
      Left->Cause->Pass == K.Cause->Pass ? *Left->Cause : *K.Cause;
  bool InNew = llvm::is_contained(New.input(*K.New).Passes, Cause.Pass);
  Expected<std::string> OfPass =
      reduce::passTest(Recipes[InNew], K.Name, Cause, New.Tools);
  if (OfPass) {
    Files.emplace_back("pass.ll", std::move(*OfPass));
    Evidence += text(
        "`pass.ll` tests the pass alone, as {0} runs it, with stock tools.\n",
        InNew ? "NEW" : "OLD");
  } else {
    Evidence += text("There is no test of the pass alone: {0}.\n",
                     asMarkdown(toString(OfPass.takeError())));
  }
  return write(Evidence, *Left);
}

Error DifferenceReducer::reducePtx() {
  PtxPair Whole{Recipes[0].Ptx, Recipes[1].Ptx};
  if (!Judge->examine(Whole.Old, Whole.New))
    return lost();
  auto Deadline = std::chrono::steady_clock::now() +
                  std::chrono::seconds(New.SetUp.Tools.Seconds);
  bool CutShort = false;
  PtxPair Small = shrinkPair(Whole, [&](const PtxPair &Candidate) {
    CutShort |= std::chrono::steady_clock::now() > Deadline;
    New.progress(text("reducing: trying {0}",
                      counted(countStatements(Candidate.New), "statement")));
    return !CutShort && Judge->examine(Candidate.Old, Candidate.New);
  });
  const KernelDiff *Left = Judge->examine(Small.Old, Small.New);
  if (!Left)
    return lost();
  Files = {{"old.ptx", Small.Old}, {"new.ptx", Small.New}};
  std::string Commands;
  for (bool OfNew : {false, true}) {
    const Toolchain &Tools = (OfNew ? New : Old).Tools;
    std::string Stem = OfNew ? "new" : "old";
    Flags Ptxas = {llvm::cantFail(Tools.path(Tool::Ptxas)),
                   "-v",
                   "-arch=" + K.New->Arch,
                   Stem + ".ptx",
                   "-o",
                   Stem + ".cubin"};
    llvm::append_range(Ptxas, Judge->ptxasFlags(OfNew));
    Commands += text("{0} && {1}\n", quoteCommand(Ptxas),
                     quoteCommand({llvm::cantFail(Tools.path(Tool::Nvdisasm)),
                                   "-c", Stem + ".cubin"}));
  }
  return write(
      text("`new.ptx` was reduced from {0} to {1}{2}. With stock tools:\n{3}",
           countStatements(Whole.New),
           counted(countStatements(Small.New), "statement"),
           CutShort ? ", until the time limit" : "",
           asCodeBlock("sh", Commands)),
      *Left);
}

Error DifferenceReducer::run() {
  if (!Old.canCompile(*K.Old) || !New.canCompile(*K.New))
    return failure("--reduce compiles both sides again; give their sources, IR "
                   "or PTX, and not a saved report or a binary");
  DriverOptions Options = Launch.Known;
  if (!Launch.File.empty())
    if (Error E = Scratch.write(LaunchName, Launch.File)
                      .moveInto(Options.LaunchFiles.emplace_back()))
      return E;
  Judge.emplace(What, Options);
  for (bool OfNew : {false, true})
    if (Error E =
            (OfNew ? New : Old)
                .withRecipe(OfNew ? *K.New : *K.Old, [&](const Recipe &Made) {
                  return keep(Made, OfNew);
                }))
      return E;
  if (Error E = createFolder(Folder))
    return E;
  return AsIR ? reduceIR() : reducePtx();
}

Error gestell::reduceDifference(const ReportDiff &D, const CompileSetUp &Old,
                                const CompileSetUp &New, StringRef What,
                                StringRef Folder) {
  const KernelDiff *Worst = nullptr;
  StringRef Chosen;
  for (const KernelDiff &K : D.Kernels)
    for (const Change &C : K.Regressions)
      if (K.Cause && (What.empty() || C.What == What) &&
          (!Worst || gapOf(K) > gapOf(*Worst) ||
           (Worst == &K && C.What == "time"))) {
        Worst = &K;
        Chosen = C.What;
      }
  if (!Worst)
    return failure("no kernel has a {0}{1}regression to reduce; run without "
                   "--reduce to see what differs",
                   What, What.empty() ? "" : " ");
  Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  Recompiler Before(Old, *D.Old), After(New, *D.New);
  return DifferenceReducer(*Worst, Chosen, Before, After, *Scratch, Folder)
      .run();
}
