// RUN: %check-kernels --arch=sm_75,sm_90,sm_120

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void run_time_modulus(unsigned *v, unsigned m, int n) {
  unsigned x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // warning: slow-div: 32-bit integer division
    x = (x * x + i) % m;
  v[THREAD] = x;
}

__global__ void constant_modulus(unsigned *v, int n) {
  unsigned x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // no: slow-div
    x = (x * x + i) % 65521;
  v[THREAD] = x;
}

__global__ void wide_index(float *out, const float *in, long3 size, long pitch) {
  long i = (long)blockIdx.x * blockDim.x + threadIdx.x;
  // The slower memory of the other GPUs hides it.
  // warning(sm_90): slow-div: 64-bit
  // note(sm_75): slow-div: 64-bit
  out[i] = in[(i / size.x / size.y % size.z + i / size.x % size.y) * pitch + i % size.x];
}

// One division for each thread hides behind the traffic.
__global__ void once(float *m, const float *bias, int width) {
  // note: slow-div
  m[THREAD] += bias[THREAD / width];
}

__global__ void before_loop(float *m, const float *bias, int width, int n) {
  // note: slow-div
  float b = bias[THREAD / width];
  for (int i = 0; i < n; ++i)
    m[i * 4096 + THREAD] += b;
}

__global__ void steady_divisor(float *v, float d, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // warning: slow-div: reciprocal once
    x = (x + i) / d;
  v[THREAD] = x;
}

__global__ void reciprocal(float *v, float d, int n) {
  // note: slow-div
  float x = v[THREAD], r = 1 / d;
  for (int i = 0; i < n; ++i)
    // no: slow-div
    x = (x + i) * r;
  v[THREAD] = x;
}

__global__ void approximate(float *v, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // no: slow-div
    x = __fdividef(x - 3, x + 1);
  v[THREAD] = x;
}

// The loop waits for memory, and the division is done meanwhile.
__global__ void streaming(float *__restrict__ out, const float *__restrict__ in, float d, int n) {
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
    // note: slow-div: float
    out[i] = in[i] / d;
}
