// RUN: %check-kernels --arch=sm_75,sm_90,sm_120

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void not_contracted(float *v, float a, int n) {
#pragma clang fp contract(off)
  float x = v[THREAD];
  for (int i = 0; i < n; ++i)
    x = x * a + 1;
  v[THREAD] = x;
}

// The product reaches its addition through a choice.
__global__ void through_select(float *v, float a, float b, int n) {
  float x = v[THREAD], y = x + 1;
  for (int i = 0; i < n; ++i)
    // warning: unfused-fma: FADD.*FMUL
    x += i & n ? x * a : b, y += i & n ? y * a : b;
  v[THREAD] = x - y;
}

__global__ void fused(float *v, float a, float b, int n) {
  float x = v[THREAD], y = x + 1;
  for (int i = 0; i < n; ++i)
    // no: unfused-fma
    x = i & n ? fmaf(x, a, x) : x + b, y = i & n ? fmaf(y, a, y) : y + b;
  v[THREAD] = x - y;
}

// Memory limits this kernel, so the extra instruction costs nothing.
__global__ void streaming(float *v, const float *w, float a, float b) {
  float x = w[THREAD];
  // note: unfused-fma
  v[THREAD] += x > 0 ? x * a : b;
}

__global__ void rounded_by_name(float *v, float a, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // note: unfused-fma: asks for each to be rounded
    x = __fadd_rn(__fmul_rn(x, a), 1);
  v[THREAD] = x;
}

__global__ void hoisted(float *v, float a, int n) {
  float step = v[THREAD] * a, x = step;
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    // note: unfused-fma: before the loop
    x = fabsf(x - 1) + step;
  v[THREAD] = x;
}

__global__ void compensated_sum(float *out, const float *in, int n) {
  float sum = 0, lost = 0;
  for (int i = 0; i < n; ++i) {
    float term = in[i * 4096 + THREAD] - lost, next = sum + term;
    // no: unfused-fma
    lost = (next - sum) - term;
    sum = next;
  }
  out[THREAD] = sum;
}

__global__ void library(float *v, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i)
    x = expf(x) + logf(x) + tanhf(x) + erff(x);
  v[THREAD] = x;
}
