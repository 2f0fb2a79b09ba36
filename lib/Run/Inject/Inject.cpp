// The entry point that the driver calls in each process that starts CUDA under
// CUDA_INJECTION64_PATH, and CUPTI's callbacks.
//
// CUPTI supports almost no driver call from a callback, because a callback may
// run while the driver holds a lock. Such calls are made here only from the
// callbacks of API functions, which run before the driver starts on the call or
// after it has finished, and never from those of resources.

#include "Recorder.h"
#include <algorithm>
#include <cstdlib>
#include <unistd.h>

namespace gestell::run {

/// Never destroyed, as the driver may call back during static destruction.
static Recorder *Process;
/// This thread is in a callback, so its driver calls are not the program's.
static thread_local bool InCallback;
/// How many of the program's driver calls this thread is inside.
static thread_local unsigned CallDepth;

constexpr CUpti_CallbackId LaunchCalls[] = {
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz};
constexpr CUpti_CallbackId GraphCalls[] = {
    CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags,
    CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams,
    CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
    CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz};

static void onDriverCall(CUpti_CallbackId Id, const CUpti_CallbackData &Call) {
  std::optional<LaunchCall> Launch = LaunchCall::from(Id, Call.functionParams);
  if (Call.callbackSite == CUPTI_API_ENTER) {
    if (CallDepth++ == 0 && Process->replays())
      Process->DriverLock.lock_shared();
    if (Launch && Call.symbolName)
      Process->beforeLaunch(*Launch, Call.symbolName);
    // Only their records tell which kernels a graph ran.
    else if (std::count(std::begin(GraphCalls), std::end(GraphCalls), Id))
      Process->Timer.beforeLaunch(/*Insist=*/true);
    return;
  }
  // The call that loaded this library has an exit and no entry.
  if (!CallDepth)
    return;
  if (!Launch)
    Process->Program.afterCall(Id, Call);
  else if (Call.symbolName &&
           *static_cast<CUresult *>(Call.functionReturnValue))
    Process->launchFailed();
  if (--CallDepth == 0 && Process->replays())
    Process->DriverLock.unlock_shared();
}

static void onResource(CUpti_CallbackId Id, const CUpti_ResourceData &Event) {
  if (Id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
    Process->Program.removeContext(Event.context);
  if (Id != CUPTI_CBID_RESOURCE_MODULE_LOADED)
    return Process->moduleUnloaded();
  const auto &Module =
      *static_cast<const CUpti_ModuleResourceData *>(Event.resourceDescriptor);
  if (auto Symbols = readSymbols({Module.pCubin, Module.cubinSize}))
    Process->Program.addModule(*Symbols);
}

static void CUPTIAPI onCallback(void *, CUpti_CallbackDomain Domain,
                                CUpti_CallbackId Id, const void *Data) {
  if (Domain == CUPTI_CB_DOMAIN_RESOURCE)
    return onResource(Id, *static_cast<const CUpti_ResourceData *>(Data));
  if (std::exchange(InCallback, true))
    return;
  onDriverCall(Id, *static_cast<const CUpti_CallbackData *>(Data));
  InCallback = false;
}

static Problem subscribe() {
  CUpti_SubscriberHandle Subscriber;
  if (CUptiResult Status = cuptiSubscribe(&Subscriber, onCallback, nullptr))
    return "CUPTI cannot watch the program (" + describe(Status) +
           "); run it without any other profiler";
  auto Enable = [&](CUpti_CallbackDomain Domain, const auto &Ids) {
    for (CUpti_CallbackId Id : Ids)
      cuptiEnableCallback(1, Subscriber, Domain, Id);
  };
  Enable(CUPTI_CB_DOMAIN_DRIVER_API, LaunchCalls);
  Enable(CUPTI_CB_DOMAIN_DRIVER_API, GraphCalls);
  Enable(CUPTI_CB_DOMAIN_DRIVER_API, ProgramState::watchedCalls());
  Enable(CUPTI_CB_DOMAIN_RESOURCE,
         std::array{CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                    CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING});
  if (Process->replays()) {
    cuptiEnableDomain(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    Enable(CUPTI_CB_DOMAIN_RESOURCE,
           std::array{CUPTI_CBID_RESOURCE_MODULE_LOADED});
  }
  return Process->Timer.start();
}

static void inject(const std::filesystem::path &Folder) {
  Settings Asked;
  Problem Error = readSettings(Folder / SettingsFile, Asked);
  Process = new Recorder(Folder, Asked);
  if (Error || (Error = openApis(Asked.Cupti)) || (Error = subscribe()))
    return Process->write({std::nullopt, std::nullopt, Error});
  // A child of fork inherits the handler, and has nothing of its own to say.
  static pid_t Owner = getpid();
  std::atexit([] {
    if (getpid() == Owner)
      Process->finish();
  });
}

} // namespace gestell::run

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  using namespace gestell::run;
  if (const char *Folder = std::getenv(FolderVariable); Folder && !Process)
    inject(Folder);
  return 1;
}
