__global__ void damp(float *data) { data[threadIdx.x] *= 0.3; }
