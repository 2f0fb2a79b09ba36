// RUN: %check-kernels --arch=sm_75,sm_90,sm_120 --block=256

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

template <int Steps> __device__ float logistic(float x) {
#pragma unroll
  for (int i = 0; i < Steps; ++i)
    x = 3.7f * x * (1 - x);
  return x;
}

template <int Steps> __device__ float cosine(float x) {
#pragma unroll
  for (int i = 0; i < Steps; ++i)
    x = __cosf(x) + 0.25f;
  return x;
}

__global__ void odd_and_even(float *v) {
  float x = v[THREAD];
  // warning: divergence: ^lanes of a warp run both sides
  if (threadIdx.x % 2)
    x = logistic<12>(x);
  else
    x = cosine<12>(x);
  v[THREAD] = x;
}

__global__ void in_a_loop(float *v, int n) {
  float x = v[THREAD];
  for (int k = 0; k < n; ++k) {
    // warning: divergence
    if ((THREAD + k) % 3 == 0)
      x = logistic<12>(x);
    else
      x = cosine<12>(x);
  }
  v[THREAD] = x;
}

// Three ways are one choice, and one finding.
__global__ void three_ways(float *v) {
  float x = v[THREAD];
  // warning: divergence
  if (threadIdx.x % 32 < 8)
    x = logistic<16>(x);
  // no: divergence
  else if (threadIdx.x % 32 < 20)
    x = cosine<16>(x);
  else
    x = logistic<8>(cosine<8>(x));
  v[THREAD] = x;
}

__global__ void early_return(float *v, float *w) {
  // warning: divergence
  if (threadIdx.x & 4) {
    v[THREAD] = logistic<16>(v[THREAD]);
    return;
  }
  w[THREAD] = cosine<16>(w[THREAD]);
}

__global__ void by_kind(float *v, const int *kind) {
  float x = v[THREAD];
  // warning: divergence: where their data differs
  if (kind[THREAD])
    x = logistic<32>(x);
  else
    x = cosine<32>(x);
  v[THREAD] = x;
}

__global__ void by_kind_of_the_warp(float *v, const int *kind) {
  float x = v[THREAD];
  // no: divergence
  if (kind[THREAD / 32])
    x = logistic<32>(x);
  else
    x = cosine<32>(x);
  v[THREAD] = x;
}

__global__ void by_largest_of_the_warp(float *v) {
  float x = v[THREAD], most = x;
  for (int d = 16; d; d /= 2)
    most = fmaxf(most, __shfl_xor_sync(~0u, most, d));
  // no: divergence
  if (most > 1)
    x = logistic<32>(x);
  else
    x = cosine<32>(x);
  v[THREAD] = x;
}

__global__ void whole_warps(float *v) {
  float x = v[THREAD];
  // no: divergence
  if (threadIdx.x / 32 % 2)
    x = logistic<12>(x);
  else
    x = cosine<12>(x);
  v[THREAD] = x;
}

__global__ void one_warp_of_eight(float *v) {
  float x = v[THREAD];
  // note: divergence
  if (threadIdx.x < 100)
    x = logistic<12>(x);
  else
    x = cosine<12>(x);
  v[THREAD] = x;
}

__global__ void one_side(float *v) {
  float x = v[THREAD];
  // no: divergence
  if (threadIdx.x % 2)
    x = cosine<32>(x);
  v[THREAD] = logistic<32>(x);
}

__global__ void last_few(float *v, int n) {
  // no: divergence
  if (THREAD < n - n % 32)
    v[THREAD] = logistic<16>(v[THREAD]);
  else if (THREAD < n)
    v[THREAD] = cosine<16>(v[THREAD]);
}

__global__ void uneven_trips(float *v) {
  float x = v[THREAD];
  // no: divergence
  for (unsigned k = 0; k < threadIdx.x % 8; ++k)
    x = cosine<12>(x);
  v[THREAD] = logistic<32>(x);
}

__global__ void maths_library(float *v) {
  // no: divergence
  v[THREAD] = lgammaf(v[THREAD]);
}

__global__ void many_ways(float *v) {
  float x = v[THREAD];
  // warning: divergence
  switch (threadIdx.x % 6) {
  case 0: x = logistic<12>(x); break;
  case 1: x = cosine<12>(x); break;
  case 2: x = logistic<14>(x + 1); break;
  case 3: x = cosine<14>(x + 2); break;
  case 4: x = logistic<16>(x + 3); break;
  case 5: x = cosine<16>(x + 4); break;
  }
  v[THREAD] = x;
}

__device__ __noinline__ float first_map(float x) { return logistic<24>(x); }
__device__ __noinline__ float second_map(float x) { return cosine<24>(x); }

__global__ void two_calls(float *v) {
  // warning: divergence
  v[THREAD] = threadIdx.x & 2 ? first_map(v[THREAD]) : second_map(v[THREAD]);
}

__global__ void two_tests(float *v, float *w) {
  float x = v[THREAD];
  // warning: divergence
  if (threadIdx.x % 4 != 0 && w[THREAD] > 0)
    x = logistic<32>(x);
  else
    x = cosine<32>(x);
  v[THREAD] = x;
}

// The divisions on one side do not explain the branch around them.
__global__ void around_divisions(float *v, int n) {
  float x = v[THREAD];
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    // warning: divergence: ^lanes of a warp run both sides
    if (threadIdx.x % 2) {
      x = cosine<16>(x);
    } else {
#pragma unroll
      for (int i = 0; i < 12; ++i)
        // warning: slow-div
        x = __expf(x) / (x + 3);
    }
  }
  v[THREAD] = x;
}
