// --fail-on, and the comments that silence a finding.
//
// REQUIRES: ptxas-sm_90, nvdisasm, clang-cuda
// RUN: %gestell-lower %s --arch=sm_90 --experiments=0 --format=json -o %t.json
// RUN: %gestell-lower %t.json | FileCheck %s
// RUN: %gestell-lower %t.json --notes | FileCheck %s --check-prefix=NOTES

// CHECK:     other_kind  sm_90 {{.*}} 1 warning
// CHECK:     misspelt  sm_90 {{.*}} 1 warning
// CHECK:     same_line  sm_90 {{.*}} no warnings, 1 silenced finding
// CHECK:     line_before  sm_90 {{.*}} no warnings, 1 silenced finding
// CHECK:     4 kernels: 2 warnings in 2 of them, 2 silenced findings (--notes)
// CHECK:     remark: The gestell-ignore comment at {{.*}} silences nothing: {{.*}} did you mean 'fp64'?
// NOTES-COUNT-2: silenced: {{.*}} [fp64]

// RUN: %exits 1 %gestell-lower %t.json --fail-on=warning 2>&1 >%t.txt \
// RUN:   | FileCheck %s --check-prefix=GATE
// GATE: --fail-on=warning: 2 fp64 warnings
// RUN: FileCheck %s < %t.txt
// RUN: %exits 1 %gestell-lower %t.json --fail-on=spill,fp64 --format=sarif
// RUN: %gestell-lower %t.json --fail-on=spill,local-memory
// RUN: %gestell-lower %t.json --fail-on=warning '--kernel=same_line|line_before'
// RUN: %exits 2 %gestell-lower %t.json --fail-on=everything 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: 'everything' is not a kind of finding; the kinds are spill,

__global__ void same_line(float *v) {
  v[threadIdx.x] *= 0.3; // gestell-ignore: spill, fp64 (as the reference does)
}

__global__ void line_before(float *v) {
  // gestell-ignore: fp64
  v[threadIdx.x] *= 0.3;
}

__global__ void other_kind(float *v) {
  float *mine = v + threadIdx.x; // gestell-ignore: fp64
  *mine *= 0.3;                  // gestell-ignore: spill
}

__global__ void misspelt(float *v) {
  v[threadIdx.x] *= 0.3; // gestell-ignore: fp46
}
