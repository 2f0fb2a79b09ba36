// gestell-expand: MLIR's own patterns for what its passes cannot lower on the
// way to NVVM. No pass turns gpu.subgroup_reduce into shuffles, and
// convert-vector-to-llvm fails on a buffer in #gpu.address_space<workgroup>.

#include "Pipeline.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace gestell {

static FrozenRewritePatternSet expansions(MLIRContext *Context) {
  constexpr unsigned WarpSize = 32;
  RewritePatternSet Patterns(Context);
  populateGpuBreakDownSubgroupReducePatterns(Patterns);
  populateGpuLowerSubgroupReduceToShufflePatterns(Patterns, WarpSize);
  populateGpuLowerClusteredSubgroupReduceToShufflePatterns(Patterns, WarpSize);
  populateGpuSubgroupIdPatterns(Patterns);
  populateGpuShufflePatterns(Patterns);

  using namespace vector;
  populateVectorMultiReductionLoweringPatterns(
      Patterns, VectorMultiReductionLowering::InnerReduction);
  populateVectorContractLoweringPatterns(Patterns, VectorContractLowering::Dot);
  populateVectorTransposeLoweringPatterns(Patterns,
                                          VectorTransposeLowering::EltWise);
  populateVectorBroadcastLoweringPatterns(Patterns);
  populateVectorShapeCastLoweringPatterns(Patterns);
  populateVectorBitCastLoweringPatterns(Patterns);
  populateVectorInterleaveLoweringPatterns(Patterns);
  populateVectorGatherLoweringPatterns(Patterns);
  populateVectorScanLoweringPatterns(Patterns);
  populateVectorRankReducingFMAPattern(Patterns);
  populateVectorMaskOpLoweringPatterns(Patterns);
  populateVectorMaskLoweringPatternsForSideEffectingOps(Patterns);
  populateVectorMaskMaterializationPatterns(Patterns, true);
  populateVectorInsertExtractStridedSliceTransforms(Patterns);
  populateVectorTransferPermutationMapLoweringPatterns(Patterns);
  populateVectorTransferLoweringPatterns(Patterns, /*maxTransferRank=*/1);
  populateVectorToSCFConversionPatterns(
      Patterns, VectorTransferToSCFOptions().enableFullUnroll());
  return Patterns;
}

bool needsExpansion(Operation *Op) {
  StringRef Name = Op->getName().getStringRef();
  return Name.starts_with("vector.") || Name == "gpu.subgroup_reduce" ||
         Name == "gpu.subgroup_id" || Name == "gpu.shuffle" ||
         Name.starts_with("affine.vector_");
}

namespace {

struct ExpandPass : PassWrapper<ExpandPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ExpandPass)

  StringRef getArgument() const override { return "gestell-expand"; }
  StringRef getDescription() const override {
    return "Expand vector and subgroup operations for convert-gpu-to-nvvm";
  }

  void getDependentDialects(DialectRegistry &Registry) const override {
    createConvertVectorToSCFPass()->getDependentDialects(Registry);
  }

  void runOnOperation() override {
    SmallVector<Operation *> Work;
    getOperation()->walk([&](Operation *Op) {
      if (needsExpansion(Op))
        Work.push_back(Op);
    });
    GreedyRewriteConfig Config;
    Config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps);
    if (failed(
            applyOpPatternsGreedily(Work, expansions(&getContext()), Config)))
      signalPassFailure();
  }
};

} // namespace

void registerExpandPass() { PassRegistration<ExpandPass>(); }

} // namespace gestell
