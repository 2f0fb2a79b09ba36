// Reads a cubin's kernels: their code, resources and subroutines.

#include "gestell/Binary/Cubin.h"
#include "CubinFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/Endian.h"

using namespace gestell;

namespace {

/// The records of .nv.info that Gestell reads.
enum AttributeId : uint8_t {
  MaxThreads = 0x05,
  ParameterBank = 0x0a,
  RequiredThreads = 0x10,
  FrameSize = 0x11,
  MinStackSize = 0x12,
  ParameterInfo = 0x17,
  RegisterCap = 0x1b,
  RegisterCount = 0x2f,
  IndirectBranches = 0x34,
  CudaVersion = 0x37,
  LargeParameterInfo = 0x45,
  BarrierCount = 0x4c,
  Annotations = 0x55,
};

constexpr unsigned FirstReleaseMarkingSpills = 126;
/// From sm_90 on, a kernel's shared section starts with the system's bytes.
constexpr uint64_t SharedReserve = 1024;

} // namespace

bool gestell::isCubin(StringRef Bytes) {
  return Bytes.size() >= 20 && Bytes.starts_with(llvm::ELF::ElfMagic) &&
         llvm::support::endian::read16le(Bytes.data() + 18) ==
             llvm::ELF::EM_CUDA;
}

static void readBranchTables(const Attribute &A, Kernel &K) {
  // Each is the branch's offset, a spare word, a count and the targets.
  for (size_t At = 0; At + 3 <= A.words();) {
    std::vector<uint32_t> &Targets = K.Notes.BranchTargets[A.word(At)];
    size_t End = std::min<size_t>(At + 3 + A.word(At + 2), A.words());
    for (At += 3; At != End; ++At)
      Targets.push_back(A.word(At));
  }
}

static void readSpills(const Attribute &A, Kernel &K) {
  constexpr uint32_t SpillKind = 1;
  for (size_t At = 0; At + 2 <= A.words(); At += 2)
    if (A.word(At) == SpillKind)
      K.Notes.Spills.push_back(A.word(At + 1));
  K.MarksSpills = true;
}

static void readKernelAttributes(StringRef Section, Kernel &K) {
  unsigned ParameterBase = 0;
  for (const Attribute &A : readAttributes(Section)) {
    switch (A.Id) {
    case MaxThreads:
      K.MaxThreads = Dim3{A.word(0), A.word(1), A.word(2)};
      break;
    case RequiredThreads:
      K.RequiredThreads = Dim3{A.word(0), A.word(1), A.word(2)};
      break;
    case ParameterBank:
      ParameterBase = A.word(1) & 0xffff;
      break;
    case ParameterInfo:
      K.Parameters.push_back({A.word(1) >> 16, A.word(2) >> 18});
      break;
    case LargeParameterInfo:
      K.Parameters.push_back({A.word(1) >> 16, A.word(2) & 0xffff});
      break;
    case RegisterCap:
      K.MaxRegisters = A.Small;
      break;
    case IndirectBranches:
      readBranchTables(A, K);
      break;
    case CudaVersion:
      K.MarksSpills |= A.word(0) >= FirstReleaseMarkingSpills;
      break;
    case BarrierCount:
      K.Barriers = A.Small & 0xff;
      break;
    case Annotations:
      readSpills(A, K);
      break;
    default:
      break;
    }
  }
  for (Parameter &P : K.Parameters)
    P.Offset += ParameterBase;
  llvm::sort(K.Parameters, [](Parameter A, Parameter B) {
    return std::tie(A.Offset, A.Size) < std::tie(B.Offset, B.Size);
  });
}

/// A kernel, or a user's function that has a section to itself.
static bool standsAlone(const CubinFile &File, const CubinFile::Symbol &S) {
  if (!S.IsFunction || !S.Section || S.Section >= File.Sections.size())
    return false;
  auto IsLibrary = [&](StringRef Prefix) { return S.Name.starts_with(Prefix); };
  return S.IsKernel ||
         (File.Sections[S.Section].Name == (".text." + S.Name).str() &&
          llvm::none_of(std::array{"__cuda", "__internal_", "__nv_"},
                        IsLibrary));
}

