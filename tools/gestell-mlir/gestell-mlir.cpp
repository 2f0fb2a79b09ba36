// Lowers MLIR to annotated LLVM IR for gestell-lower. It is a program of its
// own so that no other input pays for loading MLIR.

#include "gestell/Config.h"
#include "gestell/MLIR/Lowering.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace gestell;

static cl::OptionCategory Category("gestell-mlir options");
static cl::opt<std::string> Input(cl::Positional, cl::Required,
                                  cl::desc("<input>"), cl::cat(Category));
static cl::opt<std::string>
    Output("o", cl::value_desc("file"), cl::cat(Category),
           cl::desc("Write the IR here, and print the flags to compile it with "
                    "(default: print the IR)"));
static cl::opt<std::string>
    Arch("arch", cl::value_desc("sm_NN"), cl::cat(Category),
         cl::desc("The target (default: the input's own, else sm_90)"));
static cl::opt<std::string> Pipeline("pipeline", cl::value_desc("text"),
                                     cl::desc("Replace the default pipeline"),
                                     cl::cat(Category));
static cl::list<std::string> Skip("skip", cl::CommaSeparated,
                                  cl::value_desc("pass"),
                                  cl::desc("Do not run these passes"),
                                  cl::cat(Category));
static cl::opt<std::string>
    Name("name", cl::value_desc("path"), cl::cat(Category),
         cl::desc("Take the input for this file, of which it is a copy"));
static cl::opt<bool> Timeline("timeline", cl::cat(Category),
                              cl::desc("Keep each step's text in the ledger"));
static cl::opt<bool>
    PrintTarget("print-target", cl::cat(Category),
                cl::desc("Only print the chip that the input or the given "
                         "pipeline names, if any"));
static cl::opt<bool> PrintPipeline("print-pipeline", cl::cat(Category),
                                   cl::desc("Only print the pipeline"));

static void printFlags(const LoweredMlir &Lowered) {
  const MlirTarget &Target = Lowered.Target;
  outs() << "--arch=" << Target.Chip << '\n';
  if (!Target.Features.empty())
    outs() << "--features=" << Target.Features << '\n';
  outs() << "-O" << Target.OptLevel << '\n';
  for (const std::string &Flag : Target.PtxasFlags)
    outs() << "-Xptxas=" << Flag << '\n';
  for (const auto &[Kernel, Block] : Lowered.Blocks)
    outs() << text("--block={0},{1},{2}:{3}\n", Block[0], Block[1], Block[2],
                   Kernel);
  for (const auto &[Kernel, Bytes] : Lowered.DynamicShared)
    outs() << text("--dynamic-shared={0}:{1}\n", Bytes, Kernel);
  std::string OneLine = Lowered.Pipeline;
  std::replace_if(OneLine.begin(), OneLine.end(), isSpace, ' ');
  outs() << "--pipeline=" << OneLine << '\n';
  if (Lowered.HasGpuModule)
    outs() << "--gpu-module\n";
}

static Error run() {
  auto Buffer = MemoryBuffer::getFileOrSTDIN(Input);
  if (!Buffer)
    return createFileError(Input, Buffer.getError());
  if (!Name.empty())
    *Buffer = MemoryBuffer::getMemBufferCopy((*Buffer)->getBuffer(), Name);
  Expected<LoweredMlir> Lowered =
      lowerMlir(std::move(*Buffer), {Arch, Pipeline, Skip, Timeline});
  if (!Lowered)
    return Lowered.takeError();
  errs() << Lowered->Messages;
  for (const std::string &Pass : Lowered->UnmetSkips)
    WithColor::warning(errs(), "gestell-mlir")
        << "pass " << Pass << " never ran\n";

  if (PrintTarget) {
    if (Lowered->NamesChip)
      outs() << Lowered->Target.Chip << '\n';
  } else if (PrintPipeline) {
    outs() << Lowered->Pipeline << '\n';
  } else if (Output.empty() || Output == "-") {
    outs() << Lowered->IR;
  } else {
    if (Error E = writeToOutput(Output, [&](raw_ostream &OS) {
          OS << Lowered->IR;
          return Error::success();
        }))
      return E;
    printFlags(*Lowered);
  }
  return Error::success();
}

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter(
      [](raw_ostream &OS) { OS << "gestell-mlir " GESTELL_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(
          Argc, Argv, "Lowers MLIR's GPU modules to annotated LLVM IR\n",
          &errs()))
    return 2;
  if (Error E = run()) {
    WithColor::error(errs(), "gestell-mlir") << toString(std::move(E)) << '\n';
    return 2;
  }
  return 0;
}
