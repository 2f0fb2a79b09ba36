// Each thread totals its share of the samples.
__global__ void totals(float *sums, const float *samples, int count) {
  int me = blockIdx.x * blockDim.x + threadIdx.x;
  int everyone = gridDim.x * blockDim.x;
  float total = 0;
  for (int at = me; at < count; at += everyone)
    total += samples[at];
  sums[me] = total;
}
