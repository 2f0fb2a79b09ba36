// Carries the history of MLIR operations over to LLVM instructions.

#include "Translation.h"
#include "Operations.h"
#include "gestell/Provenance/LedgerText.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Target/LLVMIR/LLVMTranslationInterface.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;

namespace gestell {

static void setNode(llvm::Instruction &I, NodeId N) {
  llvm::LLVMContext &Context = I.getContext();
  auto *Id = llvm::ConstantInt::get(llvm::Type::getInt32Ty(Context), N);
  I.setMetadata("gestell.id",
                llvm::MDNode::get(Context, llvm::ConstantAsMetadata::get(Id)));
}

static NodeId getNode(const llvm::Value *V) {
  const auto *I = dyn_cast<llvm::Instruction>(V);
  const llvm::MDNode *Id = I ? I->getMetadata("gestell.id") : nullptr;
  if (!Id)
    return 0;
  return llvm::mdconst::extract<llvm::ConstantInt>(Id->getOperand(0))
      ->getZExtValue();
}

namespace {

/// The translation shows a dialect the instructions that it made of each
/// operation with one of that dialect's attributes.
struct TranslationHook : LLVMTranslationDialectInterface {
  using LLVMTranslationDialectInterface::LLVMTranslationDialectInterface;

  LogicalResult amendOperation(Operation *,
                               ArrayRef<llvm::Instruction *> Instructions,
                               NamedAttribute Attribute,
                               LLVM::ModuleTranslation &) const override {
    if (Attribute.getName() == MlirNodeAttribute)
      for (llvm::Instruction *I : Instructions)
        setNode(*I, cast<IntegerAttr>(Attribute.getValue()).getInt());
    return success();
  }
};

struct GestellDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(GestellDialect)

  explicit GestellDialect(MLIRContext *Context)
      : Dialect(getDialectNamespace(), Context, TypeID::get<GestellDialect>()) {
    addInterfaces<TranslationHook>();
  }
  static StringRef getDialectNamespace() { return "gestell"; }
};

} // namespace

void registerTranslationHook(DialectRegistry &Registry) {
  Registry.insert<GestellDialect>();
}

/// A block argument is no operation, so a phi takes after a value that it
/// merges, or else after the branch that brings one.
static NodeId originOf(const llvm::PHINode &Phi) {
  for (const llvm::Value *Incoming : Phi.incoming_values())
    if (NodeId N = getNode(Incoming))
      return N;
  return Phi.getNumIncomingValues()
             ? getNode(Phi.getIncomingBlock(0)->getTerminator())
             : 0;
}

static void markPhis(llvm::Module &M) {
  for (llvm::Function &F : M)
    for (llvm::BasicBlock &B : F)
      for (llvm::PHINode &Phi : B.phis())
        if (NodeId N = originOf(Phi))
          setNode(Phi, N);
}

static std::unique_ptr<llvm::Module> translateOne(Operation *Module,
                                                  const MlirWatcher &Watcher,
                                                  llvm::LLVMContext &Context) {
  Builder B(Module->getContext());
  forEachWatched(Module, [&](Operation *Op) {
    if (NodeId N = Watcher.node(Op); N && Op->getNumRegions() == 0)
      Op->setDiscardableAttr(MlirNodeAttribute, B.getI64IntegerAttr(N));
  });
  return translateModuleToLLVMIR(Module, Context);
}

static void renameClashes(llvm::Module &M, StringRef Prefix,
                          const llvm::Module &Earlier) {
  for (llvm::GlobalValue &Symbol : M.global_values()) {
    if (Symbol.isDeclaration())
      continue;
    while (Earlier.getNamedValue(Symbol.getName()))
      Symbol.setName((Prefix + "_" + Symbol.getName()).str());
  }
}

/// As MLIR's serializer links the `link` files of a target.
static Error linkLibrary(llvm::Module &M, StringRef Path) {
  llvm::SMDiagnostic Problem;
  std::unique_ptr<llvm::Module> Library =
      llvm::parseIRFile(Path, Problem, M.getContext());
  if (!Library)
    return failure("cannot read '{0}', which the target attribute links: {1}",
                   Path, Problem.getMessage());
  auto Hide = [](llvm::Module &Linked, const llvm::StringSet<> &Names) {
    llvm::internalizeModule(Linked, [&](const llvm::GlobalValue &Symbol) {
      return !Names.contains(Symbol.getName());
    });
  };
  if (llvm::Linker::linkModules(M, std::move(Library),
                                llvm::Linker::LinkOnlyNeeded, Hide))
    return failure("cannot link '{0}', which the target attribute names", Path);
  return Error::success();
}

/// The kernels that \p Module became in \p M, and the block that each states.
static SmallVector<std::pair<const llvm::Function *, ArrayRef<int32_t>>>
knownBlocks(Operation *Module, const llvm::Module &M) {
  SmallVector<std::pair<const llvm::Function *, ArrayRef<int32_t>>> Blocks;
  for (Operation &Op : Module->getRegion(0).getOps()) {
    auto Block = Op.getAttrOfType<DenseI32ArrayAttr>("gpu.known_block_size");
    if (!Block || Block.size() != 3)
      continue;
    if (auto *Kernel = M.getFunction(SymbolTable::getSymbolName(&Op)))
      Blocks.emplace_back(Kernel, Block.asArrayRef());
  }
  return Blocks;
}

Error translateModules(ArrayRef<Operation *> Modules,
                       ArrayRef<std::string> Libraries, MlirWatcher &Watcher,
                       LoweredMlir &Result) {
  Modules.front()->getContext()->loadDialect<GestellDialect>();
  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> All;
  for (Operation *Module : Modules) {
    std::unique_ptr<llvm::Module> One = translateOne(Module, Watcher, Context);
    if (!One)
      return failure("the lowered module does not translate to LLVM IR");
    auto Blocks = knownBlocks(Module, *One);
    if (All)
      renameClashes(*One, SymbolTable::getSymbolName(Module).getValue(), *All);
    for (auto [Kernel, Block] : Blocks)
      llvm::copy(Block, Result.Blocks[Kernel->getName().str()].begin());
    markPhis(*One);
    if (!All)
      All = std::move(One);
    else if (llvm::Linker::linkModules(*All, std::move(One)))
      return failure(
          "the GPU modules do not link; give each a file of its own");
  }
  for (const std::string &Library : Libraries)
    if (Error E = linkLibrary(*All, Library))
      return E;

  All->setTargetTriple(llvm::Triple("nvptx64-nvidia-cuda"));
  All->setDataLayout(All->getTargetTriple().computeDataLayout());
  std::string &Text = Result.IR;
  llvm::raw_string_ostream OS(Text);
  // This step tells the next reader that the ids are those of operations.
  Ledger &Log = Watcher.ledger();
  Log.Steps.push_back({Log.intern("mlir-to-llvmir"), Phase::Mlir});
  writeLedger(Log, OS);
  All->getOrInsertNamedMetadata("gestell.ledger")
      ->addOperand(
          llvm::MDNode::get(Context, llvm::MDString::get(Context, Text)));
  Text.clear();
  All->print(OS, nullptr, /*ShouldPreserveUseListOrder=*/true);
  return Error::success();
}

} // namespace gestell
