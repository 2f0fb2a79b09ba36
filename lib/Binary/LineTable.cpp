// Decodes the DWARF line programs of a cubin.

#include "LineTable.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Path.h"

using namespace gestell;
using namespace llvm::dwarf;

namespace {

/// Its operands are the calling row, from 1, and the callee's name.
constexpr uint8_t NvidiaInlinedCall = 0x90;
constexpr size_t MaxPathBytes = 4096;

/// Runs the line program of one unit.
class UnitReader {
public:
  UnitReader(StringRef UpToEnd, uint64_t Start, LineTable &Table)
      : Data(UpToEnd, /*IsLittleEndian=*/true, 8), At(Start), Table(Table),
        FirstFile(Table.Files.size()) {}
  ~UnitReader() { llvm::consumeError(At.takeError()); }

  void run() {
    if (!readHeader())
      return;
    reset();
    while (At && !Data.eof(At))
      step(Data.getU8(At));
  }

private:
  bool readHeader();
  void readFiles();
  void reset();
  void emit();
  void step(uint8_t Opcode);
  void stepExtended();

  llvm::DataExtractor Data;
  llvm::DataExtractor::Cursor At;
  LineTable &Table;
  size_t FirstFile;

  uint64_t AddressStep = 1;
  int LineBase = 0;
  unsigned LineRange = 0;
  unsigned OpcodeBase = 0;
  StringRef OperandCounts;
  uint64_t StringBase = 0;

  LineRow Row;
  LineSequence Sequence;
};

} // namespace

bool UnitReader::readHeader() {
  unsigned Version = Data.getU16(At);
  uint64_t ProgramStart = Data.getU32(At);
  ProgramStart += At.tell();
  AddressStep = Data.getU8(At);
  Data.skip(At, Version >= 4 ? 2 : 1);
  LineBase = llvm::SignExtend32<8>(Data.getU8(At));
  LineRange = Data.getU8(At);
  OpcodeBase = Data.getU8(At);
  if (!At || Version < 2 || Version > 4 || !LineRange || !OpcodeBase)
    return false;
  OperandCounts = Data.getBytes(At, OpcodeBase - 1);
  readFiles();
  if (At.tell() + 4 <= ProgramStart)
    StringBase = Data.getU32(At);
  At.seek(ProgramStart);
  return ProgramStart <= Data.size();
}

void UnitReader::readFiles() {
  std::vector<StringRef> Folders;
  for (StringRef Name; !(Name = Data.getCStrRef(At)).empty();)
    Folders.push_back(Name.take_front(MaxPathBytes));
  for (StringRef Name; !(Name = Data.getCStrRef(At)).empty();) {
    uint64_t Folder = Data.getULEB128(At) - 1;
    Data.getULEB128(At); // Its time.
    Data.getULEB128(At); // Its size.
    llvm::SmallString<128> Path;
    if (Folder < Folders.size() && !llvm::sys::path::is_absolute(Name))
      Path = Folders[Folder];
    llvm::sys::path::append(Path, Name.take_front(MaxPathBytes));
    Table.Files.emplace_back(Path);
  }
}

void UnitReader::reset() {
  Row = LineRow();
  Row.File = Row.Line = 1;
  Sequence = LineSequence();
}

void UnitReader::emit() {
  LineRow &Added = Sequence.Rows.emplace_back(Row);
  uint64_t File = FirstFile + Row.File - 1;
  Added.File = Row.File && File < Table.Files.size() ? File : NoIndex;
}

void UnitReader::stepExtended() {
  uint64_t Length = Data.getULEB128(At);
  uint64_t Start = At.tell();
  if (!Length || !Data.isValidOffsetForDataOfSize(Start, Length))
    return At.seek(Data.size());
  switch (Data.getU8(At)) {
  case DW_LNE_end_sequence:
    Table.Sequences.push_back(std::move(Sequence));
    reset();
    break;
  case DW_LNE_set_address:
    Sequence.AddressField = At.tell();
    Row.Address = Length > 5 ? Data.getU64(At) : Data.getU32(At);
    break;
  case NvidiaInlinedCall: {
    uint64_t Caller = Data.getULEB128(At) - 1;
    Row.InlinedAt = Caller < Sequence.Rows.size() ? Caller : NoIndex;
    Row.FunctionName = StringBase + Data.getULEB128(At);
    break;
  }
  default:
    break;
  }
  At.seek(Start + Length);
}

void UnitReader::step(uint8_t Opcode) {
  if (Opcode >= OpcodeBase) {
    Row.Address += (Opcode - OpcodeBase) / LineRange * AddressStep;
    Row.Line += LineBase + (Opcode - OpcodeBase) % LineRange;
    return emit();
  }
  switch (Opcode) {
  case DW_LNS_extended_op:
    return stepExtended();
  case DW_LNS_copy:
    return emit();
  case DW_LNS_advance_pc:
    Row.Address += Data.getULEB128(At) * AddressStep;
    return;
  case DW_LNS_advance_line:
    Row.Line += static_cast<unsigned>(Data.getSLEB128(At));
    return;
  case DW_LNS_set_file:
    Row.File = Data.getULEB128(At);
    return;
  case DW_LNS_set_column:
    Row.Column = Data.getULEB128(At);
    return;
  case DW_LNS_const_add_pc:
    Row.Address += (255 - OpcodeBase) / LineRange * AddressStep;
    return;
  case DW_LNS_fixed_advance_pc:
    Row.Address += Data.getU16(At);
    return;
  default:
    for (uint8_t Left = OperandCounts[Opcode - 1]; Left; --Left)
      Data.getULEB128(At);
  }
}

LineTable gestell::readLineTable(StringRef Section) {
  LineTable Table;
  llvm::DataExtractor Data(Section, /*IsLittleEndian=*/true, 8);
  for (uint64_t Offset = 0; Data.isValidOffsetForDataOfSize(Offset, 4);) {
    uint64_t Length = Data.getU32(&Offset);
    UnitReader(Section.take_front(Offset + Length), Offset, Table).run();
    Offset += Length;
  }
  return Table;
}
