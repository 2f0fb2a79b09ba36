// A generic address gets the native atomic, and ptxas's loop only if it is shared.
// RUN: %check-kernels --arch=sm_80,sm_90

#include <cuda_fp16.h>

__global__ void scatter(__half2 *sums, const __half2 *in, const int *row) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  // note: atomic-loop
  atomicAdd(&sums[row[blockIdx.x] * 256 + threadIdx.x], in[t]);
}
