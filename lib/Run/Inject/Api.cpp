// Opens the CUDA driver and CUPTI.

#include "Api.h"
#include <dlfcn.h>

namespace gestell::run {

Problem openApis(const std::string &CuptiPath) {
  void *Driver = dlopen("libcuda.so.1", RTLD_NOW);
  // PyTorch brings a CUPTI of its own, and two in one process conflict.
  std::string CuptiName = std::filesystem::path(CuptiPath).filename();
  void *Cupti = dlopen(CuptiName.c_str(), RTLD_NOW | RTLD_NOLOAD);
  if (!Cupti)
    Cupti = dlopen(CuptiPath.c_str(), RTLD_NOW);
  if (!Driver || !Cupti)
    return "cannot open " + (Driver ? CuptiPath : "libcuda.so.1");

#define GESTELL_STRING(Name) #Name
#define GESTELL_OPEN(Name)                                                     \
  Name =                                                                       \
      reinterpret_cast<decltype(Name)>(dlsym(Library, GESTELL_STRING(Name)));  \
  if (!Name)                                                                   \
    return "the NVIDIA driver or CUPTI is too old: it has no " #Name;
  void *Library = Driver;
  GESTELL_DRIVER_FUNCTIONS(GESTELL_OPEN)
  Library = Cupti;
  GESTELL_CUPTI_FUNCTIONS(GESTELL_OPEN)
#undef GESTELL_OPEN
#undef GESTELL_STRING
  return std::nullopt;
}

std::string describe(CUresult Status) {
  const char *Text = nullptr;
  cuGetErrorString(Status, &Text);
  return Text ? Text : "CUDA error " + std::to_string(Status);
}

std::string describe(CUptiResult Status) {
  const char *Text = nullptr;
  cuptiGetResultString(Status, &Text);
  return Text ? Text : "CUPTI error " + std::to_string(Status);
}

} // namespace gestell::run
