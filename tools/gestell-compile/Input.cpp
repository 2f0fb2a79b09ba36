// Reads LLVM IR as other compilers emit it, and makes it ready for NVPTX.

#include "Input.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;

namespace gestell {
namespace {

void locateInText(Module &M, StringRef Path, const AsmParserContext &Parsed) {
  SmallString<128> Absolute(Path);
  if (sys::fs::make_absolute(Absolute))
    Absolute = Path;
  DIBuilder Builder(M);
  DIFile *File = Builder.createFile(Absolute, "");
  Builder.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C), File, "",
                            true, "", 0, "", DICompileUnit::NoDebug);
  DISubroutineType *Type =
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({}));
  for (Function &F : M) {
    std::optional<FileLocRange> Whole = Parsed.getFunctionLocation(&F);
    if (F.isDeclaration() || !Whole)
      continue;
    unsigned Line = Whole->Start.Line + 1;
    DISubprogram *Scope = Builder.createFunction(
        File, F.getName(), "", File, Line, Type, Line, DINode::FlagZero,
        DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
    F.setSubprogram(Scope);
    for (Instruction &I : instructions(F)) {
      // An instruction that the reader upgraded follows the one before it.
      if (std::optional<FileLocRange> At = Parsed.getInstructionLocation(&I))
        Line = std::max(Line, At->Start.Line + 1);
      I.setDebugLoc(DILocation::get(M.getContext(), Line, 0, Scope));
    }
  }
  Builder.finalize();
  if (!M.getModuleFlag("Debug Info Version"))
    M.addModuleFlag(Module::Warning, "Debug Info Version",
                    DEBUG_METADATA_VERSION);
}

Error unreadable(StringRef Path, const SMDiagnostic &Problem, bool IsBitcode) {
  std::string Where =
      IsBitcode ? Path.str() : text("{0}:{1}", Path, Problem.getLineNo());
  return failure("{0}: LLVM {1} cannot read this IR: {2}\nThe file is damaged, "
                 "or comes from a newer LLVM; if so, give Gestell its PTX.",
                 Where, LLVM_VERSION_MAJOR, Problem.getMessage());
}

} // namespace

Expected<std::unique_ptr<Module>> readModule(StringRef Path,
                                             LLVMContext &Context) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File =
      MemoryBuffer::getFileOrSTDIN(Path);
  if (!File)
    return failure("cannot read '{0}': {1}", Path, File.getError().message());
  StringRef Bytes = (*File)->getBuffer();
  bool IsBitcode = isBitcode(Bytes.bytes_begin(), Bytes.bytes_end());
  Bytes.consume_front("\xEF\xBB\xBF");

  SMDiagnostic Problem;
  AsmParserContext Parsed;
  std::unique_ptr<Module> M =
      parseIR(MemoryBufferRef(Bytes, Path), Problem, Context, {}, &Parsed);
  if (!M)
    return unreadable(Path, Problem, IsBitcode);
  if (M->getTargetTriple().empty())
    M->setTargetTriple(Triple("nvptx64-nvidia-cuda"));
  if (!M->getTargetTriple().isNVPTX())
    return failure(
        "'{0}' is IR for {1}, not for an NVIDIA GPU; give the device "
        "side of the compile (clang: --cuda-device-only)",
        Path, M->getTargetTriple().str());

  std::string Faults;
  raw_string_ostream OS(Faults);
  if (verifyModule(*M, &OS))
    return failure("'{0}' is not valid LLVM IR: {1}", Path,
                   StringRef(Faults).take_front(500).rtrim());
  if (!IsBitcode && !M->getNamedMetadata("gestell.ledger") &&
      none_of(*M, [](const Function &F) { return F.getSubprogram(); }))
    locateInText(*M, Path, Parsed);
  return std::move(M);
}

Error linkLibdevice(Module &M, StringRef Path) {
  auto Wanted = find_if(M, [](const Function &F) {
    return F.isDeclaration() && F.getName().starts_with("__nv_");
  });
  if (Wanted == M.end())
    return Error::success();
  if (Path.empty())
    return failure("the IR calls {0}, and libdevice was not found; name the "
                   "CUDA toolkit with --cuda-path",
                   Wanted->getName());
  return linkLibrary(M, Path);
}

Error linkLibrary(Module &M, StringRef Path) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> Library =
      getLazyIRFileModule(Path, Problem, M.getContext());
  if (!Library)
    return failure("cannot read '{0}': {1}", Path, Problem.getMessage());
  Library->setTargetTriple(M.getTargetTriple());
  Library->setDataLayout(M.getDataLayout());
  auto Hide = [](Module &Linked, const StringSet<> &Added) {
    internalizeModule(Linked, [&](const GlobalValue &G) {
      return !G.hasName() || !Added.contains(G.getName());
    });
  };
  if (Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded, Hide))
    return failure("cannot link '{0}' into the module", Path);
  return Error::success();
}

StringRef declaredArch(const Module &M) {
  for (const Function &F : M)
    if (StringRef Arch = F.getFnAttribute("target-cpu").getValueAsString();
        Arch.starts_with("sm_"))
      return Arch;
  return "";
}

} // namespace gestell
