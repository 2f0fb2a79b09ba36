// Fuzzes the reader of the launches that gestell-run records.

#include "gestell/Driver/LaunchFile.h"
#include "../Fuzz.h"

using namespace gestell;

bool gestell::fuzz(StringRef Input) {
  LaunchFile Read;
  if (!accepted(parseLaunchFile(Input, "launches.json", Read)))
    return false;
  for (const RecordedLaunch &Each : Read.Launches) {
    require(Read.find(Each.Kernel) != nullptr, "each kernel is found");
    require(Each.totalMicroseconds() >= 0, "no time is negative");
    Each.variant("0123456789abcdef");
  }
  return true;
}
