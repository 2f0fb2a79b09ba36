// A small compiler from LLVM IR to PTX that reports on its own output. The
// three numbered steps are all that it needs for that.

#include "gestell/Driver/Driver.h"
#include "gestell/Passes/Watcher.h"
#include "gestell/Views/Views.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#ifndef GESTELL_PREFIX
// Gestell's helper programs are then sought beside this one, and on PATH.
#define GESTELL_PREFIX ""
#endif

using namespace llvm;

static const ExitOnError Check("embed: error: ", 2);

static std::unique_ptr<TargetMachine> makeTarget() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  Triple Nvptx("nvptx64-nvidia-cuda");
  std::string Problem;
  const Target *T = TargetRegistry::lookupTarget(Nvptx, Problem);
  if (!T)
    Check(createStringError(Problem));
  return std::unique_ptr<TargetMachine>(
      T->createTargetMachine(Nvptx, "sm_90", "+ptx80", {}, std::nullopt,
                             std::nullopt, CodeGenOptLevel::Aggressive));
}

static std::string compile(Module &M, TargetMachine &TM) {
  gestell::Watcher Watcher;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassInstrumentationCallbacks Callbacks;
  PassBuilder PB(&TM, {}, std::nullopt, &Callbacks);

  // 1. Attach to the PassBuilder, before it builds anything.
  Watcher.attach(PB);
  PB.registerModuleAnalyses(Modules);
  PB.registerCGSCCAnalyses(Components);
  PB.registerFunctionAnalyses(Functions);
  PB.registerLoopAnalyses(Loops);
  PB.crossRegisterProxies(Loops, Functions, Components, Modules);
  PB.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(M, Modules);

  // 2. Emit PTX with the watcher, in place of addPassesToEmitFile.
  std::string Ptx;
  raw_string_ostream OS(Ptx);
  Check(Watcher.emitPtx(M, TM, OS));
  return Ptx;
}

int main(int Count, char **Arguments) {
  if (Count != 2)
    Check(createStringError("give one file of LLVM IR"));
  LLVMContext Context;
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(Arguments[1], Problem, Context);
  if (!M) {
    Problem.print("embed", errs());
    return 2;
  }
  std::unique_ptr<TargetMachine> TM = makeTarget();
  M->setTargetTriple(TM->getTargetTriple());
  M->setDataLayout(TM->createDataLayout());
  std::string Ptx = compile(*M, *TM);

  // 3. Get the report. It is data: print it, save it or act on it.
  gestell::ToolchainOptions Where;
  Where.Prefix = GESTELL_PREFIX;
  gestell::Toolchain Tools(Where);
  gestell::Report Report =
      Check(gestell::analyzeBuffer(Ptx, "module.ptx", {}, Tools));
  gestell::printReport(Report, gestell::ReportFormat::Text, {}, outs());

  for (const gestell::KernelReport &Kernel : Report.Kernels)
    if (any_of(Kernel.Findings, std::mem_fn(&gestell::Finding::isWarning)))
      return 1;
  return 0;
}
