// RUN: %check-kernels --arch=sm_75,sm_90,sm_120

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void literal(float *v) {
  // warning: fp64: write 0.3f
  v[THREAD] = v[THREAD] * 0.3 + 1;
}

__global__ void suffixed(float *v) {
  // no: fp64
  v[THREAD] = v[THREAD] * 0.3f + 1;
}

__global__ void named_constant(float *v) {
  // warning: fp64: \(float\)M_PI
  v[THREAD] = __sinf(v[THREAD] * M_PI);
}

__global__ void comparison(float *v) {
  float x = v[THREAD];
  // warning: fp64: 0.1f
  v[THREAD] = x > 0.1 ? x : 0;
}

__global__ void from_integers(float *out, const int *in) {
  // warning: fp64: 255.0f
  out[THREAD] = in[THREAD] / 255.0;
}

__global__ void double_function(float *v) {
  // warning: fp64: -0.5|0.5f
  v[THREAD] = exp(-0.5 * v[THREAD]);
}

__global__ void double_root(float *v) {
  // warning: fp64
  v[THREAD] = 1.0 / sqrt(v[THREAD] + 1e-5);
}

__global__ void in_loop(float *v, int n) {
  float x = v[THREAD];
  for (int i = 0; i < n; ++i)
    // warning: fp64: each trip
    x = 3.7 * x * (1 - x);
  v[THREAD] = x;
}

constexpr double Gravity = 9.81;

__global__ void double_constant(float *v, float dt) {
  // warning: fp64
  v[THREAD] += Gravity * dt;
}

__global__ void double_data(double *v, double a) {
  // no: fp64
  v[THREAD] = exp(v[THREAD] * a) / 3;
}

__global__ void double_sum(float *out, const float *in, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i)
    // note: fp64: mixed with doubles
    sum += in[i * 4096 + THREAD];
  out[THREAD] = sum;
}

__global__ void cast_by_name(float *v, float a, float b) {
  // note: fp64
  v[THREAD] = (double)v[THREAD] * a - (double)b * b;
}

// sinf reduces a huge angle through a double.
__global__ void slow_path(float *v) {
  // no: fp64
  v[THREAD] = sinf(v[THREAD]) + tanf(v[THREAD]);
}

// A double of the same name in another scope says nothing.
double scale = 2;
__global__ void same_name(float *v, float scale) {
  float x = v[THREAD];
  if (threadIdx.x == 1024) {
    double x = 0;
    (void)x;
  }
  // warning: fp64
  v[THREAD] = x * scale * 0.1;
}
