// Reads the arguments of the driver's launch functions.

#include "LaunchCall.h"
#include <cstring>

namespace gestell::run {

template <class T> static LaunchCall fromPlainCall(const T &Args) {
  return {Args.f,
          {Args.gridDimX, Args.gridDimY, Args.gridDimZ, Args.blockDimX,
           Args.blockDimY, Args.blockDimZ, Args.sharedMemBytes, Args.hStream,
           nullptr, 0},
          false,
          Args.kernelParams};
}

std::optional<LaunchCall> LaunchCall::from(CUpti_CallbackId Id,
                                           const void *Args) {
  LaunchCall Call;
  // A _ptsz function has the arguments of its namesake, and differs only in
  // what the null stream means.
  bool PerThread = false;
  switch (Id) {
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz:
    PerThread = true;
    [[fallthrough]];
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel: {
    const auto &Plain = *static_cast<const cuLaunchKernel_params *>(Args);
    Call = fromPlainCall(Plain);
    Call.Extra = Plain.extra;
    break;
  }
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz:
    PerThread = true;
    [[fallthrough]];
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel:
    Call = fromPlainCall(
        *static_cast<const cuLaunchCooperativeKernel_params *>(Args));
    Call.IsCooperative = true;
    break;
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz:
    PerThread = true;
    [[fallthrough]];
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx: {
    const auto &Ex = *static_cast<const cuLaunchKernelEx_params *>(Args);
    if (!Ex.config)
      return std::nullopt;
    Call = {Ex.f, *Ex.config, false, Ex.kernelParams, Ex.extra};
    break;
  }
  default:
    return std::nullopt;
  }
  if (PerThread && !Call.Config.hStream)
    Call.Config.hStream = CU_STREAM_PER_THREAD;
  return Call;
}

CUfunction LaunchCall::function() const {
  CUmodule Module;
  CUfunction Function = Handle;
  if (cuFuncGetModule(&Module, Handle) != CUDA_SUCCESS)
    cuKernelGetFunction(&Function, reinterpret_cast<CUkernel>(Handle));
  return Function;
}

std::vector<std::string> LaunchCall::arguments() const {
  // The arguments are either one by one in Params, or packed in Extra.
  const char *Packed = nullptr;
  size_t PackedSize = 0;
  for (void **Entry = Extra; Entry && *Entry != CU_LAUNCH_PARAM_END; Entry += 2)
    if (addressOf(*Entry) == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
      Packed = static_cast<const char *>(Entry[1]);
    else if (addressOf(*Entry) == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
      PackedSize = *static_cast<const size_t *>(Entry[1]);

  std::vector<std::string> Bytes;
  for (auto [Offset, Size] : parameterLayout(function()))
    if (Params)
      Bytes.emplace_back(static_cast<const char *>(Params[Bytes.size()]), Size);
    else if (Packed && Offset + Size <= PackedSize)
      Bytes.emplace_back(Packed + Offset, Size);
  return Bytes;
}

bool LaunchCall::isCaptured() const {
  CUstreamCaptureStatus Status;
  return cuStreamIsCapturing(Config.hStream, &Status) != CUDA_SUCCESS ||
         Status != CU_STREAM_CAPTURE_STATUS_NONE;
}

CUresult LaunchCall::repeat(CUfunction Function, CUstream Stream) const {
  std::vector<CUlaunchAttribute> Attributes;
  for (unsigned I = 0; I < Config.numAttrs; ++I)
    switch (Config.attrs[I].id) {
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT:
    case CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT:
      break;
    default:
      Attributes.push_back(Config.attrs[I]);
    }
  if (IsCooperative) {
    Attributes.emplace_back().id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    Attributes.back().value.cooperative = 1;
  }
  CUlaunchConfig Own = Config;
  Own.hStream = Stream;
  Own.attrs = Attributes.data();
  Own.numAttrs = Attributes.size();
  return cuLaunchKernelEx(&Own, Function, Params, Extra);
}

std::vector<std::pair<size_t, size_t>> parameterLayout(CUfunction Function) {
  std::vector<std::pair<size_t, size_t>> Layout;
  for (size_t Offset, Size; cuFuncGetParamInfo(Function, Layout.size(), &Offset,
                                               &Size) == CUDA_SUCCESS;)
    Layout.emplace_back(Offset, Size);
  return Layout;
}

std::vector<CUdeviceptr>
possiblePointers(const std::vector<std::string> &Arguments) {
  std::vector<CUdeviceptr> Words;
  for (const std::string &Bytes : Arguments)
    for (size_t At = 0; At + sizeof(CUdeviceptr) <= Bytes.size();
         At += sizeof(CUdeviceptr))
      std::memcpy(&Words.emplace_back(), &Bytes[At], sizeof(CUdeviceptr));
  return Words;
}

} // namespace gestell::run
