// Each loop here is built to exhaust one resource, which the schedule must name.

// REQUIRES: nvdisasm, clang-cuda, ptxas-sm_90
// RUN: %clang-cuda --cuda-gpu-arch=sm_86 -O3 -S %s -o %t.ptx
// RUN: %ptxas -arch=sm_86 %t.ptx -o %t.86.cubin
// RUN: %ptxas -arch=sm_90 %t.ptx -o %t.90.cubin
// RUN: print-model --loops --nvdisasm %nvdisasm %t.86.cubin | FileCheck %s
// RUN: print-model --loops --nvdisasm %nvdisasm %t.90.cubin | FileCheck %s

#define KERNEL extern "C" __global__ void
#define LOOP _Pragma("unroll 1") for (int i = 0; i < n; ++i)
#define OWN ((i * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x)
#define EIGHT _Pragma("unroll") for (int j = 0; j < 8; ++j)

template <typename T, typename Step> __device__ void iterate(T *x, int n, Step step) {
  T v[8];
  EIGHT v[j] = x[j * 32 + threadIdx.x];
  LOOP EIGHT v[j] = step(v[j]);
  EIGHT x[j * 32 + threadIdx.x] = v[j];
}

// CHECK-LABEL: kernel barriers
// CHECK-NEXT: limit=synchronisation
KERNEL __launch_bounds__(1024) barriers(float *x, int n) {
  float v = x[threadIdx.x];
  LOOP {
    if (threadIdx.x < 32)
      EIGHT v = __sinf(__sinf(__sinf(v)));
    __syncthreads();
  }
  x[threadIdx.x] = v;
}

// CHECK-LABEL: kernel chase
// CHECK-NEXT: limit=latency {{.*}} chain={{5[0-9][0-9]}}
KERNEL chase(int *next, int n) {
  int at = blockIdx.x;
  LOOP at = next[at];
  next[threadIdx.x] = at;
}

// Eight FMAs of two operations for each of 32 lanes.
// CHECK-LABEL: kernel doubles
// CHECK-NEXT: limit=pipe:fp64 {{.*}} flops=512 bytes=0
KERNEL doubles(double *x, int n) {
  iterate(x, n, [](double v) { return v * v + v; });
}

// CHECK-LABEL: kernel floats
// CHECK-NEXT: limit=issue {{.*}} flops=512 bytes=0
KERNEL floats(float *x, int n) {
  iterate(x, n, [](float v) { return v * v + v; });
}

// 16 x 8 x 16 multiply-adds, eight times.
// CHECK-LABEL: kernel matrices
// CHECK-NEXT: limit=pipe:tensor {{.*}} flops=32768
KERNEL matrices(float4 *x, int n, unsigned a) {
  iterate(x, n, [=](float4 v) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, "
        "{%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
        : "+f"(v.x), "+f"(v.y), "+f"(v.z), "+f"(v.w) : "r"(a));
    return v;
  });
}

// Each lane has its own index into a local array, and so its own sector.
// CHECK-LABEL: kernel own_array
// CHECK-NEXT: limit=memory
KERNEL own_array(unsigned *x, int n) {
  unsigned counts[64] = {}, at = threadIdx.x;
  LOOP ++counts[(at = at * 5 + 1) % 64];
  x[threadIdx.x] = counts[at % 64];
}

// CHECK-LABEL: kernel sines
// CHECK-NEXT: limit=pipe:xu
KERNEL sines(float *x, int n) {
  iterate(x, n, [](float v) { return __sinf(v); });
}

// Two loads and a store of four bytes for each lane.
// CHECK-LABEL: kernel stream
// CHECK-NEXT: limit=memory {{.*}} flops=64 bytes=384
KERNEL stream(float *x, const float *y, int n) {
  LOOP x[OWN] += 3 * y[OWN];
}

// The loads of `stream`, but from a table that all blocks share.
// CHECK-LABEL: kernel table
// CHECK-NEXT: limit={{issue|latency}}
KERNEL table(float *x, const float *y, int n) {
  float sum = 0;
  LOOP sum += y[OWN % 1024];
  x[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
