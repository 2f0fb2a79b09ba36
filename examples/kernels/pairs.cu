// Faults in kernels whose time is spent in the SM, each beside its cure, and a
// program that launches them all. docs/gpu-measurements.md has their times.

#include <cmath>
#include <cstdio>
#include <cuda_runtime.h>
#include <vector>

#define KERNEL(name, body)                                                     \
  extern "C" __global__ void name(const float *__restrict__ in,                \
                                  float *__restrict__ out, int n) {            \
    body(in, out, n, blockIdx.x * blockDim.x + threadIdx.x);                   \
  }
#define PAIR(name)                                                             \
  template <bool Fixed>                                                        \
  __device__ __forceinline__ void name##_body(                                 \
      const float *__restrict__ in, float *__restrict__ out, int n, int t);    \
  KERNEL(name, name##_body<false>)                                             \
  KERNEL(name##_fixed, name##_body<true>)                                      \
  template <bool Fixed>                                                        \
  __device__ __forceinline__ void name##_body(                                 \
      const float *__restrict__ in, float *__restrict__ out, int n, int t)

PAIR(horner) {
  float x = in[t] * 0.5f, p[4] = {0, 1, 2, 3};
  for (int i = 0; i < n; ++i)
    for (float &term : p)
      term = Fixed ? term * x + 0.25f : __fmul_rn(term, x) + 0.25f;
  out[t] = (p[0] + p[1]) + (p[2] + p[3]);
}

PAIR(decay) {
  float x = in[t], level = 0;
  for (int i = 0; i < n; ++i)
    level = Fixed ? level * 0.9f + x : level * 0.9 + x;
  out[t] = level;
}

template <int Alignment> struct alignas(Alignment) Quad {
  float x, y, z, w;
};

PAIR(palette) {
  auto *colours = reinterpret_cast<const Quad<Fixed ? 16 : 4> *>(in);
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    auto &c = colours[(t + i * 96) & 1023];
    sum += c.x * c.y + c.z * c.w;
  }
  out[t] = sum;
}

PAIR(swapped_axes) {
  constexpr int Side = 4096;
  int at = Fixed ? t : t % Side * Side + t / Side;
  out[at] = 2 * in[at];
}

PAIR(column_walk) {
  __shared__ float tile[32][Fixed ? 33 : 32];
  for (int e = threadIdx.x; e < 1024; e += 256)
    tile[e / 32][e % 32] = in[e];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum = sum * 0.5f + tile[threadIdx.x % 32][(i + blockIdx.x) % 32];
  out[t] = sum;
}

PAIR(two_tables) {
  __shared__ float near[256];
  near[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  auto sumOf = [&](const float *table) {
    float sum = 0;
    for (int i = 0; i < n; ++i)
      sum = sum * 0.5f + table[(t + i) & 255];
    return sum;
  };
  if constexpr (Fixed)
    out[t] = n > 8 ? sumOf(near) : sumOf(in);
  else
    out[t] = sumOf(n > 8 ? near : in);
}

// The run passes n = 250, so the divisor is always that. Only the cure knows.
PAIR(wrap_around) {
  unsigned at = t, sum = 0;
  for (int i = 0; i < n; ++i) {
    at = at * 1664525 + 1013904223;
    sum += Fixed ? at % 250 : at % (n + i / 256);
  }
  out[t] = sum;
}

PAIR(stencil_rows) {
  float sum = 0;
  const float *row = in + (t & 255);
#pragma unroll 1
  for (int i = 0; i < n; ++i, row += 256)
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      // The mask changes nothing, but the compiler cannot know that.
      sum += Fixed ? row[k * 32] : in[((t & 255) + i * 256 + k * 32) & 0xfffff];
    }
  out[t] = sum;
}

PAIR(delay_line) {
  float tap[8];
  for (int k = 0; k < 8; ++k)
    tap[k] = in[t + k];
  constexpr int Unroll = Fixed ? 8 : 1;
#pragma unroll Unroll
  for (int i = 0; i < n; ++i) {
    float next = tap[0] * 0.5f + tap[5] * 0.5f;
    for (int k = 0; k < 7; ++k)
      tap[k] = tap[k + 1];
    tap[7] = next;
  }
  out[t] = tap[7];
}

