// Compiles the user's input with stock tools alone, and writes the shell
// command that does the same.
//
// MLIR and IR go through a chain of filters, which is described once and then
// either run or printed. So what is printed is what was checked.

#include "StockTools.h"
#include "gestell/Correlate/Variant.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace gestell {
namespace {

using Arguments = std::vector<std::string>;
using StockForm = StockRecipe::Form;

/// A program that reads one file and writes to its standard output.
struct Filter {
  /// The program, and the arguments that go before the input.
  Arguments Head;
  /// Those that must follow it.
  Arguments Tail;
};

/// gestell-compile's flags, divided between the tools that stand in for it.
struct LlvmSetUp {
  Arguments ForOpt, ForLlc;
  Arguments ForBoth = {"-mtriple=nvptx64-nvidia-cuda"};
  std::string Passes, Libdevice, Level = "3";
  bool Optimizes = true;
};

} // namespace

/// The path of \p T; empty if it is missing.
static std::string pathOf(const Toolchain &Tools, Tool T) {
  return llvm::expectedToOptional(Tools.path(T)).value_or("");
}

/// The tool \p Name of the same LLVM as opt; empty if that LLVM lacks it.
static std::string besideOpt(const Toolchain &Tools, StringRef Name) {
  llvm::SmallString<128> Opt;
  if (llvm::sys::fs::real_path(pathOf(Tools, Tool::Opt), Opt))
    return "";
  std::string Path = joinPath(llvm::sys::path::parent_path(Opt), Name);
  return llvm::sys::fs::can_execute(Path) ? Path : "";
}

static LlvmSetUp divideFlags(ArrayRef<std::string> CompileFlags) {
  LlvmSetUp Divided;
  for (size_t Index = 0; Index != CompileFlags.size(); ++Index) {
    StringRef Flag = CompileFlags[Index];
    auto [Name, Joined] = Flag.ltrim('-').split('=');
    auto Value = [&, Joined = Joined] {
      bool IsSeparate = !Flag.contains('=') && Index + 1 != CompileFlags.size();
      return IsSeparate ? CompileFlags[++Index] : Joined.str();
    };
    if (Flag.starts_with("-O"))
      Divided.Level = Flag.drop_front(2);
    else if (Name == "arch")
      Divided.ForBoth.push_back("-mcpu=" + Value());
    else if (Name == "features")
      Divided.ForBoth.push_back("-mattr=" + Value());
    else if (Name == "passes")
      Divided.Passes = Value();
    else if (Name == "codegen-only")
      Divided.Optimizes = false;
    else if (Name == "libdevice")
      Divided.Libdevice = Value();
    else if (Name == "fp-contract")
      Divided.ForLlc.push_back("-fp-contract=" + Value());
    else if (Name == "load-pass-plugin")
      Divided.ForBoth.push_back("-load-pass-plugin=" + Value());
    else if (Name == "no-unroll-loops")
      Divided.ForOpt.emplace_back("-disable-loop-unrolling");
    // opt has no counterpart of these. If that changes the code, the command
    // fails its check and is not printed.
    else if (Name != "like" && !Name.starts_with("no-vectorize-") &&
             !Name.starts_with("gestell-"))
      Divided.ForBoth.push_back(Flag.str());
  }
  return Divided;
}

StockSetUp stockSetUp(const Recipe &Made) {
  LlvmSetUp Divided = divideFlags(Made.CompileFlags);
  StockSetUp Stock{Divided.ForBoth, "", Divided.ForBoth};
  llvm::append_range(Stock.Opt, Divided.ForOpt);
  if (Divided.Optimizes)
    Stock.Pipeline = Divided.Passes.empty() ? "-O" + Divided.Level
                                            : "-passes=" + Divided.Passes;
  llvm::append_range(Stock.Llc, Divided.ForLlc);
  Stock.Llc.push_back(llvm::all_of(Divided.Level, llvm::isDigit)
                          ? "-O" + Divided.Level
                          : "-O2");
  return Stock;
}

