// RUN: %check-kernels --arch=sm_75,sm_90,sm_120

#include <stdio.h>

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void data_index(int *out, const int *in, int n) {
  int count[64] = {};
  for (int i = 0; i < n; ++i)
    // warning: local-memory: run-time index
    ++count[in[i * 4096 + THREAD] & 63];
  out[THREAD] = count[n & 63];
}

__global__ void shared_counts(int *out, const int *in, int n) {
  __shared__ int count[16][256];
  for (int k = 0; k < 16; ++k)
    count[k][threadIdx.x] = 0;
  for (int i = 0; i < n; ++i)
    // no: local-memory
    ++count[in[i * 4096 + THREAD] & 15][threadIdx.x];
  out[THREAD] = count[n & 15][threadIdx.x];
}

__global__ void rolled(float *v, int n) {
  float state[40] = {};
  for (int i = 0; i < n; ++i) {
    float x = v[i * 4096 + THREAD];
#pragma unroll 1
    for (int k = 0; k < 40; ++k)
      // warning: local-memory: pragma unroll
      x = state[k] += x;
    v[i * 4096 + THREAD] = x;
  }
}

__global__ void unrolled(float *v, int n) {
  float state[40] = {};
  for (int i = 0; i < n; ++i) {
    float x = v[i * 4096 + THREAD];
#pragma unroll
    for (int k = 0; k < 40; ++k)
      // no: local-memory
      x = state[k] += x;
    v[i * 4096 + THREAD] = x;
  }
}

__global__ void straight(float *out, const float *in, const int *pick) {
  float row[64], sum = 0;
#pragma unroll
  for (int k = 0; k < 64; ++k)
    row[k] = in[k * 4096 + THREAD];
#pragma unroll
  for (int k = 0; k < 8; ++k)
    // warning: local-memory: 256-byte
    sum += row[pick[k * 4096 + THREAD]];
  out[THREAD] = sum;
}

struct Taps {
  float weight[32];
};

// A parameter that is written to is first copied, whole, to the stack.
__global__ void edited_parameter(float *v, Taps taps, int centre) {
  // warning: local-memory
  taps.weight[centre] += 1, v[THREAD] *= taps.weight[threadIdx.x & 31];
}

__global__ void read_parameter(float *v, Taps taps) {
  // no: local-memory
  v[THREAD] *= taps.weight[blockIdx.x & 31];
}

__device__ __noinline__ void advance(float *state, float x) {
  for (int k = 0; k < 8; ++k)
    x = state[k] += x;
}

__global__ void passed_by_address(float *v, int n) {
  // warning: local-memory: data for a call
  float state[8] = {};
  for (int i = 0; i < n; ++i)
    advance(state, v[i * 4096 + THREAD]);
  v[THREAD] = state[7];
}

// Both the arguments of printf and the slow path of sinf use the stack.
__global__ void cold_frames(float *v) {
  // no: local-memory
  float x = sinf(v[THREAD]);
  if (x != x)
    // no: local-memory
    printf("%d %f\n", THREAD, x);
  v[THREAD] = x;
}

// One lookup, before a long loop.
__global__ void in_prologue(float *v, const int *pick, int n) {
  float scale[48];
#pragma unroll
  for (int k = 0; k < 48; ++k)
    scale[k] = v[k * 4096 + THREAD];
  // For sm_75, ptxas keeps the array in registers.
  // note(sm_90, sm_120): local-memory
  float x = scale[pick[THREAD]] * scale[pick[0]] + scale[pick[1]];
  for (int i = 0; i < n; ++i)
#pragma unroll
    for (int k = 0; k < 300; ++k)
      x = x * x + k;
  v[THREAD] = x;
}
