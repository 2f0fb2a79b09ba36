// Times small kernels that each strain one part of a GPU, on many launches, and
// prints a launch file. The timings of lib/Cost are fitted to these.
//
//   nvcc -O3 -arch=sm_90 timings.cu -o timings && ./timings > timings.json

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <string>

#define KERNEL(Name)                                                           \
  extern "C" __global__ void Name(float *out, const float *in, int n, int a,   \
                                  int b)
#define INSTANCE(Name, ...)                                                    \
  KERNEL(Name) { __VA_ARGS__(out, in, n, a, b); }
#define BODY(Name)                                                             \
  __device__ __forceinline__ void Name(float *out, const float *in, int n,     \
                                       int a, int b)
#define ROLLED _Pragma("unroll 1")

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int threads() { return gridDim.x * blockDim.x; }
__device__ float total(float x) { return x; }
__device__ float total(float4 x) { return x.x + x.y + x.z + x.w; }
__device__ unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  return (x ^ x >> 15) * 0x846ca68bu >> 3;
}

// Memory: `a` passes over `n` elements, with U loads in flight.
template <class T, int U, bool Writes> BODY(stream) {
  float sum = 0;
  ROLLED for (int pass = 0; pass < a; ++pass) {
    ROLLED for (int i = thread(); i + (U - 1) * threads() < n;
                i += U * threads()) {
      T v[U];
      for (int u = 0; u < U; ++u)
        v[u] = ((const T *)in)[i + u * threads()];
      for (int u = 0; u < U; ++u)
        if (Writes)
          ((T *)out)[i + u * threads()] = v[u];
        else
          sum += total(v[u]);
    }
  }
  if (!Writes)
    out[thread()] = sum;
}
INSTANCE(sum1, stream<float, 1, false>)
INSTANCE(sum4, stream<float, 4, false>)
INSTANCE(sum16, stream<float, 16, false>)
INSTANCE(wide_sum1, stream<float4, 1, false>)
INSTANCE(wide_sum4, stream<float4, 4, false>)
INSTANCE(copy1, stream<float, 1, true>)
INSTANCE(copy4, stream<float, 4, true>)
INSTANCE(wide_copy2, stream<float4, 2, true>)
KERNEL(copy_once) { out[thread()] = in[thread()]; }
KERNEL(wide_copy_once) {
  ((float4 *)out)[thread()] = ((const float4 *)in)[thread()];
}
KERNEL(fill_once) { out[thread()] = 1; }
KERNEL(wide_fill_once) { ((float4 *)out)[thread()] = {1, 2, 3, 4}; }
KERNEL(strided_read) { out[thread()] = in[thread() * a]; }
KERNEL(strided_write) { out[thread() * a] = in[thread()]; }
KERNEL(field_writes) {
  ROLLED for (int k = 0; k < a; ++k) out[thread() * a + k] = k;
}
// Each thread updates 4 words, which lie `a` apart. The stores may overlap the
// loads.
template <bool LoadsFirst> BODY(field_updates) {
  float v[4], *mine = out + thread() / a * 4 * a + thread() % a;
  for (int k = 0; LoadsFirst && k < 4; ++k)
    v[k] = mine[k * b];
  for (int k = 0; k < 4; ++k)
    mine[k * a] = (LoadsFirst ? v[k] : mine[k * b]) + 1;
}
INSTANCE(updates_in_turn, field_updates<false>)
INSTANCE(updates_at_once, field_updates<true>)
KERNEL(strided_table) {
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < b; ++k)
    sum += in[(threadIdx.x * a + k * 32) & (n - 1)];
  out[thread()] = sum;
}
KERNEL(gather) {
  float sum = 0;
#pragma unroll 4
  for (int k = 0; k < a; ++k)
    sum += in[scramble(thread() * a + k) & (n - 1)];
  out[thread()] = sum;
}
KERNEL(scatter) {
  ROLLED for (int k = 0; k < a; ++k) out[scramble(thread() * a + k) & (n - 1)] =
      k;
}
template <int U> BODY(rows) {
  float sum = 0;
#pragma unroll U
  for (int k = 0; k < a; ++k)
    sum += in[thread() * b + k];
  out[thread()] = sum;
}
INSTANCE(rows1, rows<1>)
INSTANCE(rows4, rows<4>)
INSTANCE(rows16, rows<16>)
KERNEL(update) {
  ROLLED for (int k = 0; k < a; ++k) out[thread()] += in[k * b];
}
KERNEL(stencil) {
  int x = blockIdx.x * blockDim.x + threadIdx.x,
      y = blockIdx.y * blockDim.y + threadIdx.y;
  int i = ((blockIdx.z + 1) * n + y) * n + x;
  out[i] = in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n] +
           in[i - n * n] + in[i + n * n];
}
KERNEL(naive_product) {
  int x = blockIdx.x * blockDim.x + threadIdx.x,
      y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += in[y * n + k] * in[(n + k) * n + x];
  out[y * n + x] = sum;
}
KERNEL(tiled_product) {
  __shared__ float left[16][16], right[16][16];
  int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 16 + tx,
      y = blockIdx.y * 16 + ty;
  float sum = 0;
  ROLLED for (int k = 0; k < n; k += 16) {
    left[ty][tx] = in[y * n + k + tx];
    right[ty][tx] = in[(n + k + ty) * n + x];
    __syncthreads();
    for (int j = 0; j < 16; ++j)
      sum += left[ty][j] * right[j][tx];
    __syncthreads();
  }
  out[y * n + x] = sum;
}
KERNEL(block_sum) {
  __shared__ float part[1024];
  part[threadIdx.x] = in[thread()];
  for (int s = blockDim.x / 2; __syncthreads(), s; s /= 2)
    if (threadIdx.x < s)
      part[threadIdx.x] += part[threadIdx.x + s];
  if (!threadIdx.x)
    out[blockIdx.x] = part[0];
}
template <int Words, bool Writes> BODY(local) {
  float held[Words], sum = 0;
  for (int k = 0; k < Words; ++k)
    held[k] = k + b;
#pragma unroll 4
  for (int k = 0; k < a; ++k) {
    sum += held[k * b % Words];
    if (Writes)
      held[(k * b + Words / 2) % Words] = k;
  }
  out[thread()] = sum;
}
INSTANCE(local_read16, local<16, false>)
INSTANCE(local_read64, local<64, false>)
INSTANCE(local_read256, local<256, false>)
INSTANCE(local_write16, local<16, true>)
INSTANCE(local_write64, local<64, true>)
INSTANCE(local_write256, local<256, true>)

