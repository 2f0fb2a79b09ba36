// In relocatable code each variable's address is zero, so that two arrays look
// like one, and a __constant__ like the first word of bank 0. This gives each a
// place of its own, as the linker will.

#include "CubinFile.h"
#include "llvm/Support/Endian.h"

using namespace gestell;

namespace {
/// Where a kind of relocation puts an address, in an instruction's first word.
struct AddressField {
  uint32_t Type;
  unsigned FirstBit, Bits;
  /// The low bits of the address that are left out.
  unsigned Dropped;
  bool HasBank;
};
} // namespace

// The names are those that cuobjdump -elf prints, less R_CUDA_.
static constexpr AddressField AddressFields[] = {
    {0x37, 32, 32, 0, false},  // ABS32_32
    {0x38, 32, 32, 0, false},  // ABS32_LO_32
    {0x39, 32, 32, 32, false}, // ABS32_HI_32
    {0x3b, 32, 16, 0, false},  // ABS16_32
    {0x40, 40, 14, 2, true},   // CONST_FIELD19_40
    {0x42, 38, 16, 0, true},   // CONST_FIELD21_38
    {0x4a, 40, 24, 0, false},  // ABS24_40
    {0x73, 37, 17, 0, true}};  // CONST_FIELD22_37

std::string gestell::linkVariables(const CubinFile &File,
                                   const CubinFile::Section &Text) {
  constexpr uint64_t UserBank = 3, FirstBankBit = 54, Widest = 16;
  std::string Code;
  std::map<unsigned, uint64_t> Addresses;
  std::map<Space, uint64_t> Used;
  for (const auto &[Offset, R] : Text.Relocations) {
    const auto *Field =
        llvm::find_if(AddressFields, [&, Type = R.Type](const AddressField &F) {
          return F.Type == Type;
        });
    if (Field == std::end(AddressFields) || R.Symbol >= File.Symbols.size() ||
        File.Symbols[R.Symbol].Where == Space::Generic ||
        Offset % InstructionBytes || Offset >= Text.Contents.size() ||
        Text.Contents.size() - Offset < sizeof(uint64_t))
      continue;
    const CubinFile::Symbol &Variable = File.Symbols[R.Symbol];
    auto [Known, IsNew] = Addresses.try_emplace(R.Symbol);
    // One that another file defines has no size here.
    if (uint64_t &Next = Used[Variable.Where]; IsNew)
      Known->second =
          Variable.Where == Space::Global
              ? ++Next << 32
              : std::exchange(
                    Next, Next + llvm::alignTo(std::max(Variable.Size, Widest),
                                               Widest));
    if (Code.empty())
      Code = Text.Contents;
    uint64_t Word = llvm::support::endian::read64le(&Code[Offset]);
    Word |= ((Known->second + R.Addend) >> Field->Dropped &
             llvm::maskTrailingOnes<uint64_t>(Field->Bits))
            << Field->FirstBit;
    if (Field->HasBank)
      Word |= UserBank << FirstBankBit;
    llvm::support::endian::write64le(&Code[Offset], Word);
  }
  return Code;
}
