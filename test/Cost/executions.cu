// Each kernel runs MUFU.SIN a number of times that follows from its source. The
// estimate must count them, though it skips nearly all trips of a long loop.

// REQUIRES: clang-cuda
// RUN: gestell-lower %s --block=64 --grid=2 --param=n=100000 --param=nested:n=1000 \
// RUN:   --param=triangle:n=2000 --param=short_loop:n=13 --param=billion:n=1e9 \
// RUN:   --param=stepping:step=0.125 --param=idle_blocks:n=6400 --grid=idle_blocks:100000 \
// RUN:   --experiments=0 --format=json -o %t.json
// RUN: %estimates %t.json counted:MUFU.SIN=100000~1.001 short_loop:MUFU.SIN=13~1 \
// RUN:   billion:MUFU.SIN=1e9~1.001 downward:MUFU.SIN=33334~1.001 nested:MUFU.SIN=1e9~1.01 \
// RUN:   triangle:MUFU.SIN=1999000~1.05 strided:MUFU.SIN=782~1.01 halving:MUFU.SIN=17~1 \
// RUN:   by_pointer:MUFU.SIN=100000~1.001 stepping:MUFU.SIN=80~1 per_lane:MUFU.SIN=47000~1.03 \
// RUN:   called:MUFU.SIN=100000~1.001 polling:MUFU.SIN=1~1 idle_blocks:MUFU.SIN=1~1 \
// RUN:   | FileCheck %s

#define WORK x = __sinf(x)
#define BEGIN float x = out[threadIdx.x]
#define END out[threadIdx.x] = x

// CHECK: counted: {{.*}} sure assumed= grid=option:2x1x1
__global__ void counted(float *out, int n) { BEGIN; for (int i = 0; i < n; ++i) WORK; END; }
__global__ void short_loop(float *out, int n) { BEGIN; for (int i = 0; i < n; ++i) WORK; END; }
__global__ void billion(float *out, int n) { BEGIN; for (long i = 0; i != n; ++i) WORK; END; }
__global__ void downward(float *out, int n) { BEGIN; for (int i = n; i > 0; i -= 3) WORK; END; }
__global__ void halving(float *out, int n) { BEGIN; for (int i = n; i; i /= 2) WORK; END; }

__global__ void nested(float *out, int n) {
  BEGIN;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k)
        WORK;
  END;
}

__global__ void triangle(float *out, int n) {
  BEGIN;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < i; ++j)
      WORK;
  END;
}

__global__ void strided(float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = __sinf(out[i]);
}

__global__ void by_pointer(float *out, int n) {
  BEGIN;
  for (float *p = out, *end = out + n; p != end; ++p)
    x = __sinf(x + *p);
  END;
}

// A warp runs as long as its last lane: 31,000 and 63,000 trips.
__global__ void per_lane(float *out, int n) {
  BEGIN;
#pragma unroll 1
  for (unsigned i = 0; i != 1000 * threadIdx.x; ++i)
    WORK;
  END;
}

__global__ void stepping(float *out, float step) {
  BEGIN;
  for (float t = 0; t < 10; t += step)
    WORK;
  END;
}

__device__ __noinline__ float turn(float x) { return __sinf(x); }
__global__ void called(float *out, int n) { BEGIN; for (int i = 0; i < n; ++i) x = turn(x); END; }

// No made-up data ever ends this wait.
__global__ void polling(float *out, int n) {
  while (*(volatile int *)out != -7)
    ;
  out[threadIdx.x + n] = __sinf(threadIdx.x);
}

// Only 100 of the blocks have work, and the sample must be among those.
__global__ void idle_blocks(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = __sinf(out[i]);
}

// CHECK: until_small: {{.*}} unsure
__global__ void until_small(float *out, int n) { BEGIN; while (x > 0.1f) WORK; END; }

// CHECK: endless: {{.*}} unsure
__global__ void endless(float *out, int n) { BEGIN; for (unsigned h = n; h != 5; h = h * 1664525 + 1013904223) WORK; END; }
