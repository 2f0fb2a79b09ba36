// Chooses the passes that the dialects of a module need.

#include "Pipeline.h"
#include "mlir/Dialect/LLVMIR/BasicPtxBuilderInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

namespace gestell {
namespace {

/// What the device code of a module is made of.
struct Census {
  /// The names of operations, and of their dialects.
  llvm::StringSet<> Names;
  bool NeedsExpansion = false;
  bool NeedsInlinePtx = false;
  bool HasDynamicArguments = false;
  /// A launch takes a TMA descriptor from the host.
  bool CapturesDescriptors = false;
  bool HasTarget = false;

  bool has(ArrayRef<StringRef> Wanted) const {
    return llvm::any_of(Wanted, [&](StringRef N) { return Names.contains(N); });
  }
};

} // namespace

/// A bare pointer says nothing of sizes, strides or an offset.
static bool needsDescriptor(Type T) {
  auto Buffer = dyn_cast<MemRefType>(T);
  if (!Buffer)
    return isa<UnrankedMemRefType>(T);
  return !Buffer.hasStaticShape() || !Buffer.getLayout().isIdentity();
}

static void count(Operation *Op, Census &C) {
  C.Names.insert(Op->getName().getStringRef());
  C.Names.insert(Op->getName().getDialectNamespace());
  C.NeedsExpansion |= needsExpansion(Op);
  if (auto Builder = dyn_cast<NVVM::BasicPtxBuilderInterface>(Op))
    C.NeedsInlinePtx |= !Builder.hasIntrinsic();
  if (auto Function = dyn_cast<FunctionOpInterface>(Op))
    C.HasDynamicArguments |=
        llvm::any_of(Function.getArgumentTypes(), needsDescriptor);
}

static Census takeCensus(ModuleOp Module) {
  Census C;
  Module->walk([&](Operation *Op) {
    StringRef Name = Op->getName().getStringRef();
    if (Name != "gpu.module" && Name != "gpu.launch")
      return;
    C.HasTarget |= Op->hasAttr("targets");
    Op->walk([&](Operation *Inner) {
      count(Inner, C);
      // What the body of a launch takes from outside becomes an argument.
      for (Value Operand : Inner->getOperands())
        if (Name == "gpu.launch" &&
            !Op->isAncestor(Operand.getParentRegion()->getParentOp())) {
          C.HasDynamicArguments |= needsDescriptor(Operand.getType());
          C.CapturesDescriptors |=
              Operand.getType().getDialect().getNamespace() == "nvgpu";
        }
    });
  });
  return C;
}

static SmallVector<StringRef> preparations(const Census &C, bool Expand) {
  SmallVector<StringRef> Passes;
  auto Add = [&](bool Needed, StringRef Pass) {
    if (Needed)
      Passes.push_back(Pass);
  };
  bool Transfers = C.has({"vector.transfer_read", "vector.transfer_write"});
  bool Views = C.has({"memref.subview", "memref.expand_shape",
                      "memref.collapse_shape", "memref.reshape"});
  Add(C.has({"linalg"}), "convert-linalg-to-loops");
  Add(C.has({"complex"}), "convert-complex-to-standard");
  Add(C.has({"affine.vector_load", "affine.vector_store"}), "lower-affine");
  Add(Expand, "gestell-expand");
  Add(Transfers && !Expand, "convert-vector-to-scf{full-unroll=1}");
  Add(C.has({"memref.reshape"}), "memref-expand");
  Add(Views, "expand-strided-metadata");
  Add(C.has({"affine.linearize_index", "affine.delinearize_index"}),
      "affine-expand-index-ops");
  Add(Views || Transfers || Expand || C.has({"affine", "linalg"}),
      "lower-affine");
  Add(C.has({"nvgpu"}), "convert-nvgpu-to-nvvm");
  Add(C.has({"nvgpu"}) || C.NeedsInlinePtx, "convert-nvvm-to-llvm");
  return Passes;
}

static std::string pipelineText(const Census &C, ArrayRef<StringRef> Front,
                                StringRef Chip) {
  std::string Text = "builtin.module(";
  // Outlining would make a kernel argument of a type that nothing converts.
  if (C.CapturesDescriptors)
    Text += "convert-nvgpu-to-nvvm,";
  if (C.has({"gpu.launch"}))
    Text += "gpu-launch-sink-index-computations,gpu-kernel-outlining,";
  Text += "gpu.module(";
  for (StringRef Pass : Front)
    Text += Pass.str() + ",";
  Text += "convert-scf-to-cf,convert-gpu-to-nvvm";
  if (!C.HasDynamicArguments)
    Text += "{use-bare-ptr-memref-call-conv=1}";
  Text += ",convert-vector-to-llvm,convert-arith-to-llvm,convert-ub-to-llvm,"
          "reconcile-unrealized-casts,canonicalize,cse),"
          "ensure-debug-info-scope-on-llvm-func"
          "{emission-kind=DebugDirectivesOnly}";
  if (!C.HasTarget)
    Text += ",nvvm-attach-target{chip=" + Chip.str() +
            " features=" + featuresFor(Chip, "+ptx80") + " O=3}";
  return Text + ")";
}

std::vector<std::string> defaultPipelines(ModuleOp Module, StringRef Chip) {
  Census C = takeCensus(Module);
  std::vector<std::string> Texts;
  // An operation that has no intrinsic looks lowered until it is translated.
  if (!C.NeedsInlinePtx)
    Texts.push_back(pipelineText(C, {}, Chip));
  Texts.push_back(pipelineText(C, preparations(C, false), Chip));
  if (C.NeedsExpansion)
    Texts.push_back(pipelineText(C, preparations(C, true), Chip));
  Texts.erase(llvm::unique(Texts), Texts.end());
  return Texts;
}

/// From the release notes of the PTX ISA.
static unsigned firstPtxVersion(StringRef Chip) {
  Chip.consume_front("sm_");
  unsigned First = llvm::StringSwitch<unsigned>(Chip)
                       .Case("75", 63)
                       .Case("80", 70)
                       .Case("86", 71)
                       .Case("87", 74)
                       .Cases({"89", "90"}, 78)
                       .Case("90a", 80)
                       .StartsWith("100", 86)
                       .StartsWith("101", 86)
                       .StartsWith("120", 87)
                       .StartsWith("103", 88)
                       .StartsWith("121", 88)
                       .StartsWith("110", 90)
                       .Case("88", 90)
                       .Default(0);
  return Chip.ends_with("f") ? std::max(First, 88U) : First;
}

std::string featuresFor(StringRef Chip, StringRef Features) {
  std::vector<std::string> Kept;
  for (StringRef Feature : llvm::split(Features, ',')) {
    StringRef Digits = Feature;
    unsigned Version = 0;
    if (Digits.consume_front("+ptx") && !Digits.getAsInteger(10, Version))
      Kept.push_back(text("+ptx{0}", std::max(Version, firstPtxVersion(Chip))));
    else
      Kept.push_back(Feature.str());
  }
  return llvm::join(Kept, ",");
}

} // namespace gestell
