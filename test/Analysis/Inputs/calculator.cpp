// NVIDIA's occupancy calculator, on devices as the table of compute
// capabilities in the CUDA programming guide describes them.

#include <cuda_occupancy.h>

/// The resident blocks, or -1 for an error. \p Limits gets the blocks that
/// warps, registers, shared memory and block slots would each allow.
extern "C" int residentBlocks(int Arch, int Threads, int Registers, int Shared,
                              int Barriers, int *Limits) {
  int Major = Arch / 10, Minor = Arch % 10;
  int SharedKiB = Arch == 75                  ? 64
                  : Arch == 80 || Arch == 87  ? 164
                  : Major >= 9 && Major <= 11 ? 228
                                              : 100;
  cudaOccDeviceProp Device;
  Device.computeMajor = Major;
  Device.computeMinor = Minor;
  Device.maxThreadsPerBlock = 1024;
  Device.maxThreadsPerMultiprocessor =
      Arch == 75                                               ? 1024
      : Arch == 80 || Arch == 90 || Arch == 100 || Arch == 103 ? 2048
                                                               : 1536;
  Device.regsPerBlock = Device.regsPerMultiprocessor = 65536;
  Device.warpSize = 32;
  Device.numSms = 1;
  Device.sharedMemPerBlock = 48 * 1024;
  Device.sharedMemPerMultiprocessor = SharedKiB * 1024;
  Device.reservedSharedMemPerBlock = Major >= 8 ? 1024 : 0;
  Device.sharedMemPerBlockOptin =
      Device.sharedMemPerMultiprocessor - Device.reservedSharedMemPerBlock;

  cudaOccFuncAttributes Kernel;
  Kernel.maxThreadsPerBlock = 1024;
  Kernel.numRegs = Registers;
  Kernel.numBlockBarriers = Barriers;
  Kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  Kernel.maxDynamicSharedSizeBytes = Device.sharedMemPerBlockOptin;

  cudaOccDeviceState State;
  cudaOccResult R;
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&R, &Device, &Kernel, &State,
                                              Threads, Shared))
    return -1;
  Limits[0] = R.blockLimitWarps;
  Limits[1] = R.blockLimitRegs;
  Limits[2] = R.blockLimitSharedMem;
  Limits[3] = R.blockLimitBlocks;
  if (R.limitingFactors & OCC_LIMIT_BARRIERS)
    Limits[3] = R.blockLimitBarriers;
  return R.activeBlocksPerMultiprocessor;
}
