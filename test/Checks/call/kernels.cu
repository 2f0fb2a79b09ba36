// RUN: %check-kernels --arch=sm_75,sm_90,sm_120

#include <assert.h>
#include <stdio.h>

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__device__ __noinline__ float step(float x) { return x * x * (3 - 2 * x); }
__device__ float inlined_step(float x) { return x * x * (3 - 2 * x); }

__global__ void small_callee(float *v, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // warning: call: to step.float
    x = step(x);
  v[THREAD] = x;
}

__global__ void inlined(float *v, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // no: call
    x = inlined_step(x);
  v[THREAD] = x;
}

__global__ void once(float *v) {
  // note: call
  v[THREAD] = step(v[THREAD]);
}

__device__ __noinline__ float long_series(float x) {
  float sum = 0;
#pragma unroll
  for (int k = 1; k <= 200; ++k)
    sum = fmaf(sum, x, 1.f / k);
  return sum;
}

// The call is a small part of what the callee does.
__global__ void large_callee(float *v, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // note: call
    x = long_series(x);
  v[THREAD] = x;
}

__device__ float twice(float x) { return 2 * x; }
__device__ float halve(float x) { return x / 2; }
__device__ float (*table[])(float) = {twice, halve};

__global__ void through_pointer(float *v, const int *which, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // warning: call: through a pointer
    x = table[which[i]](x);
  v[THREAD] = x;
}

__device__ int fibonacci(int n) {
  // warning: call: itself
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recursive(int *v) { v[THREAD] = fibonacci(v[THREAD]); }

// The calls of sqrtf, of an assert and of printf are on paths that do not run.
__global__ void slow_paths(float *v, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i) {
    // no: call
    assert(x >= 0);
    // no: call
    x = sqrtf(x + i);
    if (x > 1e30f)
      // note: call: printf
      printf("%f\n", x);
  }
  v[THREAD] = x;
}

__global__ void library(double *v, double y) {
  // note: call: maths library
  v[THREAD] = pow(v[THREAD], y);
}

__global__ void allocates(int **slots, int n) {
  for (int i = 0; i < n; ++i)
    // warning: call: malloc
    slots[i * 4096 + THREAD] = (int *)malloc(16);
}
