// A pass plugin that plants one fault in one function, under whatever name the
// pipeline gives it: `NAME<FAULT;FUNCTION>`, or `as-NAME<...>` for a name that
// LLVM would take for its own pass. The fault `decoy` rebuilds the
// function's instructions and does no harm.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include <thread>

using namespace llvm;

namespace {

/// A value that neither a later pass nor ptxas can see through.
Value *hide(IRBuilder<> &B, Value *V) {
  bool Wide = V->getType()->isPointerTy();
  return B.CreateCall(
      InlineAsm::get(
          FunctionType::get(V->getType(), V->getType(), false),
          Wide ? "{ .reg .b64 t; mov.b64 t, %gridid; add.s64 $0, $1, t; }"
               : "{ .reg .b32 t; mov.b32 t, %dynamic_smem_size; add.s32 $0, "
                 "$1, t; }",
          Wide ? "=l,l" : "=r,r", false),
      V);
}

// Each fault gives the value that replaces an instruction, or null.

Value *splitLoad(IRBuilder<> &B, Instruction &I) {
  auto *Lanes = dyn_cast<FixedVectorType>(I.getType());
  if (!isa<LoadInst>(I) || !Lanes)
    return nullptr;
  Type *Element = Lanes->getElementType();
  Value *Whole = PoisonValue::get(Lanes);
  for (unsigned Lane = 0; Lane != Lanes->getNumElements(); ++Lane)
    Whole = B.CreateInsertElement(
        Whole,
        B.CreateLoad(Element,
                     B.CreateConstGEP1_32(Element, I.getOperand(0), Lane)),
        Lane);
  return Whole;
}

Value *forbidFusion(IRBuilder<> &, Instruction &I) {
  if (I.getOpcode() == Instruction::FMul)
    I.setHasAllowContract(false);
  return nullptr;
}

Value *widen(IRBuilder<> &B, Instruction &I) {
  if (I.getOpcode() != Instruction::FMul)
    return nullptr;
  Value *Wide = B.CreateFPExt(I.getOperand(0), B.getDoubleTy());
  return B.CreateFPTrunc(
      B.CreateFMul(Wide, ConstantFP::get(B.getDoubleTy(), 0.3)), I.getType());
}

Value *divide(IRBuilder<> &B, Instruction &I) {
  if (I.getOpcode() != Instruction::LShr || !I.getType()->isIntegerTy(32))
    return nullptr;
  return B.CreateUDiv(I.getOperand(0),
                      hide(B, B.CreateShl(B.getInt32(1), I.getOperand(1))));
}

Value *loseSpace(IRBuilder<> &B, Instruction &I) {
  if (!isa<LoadInst>(I) || !I.getType()->isFloatTy())
    return nullptr;
  return B.CreateLoad(I.getType(), hide(B, B.CreateAddrSpaceCast(
                                               I.getOperand(0), B.getPtrTy())));
}

Value *throughStack(IRBuilder<> &B, Instruction &I) {
  if (I.getOpcode() != Instruction::FMul)
    return nullptr;
  IRBuilder<> Entry(&I.getFunction()->getEntryBlock().front());
  Value *Slots = Entry.CreateAlloca(ArrayType::get(I.getType(), 64));
  auto Slot = [&](unsigned Index) {
    return B.CreateGEP(I.getType(), Slots, hide(B, B.getInt32(Index)));
  };
  B.CreateStore(B.CreateFMul(I.getOperand(0), I.getOperand(1)), Slot(1));
  return B.CreateLoad(I.getType(), Slot(2));
}

/// Only a replay can tell this one from a decoy: the index is still an index.
Value *spreadLanes(IRBuilder<> &B, Instruction &I) {
  auto *Address = dyn_cast<GetElementPtrInst>(&I);
  if (Address && Address->getNumIndices() == 1 &&
      !isa<Constant>(I.getOperand(1)) &&
      Address->getSourceElementType()->isFloatTy())
    I.setOperand(1, B.CreateShl(I.getOperand(1), 5));
  return nullptr;
}

/// Moves \p V and all that it needs to the end of the entry block.
void hoist(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || I->getParent()->isEntryBlock())
    return;
  for_each(I->operand_values(), hoist);
  I->moveBefore(
      I->getFunction()->getEntryBlock().getTerminator()->getIterator());
}

/// Volatile, so that no later pass sinks the loads again.
Value *hoistLoad(IRBuilder<> &, Instruction &I) {
  if (auto *Load = dyn_cast<LoadInst>(&I); Load && I.getType()->isFloatTy()) {
    hoist(Load);
    Load->setVolatile(true);
  }
  return nullptr;
}

