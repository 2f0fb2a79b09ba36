// RUN: %check-kernels --arch=sm_75,sm_90,sm_120

#include <cuda_fp16.h>

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void subtract(float *balance, const int *account, const float *x) {
  // warning: atomic-loop: compare-and-swap
  __atomic_fetch_sub(&balance[account[THREAD]], x[THREAD], __ATOMIC_RELAXED);
}

__global__ void add_negated(float *balance, const int *account, const float *x) {
  // no: atomic-loop
  atomicAdd(&balance[account[THREAD]], -x[THREAD]);
}

__global__ void float_maximum(float *peak, const int *bin, const float *x) {
  int *word = (int *)&peak[bin[THREAD]];
  float mine = x[THREAD];
  int old = *word, assumed;
  do {
    assumed = old;
    // warning: atomic-loop: atomicMax
    old = atomicCAS(word, assumed, __float_as_int(fmaxf(mine, __int_as_float(assumed))));
  } while (old != assumed);
}

__global__ void ordered_maximum(int *peak, const int *bin, const float *x) {
  atomicMax(&peak[bin[THREAD]], __float_as_int(x[THREAD]));
}

// What code for GPUs before sm_60 still does.
__global__ void old_double_add(double *sum, const int *bin, const double *x) {
  auto *word = (unsigned long long *)&sum[bin[THREAD]];
  double mine = x[THREAD];
  unsigned long long old = *word, assumed;
  do {
    assumed = old;
    // warning: atomic-loop: atomicAdd
    old = atomicCAS(word, assumed, __double_as_longlong(mine + __longlong_as_double(assumed)));
  } while (old != assumed);
}

__global__ void count_bytes(unsigned char *count, const int *bin) {
  // warning: atomic-loop: 32-bit
  __atomic_fetch_add(&count[bin[THREAD]], 1, __ATOMIC_RELAXED);
}

__global__ void add_halves(__half *sum, const int *bin, const __half *x) {
  // warning: atomic-loop: __half2
  atomicAdd(&sum[bin[THREAD]], x[THREAD]);
}

// No GPU has a native float addition in shared memory.
__global__ void shared_histogram(float *out, const int *bin, const float *x) {
  __shared__ float sums[256];
  sums[threadIdx.x] = 0;
  __syncthreads();
  // warning: atomic-loop: shared memory
  atomicAdd(&sums[bin[THREAD]], x[THREAD]);
  __syncthreads();
  out[THREAD] = sums[threadIdx.x];
}

// One thread of each block retries, once.
__global__ void block_maximum(float *peak, const float *x) {
  float mine = x[THREAD];
  for (int d = 16; d; d /= 2)
    mine = fmaxf(mine, __shfl_xor_sync(~0u, mine, d));
  if (threadIdx.x)
    return;
  int old = __float_as_int(*peak), assumed;
  do {
    assumed = old;
    // note: atomic-loop
    old = atomicCAS((int *)peak, assumed, __float_as_int(fmaxf(mine, __int_as_float(assumed))));
  } while (old != assumed);
}

// Probing a table tries another slot each time: nothing is retried.
__global__ void insert(unsigned *table, const unsigned *keys) {
  unsigned key = keys[THREAD];
  for (unsigned slot = key * 2654435761u >> 12;; slot = (slot + 1) & 0xfffff) {
    // no: atomic-loop
    // warning: strong-atomic
    unsigned seen = atomicCAS(&table[slot], 0, key);
    if (seen == 0 || seen == key)
      return;
  }
}

__global__ void locked(int *lock, volatile float *total, const float *x) {
  if (threadIdx.x)
    return;
  // no: atomic-loop
  // warning: strong-atomic
  while (atomicCAS(lock, 0, 1)) {
  }
  *total = *total + x[blockIdx.x];
  __threadfence();
  atomicExch(lock, 0);
}
