// Finds the cubins and the PTX in fat binaries and in the host files that
// carry them.

#include "gestell/Binary/FatBinary.h"
#include "gestell/Binary/Cubin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELF.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"
#include <lz4.h>

using namespace gestell;
using namespace llvm::support::endian;

namespace {

constexpr llvm::StringLiteral FatMagic = "\x50\xed\x55\xba";
constexpr llvm::StringLiteral OffloadMagic = "\x10\xff\x10\xad";
constexpr size_t FatHeaderBytes = 16;
constexpr size_t EntryHeaderBytes = 64;
constexpr uint16_t PtxEntry = 1;
constexpr uint16_t CubinEntry = 2;

enum EntryFlag : uint64_t {
  Lz4Flag = 0x2000,
  ZstdFlag = 0x8000,
  AcceleratedFlag = 0x100000,
  FamilyFlag = 0x200000,
};

class ImageFinder {
public:
  Error scan(StringRef Bytes, bool InArchive);
  std::vector<DeviceImage> Images;
  bool HasIR = false;

private:
  Error scanEntries(StringRef Entries);
  Error scanFatBinaries(StringRef Bytes);
  Error scanOffloadBinaries(StringRef Bytes);
  Error scanHostFile(StringRef Bytes);
  Error scanArchive(StringRef Bytes);
  Error addCubin(StringRef Bytes);

  unsigned Unit = 0;
  std::string Member;
};

} // namespace

static Error damaged(StringRef What, const Twine &Why) {
  return failure("the {0} is truncated or damaged ({1}); build it again", What,
                 Why.str());
}

static bool isArchive(StringRef Bytes) {
  return Bytes.starts_with(llvm::object::ArchiveMagic) ||
         Bytes.starts_with(llvm::object::ThinArchiveMagic);
}

bool gestell::isFatBinary(StringRef Bytes) {
  return Bytes.starts_with(FatMagic);
}

bool gestell::isContainer(StringRef Bytes) {
  return isFatBinary(Bytes) || isArchive(Bytes) ||
         (Bytes.starts_with(llvm::ELF::ElfMagic) && !isCubin(Bytes));
}

static Error decompress(Compression Packing, StringRef Stored,
                        std::string &Into) {
  size_t Size = Into.size();
  if (Packing == Compression::Lz4) {
    Size = LZ4_decompress_safe(Stored.data(), Into.data(),
                               static_cast<int>(Stored.size()),
                               static_cast<int>(Size));
  } else if (!llvm::compression::zstd::isAvailable()) {
    return failure("this LLVM lacks zstd; build the input with "
                   "nvcc --no-compress");
  } else if (Error Failure = llvm::compression::zstd::decompress(
                 llvm::arrayRefFromStringRef(Stored),
                 reinterpret_cast<uint8_t *>(Into.data()), Size)) {
    return damaged("fat binary", llvm::toString(std::move(Failure)));
  }
  if (Size != Into.size())
    return damaged("fat binary", "an image does not decompress to its size");
  return Error::success();
}

Expected<std::string> DeviceImage::contents() const {
  if (uint64_t Held = std::max<uint64_t>(Size, Stored.size());
      Held > MaxImageBytes)
    return failure("a {0} image holds {1} bytes, and the limit is {2}; split "
                   "its source file",
                   Target.name(), Held, MaxImageBytes);
  std::string Bytes;
  if (Packing == Compression::None) {
    Bytes = Stored.str();
  } else {
    // Neither format can do better than this, so a few bytes cannot ask for
    // much memory.
    uint64_t BestRatio = Packing == Compression::Lz4 ? 255 : 32768;
    if (Size / BestRatio > Stored.size())
      return damaged("fat binary", "an image has an impossible size");
    Bytes.resize(Size);
    if (Error Failure = decompress(Packing, Stored, Bytes))
      return std::move(Failure);
  }
  if (Kind == ImageKind::Ptx)
    Bytes.resize(std::min(Bytes.size(), Bytes.find('\0')));
  return Bytes;
}

