// The entry point of GestellPlugin.so, for stock opt, llc and clang.

#include "gestell/Config.h"
#include "gestell/Passes/WatchFlags.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/WithColor.h"
#include <dlfcn.h>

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
  if (!M.getTargetTriple().isNVPTX() || Type != CodeGenFileType::AssemblyFile)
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

/// The major version of the LLVM in this process, if it says.
std::optional<unsigned> hostVersion() {
  auto *Ask = reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(
      dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  if (!Ask)
    return std::nullopt;
  unsigned Major = 0, Minor = 0, Patch = 0;
  Ask(&Major, &Minor, &Patch);
  return Major;
}

/// Runs before any of the plugin's code can meet a foreign LLVM's objects.
[[gnu::constructor(101)]] void refuseOtherVersions() {
  std::optional<unsigned> Host = hostVersion();
  if (!Host || *Host == LLVM_VERSION_MAJOR)
    return;
  fprintf(stderr,
          "gestell: error: GestellPlugin.so was built for LLVM %d, and this "
          "program runs LLVM %u; use LLVM %d's tools, or build Gestell with "
          "-DLLVM_DIR set to this LLVM\n",
          LLVM_VERSION_MAJOR, *Host, LLVM_VERSION_MAJOR);
  _Exit(1);
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Gestell", GESTELL_VERSION,
          [](PassBuilder &PB) { newWatcher().attach(PB); }, generateCode};
}
