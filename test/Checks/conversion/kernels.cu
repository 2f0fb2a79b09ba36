// RUN: %check-kernels --arch=sm_80,sm_90 --block=128 --grid=4096 --param=n=1048576

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void bytes(float *out, const unsigned *in, int n) {
  unsigned word = in[THREAD];
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    word = word * 5 + 1;
    for (int b = 0; b < 4; ++b)
      // warning: conversion: of small integers.*__byte_perm
      sum += (unsigned char)(word >> 8 * b);
  }
  out[THREAD] = sum;
}

__global__ void bytes_by_bits(float *out, const unsigned *in, int n) {
  unsigned word = in[THREAD];
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    word = word * 5 + 1;
    for (int b = 0; b < 4; ++b)
      // no: conversion
      sum += __uint_as_float(__byte_perm(word, 0x4b000000, 0x7650 + b)) - 8388608;
  }
  out[THREAD] = sum;
}

// This one waits for memory.
__global__ void one_byte(float *out, const unsigned char *in) {
  // no: conversion
  out[THREAD] = in[THREAD];
}

__global__ void there_and_back(float *v, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // warning: conversion: straight back
    x = x * 1.5f - float(int(x));
  v[THREAD] = x;
}

__global__ void counter(double *v, int n) {
  double x = v[THREAD], sum = 0;
  for (int i = THREAD; i < n; ++i)
    // warning: conversion: of a counter
    sum += x * i;
  v[THREAD] = sum;
}

// The conversions inside a division are not the source's.
__global__ void divide(unsigned *v, int n) {
  unsigned x = v[THREAD];
  // no: conversion
  v[THREAD] = x / n;
}
