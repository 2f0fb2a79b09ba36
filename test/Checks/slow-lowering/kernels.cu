// On an H100, on such launches, the first kernel runs 1.21 times as fast when its
// loop is unrolled by 8, and no variant speeds up the second.
// RUN: %check-kernels --arch=sm_90 --search --block=256 --grid=pull:64 --grid=mix:4096 --param=bodies=16384 --param=rounds=256

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void pull(float *__restrict__ out, const float *__restrict__ x,
                     const float *__restrict__ y,
                     const float *__restrict__ mass, int bodies) {
  float mx = x[THREAD], my = y[THREAD], fx = 0, fy = 0;
  // warning: slow-lowering: #pragma unroll [48] on the loop
  for (int j = 0; j < bodies; ++j) {
    float dx = x[j] - mx, dy = y[j] - my;
    float near = rsqrtf(dx * dx + dy * dy + 0.01f);
    float force = mass[j] * near * near * near;
    fx += force * dx;
    fy += force * dy;
  }
  out[2 * THREAD] = fx;
  out[2 * THREAD + 1] = fy;
}

// Each round needs the one before it, so no unrolling overlaps them.
__global__ void mix(unsigned *out, const unsigned *in, int rounds) {
  unsigned h = in[THREAD];
  // no: slow-lowering
  for (int r = 0; r < rounds; ++r) {
    h = (h ^ h >> 16) * 0x7feb352du;
    h = (h ^ h >> 15) * 0x846ca68bu;
  }
  out[THREAD] = h;
}
