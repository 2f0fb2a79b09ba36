// Writes LLVM's objects into a ledger: locations, shapes and steps, each once.

#include "LedgerWriter.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gestell {
namespace {

uint64_t pack(uint32_t High, uint32_t Low) {
  return uint64_t(High) << 32 | Low;
}

bool isAddition(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  return I && (I->getOpcode() == Instruction::FAdd ||
               I->getOpcode() == Instruction::FSub);
}

const Instruction *asProduct(const Value *V) {
  if (const auto *Negation = dyn_cast<UnaryOperator>(V))
    V = Negation->getOperand(0);
  const auto *I = dyn_cast<Instruction>(V);
  return I && I->getOpcode() == Instruction::FMul ? I : nullptr;
}

Fusion fusionWith(const Instruction &Add, const Value *Operand) {
  if (const Instruction *Product = asProduct(Operand)) {
    if (!Product->hasAllowContract() || !Add.hasAllowContract())
      return Fusion::Forbidden;
    if (Product->getParent() != Add.getParent())
      return Fusion::OtherBlock;
    constexpr unsigned Looked = 8;
    unsigned Tracked = 0;
    for (const User *U : Product->users()) {
      if (!isAddition(U) && !isa<UnaryOperator>(U))
        return Fusion::Shared;
      if (++Tracked == Looked)
        break;
    }
    return Fusion::Adjacent;
  }
  if (!isa<PHINode, SelectInst, ExtractElementInst, ShuffleVectorInst>(Operand))
    return Fusion::NoProduct;
  const auto *Between = cast<Instruction>(Operand);
  if (none_of(Between->operand_values(), asProduct))
    return Fusion::NoProduct;
  return isa<PHINode, SelectInst>(Between) ? Fusion::Merged : Fusion::Packed;
}

uint32_t bytesOf(Type *T, const Instruction &I) {
  TypeSize Size = I.getDataLayout().getTypeStoreSize(T);
  return Size.isFixed() && isUInt<32>(Size.getFixedValue())
             ? Size.getFixedValue()
             : 0;
}

uint32_t alignOf(MaybeAlign A) {
  return std::min<uint64_t>(A.valueOrOne().value(), 1U << 30);
}

/// Fills in what \p I does to memory, and gives the type that describes it.
Type *describeMemory(const Instruction &I, Shape &S) {
  if (const Value *Pointer = accessedPointer(I))
    S.Space = Pointer->getType()->getPointerAddressSpace();
  S.Volatile = I.isVolatile();
  if (isa<LoadInst, StoreInst>(I)) {
    S.Align = alignOf(getLoadStoreAlignment(&I));
    S.Bytes = bytesOf(getLoadStoreType(&I), I);
    return getLoadStoreType(&I);
  }
  if (const auto *Object = dyn_cast<AllocaInst>(&I)) {
    S.Align = alignOf(Object->getAlign());
    if (!Object->isArrayAllocation())
      S.Bytes = bytesOf(Object->getAllocatedType(), I);
    return Object->getAllocatedType();
  }
  if (const auto *Masked = dyn_cast<IntrinsicInst>(&I);
      Masked && Masked->getIntrinsicID() == Intrinsic::masked_load)
    S.Align = alignOf(Masked->getParamAlign(0));
  if (const auto *Bulk = dyn_cast<MemIntrinsic>(&I)) {
    S.Align = alignOf(Bulk->getDestAlign());
    if (const auto *Copy = dyn_cast<MemTransferInst>(Bulk))
      S.Align = std::min(S.Align, alignOf(Copy->getSourceAlign()));
    if (const auto *Length = dyn_cast<ConstantInt>(Bulk->getLength()))
      S.Bytes = Length->getLimitedValue(UINT32_MAX);
  }
  return I.getType();
}

} // namespace

const Value *accessedPointer(const Instruction &I) {
  if (const Value *Pointer = getLoadStorePointerOperand(&I))
    return Pointer;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return I.getOperand(0);
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !(isa<IntrinsicInst>(Call) || Call->isInlineAsm()) ||
      Call->isLifetimeStartOrEnd() || Call->doesNotAccessMemory())
    return nullptr;
  for (const Value *Argument : Call->args())
    if (Argument->getType()->isPointerTy())
      return Argument;
  return nullptr;
}

const Value *divisorOf(const Instruction &I) {
  return I.isIntDivRem() || I.isFPDivRem() ? I.getOperand(1) : nullptr;
}

