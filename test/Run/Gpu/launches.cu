// Each way to launch a kernel is recorded and replayed. Every kernel adds to
// memory in place, so a replay that is not undone changes the output.

// REQUIRES: ptxas-sm_90
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %build -I%recordings %s -cubin -o base.cubin
// RUN: %make-variants variants base.cubin
// RUN: %build -I%recordings %s -lcuda -o static
// RUN: %build -I%recordings %s -lcuda -o shared -cudart=shared --default-stream=per-thread

// RUN: %exits 3 %gestell-run -o recorded.json -- ./static | FileCheck %s --check-prefix=OUTPUT
// RUN: FileCheck %s --check-prefix=FILE < recorded.json
// FILE:     "device":{"name":"{{.+}}","arch":"sm_{{[0-9]+}}"}
// FILE-DAG: "kernel":"plain","grid":[2,1,1],"block":[32,1,1],"dynamic_shared":0,"params":["{{[0-9a-f]+}}","05000000"],"buffers":[{"address":"0x{{[0-9a-f]+}}","bytes":8,"contents":"0000000000000000"}],"count":3,"us":
// FILE-DAG: "kernel":"packed",{{.*}}"params":["{{[0-9a-f]+}}","07000000"]

// RUN: %exits 3 %gestell-run --variants=variants -o static.json -- ./static | FileCheck %s --check-prefix=OUTPUT
// RUN: %summarise static.json | FileCheck %s --match-full-lines
// RUN: %exits 3 %gestell-run --variants=variants -o shared.json -- ./shared | FileCheck %s --check-prefix=OUTPUT
// RUN: %summarise shared.json | FileCheck %s --match-full-lines

// OUTPUT:      plain 20
// OUTPUT-NEXT: all 43
// OUTPUT-NEXT: threads 200 200
// OUTPUT-NEXT: after reset 1

// CHECK:      after_reset grid=1 count=1 timed repeats program=same base=same
// CHECK-NEXT: big_shared grid=1 count=1 timed repeats program=same base=same
// CHECK-NEXT: clustered grid=4 count=1 timed repeats program=same base=same
// CHECK-NEXT: cooperative grid=8 count=1 timed repeats program=same base=same
// CHECK-NEXT: on_stream grid=1 count=1 timed repeats program=same base=same
// CHECK-NEXT: packed grid=1 count=1 timed repeats program=same base=same
// CHECK-NEXT: plain grid=2 count=3 timed repeats program=same base=same
// CHECK-NEXT: plain grid=64 count=1 timed repeats program=same base=same
// CHECK-NEXT: threaded grid=1 count=400 timed repeats program=same base=same

#include "check.cuh"
#include <cooperative_groups.h>
#include <cuda.h>
#include <thread>

KERNEL plain(int *Sum, int Step) {
  if (blockIdx.x == 0 && threadIdx.x == 0)
    *Sum += Step;
}
KERNEL on_stream(int *Sum) { ++*Sum; }
KERNEL threaded(int *Sum) { ++*Sum; }
KERNEL after_reset(int *Sum) { ++*Sum; }
KERNEL packed(int *Sum, int Step) { *Sum += Step; }
KERNEL big_shared(int *Sum) {
  extern __shared__ volatile int Scratch[];
  Scratch[15000] = 3;
  *Sum += Scratch[15000];
}
KERNEL clustered(int *Sum) {
  if (blockIdx.x == 0)
    *Sum += 2 * cooperative_groups::this_cluster().num_blocks();
}
KERNEL cooperative(int *Sum) {
  atomicAdd(Sum + 1, 1);
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0)
    Sum[0] += Sum[1];
}

int main() {
  int *Sum = zeros(2);
  for (int I = 0; I < 3; ++I)
    plain<<<2, 32>>>(Sum, 5);
  plain<<<64, 32>>>(Sum, 5);
  std::printf("plain %d\n", fetch(Sum));

  cudaStream_t Stream;
  MUST(cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking));
  on_stream<<<1, 1, 0, Stream>>>(Sum);

  MUST(cudaFuncSetAttribute(big_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 64000));
  big_shared<<<1, 1, 64000, Stream>>>(Sum);

  cudaLaunchAttribute Cluster{cudaLaunchAttributeClusterDimension};
  Cluster.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t Config{4, 1, 0, Stream, &Cluster, 1};
  MUST(cudaLaunchKernelEx(&Config, clustered, Sum));

  void *Params[] = {&Sum};
  MUST(cudaLaunchCooperativeKernel(cooperative, 8, 1, Params, 0, Stream));

  CUmodule Module;
  CUfunction Function;
  MUST(cuModuleLoad(&Module, "base.cubin"));
  MUST(cuModuleGetFunction(&Function, Module, "packed"));
  struct {
    int *Sum, Step;
  } Packed{Sum, 7};
  size_t Size = 12;
  void *Extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &Packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &Size,
                   CU_LAUNCH_PARAM_END};
  MUST(cuLaunchKernel(Function, 1, 1, 1, 1, 1, 1, 0, Stream, nullptr, Extra));
  std::printf("all %d\n", fetch(Sum));

  int *Sums = zeros(2);
  auto Count = [](int *Own) {
    for (int I = 0; I < 200; ++I)
      threaded<<<1, 1, 0, cudaStreamPerThread>>>(Own);
    MUST(cudaStreamSynchronize(cudaStreamPerThread));
  };
  std::thread First(Count, Sums), Second(Count, Sums + 1);
  First.join();
  Second.join();
  std::printf("threads %d %d\n", fetch(Sums), fetch(Sums + 1));

  MUST(cudaDeviceReset());
  Sum = zeros(1);
  after_reset<<<1, 1>>>(Sum);
  std::printf("after reset %d\n", fetch(Sum));
  MUST(cudaDeviceReset());
  return 3;
}
