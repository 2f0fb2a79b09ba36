// A small kernel that gives a cubin most kinds of record: inlined frames, a
// jump table, a subroutine, a call of printf, shared memory and a stack.

__device__ inline float twice(float x) { return x + x; }
__device__ __noinline__ float far(float *p, int i) { return p[i] / p[0]; }

extern "C" __global__ void __launch_bounds__(128)
    seed(float *out, const float *in, int n) {
  __shared__ float tile[128];
  float sum = 0;
#pragma unroll 2
  for (int i = threadIdx.x; i < n; i += 128)
    sum += twice(in[i * 4]);
  tile[threadIdx.x] = sum;
  __syncthreads();
  switch (n) {
  case 0: sum = far(out, n); break;
  case 1: printf("%d", n); break;
  case 2: atomicAdd(out, sum); break;
  case 3: sum = __shfl_xor_sync(~0U, sum, 1); break;
  case 4: sum = tile[threadIdx.x * 32 % 128] * 0.1; break;
  }
  out[threadIdx.x] = sum;
}
