// </script><script>window.ran = 1</script> <!-- <img src=x onerror="ran = 1"> &amp;
extern "C" __global__ void __launch_bounds__(256)
columns(const float *__restrict__ in, float *__restrict__ out, float gain, float bias, int n) {
  /* 32×32 */ __shared__ float tile[32][PITCH];
  for (int e = threadIdx.x; e < 1024; e += 256)
    tile[e / 32][e % 32] = in[e];
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    float scale = gain * bias;
    sum = sum * scale + tile[threadIdx.x % 32][i % 32];
  }
  out[blockIdx.x * 256 + threadIdx.x] = sum;
}

template <int Step> __global__ void every(const float *in, float *out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  out[t] = in[t * Step];
}
template __global__ void every<1>(const float *, float *);
template __global__ void every<32>(const float *, float *);
