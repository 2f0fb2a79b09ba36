__global__ void saxpy(float *y, const float *x, float a) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += a * x[i];
}