Error ImageFinder::scanEntries(StringRef Entries) {
  while (!Entries.empty()) {
    if (Entries.size() < EntryHeaderBytes)
      return damaged("fat binary", "it ends inside an entry's header");
    const char *Header = Entries.data();
    uint16_t Kind = read16le(Header);
    uint64_t HeaderSize = read32le(Header + 4);
    uint64_t PayloadSize = read64le(Header + 8);
    if (HeaderSize < EntryHeaderBytes || HeaderSize > Entries.size() ||
        PayloadSize > Entries.size() - HeaderSize)
      return damaged("fat binary", "an entry runs past its end");
    StringRef Payload = Entries.substr(HeaderSize, PayloadSize);
    Entries = Entries.substr(HeaderSize + PayloadSize);
    // The other kinds are IR for link-time optimisation.
    if (Kind != PtxEntry && Kind != CubinEntry) {
      HasIR = true;
      continue;
    }

    uint64_t Flags = read64le(Header + 40);
    DeviceImage &Image = Images.emplace_back();
    Image.Kind = Kind == PtxEntry ? ImageKind::Ptx : ImageKind::Cubin;
    Image.Target.Number = read32le(Header + 28);
    if (Flags & (AcceleratedFlag | FamilyFlag))
      Image.Target.Suffix = Flags & AcceleratedFlag ? 'a' : 'f';
    Image.Unit = Unit;
    Image.Member = Member;
    Image.Stored = Payload;
    Image.Size = Payload.size();
    if (Flags & (Lz4Flag | ZstdFlag)) {
      Image.Packing = Flags & Lz4Flag ? Compression::Lz4 : Compression::Zstd;
      Image.Stored = Payload.take_front(read32le(Header + 16));
      Image.Size = read64le(Header + 56);
    }
  }
  return Error::success();
}

/// A linker lays fat binaries end to end, with padding between them.
Error ImageFinder::scanFatBinaries(StringRef Bytes) {
  while (!(Bytes = Bytes.substr(Bytes.find(FatMagic))).empty()) {
    if (Bytes.size() < FatHeaderBytes)
      return damaged("fat binary", "it ends inside its header");
    uint64_t HeaderSize = read16le(Bytes.data() + 6);
    uint64_t Size = read64le(Bytes.data() + 8);
    if (HeaderSize < FatHeaderBytes || HeaderSize > Bytes.size() ||
        Size > Bytes.size() - HeaderSize)
      return damaged("fat binary", "it is shorter than its header says");
    if (Error Failure = scanEntries(Bytes.substr(HeaderSize, Size)))
      return Failure;
    Bytes = Bytes.substr(HeaderSize + Size);
    ++Unit;
  }
  return Error::success();
}

/// clang keeps relocatable device code in LLVM's own container, whose reader in
/// LLVM trusts the offsets inside it.
Error ImageFinder::scanOffloadBinaries(StringRef Bytes) {
  using Header = llvm::object::OffloadBinary::Header;
  using Entry = llvm::object::OffloadBinary::Entry;
  auto Field = [](StringRef Record, size_t Offset) {
    return Record.size() < Offset + 8 ? 0 : read64le(Record.data() + Offset);
  };
  while (!(Bytes = Bytes.substr(Bytes.find(OffloadMagic))).empty()) {
    uint64_t Size = Field(Bytes, offsetof(Header, Size));
    if (Size < sizeof(Header) || Size > Bytes.size())
      return damaged("offload binary", "it is shorter than its header says");
    StringRef Whole = Bytes.take_front(Size);
    StringRef First = Whole.substr(Field(Whole, offsetof(Header, EntryOffset)));
    StringRef Image = Whole.substr(Field(First, offsetof(Entry, ImageOffset)),
                                   Field(First, offsetof(Entry, ImageSize)));
    HasIR |= llvm::identify_magic(Image) == llvm::file_magic::bitcode;
    // Any other image is for another maker's GPU.
    if (isCubin(Image) || isFatBinary(Image))
      if (Error Failure = scan(Image, /*InArchive=*/true))
        return Failure;
    Bytes = Bytes.substr(Size);
  }
  return Error::success();
}