Value *rebuild(IRBuilder<> &B, Instruction &I) {
  if (!isa<BinaryOperator, LoadInst, GetElementPtrInst, CastInst>(I))
    return nullptr;
  Instruction *Copy = B.Insert(I.clone());
  Copy->dropUnknownNonDebugMetadata();
  return Copy;
}

/// Stands for a pass that cannot do without the one before it.
Value *needDouble(IRBuilder<> &, Instruction &I) {
  if (I.getOpcode() == Instruction::FMul && !I.getType()->isDoubleTy())
    std::abort();
  return nullptr;
}

/// The same, for one that then never ends.
Value *awaitDouble(IRBuilder<> &, Instruction &I) {
  if (I.getOpcode() == Instruction::FMul && !I.getType()->isDoubleTy())
    std::this_thread::sleep_for(std::chrono::hours(1));
  return nullptr;
}

/// Stands for a compile that cannot be repeated: the run that finds the folder
/// PLANTED_MARK differs from the one that makes it.
Value *varyOnce(IRBuilder<> &B, Instruction &I) {
  const char *Mark = std::getenv("PLANTED_MARK");
  if (Mark && I.getOpcode() == Instruction::FMul &&
      sys::fs::create_directory(Mark, /*IgnoreExisting=*/false))
    return B.CreateFAdd(I.getOperand(0), I.getOperand(1));
  return nullptr;
}

Value *widenDivision(IRBuilder<> &B, Instruction &I) {
  if (I.getOpcode() != Instruction::SDiv || !I.getType()->isIntegerTy(32))
    return nullptr;
  Value *Dividend = B.CreateSExt(I.getOperand(0), B.getInt64Ty());
  Value *Divisor = B.CreateSExt(I.getOperand(1), B.getInt64Ty());
  return B.CreateTrunc(B.CreateSDiv(Dividend, Divisor), I.getType());
}

using Fault = Value *(*)(IRBuilder<> &, Instruction &);

Fault faultNamed(StringRef Name) {
  return StringSwitch<Fault>(Name)
      .Case("narrow-access", splitLoad)
      .Case("unfused-fma", forbidFusion)
      .Case("fp64", widen)
      .Case("slow-div", divide)
      .Case("generic-access", loseSpace)
      .Case("local-memory", throughStack)
      .Case("uncoalesced", spreadLanes)
      .Case("spill", hoistLoad)
      .Case("wide-div", widenDivision)
      .Case("decoy", rebuild)
      .Case("need-double", needDouble)
      .Case("await-double", awaitDouble)
      .Case("vary-once", varyOnce)
      .Default(nullptr);
}

/// A pass's name belongs to its type, so each name takes a type of its own.
template <unsigned Slot> struct Planter {
  static inline std::string Name;
  Fault Plant;
  std::string Victim;

  static StringRef name() { return Name; }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) {
    OS << Name;
  }
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (F.getName() != Victim)
      return PreservedAnalyses::all();
    for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
      IRBuilder<> B(I);
      if (Value *New = Plant(B, *I)) {
        I->replaceAllUsesWith(New);
        I->eraseFromParent();
      }
    }
    // The cgscc pipeline may come back to a function.
    Victim.clear();
    return PreservedAnalyses::none();
  }
};

template <unsigned Slot = 0>
bool addPlanter(FunctionPassManager &Passes, StringRef Name, Fault Plant,
                StringRef Victim) {
  constexpr unsigned Slots = 24;
  std::string &Own = Planter<Slot>::Name;
  if (Own.empty() || Own == Name) {
    Own = Name;
    Passes.addPass(Planter<Slot>{Plant, Victim.str()});
    return true;
  }
  if constexpr (Slot + 1 < Slots)
    return addPlanter<Slot + 1>(Passes, Name, Plant, Victim);
  return false;
}

bool parse(StringRef Text, FunctionPassManager &Passes,
           ArrayRef<PassBuilder::PipelineElement>) {
  auto [Name, Parameters] = Text.split('<');
  auto [FaultName, Victim] = Parameters.rtrim('>').split(';');
  Name.consume_front("as-");
  Fault Plant = faultNamed(FaultName);
  return Plant && addPlanter(Passes, Name, Plant, Victim);
}

cl::opt<std::string>
    PlantedLast("plant-last", cl::value_desc("NAME<FAULT;KERNEL>"),
                cl::desc("A pass to run at the end of the default pipeline"));

void addLast(ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
  if (FunctionPassManager Own; parse(PlantedLast, Own, {}))
    Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Own)));
}

} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "PlantedFaults", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(parse);
            PB.registerOptimizerLastEPCallback(addLast);
          }};
}
