// The ledger alone, with no replay, tells near twins apart: the same symptom
// from the source, from a pass, from a pass that declined, and from ptxas.
//
// REQUIRES: ptxas, nvdisasm, clang-cuda
// RUN: %gestell-lower %s --format=json --experiments=0 --save-temps=%t -o %t.json
// RUN: %python %S/Inputs/origins.py %t.json unfused-fma generic-access \
// RUN:   local-memory byte-copy narrow-access atomic-loop slow-div \
// RUN:   uncoalesced expansion stall | FileCheck %s
//
// The same PTX without its ledger: no pass may be named.
// RUN: grep -v '// gestell' %t/origins.sm_90.ptx > %t.plain.ptx
// RUN: %gestell-lower %t.plain.ptx --format=json -o %t.plain.json
// RUN: %python %S/Inputs/origins.py %t.plain.json unfused-fma generic-access \
// RUN:   local-memory byte-copy narrow-access atomic-loop slow-div \
// RUN:   | FileCheck %s --check-prefix=PLAIN --implicit-check-not=llvm
// PLAIN-DAG: loop_by_ptxas: ptxas - traced
// PLAIN-DAG: loop_by_pass: unknown

#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// CHECK-DAG: parted_by_pass: llvm gvn traced
KERNEL parted_by_pass(float *v, const float *w, const int *flag, float a) {
  float x = v[THREAD];
  if (flag[THREAD])
    v[THREAD + 4096] = x * a + 1.0f;
  v[THREAD] = x * a + w[THREAD];
}

// CHECK-DAG: parted_in_source: source - traced
KERNEL parted_in_source(float *v, float a, float b) {
  float x = v[THREAD], y = v[THREAD + 4096];
  v[THREAD] = (x > 0 ? x * a : y * b) + y;
}

// CHECK-DAG: mixed_in_source: source - traced []: the source chooses at line [[@LINE+5]] between pointers
KERNEL mixed_in_source(float *g, int n, int cached) {
  __shared__ float s[256];
  s[threadIdx.x] = g[THREAD];
  __syncthreads();
  const float *p = cached ? s : g;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += p[k];
  g[THREAD] = sum;
}

// CHECK-DAG: through_integer: source - traced []: the pointer comes out of an integer at line [[@LINE+3]]
KERNEL through_integer(float *g, int n) {
  extern __shared__ char raw[];
  float *s = (float *)(((size_t)raw + 15) & ~15ull);
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += s[k];
  g[THREAD] = sum;
}

struct Table {
  float c[32];
};

// CHECK-DAG: copied_parameter: llvm nvptx-lower-args traced [nvptx-lower-args]: nvptx-lower-args copied a struct parameter
KERNEL copied_parameter(float *v, Table t, const int *index) {
  t.c[index[THREAD] & 31] += 1;
  v[THREAD] = t.c[index[THREAD + 4096] & 31];
}

// CHECK-DAG: pinned_loop: source - traced []: the loop at line [[@LINE+4]] indexes it and is marked
KERNEL pinned_loop(float *v, int which) {
  float a[64];
#pragma unroll 1
  for (int k = 0; k < 64; ++k)
    a[k] = v[k * 4096 + THREAD];
  v[THREAD] = a[3] * a[60];
}

struct Row {
  float v[64];
};

// CHECK-DAG: aligned_copy: llvm pre-isel-intrinsic-lowering traced {{.*}} though its alignment is 4
KERNEL aligned_copy(Row *out, const Row *in) { out[THREAD] = in[THREAD]; }

// CHECK-DAG: unaligned_copy: source - traced []: the memcpy has an alignment of 1
KERNEL unaligned_copy(char *out, const char *in, int n) {
  memcpy(out + THREAD * n, in + THREAD * n, n);
}

struct alignas(16) Point {
  float x, y, z, w;
};

// CHECK-DAG: may_alias: source - traced []: load-store-vectorizer did not merge them: they may alias the {{load|store}} at line
KERNEL may_alias(float *out, const Point *in) {
  out[THREAD] = in[THREAD].x;
  out[THREAD + 4096] = in[THREAD].y;
  out[THREAD + 8192] = in[THREAD].z;
  out[THREAD + 12288] = in[THREAD].w;
}

// The store of w writes back what was loaded, so a pass drops it.
// CHECK-DAG: store_erased: llvm {{early-cse|gvn|dse|instcombine}} traced {{.*}} erased the needless store beside them
KERNEL store_erased(Point *p, float step) {
  Point q = p[THREAD];
  q.x += step, q.y += step, q.z += step;
  p[THREAD] = q;
}

// CHECK-DAG: loop_by_pass: llvm atomic-expand traced
KERNEL loop_by_pass(float *v) { __atomic_fetch_max(v, v[THREAD], 0); }

// CHECK-DAG: loop_in_source: source - traced
KERNEL loop_in_source(int *v) {
  int seen = *v, expected;
  do {
    expected = seen;
    seen = atomicCAS(v, expected, expected * 3 + THREAD);
  } while (seen != expected);
}

// CHECK-DAG: loop_by_ptxas: ptxas - traced []: the PTX has one atom.shared.add.f32
KERNEL loop_by_ptxas(float *v) {
  __shared__ float s[32];
  atomicAdd(&s[threadIdx.x & 31], v[THREAD]);
  __syncthreads();
  v[THREAD] = s[0];
}

// An aligned struct is copied, and only some of its fields are named.
// CHECK-DAG: lump_of_three: llvm sroa traced [sroa]: sroa cut a 16-byte copy, {{.*}} one is a memcpy
KERNEL lump_of_three(float4 *__restrict__ out, const float4 *__restrict__ in) {
  float4 p = in[THREAD];
  p.x *= 2;
  out[THREAD] = p;
}

// ptxas splits the load of the two ends, but only because its mask has a gap.
// CHECK-DAG: lump_of_two: llvm sroa traced [sroa]: {{.*}} have 4 and 8 bytes
KERNEL lump_of_two(float4 *__restrict__ out, const float4 *__restrict__ in) {
  float4 p = in[THREAD];
  p.x *= 2;
  p.w += 1;
  out[THREAD] = p;
}

// The source reads all 16 bytes at once, and so with no gaps between lanes.
// CHECK-DAG: fields_sunk: llvm instcombine traced [instcombine]: instcombine moved some fields
KERNEL fields_sunk(float *__restrict__ out, const float4 *__restrict__ in, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) {
    float4 v = in[k * 65536 + THREAD];
    if (v.w > 0)
      sum += v.x * v.y + v.z;
  }
  out[THREAD] = sum;
}

// Passes rewrote its index, so only a replay can prove that it is the source's.
// CHECK-DAG: one_field: source - inferred []: the source's index
KERNEL one_field(float *__restrict__ out, const float4 *__restrict__ in) {
  float4 v = in[THREAD];
  out[THREAD] = v.w;
}

// No one operation of the closed form is most of it.
// CHECK-DAG: closed_form: llvm indvars traced [indvars]: indvars made mul i6
KERNEL closed_form(long *out, const int *in) {
  long sum = 0, n = in[THREAD];
  for (long k = 0; k < int(n); ++k)
    sum += k * k * k;
  out[THREAD] = sum;
}

// CHECK-DAG: lone_load: llvm loop-unroll traced missed [loop-unroll]: loop-unroll left the loop at line {{[0-9]+}} rolled: its trip count needs a division
KERNEL lone_load(float *out, const float *__restrict__ in, long n, long step) {
  float sum = 0;
  for (long i = THREAD; i < n; i += step)
    sum += in[i];
  out[THREAD] = sum;
}
