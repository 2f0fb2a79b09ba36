// Code that a healthy run does not execute weighs nothing, and all else does.

// REQUIRES: nvcc, nvdisasm, clang-cuda, ptxas-sm_120
// RUN: %clang-cuda --cuda-gpu-arch=sm_75 -O3 -S %s -o %t.ptx
// RUN: %ptxas -arch=sm_75 %t.ptx -o %t.75.cubin
// RUN: %ptxas -arch=sm_90 %t.ptx -o %t.90.cubin
// RUN: %nvcc -arch=sm_120 -cubin %s -o %t.120.cubin
// DEFINE: %{check} = print-model --code --nvdisasm %nvdisasm
// RUN: %{check} %t.75.cubin | FileCheck %s
// RUN: %{check} %t.90.cubin | FileCheck %s
// RUN: %{check} %t.120.cubin | FileCheck %s

#include <assert.h>
#include <stdio.h>
#define KERNEL extern "C" __global__ void

// CHECK-LABEL: kernel asserts
// CHECK-DAG: CALL{{.*}} ; failure weight=0 {{.*}} callee=__assertfail
// CHECK-DAG: STG{{.*}} ; hot weight=1
KERNEL asserts(int *x) {
  assert(x[0] > 0);
  x[1] = 2;
}

// CHECK-LABEL: kernel divides
// CHECK: FCHK{{.*}} ; hot
// CHECK: CALL{{.*}} ; slow-path {{.*}} callee={{.*}}div{{.*}}slowpath
// CHECK: STG{{.*}} ; hot
// CHECK: RET{{.*}} ; slow-path
KERNEL divides(float *x) { x[threadIdx.x] /= x[32]; }

// ptxas's routine for a 64-bit division is no slow path: it does the work.
// CHECK-LABEL: kernel divides_wide
// CHECK: CALL{{.*}} ; hot {{.*}} callee=__cuda_sm20_div_s64
// CHECK: RET{{.*}} ; hot weight=1
KERNEL divides_wide(long *x) { x[threadIdx.x] /= x[32]; }

// CHECK-LABEL: kernel prints
// CHECK-DAG: STL{{.*}} ; print
// CHECK-DAG: CALL{{.*}} ; print {{.*}} callee=vprintf
// CHECK-DAG: STG{{.*}} ; hot
KERNEL prints(float *x) {
  if (x[threadIdx.x] < 0)
    printf("%f", x[threadIdx.x]);
  x[threadIdx.x] = 1;
}

// The reduction of a huge angle uses local memory and doubles.
// CHECK-LABEL: kernel sine
// CHECK-NOT: {{STL|LDL|DMUL}}{{.*}} ; hot
// CHECK: DMUL{{.*}} ; slow-path
// CHECK-NOT: {{STL|LDL|DMUL}}{{.*}} ; hot
// CHECK: STG{{.*}} ; hot
KERNEL sine(float *x) { x[threadIdx.x] = sinf(x[threadIdx.x]); }

// CHECK-LABEL: kernel sine_double
// CHECK: CALL{{.*}} ; slow-path
// CHECK: STG{{.*}} ; hot
// CHECK-NOT: {{STL|LDL}}{{.*}} ; hot
KERNEL sine_double(double *x) { x[threadIdx.x] = sin(x[threadIdx.x]); }

// CHECK-LABEL: kernel traps
// CHECK-DAG: BPT.TRAP{{.*}} ; failure
// CHECK-DAG: STG{{.*}} ; hot
KERNEL traps(int *x) {
  if (x[0] < 0)
    __trap();
  x[1] = 2;
}
