// What the programs of the GPU tests share.
#include <cstdio>
#include <cstdlib>

#define KERNEL extern "C" __global__ void

#define MUST(Call)                                                             \
  if (int Status = (Call)) {                                                   \
    std::printf("line %d: error %d\n", __LINE__, Status);                      \
    std::exit(1);                                                              \
  }

template <class T = int> T *zeros(size_t Count) {
  T *Memory;
  MUST(cudaMalloc(&Memory, Count * sizeof(T)));
  MUST(cudaMemset(Memory, 0, Count * sizeof(T)));
  MUST(cudaDeviceSynchronize());
  return Memory;
}

template <class T> T fetch(const T *Memory) {
  T Value;
  MUST(cudaDeviceSynchronize());
  MUST(cudaMemcpy(&Value, Memory, sizeof(T), cudaMemcpyDefault));
  return Value;
}
