// What a kernel's launches show of pointers that overlap.

#include "gestell/Correlate/Aliases.h"

using namespace gestell;

std::vector<std::pair<unsigned, unsigned>>
gestell::argumentsInOneBuffer(const syntax::Kernel *Declared,
                              const Launch &Shape) {
  std::vector<std::pair<unsigned, unsigned>> Pairs;
  // One allocation of a pool holds many arrays, so only equal addresses count.
  auto AddressOf = [&](unsigned Index) {
    return Shape.Arguments[Index].given(0, sizeof(uint64_t)).value_or(0);
  };
  for (unsigned Second = 0; Second < Shape.Arguments.size(); ++Second)
    for (unsigned First = 0; First != Second; ++First)
      if (AddressOf(First) == AddressOf(Second) &&
          llvm::any_of(Shape.Buffers, [&](const Buffer &B) {
            return AddressOf(First) - B.Address < B.Bytes;
          }))
        Pairs.emplace_back(First, Second);
  if (!Declared || !Declared->Definition)
    return Pairs;
  for (const syntax::Launch &Site : Declared->Launches)
    for (auto [Second, Given] : llvm::enumerate(Site.Arguments))
      for (unsigned First : Given.Overlaps)
        Pairs.emplace_back(First, Second);
  ArrayRef<const syntax::Variable *> All = Declared->Definition->Parameters;
  auto OnlyReads = [&](unsigned Index) {
    const syntax::Type *Element =
        Index < All.size() ? All[Index]->Of->Element : nullptr;
    return !Element || Element->IsConst || All[Index]->Uses.empty();
  };
  llvm::erase_if(Pairs, [&](std::pair<unsigned, unsigned> Pair) {
    return OnlyReads(Pair.first) && OnlyReads(Pair.second);
  });
  return Pairs;
}
