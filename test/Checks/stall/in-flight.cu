// Loads that could wait together, on a grid that leaves most of the GPU empty.
// RUN: %check-kernels --arch=sm_80,sm_90 --block=256 --grid=32 --param=n=4194304

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)
#define EVERYONE int(gridDim.x * blockDim.x)

__global__ void grid_stride(float *out, const float *in, int n) {
  float sum = 0;
  for (int i = THREAD; i < n; i += EVERYONE)
    // warning: stall: 1 load is in flight .* where 8 could .* unroll 8
    sum += in[i];
  out[THREAD] = sum;
}

__global__ void unrolled(float *out, const float *in, int n) {
  float sum = 0;
#pragma unroll 8
  for (int i = THREAD; i < n; i += EVERYONE)
    // no: stall
    sum += in[i];
  out[THREAD] = sum;
}

// Each thread makes one trip.
__global__ void one_trip(float *out, const float *in, int n) {
  float sum = 0;
  for (int i = THREAD; i < n / 512; i += EVERYONE)
    // no: stall
    sum += in[i];
  out[THREAD] = sum;
}

__global__ void restricted_copy(float *__restrict__ out, const float *__restrict__ in, int n) {
  for (int i = THREAD; i < n; i += EVERYONE)
    // warning: stall: in flight
    out[i] = 2 * in[i];
}

// No load may pass the store of the trip before, however many copies there are.
__global__ void in_place(float *v, int n) {
  for (int i = THREAD; i < n; i += EVERYONE)
    // no: stall
    v[i] *= 2;
}

// The next trip is not known to run until this one's value is there.
__global__ void until_negative(int *out, const float *in, int n) {
  int i = THREAD;
  // no: stall
  while (in[i] >= 0 && i < n) i += EVERYONE;
  out[THREAD] = i;
}

__global__ void with_break(float *out, const float *in, int n) {
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 16; ++k) {
    int i = THREAD + k * 8192;
    if (i >= n) break;
    // warning: stall: each stays behind a branch
    sum += in[i] * in[i];
  }
  out[THREAD] = sum;
}

__global__ void read_first(float *out, const float *in, int n) {
  float sum = 0, value[16];
#pragma unroll
  for (int k = 0; k < 16; ++k)
    // no: stall
    value[k] = THREAD + k * 8192 < n ? in[THREAD + k * 8192] : 0;
#pragma unroll
  for (int k = 0; k < 16; ++k) sum += value[k] * value[k];
  out[THREAD] = sum;
}

__global__ void straight_copy(float *out, const float *in, int n) {
#pragma unroll
  for (int k = 0; k < 8; ++k)
    // warning: stall: 8 loads .* behind a store
    out[THREAD + k * 8192] = n * in[THREAD + k * 8192];
}

__global__ void straight_restricted(float *__restrict__ out, const float *__restrict__ in, int n) {
#pragma unroll
  for (int k = 0; k < 8; ++k)
    // no: stall
    out[THREAD + k * 8192] = n * in[THREAD + k * 8192];
}
