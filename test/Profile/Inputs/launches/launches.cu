// Kernels whose profile is hard to match: instances of one template, overloads,
// and code that the loader patches.
#include <stdio.h>

namespace image {
template <int Step, typename T> __global__ void pick(const T *in, T *out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  out[t] = in[t * Step];
}
template __global__ void pick<1, float>(const float *, float *);
template __global__ void pick<16, float>(const float *, float *);
} // namespace image

__global__ void clear(float *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
__global__ void clear(float *out, int stride) {
  out[(blockIdx.x * blockDim.x + threadIdx.x) * stride] = 1;
}

__device__ float weights[4] = {1, 2, 3, 4};
__device__ __noinline__ float weigh(float x, int k) { return x / weights[k & 3]; }

extern "C" __global__ void patched(const float *in, float *out) {
  extern __shared__ float staged[];
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  staged[threadIdx.x] = weigh(in[t], t);
  __syncthreads();
  if (staged[0] < 0)
    printf("negative\n");
  out[t] = staged[threadIdx.x ^ 1];
}

// The launches behind this folder's exports, in order:
//   pick<1, float><<<4096, 256>>>, pick<16, float><<<8192, 128>>>,
//   pick<16, float><<<1024, 64>>>, clear(float *, int)<<<4096, 256>>> with a
//   stride of 1, and patched<<<4096, 96, 40000>>>.
