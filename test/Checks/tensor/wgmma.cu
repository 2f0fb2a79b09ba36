// RUN: %check-kernels --arch=sm_90a --block=128

#include <assert.h>

#define ACC "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
#define FENCE asm volatile("wgmma.fence.sync.aligned;" : ACC::"memory")
#define MULTIPLY(a, b)                                                         \
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 "            \
               "{%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;"                         \
               : ACC                                                           \
               : "l"(a), "l"(b))
#define WAIT                                                                   \
  asm volatile("wgmma.commit_group.sync.aligned;\n"                            \
               "wgmma.wait_group.sync.aligned 0;"                              \
               : ACC::"memory")

__device__ __forceinline__ void store(float *out, const float *d) {
  for (int e = 0; e < 4; ++e)
    out[e * 128 + threadIdx.x] = d[e];
}

__global__ void pipelined(float *out, unsigned long a, unsigned long b, int n) {
  float d[4] = {};
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    FENCE;
    for (int s = 0; s < 4; ++s)
      // note: tensor: HGMMA
      MULTIPLY(a + 8 * k + 2 * s, b + 8 * k + 2 * s);
    WAIT;
  }
  store(out, d);
}

// The assert never fires, but ptxas gives up at any call that it cannot see.
__global__ void with_assert(float *out, unsigned long a, unsigned long b, int n) {
  assert(n > 0);
  float d[4] = {};
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    FENCE;
    for (int s = 0; s < 4; ++s)
      // warning: tensor: serialised.*assert
      MULTIPLY(a + 8 * k + 2 * s, b + 8 * k + 2 * s);
    WAIT;
  }
  store(out, d);
}

__global__ void touches_accumulator(float *out, unsigned long a, unsigned long b, int n) {
  float d[4] = {};
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    FENCE;
    for (int s = 0; s < 4; ++s) {
      // warning: tensor: serialised
      MULTIPLY(a + 8 * k + 2 * s, b + 8 * k + 2 * s);
      d[0] *= 0.5f;
    }
    WAIT;
  }
  store(out, d);
}

// Here it is the source that waits after each one.
__global__ void waits_for_each(float *out, unsigned long a, unsigned long b, int n) {
  float d[4] = {};
#pragma unroll 1
  for (int k = 0; k < n; ++k)
    for (int s = 0; s < 4; ++s) {
      FENCE;
      // warning: tensor: one at a time
      MULTIPLY(a + 8 * k + 2 * s, b + 8 * k + 2 * s);
      WAIT;
    }
  store(out, d);
}