// Pipes: `a` trips of 32 operations, in C independent chains.
#define CHAINS(Name, Type, Step)                                               \
  template <int C> BODY(Name) {                                                \
    Type v[C], y = Type(in[threadIdx.x]), z = Type(in[threadIdx.x + 1]);       \
    for (int c = 0; c < C; ++c)                                                \
      v[c] = Type(in[threadIdx.x + c]);                                        \
    ROLLED for (int k = 0; k < a; ++k) {                                       \
      _Pragma("unroll") for (int u = 0; u < 32; ++u) {                         \
        Type x = v[u % C];                                                     \
        v[u % C] = Step;                                                       \
      }                                                                        \
    }                                                                          \
    for (int c = 0; c < C; ++c)                                                \
      y += v[c];                                                               \
    out[thread()] = float(y) + float(z);                                       \
  }                                                                            \
  INSTANCE(Name##1, Name<1>) INSTANCE(Name##4, Name<4>)
CHAINS(ffma, float, x *y + z)
CHAINS(dfma, double, x *y + z)
CHAINS(imad, unsigned, x *x + z)
CHAINS(imad_high, unsigned, __umulhi(x, y))
CHAINS(long_product, size_t, x *x + z)
CHAINS(logic, unsigned, __funnelshift_l(x, x, 3) ^ y)
CHAINS(hash, unsigned, (x ^ x >> 15) * 0x846ca68bu)
CHAINS(clamp, float, fminf(x *y + z, y))
CHAINS(sine, float, __sinf(x))
CHAINS(root, float, rsqrtf(x *x + 1) * y + z)
CHAINS(bits, unsigned, __popc(x) + y)
CHAINS(convert, float, float(int(x) + b))
CHAINS(widen, float, float(x * 1.1 + 0.3))
CHAINS(divide, float, y / (x + z))
CHAINS(long_divide, double, y / (x + z))
CHAINS(shuffle, float, __shfl_xor_sync(~0u, x, 1) + y)
CHAINS(hfma, __half, __hfma(x, y, z))
KERNEL(tensor) {
  float d[4][4] = {};
  ROLLED for (int k = 0; k < a; ++k) for (auto &c : d) asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},"
      "{%4,%4,%4,%4},{%4,%4},{%0,%1,%2,%3};" : "+f"(c[0]),
      "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) : "r"(b));
  out[thread()] = d[0][0] + d[1][1] + d[2][2] + d[3][3];
}
template <class T> BODY(shared) {
  __shared__ T table[1024];
  table[threadIdx.x] = ((const T *)in)[threadIdx.x];
  __syncthreads();
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < a; ++k)
    sum += total(table[(threadIdx.x * b + k) & 1023]);
  out[thread()] = sum;
}
INSTANCE(shared_words, shared<float>)
INSTANCE(shared_quads, shared<float4>)
__constant__ float constants[16384];
KERNEL(constant_table) {
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < a; ++k)
    sum += constants[(threadIdx.x % 32 * b + k) & (n - 1)];
  out[thread()] = sum;
}

