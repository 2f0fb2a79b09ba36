gestell_library(Passes USES Provenance OWN_PRECOMPILED_HEADER)
target_precompile_headers(GestellPasses PRIVATE
  <deque> <llvm/ADT/MapVector.h> <llvm/Analysis/LoopInfo.h>
  <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h> <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>
  <llvm/Support/FormatVariadic.h>)
