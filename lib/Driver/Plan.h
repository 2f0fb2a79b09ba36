// Turns inputs into tasks: which tools, which architectures, which images.

#ifndef GESTELL_LIB_DRIVER_PLAN_H
#define GESTELL_LIB_DRIVER_PLAN_H

#include "Unit.h"

namespace gestell::driver {

/// Whether code for \p Target is what someone means who asks for \p Wanted:
/// sm_90 stands for sm_90a too.
bool serves(Arch Target, Arch Wanted);

/// It must outlive its tasks.
class Plan {
public:
  /// \p Wanted are the architectures that the user chose, if any.
  Plan(const DriverOptions &Options, const Toolchain &Tools,
       std::vector<Arch> Wanted)
      : Options(Options), Tools(Tools), Wanted(std::move(Wanted)) {}

  /// Adds the tasks of \p In. A binary with no device code has none.
  Error add(const Input &In);

  /// That of the GPU which the program ran on. It serves an input that has
  /// none.
  Arch DeviceArch;
  std::vector<Task> Tasks;
  /// What was assumed or left out.
  std::vector<std::string> Remarks;

private:
  const Toolchain &toolsFor(const Input &In, bool UsesNvcc);
  std::vector<CudaTarget> targetsOf(const Task &Work);
  Error addImages(Task Work);
  void push(Task Work);

  const DriverOptions &Options;
  const Toolchain &Tools;
  std::vector<Arch> Wanted;
  /// By the nvcc and the CUDA folder that an input's flags name.
  std::map<std::pair<std::string, std::string>, Toolchain> OtherTools;
  std::map<std::string, unsigned> Stems;
};

} // namespace gestell::driver

#endif
