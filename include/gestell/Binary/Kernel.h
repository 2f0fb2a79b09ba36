// One kernel as the GPU runs it: its code and the resources that it declares.

#ifndef GESTELL_BINARY_KERNEL_H
#define GESTELL_BINARY_KERNEL_H

#include "gestell/Binary/Arch.h"
#include "gestell/Binary/Instruction.h"
#include <array>
#include <map>

namespace gestell {

using Dim3 = std::array<unsigned, 3>;

struct Parameter {
  unsigned Offset = 0; ///< In constant bank 0.
  unsigned Size = 0;
};

/// A function that lies inside a kernel's code, after its body.
struct Subroutine {
  std::string Symbol; ///< "$__internal_0_$__cuda_sm20_div_s64", "$k$_Z1fi".
  std::string Name;   ///< "__cuda_sm20_div_s64", "_Z1fi".
  unsigned Begin = 0; ///< Indices of instructions.
  unsigned End = 0;
  bool IsInternal = false; ///< Written by ptxas, with no PTX of its own.
};

/// What a cubin says of places in a kernel's code, by offset. Parsing the SASS
/// moves it onto the instructions.
struct CodeNotes {
  /// Each holds from its offset up to the next.
  std::map<uint32_t, unsigned> PtxLines;
  std::map<uint32_t, FrameList> Frames;
  std::vector<uint32_t> Spills;
  std::map<uint32_t, std::vector<uint32_t>> BranchTargets;
  /// The symbol that the linker writes into an instruction.
  std::map<uint32_t, std::string> Relocations;
  /// For relocatable code, its bytes with made-up addresses for the variables.
  /// These are disassembled in its place.
  std::string Linked;
  /// The symbol whose address is at each offset of constant bank 4.
  /// The kernels of a cubin share it.
  std::shared_ptr<const std::map<uint32_t, std::string>> AddressTable;
};

struct Kernel {
  std::string Name; ///< Mangled.
  Arch Target;
  std::string Code; ///< The bytes of its .text section.

  std::optional<unsigned> Registers;
  /// The cap that -maxrregcount or .maxnreg set; 255 if none did.
  std::optional<unsigned> MaxRegisters;
  /// The stack frame, with those of its callees.
  std::optional<unsigned> StackBytes;
  /// ptxas's "spill stores". Known if the cubin marks spills or has no stack;
  /// whoever ran ptxas may overwrite it.
  std::optional<unsigned> SpillBytes;
  /// Whether IsSpill can be trusted: ptxas marks spills from 12.6 on.
  bool MarksSpills = false;
  /// Static shared memory, without the system's reserve.
  unsigned SharedBytes = 0;
  unsigned Barriers = 0;
  std::optional<Dim3> RequiredThreads;
  std::optional<Dim3> MaxThreads;
  std::vector<Parameter> Parameters;
  /// Constant bank 2, where ptxas keeps literals that fit in no instruction.
  std::string Literals;
  bool IsDebug = false; ///< Built with -G.
  /// It is a device function of relocatable code, and is never launched.
  bool IsCallee = false;
  /// The device functions that its cubin defines, each in a section of its own.
  std::shared_ptr<const std::vector<std::string>> Neighbours;
  /// What ptxas said of this kernel, a line each, if whoever ran it kept that.
  std::vector<std::string> PtxasMessages;

  std::vector<Subroutine> Subroutines;
  CodeNotes Notes;
  /// Empty until parseSass fills it.
  std::vector<Instruction> Instructions;
  /// Owns the text that the instructions refer to.
  std::shared_ptr<const void> Storage;

  /// The SHA-256 of Code, in lower-case hex.
  std::string codeSha256() const;
  /// The parameter that covers an offset of constant bank 0, or NoIndex.
  unsigned parameterAt(int64_t Offset) const;
  /// Where blockDim.x is in constant bank 0; y, z and gridDim follow it.
  unsigned blockDimOffset() const { return Target.Number >= 100 ? 0x360 : 0; }
  /// The subroutine that holds \p I, or null.
  const Subroutine *routineOf(const Instruction &I) const {
    return I.Routine == NoIndex ? nullptr : &Subroutines[I.Routine];
  }
  /// The index of the subroutine that \p I calls, or NoIndex.
  unsigned routineCalledBy(const Instruction &I) const {
    return I.isCall() && !I.Targets.empty()
               ? Instructions[I.Targets.front()].Routine
               : NoIndex;
  }
  /// One line on why no check may run (an unknown opcode or architecture), or
  /// nothing.
  std::string whyNotAnalysable() const;
};

} // namespace gestell

#endif