// The cure gives odd elements to one half of the block, and even to the other.
PAIR(odd_and_even) {
  int at = Fixed ? t / 256 * 256 + threadIdx.x % 128 * 2 + threadIdx.x / 128 : t;
  float x = in[at] * 0.5f;
  if (at & 1)
    for (int i = 0; i < n; ++i)
      x = 2.5f * x * (1 - x);
  else
    for (int i = 0; i < n; ++i)
      x = (x * x + 0.1f) * x + 0.2f;
  out[at] = x;
}

__device__ __noinline__ float ease(float x) { return x * x * (3 - 2 * x); }

PAIR(eased) {
  float x = in[t] * 0.5f, sum = 0;
  for (int i = 0; i < n; ++i, x *= 0.99f)
    sum += Fixed ? x * x * (3 - 2 * x) : ease(x);
  out[t] = sum;
}

// The cure takes four sweeps of the data, with a quarter of the sums in each.
PAIR(soft_counts) {
  constexpr int Pitch = 1 << 18, Bins = 128, AtOnce = Fixed ? 32 : Bins;
#pragma unroll 1
  for (int first = 0; first < Bins; first += AtOnce) {
    float count[AtOnce] = {};
#pragma unroll 1
    for (int r = 0; r < n; ++r) {
      float x = in[r * Pitch + t] * Bins - first;
#pragma unroll
      for (int k = 0; k < AtOnce; ++k)
        count[k] += fabsf(x - k);
    }
#pragma unroll
    for (int k = 0; k < AtOnce; ++k)
      out[(first + k) * Pitch + t] = count[k];
  }
}

using Kernel = void (*)(const float *, float *, int);
constexpr size_t Inputs = 1 << 26, Outputs = 1 << 25;

std::vector<float> launch(Kernel kernel, int blocks, const float *in, int n) {
  std::vector<float> result(Outputs);
  float *out;
  cudaMalloc(&out, Outputs * sizeof(float));
  cudaMemset(out, 0, Outputs * sizeof(float));
  for (int i = 0; i < 20; ++i)
    kernel<<<blocks, 256>>>(in, out, n);
  cudaMemcpy(result.data(), out, Outputs * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(out);
  return result;
}

int main() {
  std::vector<float> numbers(Inputs);
  unsigned state = 1;
  for (float &number : numbers) {
    state = state * 1664525 + 1013904223;
    number = 0.5f + (state >> 8) * 0x1p-25f;
  }
  float *in;
  cudaMalloc(&in, Inputs * sizeof(float));
  cudaMemcpy(in, numbers.data(), Inputs * sizeof(float), cudaMemcpyHostToDevice);

  auto compare = [&](const char *name, Kernel faulty, Kernel fixed, int blocks, int n) {
    std::vector<float> a = launch(faulty, blocks, in, n), b = launch(fixed, blocks, in, n);
    size_t differing = 0;
    for (size_t i = 0; i < Outputs; ++i)
      differing += !(std::fabs(a[i] - b[i]) <= 1e-4f * std::fmax(1, std::fabs(a[i])));
    std::printf("%s: %zu results differ\n", name, differing);
  };
#define COMPARE(name, blocks, n) compare(#name, name, name##_fixed, blocks, n)
  COMPARE(horner, 4224, 1024);
  COMPARE(decay, 4224, 1024);
  COMPARE(palette, 4224, 256);
  COMPARE(swapped_axes, 65536, 0);
  COMPARE(column_walk, 4224, 256);
  COMPARE(two_tables, 4224, 1024);
  COMPARE(wrap_around, 4224, 250);
  COMPARE(stencil_rows, 4224, 64);
  COMPARE(delay_line, 4224, 1024);
  COMPARE(odd_and_even, 4224, 1024);
  COMPARE(eased, 4224, 256);
  COMPARE(soft_counts, 1024, 128);

  cudaError_t status = cudaGetLastError();
  std::puts(cudaGetErrorString(status));
  return status != cudaSuccess;
}
