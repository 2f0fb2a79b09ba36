// One SASS instruction: its operands, its control bits and where it came from.

#ifndef GESTELL_BINARY_INSTRUCTION_H
#define GESTELL_BINARY_INSTRUCTION_H

#include "gestell/LLVM.h"
#include <memory>

namespace gestell {

/// Every instruction from sm_70 on has this many bytes.
constexpr unsigned InstructionBytes = 16;

/// The text of an instruction that nvdisasm cannot decode.
constexpr llvm::StringLiteral UndecodedText = "???";

/// R, UR, P and UP.
enum class RegFile : uint8_t {
  None,
  General,
  Uniform,
  Predicate,
  UniformPredicate
};

/// One 32-bit register or one predicate.
struct Reg {
  /// The number of RZ, URZ, PT and UPT.
  static constexpr uint8_t Fixed = 255;
  /// Above every id().
  static constexpr unsigned IdLimit = 5 * 256;

  RegFile File = RegFile::None;
  uint8_t Number = 0;

  explicit operator bool() const { return File != RegFile::None; }
  /// RZ, URZ, PT or UPT.
  bool isFixed() const { return File != RegFile::None && Number == Fixed; }
  /// A register that holds a value.
  bool isVariable() const { return File != RegFile::None && Number != Fixed; }
  bool isGeneral() const { return File == RegFile::General; }
  bool isPredicate() const { return File >= RegFile::Predicate; }
  bool isUniform() const {
    return File == RegFile::Uniform || File == RegFile::UniformPredicate;
  }
  /// The register \p Step further on; RZ stays RZ.
  Reg next(unsigned Step = 1) const {
    return {File, isVariable() ? static_cast<uint8_t>(Number + Step) : Number};
  }
  unsigned id() const { return static_cast<unsigned>(File) * 256 + Number; }
  static Reg fromId(unsigned Id) {
    return {static_cast<RegFile>(Id / 256), static_cast<uint8_t>(Id % 256)};
  }
  std::string name() const;
  bool operator==(Reg Other) const { return id() == Other.id(); }
  bool operator!=(Reg Other) const { return id() != Other.id(); }
};

enum class OperandKind : uint8_t {
  Register, ///< Base, of any file; Width registers from it.
  Integer,  ///< Value, as printed: -0x1 is -1, and 0xffffffff is positive.
  Float,    ///< Real.
  Constant, ///< c[Bank][Base + Value]; cx[Descriptor][...] has no Bank.
  Address,  ///< desc[Descriptor][Base * Scale + Index + Value].
  Special,  ///< SR_TID.X and the like, by Text.
  Other,    ///< B0, SB0, PR, 2D, gsb0 and the like, by Text.
};

struct Operand {
  StringRef Text; ///< As printed.
  /// The register's modifiers with no `.reuse`: "H0_H0", "B1", "ROW".
  StringRef Suffix;
  int64_t Value = 0;
  double Real = 0;
  OperandKind Kind = OperandKind::Other;
  Reg Base;
  Reg Index;      ///< The uniform register that an address adds.
  Reg Descriptor; ///< The first of its uniform registers.
  /// The registers that Base spans; for a constant, the words that it reads.
  uint8_t Width = 1;
  uint8_t IndexWidth = 1;
  uint8_t Scale = 1; ///< 4 in [R0.X4].
  uint8_t Bank = 0;
  bool Negated = false;  ///< -x
  bool Absolute = false; ///< |x|
  bool Inverted = false; ///< ~x, or !p
  bool IsDef = false;

  bool isRegister() const { return Kind == OperandKind::Register; }
  bool isPredicate() const { return isRegister() && Base.isPredicate(); }
  bool isImmediate() const {
    return Kind == OperandKind::Integer || Kind == OperandKind::Float;
  }
  bool isConstant() const { return Kind == OperandKind::Constant; }
  bool isAddress() const { return Kind == OperandKind::Address; }
  /// RZ, URZ or a literal zero.
  bool isZero() const;
};

/// The scheduling fields of the instruction word.
struct ControlBits {
  static constexpr uint8_t NoBarrier = 7;