Fusion fusionOf(const Instruction &I) {
  if (!isAddition(&I)) {
    const auto *Call = dyn_cast<IntrinsicInst>(&I);
    return Call && Call->getIntrinsicID() == Intrinsic::vector_reduce_fadd &&
                   asProduct(Call->getArgOperand(1))
               ? Fusion::Packed
               : Fusion::NoProduct;
  }
  Fusion Left = fusionWith(I, I.getOperand(0));
  Fusion Right = fusionWith(I, I.getOperand(1));
  return Left == Fusion::NoProduct || Right == Fusion::NoProduct
             ? std::max(Left, Right)
             : std::min(Left, Right);
}

StepId LedgerWriter::step() {
  if (!CurrentId) {
    CurrentId = Log.Steps.size();
    Log.Steps.push_back({Log.intern(CurrentPass), CurrentPhase, CurrentRun});
  }
  return CurrentId;
}

void LedgerWriter::noteRun(StringId Pass) {
  if (!Log.PassesRun.empty() && PassesNoted.insert(Pass).second &&
      !is_contained(Log.PassesRun, Pass))
    Log.PassesRun.push_back(Pass);
}

StringId LedgerWriter::file(const DIFile *File) {
  if (!File)
    return 0;
  auto [It, IsNew] = Names.try_emplace(File);
  if (IsNew) {
    SmallString<128> Path;
    if (sys::path::is_relative(File->getFilename()))
      Path = File->getDirectory();
    sys::path::append(Path, File->getFilename());
    sys::path::remove_dots(Path);
    It->second = Log.intern(Path);
  }
  return It->second;
}

StringId LedgerWriter::name(const DISubprogram *Function) {
  auto [It, IsNew] = Names.try_emplace(Function);
  if (IsNew && Function)
    It->second = Log.intern(Function->getName());
  return It->second;
}

PlaceId LedgerWriter::frame(const DILocation &Location) {
  if (PlaceId Known = PlaceOf.lookup(&Location))
    return Known;
  const DILocation *Caller = Location.getInlinedAt();
  const DISubprogram *Function = Location.getScope()->getSubprogram();
  Log.Places.push_back({file(Location.getFile()), name(Function),
                        Location.getLine(), Location.getColumn(),
                        Caller ? frame(*Caller) : 0});
  return PlaceOf[&Location] = Log.Places.size() - 1;
}

PlaceId LedgerWriter::place(const DiagnosticLocation &Location) {
  SmallString<128> Path(Location.getAbsolutePath());
  sys::path::remove_dots(Path);
  Place P{Log.intern(Path), 0, Location.getLine(), Location.getColumn()};
  auto [It, IsNew] =
      RemarkPlaces.try_emplace({P.File, P.Line, P.Column}, Log.Places.size());
  if (IsNew)
    Log.Places.push_back(P);
  return It->second;
}

PlaceId LedgerWriter::place(const DILocation *Location) {
  return Location && Location->getLine() ? frame(*Location) : 0;
}

uint64_t LedgerWriter::sourcePosition(const DILocation *Location) {
  return Location ? pack(file(Location->getFile()), Location->getLine()) : 0;
}

StringId LedgerWriter::typeName(Type *T) {
  auto [It, IsNew] = Names.try_emplace(T);
  if (IsNew) {
    std::string Name;
    raw_string_ostream OS(Name);
    T->print(OS, /*IsForDebug=*/false, /*NoDetails=*/true);
    It->second = Log.intern(Name);
  }
  return It->second;
}

ShapeId LedgerWriter::shape(const Shape &S) {
  uint32_t Small = S.Space | unsigned(S.Product) << 8 |
                   unsigned(S.Volatile) << 16 | unsigned(S.Approximate) << 17 |
                   unsigned(S.ConstantDivisor) << 18;
  auto [It, IsNew] = Shapes.try_emplace(
      {pack(S.Opcode, S.Type), pack(S.Bytes, S.Align), Small},
      Log.Shapes.size());
  if (IsNew)
    Log.Shapes.push_back(S);
  return It->second;
}

ShapeId LedgerWriter::shape(const Instruction &I, Fusion Product) {
  Shape S;
  StringRef Opcode = I.getOpcodeName();
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    Opcode = Intrinsic::getBaseName(Call->getIntrinsicID());
  else if (const auto *Call = dyn_cast<CallInst>(&I);
           Call && Call->isInlineAsm())
    Opcode = "asm";
  // Each of these names is a constant, so its address stands for it.
  auto [It, IsNew] = Names.try_emplace(Opcode.data());
  if (IsNew)
    It->second = Log.intern(Opcode);
  S.Opcode = It->second;
  S.Type = typeName(describeMemory(I, S));
  S.Product = Product;
  S.Approximate = isa<FPMathOperator>(I) && I.hasApproxFunc();
  S.ConstantDivisor = isa_and_nonnull<Constant>(divisorOf(I));
  return shape(S);
}

} // namespace gestell
