// RUN: %check-kernels --arch=sm_75,sm_90,sm_120 --block=32,8

#define X threadIdx.x
#define Y threadIdx.y
#define THREAD (Y * 32 + X)

template <typename T, int Pitch> __device__ void fill(T (*tile)[Pitch], const T *in) {
  for (int row = 0; row < 32; row += 8)
    tile[row + Y][X] = in[row * 32 + THREAD];
  __syncthreads();
}

__global__ void column(float *out, const float *in) {
  __shared__ float tile[32][32];
  fill(tile, in);
  // warning: bank-conflict: ^32-way .* pad each row of 128 bytes to 132: .* 1 wavefront$
  out[THREAD] = tile[X][Y];
}

__global__ void padded(float *out, const float *in) {
  __shared__ float tile[32][33];
  fill(tile, in);
  // no: bank-conflict
  out[THREAD] = tile[X][Y];
}

__global__ void padded_evenly(float *out, const float *in) {
  __shared__ float tile[32][36];
  fill(tile, in);
  // warning: bank-conflict: ^4-way .* pad each row of 144 bytes to 148
  out[THREAD] = tile[X][Y];
}

__global__ void doubles(double *out, const double *in) {
  __shared__ double tile[32][32];
  fill(tile, in);
  // warning: bank-conflict: takes 32 wavefronts where 2 would do; pad each row of 256 bytes to 264
  out[THREAD] = tile[X][Y];
}

// One more element would leave pairs of lanes in a bank.
__global__ void shorts(short *out, const short *in) {
  __shared__ short tile[32][32];
  fill(tile, in);
  // warning: bank-conflict: ^16-way .* pad each row of 64 bytes to 68
  out[THREAD] = tile[X][Y];
}

__global__ void swizzled(float *out, const float *in) {
  __shared__ float tile[32][32];
  tile[Y][X ^ Y] = in[THREAD];
  __syncthreads();
  // no: bank-conflict
  out[THREAD] = tile[X][Y ^ X] + tile[Y][0];
}

__global__ void slots_for_each_thread(int *out, const int *in, int n) {
  __shared__ int slots[256][8];
  for (int k = 0; k < n; ++k)
    // warning: bank-conflict: ^8-way .* pad each row of 32 bytes to 36
    slots[THREAD][k % 8] += in[k * 256 + THREAD];
  __syncthreads();
  out[THREAD] = slots[0][THREAD % 8];
}

__global__ void interleaved_tree(float *out, const float *in) {
  __shared__ float part[256];
  part[THREAD] = in[THREAD];
#pragma unroll 1
  for (unsigned step = 1; step < 256; step *= 2) {
    __syncthreads();
    if (unsigned i = 2 * step * THREAD; i < 256)
      // warning: bank-conflict
      part[i] += part[i + step];
  }
  if (THREAD == 0)
    *out = part[0];
}

__global__ void halving_tree(float *out, const float *in) {
  __shared__ float part[256];
  part[THREAD] = in[THREAD];
#pragma unroll 1
  for (unsigned step = 128; step; step /= 2) {
    __syncthreads();
    if (THREAD < step)
      // no: bank-conflict
      part[THREAD] += part[THREAD + step];
  }
  if (THREAD == 0)
    *out = part[0];
}

extern __shared__ __align__(128) float room[];

#define LOAD_MATRICES(row)                                                     \
  unsigned a, b, c, d;                                                         \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" \
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)                            \
               : "r"((unsigned)__cvta_generic_to_shared(room) + (row)));       \
  out[THREAD] = a ^ b ^ c ^ d

__global__ void matrices(unsigned *out) {
  // warning: bank-conflict: ^8-way .* pad each row of 128 bytes to 144
  LOAD_MATRICES(X % 16 * 128 + X / 16 * 16);
}

__global__ void swizzled_matrices(unsigned *out) {
  // no: bank-conflict
  LOAD_MATRICES(X % 16 * 128 + (X / 16 ^ X % 8) * 16);
}

// Padding would put the diagonal that is written in one bank.
__global__ void padding_would_hurt(float *out, const float *in) {
  room[31 + X * 31] = in[THREAD];
  __syncthreads();
  // warning: bank-conflict: to 132: .* but another access to the tile must change
  out[THREAD] = room[X * 32 + Y];
}

// Padding by one word would break the alignment of the wide store.
__global__ void written_in_vectors(float *out, float v) {
  ((float4 *)room)[THREAD] = make_float4(v, 1, 2, 3);
  __syncthreads();
  // warning: bank-conflict: ^8-way .* pad each row of 128 bytes to 144
  out[THREAD] = room[X / 4 * 32 + X % 4];
}

// Half of the lanes need half of the wavefronts, but no two meet in a bank.
__global__ void sparse_lanes(double *out) {
  if (X % 2 == 0)
    // no: bank-conflict
    ((double *)room)[THREAD] = 1;
}

__global__ void run_time_pitch(float *out, int pitch) {
  // note: bank-conflict: if pitch is 1024
  out[THREAD] = room[X * pitch + Y];
}

__global__ void table(float *out, const int *index) {
  // no: bank-conflict
  out[THREAD] = room[index[THREAD] * 32];
}

__global__ void one_counter(int *out, const int *in) {
  // no: bank-conflict
  // warning(sm_75): atomic-contention
  out[THREAD] = atomicMax((int *)room + X % 2, in[THREAD]);
}

__global__ void small_beside_the_work(float *out, int n) {
  // note: bank-conflict: ^2-way
  float v = room[2 * X];
  for (int k = 0; k < n; ++k)
    v = v * v + room[k * 32 + X];
  out[THREAD] = v;
}

// Any padding that cures the column would put the other read in conflict.
__global__ void column_and_steps(float *out, const float *in) {
  __shared__ float tile[32][32];
  tile[Y][X] = in[Y * 32 + X];
  __syncthreads();
  // warning: bank-conflict: ^32-way .* XOR the index of the 4-byte chunk with row % 32
  float column = tile[X][Y];
  out[Y * 32 + X] = column + tile[X / 8 + 4 * Y][X];
}
