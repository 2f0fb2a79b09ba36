// RUN: %check-kernels --arch=sm_75,sm_90,sm_120 --block=128 --grid=32 --param=n=256

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void sum_in_memory(float *out, const float *rows, int n) {
  for (int r = 0; r < n; ++r)
    // warning: aliasing: to an unchanging address.*__restrict__
    out[THREAD] += rows[r * 1048576 + THREAD];
}

__global__ void restricted(float *__restrict__ out, const float *__restrict__ rows, int n) {
  for (int r = 0; r < n; ++r)
    // no: aliasing
    out[THREAD] += rows[r * 1048576 + THREAD];
}

struct Job {
  float *__restrict__ out;
  const float *__restrict__ rows;
  const float *__restrict__ weight;
};

__global__ void restricted_members(Job job, int n) {
  for (int r = 0; r < n; ++r)
    // warning: aliasing: of an unchanging value.*as __restrict__ parameters
    job.out[THREAD] += job.rows[r * 1048576 + THREAD] * job.weight[THREAD];
}

__global__ void in_a_variable(Job job, int n) {
  float sum = job.out[THREAD], weight = job.weight[THREAD];
  for (int r = 0; r < n; ++r)
    // no: aliasing
    sum += job.rows[r * 1048576 + THREAD] * weight;
  job.out[THREAD] = sum;
}

// Here the store really may hit what is read.
__global__ void one_array(float *v, int n) {
  for (int r = 0; r < n; ++r)
    // no: aliasing
    v[THREAD] += v[r * 1048576 + THREAD];
}

// Other threads are meant to see each value.
__global__ void progress(volatile int *done, float *out, const float *in, int n) {
  float sum = 0;
  for (int r = 0; r < n; ++r) {
    sum += in[r * 1048576 + THREAD];
    // no: aliasing
    done[THREAD] = r;
  }
  out[THREAD] = sum;
}
