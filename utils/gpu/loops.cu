// Loops that each lean on one resource, to time against the schedule analysis.

#define LOOP(name)                                                             \
  extern "C" __global__ void name(const float *__restrict__ in,                \
                                  float *__restrict__ out, int n)

__device__ __forceinline__ int thread() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

/// Runs `step` n times on each of `Chains` independent values.
template <typename T, int Chains, typename Step>
__device__ __forceinline__ float iterate(const float *in, int n, Step step) {
  T value[Chains], sum = 0;
  for (int c = 0; c < Chains; ++c)
    value[c] = in[thread() + c] * 100;
#pragma unroll 4
  for (int i = 0; i < n; ++i)
    for (T &v : value)
      v = step(v);
  for (T v : value)
    sum += v;
  return sum;
}

LOOP(fma_chains) {
  out[thread()] = iterate<float, 8>(in, n, [](float v) { return v * 0.5f + 1; });
}

LOOP(double_chains) {
  out[thread()] = iterate<double, 4>(in, n, [](double v) { return v * 0.5 + 1; });
}

LOOP(sine_chains) {
  out[thread()] = iterate<float, 4>(in, n, [](float v) { return __sinf(v); });
}

LOOP(xorshift_chains) {
  out[thread()] = iterate<unsigned, 4>(in, n, [](unsigned v) {
    v ^= v >> 7;
    return v ^ (v >> 9 | v << 23);
  });
}

LOOP(multiply_chains) {
  out[thread()] = iterate<unsigned, 4>(in, n, [](unsigned v) { return v * v + 1; });
}

LOOP(convert_chains) {
  out[thread()] = iterate<float, 4>(in, n, [](float v) { return (int)v + 0.5f; });
}

LOOP(shuffle_chains) {
  out[thread()] = iterate<float, 4>(
      in, n, [](float v) { return 0.5f * v + __shfl_xor_sync(~0u, v, 1) * 0.25f; });
}

// Its shared memory leaves room for four warps in an SM, one to a scheduler.
LOOP(lone_chain) {
  __shared__ volatile float ballast[12000];
  ballast[threadIdx.x] = 0;
  out[thread()] = iterate<float, 1>(in, n, [](float v) { return __expf(-v) * 0.5f + 1; });
}

LOOP(shared_stream) {
  __shared__ float table[2048];
  for (int e = threadIdx.x; e < 2048; e += blockDim.x)
    table[e] = in[e];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < 8; ++k)
      sum += table[(i & 31) * 32 + threadIdx.x + k * 64];
  out[thread()] = sum;
}

LOOP(dram_stream) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += in[i * gridDim.x * blockDim.x + thread()];
  out[thread()] = sum;
}

// Each warp follows a list of its own.
LOOP(pointer_chase) {
  auto *next = reinterpret_cast<const unsigned *>(in);
  unsigned at = thread() / 32;
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    at = next[at];
  out[thread()] = at;
}

// One warp works while the others of its block wait.
LOOP(take_turns) {
  __shared__ float baton[32];
  float v = in[thread()];
  if (threadIdx.x < 32)
    baton[threadIdx.x] = v;
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    __syncthreads();
    if (threadIdx.x < 32) {
      float x = baton[threadIdx.x ^ 1];
#pragma unroll
      for (int k = 0; k < 16; ++k)
        x = __sinf(x) + v;
      __syncwarp();
      baton[threadIdx.x] = x;
    }
    __syncthreads();
    v = 0.5f * v + baton[0];
    __syncthreads();
  }
  out[thread()] = v;
}