Error ImageFinder::scanHostFile(StringRef Bytes) {
  using Elf = llvm::object::ELF64LEFile;
  // CUDA has no 32-bit or big-endian host.
  if (llvm::object::getElfArchType(Bytes) !=
          std::pair<unsigned char, unsigned char>(llvm::ELF::ELFCLASS64,
                                                  llvm::ELF::ELFDATA2LSB) &&
      Bytes.size() >= sizeof(Elf::Elf_Ehdr))
    return Error::success();
  // LLVM reads ELF tables in place, and an archive aligns its members less.
  std::string Aligned;
  if (!llvm::isAddrAligned(llvm::Align(8), Bytes.data()))
    Aligned = Bytes.str();
  Expected<Elf> File = Elf::create(Aligned.empty() ? Bytes : Aligned);
  if (!File)
    return damaged("ELF file", llvm::toString(File.takeError()));
  Elf::Elf_Shdr_Range Headers;
  if (Error Failure = File->sections().moveInto(Headers))
    return damaged("ELF file", llvm::toString(std::move(Failure)));

  // Code from before the device link counts only if there is no other.
  size_t Before = Images.size();
  for (StringRef Wanted :
       {".nv_fatbin", "__nv_relfatbin", ".llvm.offloading"}) {
    if (Images.size() != Before)
      break;
    for (const Elf::Elf_Shdr &Header : Headers) {
      Expected<StringRef> Name = File->getSectionName(Header);
      if (!Name)
        return damaged("ELF file", llvm::toString(Name.takeError()));
      if (*Name != Wanted || Header.sh_type == llvm::ELF::SHT_NOBITS)
        continue;
      StringRef Section = Bytes.substr(Header.sh_offset, Header.sh_size);
      if (Error Failure = Section.starts_with(OffloadMagic)
                              ? scanOffloadBinaries(Section)
                              : scanFatBinaries(Section))
        return Failure;
    }
  }
  return Error::success();
}

Error ImageFinder::scanArchive(StringRef Bytes) {
  if (Bytes.starts_with(llvm::object::ThinArchiveMagic))
    return failure("a thin archive holds no code; give its objects instead");
  auto Archive = llvm::object::Archive::create({Bytes, "archive"});
  if (!Archive)
    return damaged("archive", llvm::toString(Archive.takeError()));
  Error Walk = Error::success();
  for (const llvm::object::Archive::Child &Child : (*Archive)->children(Walk)) {
    Expected<llvm::MemoryBufferRef> Buffer = Child.getMemoryBufferRef();
    if (!Buffer)
      return damaged("archive", llvm::toString(Buffer.takeError()));
    if (Buffer->getBufferSize() >
        static_cast<size_t>(Bytes.end() - Buffer->getBufferStart()))
      return damaged("archive", "a member runs past its end");
    Member = Buffer->getBufferIdentifier().str();
    if (Error Failure = scan(Buffer->getBuffer(), /*InArchive=*/true))
      return failure("{0}: {1}", Member, llvm::toString(std::move(Failure)));
  }
  if (Walk)
    return damaged("archive", llvm::toString(std::move(Walk)));
  return Error::success();
}

Error ImageFinder::addCubin(StringRef Bytes) {
  Expected<Cubin> Read = readCubin(Bytes);
  if (!Read)
    return Read.takeError();
  Images.push_back({ImageKind::Cubin, Read->Target, Unit++, Member, Bytes,
                    Compression::None, Bytes.size()});
  return Error::success();
}

Error ImageFinder::scan(StringRef Bytes, bool InArchive) {
  if (isCubin(Bytes))
    return addCubin(Bytes);
  if (isFatBinary(Bytes))
    return scanFatBinaries(Bytes);
  if (Bytes.starts_with(llvm::ELF::ElfMagic))
    return scanHostFile(Bytes);
  if (InArchive)
    return Error::success();
  if (isArchive(Bytes))
    return scanArchive(Bytes);
  return failure("it is no cubin, fat binary, archive or ELF file");
}

Expected<std::vector<DeviceImage>> gestell::findDeviceImages(StringRef Bytes,
                                                             bool *HasIR) {
  ImageFinder Finder;
  if (Error Failure = Finder.scan(Bytes, /*InArchive=*/false))
    return std::move(Failure);
  if (HasIR)
    *HasIR = Finder.HasIR;
  return std::move(Finder.Images);
}
