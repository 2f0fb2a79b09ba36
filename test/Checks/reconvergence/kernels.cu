// RUN: %check-kernels --arch=sm_90 --block=128

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void group_masks(float *v, int n) {
  unsigned mask = 0xfu << (threadIdx.x & 28);
  float x = v[THREAD];
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    // warning: reconvergence: a mask of its own.*all lanes
    x = x * 0.5f + __shfl_xor_sync(mask, x, 1, 4);
  v[THREAD] = x;
}

__global__ void full_mask(float *v, int n) {
  float x = v[THREAD];
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    // no: reconvergence
    x = x * 0.5f + __shfl_xor_sync(~0u, x, 1, 4);
  v[THREAD] = x;
}

__global__ void by_warp(float *v, int n) {
  float x = v[THREAD];
#pragma unroll 1
  for (int i = threadIdx.x / 32; i < n; i += 4)
    // warning: reconvergence: never parts; pass the index
    x = x * 0.5f + __shfl_xor_sync(~0u, x, 1);
  v[THREAD] = x;
}

__global__ void by_shared_index(float *v, int n) {
  float x = v[THREAD];
#pragma unroll 1
  for (int i = __shfl_sync(~0u, threadIdx.x / 32, 0); i < n; i += 4)
    // no: reconvergence
    x = x * 0.5f + __shfl_xor_sync(~0u, x, 1);
  v[THREAD] = x;
}

// Here the warp does part.
__global__ void half_a_warp(float *v, int n) {
  float x = v[THREAD];
  if (threadIdx.x % 32 < 16)
#pragma unroll 1
    for (int i = 0; i < n; ++i)
      // no: reconvergence
      x = x * 0.5f + __shfl_xor_sync(0xffff, x, 1);
  v[THREAD] = x;
}
