// RUN: %check-kernels --arch=sm_75,sm_90,sm_120

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

// An unsigned index may wrap, so each of the 16 loads needs its own address.
__global__ void wrapping_index(float *out, const float *in, unsigned n) {
  float sum = 0;
#pragma unroll 1
  for (unsigned i = THREAD; i < n; i += 16 * 1024)
#pragma unroll
    for (unsigned k = 0; k < 16; ++k)
      // note: address-arithmetic
      sum += in[i + k * 1024];
  out[THREAD] = sum;
}

__global__ void walking_pointer(float *out, const float *in, unsigned n) {
  float sum = 0;
#pragma unroll 1
  for (const float *p = in + THREAD; p < in + n; p += 16 * 1024)
#pragma unroll
    for (int k = 0; k < 16; ++k)
      // no: address-arithmetic
      sum += p[k * 1024];
  out[THREAD] = sum;
}

// A store may change the strides, so each trip reads them and multiplies anew.
__global__ void strides_in_memory(long *out, const long *in, const long *stride, int n) {
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    // warning: address-arithmetic
    out[i * stride[0] + blockIdx.y * stride[1] + blockIdx.x * stride[2] + threadIdx.x] = in[i * stride[3] + blockIdx.y * stride[4] + blockIdx.x * stride[5] + threadIdx.x];
}

__global__ void strides_by_value(long *out, const long *in, long3 a, long3 b, int n) {
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    out[i * a.x + blockIdx.y * a.y + blockIdx.x * a.z + threadIdx.x] = in[i * b.x + blockIdx.y * b.y + blockIdx.x * b.z + threadIdx.x];
}

// Each trip takes a flat index apart, and puts another together.
__global__ void flat_index(float *out, const float *in, long pitch, long plane) {
  float sum = 0;
#pragma unroll 1
  for (long i = 0; i < 7 * 9 * 11; ++i)
    // warning: address-arithmetic
    sum += in[i / 99 * plane + i / 11 % 9 * pitch + i % 11 + THREAD];
  out[THREAD] = sum;
}

__global__ void nested_index(float *out, const float *in, long pitch, long plane) {
  float sum = 0;
#pragma unroll 1
  for (long z = 0; z < 7; ++z)
#pragma unroll 1
    for (long y = 0; y < 9; ++y)
      for (long x = 0; x < 11; ++x)
        // no: address-arithmetic
        sum += in[z * plane + y * pitch + x + THREAD];
  out[THREAD] = sum;
}

// A hash is the kernel's work, though it ends in an address.
__global__ void hashed(unsigned *count, const unsigned *keys, int n) {
  for (int i = THREAD; i < n; i += 65536) {
    unsigned h = keys[i];
    h = (h ^ h >> 16) * 0x85ebca6b;
    h = (h ^ h >> 13) * 0xc2b2ae35;
    // no: address-arithmetic
    atomicAdd(&count[(h ^ h >> 16) & 0xfffff], 1);
  }
}

__global__ void grid_stride(float *y, const float *x, float a, size_t n) {
  for (size_t i = THREAD; i < n; i += (size_t)gridDim.x * blockDim.x)
    y[i] += a * x[i];
}

__global__ void clamped_stencil(float *out, const float *in, int w, int h, int r) {
  int x = THREAD, y = blockIdx.y;
  float sum = 0;
  for (int j = -r; j <= r; ++j)
    for (int i = -r; i <= r; ++i)
      sum += in[min(max(y + j, 0), h - 1) * w + min(max(x + i, 0), w - 1)];
  out[y * w + x] = sum;
}
