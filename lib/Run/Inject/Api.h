// The CUDA driver and CUPTI. They are opened when the library is injected, so
// that building and packaging it need only their headers.

#ifndef GESTELL_RUN_INJECT_API_H
#define GESTELL_RUN_INJECT_API_H

#include "Formats.h"
#include <cupti.h>

// cuda.h renames many of these to their current versions, such as
// cuMemAlloc_v2, before they become members and strings.
#define GESTELL_DRIVER_FUNCTIONS(X)                                            \
  X(cuCtxGetCurrent)                                                           \
  X(cuCtxSynchronize)                                                          \
  X(cuCtxGetDevice)                                                            \
  X(cuCtxRecordEvent)                                                          \
  X(cuDeviceGetAttribute)                                                      \
  X(cuDeviceGetName)                                                           \
  X(cuEventCreate)                                                             \
  X(cuEventDestroy)                                                            \
  X(cuEventElapsedTime)                                                        \
  X(cuEventQuery)                                                              \
  X(cuEventRecord)                                                             \
  X(cuFuncGetAttribute)                                                        \
  X(cuFuncGetModule)                                                           \
  X(cuFuncGetParamInfo)                                                        \
  X(cuFuncSetAttribute)                                                        \
  X(cuGetErrorString)                                                          \
  X(cuKernelGetFunction)                                                       \
  X(cuLaunchKernel)                                                            \
  X(cuLaunchKernelEx)                                                          \
  X(cuMemAlloc)                                                                \
  X(cuMemFree)                                                                 \
  X(cuMemGetInfo)                                                              \
  X(cuMemHostRegister)                                                         \
  X(cuMemcpyAsync)                                                             \
  X(cuMemsetD8Async)                                                           \
  X(cuModuleGetFunction)                                                       \
  X(cuModuleGetGlobal)                                                         \
  X(cuModuleLoadData)                                                          \
  X(cuModuleUnload)                                                            \
  X(cuPointerGetAttribute)                                                     \
  X(cuStreamCreate)                                                            \
  X(cuStreamDestroy)                                                           \
  X(cuStreamIsCapturing)                                                       \
  X(cuStreamSynchronize)

#define GESTELL_CUPTI_FUNCTIONS(X)                                             \
  X(cuptiActivityDisable)                                                      \
  X(cuptiActivityEnable)                                                       \
  X(cuptiActivityFlushAll)                                                     \
  X(cuptiActivityGetNextRecord)                                                \
  X(cuptiActivityRegisterCallbacks)                                            \
  X(cuptiEnableCallback)                                                       \
  X(cuptiEnableDomain)                                                         \
  X(cuptiGetResultString)                                                      \
  X(cuptiSubscribe)

namespace gestell::run {

// Within this namespace, these hide the functions that the headers declare.
#define GESTELL_DECLARE(Name) inline decltype(&::Name) Name = nullptr;
// NOLINTBEGIN(readability-identifier-naming)
GESTELL_DRIVER_FUNCTIONS(GESTELL_DECLARE)
GESTELL_CUPTI_FUNCTIONS(GESTELL_DECLARE)
// NOLINTEND(readability-identifier-naming)
#undef GESTELL_DECLARE

[[nodiscard]] Problem openApis(const std::string &CuptiPath);

std::string describe(CUresult Status);
std::string describe(CUptiResult Status);

/// With unified addressing, the driver takes host memory as it takes any.
inline CUdeviceptr addressOf(const void *Host) {
  return reinterpret_cast<CUdeviceptr>(Host);
}

} // namespace gestell::run

#endif
