// The kernel moves 16 bytes at a time, whichever ptxas assembles it.

// REQUIRES: ptxas-sm_90, nvdisasm, clang-cuda
// RUN: %gestell-lower %s --arch=sm_90 --verify

// gestell-expect: no warnings
// gestell-expect: count(LDG.E.128) == 1
// gestell-expect: count(STG.E.128) == 1
// gestell-expect: registers <= 32
__global__ void scale(float4 *data, float factor) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 v = data[i];
  data[i] = make_float4(v.x * factor, v.y * factor, v.z * factor, v.w * factor);
}