/// Consumes a list of passes from \p Rest, with the bracket that closes it, and
/// gives the list without those that are \p Skipped.
static std::string consumeList(StringRef &Rest, ArrayRef<std::string> Skipped) {
  Arguments Kept;
  while (!Rest.empty() && !Rest.consume_front(")")) {
    // An element is a name, with any options in braces, up to one of ",()".
    size_t End = 0;
    for (int Depth = 0; End != Rest.size(); ++End) {
      if (Depth == 0 && StringRef(",()").contains(Rest[End]))
        break;
      Depth += int(Rest[End] == '{') - int(Rest[End] == '}');
    }
    StringRef Element = Rest.take_front(End).trim();
    Rest = Rest.drop_front(End);
    if (Rest.consume_front("(")) {
      // mlir-opt refuses a nested pipeline that is empty.
      if (std::string Nested = consumeList(Rest, Skipped); !Nested.empty())
        Kept.push_back(text("{0}({1})", Element, Nested));
    } else if (!llvm::is_contained(Skipped, Element.split('{').first.rtrim())) {
      Kept.push_back(Element.str());
    }
    Rest = Rest.ltrim();
    Rest.consume_front(",");
  }
  return llvm::join(Kept, ",");
}

std::string withoutPasses(StringRef Pipeline, ArrayRef<std::string> Skipped) {
  return consumeList(Pipeline, Skipped);
}

/// mlir-opt, and what turns its result into LLVM IR.
static void addMlirFilters(const StockRecipe &Stock, const Toolchain &Tools,
                           const StockFlags &Flags,
                           std::vector<Filter> &Chain) {
  std::string Pipeline =
      withoutPasses(Stock.MlirPipeline, Flags.SkippedMlirPasses);
  if (!StringRef(Pipeline).starts_with("builtin.module("))
    Pipeline = "builtin.module(" + Pipeline + ")";
  Chain.push_back({{besideOpt(Tools, "mlir-opt"), "--mlir-print-local-scope",
                    "--pass-pipeline=" + Pipeline}});
  // mlir-translate passes over a nested gpu.module, so that is cut out of the
  // text. Printed in local scope, it refers to no alias outside itself.
  if (Stock.HasGpuModule) {
    auto Sed = llvm::sys::findProgramByName("sed");
    Chain.push_back({{Sed ? *Sed : "", "-n", "/^  gpu.module /,/^  }/p"}});
  }
  Chain.push_back({{besideOpt(Tools, "mlir-translate"), "--no-implicit-module",
                    "--mlir-to-llvmir"}});
}

/// The filters from MLIR or IR to PTX, the last of which takes -o. None if a
/// tool is missing.
static std::vector<Filter> filtersFor(const Recipe &Made,
                                      const Toolchain &Tools,
                                      const StockFlags &Flags) {
  std::vector<Filter> Chain;
  if (Made.Stock.Input == StockForm::Mlir)
    addMlirFilters(Made.Stock, Tools, Flags, Chain);

  std::string Libdevice = divideFlags(Made.CompileFlags).Libdevice;
  // Bitcode too holds the names of its symbols as plain text.
  if (!Libdevice.empty() &&
      StringRef(llvm::expectedToOptional(readFile(Made.InputIR)).value_or(""))
          .contains("__nv_"))
    Chain.push_back(
        {{besideOpt(Tools, "llvm-link"), "--only-needed", "--internalize"},
         {Libdevice}});

  StockSetUp SetUp = stockSetUp(Made);
  auto Add = [&](Tool T, const Arguments &Own) -> Arguments & {
    Arguments &Head = Chain.emplace_back().Head;
    Head.push_back(pathOf(Tools, T));
    llvm::append_range(Head, Own);
    llvm::append_range(Head, Flags.Llvm);
    return Head;
  };
  if (!SetUp.Pipeline.empty())
    Add(Tool::Opt, SetUp.Opt).push_back(SetUp.Pipeline);
  Add(Tool::Llc, SetUp.Llc);

  if (llvm::any_of(Chain, [](const Filter &F) { return F.Head[0].empty(); }))
    Chain.clear();
  return Chain;
}

static Arguments argumentsOf(const Filter &F, StringRef Input) {
  Arguments All = F.Head;
  // With no operand at all, each of the tools reads its standard input.
  if (Input != "-" || !F.Tail.empty())
    All.push_back(Input.str());
  llvm::append_range(All, F.Tail);
  return All;
}

