// What the watcher reads off an operation. It goes by names and builtin types,
// so that the plugin loads into a program that has any set of dialects.

#include "Operations.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

namespace gestell {

void forEachWatched(Operation *Root, function_ref<void(Operation *)> Visit) {
  Root->walk<WalkOrder::PreOrder>([&](Operation *Op) {
    if (!Op->hasTrait<OpTrait::ConstantLike>())
      Visit(Op);
  });
}

bool isLoop(Operation *Op) { return isa<LoopLikeOpInterface>(Op); }

StringRef functionName(Operation *Op) {
  for (; Op; Op = Op->getParentOp())
    if (auto Function = dyn_cast<FunctionOpInterface>(Op))
      return Function.getName();
  return {};
}

template <typename T> static std::string printed(T Thing) {
  std::string Text;
  llvm::raw_string_ostream(Text) << Thing;
  return Text;
}

static uint32_t sizeInBytes(Type T) {
  uint64_t Lanes = 1;
  if (auto Vector = dyn_cast<VectorType>(T)) {
    Lanes = Vector.getNumElements();
    T = Vector.getElementType();
  }
  // Indices and pointers have 64 bits.
  uint64_t Bits = T.isIntOrFloat() ? T.getIntOrFloatBitWidth() : 0;
  if (T.isIndex() || StringRef(printed(T)).starts_with("!llvm.ptr"))
    Bits = 64;
  return llvm::divideCeil(Lanes * Bits, 8);
}

/// The NVPTX address space that \p T points into, if it points at all.
static std::optional<uint8_t> addressSpace(Type T) {
  if (auto Buffer = dyn_cast<BaseMemRefType>(T)) {
    Attribute Space = Buffer.getMemorySpace();
    if (auto Number = dyn_cast_if_present<IntegerAttr>(Space))
      return Number.getValue().getLimitedValue(UINT8_MAX);
    return llvm::StringSwitch<uint8_t>(Space ? printed(Space) : "")
        .EndsWith("<global>", 1)
        .EndsWith("<workgroup>", 3)
        .EndsWith("<shared>", 3)
        .Default(0);
  }
  std::string Text = printed(T);
  StringRef Rest = Text;
  if (!Rest.consume_front("!llvm.ptr"))
    return std::nullopt;
  uint8_t Space = 0;
  return Rest.trim("<>").getAsInteger(10, Space) ? 0 : Space;
}

static bool isStoreName(StringRef Name) {
  return Name.ends_with("store") || Name == "vector.transfer_write";
}

static bool isLoadName(StringRef Name) {
  return Name.ends_with("load") || Name == "vector.transfer_read";
}

/// The type of the value that \p Op makes or stores.
static Type valueType(Operation *Op) {
  StringRef Name = Op->getName().getStringRef();
  if (isStoreName(Name) && Op->getNumOperands() > 0) {
    bool BufferFirst = isa<BaseMemRefType>(Op->getOperand(0).getType());
    return Op->getOperand(BufferFirst ? Op->getNumOperands() - 1 : 0).getType();
  }
  return Op->getNumResults() > 0 ? Op->getResult(0).getType() : Type();
}

static void describeAccess(Operation *Op, Type Accessed, Shape &S) {
  S.Bytes = sizeInBytes(Accessed);
  if (auto Align = Op->getAttrOfType<IntegerAttr>("alignment"))
    S.Align = Align.getValue().getLimitedValue(UINT32_MAX);
  S.Volatile = Op->hasAttr("volatile_");
  // From the back: a stored pointer comes before the address.
  for (Value Operand : llvm::reverse(Op->getOperands()))
    if (std::optional<uint8_t> Space = addressSpace(Operand.getType())) {
      S.Space = *Space;
      return;
    }
}

static bool isNamed(Operation *Op, ArrayRef<StringRef> Names) {
  return Op && llvm::is_contained(Names, Op->getName().getStringRef());
}

static bool isFloatAddition(Operation *Op) {
  return isNamed(Op, {"arith.addf", "arith.subf", "llvm.fadd", "llvm.fsub"});
}

static bool mayContract(Operation *Op) {
  Attribute Flags = Op->getAttr("fastmath");
  if (!Flags)
    Flags = Op->getAttr("fastmathFlags");
  std::string Text = Flags ? printed(Flags) : "";
  return StringRef(Text).contains("contract") ||
         StringRef(Text).ends_with("<fast>");
}

static Fusion fusionWith(Operation *Add, Operation *Product) {
  if (!mayContract(Add) || !mayContract(Product))
    return Fusion::Forbidden;
  if (Add->getBlock() != Product->getBlock())
    return Fusion::OtherBlock;
  return llvm::all_of(Product->getUsers(), isFloatAddition) ? Fusion::Adjacent
                                                            : Fusion::Shared;
}

static Fusion bestFusion(Operation *Add) {
  Fusion Best = Fusion::NoProduct;
  for (Value Operand : Add->getOperands()) {
    Operation *Product = Operand.getDefiningOp();
    if (!isNamed(Product, {"arith.mulf", "llvm.fmul"}))
      continue;
    Fusion Here = fusionWith(Add, Product);
    Best = Best == Fusion::NoProduct ? Here : std::min(Best, Here);
  }
  return Best;
}

Shape describeOperation(Operation *Op, Ledger &L) {
  Shape S;
  StringRef Name = Op->getName().getStringRef();
  S.Opcode = L.intern(Name);
  Type T = valueType(Op);
  if (!T)
    return S;
  S.Type = L.intern(printed(T));
  if (isLoadName(Name) || isStoreName(Name))
    describeAccess(Op, T, S);
  else if (isFloatAddition(Op))
    S.Product = bestFusion(Op);
  return S;
}

std::string operationText(Operation *Op) {
  // MLIR's printer numbers every value of the function each time it is called,
  // and the numbers would differ from step to step.
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  OS << Op->getName();
  DictionaryAttr Attributes = Op->getAttrDictionary();
  if (!Attributes.empty() && Op->getNumRegions() == 0)
    OS << ' ' << Attributes;
  OS << " : (";
  llvm::interleaveComma(Op->getOperandTypes(), OS);
  OS << ") -> (";
  llvm::interleaveComma(Op->getResultTypes(), OS);
  OS << ')';
  return Text;
}

} // namespace gestell
