// Fuzzes the reader of Nsight Compute's CSV exports, and their join to a
// report.

#include "../Fuzz.h"
#include "gestell/Profile/Profile.h"

using namespace gestell;

/// The report of the very code that was profiled, so that the join goes ahead.
static Report reportOf(const Profile &P) {
  Report R;
  for (const ProfiledCode &Code : P.Code) {
    KernelReport &K = R.Kernels.emplace_back();
    K.Name = K.Demangled = Code.Kernel;
    K.Arch = "sm_90";
    K.Findings.emplace_back();
    for (const ProfiledInstruction &Row : Code.Instructions) {
      K.Findings.back().Offsets.push_back(16 * K.Instructions.size());
      InstructionReport &I = K.Instructions.emplace_back();
      I.Offset = K.Findings.back().Offsets.back();
      I.Text = Row.Text;
      I.Opcode = StringRef(Row.Text).split(' ').first.str();
    }
  }
  for (const ProfiledLaunch &Launch : P.Launches) {
    KernelReport &K = R.Kernels.emplace_back();
    K.Name = K.Demangled = Launch.Kernel;
    K.Arch = Launch.Arch;
  }
  return R;
}

bool gestell::fuzz(StringRef Input) {
  Profile P;
  if (!accepted(addExport(P, "export.csv", Input)))
    return false;
  Report R = reportOf(P);
  for (const KernelReport &K : R.Kernels)
    if (std::optional<LaunchShape> Shape = launchShape(P, K.Name))
      require(!llvm::is_contained(Shape->Block, 0U), "a block has threads");
  accepted(joinProfile(P, R));
  return true;
}
