// Carries identities through instruction selection, and watches the machine
// passes that follow it.

#ifndef GESTELL_LIB_PASSES_MACHINERECORDER_H
#define GESTELL_LIB_PASSES_MACHINERECORDER_H

#include "Recorder.h"
#include "llvm/CodeGen/MachineFunction.h"
#include <array>

namespace gestell {

/// Follows one function at a time, as the code generator does.
class MachineRecorder {
public:
  explicit MachineRecorder(Recorder &IR) : IR(IR) {}

  /// Selection copies an instruction's location to its machine instructions,
  /// so a distinct location of equal content is a tag that changes no code.
  void tag(llvm::Function &F);
  /// Reads the tags and puts the real locations back.
  void afterSelection(llvm::MachineFunction &MF, StringRef Pass);
  void afterPass(llvm::MachineFunction &MF, StringRef Pass, unsigned Run);

  NodeId node(const llvm::MachineInstr &MI) const;

private:
  struct Tracked {
    NodeId Node = 0;
    unsigned Opcode = 0;
    unsigned Round = 0;
    const llvm::MachineBasicBlock *Block = nullptr;
    const llvm::DILocation *Location = nullptr;
    std::array<llvm::Register, 3> Reads;
  };
  struct NewInstruction {
    llvm::MachineInstr *MI;
    NodeId Source = 0;
    Verb What = Verb::Create;
  };
  struct Tag {
    const llvm::Instruction *Of = nullptr;
    const llvm::DILocation *Original = nullptr;
  };

  unsigned indexOf(const llvm::MachineInstr &MI) const;
  void noteLayout(const llvm::MachineFunction &MF);
  void recognizeBranches(std::vector<NewInstruction> &New);
  void findCopies(llvm::MutableArrayRef<NewInstruction> New);
  NodeId neighbour(const llvm::MachineInstr &MI) const;
  void addNodes(llvm::MachineFunction &MF,
                llvm::MutableArrayRef<NewInstruction> New);
  void addNode(const NewInstruction &N, StringId Function);
  void record(const llvm::MachineInstr &MI, Verb What, Detail How,
              const llvm::DILocation *Loop, NodeId From);
  void recordMoves(llvm::MachineFunction &MF,
                   ArrayRef<const llvm::MachineInstr *> Moved);
  void recordReplacement(const llvm::MachineRegisterInfo &Registers,
                         llvm::Register Old, llvm::Register New);

  Recorder &IR;
  DenseMap<const llvm::DILocation *, Tag> Tags;
  llvm::DISubprogram *SpareScope = nullptr;
  unsigned Round = 0;
  /// A digest of the function's opcodes in their order, after the last pass.
  uint64_t Layout = 0;
  /// Indexed by an instruction's debug number, which LLVM neither copies nor
  /// reuses. Entry 0 is unused.
  std::vector<Tracked> Known;
  /// The first instruction that defined each virtual register.
  DenseMap<llvm::Register, unsigned> Definers;
};

} // namespace gestell

#endif
