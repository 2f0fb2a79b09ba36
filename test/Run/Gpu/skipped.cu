// A launch that cannot be replayed safely is left alone, and the reason given.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %build -I%recordings %s -cubin -o base.cubin
// RUN: %build -I%recordings %s -o program
// RUN: %make-variants variants base.cubin
// RUN: %gestell-run --variants=variants --timeout=0.5 -o run.json -- ./program 2> notes | FileCheck %s --check-prefix=OUTPUT --match-full-lines
// RUN: %summarise run.json | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=NOTES < notes

// OUTPUT: the host answered: 1
// OUTPUT-NEXT: sum 7, exported 1

// CHECK:      crowded grid=1 count=1 timed skipped=no-room
// CHECK-NEXT: during_capture grid=1 count=1 timed skipped=graph
// CHECK-NEXT: exported grid=1 count=1 timed skipped=shared-memory
// CHECK-NEXT: in_graph grid=1 count=3 timed skipped=graph
// CHECK-NEXT: not_exported grid=1 count=1 timed repeats program=same base=same
// CHECK-NEXT: waits_for_host grid=1 count=1 timed skipped=hang
// CHECK-NEXT: with_surface grid=1 count=1 timed skipped=surface

// NOTES-DAG: crowded was not replayed: saving the program's memory takes {{[0-9]+}} MiB
// NOTES-DAG: in_graph was not replayed: it runs only as a node of a graph
// NOTES-DAG: unused was not replayed: the program never launched it

#include "check.cuh"

#define ADDS(Name) KERNEL Name(int *Sum) { ++*Sum; }
ADDS(in_graph) ADDS(during_capture) ADDS(exported) ADDS(not_exported) ADDS(crowded)
ADDS(with_surface) ADDS(unused)

// It gives up after about three seconds.
KERNEL waits_for_host(volatile int *Flag, int *Seen) {
  for (long long Start = clock64(); !*Flag && clock64() - Start < 5'000'000'000;) {
  }
  *Seen = *Flag;
}

int main() {
  int *Sum = zeros(1), *Other = zeros(1), *Flag;
  MUST(cudaMallocHost(&Flag, 4));
  *Flag = 0;
  waits_for_host<<<1, 1>>>(Flag, Other);
  *Flag = 1;
  std::printf("the host answered: %d\n", fetch(Other));

  cudaStream_t Captured, Beside;
  cudaGraph_t Graph;
  cudaGraphExec_t Ready;
  MUST(cudaStreamCreateWithFlags(&Captured, cudaStreamNonBlocking));
  MUST(cudaStreamCreateWithFlags(&Beside, cudaStreamNonBlocking));
  MUST(cudaStreamBeginCapture(Captured, cudaStreamCaptureModeGlobal));
  in_graph<<<1, 1, 0, Captured>>>(Sum);
  during_capture<<<1, 1, 0, Beside>>>(Sum);
  MUST(cudaStreamEndCapture(Captured, &Graph));
  MUST(cudaDeviceSynchronize());
  MUST(cudaGraphInstantiate(&Ready, Graph));
  for (int I = 0; I < 3; ++I)
    MUST(cudaGraphLaunch(Ready, Captured));

  int *Lent = zeros(1 << 20);
  cudaIpcMemHandle_t Handle;
  MUST(cudaIpcGetMemHandle(&Handle, Lent));
  exported<<<1, 1>>>(Lent);
  not_exported<<<1, 1>>>(Sum);

  size_t Free, Total;
  void *Most;
  MUST(cudaMemGetInfo(&Free, &Total));
  MUST(cudaMalloc(&Most, Free / 10 * 6));
  crowded<<<1, 1>>>(Sum);
  MUST(cudaFree(Most));

  cudaResourceDesc Resource{cudaResourceTypeArray};
  cudaChannelFormatDesc Format = cudaCreateChannelDesc<int>();
  cudaSurfaceObject_t Surface;
  MUST(cudaMallocArray(&Resource.res.array.array, &Format, 8, 8, cudaArraySurfaceLoadStore));
  MUST(cudaCreateSurfaceObject(&Surface, &Resource));
  with_surface<<<1, 1>>>(Sum);
  std::printf("sum %d, exported %d\n", fetch(Sum), fetch(Lent));
}
