// gestell-expand: MLIR's own patterns for what its passes cannot lower on the
// way to NVVM. No pass turns gpu.subgroup_reduce into shuffles, and
// convert-vector-to-llvm fails on a buffer in #gpu.address_space<workgroup>.

#include "Pipeline.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace gestell {

constexpr unsigned WarpSize = 32;

static LogicalResult foldWarpSize(gpu::SubgroupSizeOp Op,
                                  PatternRewriter &Rewriter) {
  Rewriter.replaceOpWithNewOp<arith::ConstantIndexOp>(Op, WarpSize);
  return success();
}

/// LLVM has no load or store of several dimensions. Calls \p Visit with the
/// position of each row in \p Access's vector, and its indices in memory.
template <typename AccessOp>
static void
forEachRow(AccessOp Access, PatternRewriter &Rewriter,
           function_ref<void(ArrayRef<int64_t>, ValueRange)> Visit) {
  ArrayRef<int64_t> Rows = Access.getVectorType().getShape().drop_back();
  size_t First = Access.getIndices().size() - Rows.size() - 1;
  SmallVector<int64_t> Steps(Rows.size(), 1);
  for (SmallVector<int64_t> Row : StaticTileOffsetRange(Rows, Steps)) {
    SmallVector<Value> Indices = Access.getIndices();
    for (auto [Index, Step] : llvm::zip(llvm::drop_begin(Indices, First), Row))
      Index = Rewriter.createOrFold<arith::AddIOp>(
          Access.getLoc(), Index,
          arith::ConstantIndexOp::create(Rewriter, Access.getLoc(), Step));
    Visit(Row, Indices);
  }
}

template <typename AccessOp> static bool hasRows(AccessOp Access) {
  return Access.getVectorType().getRank() > 1 &&
         !isa<VectorType>(Access.getMemRefType().getElementType()) &&
         Access.getMemRefType().getRank() >= Access.getVectorType().getRank();
}

/// The alignment that is stated for the first row, as far as it holds for all.
template <typename AccessOp>
static llvm::MaybeAlign rowAlignment(AccessOp Access) {
  MemRefType Buffer = Access.getMemRefType();
  SmallVector<int64_t> Strides;
  int64_t Offset = 0;
  if (!Access.getAlignment() || !Buffer.getElementType().isIntOrFloat() ||
      failed(Buffer.getStridesAndOffset(Strides, Offset)))
    return {};
  llvm::Align Common(*Access.getAlignment());
  for (int64_t Stride : ArrayRef(Strides)
                            .take_back(Access.getVectorType().getRank())
                            .drop_back()) {
    if (ShapedType::isDynamic(Stride))
      return {};
    Common = llvm::commonAlignment(
        Common, Stride * Buffer.getElementTypeBitWidth() / 8);
  }
  return Common;
}

static LogicalResult loadRows(vector::LoadOp Load, PatternRewriter &Rewriter) {
  if (!hasRows(Load))
    return mlir::failure();
  VectorType Whole = Load.getVectorType();
  auto RowType =
      VectorType::get(Whole.getShape().take_back(), Whole.getElementType());
  Value Result = ub::PoisonOp::create(Rewriter, Load.getLoc(), Whole);
  forEachRow(Load, Rewriter, [&](ArrayRef<int64_t> Row, ValueRange Indices) {
    Value Part = vector::LoadOp::create(
        Rewriter, Load.getLoc(), RowType, Load.getBase(), Indices,
        Load.getNontemporal(), rowAlignment(Load));
    Result =
        vector::InsertOp::create(Rewriter, Load.getLoc(), Part, Result, Row);
  });
  Rewriter.replaceOp(Load, Result);
  return success();
}

static LogicalResult storeRows(vector::StoreOp Store,
                               PatternRewriter &Rewriter) {
  if (!hasRows(Store))
    return mlir::failure();
  forEachRow(Store, Rewriter, [&](ArrayRef<int64_t> Row, ValueRange Indices) {
    Value Part = vector::ExtractOp::create(Rewriter, Store.getLoc(),
                                           Store.getValueToStore(), Row);
    vector::StoreOp::create(Rewriter, Store.getLoc(), Part, Store.getBase(),
                            Indices, Store.getNontemporal(),
                            rowAlignment(Store));
  });
  Rewriter.eraseOp(Store);
  return success();
}

static FrozenRewritePatternSet expansions(MLIRContext *Context) {
  RewritePatternSet Patterns(Context);
  Patterns.add(foldWarpSize).add(loadRows).add(storeRows);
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
         Name == "gpu.subgroup_id" || Name == "gpu.subgroup_size" ||
         Name == "gpu.shuffle" || Name.starts_with("affine.vector_");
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
    Registry.insert<ub::UBDialect>();
  }

  void runOnOperation() override {
    SmallVector<Operation *> Work;
    getOperation()->walk([&](Operation *Op) {
      if (needsExpansion(Op))
        Work.push_back(Op);
    });
    GreedyRewriteConfig Config;
    Config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps);
    // Patterns that undo each other must fail, and not fill the memory.
    Config.setMaxNumRewrites(1'000'000);
    if (failed(
            applyOpPatternsGreedily(Work, expansions(&getContext()), Config)))
      signalPassFailure();
  }
};

} // namespace

void registerExpandPass() { PassRegistration<ExpandPass>(); }

} // namespace gestell
