// RUN: %check-kernels --arch=sm_75,sm_90,sm_120 --block=256

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

struct Loose {
  float x, y, z, w;
};
struct alignas(16) Aligned {
  float x, y, z, w;
};

__global__ void loose(float *__restrict__ out, const Loose *__restrict__ in) {
  // warning: narrow-access: ^4 adjacent 32-bit loads could be one of 128 bits;
  Loose p = in[THREAD];
  out[THREAD] = p.x * p.y + p.z * p.w;
}

__global__ void aligned(float *__restrict__ out, const Aligned *__restrict__ in) {
  // no: narrow-access
  const Aligned &p = in[THREAD];
  out[THREAD] = p.x * p.y + p.z * p.w;
}

__global__ void halves(float4 *__restrict__ out, const float4 *__restrict__ in) {
  // warning: narrow-access: ^2 adjacent 64-bit .* could be one of 128 bits
  out[THREAD] = in[THREAD];
}

// Each index may wrap, so each has its own address register.
__global__ void separate_indices(short *out, unsigned first) {
  for (unsigned k = 0; k < 4; ++k)
    // warning: narrow-access: ^4 adjacent 16-bit stores could be one of 64 bits
    out[first + 4 * THREAD + k] = k;
}

__global__ void masked(float *__restrict__ out, const float *__restrict__ in, int n) {
  float sum = 0;
  for (int k = 0; k < 4; ++k)
    if (int i = 4 * THREAD + k; i < n)
      // warning: narrow-access: ^4 adjacent 32-bit loads
      sum += in[i];
  out[THREAD] = sum;
}

__global__ void gathered(float *__restrict__ out, const Loose *__restrict__ in, const int *index) {
  // warning: narrow-access: ^4 adjacent
  Loose p = in[index[THREAD]];
  out[THREAD] = p.x * p.y + p.z * p.w;
}

__global__ void through_a_table(float *__restrict__ out, const Loose *const *tables) {
  // warning: narrow-access: ^4 adjacent
  Loose p = tables[THREAD][threadIdx.x];
  out[THREAD] = p.x * p.y + p.z * p.w;
}

__global__ void all_pairs(float *__restrict__ out, const Loose *__restrict__ bodies, int n) {
  float x = out[THREAD], sum = 0;
  for (int k = 0; k < n; ++k) {
    // warning: narrow-access: ^4 adjacent
    Loose p = bodies[k];
    sum += (p.x - x) * p.y + p.z * p.w;
  }
  out[THREAD] = sum;
}

__global__ void rows_of_any_length(float *__restrict__ out, const float *__restrict__ in, int n) {
  const float *row = in + THREAD * n;
  // note: narrow-access: if the sizes given at run time keep them aligned to 8 bytes
  out[THREAD] = row[0] * row[1];
}

__global__ void stencil(float *__restrict__ out, const float *__restrict__ in) {
  // no: narrow-access
  out[THREAD] = in[THREAD] + in[THREAD + 1] + in[THREAD + 2] + in[THREAD + 3];
}

__global__ void interpolate(float *__restrict__ out, const float *__restrict__ in, const int *at) {
  const float *p = in + at[THREAD];
  // no: narrow-access
  out[THREAD] = p[0] + p[1];
}

__global__ void triples(float *__restrict__ out, const float3 *__restrict__ in) {
  // no: narrow-access
  float3 p = in[THREAD];
  out[THREAD] = p.x * p.y + p.z;
}

__global__ void two_arrays(float *out, const float2 *a, const float2 *b) {
  // no: narrow-access
  // warning: uncoalesced
  out[THREAD] = a[THREAD].x + b[THREAD].y;
}

__global__ void one_or_the_other(float *out, const float *in) {
  if (float v = in[THREAD]; v > 0) {
    // no: narrow-access
    out[2 * THREAD] = v;
    __threadfence_block();
  } else {
    // no: narrow-access
    out[2 * THREAD + 1] = v;
  }
}

__global__ void across_a_barrier(float *v) {
  // no: narrow-access
  v[2 * THREAD] = 1;
  __syncthreads();
  v[2 * THREAD + 1] = 2;
}

__global__ void is_volatile(float *out, const volatile float *in) {
  // no: narrow-access
  out[THREAD] = in[2 * THREAD] + in[2 * THREAD + 1];
}

__global__ void one_thread_writes(float *out, const float *in) {
  float v = in[THREAD];
  if (threadIdx.x == 0)
    // note: narrow-access
    out[2 * blockIdx.x] = v, out[2 * blockIdx.x + 1] = v * v;
}

__global__ void fallback(float *out, const float *in) {
  const float *p = in + 4 * THREAD;
  if ((size_t)in % 16 == 0) {
    const Aligned &v = *(const Aligned *)p;
    out[THREAD] = v.x * v.y + v.z * v.w;
  } else {
    // note: narrow-access
    out[THREAD] = p[0] * p[2] - p[1] * p[3];
  }
}

// The store of w changes nothing, so it is dropped.
__global__ void last_field_kept(float4 *v, float step) {
  float4 p = v[THREAD];
  p.x += step, p.y += step, p.z += step;
  // warning: narrow-access: stores of 64 \+ 32 bits .* 4 bytes that they leave out; store all 16
  v[THREAD] = p;
}

__global__ void middle_field_kept(Aligned *v, float step) {
  Aligned &p = v[THREAD];
  float x = p.x, z = p.z, w = p.w;
  // warning: narrow-access: stores of 32 \+ 64 bits
  p.x = x + step, p.z = z + step, p.w = w + step;
}

__global__ void may_alias(float *out, const Aligned *in) {
  const Aligned &p = in[THREAD];
  float *q = out + THREAD;
  // warning: narrow-access: ^4 adjacent 32-bit loads
  q[0] = p.x, q[4096] = p.y, q[8192] = p.z, q[12288] = p.w;
}

// Only unrolling makes these loads neighbours.
__global__ void one_scalar_each_trip(float *out, const float *const *rows, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k)
    // note: narrow-access
    sum += rows[k][THREAD];
  out[THREAD] = sum;
}

__global__ void rest_under_a_condition(float *out, const Loose *in) {
  const Loose &p = in[THREAD];
  // warning: narrow-access: ^4 adjacent 32-bit loads .* under one condition
  if (p.x > 0)
    out[THREAD] = p.y * p.z + p.w;
}

__global__ void three_of_four(float *out, const float2 *in) {
  const float2 *p = in + 2 * THREAD;
  // note: narrow-access: loads of 64 \+ 32 bits
  out[THREAD] = p[0].x * p[0].y + p[1].x;
}

__global__ void packed_bytes(uchar4 *out, const float *in) {
  float v = in[THREAD];
  unsigned char *p = (unsigned char *)&out[THREAD];
  // warning: narrow-access: ^4 adjacent 8-bit stores could be one of 32 bits
  p[0] = v, p[1] = v * 2, p[2] = v * 3, p[3] = v * 4;
}

__global__ void pair_amid_arithmetic(float *__restrict__ out, float x, float y) {
  x += THREAD;
#pragma unroll
  for (int step = 0; step < 60; ++step)
    x = x * y + 1, y = y * x + 1;
  // note: narrow-access: ^2 adjacent 32-bit stores
  out[2ull * THREAD] = x, out[2ull * THREAD + 1] = y;
}
