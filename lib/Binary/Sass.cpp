// Splits a raw disassembly among its kernels, and joins each instruction to
// what the cubin says of it.

#include "gestell/Binary/Sass.h"
#include "SassSyntax.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include <deque>

using namespace gestell;

using llvm::support::endian::read64le;

/// The control bits start here in an instruction's upper half, at its bit 105.
constexpr unsigned FirstControlBit = 41;

/// All but the stall and the scoreboards. The yield bit stays, since it bears
/// on whether `.reuse` is printed.
static std::pair<uint64_t, uint64_t> visibleBits(const char *Word) {
  constexpr uint64_t Hidden = uint64_t(0x1ffef) << FirstControlBit;
  return {read64le(Word), read64le(Word + 8) & ~Hidden};
}

static void forEachWord(const Kernel &K,
                        function_ref<void(const char *, size_t Offset)> Visit) {
  StringRef Code = K.Notes.Linked.empty() ? K.Code : K.Notes.Linked;
  for (size_t At = 0; At + InstructionBytes <= Code.size();
       At += InstructionBytes)
    Visit(Code.data() + At, At);
}

static void writeNop(char *Word) {
  llvm::support::endian::write64le(Word, 0x7918);
  llvm::support::endian::write64le(Word + 8, 0xfc00000000000);
}

std::string gestell::joinCode(ArrayRef<Kernel *> Kernels) {
  std::string Joined;
  llvm::DenseSet<std::pair<uint64_t, uint64_t>> Seen;
  for (const Kernel *K : Kernels)
    forEachWord(*K, [&](const char *Word, size_t) {
      if (Seen.insert(visibleBits(Word)).second)
        Joined.append(Word, InstructionBytes);
    });
  // Its line tells a listing that skips its last words from one cut short.
  Joined.resize(Joined.size() + InstructionBytes);
  writeNop(&Joined[Joined.size() - InstructionBytes]);
  return Joined;
}

std::vector<unsigned> gestell::blankRefused(std::string &Joined,
                                            StringRef Complaints) {
  constexpr llvm::StringLiteral Lead = "at address 0x";
  std::vector<unsigned> Refused;
  while (!(Complaints = Complaints.split(Lead).second).empty()) {
    size_t At = 0;
    if (Complaints.consumeInteger(16, At) || At % InstructionBytes ||
        At >= Joined.size())
      continue;
    writeNop(&Joined[At]);
    Refused.push_back(At / InstructionBytes);
  }
  return Refused;
}

/// Takes the next line of the form "/*0010*/  TEXT ;" off \p Listing.
static bool takeInstruction(StringRef &Listing, uint64_t &Address,
                            StringRef &Text) {
  while (!Listing.empty()) {
    std::tie(Text, Listing) = Listing.split('\n');
    Text = Text.drop_while(llvm::isSpace);
    if (Text.consume_front("/*") && !Text.consumeInteger(16, Address) &&
        Text.consume_front("*/")) {
      Text = Text.split(';').first.trim(' ');
      return true;
    }
  }
  return false;
}

static ControlBits decodeControl(const char *Word) {
  uint64_t Bits = read64le(Word + 8) >> FirstControlBit;
  ControlBits Control;
  Control.Stall = Bits & 15;
  Control.Yield = !(Bits >> 4 & 1);
  Control.WriteBarrier = Bits >> 5 & 7;
  Control.ReadBarrier = Bits >> 8 & 7;
  Control.WaitMask = Bits >> 11 & 63;
  Control.Reuse = Bits >> 17 & 15;
  return Control;
}

/// Whether the last operand is stored as a distance and printed as an address.
static bool hasCodeAddress(StringRef Text) {
  if (Text.starts_with("@"))
    Text = Text.split(' ').second.ltrim(' ');
  return llvm::any_of(
      std::initializer_list<StringRef>{"BRA", "BSSY", "CALL.REL", "RET.REL",
                                       "LEPC", "ULEPC", "WARPSYNC.COLLECTIVE"},
      [&](StringRef Name) { return Text.starts_with(Name); });
}

/// Appends an instruction's text as it would be printed \p Moved bytes further
/// on, so that what else was in the listing never shows.
static void appendText(StringRef Text, uint64_t Moved, std::string &Out) {
  int64_t Address = 0;
  if (!hasCodeAddress(Text) || !parseHex(Text.rsplit(' ').second, Address)) {
    Out += Text;
    return;
  }
  uint64_t Target = Address + Moved;
  bool Negative = static_cast<int64_t>(Target) < 0;
  Out += Text.rsplit(' ').first;
  Out += Negative ? " -0x" : " 0x";
  Out += llvm::utohexstr(Negative ? -Target : Target, /*LowerCase=*/true);
}

