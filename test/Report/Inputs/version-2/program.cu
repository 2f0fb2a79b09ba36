extern "C" __global__ void total(float *sums, const float *in, int count) {
  int me = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int at = me; at < count; at += gridDim.x * blockDim.x)
    sum += in[at];
  sums[me] = sum;
}

extern "C" __global__ void damp(float *v) { v[threadIdx.x] *= 0.3; }

int main() {
  constexpr int Count = 1 << 25;
  float *sums, *in;
  cudaMalloc(&sums, 64 * 256 * sizeof(float));
  cudaMalloc(&in, Count * sizeof(float));
  cudaMemset(in, 0, Count * sizeof(float));
  total<<<64, 256>>>(sums, in, Count);
  damp<<<1, 256>>>(sums);
  return cudaDeviceSynchronize();
}
