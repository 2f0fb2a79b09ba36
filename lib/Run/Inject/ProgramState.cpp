// Keeps the table of the program's allocations and modules.

#include "ProgramState.h"

namespace gestell::run {

#define CALL(Name) CUPTI_DRIVER_TRACE_CBID_##Name
#define ARGS(Name) (*static_cast<const Name##_params *>(Call.functionParams))

std::vector<CUpti_CallbackId> ProgramState::watchedCalls() {
  // A replay sees every call. These are enough for a recording.
  return {CALL(cuMemAlloc_v2),
          CALL(cuMemAllocPitch_v2),
          CALL(cuMemAllocManaged),
          CALL(cuMemAllocAsync),
          CALL(cuMemAllocAsync_ptsz),
          CALL(cuMemAllocFromPoolAsync),
          CALL(cuMemAllocFromPoolAsync_ptsz),
          CALL(cuMemFree_v2),
          CALL(cuMemFreeAsync),
          CALL(cuMemFreeAsync_ptsz),
          CALL(cuMemMap),
          CALL(cuMemUnmap),
          CALL(cuStreamBeginCapture_v2),
          CALL(cuStreamBeginCapture_v2_ptsz),
          CALL(cuStreamBeginCaptureToGraph),
          CALL(cuStreamBeginCaptureToGraph_ptsz),
          CALL(cuStreamEndCapture),
          CALL(cuStreamEndCapture_ptsz)};
}

void ProgramState::afterCall(CUpti_CallbackId Id,
                             const CUpti_CallbackData &Call) {
  std::lock_guard Guard(Lock);
  CUresult Status = *static_cast<const CUresult *>(Call.functionReturnValue);
  // A capture that went wrong ends with an error, but it does end.
  if (Status != CUDA_SUCCESS && Status != CUDA_ERROR_STREAM_CAPTURE_INVALIDATED)
    return;
  if (Id == CALL(cuStreamEndCapture) || Id == CALL(cuStreamEndCapture_ptsz))
    Captures -= Captures > 0;
  if (Status != CUDA_SUCCESS)
    return;

  auto Add = [&](CUdeviceptr Address, size_t Bytes, MemoryKind Kind,
                 CUcontext Owner) {
    if (!Bytes)
      return;
    forget(Address, Bytes);
    Allocations[Address] = {Address, Bytes, Kind, Owner};
  };
  auto AddShared = [&](CUdeviceptr Address) {
    if (std::optional<Allocation> Found = queryAllocation(Address))
      Add(Found->Address, Found->Bytes, MemoryKind::Shared, Call.context);
  };
  switch (Id) {
  case CALL(cuMemAlloc_v2):
    return Add(*ARGS(cuMemAlloc_v2).dptr, ARGS(cuMemAlloc_v2).bytesize,
               MemoryKind::Device, Call.context);
  case CALL(cuMemAllocPitch_v2): {
    const auto &Args = ARGS(cuMemAllocPitch_v2);
    return Add(*Args.dptr, *Args.pPitch * Args.Height, MemoryKind::Device,
               Call.context);
  }
  case CALL(cuMemAllocManaged):
    return Add(*ARGS(cuMemAllocManaged).dptr, ARGS(cuMemAllocManaged).bytesize,
               MemoryKind::Managed, Call.context);
  case CALL(cuMemAllocAsync):
  case CALL(cuMemAllocAsync_ptsz):
    return Add(*ARGS(cuMemAllocAsync).dptr, ARGS(cuMemAllocAsync).bytesize,
               MemoryKind::Device, nullptr);
  case CALL(cuMemAllocFromPoolAsync):
  case CALL(cuMemAllocFromPoolAsync_ptsz): {
    const auto &Args = ARGS(cuMemAllocFromPoolAsync);
    return Add(*Args.dptr, Args.bytesize, MemoryKind::Device, nullptr);
  }
  case CALL(cuMemMap): {
    const auto &Args = ARGS(cuMemMap);
    Add(Args.ptr, Args.size,
        SharedHandles.count(Args.handle) ? MemoryKind::Shared
                                         : MemoryKind::Device,
        nullptr);
    MappedHandles[Args.ptr] = Args.handle;
    return;
  }
  case CALL(cuMemHostAlloc):
    return Add(addressOf(*ARGS(cuMemHostAlloc).pp),
               ARGS(cuMemHostAlloc).bytesize, MemoryKind::Host, Call.context);
  case CALL(cuMemAllocHost_v2):
    return Add(addressOf(*ARGS(cuMemAllocHost_v2).pp),
               ARGS(cuMemAllocHost_v2).bytesize, MemoryKind::Host,
               Call.context);
  case CALL(cuMemHostRegister_v2): {
    const auto &Args = ARGS(cuMemHostRegister_v2);
    if (!(Args.Flags & CU_MEMHOSTREGISTER_READ_ONLY))
      Add(addressOf(Args.p), Args.bytesize,
          Args.Flags & CU_MEMHOSTREGISTER_IOMEMORY ? MemoryKind::Shared
                                                   : MemoryKind::Host,
          Call.context);
    return;
  }

  case CALL(cuIpcOpenMemHandle_v2):
    return AddShared(*ARGS(cuIpcOpenMemHandle_v2).pdptr);
  case CALL(cuMemPoolImportPointer):
    return AddShared(*ARGS(cuMemPoolImportPointer).ptr_out);
  case CALL(cuExternalMemoryGetMappedBuffer):
    return AddShared(*ARGS(cuExternalMemoryGetMappedBuffer).devPtr);
  case CALL(cuGraphicsResourceGetMappedPointer_v2):
    return AddShared(*ARGS(cuGraphicsResourceGetMappedPointer_v2).pDevPtr);
  case CALL(cuIpcGetMemHandle):
    return share(ARGS(cuIpcGetMemHandle).dptr);
  case CALL(cuMemPoolExportPointer):
    return share(ARGS(cuMemPoolExportPointer).ptr);
  case CALL(cuMemImportFromShareableHandle):
    SharedHandles.insert(*ARGS(cuMemImportFromShareableHandle).handle);
    return;
  case CALL(cuMemExportToShareableHandle):
    SharedHandles.insert(ARGS(cuMemExportToShareableHandle).handle);
    for (auto [Address, Handle] : MappedHandles)
      if (Handle == ARGS(cuMemExportToShareableHandle).handle)
        share(Address);
    return;
  case CALL(cuMemCreate): // It may get the number of a handle that is gone.
    SharedHandles.erase(*ARGS(cuMemCreate).handle);
    return;

  case CALL(cuMemFree_v2):
    return forget(ARGS(cuMemFree_v2).dptr);
  case CALL(cuMemFreeAsync):
  case CALL(cuMemFreeAsync_ptsz):
    return forget(ARGS(cuMemFreeAsync).dptr);
  case CALL(cuMemUnmap):
    return forget(ARGS(cuMemUnmap).ptr, ARGS(cuMemUnmap).size);
  case CALL(cuMemFreeHost):
    return forget(addressOf(ARGS(cuMemFreeHost).p));
  case CALL(cuMemHostUnregister):
    return forget(addressOf(ARGS(cuMemHostUnregister).p));
  case CALL(cuIpcCloseMemHandle):
    return forget(ARGS(cuIpcCloseMemHandle).dptr);

  case CALL(cuStreamBeginCapture_v2):
  case CALL(cuStreamBeginCapture_v2_ptsz):
  case CALL(cuStreamBeginCaptureToGraph):
  case CALL(cuStreamBeginCaptureToGraph_ptsz):
    ++Captures;
    return;
  case CALL(cuSurfObjectCreate):
    ++Surfaces;
    return;
  case CALL(cuSurfObjectDestroy):
    Surfaces -= Surfaces > 0;
    return;
  }
}

#undef ARGS
#undef CALL

void ProgramState::share(CUdeviceptr Pointer) {
  auto After = Allocations.upper_bound(Pointer);
  if (After != Allocations.begin() && (--After)->second.contains(Pointer))
    After->second.Kind = MemoryKind::Shared;
}

void ProgramState::forget(CUdeviceptr Start, size_t Bytes) {
  auto EraseFrom = [&](auto &Table) {
    Table.erase(Table.lower_bound(Start), Table.lower_bound(Start + Bytes));
  };
  EraseFrom(Allocations);
  EraseFrom(MappedHandles);
}

void ProgramState::addModule(const CubinSymbols &Symbols) {
  std::lock_guard Guard(Lock);
  UsesDeviceHeap |= Symbols.Imports.count("malloc") > 0;
  if (!Symbols.Variables.empty() || !Symbols.Imports.empty())
    Modules.push_back(Symbols);
}

void ProgramState::removeContext(CUcontext Context) {
  std::lock_guard Guard(Lock);
  for (auto It = Allocations.begin(); It != Allocations.end();)
    It = It->second.Owner == Context ? Allocations.erase(It) : std::next(It);
}

std::vector<Allocation> ProgramState::allocations() const {
  std::lock_guard Guard(Lock);
  std::vector<Allocation> All;
  for (const auto &[Address, Memory] : Allocations)
    All.push_back(Memory);
  return All;
}

std::optional<Allocation>
ProgramState::allocationAt(CUdeviceptr Pointer) const {
  {
    std::lock_guard Guard(Lock);
    auto After = Allocations.upper_bound(Pointer);
    if (After != Allocations.begin() && (--After)->second.contains(Pointer))
      return After->second;
  }
  return queryAllocation(Pointer);
}

CubinSymbols ProgramState::symbolsBeside(const std::string &Kernel) const {
  std::lock_guard Guard(Lock);
  CubinSymbols All;
  for (const CubinSymbols &Module : Modules)
    if (Module.Functions.count(Kernel)) {
      All.Variables.insert(Module.Variables.begin(), Module.Variables.end());
      All.Imports.insert(Module.Imports.begin(), Module.Imports.end());
    }
  return All;
}

std::optional<Reason> ProgramState::obstacle() const {
  std::lock_guard Guard(Lock);
  if (Captures)
    return Reason{"graph", "a graph is being captured, and waiting for the GPU "
                           "would break the capture"};
  if (Surfaces)
    return Reason{"surface", "the program has surface objects, and their "
                             "arrays cannot be saved"};
  if (UsesDeviceHeap)
    return Reason{"device-heap", "the program's kernels call malloc, and the "
                                 "GPU's heap cannot be saved"};
  return std::nullopt;
}

std::optional<Allocation> queryAllocation(CUdeviceptr Pointer) {
  Allocation Found;
  unsigned Type = 0, IsManaged = 0;
  if (cuPointerGetAttribute(&Type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, Pointer) ||
      cuPointerGetAttribute(&Found.Address,
                            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, Pointer) ||
      cuPointerGetAttribute(&Found.Bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                            Pointer) ||
      cuPointerGetAttribute(&IsManaged, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                            Pointer))
    return std::nullopt;
  Found.Kind = IsManaged                    ? MemoryKind::Managed
               : Type == CU_MEMORYTYPE_HOST ? MemoryKind::Host
                                            : MemoryKind::Device;
  return Found;
}

} // namespace gestell::run
