// What becomes of variants that round differently, are wrong, fault, hang or do
// not fit. The program's output appears once, however often it is started.

// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cubin} = %build -I%recordings %s -cubin
// RUN: %{cubin} -o base.cubin
// RUN: %{cubin} -o faults.cubin -DFAULTS
// RUN: %{cubin} -o hangs.cubin -DHANGS
// RUN: %{cubin} -o inexact.cubin -DFACTOR=1.000001f
// RUN: %{cubin} -o rounding-wrong.cubin -DFACTOR=1.01f
// RUN: %{cubin} -o wider.cubin -DWIDER
// RUN: cp inexact.cubin rounding.cubin && cp base.cubin last.cubin
// RUN: %build -I%recordings %s -o program
// RUN: %make-variants variants base.cubin faults.cubin hangs.cubin inexact.cubin rounding.cubin rounding-wrong.cubin wider.cubin last.cubin
// RUN: %gestell-run --variants=variants -o run.json -- ./program > output 2> notes
// RUN: ./program | diff - output
// RUN: %summarise run.json | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=NOTES < notes
// RUN: FileCheck %s --check-prefix=ERROR < run.json

// CHECK:      reads_clock grid=1 count=1 timed varies program=differs base=same faults=unknown {{.*}}
// CHECK-NEXT: scale grid=4 count=1 timed repeats program=same base=same faults=fault hangs=hang inexact=differs rounding=same rounding-wrong=differs wider=parameters last=same

// NOTES:     a replay of scale failed (it faulted: {{.*}}), so the program starts again
// NOTES:     a replay of scale failed (it did not end in 1000 ms), so the program starts again
// NOTES-DAG: reads_clock differs from itself
// NOTES-DAG: variant hangs of scale was not measured: it did not end

// ERROR: "rounding-wrong","us":{{[0-9.]+}},"same_result":false,"max_error":0.0099

#include "check.cuh"

#ifndef FACTOR
#define FACTOR 1.0f
#endif
#ifdef WIDER
#define MORE , int
#else
#define MORE
#endif

KERNEL reads_clock(long long *Time) { asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(*Time)); }

KERNEL scale(float *Values MORE) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef FAULTS
  __trap();
#endif
#ifdef HANGS
  // For about three seconds.
  for (long long Start = clock64(); clock64() - Start < 5'000'000'000;) {
  }
#endif
  Values[I] += (I + 1.5f) * FACTOR;
}

int main() {
  std::printf("flushed before\nhalf of a ");
  std::fflush(stdout);
  std::printf("line\n");
  reads_clock<<<1, 1>>>(zeros<long long>(1));
  float *Values = zeros<float>(256);
  void *Params[] = {&Values};
  MUST(cudaLaunchKernel(scale, 4, 64, Params));
  std::printf("%g\n", fetch(Values + 2));
}
