// Fuzzes the reader of .gestell.yaml, and the rules that it accepted.

#include "gestell/Driver/Settings.h"
#include "../Fuzz.h"

using namespace gestell;

bool gestell::fuzz(StringRef Input) {
  Settings Read;
  if (!accepted(parseSettings(Input, "/project/.gestell.yaml").moveInto(Read)))
    return false;
  for (const Settings::Option &Each : Read.Options)
    require(StringRef(Each.Word).ltrim('-').starts_with(Each.Name),
            "a key gives its own option");
  Report R;
  KernelReport &K = R.Kernels.emplace_back(KernelReport{"k", "k(float*)"});
  K.Findings.emplace_back().Source = {"/project/src/k.cu", 3};
  applySuppressions(R, Read.Ignored);
  require(K.Findings.size() + K.Silenced.size() == 1, "no finding is lost");
  return true;
}
