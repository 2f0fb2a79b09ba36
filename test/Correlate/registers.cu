// Who made a kernel spill. Each expected pass is one without which, in stock
// clang with -opt-disable, ptxas reports no spill.
//
// REQUIRES: ptxas, nvdisasm, clang-cuda
// RUN: %gestell-lower %s --format=json -o %t.json
// RUN: %python %S/Inputs/origins.py %t.json spill | FileCheck %s
//
// With no replays, no answer may be confirmed.
// RUN: %gestell-lower %s --format=json --experiments=0 -o %t.traced.json
// RUN: %python %S/Inputs/origins.py %t.traced.json spill \
// RUN:   | FileCheck %s --check-prefix=TRACED --implicit-check-not=confirmed

#define KERNEL extern "C" __global__ void __launch_bounds__(1024, 2)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// CHECK-DAG: hoisted: llvm licm confirmed [licm]: licm moved 40 values (line [[@LINE+9]]) out of the loop at line [[@LINE+5]]
// TRACED-DAG: hoisted: llvm licm traced
KERNEL hoisted(float *v, const int *flag, int n) {
  float x = v[THREAD], y = v[THREAD + 4096];
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    if (flag[i]) {
#pragma unroll
      for (int k = 0; k < 40; ++k)
        x = x * (y + k + 1) + 1;
    }
  v[THREAD] = x;
}

// Either pass does it alone, so only skipping both helps.
// CHECK-DAG: sunk: llvm instcombine confirmed [instcombine machine-sink]: instcombine moved the uses of
// TRACED-DAG: sunk: llvm instcombine
KERNEL sunk(int *data, int *out, const int *flag) {
  int sum = 0;
#pragma unroll
  for (int k = 0; k < 40; ++k)
    sum ^= data[k * 4096 + THREAD] * (k + 3);
  __syncthreads();
  if (flag[THREAD])
    out[THREAD] = sum;
}

// CHECK-DAG: gathered: llvm load-store-vectorizer confirmed
KERNEL gathered(float *__restrict__ out, const float *__restrict__ in, int n) {
  float *p = (float *)__builtin_assume_aligned(out + THREAD * 64ull, 16);
  float x = in[THREAD];
#pragma unroll
  for (int j = 0; j < 4; ++j)
#pragma unroll
    for (int k = 0; k < 16; ++k)
      p[k * 4 + j] = x = __sinf(x) * n;
}

// No compiler fits 48 running values into 32 registers.
// CHECK-DAG: too_many: source - {{.*}}: the source keeps {{4[89]}} values
// TRACED-DAG: too_many: source
KERNEL too_many(float *v, int n) {
  float a[48];
#pragma unroll
  for (int k = 0; k < 48; ++k)
    a[k] = (v + THREAD)[k * 4096];
#pragma unroll 1
  for (int i = 0; i < n; ++i)
#pragma unroll
    for (int k = 0; k < 48; ++k)
      a[k] = a[k] * a[(k + 1) % 48] + 1;
#pragma unroll
  for (int k = 0; k < 48; ++k)
    (v + THREAD)[k * 4096] = a[k];
}