Expected<std::string> compileWithStockTools(const Recipe &Made,
                                            const Toolchain &Tools,
                                            const StockFlags &Flags,
                                            unsigned Seconds) {
  assert((Made.Stock.Input == StockForm::Mlir ||
          Made.Stock.Input == StockForm::IR) &&
         "no other input is compiled by filters");
  std::vector<Filter> Chain = filtersFor(Made, Tools, Flags);
  if (Chain.empty())
    return failure("one of LLVM's tools is missing");
  Chain.back().Tail = {"-o", "-"};
  Expected<ScratchFolder> Folder = ScratchFolder::create();
  if (!Folder)
    return Folder.takeError();
  std::string Input = Made.Stock.FileRead, Output;
  for (const Filter &F : Chain) {
    if (&F != &Chain.front())
      if (Error E = Folder->write("piped", Output).moveInto(Input))
        return E;
    Expected<ProcessResult> Ran =
        Tools.runChecked({argumentsOf(F, Input), "", {}, Seconds});
    if (!Ran)
      return Ran.takeError();
    Output = std::move(Ran->Out);
  }
  return Output;
}

static std::string pipeCommand(const Recipe &Made, const Toolchain &Tools,
                               const StockFlags &Flags, StringRef Ptx) {
  std::vector<Filter> Chain = filtersFor(Made, Tools, Flags);
  if (Chain.empty())
    return "";
  Arguments Stages;
  for (const Filter &F : Chain)
    Stages.push_back(
        quoteCommand(argumentsOf(F, Stages.empty() ? Made.Stock.File : "-")));
  return text("{0} -o {1}", llvm::join(Stages, " | "), Ptx);
}

static std::string compilerCommand(const StockRecipe &Stock,
                                   const StockFlags &Flags, StringRef Ptx) {
  const Command &Compiler = Stock.Compiler;
  std::string Text;
  for (StringRef Variable : Compiler.Environment) {
    auto [Name, Value] = Variable.split('=');
    Text += text("{0}={1} ", Name, quoteForShell(Value));
  }
  Arguments All = Compiler.Args;
  for (const std::string &Flag : Flags.Llvm)
    if (Flag == ShortPointersOption)
      All.emplace_back("-fcuda-short-ptr");
    else
      All.insert(All.end(), {"-mllvm", Flag});
  All.insert(All.end(), {Stock.File, "-o"});
  if (Compiler.Directory.empty())
    return text("{0}{1} {2}", Text, quoteCommand(All), Ptx);
  return text("(cd {0} && {1}{2} \"$OLDPWD/{3}\")",
              quoteForShell(Compiler.Directory), Text, quoteCommand(All), Ptx);
}

/// Whether the tools that read \p Input have options for all of \p Flags.
static bool takesFlags(StockForm Input, const StockFlags &Flags) {
  bool HasLlvm = llvm::is_contained(
      {StockForm::Clang, StockForm::Mlir, StockForm::IR}, Input);
  return Input != StockForm::None && (HasLlvm || Flags.Llvm.empty()) &&
         (Input == StockForm::Mlir || Flags.SkippedMlirPasses.empty());
}

std::string shellCommand(const Recipe &Made, const Toolchain &Tools,
                         const StockFlags &Flags) {
  const StockRecipe &Stock = Made.Stock;
  if (!takesFlags(Stock.Input, Flags))
    return "";
  Arguments Steps = Stock.Preparations;
  std::string Ptx = "replay.ptx";
  if (Stock.Input == StockForm::Ptx)
    Ptx = Stock.File;
  else if (Stock.Input == StockForm::Clang || Stock.Input == StockForm::Nvcc)
    Steps.push_back(compilerCommand(Stock, Flags, Ptx));
  else if (Steps.emplace_back(pipeCommand(Made, Tools, Flags, Ptx)).empty())
    return "";

  Arguments Ptxas = {pathOf(Tools, Tool::Ptxas), "-v"};
  llvm::append_range(Ptxas, Made.PtxasFlags);
  llvm::append_range(Ptxas, Flags.Ptxas);
  Ptxas.insert(Ptxas.end(), {Ptx, "-o", "replay.cubin"});
  Steps.push_back(quoteCommand(Ptxas));
  Steps.push_back(
      quoteCommand({pathOf(Tools, Tool::Nvdisasm), "-c", "replay.cubin"}));
  return llvm::join(Steps, " && ");
}

} // namespace gestell
