// An edit that trades one warning for another is no fix, and neither is one
// that does not compile.

// REQUIRES: clang-cuda, ptxas, nvdisasm
// RUN: %gestell-lower %s --block=256 --all-experiments | FileCheck %s --implicit-check-not='compiled and checked'

// In registers, the array is more than the launch bounds allow.
// CHECK-DAG: tried {{.*}}#pragma unroll on the loop{{.*}} a new spill warning
extern "C" __global__ void __launch_bounds__(1024, 2)
    crowded(float *v, int steps) {
  float r[48];
#pragma unroll
  for (int k = 0; k < 48; ++k)
    r[k] = v[k * 4096 + threadIdx.x];
#pragma unroll 1
  for (int s = 0; s < steps; ++s)
#pragma unroll 1
    for (int k = 0; k < 48; ++k)
      r[k] = r[k] * r[(k + 7) % 48] + 1.0f;
#pragma unroll
  for (int k = 0; k < 48; ++k)
    v[k * 4096 + threadIdx.x] = r[k];
}

struct Table {
  float weight[64];
};

// CHECK-DAG: tried {{.*}}const __grid_constant__ on table: the replay does not count: {{.*}}const
extern "C" __global__ void written(float *v, Table table, int i, int steps) {
  for (int s = 0; s < steps; ++s)
    table.weight[(i * s) & 63] += v[s * 4096 + threadIdx.x];
  v[threadIdx.x] = table.weight[i];
}
