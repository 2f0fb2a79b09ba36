// Everyday kernels, written well. Each has something that a check could take
// for a fault, and none may get a warning of any kind.

// RUN: %check-kernels --arch=sm_75,sm_86,sm_90,sm_120 --block=256

#include <cuda_fp16.h>

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)
#define GRID int(gridDim.x * blockDim.x)
#define IN(type) const type *__restrict__
#define OUT(type) type *__restrict__
typedef float quad __attribute__((ext_vector_type(4)));

__device__ float warp_sum(float x) {
  for (int d = 16; d; d /= 2)
    x += __shfl_xor_sync(~0u, x, d);
  return x;
}

__global__ void softmax(OUT(quad) out, IN(quad) in) {
  int at = THREAD / 32 * 128 + threadIdx.x % 32;
  quad v[4];
  float top = -INFINITY, sum = 0;
  for (int j = 0; j < 4; ++j) {
    v[j] = in[at + 32 * j];
    top = fmaxf(fmaxf(top, v[j].x), fmaxf(fmaxf(v[j].y, v[j].z), v[j].w));
  }
  for (int d = 16; d; d /= 2)
    top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
  for (int e = 0; e < 16; ++e)
    sum += v[e / 4][e % 4] = __expf(v[e / 4][e % 4] - top);
  // note: slow-div
  float scale = 1 / warp_sum(sum);
  for (int j = 0; j < 4; ++j)
    out[at + 32 * j] = v[j] * scale;
}

__global__ void gelu(OUT(quad) out, IN(quad) in, int n) {
  for (int i = THREAD; i < n; i += GRID) {
    quad x = in[i];
    for (int e = 0; e < 4; ++e)
      x[e] = 0.5f * x[e] * (1 + tanhf(0.7978846f * (x[e] + 0.044715f * x[e] * x[e] * x[e])));
    out[i] = x;
  }
}

__global__ void sigmoid(OUT(quad) out, IN(quad) in) {
  quad x = in[THREAD];
  for (int e = 0; e < 4; ++e)
    x[e] = 1 / (1 + expf(-x[e]));
  out[THREAD] = x;
}

__global__ void adam(OUT(float) w, OUT(float) m, OUT(float) v, IN(float) g, float rate,
                     float b1, float b2, float c1, float c2) {
  int i = THREAD;
  float mean = m[i] = b1 * m[i] + (1 - b1) * g[i];
  float square = v[i] = b2 * v[i] + (1 - b2) * g[i] * g[i];
  w[i] -= rate * (mean / c1) / (sqrtf(square / c2) + 1e-8f);
}

__global__ void dot(float *out, IN(quad) a, IN(quad) b, int n) {
  float sum = 0;
  for (int i = THREAD; i < n; i += GRID)
    for (int e = 0; e < 4; ++e)
      sum += a[i][e] * b[i][e];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0)
    atomicAdd(out, sum);
}

__global__ void histogram(unsigned *out, IN(unsigned) in, int n) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = THREAD; i < n; i += GRID)
    for (unsigned word = in[i], e = 0; e < 4; ++e)
      atomicAdd(&bins[word >> 8 * e & 255], 1);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__global__ void scan(OUT(int) out, IN(int) in) {
  __shared__ int totals[8];
  int x = in[THREAD], lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int d = 1; d < 32; d *= 2)
    if (int below = __shfl_up_sync(~0u, x, d); lane >= d)
      x += below;
  if (lane == 31)
    totals[warp] = x;
  __syncthreads();
  for (int w = 0; w < 7; ++w)
    x += w < warp ? totals[w] : 0;
  out[THREAD] = x;
}

__global__ void tree_sum(OUT(float) out, IN(float) in) {
  extern __shared__ float part[];
  part[threadIdx.x] = in[THREAD];
  __syncthreads();
  for (unsigned s = blockDim.x / 2; s; s /= 2) {
    if (threadIdx.x < s)
      part[threadIdx.x] += part[threadIdx.x + s];
    __syncthreads();
  }
  if (threadIdx.x == 0)
    out[blockIdx.x] = part[0];
}

__global__ void bitonic(int *v) {
  __shared__ int keys[256];
  int t = threadIdx.x, mine = v[THREAD];
  for (int k = 2; k <= 256; k *= 2)
    for (int j = k / 2; j; j /= 2) {
      keys[t] = mine;
      __syncthreads();
      int other = keys[t ^ j];
      __syncthreads();
      mine = !(t & k) == !(t & j) ? min(mine, other) : max(mine, other);
    }
  v[THREAD] = mine;
}

__global__ void bodies(OUT(quad) force, IN(quad) at, int n) {
  __shared__ quad tile[256];
  quad me = at[THREAD], sum = 0;
  for (int first = 0; first < n; first += 256) {
    tile[threadIdx.x] = at[first + threadIdx.x];
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < 256; ++j) {
      quad other = tile[j], d = other - me;
      float r = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 1e-6f);
      sum.xyz += d.xyz * (other.w * r * r * r);
    }
    __syncthreads();
  }
  force[THREAD] = sum;
}

