// atomic-contention: the lanes add up their values, and one of them updates
// memory.

#include "../Remedies.h"

namespace gestell::fixes {

/// It tests at run time what the sample showed, so it is right on any launch.
static constexpr const char *WarpAtomicAdd =
    R"(// One atomic for a whole warp, if all its lanes add to the same address.
template <class T, class V> __device__ inline void warpAtomicAdd(T *to, V value) {
  T sum = value;
  unsigned long long address = (unsigned long long)to;
  if (__activemask() == ~0u && __all_sync(~0u, address == __shfl_sync(~0u, address, 0))) {
    for (int d = 16; d; d /= 2)
      sum += __shfl_xor_sync(~0u, sum, d);
    if ((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32)
      return;
  }
  atomicAdd(to, sum);
}
)";

std::vector<Remedy> remediesForAtomicContention(const Site &At) {
  Editor Edits(*At.Code);
  std::vector<SourceLine> Places;
  unsigned File = NoIndex;
  bool Rounds = false;
  for (const Syntax *Call : At.statements()) {
    // In a larger statement, each lane may need the old value for itself.
    if (!Call->is(Form::Call, "atomicAdd") || Call->Callee ||
        (!Call->Parent->is(Form::Block) && Call->Parent->Parts.back() != Call &&
         !(Call->Parent->is(Form::If) && Call->Parent->Parts[1] == Call)) ||
        Call->Parent->is(Form::Other) ||
        (!Places.empty() && Call->Extent.File != File))
      return {};
    File = Call->Extent.File;
    Rounds |= !Call->Is->isInteger();
    Edits.replace(Call->part(0).Text, "warpAtomicAdd");
    Places.push_back(At.Code->placeOf(*Call));
  }
  // Before the file's first atomic, where every finding in it would put it.
  const syntax::Function *First = nullptr;
  for (const Syntax &Call : At.Code->unit().all<Syntax>())
    if (Call.is(Form::Call, "atomicAdd") && Call.In &&
        Call.Extent.File == File &&
        (!First || Call.In->Outermost.Begin < First->Outermost.Begin))
      First = Call.In;
  if (!First)
    return {};
  if (First->Name != "warpAtomicAdd")
    Edits.declareBefore(*First, WarpAtomicAdd);
  return {{Rounds ? edit::SumInWarp(Places) : edit::ExactSumInWarp(Places),
           Edits.take(),
           {},
           {reason::SharedAddress()}}};
}

} // namespace gestell::fixes