/// The records of the common .nv.info name their function by its symbol.
static void readResources(const CubinFile &File,
                          const DenseMap<unsigned, Kernel *> &BySection) {
  for (const Attribute &A : readAttributes(File.section(".nv.info").Contents)) {
    if (A.words() < 2 || A.word(0) >= File.Symbols.size())
      continue;
    const CubinFile::Symbol &S = File.Symbols[A.word(0)];
    Kernel *K = standsAlone(File, S) ? BySection.lookup(S.Section) : nullptr;
    if (!K)
      continue;
    if (A.Id == RegisterCount)
      K->Registers = A.word(1);
    // Recursion leaves the size of the whole stack unknown, as all ones.
    if ((A.Id == FrameSize || A.Id == MinStackSize) && A.word(1) != ~0U)
      K->StackBytes = std::max(K->StackBytes.value_or(0), A.word(1));
  }
}

static std::map<uint32_t, std::string>
relocatedNames(const CubinFile &File, const CubinFile::Section &Section) {
  std::map<uint32_t, std::string> Names;
  for (const auto &[Offset, R] : Section.Relocations)
    if (R.Symbol < File.Symbols.size())
      Names[Offset] = File.Symbols[R.Symbol].Name.str();
  return Names;
}

static Expected<Kernel> readKernel(const CubinFile &File,
                                   const CubinFile::Symbol &Entry) {
  const CubinFile::Section &Text = File.Sections[Entry.Section];
  Kernel K;
  K.Name = Entry.Name.str();
  K.Target = File.Target;
  K.IsCallee = !Entry.IsKernel;
  K.Code = Text.Contents.str();
  if (K.Target.isKnown() && K.Code.size() % InstructionBytes)
    return failure("the code of {0} ends inside an instruction", K.Name);
  // Older tools, and those behind hand-written SASS, put these two in the
  // section's header instead of in attributes.
  if (unsigned Registers = Text.Info >> 24)
    K.Registers = Registers;
  K.Barriers = Text.Flags >> 20 & 0x1f;
  readKernelAttributes(File.section(".nv.info." + K.Name).Contents, K);
  K.Notes.Relocations = relocatedNames(File, Text);
  K.Notes.Linked = linkVariables(File, Text);
  K.Literals = File.section(".nv.constant2." + K.Name).Contents.str();

  uint64_t Shared = File.section(".nv.shared." + K.Name).Size;
  if (K.Target.Number >= 90 && Shared >= SharedReserve && !File.IsRelocatable)
    Shared -= SharedReserve;
  K.SharedBytes = std::min<uint64_t>(Shared, UINT32_MAX);
  return K;
}

static void addSubroutine(const CubinFile::Symbol &S, Kernel &K) {
  if (S.Value < InstructionBytes || S.Value >= K.Code.size())
    return;
  Subroutine &Routine = K.Subroutines.emplace_back();
  Routine.Symbol = S.Name.str();
  // "$kernel$callee", or "$__internal_0_$callee".
  StringRef Name = S.Name;
  if (!Name.consume_front("$" + K.Name + "$") && Name.consume_front("$"))
    Name = Name.contains('$') ? Name.split('$').second : Name;
  Routine.Name = Name.empty() ? "(unnamed)" : Name.str();
  Routine.IsInternal =
      S.Name.starts_with("$__internal_") || Name.starts_with("__cuda_");
  Routine.Begin = S.Value / InstructionBytes;
}

/// Puts the subroutines in order, each ending where the next begins.
static void closeSubroutines(Kernel &K) {
  std::vector<Subroutine> &All = K.Subroutines;
  llvm::sort(All, [](const Subroutine &A, const Subroutine &B) {
    return std::tie(A.Begin, A.Symbol) < std::tie(B.Begin, B.Symbol);
  });
  All.erase(
      llvm::unique(All, [](const Subroutine &A,
                           const Subroutine &B) { return A.Begin == B.Begin; }),
      All.end());
  unsigned End = K.Code.size() / InstructionBytes;
  for (Subroutine &Routine : llvm::reverse(All))
    Routine.End = std::exchange(End, Routine.Begin);
}

