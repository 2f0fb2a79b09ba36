// A 64-bit division is not laid to the line of the 32-bit ones that feed it.
// RUN: %check-kernels --arch=sm_90

__global__ void mix(unsigned *v, unsigned a, unsigned b, unsigned long base,
                    unsigned long m, int n) {
  unsigned x = v[threadIdx.x];
  for (int i = 0; i < n; ++i) {
    // warning: slow-div: 32-bit
    unsigned long y = (x + i) / a % b;
    // warning: slow-div: 64-bit
    x = (y + base) % m;
  }
  v[threadIdx.x] = x;
}
