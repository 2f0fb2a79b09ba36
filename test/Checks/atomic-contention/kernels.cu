// RUN: %check-kernels --arch=sm_75,sm_90,sm_120 --block=128

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void one_total(float *total, const float *in) {
  // warning: atomic-contention: 32 lanes
  atomicAdd(total, in[THREAD]);
}

__global__ void summed_first(float *total, const float *in) {
  float sum = in[THREAD];
  for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  // no: atomic-contention
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

// ptxas combines the lanes of this one.
__global__ void one_count(int *count, const int *in) {
  // no: atomic-contention
  atomicAdd(count, in[THREAD]);
}

__global__ void half_warps(float *totals, const float *in) {
  // warning: atomic-contention: 16 lanes
  atomicAdd(totals + threadIdx.x / 16, in[THREAD]);
}

__global__ void own_slots(float *totals, const float *in) {
  // no: atomic-contention
  atomicAdd(totals + THREAD, in[THREAD]);
}

// The address is data, but all lanes read the same.
__global__ void pull(float3 *force, const float *mass, const int *body, int n) {
  float m = mass[THREAD];
  for (int j = 0; j < n; ++j) {
    int b = body[blockIdx.x * n + j];
    // warning: atomic-contention: 32 lanes .* in each trip
    atomicAdd(&force[b].x, m * j);
    atomicAdd(&force[b].y, m + j);
    atomicAdd(&force[b].z, m - j);
  }
}

// Whether these collide is up to the data.
__global__ void histogram(float *bins, const unsigned *keys) {
  // no: atomic-contention
  atomicAdd(bins + keys[THREAD] % 2, 1.0f);
}