// Control.
KERNEL(empty) {}
KERNEL(tight_loop) {
  float x = n;
  ROLLED for (int k = 0; k < a; ++k) x = x * x + 1;
  out[thread()] = x;
}
KERNEL(branches) {
  float x = n, y = b;
  ROLLED for (int k = 0; k < a;
              ++k) if ((threadIdx.x * b + k) & 1) for (int u = 0; u < 12; ++u)
      x = x * x + y;
  else for (int u = 0; u < 12; ++u) y = y * y - x;
  out[thread()] = x + y;
}
KERNEL(barriers) {
  float x = n;
  ROLLED for (int k = 0; k < a; ++k) {
    x = x * x + 1;
    __syncthreads();
  }
  out[thread()] = x;
}
template <int Length> BODY(long_code) {
  float v[4] = {in[0], in[1], in[2], in[3]};
  ROLLED for (int k = 0; k < a; ++k) {
#pragma unroll
    for (int u = 0; u < Length; ++u)
      v[u % 4] = v[u % 4] * v[u % 4] + 1;
  }
  out[thread()] = v[0] + v[1] + v[2] + v[3];
}
INSTANCE(code512, long_code<512>)
INSTANCE(code1536, long_code<1536>)
INSTANCE(code4096, long_code<4096>)
INSTANCE(code12288, long_code<12288>)

// Atomics: `b` neighbouring threads share an address, of `n` that lie `a`
// apart.
__device__ int slot(int n, int a, int b) {
  return (thread() / b & (n - 1)) * a;
}
KERNEL(add_reals) { atomicAdd(out + slot(n, a, b), float(threadIdx.x)); }
KERNEL(add_integers) { atomicAdd((int *)out + slot(n, a, b), threadIdx.x); }
KERNEL(take_tickets) {
  ((int *)in)[thread()] = atomicAdd((int *)out + slot(n, a, b), threadIdx.x);
}
template <class T> BODY(shared_adds) {
  __shared__ T bins[1024];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int k = 0; k < a; ++k)
    atomicAdd(bins + ((threadIdx.x / b + k * 32) & 1023), T(k));
  __syncthreads();
  out[thread()] = bins[threadIdx.x];
}
INSTANCE(shared_integer_adds, shared_adds<int>)
INSTANCE(shared_real_adds, shared_adds<float>)
#define FENCED(Name, Fence)                                                    \
  KERNEL(Name) {                                                               \
    ROLLED for (int k = 0; k < a; ++k) {                                       \
      if (b)                                                                   \
        out[thread()] = k;                                                     \
      asm volatile(Fence ::: "memory");                                        \
    }                                                                          \
  }
FENCED(block_fence, "fence.sc.cta;")
FENCED(device_fence, "fence.sc.gpu;")
FENCED(release_fence, "fence.acq_rel.gpu;")
FENCED(system_fence, "fence.sc.sys;")

// Keeps the GPU busy while the timed launch is queued.
__global__ void spin() {
  for (long long start = clock64(); clock64() - start < 100000;)
    ;
}
__global__ void fill(float *data) { data[thread()] = 1.25f + thread() % 7; }

