// The first kernel has too few warps to hide its arithmetic, which no check sees,
// and more copies of its loop overlap it. No variant speeds up the second.
// RUN: %check-kernels --arch=sm_90 --search --block=256 --grid=pull:64 --grid=mix:4096 --param=bodies=16384 --param=rounds=256

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void pull(float *__restrict__ out, const float4 *__restrict__ in, int bodies) {
  __shared__ float4 body[256];
  body[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float mx = in[THREAD].x, my = in[THREAD].y, fx = 0, fy = 0;
  // warning: slow-lowering: #pragma unroll [48] on the loop
  for (int j = 0; j < bodies; ++j) {
    float dx = body[j & 255].x - mx, dy = body[j & 255].y - my;
    float near = rsqrtf(dx * dx + dy * dy + 0.01f);
    float force = body[j & 255].z * near * near * near;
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