/// The note holds "ptxas", its release, its build and its options as strings.
static void readProducer(const CubinFile &File, Cubin &Into) {
  StringRef Note = File.section(".note.nv.tkinfo").Contents;
  Note = Note.substr(Note.find(StringRef("\0ptxas\0", 7)));
  SmallVector<StringRef, 6> Strings;
  Note.split(Strings, '\0', 5);
  if (Strings.size() >= 5) {
    Into.PtxasVersion = Strings[2].rsplit(", V").second.str();
    Into.PtxasOptions = Strings[4].trim().str();
  } else if (File.Release >= 100) {
    Into.PtxasVersion = text("{0}.{1}", File.Release / 10, File.Release % 10);
  }
  // A family's code has the same ELF flags as the plain architecture's.
  if (!Into.Target.Suffix &&
      StringRef(Into.PtxasOptions).contains(Into.Target.name() + "f"))
    Into.Target.Suffix = 'f';
  Into.IsDebug = File.section(".nv_debug_info_reg_sass").Size != 0;
}

/// Only with one text is it clear what the PTX lines count in.
static std::string embeddedPtx(const CubinFile &File) {
  auto IsPtx = [](const CubinFile::Section &S) {
    return S.Name.starts_with(".nv_debug_ptx_txt");
  };
  if (llvm::count_if(File.Sections, IsPtx) != 1)
    return "";
  std::string Text = llvm::find_if(File.Sections, IsPtx)->Contents.str();
  llvm::replace(Text, '\0', '\n');
  return Text;
}

static Expected<Cubin> readKernels(const CubinFile &File,
                                   const SourceFiles *Sources) {
  Cubin Result;
  Result.Target = File.Target;
  readProducer(File, Result);
  Result.Ptx = embeddedPtx(File);

  std::map<unsigned, const CubinFile::Symbol *> Entries;
  for (const CubinFile::Symbol &S : File.Symbols)
    if (standsAlone(File, S))
      Entries.emplace(S.Section, &S);
  DenseMap<unsigned, Kernel *> BySection;
  Result.Kernels.reserve(Entries.size());
  for (auto [Section, Entry] : Entries) {
    Kernel &K = Result.Kernels.emplace_back();
    if (Error Failure = readKernel(File, *Entry).moveInto(K))
      return std::move(Failure);
    K.Target = Result.Target;
    K.IsDebug = Result.IsDebug;
    BySection[Section] = &K;
  }
  auto AddressTable = std::make_shared<const std::map<uint32_t, std::string>>(
      relocatedNames(File, File.section(".nv.constant4")));
  for (const CubinFile::Symbol &S : File.Symbols)
    if (S.IsFunction && !S.IsKernel && S.Section < File.Sections.size())
      if (Kernel *K = BySection.lookup(S.Section))
        addSubroutine(S, *K);
  auto Functions = std::make_shared<std::vector<std::string>>();
  for (const Kernel &K : Result.Kernels)
    if (K.IsCallee)
      Functions->push_back(K.Name);
  for (Kernel &K : Result.Kernels) {
    K.Neighbours = Functions;
    closeSubroutines(K);
    K.Notes.AddressTable = AddressTable;
  }
  readResources(File, BySection);
  readLines(File, BySection, Sources);
  return Result;
}

Expected<Cubin> gestell::readCubin(StringRef Bytes,
                                   const SourceFiles *Sources) {
  if (!isCubin(Bytes))
    return failure("it is not a cubin: it has no ELF header for a CUDA GPU");
  if (Bytes[llvm::ELF::EI_CLASS] != llvm::ELF::ELFCLASS64)
    return failure("it is a 32-bit cubin; compile for 64 bits");
  // LLVM reads ELF tables in place, and an archive aligns its members less.
  std::string Aligned;
  if (!llvm::isAddrAligned(llvm::Align(8), Bytes.data()))
    Bytes = Aligned = Bytes.str();
  Expected<CubinFile> File = CubinFile::read(Bytes);
  Expected<Cubin> Result =
      File ? readKernels(*File, Sources) : Expected<Cubin>(File.takeError());
  if (!Result)
    return failure("the cubin is truncated or damaged ({0}); build it again",
                   llvm::toString(Result.takeError()));
  return Result;
}
