// One file with all that real CUDA has: templates, calls that stay, inline PTX,
// libdevice and host code.

// REQUIRES: clang-cuda, ptxas-sm_75, ptxas-sm_120
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s kernels.cu
// RUN: %show demangled,arch,stages,source.file kernels.cu --arch=75,compute_120 --experiments=0 \
// RUN:   --save-temps=kept -- -O2 | FileCheck %s

// CHECK:      toolchain: clang=22.{{.*}} gestell={{.*}} nvdisasm={{[0-9.]+}} ptxas={{[0-9.]+}}
// CHECK-NEXT: input: kernels.cu cuda clang [-O2] [-m64 -O2 --gpu-name sm_75] None
// CHECK-NEXT: input: kernels.cu cuda clang [-O2] [-m64 -O2 --gpu-name sm_120] None
// CHECK-NEXT: kernel: wave(float*) sm_75 [source llvm ptx sass] kernels.cu
// CHECK-NEXT: kernel: void scale<float, 3>(float*) sm_75
// CHECK-NEXT: kernel: wave(float*) sm_120
// CHECK-NEXT: kernel: void scale<float, 3>(float*) sm_120
// CHECK-NOT:  {{kernel:|remark:}}

// Each stage that was kept is an input again, and gives the same code.
// RUN: grep -q STG kept/kernels.sm_120.sass
// RUN: %show name,code_sha256 kept/kernels.sm_75.cubin kept/kernels.sm_75.ptx --kernel=wave \
// RUN:   kept/kernels.sm_75.ll --codegen-only --experiments=0 -- -Xptxas -O2 | FileCheck %s --check-prefix=KEPT

// KEPT:      kernel: _Z4wavePf [[CODE:[0-9a-f]+]]
// KEPT-NEXT: kernel: _Z4wavePf [[CODE]]
// KEPT-NEXT: kernel: _Z4wavePf [[CODE]]
// KEPT-NOT:  kernel:

// Watching changes nothing, whether or not the user asks for line information.
// RUN: %python %source-root/utils/check-transparency.py --tool %gestell-lower %s \
// RUN:   | FileCheck %s --check-prefix=SAME
// RUN: %python %source-root/utils/check-transparency.py --tool %gestell-lower %s --arch=sm_80 \
// RUN:   -- -g -ffast-math -Xcuda-ptxas --maxrregcount=24 | FileCheck %s --check-prefix=SAME

// SAME: total: 1 files, 0 failed, 2 of 2 kernels identical, {{.*}} 100.00% of {{[0-9]+}} accesses

#include <cstdio>

__device__ __noinline__ float damp(float x) { return __expf(-x) * sqrtf(x); }

__device__ unsigned lane() {
  unsigned id;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

__global__ void wave(float *data) {
  for (int trip = 0; trip < data[0]; ++trip)
    data[threadIdx.x] += damp(tanhf(data[lane()]));
}

template <typename T, int Factor> __global__ void scale(T *data) {
  data[threadIdx.x] *= Factor;
}

int main() {
  float *data;
  cudaMalloc(&data, 1024);
  scale<float, 3><<<1, 256>>>(data);
  std::printf("%d\n", cudaDeviceSynchronize());
}
