// RUN: %check-kernels --arch=sm_75,sm_90,sm_120 --block=128

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void gather_one(float *out, const float *table, const int *ids) {
  float sum = 0;
#pragma unroll 1
  for (int j = 0; j < 64; ++j) {
    int id = ids[blockIdx.x * 64 + j];
    // warning: stall: 2 loads
    sum += table[id * 128 + threadIdx.x];
  }
  out[THREAD] = sum;
}

__global__ void gather_eight(float *out, const float *table, const int *ids) {
  float sum = 0;
#pragma unroll 8
  for (int j = 0; j < 64; ++j) {
    int id = ids[j * 4096 + blockIdx.x];
    // no: stall
    sum += table[id * 128 + threadIdx.x];
  }
  out[THREAD] = sum;
}

__global__ void behind_stores(float *out, const float *in) {
#pragma unroll 8
  for (int i = 0; i < 256; ++i)
    // warning: stall: __restrict__
    out[i * 4096 + THREAD] = 2 * in[i * 4096 + THREAD];
}

__global__ void restricted(float *__restrict__ out, const float *__restrict__ in) {
#pragma unroll 8
  for (int i = 0; i < 256; ++i)
    // no: stall
    out[i * 4096 + THREAD] = 2 * in[i * 4096 + THREAD];
}

__global__ void walk_list(float *out, const int *next, int steps) {
  int at = THREAD;
  for (int i = 0; i < steps; ++i)
    // warning: stall: form a chain
    at = next[at];
  out[THREAD] = at;
}

struct Node {
  Node *next;
  float value;
};

// Both fields come in one trip to memory.
__global__ void sum_list(float *out, Node **heads) {
  float sum = 0;
  // warning: stall: form a chain
  for (Node *p = heads[THREAD]; p; p = p->next) sum += p->value;
  out[THREAD] = sum;
}

__global__ void walk_four_lists(float *out, const int *next, int steps) {
  int a = THREAD, b = a + 4096, c = b + 4096, d = c + 4096;
  for (int i = 0; i < steps; ++i)
    // no: stall
    a = next[a], b = next[b], c = next[c], d = next[d];
  out[THREAD] = a + b + c + d;
}

// A search cannot know its next step sooner.
__global__ void binary_search(int *out, const float *sorted, const float *keys, int n) {
  float key = keys[THREAD];
  int low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    // note: stall: one load
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  out[THREAD] = low;
}

__global__ void one_in_flight(float *out, const float *in, int n) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    // note: stall: 1 load is in flight
    sum += in[i * 4096 + THREAD];
  out[THREAD] = sum;
}

__global__ void grid_stride(float *y, const float *x, float a, int n) {
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
    // no: stall
    y[i] += a * x[i];
}

__global__ void grid_stride_gather(float *y, const float *x, const int *index, int n) {
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
    y[i] = x[index[i]];
}

// A warp for each row of a sparse matrix.
__global__ void sparse_rows(float *y, const int *start, const int *column,
                            const float *value, const float *x) {
  int row = THREAD / 32;
  float sum = 0;
  for (int k = start[row] + threadIdx.x % 32; k < start[row + 1]; k += 32)
    sum += value[k] * x[column[k]];
  for (int d = 16; d; d /= 2)
    sum += __shfl_xor_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0)
    y[row] = sum;
}

__global__ void needless_barrier(float *out, const float *in, int n) {
  __shared__ float weight[128];
  weight[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += weight[i & 127] * in[i * 4096 + THREAD];
    // warning: stall: barrier
    __syncthreads();
  }
  out[THREAD] = sum;
}

__global__ void private_slots(float *out, const float *in, int n) {
  __shared__ volatile float slot[128];
  slot[threadIdx.x] = 0;
  for (int i = 0; i < n; ++i) {
    slot[threadIdx.x] = slot[threadIdx.x] + in[i * 4096 + THREAD];
    // warning: stall: barrier
    __syncthreads();
  }
  out[THREAD] = slot[threadIdx.x];
}

__global__ void needed_barriers(float *out, const float *in, int n) {
  __shared__ float tile[128];
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    tile[threadIdx.x] = in[i * 4096 + THREAD];
    // no: stall
    __syncthreads();
    sum += tile[127 - threadIdx.x];
    // no: stall
    __syncthreads();
  }
  out[THREAD] = sum;
}

__global__ void third_barrier(float *out, const float *in, int n) {
  __shared__ float tile[128];
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    tile[threadIdx.x] = in[i * 4096 + THREAD];
    __syncthreads();
    float x = tile[127 - threadIdx.x];
    __syncthreads();
    sum = sum * x + 1;
    // warning: stall: barrier
    __syncthreads();
  }
  out[THREAD] = sum;
}

// Here the threads talk through global memory.
__global__ void global_exchange(float *v, int n) {
  for (int i = 0; i < n; ++i) {
    float x = v[THREAD ^ 64];
    // no: stall
    __syncthreads();
    v[THREAD] = x + 1;
    // no: stall
    __syncthreads();
  }
}

// A block holds most of the shared memory, and has one load in flight a thread.
__global__ void few_warps(float *out, const float *in, int n) {
  __shared__ float table[12000];
  table[threadIdx.x * 93] = n;
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    // warning: stall: warps
    sum += table[(int)in[i * 4096 + THREAD]];
  out[THREAD] = sum;
}
