// RUN: %check-kernels --arch=sm_80,sm_90,sm_120 --block=256

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

// 160 values are read early and used late. The loop between them waits for
// memory, with few warps to hide the wait.
__global__ void held_across_loop(float *out, const float *in, int n) {
  float early[160];
#pragma unroll
  for (int k = 0; k < 160; ++k)
    // warning: register-pressure: line 12 holds 16.
    early[k] = in[k * 4096 + THREAD];
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    out[i * 4096 + THREAD] = sum += in[i * 4096 + THREAD];
#pragma unroll
  for (int k = 0; k < 160; ++k)
    out[k * 4096 + THREAD] = early[k] * sum;
}

__global__ void read_late(float *__restrict__ out, const float *__restrict__ in, int n) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    out[i * 4096 + THREAD] = sum += in[i * 4096 + THREAD];
#pragma unroll 8
  for (int k = 0; k < 160; ++k)
    // no: register-pressure
    out[k * 4096 + THREAD] = in[k * 4096 + THREAD] * sum;
}

// The registers of a tile hold its accumulators, by design.
__global__ void tile(float *out, const float *in, int n) {
  float sum[12][12] = {};
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    float a[12], b[12];
#pragma unroll
    for (int k = 0; k < 12; ++k)
      a[k] = in[(i * 24 + k) * 4096 + THREAD], b[k] = in[(i * 24 + 12 + k) * 4096 + THREAD];
#pragma unroll
    for (int k = 0; k < 144; ++k)
      // note: register-pressure: accumulators
      sum[k / 12][k % 12] += a[k / 12] * b[k % 12];
  }
#pragma unroll
  for (int k = 0; k < 144; ++k)
    out[k * 4096 + THREAD] = sum[k / 12][k % 12];
}

// The author has said how many blocks should fit, and they do.
__global__ void __launch_bounds__(256, 1) asked_for(float *out, const float *in, int n) {
  float early[160];
#pragma unroll
  for (int k = 0; k < 160; ++k)
    // note: register-pressure
    early[k] = in[k * 4096 + THREAD];
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    out[i * 4096 + THREAD] = sum += in[i * 4096 + THREAD];
#pragma unroll
  for (int k = 0; k < 160; ++k)
    out[k * 4096 + THREAD] = early[k] * sum;
}

// A row that is read at once has all its loads in flight.
__global__ void whole_row(float *out, const float *in) {
  float row[128], sum = 0;
#pragma unroll
  for (int k = 0; k < 128; ++k)
    sum += row[k] = in[k * 4096 + THREAD];
#pragma unroll
  for (int k = 0; k < 128; ++k)
    out[k * 4096 + THREAD] = row[k] * sum;
}
