// The kernels that a replay needs. The build turns them into PTX, with no CUDA
// header, and the driver compiles that for whatever GPU it has.

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE static __attribute__((device))

using Word = unsigned long long;

DEVICE Word firstIndex() {
  return Word(__nvvm_read_ptx_sreg_ctaid_x()) * __nvvm_read_ptx_sreg_ntid_x() +
         __nvvm_read_ptx_sreg_tid_x();
}

DEVICE Word threadCount() {
  return Word(__nvvm_read_ptx_sreg_nctaid_x()) * __nvvm_read_ptx_sreg_ntid_x();
}

KERNEL spin(Word Cycles) {
  Word Start = __nvvm_read_ptx_sreg_clock64();
  while (__nvvm_read_ptx_sreg_clock64() - Start < Cycles) {
  }
}

KERNEL flagDifference(const char *A, const char *B, Word Bytes, char *Flag) {
  Word Words = (Word(A) | Word(B)) % sizeof(Word) ? 0 : Bytes / sizeof(Word);
  bool Differs = false;
  for (Word I = firstIndex(); I < Words; I += threadCount())
    Differs |= ((const Word *)A)[I] != ((const Word *)B)[I];
  for (Word I = Words * sizeof(Word) + firstIndex(); I < Bytes;
       I += threadCount())
    Differs |= A[I] != B[I];
  if (Differs)
    *Flag = 1;
}

KERNEL copyChanges(char *To, const char *From, const char *Before, Word Bytes) {
  for (Word I = firstIndex(); I < Bytes; I += threadCount())
    if (From[I] != Before[I])
      To[I] = From[I];
}

/// Bounds has the start and the end of each range, in ascending order.
KERNEL flagPointers(const Word *Memory, Word Words, const Word *Bounds,
                    Word Ranges, char *Flags) {
  for (Word I = firstIndex(); I < Words; I += threadCount()) {
    Word Value = Memory[I];
    if (Value < Bounds[0] || Value >= Bounds[2 * Ranges - 1])
      continue;
    for (Word Range = 0; Range < Ranges; ++Range)
      if (Value >= Bounds[2 * Range] && Value < Bounds[2 * Range + 1])
        Flags[Range] = 1;
  }
}
