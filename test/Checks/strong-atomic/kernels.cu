// RUN: %check-kernels --arch=sm_75,sm_90,sm_120 --block=128

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void claim(int *owner, int *won) {
  // warning: strong-atomic: compare-and-swap.*atomicCAS_system
  won[THREAD] = atomicCAS(owner + THREAD, 0, 1) == 0;
}

__global__ void claim_relaxed(int *owner, int *won) {
  // no: strong-atomic
  won[THREAD] = atomicCAS_system(owner + THREAD, 0, 1) == 0;
}

__global__ void claim_shared(int *won, const int *slot) {
  __shared__ int owner[128];
  owner[threadIdx.x] = 0;
  __syncthreads();
  // warning: strong-atomic
  won[THREAD] = atomicCAS(owner + slot[THREAD], 0, 1) == 0;
}

__global__ void claim_builtin(int *owner, int *won) {
  // warning: strong-atomic: name the order
  won[THREAD] = __sync_val_compare_and_swap(owner + THREAD, 0, 1) == 0;
}

__global__ void exchange(int *owner, int *won) {
  // no: strong-atomic
  won[THREAD] = atomicExch(owner + THREAD, 1) == 0;
}

// This fence was asked for.
__global__ void publish(int *ready, float *data) {
  data[THREAD] = 1;
  // no: strong-atomic
  __threadfence_system(); atomicExch(ready + THREAD, 1);
}
