__global__ void clean(float *v) { v[threadIdx.x] += 1; }

__global__ void damp(float *v, const float *w, int n) {
  float x = v[threadIdx.x];
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    x = /* é */ x * 0.3 + w[i];
  v[threadIdx.x] = x;
}
