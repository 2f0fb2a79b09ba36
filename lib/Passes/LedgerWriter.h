// Writes LLVM's objects into a ledger: locations, shapes and steps, each once.

#ifndef GESTELL_LIB_PASSES_LEDGERWRITER_H
#define GESTELL_LIB_PASSES_LEDGERWRITER_H

#include "gestell/Provenance/Ledger.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Instruction.h"

namespace gestell {

class LedgerWriter {
public:
  /// 0 for no location, or for line 0. Two locations may give equal places,
  /// which only Ledger::slice merges.
  PlaceId place(const llvm::DILocation *Location);
  /// A remark names no function, and no call that its code was inlined at.
  PlaceId place(const llvm::DiagnosticLocation &Location);
  /// The file and line of \p Location, whatever it was inlined into.
  uint64_t sourcePosition(const llvm::DILocation *Location);
  ShapeId shape(const Shape &S);
  ShapeId shape(const llvm::Instruction &I, Fusion Product);

  /// Names the pass at work. It becomes a step when it first has an event.
  void enter(StringRef Pass, Phase When, unsigned Run = 0) {
    CurrentPass = Pass;
    CurrentPhase = When;
    CurrentRun = Run;
    CurrentId = 0;
  }
  void noteRun(StringId Pass);
  StepId step();
  StringRef pass() const { return CurrentPass; }

  Ledger Log;

private:
  PlaceId frame(const llvm::DILocation &Location);
  StringId file(const llvm::DIFile *File);
  StringId name(const llvm::DISubprogram *Function);
  StringId typeName(llvm::Type *T);

  llvm::SmallString<32> CurrentPass;
  Phase CurrentPhase = Phase::Input;
  unsigned CurrentRun = 0;
  StepId CurrentId = 0;
  llvm::DenseSet<StringId> PassesNoted;
  DenseMap<const llvm::DILocation *, PlaceId> PlaceOf;
  DenseMap<std::tuple<StringId, uint32_t, uint32_t>, PlaceId> RemarkPlaces;
  DenseMap<std::tuple<uint64_t, uint64_t, uint32_t>, ShapeId> Shapes;
  DenseMap<const void *, StringId> Names;
};

/// How \p I stands to a product that it adds.
Fusion fusionOf(const llvm::Instruction &I);

/// The divisor of a division or a remainder; null for any other instruction.
const llvm::Value *divisorOf(const llvm::Instruction &I);

/// The pointer through which \p I reads or writes memory, if it has one.
const llvm::Value *accessedPointer(const llvm::Instruction &I);

} // namespace gestell

#endif
