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
  std::vector<Passage> Statements = At.statements();
  if (Statements.empty())
    return {};
  const SourceCode &Code = *Statements.front().In;
  // Before the file's first atomic, where every finding in it would put it.
  unsigned First = Code.find(Code.all(), {"atomicAdd"});
  std::optional<SourceEdit> Declared =
      First == NoIndex ? std::nullopt
                       : Code.declareBefore(First, WarpAtomicAdd);
  if (!Declared)
    return {};
  Remedy R{{}, {*Declared}, {}, {reason::SharedAddress()}};
  std::vector<SourceLine> Places;
  for (const auto &[In, Part] : Statements) {
    // Each lane may need the old value for itself.
    if (In != &Code || Code[Part.Begin] != "atomicAdd" ||
        Code.inside(Part.Begin + 1).End + 1 != Part.End)
      return {};
    R.Edits.push_back(Code.replace(Code[Part.Begin], "warpAtomicAdd"));
    Places.push_back(R.Edits.back().At);
  }
  R.What = edit::SumInWarp(Places);
  return {R};
}

} // namespace gestell::fixes
