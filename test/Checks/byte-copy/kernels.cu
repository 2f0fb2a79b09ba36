// RUN: %check-kernels --arch=sm_75,sm_90,sm_120

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

struct alignas(16) Record {
  int word[64];
};

__global__ void assign(Record *__restrict__ out, const Record *__restrict__ in) {
  // warning: byte-copy: copied a byte at a time
  out[THREAD] = in[THREAD];
}

__global__ void clear(Record *out) {
  // warning: byte-copy: filled a byte at a time
  __builtin_memset(&out[THREAD], 0, sizeof(Record));
}

__global__ void run_time_length(float *out, const float *in, int n) {
  // warning: byte-copy
  __builtin_memcpy(out + THREAD * n, in + THREAD * n, n * sizeof(float));
}

__global__ void may_overlap(float *v, int n) {
  // warning: byte-copy
  __builtin_memmove(v + THREAD * n, v + THREAD * n + 1, (n - 1) * sizeof(float));
}

__global__ void no_alignment(char *__restrict__ out, const char *__restrict__ in) {
  // warning: byte-copy
  memcpy(out + THREAD * 16, in + THREAD * 16, 16);
}

__global__ void wide(int4 *__restrict__ out, const int4 *__restrict__ in) {
  const int4 &v = in[THREAD];
  // no: byte-copy
  out[THREAD] = make_int4(v.x, v.y, v.z, v.w);
}

// The threads of a warp copy neighbouring bytes together.
__global__ void byte_for_each_thread(char *out, const char *in, int n) {
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
    // no: byte-copy
    out[i] = in[i];
}

__global__ void byte_planes(char *__restrict__ out, const char *__restrict__ in) {
#pragma unroll
  for (int k = 0; k < 16; ++k)
    // no: byte-copy
    out[k * 4096 + THREAD] = in[k * 8192 + THREAD];
}

__global__ void words_then_tail(char *out, const char *in, int n) {
  for (int i = THREAD; i < n / 4; i += gridDim.x * blockDim.x)
    ((int *)out)[i] = ((const int *)in)[i];
  if (THREAD == 0)
    for (int i = n & ~3; i < n; ++i)
      out[i] = in[i];
}
