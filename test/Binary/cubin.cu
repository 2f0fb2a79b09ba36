// What a cubin says of its kernels. test/Reliability compares the figures with
// those of ptxas.

// REQUIRES: nvcc, nvdisasm, ptxas-sm_120
// RUN: %nvcc -arch=sm_75 -lineinfo -ptx %s -o %t.ptx
// RUN: %ptxas -arch=sm_75 -lineinfo %t.ptx -o %t.75.cubin
// RUN: %ptxas -arch=sm_90 -lineinfo %t.ptx -o %t.90.cubin
// RUN: %ptxas -arch=sm_120 -lineinfo %t.ptx -o %t.120.cubin
// RUN: %ptxas -arch=sm_90 -lineinfo -c %t.ptx -o %t.relocatable.cubin
// DEFINE: %{print} = print-model --code --nvdisasm %nvdisasm
// RUN: %{print} %t.75.cubin | FileCheck %s --check-prefixes=CHECK,LINKED
// RUN: %{print} %t.90.cubin | FileCheck %s --check-prefixes=CHECK,LINKED
// RUN: %{print} %t.120.cubin | FileCheck %s --check-prefixes=CHECK,LINKED
// RUN: %{print} %t.relocatable.cubin | FileCheck %s

#define KERNEL extern "C" __global__ void

__device__ __noinline__ float apart(float *x) { return x[1] * x[2]; }

// CHECK-LABEL: kernel calls
// CHECK: CALL{{.*}} frames=[[[@LINE+2]]] {{.*}} callee=_Z5apartPf
// LINKED: FMUL{{.*}} hot {{.*}} frames=[[[@LINE-4]]]
KERNEL calls(float *x) { x[0] = apart(x); }

struct Pair { double a, b; };

// The system's kilobyte of shared memory is left out.
// CHECK-LABEL: kernel declares
// CHECK-SAME: spill=0 stack=0 shared=1200 max=128x1x1 required=? debug=false
// CHECK-SAME: parameters=[0x{{[0-9a-f]+}}0:1 0x{{[0-9a-f]+}}8:16 0x{{[0-9a-f]+}}8:8]
KERNEL __launch_bounds__(128) declares(char c, Pair p, float *x) {
  __shared__ float tile[300];
  tile[threadIdx.x] = c + p.a;
  __syncthreads();
  x[threadIdx.x] = tile[c];
}

__device__ void inner(float *x) { atomicAdd(x, 1.0f); }
__device__ void outer(float *x) { inner(x + threadIdx.x); }

// CHECK-LABEL: kernel inlines
// CHECK: {{RED|ATOM}}{{.*}} frames=[header:{{[0-9]+}} [[@LINE-4]] [[@LINE-3]] [[@LINE+1]]]
KERNEL inlines(float *x) { outer(x); }

// CHECK-LABEL: kernel jumps
// CHECK: BRX{{.*}} targets=3
// CHECK-COUNT-3: STG{{.*}} ; hot
KERNEL jumps(int *x) {
  asm volatile("{ table: .branchtargets one, two, three;\n"
               "brx.idx %1, table;\n"
               "one: st.global.u8 [%0], 1; exit;\n"
               "two: st.global.u16 [%0], 2; exit;\n"
               "three: st.global.u32 [%0], 3; }" :: "l"(x), "r"(x[threadIdx.x]));
}

// A local array is no spill.
// CHECK-LABEL: kernel keeps_array
// CHECK-SAME: spill=0 stack=256
// CHECK-NOT: {{ spill$}}
KERNEL keeps_array(int *x) {
  int own[64] = {};
  for (int i = 0; i < x[0]; ++i)
    ++own[x[i]];
  x[0] = own[x[1]];
}

// CHECK-LABEL: kernel spills
// CHECK-SAME: registers=32 spill={{[1-9][0-9]+}}
// CHECK: STL{{.*}} spill
// CHECK: LDL{{.*}} spill
KERNEL __maxnreg__(32) spills(volatile float *x) {
  float all[48];
  for (int i = 0; i < 48; ++i)
    all[i] = x[i];
  for (int i = 0; i < 48; ++i)
    x[i] = all[47 - i];
}

// ptxas's routines have no lines, so they take that of their call.
// CHECK-LABEL: kernel uses_routine
// LINKED-SAME: routines=[__cuda_sm20_div_s64]
// LINKED: RET{{.*}} ptx=0 frames=[[[@LINE+1]]]
KERNEL uses_routine(long *x) { x[0] /= x[1]; }
