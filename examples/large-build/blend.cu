#include "blend.h"

__global__ void blend(float *average, const float *sample) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  average[i] += BLEND_WEIGHT * (sample[i] - average[i]);
}
