// RUN: %check-kernels --arch=sm_89,sm_90,sm_120 --block=32

#define ACC "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
#define MMA(shape, a, b)                                                       \
  asm("mma.sync.aligned." shape " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "     \
      "{%0,%1,%2,%3};"                                                         \
      : ACC                                                                    \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
#define HALF "m16n8k16.row.col.f32.f16.f16.f32"
#define SHARED(p) "r"((unsigned)__cvta_generic_to_shared(p))

extern __shared__ unsigned tile[];

__device__ void store(float *out, const float *d) {
  for (int e = 0; e < 4; ++e)
    out[e * 32 + threadIdx.x] = d[e];
}

__global__ void scalar_fed(float *out, int n) {
  float d[4] = {};
  for (int k = 0; k < n; ++k) {
    unsigned a[4], b[2];
    for (int e = 0; e < 4; ++e)
      // warning: tensor: ldmatrix
      a[e] = tile[k * 192 + e * 32 + threadIdx.x];
    for (int e = 0; e < 2; ++e)
      b[e] = tile[k * 192 + 128 + e * 32 + threadIdx.x];
    MMA(HALF, a, b);
  }
  store(out, d);
}

__device__ void load_fragments(unsigned *a, unsigned *b, int k) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
               : SHARED(tile + k * 192 + threadIdx.x * 4));
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
               : "=r"(b[0]), "=r"(b[1])
               : SHARED(tile + k * 192 + 128 + threadIdx.x % 16 * 4));
}

__global__ void matrix_fed(float *out, int n) {
  float d[4] = {};
  for (int k = 0; k < n; ++k) {
    unsigned a[4], b[2];
    load_fragments(a, b, k);
    // note: tensor: HMMA.16816.F32.*LDSM
    MMA(HALF, a, b);
  }
  store(out, d);
}

// Fragments that are stored in the lanes' own order need no ldmatrix.
__global__ void vector_fed(float *out, int n) {
  float d[4] = {};
  for (int k = 0; k < n; ++k) {
    const uint4 &u = ((const uint4 *)tile)[k * 48 + threadIdx.x];
    const uint2 &v = ((const uint2 *)tile)[k * 96 + 64 + threadIdx.x];
    unsigned a[4] = {u.x, u.y, u.z, u.w}, b[2] = {v.x, v.y};
    MMA(HALF, a, b);
  }
  store(out, d);
}

// On sm_90, only wgmma reaches the FP8 units.
__global__ void eight_bit_floats(float *out, int n) {
  float d[4] = {};
  for (int k = 0; k < n; ++k) {
    unsigned a[4], b[2];
    load_fragments(a, b, k);
    // warning(sm_90): tensor: e4m3.*HMMA
    MMA("m16n8k32.row.col.f32.e4m3.e4m3.f32", a, b);
  }
  store(out, d);
}

// From sm_90 on, no unit multiplies 4-bit integers.
__global__ void four_bit_integers(int *out, int n) {
  int d[4] = {};
  for (int k = 0; k < n; ++k) {
    unsigned a[4], b[2];
    load_fragments(a, b, k);
    // warning(sm_90, sm_120): tensor: s4
    asm("mma.sync.aligned.m16n8k64.row.col.s32.s4.s4.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  }
  for (int e = 0; e < 4; ++e)
    out[e * 32 + threadIdx.x] = d[e];
}

// Volta's shape has had no unit of its own since sm_80.
__global__ void volta_shape(float *out, int n) {
  float d[8] = {};
  for (int k = 0; k < n; ++k) {
    unsigned a[4], b[2];
    load_fragments(a, b, k);
    // warning: tensor: m8n8k4
    asm("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%10,%11}, {%0,%1,%2,%3,%4,%5,%6,%7};"
        : ACC, "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
        : "r"(a[0]), "r"(a[1]), "r"(b[0]), "r"(b[1]));
  }
  store(out, d);
  store(out + 128, d + 4);
}
