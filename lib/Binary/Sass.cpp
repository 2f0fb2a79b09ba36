// Splits a raw disassembly among its kernels, and joins each instruction to
// what the cubin says of it.

#include "gestell/Binary/Sass.h"
#include "SassSyntax.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include <deque>

using namespace gestell;

std::string gestell::joinCode(ArrayRef<Kernel *> Kernels) {
  std::string Joined;
  for (const Kernel *K : Kernels)
    Joined += K->Code;
  return Joined;
}

/// Takes the next line of the form "/*0010*/  TEXT ;" off \p Listing.
static bool takeInstruction(StringRef &Listing, uint64_t &Address,
                            StringRef &Text) {
  while (!Listing.empty()) {
    std::tie(Text, Listing) = Listing.split('\n');
    Text = Text.ltrim();
    if (Text.consume_front("/*") && !Text.consumeInteger(16, Address) &&
        Text.consume_front("*/")) {
      Text = Text.split(';').first.trim();
      return true;
    }
  }
  return false;
}

static ControlBits decodeControl(const char *Word) {
  // Bits 105 to 125 of the instruction.
  uint64_t Bits = llvm::support::endian::read64le(Word + 8) >> 41;
  ControlBits Control;
  Control.Stall = Bits & 15;
  Control.Yield = !(Bits >> 4 & 1);
  Control.WriteBarrier = Bits >> 5 & 7;
  Control.ReadBarrier = Bits >> 8 & 7;
  Control.WaitMask = Bits >> 11 & 63;
  Control.Reuse = Bits >> 17 & 15;
  return Control;
}

static bool hasCodeAddress(StringRef Text) {
  if (Text.starts_with("@"))
    Text = Text.split(' ').second.ltrim();
  StringRef Opcode = Text.take_while(llvm::isAlpha);
  return llvm::is_contained({"BRA", "BSSY", "RET", "LEPC", "ULEPC"}, Opcode) ||
         Text.starts_with("CALL.REL") ||
         Text.starts_with("WARPSYNC.COLLECTIVE");
}

/// Appends an instruction's text as it would be printed if its kernel were
/// alone in the listing, so that what else was in the batch never shows.
static void appendText(StringRef Text, uint64_t Base, std::string &Out) {
  auto [Head, Last] = Text.rsplit(' ');
  uint64_t Address = 0;
  if (Base && hasCodeAddress(Text) && Last.consume_front("0x") &&
      !Last.getAsInteger(16, Address) && Address >= Base) {
    Out += Head;
    Out += " 0x" + llvm::utohexstr(Address - Base, /*LowerCase=*/true);
  } else {
    Out += Text;
  }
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
    // ptxas counts a subroutine's spills apart from the kernel's.
    if (I.isStore() && I.Routine == NoIndex)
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

static Error parseKernel(StringRef &Listing, uint64_t Base, Kernel &K) {
  size_t Count = K.Code.size() / InstructionBytes;
  auto Owned = std::make_shared<KernelText>();
  std::vector<size_t> Ends;
  for (size_t Index = 0; Index != Count; ++Index) {
    uint64_t Address = 0;
    StringRef Text;
    if (!takeInstruction(Listing, Address, Text) ||
        Address != Base + Index * InstructionBytes)
      return failure("nvdisasm printed no instruction at {0:x} of {1}; the "
                     "code may be damaged, or need a newer nvdisasm",
                     Index * InstructionBytes, K.Name);
    appendText(Text, Base, Owned->Instructions);
    Ends.push_back(Owned->Instructions.size());
  }

  K.Instructions.assign(Count, Instruction());
  for (auto [Index, I] : llvm::enumerate(K.Instructions)) {
    I.Offset = Index * InstructionBytes;
    I.Text = StringRef(Owned->Instructions)
                 .slice(Index ? Ends[Index - 1] : 0, Ends[Index]);
    I.Control = decodeControl(K.Code.data() + I.Offset);
    parseInstruction(I);
  }
  Linker(K, Owned->Names).run();
  K.Storage = std::move(Owned);
  return Error::success();
}

Error gestell::parseSass(StringRef Listing, ArrayRef<Kernel *> Kernels) {
  uint64_t Base = 0;
  for (Kernel *K : Kernels) {
    if (Error Failure = parseKernel(Listing, Base, *K))
      return Failure;
    Base += K->Code.size();
  }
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
