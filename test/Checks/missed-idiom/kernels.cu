// RUN: %check-kernels --arch=sm_80,sm_90 --block=128 --grid=32 --param=words=64

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)
#define WORD (in[THREAD] * 0x9e3779b9u)

__global__ void clear_lowest(int *out, const unsigned *in) {
  int n = 0;
  // warning: missed-idiom: loop .* counts the set bits of a 32-bit word.*__popc\(
  for (unsigned v = WORD; v; v &= v - 1) ++n;
  out[THREAD] = n;
}

__global__ void intrinsic(int *out, const unsigned *in) {
  // no: missed-idiom
  out[THREAD] = __popc(WORD);
}

__global__ void shift_and_add(int *out, const unsigned *in) {
  int n = 0;
  // warning: missed-idiom: counts the set bits
  for (unsigned v = WORD; v; v >>= 1) n += v & 1;
  out[THREAD] = n;
}

// The count goes on from one word to the next.
__global__ void long_words(int *out, const unsigned long long *in, int words) {
  int n = 0;
#pragma unroll 1
  for (int w = 0; w < words; ++w)
    // warning: missed-idiom: of a 64-bit word.*__popcll
    for (auto v = in[w * 4096 + THREAD] * 0x9e3779b97f4a7c15; v; v &= v - 1) ++n;
  out[THREAD] = n;
}

__global__ void highest(int *out, const unsigned *in) {
  int n = 0;
  // warning: missed-idiom: finds the highest set bit.*__clz
  for (unsigned v = WORD; v > 1; v >>= 1) ++n;
  out[THREAD] = n;
}

__global__ void lowest(int *out, const unsigned *in) {
  int n = 0;
  // warning: missed-idiom: finds the lowest set bit.*__ffs
  for (unsigned v = (in[THREAD] | 4096) << 18; !(v & 1); v >>= 1) ++n;
  out[THREAD] = n;
}

__global__ void unrolled(int *out, const unsigned *in, int words) {
  unsigned v = in[THREAD];
#pragma unroll 1
  for (int w = 0; w < words; ++w) {
    int n = 0;
    // warning: missed-idiom: sequence .* counts the set bits
    for (int b = 0; b < 32; ++b) n += v >> b & 1;
    out[w * 4096 + THREAD] = n;
    v = v * v + w;
  }
}

// It visits the bits, and does more than count them.
__global__ void sum_of_rests(int *out, const unsigned *in) {
  int n = 0;
  // no: missed-idiom
  for (unsigned v = WORD; v; v &= v - 1) n += v;
  out[THREAD] = n;
}

__global__ void count_digits(int *out, const unsigned *in) {
  int n = 0;
  // no: missed-idiom
  for (unsigned v = WORD; v; v >>= 3) ++n;
  out[THREAD] = n;
}
