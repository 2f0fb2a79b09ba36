// Before LLVM 22, -opt-bisect-limit prints "LICMPass" for licm, and "Machine
// code sinking" for machine-sink.

#include "PassNames.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/InitializePasses.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace gestell {
namespace {

struct TitleCollector : PassRegistrationListener {
  void passEnumerate(const PassInfo *Info) override {
    Names[Info->getPassName().lower()] = Info->getPassArgument();
  }
  /// Those that are registered under another title than they print.
  StringMap<StringRef> Names = {
      {"speculatively execute instructions", "speculative-execution"},
      {"sroa", "sroa"},
      {"codegen prepare", "codegenprepare"},
      {"gpu load and store vectorizer", "load-store-vectorizer"},
      {"convert address space of alloca'ed memory to local",
       "nvptx-lower-alloca"},
      {"nvptx optimize redundant cvta.to.local instruction", "nvptx-peephole"}};
};

} // namespace

Error printPassNames(StringRef Path, raw_ostream &OS) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  PassRegistry &Registry = *PassRegistry::getPassRegistry();
  initializeCodeGen(Registry);
  initializeScalarOpts(Registry);
  initializeVectorization(Registry);
  initializeTransformUtils(Registry);
  TitleCollector Titles;
  Titles.enumeratePasses();
  PassInstrumentationCallbacks Classes;
  PassBuilder Filler(nullptr, {}, std::nullopt, &Classes);
  for (StringRef Line : split((*File)->getBuffer().rtrim(), '\n')) {
    StringRef Name = Classes.getPassNameForClassName(Line);
    if (Name.empty())
      Name = Titles.Names.lookup(Line.lower());
    OS << (Name.empty() ? Line : Name) << '\n';
  }
  return Error::success();
}

} // namespace gestell