namespace {

/// Joins the parsed instructions of one kernel to its notes.
class Linker {
public:
  Linker(Kernel &K, std::deque<std::string> &Names) : K(K), Names(Names) {}
  void run();

private:
  unsigned indexAt(int64_t Offset) const {
    bool Valid = Offset >= 0 && Offset % InstructionBytes == 0 &&
                 uint64_t(Offset) / InstructionBytes < K.Instructions.size();
    return Valid ? Offset / InstructionBytes : NoIndex;
  }
  StringRef keep(StringRef Name) { return Names.emplace_back(Name); }
  const Instruction *lastWriter(unsigned Before, Reg R) const;
  StringRef calleeThroughTable(const Instruction &Call) const;
  void linkTargets(Instruction &I);
  void linkCall(Instruction &I);
  void markPadding();
  void markSpills();

  Kernel &K;
  std::deque<std::string> &Names;
};

/// The text that a kernel's instructions refer to.
struct KernelText {
  std::string Instructions;
  std::deque<std::string> Names;
};

} // namespace

const Instruction *Linker::lastWriter(unsigned Before, Reg R) const {
  // A callee's address is loaded among the call's arguments.
  constexpr unsigned Reach = 256;
  for (unsigned Back = 1; Back <= std::min(Before, Reach); ++Back)
    if (llvm::is_contained(K.Instructions[Before - Back].Defs, R))
      return &K.Instructions[Before - Back];
  return nullptr;
}

/// An outside function's address comes from a slot of constant bank 4.
StringRef Linker::calleeThroughTable(const Instruction &Call) const {
  if (Call.Operands.empty() || !Call.Operands.front().isRegister())
    return "";
  const Instruction *Load =
      lastWriter(Call.index(), Call.Operands.front().Base);
  if (!Load || Load->Operands.empty())
    return "";
  const Operand &Slot = Load->Operands.back();
  if (!Slot.isConstant() || Slot.Bank != 4 || !K.Notes.AddressTable)
    return "";
  auto Offset = static_cast<uint32_t>(Slot.Value);
  if (Slot.Base.isVariable()) {
    const Instruction *Move = lastWriter(Load->index(), Slot.Base);
    std::optional<uint32_t> Literal =
        Move ? Move->movedLiteral() : std::nullopt;
    if (!Literal)
      return "";
    Offset += *Literal;
  }
  auto Found = K.Notes.AddressTable->find(Offset);
  return Found == K.Notes.AddressTable->end() ? StringRef() : Found->second;
}

void Linker::linkTargets(Instruction &I) {
  if (auto Table = K.Notes.BranchTargets.find(I.Offset);
      Table != K.Notes.BranchTargets.end()) {
    for (uint32_t Offset : Table->second)
      if (indexAt(Offset) != NoIndex)
        I.Targets.push_back(indexAt(Offset));
    llvm::sort(I.Targets);
    I.Targets.erase(llvm::unique(I.Targets), I.Targets.end());
    return;
  }
  if (I.Operands.empty() || I.Operands.back().Kind != OperandKind::Integer)
    return;
  bool DirectCall = I.is("CALL") && I.has("REL") &&
                    !I.Operands.front().Base.isGeneral() &&
                    !K.Notes.Relocations.count(I.Offset);
  unsigned Target = indexAt(I.Operands.back().Value);
  if ((I.isAny({"BRA", "BSSY"}) || DirectCall) && Target != NoIndex)
    I.Targets.push_back(Target);
}

void Linker::linkCall(Instruction &I) {
  if (!I.Targets.empty()) {
    unsigned Target = I.Targets.front();
    const Subroutine *Callee = K.routineOf(K.Instructions[Target]);
    if (Callee && Callee->Begin == Target)
      I.Callee = keep(Callee->Name);
  } else if (auto Found = K.Notes.Relocations.find(I.Offset);
             Found != K.Notes.Relocations.end()) {
    I.Callee = keep(Found->second);
  } else {
    I.Callee = keep(calleeThroughTable(I));
  }
}

void Linker::markPadding() {
  for (Instruction &I : llvm::reverse(K.Instructions)) {
    bool Spins = I.is("BRA") && !I.isConditional() && I.Targets.size() == 1 &&
                 I.Targets.front() == I.index();
    I.IsPadding = Spins || I.is("NOP");
    if (!I.is("NOP"))
      return;
  }
}

