// In stock clang, on CUDA's real headers: the PTX differs by comments alone,
// whatever line information was asked for, and each instruction has its line
// and its passes, from the optimiser to the machine passes.

// REQUIRES: clang-cuda
// DEFINE: %{clang} = %clang-cuda --cuda-gpu-arch=sm_90 -O3 %s
// DEFINE: %{watched} = %{clang} -fpass-plugin=%gestell-plugin

// RUN: %{clang} -S -o %t.plain.ptx
// RUN: %{watched} -Rpass='^$' -S -o %t.ptx
// RUN: grep -v '// gestell ' %t.ptx | diff %t.plain.ptx -
// RUN: %python %S/Inputs/ledger.py %t.ptx
// RUN: FileCheck %s < %t.ptx

// RUN: %{clang} -gline-tables-only -S -o %t.plain.ptx
// RUN: %{watched} -gline-tables-only -S -o - | grep -v '// gestell ' | diff %t.plain.ptx -

// IR that clang writes is annotated, and llc goes on from it.
// RUN: %{watched} -Rpass='^$' -emit-llvm -c -o %t.bc
// RUN: llc --load-pass-plugin %gestell-plugin -mcpu=sm_90 -O3 %t.bc -o - | FileCheck %s

static __device__ float blend(float x, float k) {
  // CHECK-LABEL: .entry mix(
  // CHECK:       ld.global.b32
  // CHECK:       // gestell {{[0-9]+}} clang.cu:[[#@LINE+2]] inline {{.*}}nvptx-ir-peephole nvptx-isel{{$}}
  // CHECK-NEXT:  fma.rn.f32
  return x * k + 1.0f;
}

extern "C" __global__ void mix(float *v, float k) {
  // CHECK:      // gestell {{[0-9]+}} clang.cu:[[#@LINE+2]] {{.*}}infer-address-spaces nvptx-isel{{$}}
  // CHECK-NEXT: st.global.b32
  v[threadIdx.x] = blend(v[threadIdx.x], k);
}

// A product with two uses is left for a machine pass to sink. The loop's guard is
// rebuilt by several machine passes, and changed by none.
extern "C" __global__ void energy(float *v, const int *wanted, int n) {
  float x = v[threadIdx.x];
  // CHECK-LABEL: .entry energy(
  // CHECK:       setp.lt.s32
  // CHECK-NEXT:  // gestell {{[0-9]+}} clang.cu:[[#@LINE+6]] {{.*}}nvptx-isel{{$}}
  // CHECK-NEXT:  bra
  // CHECK:       // gestell {{[0-9]+}} clang.cu:[[#@LINE+2]] {{.*}}nvptx-isel machine-sink{{$}}
  // CHECK-NEXT:  mul.{{.*}}f32
  float square = x * x;
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    v[i] = 0.0f;
  __syncthreads();
  if (wanted[threadIdx.x])
    v[threadIdx.x] = square * square;
}
