// Kernels with nothing wrong, each named after the fault that it can be given.
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

typedef float Quad __attribute__((ext_vector_type(4)));

KERNEL narrow_access(Quad *__restrict__ out, const Quad *__restrict__ in) {
  out[THREAD] = in[THREAD];
}

KERNEL unfused_fma(float *v, float a, float b, int steps) {
  float x = v[THREAD];
#pragma unroll 1
  for (int s = 0; s < steps; ++s)
    x = x * a + b;
  v[THREAD] = x;
}

KERNEL fp64(float *v) { v[THREAD] = v[THREAD] * 0.3f; }

KERNEL slow_div(unsigned *v, int steps) {
  unsigned x = v[THREAD];
#pragma unroll 1
  for (int s = 0; s < steps; ++s)
    x += x >> 3;
  v[THREAD] = x;
}

KERNEL generic_access(float *out, const float *in, int rows) {
  float sum = 0;
#pragma unroll 1
  for (int r = 0; r < rows; ++r)
    sum += in[r * 4096 + THREAD];
  out[THREAD] = sum;
}

KERNEL local_memory(float *v, float a, int steps) {
  float x = v[THREAD];
#pragma unroll 1
  for (int s = 0; s < steps; ++s)
    x = x * a;
  v[THREAD] = x;
}

KERNEL uncoalesced(float *v) { v[THREAD] += 1.0f; }

#define TWICE(X, k) X(2 * (k)) X(2 * (k) + 1)
#define TAP(k) x = x * x + in[(k) * 4096 + t];
#define TAPS_2(k) TWICE(TAP, k)
#define TAPS_8(k) TAPS_2(4 * k) TAPS_2(4 * k + 1) TAPS_2(4 * k + 2) TAPS_2(4 * k + 3)

KERNEL __launch_bounds__(1024, 2) spill(float *__restrict__ out, const float *__restrict__ in, float x, int steps) {
  int t = THREAD;
#pragma unroll 1
  for (int s = 0; s < steps; ++s)
    x = x * x + t;
  TAPS_8(0) TAPS_8(1) TAPS_8(2) TAPS_8(3) TAPS_8(4) TAPS_8(5)
  out[t] = x;
}
