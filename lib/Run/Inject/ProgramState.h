// Follows the driver calls that decide what a kernel can reach: the program's
// memory, its modules, and whether it is capturing a graph.

#ifndef GESTELL_RUN_INJECT_PROGRAMSTATE_H
#define GESTELL_RUN_INJECT_PROGRAMSTATE_H

#include "Api.h"
#include "Symbols.h"
#include <atomic>
#include <map>
#include <mutex>

namespace gestell::run {

enum class MemoryKind {
  Device,
  Managed,
  /// Page-locked memory of the host.
  Host,
  /// Another process, device or API can use it at any moment.
  Shared
};

struct Allocation {
  CUdeviceptr Address = 0;
  size_t Bytes = 0;
  MemoryKind Kind = MemoryKind::Device;
  /// The context that it dies with, if any.
  CUcontext Owner = nullptr;

  bool contains(CUdeviceptr Pointer) const { return Pointer - Address < Bytes; }
};

/// Any thread may call any of these.
class ProgramState {
public:
  /// The driver functions that afterCall must see.
  static std::vector<CUpti_CallbackId> watchedCalls();

  void afterCall(CUpti_CallbackId Id, const CUpti_CallbackData &Call);
  void addModule(const CubinSymbols &Symbols);
  void removeContext(CUcontext Context);

  std::vector<Allocation> allocations() const;
  std::optional<Allocation> allocationAt(CUdeviceptr Pointer) const;
  /// Of all modules that define the kernel.
  CubinSymbols symbolsBeside(const std::string &Kernel) const;
  bool isCapturing() const { return Captures > 0; }
  /// Why no launch can be replayed at present, if so.
  std::optional<Reason> obstacle() const;

private:
  void share(CUdeviceptr Pointer);
  void forget(CUdeviceptr Start, size_t Bytes = 1);

  mutable std::mutex Lock;
  std::map<CUdeviceptr, Allocation> Allocations;
  std::set<CUmemGenericAllocationHandle> SharedHandles;
  std::map<CUdeviceptr, CUmemGenericAllocationHandle> MappedHandles;
  std::vector<CubinSymbols> Modules;
  std::atomic<unsigned> Captures = 0;
  unsigned Surfaces = 0;
  bool UsesDeviceHeap = false;
};

/// Asks the driver, which also knows module variables and a graph's memory.
std::optional<Allocation> queryAllocation(CUdeviceptr Pointer);

} // namespace gestell::run

#endif
