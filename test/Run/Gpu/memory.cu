// Each kind of memory is saved, compared and restored. The variant "wrong" adds
// 2 where the program adds 1, so it must differ in every kernel.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %build -I%recordings %s -DSTEP=1 -cubin -o base.cubin
// RUN: %build -I%recordings %s -DSTEP=2 -cubin -o wrong.cubin
// RUN: %build -I%recordings %s -DSTEP=1 -lcuda -o program
// RUN: %make-variants variants base.cubin wrong.cubin
// RUN: %gestell-run --variants=variants -o run.json -- ./program | FileCheck %s --check-prefix=OUTPUT --match-full-lines --implicit-check-not=printed
// RUN: %summarise run.json | FileCheck %s --match-full-lines

// OUTPUT:      printed once
// OUTPUT-NEXT: 1 1 1 1 1 1 1 1
// OUTPUT-NEXT: 50 1 1 1

// CHECK-COUNT-12: {{[a-z_]+}} grid=1 count=1 timed repeats program=same base=same wrong=differs
// CHECK-NOT: {{.}}

#include "check.cuh"
#include <cuda.h>

__device__ int Counter, Pointed;
static __device__ int Hidden;
__constant__ int Factor;
__managed__ int Everywhere;

#define ADDS(Name) KERNEL Name(int *Sum) { *Sum += STEP; }
ADDS(stream_ordered) ADDS(pooled) ADDS(managed) ADDS(mapped) ADDS(virtual_memory)
ADDS(registered) ADDS(variable_by_pointer)
KERNEL mapped_indirectly(int **Sum) { **Sum += STEP; }
KERNEL variables() { Counter += STEP * Factor; }
KERNEL static_variable() { Hidden += STEP; }
KERNEL managed_variable() { Everywhere += STEP; }
KERNEL prints(int *Sum) {
  *Sum += STEP;
  printf("printed once\n");
}

int *mapPage() {
  CUmemAllocationProp Kind{CU_MEM_ALLOCATION_TYPE_PINNED};
  Kind.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  CUmemAccessDesc Access{Kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t Size;
  CUmemGenericAllocationHandle Handle;
  CUdeviceptr Address;
  MUST(cuMemGetAllocationGranularity(&Size, &Kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  MUST(cuMemCreate(&Handle, Size, &Kind, 0));
  MUST(cuMemAddressReserve(&Address, 4 * Size, 0, 0, 0));
  MUST(cuMemMap(Address, Size, 0, Handle, 0));
  MUST(cuMemSetAccess(Address, Size, &Access, 1));
  return reinterpret_cast<int *>(Address);
}

int main() {
  int *Sums[8] = {zeros(1)};
  cudaMemPool_t Pool;
  cudaMemPoolProps Kind{cudaMemAllocationTypePinned};
  Kind.location = {cudaMemLocationTypeDevice, 0};
  MUST(cudaMemPoolCreate(&Pool, &Kind));
  MUST(cudaMallocAsync(&Sums[1], 4, 0));
  MUST(cudaMallocFromPoolAsync(&Sums[2], 4, Pool, 0));
  MUST(cudaMallocManaged(&Sums[3], 4));
  MUST(cudaMallocHost(&Sums[4], 4));
  MUST(cudaMallocHost(&Sums[5], 4));
  Sums[6] = mapPage();
  Sums[7] = static_cast<int *>(std::aligned_alloc(4096, 4096));
  MUST(cudaHostRegister(Sums[7], 4096, cudaHostRegisterMapped));
  int Zero = 0, Fifty = 50;
  for (int *Sum : Sums)
    MUST(cudaMemcpy(Sum, &Zero, 4, cudaMemcpyDefault));
  // Memory that has been freed must not be touched.
  int *Gone;
  MUST(cudaMallocAsync(&Gone, 64 << 20, 0));
  MUST(cudaFreeAsync(Gone, 0));
  MUST(cudaFree(zeros(64 << 20)));

  prints<<<1, 1>>>(Sums[0]);
  stream_ordered<<<1, 1>>>(Sums[1]);
  pooled<<<1, 1>>>(Sums[2]);
  managed<<<1, 1>>>(Sums[3]);
  mapped<<<1, 1>>>(Sums[4]);
  int **Table = zeros<int *>(1);
  MUST(cudaMemcpy(Table, &Sums[5], sizeof(int *), cudaMemcpyDefault));
  mapped_indirectly<<<1, 1>>>(Table);
  virtual_memory<<<1, 1>>>(Sums[6]);
  registered<<<1, 1>>>(Sums[7]);

  auto At = [](int &Variable) {
    void *Address;
    MUST(cudaGetSymbolAddress(&Address, Variable));
    return static_cast<int *>(Address);
  };
  MUST(cudaMemcpyToSymbol(Factor, &Fifty, 4));
  variables<<<1, 1>>>();
  static_variable<<<1, 1>>>();
  managed_variable<<<1, 1>>>();
  variable_by_pointer<<<1, 1>>>(At(Pointed));

  for (int I = 0; I < 8; ++I)
    std::printf("%d%c", fetch(Sums[I]), I < 7 ? ' ' : '\n');
  std::printf("%d %d %d %d\n", fetch(At(Counter)), fetch(At(Hidden)), Everywhere,
              fetch(At(Pointed)));
}