namespace {

constexpr int K = 1 << 10, M = 1 << 20;
float *Out, *In, *Saved;
int Multiprocessors;

struct Case {
  dim3 Grid, Block;
  /// The words of the two buffers that the launch may touch.
  size_t Written, Read;
  int N, A, B;
  int SharedBytes = 0;
};

std::string hexOf(const void *Value, size_t Size) {
  std::string Hex;
  for (size_t Index = 0; Index != Size; ++Index) {
    char Digits[3];
    std::snprintf(Digits, sizeof Digits, "%02x",
                  static_cast<const unsigned char *>(Value)[Index]);
    Hex += Digits;
  }
  return Hex;
}

// As gestell-run does: the buffers are restored before each run, and the least
// time counts.
void measure(const char *Name,
             void (*Kernel)(float *, const float *, int, int, int), Case C) {
  static const char *Comma = "";
  cudaEvent_t Start, End;
  cudaEventCreate(&Start);
  cudaEventCreate(&End);
  cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       C.SharedBytes);
  float Least = 1e9;
  for (int Run = 0; Run < (Least < 20 ? 4 : 1); ++Run) {
    cudaMemcpyAsync(Out, Saved, 4 * C.Written, cudaMemcpyDeviceToDevice);
    cudaMemcpyAsync(In, Saved, 4 * C.Read, cudaMemcpyDeviceToDevice);
    spin<<<1, 1>>>();
    cudaEventRecord(Start);
    Kernel<<<C.Grid, C.Block, C.SharedBytes>>>(Out, In, C.N, C.A, C.B);
    cudaEventRecord(End);
    cudaDeviceSynchronize();
    if (cudaError_t Status = cudaGetLastError()) {
      std::fprintf(stderr, "%s: %s\n", Name, cudaGetErrorString(Status));
      std::exit(1);
    }
    float Milliseconds = 0;
    cudaEventElapsedTime(&Milliseconds, Start, End);
    Least = std::min(Least, Milliseconds);
  }
  std::printf(
      R"(%s{"kernel": "%s", "grid": [%u, %u, %u], "block": [%u, %u, %u], "dynamic_shared": %d, )"
      R"("params": ["%s", "%s", "%s", "%s", "%s"], "buffers": [{"address": "%p", "bytes": %zu}, )"
      R"({"address": "%p", "bytes": %zu}], "us": %.2f})",
      Comma, Name, C.Grid.x, C.Grid.y, C.Grid.z, C.Block.x, C.Block.y,
      C.Block.z, C.SharedBytes, hexOf(&Out, 8).c_str(), hexOf(&In, 8).c_str(),
      hexOf(&C.N, 4).c_str(), hexOf(&C.A, 4).c_str(), hexOf(&C.B, 4).c_str(),
      Out, 4 * C.Written, In, 4 * C.Read, 1e3 * Least);
  Comma = ",\n";
}
#define MEASURE(Name, ...) measure(#Name, Name, Case{__VA_ARGS__})

/// Calls \p Visit with a grid, a block and their threads, for one wave of so
/// many warps on each multiprocessor.
template <class F>
void forWarps(std::initializer_list<unsigned> Counts, F Visit) {
  for (unsigned Warps : Counts) {
    unsigned Block = 32 * std::min(Warps, 8u),
             Grid = Multiprocessors * Warps * 32 / Block;
    Visit(Grid, Block, size_t(Grid) * Block);
  }
}

void measureStreams() {
  forWarps({1, 4, 8, 16, 32, 64}, [](unsigned G, unsigned B, size_t T) {
    for (int Words : {2 * M, 32 * M}) {
      size_t W = Words;
      MEASURE(sum1, G, B, T, W, Words, 1, 0);
      MEASURE(sum4, G, B, T, W, Words, 1, 0);
      MEASURE(sum16, G, B, T, W, Words, 1, 0);
      MEASURE(wide_sum1, G, B, T, W, Words / 4, 1, 0);
      MEASURE(wide_sum4, G, B, T, W, Words / 4, 1, 0);
      MEASURE(copy1, G, B, W, W, Words, 1, 0);
      MEASURE(copy4, G, B, W, W, Words, 1, 0);
      MEASURE(wide_copy2, G, B, W, W, Words / 4, 1, 0);
    }
  });
  for (int Words :
       {M, 3 * M, 4 * M, 5 * M, 6 * M, 8 * M, 10 * M, 12 * M, 16 * M})
    forWarps({4, 64}, [&](unsigned G, unsigned B, size_t T) {
      for (int Passes : {1, 16})
        MEASURE(wide_sum1, G, B, T, size_t(Words), Words / 4, Passes, 0);
    });
  for (unsigned Words : {2 * M, 64 * M})
    for (unsigned B : {64, 256, 1024})
      for (int Shared : {0, 48 * K}) {
        MEASURE(copy_once, Words / B, B, Words, Words, 0, 0, 0, Shared);
        MEASURE(wide_copy_once, Words / B / 4, B, Words, Words, 0, 0, 0,
                Shared);
        MEASURE(fill_once, Words / B, B, Words, 1, 0, 0, 0, Shared);
        MEASURE(wide_fill_once, Words / B / 4, B, Words, 1, 0, 0, 0, Shared);
        MEASURE(block_sum, Words / B, B, Words / B, Words, 0, 0, 0, Shared / 2);
      }
}

