// With no block given, only what every likely block wastes is a warning.
// RUN: %check-kernels

__global__ void transposed(float *out, const float *in, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  // warning: uncoalesced: store .* if n is 1024
  out[x * n + y] = in[y * n + x];
}

__global__ void fine_in_a_narrow_block(float *out) {
  // note: uncoalesced: if the block is 256 x 1 x 1; give the real block
  out[blockIdx.x * 256 + threadIdx.x * 4 + threadIdx.y] = 0;
}

__global__ void fine_in_a_tall_block(float *out, int n) {
  // note: uncoalesced: if the block is 256 x 1 x 1
  out[(blockIdx.x * blockDim.x + threadIdx.x) * n + threadIdx.y] = 0;
}

__global__ void fine_one_thread_wide(float *v, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int column = blockIdx.y * blockDim.y + threadIdx.y;
  // note: uncoalesced
  v[row * n + column] *= 2;
}
