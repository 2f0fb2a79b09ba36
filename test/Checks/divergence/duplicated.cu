// Unswitching copies the loop under a condition that differs between lanes. LLVM
// does that on a GPU only when it is asked to.

// RUN: %check-kernels -- -mllvm -enable-nontrivial-unswitch
// RUN: %gestell-lower %s -- -mllvm -enable-nontrivial-unswitch | FileCheck %s
// RUN: %gestell-lower %s --fail-on=divergence

// CHECK: [divergence]
// CHECK: cause {{.*}}simple-loop-unswitch
__global__ void smooth(float *v, float *log, int n) {
  float x = v[threadIdx.x];
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    x = x * x + 0.25f;
    x = __cosf(x) * x;
    x = x * 0.5f + 1;
    x = __sinf(x) - x;
    // warning: divergence: two copies of the same code
    if (threadIdx.x % 2)
      log[k * 256 + threadIdx.x] = x;
  }
  v[threadIdx.x] = x;
}
