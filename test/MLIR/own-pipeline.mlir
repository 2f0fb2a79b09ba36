// Under the user's pipeline, a fault that an MLIR pass brings in is traced to it.

// REQUIRES: mlir, ptxas-sm_90, nvdisasm
// DEFINE: %{rest} = lower-affine,convert-scf-to-cf,convert-gpu-to-nvvm,convert-vector-to-llvm,convert-arith-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts

// The input has no buffer of its own: convert-vector-to-scf stages the vector's rows on the stack.
// RUN: gestell-lower %s --experiments=0 --verify --mlir-pipeline='gpu.module(gpu.func(convert-vector-to-scf),%{rest})'
// gestell-expect(staged): local-memory from convert-vector-to-scf

gpu.module @kernels {
  gpu.func @staged(%in: memref<?x256x128xf32>, %out: memref<?x256x128xf32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %pad = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    %b = gpu.block_id x
    %v = vector.transfer_read %in[%b, %c0, %t], %pad : memref<?x256x128xf32>, vector<256x1xf32>
    vector.transfer_write %v, %out[%b, %c0, %t] : vector<256x1xf32>, memref<?x256x128xf32>
    gpu.return
  }
}
