// --explain adds a note on any instruction, with its history and the passes
// whose absence removes it.
//
// REQUIRES: ptxas-sm_90, nvdisasm, clang-cuda
// DEFINE: %{lower} = %gestell-lower %s --arch=sm_90

// Without simplifycfg the choice stays a branch.
// RUN: %{lower} --kernel=choose --explain=sel | FileCheck %s --check-prefix=MADE
// MADE:      note: {{.*}}SEL{{.*}} [query]
// MADE:      history
// MADE:      nvptx-isel: create
// MADE-NEXT: IR {{.*}} select
// MADE-NEXT: PTX selp
// MADE-NEXT: SASS {{.*}} SEL
// MADE-NEXT: cause simplifycfg made the select {{.*}} [llvm,
// MADE-NOT:  fix

// RUN: %{lower} --kernel=total --explain=LDG.E.128 --format=json \
// RUN:   | FileCheck %s --check-prefix=WIDE
// WIDE: "kind": "query",
// WIDE: "severity": "note",
// WIDE: "pass": "load-store-vectorizer",
// WIDE: "confidence": "confirmed",
// WIDE: "change": "without load-store-vectorizer",
// WIDE-NEXT: "removed": true,

// Less unrolling leaves fewer loads in the code, but does not remove them.
// RUN: %{lower} --kernel=dot --explain=LDG | FileCheck %s --check-prefix=KEPT
// KEPT:     LDG instructions [query]
// KEPT:     [source,
// KEPT-NOT: it goes

// An offset is one instruction. The first of a kernel is ptxas's own.
// RUN: %{lower} --kernel=dot --explain=0x0 | FileCheck %s --check-prefix=ONE
// ONE: note: {{.*}} at 0x0000 [query]
// ONE: [ptxas,

// RUN: %exits 2 %{lower} --explain=DFMA 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: %exits 2 %{lower} --explain=0x8 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: --explain={{.*}} matches no instruction

// A question changes no gate.
// RUN: %{lower} --kernel=choose --explain=SEL --fail-on=warning

__global__ void choose(int *v, int low, int high) {
  int own = v[threadIdx.x];
  if (own & 4)
    own = low;
  else
    own = high;
  v[threadIdx.x] = own;
}

__global__ void total(float *out, const float4 *in) {
  const float4 &four = in[threadIdx.x];
  out[threadIdx.x] = four.x * four.y / 2 - four.z * four.w;
}

__global__ void dot(float *out, const float *a, int count) {
  float sum = 0;
  for (int at = 0; at < count; ++at)
    sum += a[at * count + threadIdx.x];
  out[threadIdx.x] = sum;
}