void Linker::markSpills() {
  unsigned Stored = 0;
  for (uint32_t Offset : K.Notes.Spills) {
    if (indexAt(Offset) == NoIndex)
      continue;
    Instruction &I = K.Instructions[indexAt(Offset)];
    I.IsSpill = true;
    // ptxas counts a subroutine's spills apart from the kernel's, and those to
    // shared memory not at all.
    if (I.isStore() && I.Routine == NoIndex && I.space() != Space::Shared)
      Stored += I.accessBytes();
  }
  bool StoresLocally = llvm::any_of(K.Instructions, [](const Instruction &I) {
    return I.isStore() && I.space() == Space::Local;
  });
  if (!K.SpillBytes && (K.MarksSpills || !StoresLocally))
    K.SpillBytes = Stored;
}

/// Gives each instruction the row that covers it. A row holds no further than
/// its own function, and ptxas's routines have none.
template <typename Value>
static void spreadRows(const std::map<uint32_t, Value> &Rows, Kernel &K,
                       Value Instruction::*Field) {
  auto Next = Rows.begin();
  Value Current{};
  for (Instruction &I : K.Instructions) {
    for (; Next != Rows.end() && Next->first <= I.Offset; ++Next)
      Current = Next->second;
    const Subroutine *Routine = K.routineOf(I);
    if (!I.IsPadding && !(Routine && Routine->IsInternal))
      I.*Field = Current;
  }
}

void Linker::run() {
  for (auto [Index, Routine] : llvm::enumerate(K.Subroutines))
    for (unsigned Inst = Routine.Begin;
         Inst < Routine.End && Inst < K.Instructions.size(); ++Inst)
      K.Instructions[Inst].Routine = Index;
  for (Instruction &I : K.Instructions) {
    if (I.pipe() == Pipe::Control)
      linkTargets(I);
    if (I.is("CALL"))
      linkCall(I);
  }
  markPadding();
  markSpills();
  spreadRows(K.Notes.PtxLines, K, &Instruction::PtxLine);
  spreadRows(K.Notes.Frames, K, &Instruction::Frames);
}

Expected<SassListing> SassListing::read(StringRef Text,
                                        ArrayRef<Kernel *> Kernels,
                                        ArrayRef<unsigned> Refused) {
  SassListing L;
  for (const Kernel *K : Kernels) {
    std::optional<size_t> Missing;
    forEachWord(*K, [&](const char *Word, size_t Offset) {
      if (Missing ||
          !L.LineOf.try_emplace(visibleBits(Word), L.Lines.size()).second)
        return;
      uint64_t Address = 0, Wanted = L.Lines.size() * InstructionBytes;
      StringRef Rest = Text;
      if (!takeInstruction(Rest, Address, L.Lines.emplace_back()) ||
          Address < Wanted)
        Missing = Offset;
      // nvdisasm passes in silence over a few opcodes of NVIDIA's libraries.
      else if (Address > Wanted)
        L.Lines.back() = UndecodedText;
      else
        Text = Rest;
    });
    if (Missing)
      return failure("nvdisasm printed no instruction at {0:x} of {1}; the "
                     "code may be damaged, or need a newer nvdisasm",
                     *Missing, K->Name);
  }
  for (unsigned Line : Refused)
    L.Lines[Line] = UndecodedText;
  return L;
}

void SassListing::fill(Kernel &K) const {
  auto Owned = std::make_shared<KernelText>();
  std::vector<size_t> Ends;
  forEachWord(K, [&](const char *Word, size_t Offset) {
    size_t Line = LineOf.at(visibleBits(Word));
    appendText(Lines[Line], Offset - Line * InstructionBytes,
               Owned->Instructions);
    Ends.push_back(Owned->Instructions.size());
  });

  K.Instructions.clear();
  K.Instructions.reserve(Ends.size());
  for (auto [Index, End] : llvm::enumerate(Ends)) {
    Instruction &I = K.Instructions.emplace_back();
    I.Offset = Index * InstructionBytes;
    I.Text =
        StringRef(Owned->Instructions).slice(Index ? Ends[Index - 1] : 0, End);
    I.Control = decodeControl(K.Code.data() + I.Offset);
    parseInstruction(I);
  }
  Linker(K, Owned->Names).run();
  K.Storage = std::move(Owned);
}

Error gestell::parseSass(StringRef Listing, ArrayRef<Kernel *> Kernels) {
  Expected<SassListing> Read = SassListing::read(Listing, Kernels);
  if (!Read)
    return Read.takeError();
  for (Kernel *K : Kernels)
    Read->fill(*K);
  return Error::success();
}

void gestell::printSass(const Kernel &K, raw_ostream &OS) {
  OS << K.Name << ":\n";
  for (const Instruction &I : K.Instructions) {
    const Subroutine *Routine = K.routineOf(I);
    if (Routine && Routine->Begin == I.index())
      OS << Routine->Symbol << ":\n";
    OS << llvm::formatv("  /*{0:x-4}*/  {1} ;\n", I.Offset, I.Text);
  }
}
