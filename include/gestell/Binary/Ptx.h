// A PTX module, read as statements.

#ifndef GESTELL_BINARY_PTX_H
#define GESTELL_BINARY_PTX_H

#include "gestell/Binary/Kernel.h"

namespace gestell {

/// What a `.loc` says.
struct PtxLocation {
  unsigned File = 0; ///< A key of PtxModule::Files.
  unsigned Line = 0;
  unsigned Column = 0;
};

/// One instruction. Declarations and directives are not statements.
struct PtxStatement {
  StringRef Text;     ///< From its guard up to its semicolon.
  StringRef Mnemonic; ///< "ld.global.v4.f32".
  StringRef Opcode;   ///< "ld".
  /// Split at the outermost commas: "{%r1, %r2}", "[%rd3+8]".
  SmallVector<StringRef, 4> Operands;
  /// Indices into its function's Registers. Uses has the guard.
  SmallVector<unsigned, 2> Defs;
  SmallVector<unsigned, 4> Uses;
  unsigned Guard = NoIndex;
  bool GuardInverted = false;
  /// The statements that a branch goes to.
  SmallVector<unsigned, 1> Targets;
  bool HasLabel = false;
  StringRef Callee;
  unsigned FirstLine = 0; ///< From 1.
  unsigned LastLine = 0;
  unsigned Function = 0;
  PtxLocation Location;
  /// The ledger's id for it, if the PTX is annotated.
  std::optional<uint32_t> Node;

  bool is(StringRef Name) const { return Opcode == Name; }
  /// Whether a part follows the opcode: has("global"), which "shared::cta" is
  /// for "shared" too.
  bool has(StringRef Part) const;
  SmallVector<StringRef, 4> parts() const;
  /// The type that it names last, "f32"; empty if none.
  StringRef type() const;
  /// The space that it names; Generic for an access that names none, and None
  /// for parameters and all that is no access.
  Space space() const;
  /// The bytes that an ld, st, atom or red moves; 0 otherwise.
  unsigned accessBytes() const;
};

struct PtxRegister {
  StringRef Name;
  unsigned Bits = 0; ///< 1 for a predicate.
};

/// A variable of the local, shared, global or constant space.
struct PtxVariable {
  StringRef Name;
  Space Where = Space::None;
  uint64_t Bytes = 0;
  unsigned Align = 0;
};

/// A function with a body.
struct PtxFunction {
  StringRef Name;
  bool IsKernel = false;
  unsigned FirstLine = 0;
  unsigned LastLine = 0;
  unsigned Begin = 0; ///< Indices of the module's statements.
  unsigned End = 0;
  std::vector<PtxRegister> Registers;
  std::vector<PtxVariable> Parameters;
  std::vector<PtxVariable> Variables;
  std::optional<Dim3> RequiredThreads;
  std::optional<Dim3> MaxThreads;
  std::optional<unsigned> MinBlocks;
  std::optional<unsigned> MaxRegisters;
};

/// It owns its text, which copies share.
struct PtxModule {
  unsigned Version = 0; ///< 88 for `.version 8.8`.
  Arch Target;
  bool IsDebug = false; ///< `.target ..., debug`.
  std::map<unsigned, std::string> Files;
  std::vector<PtxFunction> Functions;
  std::map<StringRef, unsigned> FunctionsByName;
  std::vector<PtxStatement> Statements;
  std::vector<PtxVariable> Variables;
  std::shared_ptr<const std::string> Text;
  std::vector<StringRef> Lines; ///< Without their line ends.
  /// For each line, from 1: the first statement that does not end before it.
  std::vector<unsigned> StatementFrom;

  /// The text of a line, from 1; empty if there is none.
  StringRef line(unsigned Number) const {
    return Number - 1 < Lines.size() ? Lines[Number - 1] : StringRef();
  }
  const PtxFunction *function(StringRef Name) const;
  ArrayRef<PtxStatement> statements(const PtxFunction &F) const {
    return ArrayRef(Statements).slice(F.Begin, F.End - F.Begin);
  }
  unsigned indexOf(const PtxStatement &S) const {
    return &S - Statements.data();
  }
  /// The statements that touch a line. Inline PTX puts several on one.
  ArrayRef<PtxStatement> statementsAt(unsigned Line) const;
  /// The last of those, or null.
  const PtxStatement *statementAt(unsigned Line) const;
  /// The statement on \p I's PTX line that best explains it, or null.
  const PtxStatement *statementOf(const Instruction &I) const;
};

/// Whether \p Text starts as PTX does, comments aside.
bool isPtx(StringRef Text);

/// Fails only on text that is no PTX or that ends inside a function: ptxas is
/// the judge of the rest.
Expected<PtxModule> parsePtx(StringRef Text);

} // namespace gestell

#endif
