// RUN: %check-kernels --arch=sm_75,sm_90,sm_120

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void either_space(float *out, const float *table, int size, int n) {
  __shared__ float cached[256];
  cached[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  const float *from = size <= 256 ? cached : table;
  float sum = 0;
  for (int i = 0; i < n; ++i)
    // warning: generic-access: may be to shared memory
    sum += from[i + threadIdx.x & size - 1];
  out[THREAD] = sum;
}

__global__ void one_space(float *out, const float *table, int size, int n) {
  __shared__ float cached[256];
  cached[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < n; ++i)
    // no: generic-access
    sum += cached[i + threadIdx.x & size - 1];
  out[THREAD] = sum;
}

// The round trip through an integer hides that the pointer is to shared memory.
__global__ void aligned_by_hand(float *out, const float *in, int skip, int n) {
  extern __shared__ char raw[];
  float *tile = (float *)(((unsigned long)raw + skip + 127) / 128 * 128);
  tile[threadIdx.x] = in[THREAD];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < n; ++i)
    // warning: generic-access
    sum += tile[i];
  out[THREAD] = sum;
}

__device__ __noinline__ float total(const float *row, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    // warning: generic-access
    sum += row[i];
  return sum;
}

__global__ void through_call(float *out, const float *in, int n) {
  __shared__ float tile[256];
  tile[threadIdx.x] = in[THREAD];
  __syncthreads();
  out[THREAD] = total(tile, n) + total(in, n);
}

// A batch names its arrays by pointers in memory. nvcc does no better.
__global__ void batched(float *const *arrays, int n) {
  float *mine = arrays[blockIdx.x];
  for (int i = threadIdx.x; i < n; i += 256)
    // note: generic-access: loaded from memory
    mine[i] *= 2;
}

__global__ void once(float *out, const float *table, int size) {
  __shared__ float cached[256];
  cached[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  // note: generic-access
  out[THREAD] = (size <= 256 ? cached : table)[THREAD & size - 1];
}
