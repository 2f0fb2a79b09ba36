// What the SASS alone says of a loop: its statement, its nesting, its trips and
// how far it was unrolled. Each right answer is in the source.

// REQUIRES: nvcc, nvdisasm, clang-cuda, ptxas-sm_120
// RUN: %clang-cuda --cuda-gpu-arch=sm_75 -O3 -gline-tables-only -S %s -o %t.ptx
// RUN: %ptxas -arch=sm_75 -lineinfo %t.ptx -o %t.75.cubin
// RUN: %ptxas -arch=sm_120 -lineinfo %t.ptx -o %t.120.cubin
// RUN: %nvcc -arch=sm_90 -lineinfo -cubin %s -o %t.90.cubin
// DEFINE: %{check} = print-model --loops --nvdisasm %nvdisasm
// RUN: %{check} %t.75.cubin | FileCheck %s --implicit-check-not='loop line'
// RUN: %{check} %t.90.cubin | FileCheck %s --implicit-check-not='loop line'
// RUN: %{check} %t.120.cubin | FileCheck %s --implicit-check-not='loop line'

#define KERNEL extern "C" __global__ void

// CHECK-LABEL: kernel counted
KERNEL counted(float *x) {
  float sum = 0;
  // CHECK: loop line=[[@LINE+2]] depth=1 trips=100 unroll=1 weight=100 hottest
#pragma unroll 1
  for (int i = 0; i < 100; ++i)
    sum += x[i * 32 + threadIdx.x];
  x[threadIdx.x] = sum;
}

// CHECK-LABEL: kernel divides
KERNEL divides(float *x, int by) {
  // CHECK: loop line=[[@LINE+2]] depth=1 trips={{.*}} unroll=4
#pragma unroll 4
  for (int i = 0; i < 1024; ++i)
    x[i * 32 + threadIdx.x] += i / by;
}

// CHECK-LABEL: kernel downwards
KERNEL downwards(float *x) {
  float sum = 0;
  // CHECK: loop line=[[@LINE+2]] depth=1 trips=34 unroll=1
#pragma unroll 1
  for (int i = 100; i >= 0; i -= 3)
    sum += x[i * 32 + threadIdx.x];
  x[threadIdx.x] = sum;
}

// CHECK-LABEL: kernel early_exit
KERNEL early_exit(float *x) {
  float sum = 0;
  // CHECK: loop line=[[@LINE+2]] depth=1 trips=? unroll=1
#pragma unroll 1
  for (int i = 0; i < 100; ++i) {
    sum += x[i * 32 + threadIdx.x];
    if (sum > 1e6f)
      break;
  }
  x[threadIdx.x] = sum;
}

// CHECK-LABEL: kernel grid_stride
KERNEL grid_stride(float *x, int n) {
  int step = gridDim.x * blockDim.x;
  // CHECK: loop line=[[@LINE+2]] depth=1 trips=? unroll=1 weight=16 hottest
#pragma unroll 1
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step)
    x[i] *= 2;
}

// Four loads became one, which leaves the factor in doubt.
// CHECK-LABEL: kernel merged
KERNEL merged(float *x) {
  __shared__ __align__(16) float row[64];
  row[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  float sum = 0;
  // CHECK: loop line=[[@LINE+2]] depth=1 trips=16 unroll={{[4?]}}
#pragma unroll 4
  for (int i = 0; i < 64; ++i)
    sum += row[i];
  x[threadIdx.x] = sum;
}

// CHECK-LABEL: kernel nested
KERNEL nested(float *x) {
  float sum = 0;
  // CHECK: loop line=[[@LINE+2]] depth=1 trips=10 unroll=1 weight=10 hot
#pragma unroll 1
  for (int row = 0; row < 10; ++row) {
    // CHECK: loop line=[[@LINE+2]] depth=2 trips=20 unroll=1 weight=200 hottest
#pragma unroll 1
    for (int column = 0; column < 20; ++column)
      sum += x[(row * 20 + column) * 32 + threadIdx.x];
    sum *= 0.5f;
  }
  // CHECK: loop line=[[@LINE+2]] depth=1 trips=3 unroll=1 weight=3 minor
#pragma unroll 1
  for (int i = 0; i < 3; ++i)
    x[i * 32 + threadIdx.x] = sum;
}

// The branch to itself that ends every kernel is no loop.
// CHECK-LABEL: kernel straight
KERNEL straight(float *x) { x[threadIdx.x] = 0; }

// CHECK-LABEL: kernel unrolled
KERNEL unrolled(float *x) {
  float sum = 0;
  // CHECK: loop line=[[@LINE+2]] depth=1 trips=250 unroll=4 weight=250 hottest
#pragma unroll 4
  for (int i = 0; i < 1000; ++i)
    sum += x[i * 32 + threadIdx.x];
  x[threadIdx.x] = sum;
}

// CHECK-LABEL: kernel with_remainder
KERNEL with_remainder(float *x, int n) {
  float sum = 0;
  // CHECK: loop line=[[@LINE+3]] depth=1 trips=? unroll=8 weight=16 hottest
  // CHECK: loop line=[[@LINE+2]] depth=1 trips=? unroll=1 weight=4 minor
#pragma unroll 8
  for (int i = 0; i < n; ++i)
    sum += x[i * 32 + threadIdx.x];
  x[threadIdx.x] = sum;
}
