// RUN: %check-kernels --arch=sm_80,sm_90,sm_100

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

// 48 running values, where the launch bound allows 32 registers.
__global__ void __launch_bounds__(1024, 2) capped(float *v, const float *in, int n) {
  float state[48];
#pragma unroll
  for (int k = 0; k < 48; ++k)
    state[k] = v[k * 4096 + THREAD];
#pragma unroll 1
  // warning: spill: reloads.*each trip.*more than 32 registers
  for (int i = 0; i < n; ++i) {
    float x = in[i * 4096 + THREAD];
#pragma unroll
    for (int k = 0; k < 48; ++k)
      state[k] = state[k] * x + k;
  }
#pragma unroll
  for (int k = 0; k < 48; ++k)
    v[k * 4096 + THREAD] = state[k];
}

__global__ void __launch_bounds__(256, 2) roomy(float *v, const float *in, int n) {
  float state[48];
#pragma unroll
  for (int k = 0; k < 48; ++k)
    state[k] = v[k * 4096 + THREAD];
#pragma unroll 1
  // no: spill
  for (int i = 0; i < n; ++i) {
    float x = in[i * 4096 + THREAD];
#pragma unroll
    for (int k = 0; k < 48; ++k)
      state[k] = state[k] * x + k;
  }
#pragma unroll
  for (int k = 0; k < 48; ++k)
    v[k * 4096 + THREAD] = state[k];
}

// No bound is to blame here: a thread has 255 registers at most.
__global__ void too_large(float *v, const float *in, int n) {
  float state[272] = {};
#pragma unroll 1
  // warning: spill: smaller tile
  for (int i = 0; i < n; ++i) {
    float x = in[i * 4096 + THREAD];
#pragma unroll
    for (int k = 0; k < 272; ++k)
      state[k] = state[k] * x + k;
  }
#pragma unroll
  for (int k = 0; k < 272; ++k)
    v[k * 4096 + THREAD] = state[k];
}

// An array with a run-time index uses the same instructions, and is no spill.
__global__ void indexed(int *out, const int *in, int n) {
  int count[64] = {};
  // no: spill
  for (int i = 0; i < n; ++i)
    // warning: local-memory
    ++count[in[i * 4096 + THREAD] & 63];
  out[THREAD] = count[n & 63];
}
