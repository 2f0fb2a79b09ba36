// One cause is one finding, with the culprit whose change was faster on an H100.
//
// REQUIRES: ptxas-sm_90, nvdisasm, clang-cuda, nvcc
// RUN: %gestell-lower %s --arch=sm_90 --search --block=256 --param=trips=512 \
// RUN:   --param=ceiling=1e9 --grid=rescale:4096 --grid=compare:4096 --grid=bid:16384 \
// RUN:   --param=bid:count=4194304 --grid=pinned:64 --param=pinned:count=33554432 \
// RUN:   --format=json -o %t.json
// RUN: %gestell-lower %t.json --format=facts > %t.facts
// RUN: grep -E ' warning from |slow-lowering' %t.facts \
// RUN:   | FileCheck %s --implicit-check-not=warning --implicit-check-not=slow-lowering
// RUN: FileCheck %s --check-prefix=VARIANT < %t.facts
// RUN: %gestell-lower %t.json --notes > %t.txt
// RUN: FileCheck %s --check-prefix=TEXT < %t.txt
// RUN: %gestell-lower %t.json --format=json | cmp - %t.json

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)
#define EVERYONE int(gridDim.x * blockDim.x)

// 3.5 times as fast with relaxed atomics.
// CHECK: bid sm_90: atomic-loop warning from source
// CHECK: bid sm_90: strong-atomic warning from frontend
// VARIANT: bid sm_90: faster with relaxed atomics
__global__ void bid(float *best, const float *bids, const int *lots,
                    int count) {
  if (THREAD >= count)
    return;
  int *slot = (int *)(best + lots[THREAD]);
  int seen = *slot, expected;
  do {
    expected = seen;
    float higher = fmaxf(bids[THREAD], __int_as_float(expected));
    seen = atomicCAS(slot, expected, __float_as_int(higher));
  } while (seen != expected);
}

// 4.3 times as fast with nvcc, whose SIMD intrinsics are not emulated.
// CHECK: compare sm_90: expansion warning from frontend
// VARIANT: compare sm_90: faster with nvcc
// TEXT-DAG: nvcc's compile would run {{[2-6](\.[0-9])?}}× as fast
__global__ void compare(unsigned *scores, const unsigned *pixels, int trips) {
  unsigned p = pixels[THREAD], score = 0;
  for (int r = 0; r < trips; ++r)
    score = __vaddus4(__vavgu4(score, p), __vabsdiffu4(p, r * 0x01030507u));
  scores[THREAD] = score;
}

// The unroller did as it was told.
// CHECK: pinned sm_90: stall warning from source
// TEXT-DAG: forbids unrolling the loop at line [[#@LINE+4]]
__global__ void pinned(float *sums, const float *samples, int count) {
  float total = 0;
#pragma unroll 1
  for (int at = THREAD; at < count; at += EVERYONE)
    total += samples[at];
  sums[THREAD] = total;
}

// 2.1 times as fast without simplifycfg, which speculates the division.
// CHECK: rescale sm_90: slow-div warning from simplifycfg
// VARIANT: rescale sm_90: faster without simplifycfg
// TEXT-DAG: × as fast without simplifycfg{{.*}} [slow-div]
__global__ void rescale(float *out, const float *in, float ceiling, int trips) {
  float rate = 1 + in[THREAD] * 1e-4f, value = 1, unit = in[THREAD] + 2;
  for (int t = 0; t < trips; ++t) {
    value *= rate;
    if (value > ceiling)
      value = value / unit;
  }
  out[THREAD] = value;
}

// With no grid given, a gain that needs a small one is no warning.
// CHECK: unlaunched sm_90: slow-lowering note from loop-unroll
// TEXT-DAG: note: {{.*}} if its grid has only about {{[0-9]+}} blocks
__global__ void unlaunched(float *out, const float *__restrict__ x, int trips) {
  float own = x[THREAD], sum = 0;
  for (int t = 0; t < trips; ++t) {
    float v = x[t] - own;
#pragma unroll
    for (int term = 2; term < 64; ++term)
      v = v * own + term;
    sum += v;
  }
  out[THREAD] = sum;
}

// TEXT: What each pass does to the speed of 5 kernels
// TEXT-NEXT: pass changes faster slower mean best worst in
// TEXT: simplifycfg {{[1-5]}} of {{[1-5]}} {{[0-5]}} {{[1-5]}} {{.*}} 0.{{[3-6][0-9]}}× rescale
