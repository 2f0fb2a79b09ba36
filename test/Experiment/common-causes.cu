// The causes that make real kernels lose time: each has its culprit, and an edit
// that was compiled.
// RUN: %gestell-lower %s --block=256 --grid=32 --grid=array:16384 --param=n=1048576 > %t
// RUN: FileCheck %s --check-prefix=DIVIDES < %t
// RUN: FileCheck %s --check-prefix=WRAPS < %t
// RUN: FileCheck %s --check-prefix=LONG < %t
// RUN: FileCheck %s --check-prefix=BREAKS < %t
// RUN: FileCheck %s --check-prefix=LOCALS < %t
// RUN: FileCheck %s --check-prefix=SWAP < %t
// RUN: FileCheck %s --check-prefix=TOTAL < %t
// RUN: FileCheck %s --check-prefix=BITS < %t
// RUN: FileCheck %s --check-prefix=RARE < %t
// RUN: FileCheck %s --check-prefix=ARRAY < %t

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

// With -mllvm -scev-cheap-expansion-budget=200, stock clang unrolls this.
// DIVIDES:      loop-unroll left the loop at line [[#@LINE+5]] rolled: its trip count needs a division{{.*}} [llvm, confirmed]
// DIVIDES-NEXT: proof with the loop at line [[#@LINE+4]] unrolled by 8: estimated time
// DIVIDES:      fix #pragma unroll 8 on the loop at line [[#@LINE+3]] (compiled and checked)
__global__ void divides(float *out, const float *in, int n) {
  float sum = 0;
  for (int i = THREAD, step = gridDim.x * blockDim.x; i < n; i += step) sum += in[i];
  out[THREAD] = sum;
}

// A pragma alone leaves a test between each two loads of this one.
// WRAPS: the step is unsigned{{.*}} [source, confirmed]
// WRAPS: + for (int i = THREAD; i < n; i += int(gridDim.x * blockDim.x))
__global__ void wraps(float *out, const float *in, int n) {
  float sum = 0;
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) sum += in[i];
  out[THREAD] = sum;
}

// With -mllvm -unroll-partial-threshold=300, stock clang makes 8 copies for 4.
// LONG: loop-unroll unrolled the loop at line [[#@LINE+3]] no further{{.*}} [llvm, confirmed]
__global__ void longer(float *out, const float *in, const float *weight, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    float x = in[i * n + THREAD] * weight[i];
    sum += x * x;
  }
  out[THREAD] = sum;
}

// BREAKS: fix continue in place of the break at line [[#@LINE+6]]
__global__ void breaks(float *out, const float *__restrict__ in, int n) {
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 16; ++k) {
    int i = THREAD + k * 8192;
    if (i >= n) break;
    sum += in[i] * in[i];
  }
  out[THREAD] = sum;
}

// nvcc keeps the sum in a register here.
// LOCALS: clang ignores __restrict__ on a local variable or a member{{.*}} [frontend, traced]
// LOCALS: + sums[THREAD] += __ldg(&rows[r * 8192 + THREAD]);
struct Buffers { float *sums; const float *rows; };
__global__ void locals(Buffers b, int n) {
  float *__restrict__ sums = b.sums;
  const float *__restrict__ rows = b.rows;
  for (int r = 0; r < n / 1024; ++r)
    sums[THREAD] += rows[r * 8192 + THREAD];
}

// SWAP: clang makes atomicCAS sequentially consistent{{.*}} [frontend, traced]
// SWAP: + won[THREAD] = atomicCAS_system(owner + THREAD, 0, n);
__global__ void swap(int *owner, int *won, int n) {
  won[THREAD] = atomicCAS(owner + THREAD, 0, n);
}

// TOTAL: the source gives the lanes the same address [source, confirmed]
// TOTAL: + warpAtomicAdd(sum, n * in[THREAD]);
__global__ void total(float *sum, const float *in, int n) {
  atomicAdd(sum, n * in[THREAD]);
}

// BITS:      loop-idiom makes such a loop one instruction only if
// BITS:      + count += __popcll(word);
// BITS:      + word = 0;
__global__ void bits(int *out, const unsigned long long *in, int n) {
  int count = 0;
  for (int i = 0; i < n / 1024; ++i) {
    unsigned long long word = in[THREAD] * i * 0x9e3779b97f4a7c15;
    while (word != 0) {
      word = word & (word - 1);
      count++;
    }
  }
  out[THREAD] = count;
}

// RARE: took it out from under its condition{{.*}} [llvm, confirmed]
// RARE: + if (__builtin_expect(bool(x > 1e30f), false))
__global__ void rare(float *v, int n) {
  float x = v[THREAD], unit = x + 2;
  for (int i = 0; i < n; ++i) {
    x += 0.25f;
    if (x > 1e30f)
      x = x / unit;
  }
  v[THREAD] = x;
}

// This is a note until the replay shows that it is faster.
// ARRAY: warning: a run-time index into an array in registers
// ARRAY: loop-unroll-full left the loop at line [[#@LINE+5]] rolled{{.*}} [llvm, confirmed]
__global__ void array(float *v, int n) {
  float x[8];
#pragma unroll
  for (int k = 0; k < 8; ++k) x[k] = v[k * 8192 + THREAD];
  for (int k = 0; k < 8; ++k) x[k] = tanhf(x[k] * x[k] + 0.5f) + erff(x[k]);
  v[THREAD] = x[0] * x[4] + x[1] * x[5] + x[2] * x[6] + x[3] * x[7];
}
