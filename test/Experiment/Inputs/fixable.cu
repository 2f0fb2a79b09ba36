// One fault in each kernel, which one edit of the source removes.

extern "C" __global__ void __launch_bounds__(1024, 2)
    bounded(float *v, int steps) {
  float r[40];
#pragma unroll
  for (int k = 0; k < 40; ++k)
    r[k] = v[k * 4096 + threadIdx.x];
#pragma unroll 1
  for (int s = 0; s < steps; ++s)
#pragma unroll
    for (int k = 0; k < 40; ++k)
      r[k] = r[k] * r[(k + 7) % 40] + 1.0f;
#pragma unroll
  for (int k = 0; k < 40; ++k)
    v[k * 4096 + threadIdx.x] = r[k];
}

extern "C" __global__ void rolled(float *v, int steps) {
  float r[8];
  for (int k = 0; k < 8; ++k)
    r[k] = v[k * 4096 + threadIdx.x];
#pragma unroll 1
  for (int s = 0; s < steps; ++s) {
#pragma unroll 1
    for (int k = 0; k < 8; ++k)
      r[k] = r[k] * r[k] + 1.0f;
  }
  for (int k = 0; k < 8; ++k)
    v[k * 4096 + threadIdx.x] = r[k];
}

extern "C" __global__ void strided(float *v, float k, int n) {
  int stride = gridDim.x * blockDim.x;
#pragma unroll 4
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
    v[i] *= k;
}

struct Pixel {
  float r, g, b, a;
};

extern "C" __global__ void packed(float *out, const Pixel *in) {
  Pixel p = in[threadIdx.x];
  out[threadIdx.x] = (p.r + p.g + p.b) * p.a;
}

extern "C" __global__ void quads(float *out, const float *in) {
  const float *mine = in + 4 * threadIdx.x;
  out[threadIdx.x] = (mine[0] + mine[1] + mine[2]) * mine[3];
}

extern "C" __global__ void aliased(float *out, const float *in, int n) {
#pragma unroll 4
  for (int i = 0; i < n; ++i)
    out[i * 1024 + threadIdx.x] = in[i * 1024 + threadIdx.x] + 1.0f;
}

#define DAMPING 0.99

extern "C" __global__ void literals(float *v) {
  float x = v[threadIdx.x];
  v[threadIdx.x] = x * 1e-3 + // 0.5 in a comment stays
                   x * x * DAMPING + .25;
}

__device__ __noinline__ float smooth(float x);
__device__ __noinline__ float smooth(float x) { return x * (3.0f - x); }

extern "C" __global__ void called(float *v, int steps) {
  float x = v[threadIdx.x];
#pragma unroll 1
  for (int s = 0; s < steps; ++s)
    x = smooth(x);
  v[threadIdx.x] = x;
}

struct Table {
  float weight[64];
};

extern "C" __global__ void by_value(float *v, Table table, int i) {
  float w;
  asm("ld.f32 %0, [%1];" : "=f"(w) : "l"(&table.weight[i]));
  v[threadIdx.x] *= w;
}

constexpr int Side = 32;

extern "C" __global__ void tiled(float *out, const float *in) {
  __shared__ float tile[Side][Side];
  int x = threadIdx.x % Side, y = threadIdx.x / Side;
  tile[y][x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[x][y];
}

extern "C" __global__ void flat(float *out, const float *in) {
  __shared__ float tile[Side * Side];
  int x = threadIdx.x % Side, y = threadIdx.x / Side;
  tile[y * Side + x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[x * Side + y];
}

// Padding this one would compile, and compute something else.
extern "C" __global__ void reshaped(float *out, const float *in) {
  __shared__ float tile[Side][Side];
  (&tile[0][0])[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x % Side][threadIdx.x / Side];
}

extern "C" __global__ void unfused(float *cell, float k) {
  float v = cell[threadIdx.x];
  for (int step = 0; step < 64; ++step)
    if (step < k)
      v += v * k;
    else
      v += k;
  cell[threadIdx.x] = v;
}

extern "C" __global__ void copied(float4 *__restrict__ out,
                                  const float4 *__restrict__ in) {
  out[threadIdx.x] = in[threadIdx.x];
}

extern "C" __global__ void touched(float4 *__restrict__ out,
                                   const float4 *__restrict__ in) {
  float4 p = in[threadIdx.x];
  p.x *= 2;
  out[threadIdx.x] = p;
}

extern "C" __global__ void shared_quads(float *out, const float *in, int n) {
  __shared__ char flags[3];
  __shared__ float row[4096];
  flags[threadIdx.x % 3] = n;
  row[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float sum = flags[n];
#pragma unroll 1
  for (int j = 0; j < n; ++j) {
    const float *p = row + 4 * (threadIdx.x ^ j);
    sum += p[0] * p[1] + p[2] * p[3];
  }
  out[threadIdx.x] = sum;
}

extern "C" __global__ void __maxnreg__(32) capped(float *out, const float *in, int n) {
  float a[40];
#pragma unroll
  for (int k = 0; k < 40; ++k)
    a[k] = in[k * 1024 + threadIdx.x];
#pragma unroll 1
  for (int j = 0; j < n; ++j)
#pragma unroll
    for (int k = 0; k < 40; ++k)
      a[k] = a[k] * a[k] + in[j];
#pragma unroll
  for (int k = 0; k < 40; ++k)
    out[k * 1024 + threadIdx.x] = a[k];
}
