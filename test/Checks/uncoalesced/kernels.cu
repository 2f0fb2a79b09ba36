// RUN: %check-kernels --arch=sm_75,sm_90,sm_120 --block=256

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void every_second(float *out, const float *in) {
  // warning: uncoalesced: load touches 8 sectors where 4 would do: lanes are 8 bytes apart
  out[THREAD] = in[2 * THREAD];
}

__global__ void scattered_store(short *out, const short *in) {
  // warning: uncoalesced: store touches 32 sectors where 2 would do
  out[THREAD * 100] = in[THREAD];
}

struct Particle {
  float x, y, z, mass, vx, vy, vz, charge;
};

// One layout is one finding, on its first line.
__global__ void two_fields(float *out, const Particle *in) {
  // warning: uncoalesced: array of its own
  float mass = in[THREAD].mass;
  // no: uncoalesced
  float charge = in[THREAD].charge;
  out[THREAD] = mass / 2 + charge;
}

// Each sector is used up in later trips, but every lane has its own cache line.
__global__ void row_for_each_thread(float *out, const float *in) {
  float sum = 0;
  for (int k = 0; k < 512; ++k)
    // warning: uncoalesced: 2048 bytes apart; let threadIdx.x run along the rows
    sum += in[THREAD * 512 + k];
  out[THREAD] = sum;
}

__global__ void run_time_rows(float *out, const float *in, int rows, int width) {
  if (THREAD >= rows)
    return;
  float sum = 0;
  for (int k = 0; k < width; ++k)
    // warning: uncoalesced: if width is 1024
    sum += in[(size_t)THREAD * width + k];
  out[THREAD] = sum;
}

__global__ void flat_transpose(float *out, const float *in, int rows, int columns) {
  int i = THREAD;
  if (i < rows * columns)
    // warning: uncoalesced: store .* if rows is 1024
    out[i % columns * rows + i / columns] = in[i];
}

__global__ void chunk_for_each_thread(float *v, int chunk) {
  for (int i = THREAD * chunk; i < (THREAD + 1) * chunk; ++i)
    // warning: uncoalesced: if chunk is 1024
    v[i] = v[i] * v[i];
}

__global__ void behind_a_flag(float *out, const float *in, int mode) {
  if (mode == 2)
    // warning: uncoalesced
    out[THREAD] = in[THREAD * 32];
}

__global__ void behind_data(float *out, const float *in, const int *keep) {
  if (keep[THREAD])
    // warning: uncoalesced: 32 sectors
    out[THREAD] = in[THREAD * 32];
}

// Nothing else moves along the array, so the stride may well be 1.
__global__ void run_time_stride(float *v, int stride) {
  // note: uncoalesced: if stride is 1024; pass a stride of one
  v[THREAD * stride] *= 2;
}

// The three loads use every byte of the same few lines.
__global__ void whole_small_struct(float *out, const float3 *in) {
  // note: uncoalesced
  float3 p = in[THREAD];
  out[THREAD] = p.x * p.y + p.z;
}

__global__ void column_for_each_thread(float *out, const float *in, int rows, int width) {
  float sum = 0;
  for (int k = 0; k < rows; ++k)
    // no: uncoalesced
    sum += in[k * width + THREAD];
  out[THREAD] = sum;
}

__global__ void gather(float *out, const float *in, const int *index) {
  // no: uncoalesced
  out[THREAD] = in[index[THREAD] * 32];
}

__global__ void stride_in_memory(float *out, const float *in, const int *stride) {
  // no: uncoalesced
  out[THREAD] = in[THREAD * *stride];
}

__global__ void shifted_and_permuted(float *out, const float *in, int offset) {
  // no: uncoalesced
  out[THREAD + offset] = in[THREAD + 1] + in[THREAD ^ 21] + in[THREAD / 4];
}

__global__ void one_for_each_warp(float *out, const float *in) {
  float v = in[THREAD];
  for (int d = 16; d; d /= 2)
    v += __shfl_down_sync(~0u, v, d);
  if (threadIdx.x % 32 == 0)
    // no: uncoalesced
    out[THREAD * 64] = v;
}

__global__ void once_before_a_loop(float *out, const float *in, const float *seed, int rows) {
  // note: uncoalesced
  float sum = seed[THREAD * 64];
  for (int k = 0; k < rows; ++k)
    sum += in[k * 4096 + THREAD];
  out[THREAD] = sum;
}

// The first loop is for threads past the end, which a long row does not have.
__global__ void ragged_end(float *out, const float4 *in, int n) {
  int i = (n + 3) / 4 + threadIdx.x - blockDim.x;
  float sum = 0;
  for (; (i + 1) * sizeof(float4) > n * sizeof(float); i -= blockDim.x)
#pragma unroll 1
    for (int k = 0; k < 1 + n % 2; ++k)
      // note: uncoalesced
      sum += ((const float *)in)[4 * i + k];
  for (; i >= 0; i -= blockDim.x)
    sum += in[i].x * in[i].y + in[i].z * in[i].w;
  out[THREAD] = sum;
}

__global__ void interleaved_fields(float2 *out, const float *in) {
  float v = in[THREAD];
  // no: uncoalesced
  // warning: narrow-access
  ((float *)out)[2 * THREAD] = v, ((float *)out)[2 * THREAD + 1] = -v;
}

__global__ void short_chunk(float *out, const float *in) {
#pragma unroll 1
  for (int k = 0; k < 8; ++k)
    // warning: uncoalesced: 32 bytes apart
    out[THREAD * 8 + k] = in[k * 4096 + THREAD];
}

__global__ void blocks_innermost(float *v) {
  // warning: uncoalesced: if the grid is 8 blocks wide
  v[threadIdx.x * gridDim.x + blockIdx.x] *= 2;
}

// No sector is wasted, and the arithmetic hides the extra lookups.
__global__ void chunk_then_much_work(float *out, const float *in) {
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 17; ++k)
    // note: uncoalesced
    sum += in[THREAD * 17 + k];
#pragma unroll
  for (int k = 0; k < 1000; ++k)
    sum = sum * sum + 0.25f;
  out[THREAD] = sum;
}

__global__ void partial_vector(float *out, const short *in, unsigned long n) {
  float sum = 0;
#pragma unroll 1
  for (long k = 0; k < 8 && threadIdx.x * 8L + k < n; ++k)
    // note: uncoalesced
    sum += in[threadIdx.x * 8L + k];
  out[threadIdx.x] = sum;
}

__global__ void absurd_stride(float *out, const float *in, long a, long b, long c) {
  // note: uncoalesced: would do, if
  out[THREAD] = in[threadIdx.x * a * b * c];
}
