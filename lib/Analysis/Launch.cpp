// The known parts of a kernel's arguments.

#include "gestell/Analysis/Launch.h"

using namespace gestell;

void KernelArgument::give(unsigned Offset, StringRef Value) {
  Bytes.resize(std::max(Bytes.size(), Offset + Value.size()));
  for (auto [Index, Bits] : llvm::enumerate(Value.bytes()))
    Bytes[Offset + Index] = {Bits, true};
}

std::optional<uint64_t> KernelArgument::given(unsigned Offset,
                                              unsigned Size) const {
  assert(Size <= sizeof(uint64_t) && "the number must fit");
  if (uint64_t(Offset) + Size > Bytes.size())
    return std::nullopt;
  uint64_t Value = 0;
  for (const Byte &Part : llvm::reverse(ArrayRef(Bytes).slice(Offset, Size))) {
    if (!Part.Given)
      return std::nullopt;
    Value = Value << 8 | Part.Value;
  }
  return Value;
}

std::optional<uint64_t> Launch::givenAt(const Kernel &K, uint32_t Offset,
                                        unsigned Size) const {
  unsigned Index = K.parameterAt(Offset);
  if (Index >= Arguments.size())
    return std::nullopt;
  return Arguments[Index].given(Offset - K.Parameters[Index].Offset, Size);
}

const ArgumentField *Launch::fieldAt(const Kernel &K, uint32_t Offset) const {
  unsigned Index = K.parameterAt(Offset);
  if (Index >= Arguments.size())
    return nullptr;
  for (const ArgumentField &Field : Arguments[Index].Fields)
    if (Offset - K.Parameters[Index].Offset - Field.Offset < Field.Size)
      return &Field;
  return nullptr;
}
