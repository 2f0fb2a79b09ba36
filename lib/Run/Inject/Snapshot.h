// The memory that a launch can change: as it was before the launch, and as the
// launch is expected to leave it.

#ifndef GESTELL_RUN_INJECT_SNAPSHOT_H
#define GESTELL_RUN_INJECT_SNAPSHOT_H

#include "ProgramState.h"
#include "ReplayStream.h"

namespace gestell::run {

class Snapshot {
public:
  explicit Snapshot(ReplayStream &Stream) : Stream(Stream) {}

  /// Saves the variables and whatever else the arguments may lead to, or says
  /// why that cannot be done.
  std::optional<Reason> save(const ProgramState &Program,
                             const std::vector<std::string> &Arguments,
                             const std::vector<MemoryRange> &Variables);
  void restore();
  /// Where the variable with this index is saved.
  MemoryRange savedVariable(size_t Index) const {
    return {Saved[Index], Live[Index].Bytes};
  }

  /// Takes the memory as it is now for the expected result.
  void expectCurrent();
  bool isAsExpected();
  /// Slower than isAsExpected, as what differs goes to the host.
  Agreement compare();

private:
  std::optional<Reason> findReachable(const ProgramState &Program,
                                      const std::vector<CUdeviceptr> &Pointers);
  /// Gives each of the chosen ranges a new copy.
  void copyOut(const std::vector<bool> &Chosen,
               std::vector<CUdeviceptr> &Copies);

  ReplayStream &Stream;
  std::vector<MemoryRange> Live;
  std::vector<CUdeviceptr> Saved, Expected;
};

} // namespace gestell::run

#endif
