// The ELF structure of a cubin: its sections, symbols and relocations.

#include "CubinFile.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/Endian.h"

using namespace gestell;
using namespace llvm::ELF;
using Elf = llvm::object::ELF64LEFile;

/// The bit of st_other that marks a kernel.
constexpr uint8_t EntrySymbol = 0x10;
/// The record of .nv.compat that says whether the target ends in 'a'.
constexpr uint8_t AcceleratedTarget = 0x09;

uint32_t Attribute::word(size_t Index) const {
  if (Index >= words())
    return 0;
  return llvm::support::endian::read32le(Payload.data() + 4 * Index);
}

std::vector<Attribute> gestell::readAttributes(StringRef Section) {
  constexpr char HasPayload = 4;
  std::vector<Attribute> Attributes;
  while (Section.size() >= 4) {
    Attribute &A = Attributes.emplace_back();
    A.Id = Section[1];
    A.Small = llvm::support::endian::read16le(Section.data() + 2);
    if (Section[0] == HasPayload)
      A.Payload = Section.substr(4, A.Small);
    Section = Section.substr(4 + A.Payload.size());
  }
  return Attributes;
}

const CubinFile::Section &CubinFile::section(const Twine &Name) const {
  static const Section Missing;
  auto Found = SectionsByName.find(Name.str());
  return Found == SectionsByName.end() ? Missing : Sections[Found->second];
}

static Error readSymbols(const Elf &File, const Elf::Elf_Shdr &Table,
                         CubinFile &Into) {
  Elf::Elf_Sym_Range Symbols;
  StringRef Names;
  if (Error Failure = File.symbols(&Table).moveInto(Symbols))
    return Failure;
  if (Error Failure = File.getStringTableForSymtab(Table).moveInto(Names))
    return Failure;
  for (const Elf::Elf_Sym &Raw : Symbols) {
    CubinFile::Symbol &S = Into.Symbols.emplace_back();
    if (Error Failure = Raw.getName(Names).moveInto(S.Name))
      return Failure;
    S.Section = Raw.st_shndx;
    S.Value = Raw.st_value;
    S.Size = Raw.st_size;
    S.IsFunction = Raw.getType() == STT_FUNC;
    S.IsKernel = S.IsFunction && (Raw.st_other & EntrySymbol);
    constexpr unsigned InGlobal = 0x20, InShared = 0x40, InConstant = 0x80;
    S.Where = Raw.st_other & InGlobal     ? Space::Global
              : Raw.st_other & InShared   ? Space::Shared
              : Raw.st_other & InConstant ? Space::Constant
                                          : Space::Generic;
  }
  return Error::success();
}

/// In a file of very many sections, a table of its own holds each symbol's.
static void readLongSectionIndices(StringRef Table, CubinFile &Into) {
  for (auto [Index, S] : llvm::enumerate(Into.Symbols))
    if (S.Section == SHN_XINDEX && Index < Table.size() / 4)
      S.Section = llvm::support::endian::read32le(Table.data() + 4 * Index);
}

static void readRelocations(StringRef Table, bool HasAddends,
                            CubinFile::Section &Into) {
  using namespace llvm::support::endian;
  for (size_t Step = HasAddends ? 24 : 16; Table.size() >= Step;
       Table = Table.substr(Step)) {
    CubinFile::Relocation &R = Into.Relocations[read64le(Table.data())];
    R.Type = read32le(Table.data() + 8);
    R.Symbol = read32le(Table.data() + 12);
    R.Addend =
        HasAddends ? static_cast<int64_t>(read64le(Table.data() + 16)) : 0;
  }
}

static Error readSections(const Elf &File, Elf::Elf_Shdr_Range Headers,
                          CubinFile &Into) {
  StringRef Names;
  if (Error Failure = File.getSectionStringTable(Headers).moveInto(Names))
    return Failure;
  StringRef Bytes(reinterpret_cast<const char *>(File.base()),
                  File.getBufSize());
  // A few sections share their bytes. If many did, a small file could take any
  // amount of time and memory.
  constexpr uint64_t MostSharing = 4;
  uint64_t Total = 0;
  for (const Elf::Elf_Shdr &Header : Headers) {
    CubinFile::Section &S = Into.Sections.emplace_back();
    if (Error Failure = File.getSectionName(Header, Names).moveInto(S.Name))
      return Failure;
    S.Size = Header.sh_size;
    S.Flags = Header.sh_flags;
    S.Info = Header.sh_info;
    Into.SectionsByName[S.Name] = Into.Sections.size() - 1;
    if (Header.sh_type == SHT_NOBITS)
      continue;
    S.Contents = Bytes.substr(Header.sh_offset, S.Size);
    // Some of NVIDIA's own section types hold no bytes in the file.
    if (S.Contents.size() != S.Size && Header.sh_type < SHT_LOPROC)
      return failure("section {0} runs past the end of the file", S.Name);
    if ((Total += S.Contents.size()) > MostSharing * Bytes.size())
      return failure("its sections overlap");
  }
  return Error::success();
}

static void readTarget(const Elf::Elf_Ehdr &Header, CubinFile &Into) {
  Into.AbiVersion = Header.e_ident[EI_ABIVERSION];
  Into.IsRelocatable = Header.e_type == ET_REL;
  uint32_t Flags = Header.e_flags;
  bool Accelerated = false;
  if (Into.AbiVersion < 8) {
    Into.Release = Header.e_version;
    Into.Target.Number = Flags & EF_CUDA_SM;
    Accelerated = Flags & EF_CUDA_ACCELERATORS_V1;
  } else {
    Into.Target.Number = (Flags & EF_CUDA_SM_MASK) >> EF_CUDA_SM_OFFSET;
    Accelerated = Flags & EF_CUDA_ACCELERATORS;
  }
  for (const Attribute &A : readAttributes(Into.section(".nv.compat").Contents))
    Accelerated |= A.Id == AcceleratedTarget && (A.Small & 0xff);
  Into.Target.Suffix = Accelerated && Into.Target.Number >= 90 ? 'a' : 0;
}

Expected<CubinFile> CubinFile::read(StringRef Bytes) {
  Expected<Elf> File = Elf::create(Bytes);
  if (!File)
    return File.takeError();
  Elf::Elf_Shdr_Range Headers;
  if (Error Failure = File->sections().moveInto(Headers))
    return std::move(Failure);
  // They come last, so they are the first to go from a truncated file.
  if (Error Failure = File->program_headers().takeError())
    return std::move(Failure);
  CubinFile Result;
  if (Error Failure = readSections(*File, Headers, Result))
    return std::move(Failure);

  for (auto [Header, S] : llvm::zip(Headers, Result.Sections)) {
    if (Header.sh_type == SHT_SYMTAB && Result.Symbols.empty())
      if (Error Failure = readSymbols(*File, Header, Result))
        return std::move(Failure);
    if ((Header.sh_type == SHT_REL || Header.sh_type == SHT_RELA) &&
        Header.sh_info < Headers.size())
      readRelocations(S.Contents, Header.sh_type == SHT_RELA,
                      Result.Sections[Header.sh_info]);
  }
  readLongSectionIndices(Result.section(".symtab_shndx").Contents, Result);
  readTarget(File->getHeader(), Result);
  return Result;
}
