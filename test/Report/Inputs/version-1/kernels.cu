// gestell-expect(mix): unfused-fma warning from llvm in loop at line 6
// gestell-expect(column): bank-conflict warning from source at line 18
extern "C" __global__ void mix(float *v, const float *a, float k, int n) {
  float x = v[threadIdx.x];
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    if (x > 0)
      x += a[i] * k;
    else
      x += a[i + n];
  }
  v[threadIdx.x] = x;
}

// With a silenced finding.
extern "C" __global__ void __launch_bounds__(32) column(float *v) {
  __shared__ float tile[32][32];
  tile[threadIdx.x][0] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = tile[0][threadIdx.x] * 0.3; // gestell-ignore: fp64
}
