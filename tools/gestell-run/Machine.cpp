// Looks for the driver, a GPU, CUPTI and the library to inject.

#include "Machine.h"
#include <dlfcn.h>
#include <link.h>

namespace fs = std::filesystem;

namespace gestell::run {

/// The injected library checks for each function that it calls.
constexpr int OldestCudaMajor = 12;

static Problem inspectDriver(int &CudaMajor) {
  void *Driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (!Driver)
    return "this machine has no NVIDIA driver (" + std::string(dlerror()) +
           "); copy gestell-run and GestellInject.so to one that has a GPU";
  auto *Init = reinterpret_cast<int (*)(unsigned)>(dlsym(Driver, "cuInit"));
  auto *GetVersion =
      reinterpret_cast<int (*)(int *)>(dlsym(Driver, "cuDriverGetVersion"));
  auto *GetErrorString = reinterpret_cast<int (*)(int, const char **)>(
      dlsym(Driver, "cuGetErrorString"));
  if (!Init || !GetVersion || !GetErrorString)
    return "libcuda.so.1 is not NVIDIA's driver; check LD_LIBRARY_PATH";
  if (int Status = Init(0)) {
    const char *Text = nullptr;
    GetErrorString(Status, &Text);
    return "the NVIDIA driver finds no usable GPU (" +
           (Text ? Text : "error " + std::to_string(Status)) +
           "); check nvidia-smi and CUDA_VISIBLE_DEVICES";
  }
  int Version = 0;
  GetVersion(&Version);
  CudaMajor = Version / 1000;
  if (CudaMajor < OldestCudaMajor)
    return "the NVIDIA driver is for CUDA " + std::to_string(CudaMajor) +
           ", which is too old; update it";
  return std::nullopt;
}

static Problem findCupti(int CudaMajor, const fs::path &BesideLibrary,
                         std::string &Path) {
  // The empty folder stands for the loader's own search.
  std::vector<fs::path> Folders = {BesideLibrary, ""};
  for (const char *Root : std::initializer_list<const char *>{
           std::getenv("CUDA_PATH"), std::getenv("CUDA_HOME"),
           "/usr/local/cuda", std::getenv("CONDA_PREFIX"), GESTELL_CUPTI_ROOT})
    for (const char *Folder : {"lib64", "lib", "extras/CUPTI/lib64"})
      if (Root)
        Folders.push_back(fs::path(Root) / Folder);
  // A driver works with the CUPTI of its own CUDA, or of an older one.
  for (int Major = CudaMajor; Major >= OldestCudaMajor; --Major)
    for (const fs::path &Folder : Folders) {
      fs::path File = Folder / ("libcupti.so." + std::to_string(Major));
      link_map *Loaded = nullptr;
      if (void *Library = dlopen(File.c_str(), RTLD_LAZY);
          Library &&
          dlinfo(Library, RTLD_DI_LINKMAP, static_cast<void *>(&Loaded)) == 0) {
        std::error_code Ignored;
        Path = fs::absolute(Loaded->l_name, Ignored);
        return std::nullopt;
      }
    }
  return "cannot find libcupti.so." + std::to_string(CudaMajor) +
         ", which comes with the CUDA toolkit; set CUDA_PATH, or copy it to " +
         BesideLibrary.string();
}

Problem inspectMachine(Machine &Found) {
  int CudaMajor = 0;
  if (Problem Error = inspectDriver(CudaMajor))
    return Error;
  std::error_code Ignored;
  fs::path Here = fs::canonical("/proc/self/exe", Ignored).parent_path();
  for (const fs::path &Folder : {Here, Here.parent_path() / "lib"})
    if (fs::path File = Folder / "GestellInject.so";
        fs::exists(File, Ignored)) {
      // The driver says nothing if it cannot load the library.
      if (!dlopen(File.c_str(), RTLD_NOW))
        return "cannot load " + std::string(dlerror());
      Found.InjectedLibrary = File;
      return findCupti(CudaMajor, Folder, Found.Cupti);
    }
  return "cannot find GestellInject.so; copy it from Gestell's lib folder to " +
         Here.string();
}

} // namespace gestell::run
