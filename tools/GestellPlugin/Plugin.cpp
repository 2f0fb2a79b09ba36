// The entry point of GestellPlugin.so, for stock opt, llc and clang.

#include "gestell/Config.h"
#include "gestell/Passes/WatchFlags.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Module.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gestell;

namespace {

WatchFlags Flags;

/// The watch of this thread's module. LLVM gives the optimiser's hook and the
/// code generator's no way to share it. The last one is never destroyed: at
/// exit, the context that it points into may be gone.
thread_local Watcher *Current = nullptr;

Watcher &newWatcher() {
  WatchOptions Options = Flags.options();
  // Only opt has a pipeline in which to ask for gestell-annotate.
  Options.AnnotateOutput = !cl::getRegisteredOptions().contains("passes");
  delete Current;
  Current = new Watcher(std::move(Options));
  return *Current;
}

bool generateCode(Module &M, TargetMachine &TM, CodeGenFileType Type,
                  raw_pwrite_stream &OS) {
  // With llc's -stop-after and its kin, the output is not PTX.
  if (!TM.getTargetTriple().isNVPTX() ||
      Type != CodeGenFileType::AssemblyFile ||
      TargetPassConfig::hasLimitedCodeGenPipeline())
    return false;
  // llc -march leaves the module without a triple. It must stay so, since some
  // passes go by it.
  if (!M.getTargetTriple().empty() && !M.getTargetTriple().isNVPTX())
    return false;
  Watcher &W = Current ? *Current : newWatcher();
  if (Error Failed = W.emitPtx(M, TM, OS))
    M.getContext().emitError(toString(std::move(Failed)));
  std::vector<std::string> Missed = W.neverSkipped();
  for (const std::string &Name : Flags.Skip)
    if (is_contained(Missed, Name))
      WithColor::warning(errs(), "gestell")
          << "no optional pass named '" << Name << "' ran; nothing skipped\n";
    else
      WithColor::remark(errs(), "gestell") << "skipped " << Name << '\n';
  return true;
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Gestell", GESTELL_VERSION,
          [](PassBuilder &PB) { newWatcher().attach(PB); }, generateCode};
}
