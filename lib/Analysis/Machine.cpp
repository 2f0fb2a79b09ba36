// The sizes and rates of one multiprocessor of each architecture. The sizes and
// arithmetic rates are those of the CUDA programming guide.

#include "gestell/Analysis/Machine.h"

using namespace gestell;

// clang-format off
static constexpr Machine Machines[] = {
  // sm warps blocks shared fp32 half fp64 tensor
  {  75,   32,    16,    64,  64, 128,   2,   512},
  {  80,   64,    32,   164,  64, 256,  32,  1024},
  {  86,   48,    16,   100, 128, 128,   2,   512},
  {  87,   48,    16,   164, 128, 256,   2,  1024},
  {  88,   48,    16,   100, 128, 128,   2,   512},
  {  89,   48,    24,   100, 128, 128,   2,   512},
  {  90,   64,    32,   228, 128, 256,  64,  2048},
  { 100,   64,    32,   228, 128, 256,  64,  4096},
  { 101,   48,    24,   228, 128, 256,   2,  4096},
  { 103,   64,    32,   228, 128, 256,   2,  4096},
  { 110,   48,    24,   228, 128, 256,   2,  4096},
  { 120,   48,    24,   100, 128, 128,   2,   512},
  { 121,   48,    24,   100, 128, 128,   2,   512},
};
// clang-format on

const Machine *gestell::findMachine(unsigned ArchNumber) {
  for (const Machine &M : Machines)
    if (M.Number == ArchNumber)
      return &M;
  return nullptr;
}
