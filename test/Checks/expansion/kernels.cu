// RUN: %check-kernels --arch=sm_75,sm_90,sm_120

#include <cuda_bf16.h>
#include <cuda_fp8.h>

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void divide_128(unsigned __int128 *v) {
  // warning: expansion: 128-bit
  v[THREAD] = v[THREAD] / 1000;
}

__global__ void remainder_128(unsigned long *v, unsigned long a, unsigned long m) {
  unsigned __int128 product = (unsigned __int128)v[THREAD] * a;
  // warning: expansion: 128-bit
  v[THREAD] = product % m;
}

__global__ void multiply_128(unsigned __int128 *v, unsigned __int128 a, int n) {
  unsigned __int128 x = v[THREAD];
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    // note: expansion
    x = x * a + 1;
  v[THREAD] = x;
}

__global__ void shift_128(unsigned __int128 *v, const int *by) {
  unsigned __int128 x = v[THREAD];
  // note: expansion: 128-bit
  v[THREAD] = x << by[THREAD];
}

// A shift by a literal is four instructions.
__global__ void shift_128_by_literal(unsigned __int128 *v) {
  // no: expansion
  v[THREAD] = v[THREAD] >> 10;
}

__global__ void high_product(unsigned long *v, unsigned long a) {
  v[THREAD] = __umul64hi(v[THREAD], a);
}

// Only from sm_89 on does the GPU convert to FP8.
__global__ void quantize(__nv_fp8_e4m3 *out, const float *in, int n) {
  for (int i = THREAD; i < n; i += 65536)
    // warning(sm_75): expansion: FP8
    out[i] = __nv_fp8_e4m3(in[i]);
}

__global__ void brain_floats(__nv_bfloat162 *v, __nv_bfloat162 a, int n) {
  __nv_bfloat162 x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // warning(sm_75): expansion: bfloat16
    x = x * a + a;
  v[THREAD] = x;
}

// Kepler had one instruction for this.
__global__ void saturate_bytes(unsigned *v, unsigned a, int n) {
  unsigned x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // warning: expansion: vadd4
    asm("vadd4.s32.s32.s32.sat %0, %0, %1, %2;" : "+r"(x) : "r"(a + i), "r"(0));
  v[THREAD] = x;
}

__global__ void nth_bit(unsigned *v, int n) {
  // note: expansion
  v[THREAD] = __fns(v[THREAD], 0, n);
}

// The maths library is long, and its caller knows it.
__global__ void library(float *v, float y) {
  // note: expansion: powf
  v[THREAD] = powf(v[THREAD], y);
}

__global__ void square_by_pow(float *v) {
  // warning: expansion: as a product
  v[THREAD] = powf(v[THREAD] - 1, 2.0f);
}

__global__ void register_array(float *v, const int *pick) {
  float table[24];
#pragma unroll
  for (int k = 0; k < 24; ++k)
    table[k] = v[k * 4096 + THREAD];
  // note: expansion: tests each element
  v[THREAD] = table[pick[THREAD]];
}

__global__ void float_remainder(float *v, float y) {
  // note: expansion: fmodf
  v[THREAD] = fmodf(v[THREAD], y);
}

// A loop on one line is not one operation.
__global__ void one_line(unsigned long *v, int n) {
  unsigned long x = v[THREAD];
  // no: expansion
  for (int i = 0; i < n; ++i) x = (x << 13 | x >> 51) * 5 + 0xe6546b64;
  v[THREAD] = x;
}
