// What is meant, or what only a library's author could cure, is a note.

// RUN: %check-kernels --arch=sm_90 --block=256

#include <curand_kernel.h>

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void draw(unsigned *out, curandState *states, const float *mean) {
  // note: fp64
  out[THREAD] = curand_poisson(&states[0], mean[THREAD]);
}

// Doubles multiply 26-bit integers exactly.
__global__ void exact_product(int *v, int modulus) {
  auto wide = __int2double_rn(v[THREAD]);
  // no: fp64
  v[THREAD] = int(fmod(wide * wide, wide + modulus));
}

__global__ void packed_diagonal(float *triangle) {
  int row = THREAD;
  // note: uncoalesced
  triangle[(row + 1) * (row + 2) / 2 - 1] += 1;
}

__global__ void column(float *square) {
  // warning: uncoalesced
  square[THREAD * 512] += 1;
}

__global__ void tape(float *v, int steps) {
  float kept[2048];
  for (int i = 0; i < steps; ++i)
    kept[i] = v[i * 4096 + THREAD];
  for (int i = 0; i < steps; ++i)
    // note: local-memory: too large for registers and shared memory
    v[i * 4096 + THREAD] = kept[steps - 1 - i] * kept[i];
}

__global__ void exact_quotients(double *v, int n) {
  double x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // note: slow-div
    x = (x - 3) / (x + 1);
  v[THREAD] = x;
}