void measurePatterns() {
  for (int Apart : {1, 2, 32})
    for (unsigned Words : {4 * M, 64 * M}) {
      MEASURE(updates_in_turn, Words / 1024, 256, Words, 1, 0, Apart, Apart);
      MEASURE(updates_at_once, Words / 1024, 256, Words, 1, 0, Apart, Apart);
    }
  for (int Stride : {2, 4, 8, 16, 32, 64}) {
    size_t T = 4 * M;
    MEASURE(strided_read, 4 * M / 256, 256, T, T * Stride, 0, Stride, 0);
    MEASURE(strided_write, 4 * M / 256, 256, T * Stride, T, 0, Stride, 0);
    MEASURE(field_writes, 4 * M / 256, 256, T * Stride, 1, 0, Stride, 0);
  }
  forWarps({4, 64}, [](unsigned G, unsigned B, size_t T) {
    for (int Stride : {0, 1, 2, 4, 8, 9, 16, 32, 33})
      MEASURE(strided_table, G, B, T, 16 * K, 16 * K, Stride, 2048);
    for (int Words : {4 * K, 32 * K, 128 * K, 2 * M, 16 * M, 128 * M}) {
      MEASURE(gather, G, B, T, size_t(Words), Words, 128, 0);
      MEASURE(scatter, G, B, size_t(Words), 1, Words, 64, 0);
    }
    for (int Step : {0, 1})
      MEASURE(update, G, B, T, 2048, 0, 2048, Step);
    for (int Stride : {0, 1, 2, 8, 32})
      MEASURE(shared_words, G, B, T, 4 * K, 0, 2048, Stride);
    for (int Stride : {0, 1, 2})
      MEASURE(shared_quads, G, B, T, 4 * K, 0, 2048, Stride);
    for (int Words : {256, 16 * K})
      for (int Stride : {0, 1})
        MEASURE(constant_table, G, B, T, 1, Words, Stride ? 512 : 16 * K,
                Stride);
  });
  forWarps({1, 8, 32, 64}, [](unsigned G, unsigned B, size_t T) {
    for (int Pitch : {0, 512, 520}) {
      int Length = Pitch ? 512 : 8192;
      MEASURE(rows1, G, B, T, T * Pitch + Length, 0, Length, Pitch);
      MEASURE(rows4, G, B, T, T * Pitch + Length, 0, Length, Pitch);
      MEASURE(rows16, G, B, T, T * Pitch + Length, 0, Length, Pitch);
    }
  });
  forWarps({8, 32, 64}, [](unsigned G, unsigned B, size_t T) {
    MEASURE(local_read16, G, B, T, 1, 0, 2048, 1);
    MEASURE(local_read64, G, B, T, 1, 0, 2048, 1);
    MEASURE(local_read256, G, B, T, 1, 0, 2048, 1);
    MEASURE(local_write16, G, B, T, 1, 0, 2048, 1);
    MEASURE(local_write64, G, B, T, 1, 0, 2048, 1);
    MEASURE(local_write256, G, B, T, 1, 0, 2048, 1);
  });
  for (dim3 B : {dim3(8, 8), dim3(32, 8), dim3(128, 2)})
    MEASURE(stencil, dim3(512 / B.x, 512 / B.y, 254), B, 64 * M, 64 * M, 512, 0,
            0);
  for (unsigned N : {512, 2048}) {
    for (dim3 B : {dim3(16, 16), dim3(32, 32), dim3(4, 64)})
      MEASURE(naive_product, dim3(N / B.x, N / B.y), B, N * N, 2 * N * N,
              int(N), 0, 0);
    MEASURE(tiled_product, dim3(N / 16, N / 16), dim3(16, 16), N * N, 2 * N * N,
            int(N), 0, 0);
  }
}

