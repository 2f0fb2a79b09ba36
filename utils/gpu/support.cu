// Fills and compares the benchmark's buffers, a 32-bit word to each thread.

enum Content { Zeros, Floats, Halves, Doubles, Indices };

__device__ unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x45d9f3b;
  x = (x ^ x >> 16) * 0x45d9f3b;
  return x ^ x >> 16;
}

/// Numbers are from 0.5 up to 1, and indices below `bound`.
extern "C" __global__ void fill(unsigned *words, Content content, unsigned bound,
                                unsigned seed) {
  unsigned t = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned bits = scramble(t + seed * 0x9e3779b9);
  words[t] = content == Floats    ? 0x3f000000 | bits >> 9
             : content == Halves  ? 0x38003800 | (bits & 0x03ff03ff)
             : content == Doubles ? 0x3fe00000 | bits >> 12
             : content == Indices ? bits % bound
                                  : 0;
}

/// With a tolerance, words are floats, and a NaN equals nothing.
extern "C" __global__ void count_unequal(const unsigned *a, const unsigned *b,
                                         float tolerance, unsigned *count) {
  unsigned t = blockIdx.x * blockDim.x + threadIdx.x;
  float x = __uint_as_float(a[t]), y = __uint_as_float(b[t]);
  bool equal = tolerance > 0 ? fabsf(x - y) <= tolerance * fmaxf(1, fabsf(x))
                             : a[t] == b[t];
  if (!equal)
    atomicAdd(count, 1);
}
