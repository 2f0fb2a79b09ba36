// A changed unroll factor is a regression only by its time. More work in each
// iteration is one, whatever the factors.
//
// REQUIRES: ptxas-sm_90, nvdisasm, clang-cuda
// DEFINE: %{save} = %gestell-lower %s --arch=sm_90 --experiments=0 --format=json
// RUN: %{save} -o %t.1.json -- -DFACTOR=1
// RUN: %{save} -o %t.4.json -- -DFACTOR=4
// RUN: %{save} -o %t.8.json -- -DFACTOR=8
// RUN: %{save} -o %t.more.json -- -DFACTOR=8 -DMORE
// DEFINE: %{diff} = %gestell-diff --fail-on=regression
// RUN: %{diff} %t.1.json %t.4.json | FileCheck %s
// RUN: %exits 1 %{diff} %t.4.json %t.1.json | grep ' regression: ' | not grep -v '.time.$'
// RUN: %{diff} %t.4.json %t.8.json
// RUN: %exits 1 %{diff} %t.8.json %t.1.json | grep ' regression: ' | not grep -v '.time.$'
// RUN: %exits 1 %{diff} %t.4.json %t.more.json | FileCheck %s --check-prefix=MORE

// CHECK-COUNT-4: instructions an iteration, unrolled ×1 → ×4
// CHECK: 4 kernels: 4 different; no regressions, {{[0-9]}} improvements

// MORE: horner  sm_90  different  {{[12]}} regression
// MORE: unrolled ×4 → ×8
// MORE: [loop_instructions]
// MORE-NOT: {{^(dot|faulty|tiles) .* regression}}

constexpr int Factor = FACTOR;

__global__ void dot(float *out, const float *a, const float *b, int n) {
  float sum = 0;
#pragma unroll Factor
  for (int i = threadIdx.x; i < n; i += 256)
    sum += a[i] * b[i];
  out[threadIdx.x] = sum;
}

__global__ void horner(float *v, const float *c, int n) {
  float sum = 0, x = v[threadIdx.x];
#pragma unroll Factor
  for (int i = 0; i < n; ++i) {
    sum = sum * x + c[i];
#ifdef MORE
    sum = (sum * sum + 1) * sum + 2;
#endif
  }
  v[threadIdx.x] = sum;
}

// Its warnings are there at every factor.
__global__ void faulty(float *out, const float *in, int n, int divisor) {
#pragma unroll Factor
  for (int i = threadIdx.x; i < n; i += 256)
    out[i] = in[i] * 0.3 + i / divisor;
}

// Unrolling merges the loads of a, and lengthens the outer loop.
__global__ void tiles(float *out, const float *in, int n) {
  __shared__ float a[8][32], b[32][32];
  unsigned x = threadIdx.x % 32, y = threadIdx.x / 32;
  float sum = 0;
  for (int at = 0; at < n; at += 256) {
    a[y][x] = b[(y + at) % 32][x] = in[at + threadIdx.x];
    __syncthreads();
#pragma unroll Factor
    for (int k = 0; k < 32; ++k)
      sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}
