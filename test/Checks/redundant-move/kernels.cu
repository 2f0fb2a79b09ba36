// RUN: %check-kernels --arch=sm_75,sm_90,sm_120

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

// Each trip shifts a window of 16 registers along by one.
__global__ void sliding_window(float *out, const float *in, int n) {
  float w[16] = {};
#pragma unroll 1
  // warning: redundant-move: next trip
  for (int i = 0; i < n; ++i) {
#pragma unroll
    for (int k = 15; k; --k)
      w[k] = w[k - 1];
    w[0] = in[i * 4096 + THREAD];
    out[i * 4096 + THREAD] = w[0] - 2 * w[8] + w[15];
  }
}

// Unrolled by the window's length, the shifts are only new names.
__global__ void unrolled_window(float *out, const float *in, int n) {
  float w[16] = {};
#pragma unroll 1
  for (int i = 0; i < n; i += 16) {
#pragma unroll
    for (int j = 0; j < 16; ++j) {
#pragma unroll
      for (int k = 15; k; --k)
        w[k] = w[k - 1];
      w[0] = in[(i + j) * 4096 + THREAD];
      out[(i + j) * 4096 + THREAD] = w[0] - 2 * w[8] + w[15];
    }
  }
}

__global__ void reverse(int4 *__restrict__ out, const int4 *__restrict__ in) {
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const int4 &p = in[k * 4096 + THREAD];
    // note: redundant-move: wide store
    out[k * 4096 + THREAD] = make_int4(p.w, p.z, p.y, p.x);
  }
}

__global__ void keep_order(int4 *__restrict__ out, const int4 *__restrict__ in) {
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const int4 &p = in[k * 4096 + THREAD];
    // no: redundant-move
    out[k * 4096 + THREAD] = make_int4(p.x, p.y, p.z, p.w);
  }
}

// A move under a condition is a choice, and does work.
__global__ void sort_eight(float *v, int n) {
  float x[8];
#pragma unroll
  for (int k = 0; k < 8; ++k)
    x[k] = v[k * 4096 + THREAD];
#pragma unroll 1
  for (int pass = 0; pass < n; ++pass)
#pragma unroll
    for (int k = 0; k < 7; ++k)
      if (x[k] > x[k + 1]) {
        float t = x[k];
        x[k] = x[k + 1], x[k + 1] = t;
      }
#pragma unroll
  for (int k = 0; k < 8; ++k)
    v[k * 4096 + THREAD] = x[k];
}

// A generator's state of four words is short enough.
__global__ void xorshift(unsigned *v, int n) {
  unsigned x = v[THREAD], y = 1, z = 2, w = 3;
  for (int i = 0; i < n; ++i) {
    unsigned t = x ^ x << 11;
    x = y, y = z, z = w;
    w = w ^ w >> 19 ^ t ^ t >> 8;
  }
  v[THREAD] = w;
}
