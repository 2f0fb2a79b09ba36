// The table of GPUs. Its columns are from NVIDIA's data sheets.

#include "gestell/Cost/Gpu.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;

// clang-format off
static const Gpu Gpus[] = {
  // name     product              sm  SMs   MHz  GB/s    L2   L1 measured
  {"t4",      "T4",                75,  40, 1590,  320,    4,  96, false, {}},
  {"a100",    "A100 SXM4 80GB",    80, 108, 1410, 2039,   40, 192, false, {}},
  {"a10",     "A10",               86,  72, 1695,  600,    6, 128, false, {}},
  {"3090",    "GeForce RTX 3090",  86,  82, 1695,  936,    6, 128, false, {}},
  {"orin",    "Jetson AGX Orin",   87,  16, 1300,  205,    4, 192, false, {}},
  {"l40s",    "L40S",              89, 142, 2520,  864,   96, 128, false, {}},
  {"l4",      "L4",                89,  58, 2040,  300,   48, 128, false, {}},
  {"4090",    "GeForce RTX 4090",  89, 128, 2520, 1008,   72, 128, false, {}},
  {"h100",    "H100 SXM5",         90, 132, 1980, 3352,   50, 256, true,  {}},
  {"h200",    "H200 SXM",          90, 132, 1980, 4800,   60, 256, false, {}},
  {"b200",    "B200",             100, 148, 1965, 7700,  126, 256, false, {}},
  {"5090",    "GeForce RTX 5090", 120, 170, 2410, 1792,   96, 128, false, {}},
};
// clang-format on

ArrayRef<Gpu> gestell::knownGpus() { return Gpus; }

const Gpu *gestell::findGpu(StringRef Name) {
  SmallVector<StringRef, 8> Words;
  llvm::SplitString(Name, Words, " -_");
  for (const Gpu &G : Gpus)
    for (StringRef Word : Words)
      if (Word.consume_front_insensitive("rtx");
          Word.equals_insensitive(G.Name))
        return &G;
  return nullptr;
}

const Gpu &gestell::usualGpu(Arch Target) {
  auto Distance = [&](const Gpu &G) {
    return std::abs(int(G.ArchNumber) - int(Target.Number));
  };
  return *llvm::min_element(Gpus, [&](const Gpu &A, const Gpu &B) {
    return Distance(A) < Distance(B);
  });
}
