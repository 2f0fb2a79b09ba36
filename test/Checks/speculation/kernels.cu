// Only a replay with the branch makes this kind a warning.
// RUN: %check-kernels --arch=sm_90 --block=128 --experiments=12

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void rare_root(double *v, int n) {
  double x = v[THREAD];
  for (int i = 0; i < n; ++i) {
    x += 0.25;
    // warning: speculation: __builtin_expect
    if (x > 1e12) x = sqrt(x);
  }
  v[THREAD] = x;
}

__global__ void marked_unlikely(double *v, int n) {
  double x = v[THREAD];
  for (int i = 0; i < n; ++i) {
    x += 0.25;
    // no: speculation
    if (__builtin_expect(x > 1e12, 0)) x = sqrt(x);
  }
  v[THREAD] = x;
}

// Some lane of every warp wants the root, so a branch would skip nothing.
__global__ void common_root(double *v, int n) {
  double x = v[THREAD];
  for (int i = 0; i < n; ++i) {
    x += 2;
    // note: speculation
    if ((threadIdx.x + i) & 1) x = sqrt(x);
  }
  v[THREAD] = x;
}

__global__ void cheap_side(float *v, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i) {
    x += 0.25f;
    // no: speculation
    if (x > 1e12f) x -= 5;
  }
  v[THREAD] = x;
}
