// A threshold holds for every loop, so stock clang also unrolls the second one.
// The command then stands under an experiment of its own, whose code it gives.

// REQUIRES: ptxas-sm_90, nvdisasm, clang-cuda
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %gestell-lower %s --format=json -o report.json
// RUN: %python %S/Inputs/run_proof.py report.json local-memory | grep -x 'as the replay'
// RUN: %gestell-lower report.json | FileCheck %s

// CHECK:      proof {{.*}} unrolled in full: stack
// CHECK-NEXT: stock {{.*}}-unroll-threshold={{[0-9]+}}
// CHECK-NEXT: $ {{.*}} -mllvm -unroll-threshold=

extern "C" __global__ void cascade(float *out, const float *in, int n) {
  float state[64] = {};
  for (int i = 0; i < n; ++i) {
    float x = in[i * 256 + threadIdx.x];
    for (int k = 0; k < 64; ++k)
      x = state[k] = (state[k] * x + 1) * (x * x - 2) * (x + 3);
    out[i * 256 + threadIdx.x] = x;
  }
  float y = out[threadIdx.x];
  for (int k = 0; k < 200; ++k)
    y = (y * y + k) * (y - 1);
  out[threadIdx.x] = y;
}