#define MEASURE_CHAINS(Name)                                                   \
  MEASURE(Name##1, G, B, T, 2 * K, 0, 256, 1);                                 \
  MEASURE(Name##4, G, B, T, 2 * K, 0, 256, 1)

void measurePipes() {
  forWarps({4, 8, 16, 64}, [](unsigned G, unsigned B, size_t T) {
    MEASURE_CHAINS(ffma);
    MEASURE_CHAINS(dfma);
    MEASURE_CHAINS(imad);
    MEASURE_CHAINS(imad_high);
    MEASURE_CHAINS(long_product);
    MEASURE_CHAINS(logic);
    MEASURE_CHAINS(hash);
    MEASURE_CHAINS(clamp);
    MEASURE_CHAINS(sine);
    MEASURE_CHAINS(root);
    MEASURE_CHAINS(bits);
    MEASURE_CHAINS(convert);
    MEASURE_CHAINS(widen);
    MEASURE_CHAINS(divide);
    MEASURE_CHAINS(long_divide);
    MEASURE_CHAINS(shuffle);
    MEASURE_CHAINS(hfma);
    MEASURE(tensor, G, B, T, 1, 0, 2048, 0);
    MEASURE(tight_loop, G, B, T, 1, 0, 8192, 0);
    MEASURE(branches, G, B, T, 1, 0, 2048, 0);
    MEASURE(branches, G, B, T, 1, 0, 2048, 1);
    MEASURE(barriers, G, B, T, 1, 0, 4096, 0);
  });
  MEASURE(barriers, 132, 1024, 132 * K, 1, 0, 4096, 0);
  for (unsigned G : {132, 132 * 8, 132 * 64})
    for (int Trips : {1, 16}) {
      size_t T = G * 128;
      MEASURE(code512, G, 128, T, 4, 0, Trips, 0);
      MEASURE(code1536, G, 128, T, 4, 0, Trips, 0);
      MEASURE(code4096, G, 128, T, 4, 0, Trips, 0);
      MEASURE(code12288, G, 128, T, 4, 0, Trips, 0);
    }
  for (unsigned G : {1, M / 4})
    for (unsigned B : {32, 128, 256, 512, 1024})
      for (int Shared : {0, 100 * K})
        MEASURE(empty, G, B, 1, 1, 0, 0, 0, Shared);
}

void measureAtomics() {
  for (int Sharers : {1, 4, 32})
    for (int Slots : {1, 64, 4 * K, M})
      for (int Gap : {1, 32}) {
        size_t W = size_t(Slots) * Gap;
        MEASURE(add_reals, M / 256, 256, W, 1, Slots, Gap, Sharers);
        MEASURE(add_integers, M / 256, 256, W, 1, Slots, Gap, Sharers);
        MEASURE(take_tickets, M / 256, 256, W, M, Slots, Gap, Sharers);
      }
  forWarps({4, 64}, [](unsigned G, unsigned B, size_t T) {
    for (int Sharers : {1, 4, 32}) {
      MEASURE(shared_integer_adds, G, B, T, 1, 0, 512, Sharers);
      MEASURE(shared_real_adds, G, B, T, 1, 0, 128, Sharers);
    }
  });
  forWarps({1, 8, 64}, [](unsigned G, unsigned B, size_t T) {
    for (int Stores : {0, 1}) {
      MEASURE(block_fence, G, B, T, 1, 0, 256, Stores);
      MEASURE(device_fence, G, B, T, 1, 0, 64, Stores);
      MEASURE(release_fence, G, B, T, 1, 0, 64, Stores);
      MEASURE(system_fence, G, B, T, 1, 0, 64, Stores);
    }
  });
}

} // namespace

int main() {
  constexpr size_t Words = 256 * M;
  cudaDeviceProp Device;
  cudaGetDeviceProperties(&Device, 0);
  Multiprocessors = Device.multiProcessorCount;
  for (float **Buffer : {&Out, &In, &Saved})
    cudaMalloc(Buffer, 4 * Words);
  fill<<<Words / 256, 256>>>(Saved);
  std::printf(
      R"({"schema": 1, "device": {"name": "%s", "arch": "sm_%d%d"}, "launches": [)"
      "\n",
      Device.name, Device.major, Device.minor);
  measureStreams();
  measurePatterns();
  measurePipes();
  measureAtomics();
  std::puts("\n]}");
}