// The planes above and below rotate through registers.
__global__ void stencil(OUT(float) out, IN(float) in, int pitch, int plane, int depth) {
  const float *p = in + blockIdx.y * pitch + THREAD;
  float *q = out + blockIdx.y * pitch + THREAD;
  float below = p[-plane], here = *p;
  for (int z = 0; z < depth; ++z, p += plane, q += plane) {
    float above = p[plane];
    *q = below + above + p[-1] + p[1] + p[-pitch] + p[pitch] - 6 * here;
    below = here, here = above;
  }
}

__constant__ float taps[17];

__global__ void convolve(OUT(float) out, IN(float) in) {
  __shared__ float row[272];
  row[threadIdx.x] = in[THREAD];
  if (threadIdx.x < 16)
    row[256 + threadIdx.x] = in[THREAD + 256];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 17; ++k)
    sum += taps[k] * row[threadIdx.x + k];
  out[THREAD] = sum;
}

__global__ void matrix_vector(OUT(float) y, IN(half2) a, IN(half2) x, int pairs) {
  const half2 *row = a + (long)(THREAD / 32) * pairs;
  float sum = 0;
  for (int k = threadIdx.x % 32; k < pairs; k += 32) {
    float2 u = __half22float2(row[k]), v = __half22float2(x[k]);
    sum = fmaf(u.x, v.x, fmaf(u.y, v.y, sum));
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0)
    y[THREAD / 32] = sum;
}

__global__ void embed(OUT(quad) out, IN(quad) table, IN(int) token, int width) {
  const quad *row = table + (long)token[blockIdx.x] * width;
  for (int i = threadIdx.x; i < width; i += 256)
    out[(long)blockIdx.x * width + i] = row[i];
}

__global__ void philox(OUT(uint2) out, unsigned key, int n) {
  for (int i = THREAD; i < n; i += GRID) {
    unsigned a = i, b = 0;
    for (unsigned round = 0; round < 10; ++round) {
      unsigned high = __umulhi(a, 0xd256d193), low = a * 0xd256d193;
      a = high ^ b ^ (key + round * 0x9e3779b9), b = low;
    }
    out[i] = make_uint2(a, b);
  }
}

__global__ void mix_64(unsigned long *v, int n) {
  unsigned long x = v[THREAD];
  for (int i = 0; i < n; ++i) {
    unsigned __int128 product = (unsigned __int128)x * 0xa0761d6478bd642f;
    x = (unsigned long)product ^ (unsigned long)(product >> 64);
  }
  v[THREAD] = x;
}

__global__ void mandelbrot(OUT(int) out, float step, int limit) {
  float cx = THREAD * step - 2, cy = blockIdx.y * step - 1, x = 0, y = 0;
  int i = 0;
  for (; i < limit && x * x + y * y < 4; ++i) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy, x = next;
  }
  out[blockIdx.y * 4096 + THREAD] = i;
}

__global__ void rotate(OUT(float2) v, IN(float) angle) {
  float s, c, x = v[THREAD].x, y = v[THREAD].y;
  sincosf(angle[THREAD], &s, &c);
  v[THREAD] = make_float2(x * c - y * s, x * s + y * c);
}

__global__ void option_price(OUT(double) out, IN(double) spot, double strike, double sigma) {
  double d = log(spot[THREAD] / strike) / sigma + sigma / 2;
  out[THREAD] = spot[THREAD] * normcdf(d) - strike * normcdf(d - sigma);
}

__global__ void welford(OUT(float) out, IN(float) in, int n) {
  float mean = 0, squares = 0;
  for (int i = 0; i < n; ++i) {
    float x = in[i * 4096L + THREAD], delta = x - mean;
    mean += delta / (i + 1);
    squares += delta * (x - mean);
  }
  out[THREAD] = squares / n;
}

__global__ void compact(OUT(int) out, int *count, IN(int) in) {
  int x = in[THREAD], lane = threadIdx.x % 32, first = 0;
  unsigned keep = __ballot_sync(~0u, x > 0);
  if (lane == 0)
    first = atomicAdd(count, __popc(keep));
  first = __shfl_sync(~0u, first, 0);
  if (x > 0)
    out[first + __popc(keep & ((1u << lane) - 1))] = x;
}

__global__ void dequantize(OUT(quad) out, IN(unsigned) in, IN(half) scale) {
  unsigned word = in[THREAD];
  float s = scale[THREAD / 8];
  quad v;
  for (int e = 0; e < 4; ++e)
    v[e] = s * (signed char)(word >> 8 * e);
  out[THREAD] = v;
}
