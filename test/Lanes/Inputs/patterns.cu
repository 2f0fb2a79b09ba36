// Access patterns whose counts were measured on a GPU: see measured.txt. The
// name of a kernel ends in its block shape, unless that is 256 x 1 x 1.

#define KERNEL(name)                                                           \
  extern "C" __global__ void name(const float *in, float *out, int n)
#define X threadIdx.x
#define Y threadIdx.y
#define Z threadIdx.z
#define T ((Z * blockDim.y + Y) * blockDim.x + X)
#define LANE (T % 32)
#define I (blockIdx.x * blockDim.x + X)

extern __shared__ __align__(128) float tile[];

__device__ float sum(float v) { return v; }
__device__ float sum(float2 v) { return v.x * v.y; }
__device__ float sum(const float4 &v) { return v.x * v.y + v.z * v.w; }

#define GLOBAL_LOAD(name, type, index)                                         \
  KERNEL(name) { out[T] = sum(reinterpret_cast<const type *>(in)[index]); }
#define SHARED_LOAD(name, type, index)                                         \
  KERNEL(name) { out[T] = sum(reinterpret_cast<const type *>(tile)[index]); }

// Global memory.
GLOBAL_LOAD(global_shifted, float, I + 1)
GLOBAL_LOAD(global_third, float, 3 * I)
GLOBAL_LOAD(global_modulo, float, X % 4 * 64 + X / 4)
GLOBAL_LOAD(global_pair_stride, float2, 2 * I)
GLOBAL_LOAD(global_quad_shared_by_two, float4, I / 2)
GLOBAL_LOAD(global_bytes, unsigned char, 3 * I)
GLOBAL_LOAD(global_pitch, float, X *n + blockIdx.x)
GLOBAL_LOAD(global_run_time_divisor, float, X % (n / 128) * n + X / (n / 128))
GLOBAL_LOAD(global_wide_divisor, float, (X * 0x100000000ll) / (n * 0x100000ll))
GLOBAL_LOAD(global_bit_reversed, float, __brev(X) >> 24)
GLOBAL_LOAD(global_clamped, float, 8 * min(LANE, 11u))
GLOBAL_LOAD(global_shuffled, float, 16 * __shfl_xor_sync(~0u, X / 2, 5))
GLOBAL_LOAD(global_cube_4x4x16, float, Z * 4096 + Y * 64 + X)
GLOBAL_LOAD(global_planes_4x4x16, float, Z * 4096 + Y * 4 + X)
GLOBAL_LOAD(global_transposed_16x16x1, float, X *n + Y)

KERNEL(global_store_stride) { out[4 * I] = n; }
KERNEL(global_store_odd_lanes) {
  if (X & 1)
    out[I] = n;
}
KERNEL(global_first_lanes) {
  if (LANE < 5)
    out[T] = in[T * 32];
}
KERNEL(global_grid_stride) {
  float s = 0;
#pragma unroll 1
  for (int i = I; i < n; i += blockDim.x * gridDim.x)
    s += in[2 * i];
  out[T] = s;
}
KERNEL(global_row_per_thread) {
  float s = 0;
#pragma unroll 1
  for (int k = 0; k < n; ++k)
    s += in[X * n + k];
  out[T] = s;
}
KERNEL(global_selected) { out[T] = in[X & 2 ? X + 4096 : X]; }
KERNEL(global_ranked) {
  unsigned chosen = __ballot_sync(~0u, X % 4 == 1);
  if (X % 4 == 1)
    out[T] = in[__popc(chosen & ((1u << LANE) - 1))];
}
KERNEL(global_atomic) { atomicAdd(out + 2 * X, 1.f); }
KERNEL(global_short_warp_48x1x1) { out[T] = in[8 * X]; }
KERNEL(global_short_rows_12x8x1) { out[T] = in[Y * 64 + X]; }
KERNEL(global_stepped_pointer) {
  const float *p = in + X;
#pragma unroll 1
  for (unsigned k = 0; k < X % 4; ++k)
    p += 1024 << k;
  out[T] = *p;
}
KERNEL(global_nest) {
  float s = 0;
#pragma unroll 1
  for (int r = 0; r < 4; ++r)
#pragma unroll 1
    for (int c = 0; c < n; c += 256)
      s += in[r * n + c + 4 * LANE];
  out[T] = s;
}
KERNEL(global_last_warp) {
  if (X / 32 == 7)
    out[6 * X] = n;
}
__device__ __noinline__ unsigned scatter(unsigned x) { return x * x; }
GLOBAL_LOAD(global_called, float, scatter(LANE))

