// The ledger says why each loop was unrolled no further. The fields of a record
// are its subject, reason, related node, place, copies and limit.

// RUN: %gestell-lower %s --experiments=0 --save-temps=%t > /dev/null
// RUN: FileCheck %s < %t/rolled-loops.sm_90.ptx

#define KERNEL(Name) __global__ void Name(float *out, const float *in, int n, int step)

// As asked.
// CHECK: gestell d 0 25 0 {{[0-9]+}} 1 75
KERNEL(forbidden) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i) sum += in[i];
  *out = sum;
}

// A costly trip count.
// CHECK: gestell d 0 26 0 {{[0-9]+}} 1 75
KERNEL(strided) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += step) sum += in[i];
  *out = sum;
}

// An unknown one, since the index may wrap.
// CHECK: gestell d 0 27 0 {{[0-9]+}} 1 75
KERNEL(wrapping) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += in[i];
  *out = sum;
}

// Several exits.
// CHECK: gestell d 0 28 0 {{[0-9]+}} 1 75
KERNEL(searching) {
  float sum = 0;
  for (int i = 0; i < n && in[i] > 0; ++i) sum += in[i];
  *out = sum;
}

// At the threshold, with four copies.
// CHECK: gestell d 0 30 0 {{[0-9]+}} 4 75
KERNEL(longer) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[i * step + threadIdx.x] * out[i];
  *out = sum;
}
