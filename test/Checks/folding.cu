// One cause is one finding, however often it was unrolled or inlined. Warnings
// come before notes, and the costlier of two warnings first.

// RUN: %gestell-lower %s --arch=sm_90 --experiments=0 --notes \
// RUN:   | FileCheck %s --implicit-check-not=warning: --implicit-check-not=[fp64] --implicit-check-not=[slow-div]

__device__ float damp(float x, float y) { return x * 0.9 + y; }

__global__ void mixed(float *v, const unsigned *key, unsigned m, int width, int n) {
  float bias = v[threadIdx.x / width];
  float a = v[threadIdx.x], b = a + bias;
  unsigned k = key[threadIdx.x];
#pragma unroll 4
  for (int i = 0; i < n; ++i) {
    k = (k * k + i) % m;
    a = damp(a, b);
    b = damp(b, a);
    k = (k * k + 1) % m;
  }
  v[threadIdx.x] = a + b + k;
}

// CHECK: folding.cu:7{{.*}} warning: {{.*}} [fp64]
// CHECK: folding.cu:{{15|18}}{{.*}} warning: {{.*}} [slow-div]
// CHECK: folding.cu:10{{.*}} note: {{.*}} [slow-div]