// Shared memory, 32 bits and fewer.
SHARED_LOAD(shared_third, float, 3 * X)
SHARED_LOAD(shared_sixth, float, 6 * X)
SHARED_LOAD(shared_bytes_column, unsigned char, LANE * 64)
SHARED_LOAD(shared_short_pairs, short, LANE / 2 * 64 + LANE % 2)
SHARED_LOAD(shared_diagonal_32x8x1, float, X * 32 + (X + Y) % 32)
SHARED_LOAD(shared_half_swizzle_32x8x1, float, X * 32 + (Y ^ (X & 7)))
SHARED_LOAD(shared_cube_4x4x16, float, X * 256 + Y * 16 + Z)
SHARED_LOAD(shared_padded_scan, float, 2 * X + (2 * X >> 5))
SHARED_LOAD(shared_by_five, float, LANE / 5 * 32)

KERNEL(shared_store_column_32x8x1) { tile[X * 32 + Y] = n; }
KERNEL(shared_store_one_word) { tile[X / 32] = n; }
KERNEL(shared_half_warp) {
  if (LANE < 16)
    out[T] = tile[LANE * 16];
}
KERNEL(shared_loop) {
  float s = 0;
#pragma unroll 1
  for (int k = 0; k < n; ++k)
    s += tile[(LANE * 8 + k) % 2048];
  out[T] = s;
}
KERNEL(shared_rotating) {
  float s = 0;
#pragma unroll 1
  for (int k = 0, at = LANE; k < n; ++k, at = (at + 1) % 32)
    s += tile[LANE * 32 + at];
  out[T] = s;
}
KERNEL(shared_interleaved_tree) {
#pragma unroll 1
  for (unsigned s = 1; s < 256; s *= 2) {
    if (2 * s * X < 256)
      tile[2 * s * X] = n;
    __syncthreads();
  }
}
KERNEL(shared_atomic) { atomicAdd((int *)tile + X / 4, X + n); }

// Shared memory, 64 and 128 bits.
SHARED_LOAD(pair_unit, float2, X)
SHARED_LOAD(pair_broadcast, float2, X / 32)
SHARED_LOAD(pair_neighbours, float2, X / 2)
SHARED_LOAD(pair_halves, float2, X % 16)
SHARED_LOAD(pair_column, float2, LANE * 16)
SHARED_LOAD(quad_broadcast, float4, X / 32)
SHARED_LOAD(quad_neighbours, float4, X / 2)
SHARED_LOAD(quad_quarters, float4, X % 8)
SHARED_LOAD(quad_rows_16x16x1, float4, Y * 8)
SHARED_LOAD(quad_every_second, float4, 2 * X)
SHARED_LOAD(quad_padded, float4, LANE * 9)
SHARED_LOAD(quad_swizzled, float4, LANE * 8 + (X / 32 ^ X % 8))

KERNEL(pair_store_stride) {
  reinterpret_cast<double *>(tile)[4 * X] = n;
}
KERNEL(quad_store_rows) {
  reinterpret_cast<float4 *>(tile)[X % 4 * 8 + X / 4] = make_float4(n, 1, 2, 3);
}

// Matrices: `row` is the byte at which a lane's row of 16 starts.
#define ADDRESS(row) (unsigned)__cvta_generic_to_shared(tile) + (row)
#define MATRIX_LOAD4(name, row)                                                \
  KERNEL(name) {                                                               \
    unsigned a, b, c, d;                                                       \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3},[%4];"\
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"(ADDRESS(row)));    \
    out[T] = a ^ b ^ c ^ d;                                                    \
  }
MATRIX_LOAD4(matrix_plain, LANE % 16 * 128 + LANE / 16 * 16)
MATRIX_LOAD4(matrix_short_rows, LANE % 16 * 32 + LANE / 16 * 16)
MATRIX_LOAD4(matrix_padded, LANE % 16 * 144 + LANE / 16 * 16)
MATRIX_LOAD4(matrix_swizzled, LANE % 16 * 128 + (LANE / 16 ^ LANE % 8) * 16)

KERNEL(matrix_two_transposed) {
  unsigned a, b;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1},[%2];"
               : "=r"(a), "=r"(b) : "r"(ADDRESS(LANE * 64)));
  out[T] = a ^ b;
}

#if __CUDA_ARCH__ >= 900
KERNEL(matrix_store) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0],{%1,%1,%1,%1};"
               :: "r"(ADDRESS(LANE * 64)), "r"(n));
}
KERNEL(copy_rows) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
               :: "r"(ADDRESS(X * 16)), "l"(in + X / 2 * n + X % 2 * 4));
}
#endif