  uint8_t Stall = 0; ///< Cycles before the warp's next instruction can issue.
  bool Yield = false;
  uint8_t WriteBarrier = NoBarrier;
  uint8_t ReadBarrier = NoBarrier;
  uint8_t WaitMask = 0;
  uint8_t Reuse = 0;
};

enum class Space : uint8_t {
  None,
  Global,
  Shared,
  Local,
  Generic,
  Constant,
  Texture,
  Tensor
};
/// "global", "shared" and so on.
StringRef spaceName(Space S);

/// The unit that executes an instruction.
enum class Pipe : uint8_t {
  None,
  Alu,
  Fma,
  Half,
  Fp64,
  Xu, ///< Transcendentals, conversions and bit counts.
  Tensor,
  Lsu,
  Texture,
  Uniform,
  Control
};
/// "alu", "fma" and so on.
StringRef pipeName(Pipe P);

/// What an opcode is for.
enum class Category : uint8_t {
  Unknown,
  Integer,
  Float,  ///< Single precision.
  Half,   ///< Half precision and bfloat16.
  Double, ///< Double precision; conversions are Convert.
  Convert,
  Move,
  Predicate, ///< Logic on predicates alone.
  Load,
  Store,
  Atomic,    ///< With reductions.
  AsyncCopy, ///< LDGSTS and the bulk copies of TMA.
  Texture,
  Tensor,  ///< A matrix multiplication.
  Warp,    ///< An exchange between lanes: SHFL, VOTE, REDUX, MATCH.
  Barrier, ///< Threads wait for one another: BAR, cluster and mbarrier waits.
  Fence,   ///< An ordering, a wait for the thread's own work, a cache hint.
  Branch,
  Call,
  Return,
  Exit,
  Trap,
  Convergence, ///< BSSY, BSYNC, BREAK, WARPSYNC, YIELD.
  Nop,
  Misc,
};

/// A place in the source, and the function that holds it.
struct Frame {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
  std::string Function;
  bool InToolchain = false; ///< In a header of CUDA or of the compiler.
};
/// Innermost first. Instructions of one place share one list.
using FrameList = std::shared_ptr<const std::vector<Frame>>;

struct OpcodeInfo;

/// Its StringRefs live as long as its kernel or a copy of that.
struct Instruction {
  uint32_t Offset = 0; ///< In the kernel's code: its index times 16.
  StringRef Text;      ///< "@P0 LDG.E.64 R2, desc[UR4][R2.64]".
  StringRef Mnemonic;  ///< "LDG.E.64".
  StringRef Opcode;    ///< "LDG".
  const OpcodeInfo *Info = nullptr; ///< Null for an unknown opcode.
  /// Its predicate; none if it always runs.
  Reg Guard;
  bool GuardInverted = false;
  /// As printed, so results come first. A branch's target is an Integer.
  SmallVector<Operand, 4> Operands;
  /// Each register that it writes and reads, once: R2 and R3 for R2.64. Uses
  /// has the guard. Neither has RZ or PT, nor what a callee touches.
  SmallVector<Reg, 4> Defs;
  SmallVector<Reg, 8> Uses;
  ControlBits Control;
  /// Where a branch, a BSSY or a call inside the kernel's own code goes, as
  /// indices of instructions. Only an indirect branch has several.
  SmallVector<unsigned, 1> Targets;
  /// The function that a call enters, if it is known.
  StringRef Callee;
  /// The subroutine that holds it, or NoIndex in the kernel's own body.
  unsigned Routine = NoIndex;
  unsigned PtxLine = 0; ///< From 1; 0 if not known.
  bool IsSpill = false; ///< A spill store or reload.
  /// The branch to itself and the NOPs that end the code.
  bool IsPadding = false;
  /// Inlined from the maths library, and from which of its functions.
  bool IsLibrary = false;
  std::string LibraryFunction;
  FrameList Frames;

  unsigned index() const { return Offset / InstructionBytes; }
  bool is(StringRef Name) const { return Opcode == Name; }
  bool isAny(ArrayRef<StringRef> Names) const {
    return llvm::is_contained(Names, Opcode);
  }
  /// Whether it has a modifier: has("WIDE").
  bool has(StringRef Modifier) const;
  SmallVector<StringRef, 4> modifiers() const;

  bool isUnknown() const { return !Info; }
  Category category() const;
  Pipe pipe() const;
  /// The space of its memory operand; for an asynchronous copy, Global.
  Space space() const;
  /// The bytes that each lane moves (16 for a row of LDSM); 0 if none.
  unsigned accessBytes() const;
  /// The multiply-adds that a matrix instruction does for one warp; 0 if its
  /// shape is not in its name.
  uint64_t matrixProducts() const;
  /// A load from any space, constant memory too.
  bool isLoad() const { return category() == Category::Load; }
  bool isStore() const { return category() == Category::Store; }
  bool isAtomic() const { return category() == Category::Atomic; }
  bool isAsyncCopy() const { return category() == Category::AsyncCopy; }
  bool isTensor() const { return category() == Category::Tensor; }
  bool isBarrier() const { return category() == Category::Barrier; }
  /// With a CALL that ptxas uses as a jump.
  bool isBranch() const { return category() == Category::Branch; }
  bool isCall() const { return category() == Category::Call; }
  bool isReturn() const { return category() == Category::Return; }
  bool isExit() const { return category() == Category::Exit; }
  /// A trap, or a call of the assert handler: the thread does not go on.
  bool isFailure() const {
    return category() == Category::Trap || Callee == "__assertfail";
  }
  /// A load, store, atomic or copy outside constant memory.
  bool accessesMemory() const;
  /// A blank one if there are too few: nothing holds an opcode to a count.
  const Operand &operand(size_t Position) const;
  const Operand &lastOperand() const { return operand(Operands.size() - 1); }
  /// What a move copies (MOV, IMAD.MOV, HFMA2 of a literal); null otherwise.
  const Operand *movedOperand() const;
  /// The 32 bits that a move of a literal or of RZ writes.
  std::optional<uint32_t> movedLiteral() const;
  bool isMove() const { return movedOperand() != nullptr; }
  bool isPredicated() const { return Guard.isVariable(); }
  /// Guarded by @!PT.
  bool neverRuns() const { return Guard.isFixed() && GuardInverted; }
  /// A branch, exit or return that some condition can keep from being taken.
  bool isConditional() const;

  ArrayRef<Operand> results() const;
  ArrayRef<Operand> sources() const;
  /// Its memory operand, or null. LDGSTS has two: this is the global one.
  const Operand *address() const;
  /// The registers that a load fills or that a store or atomic sends, or null.
  const Operand *data() const;

  ArrayRef<Frame> frames() const {
    return Frames ? ArrayRef<Frame>(*Frames) : ArrayRef<Frame>();
  }
  /// The innermost frame outside the toolchain's headers, or null.
  const Frame *source() const;
};

} // namespace gestell

#endif
