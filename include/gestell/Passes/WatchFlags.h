// The command-line options of a watch, for the programs that offer them.

#ifndef GESTELL_PASSES_WATCHFLAGS_H
#define GESTELL_PASSES_WATCHFLAGS_H

#include "gestell/Passes/Watcher.h"
#include "llvm/Support/CommandLine.h"

namespace gestell {

struct WatchFlags {
  llvm::cl::OptionCategory Category{"Gestell options"};
  llvm::cl::list<std::string> Skip{
      "gestell-skip", llvm::cl::CommaSeparated, llvm::cl::value_desc("passes"),
      llvm::cl::desc("Leave out every run of these optional passes; PASS@N is "
                     "only the Nth run on each function"),
      llvm::cl::cat(Category)};
  llvm::cl::opt<std::string> SaveInput{
      "gestell-save-input", llvm::cl::value_desc("file"),
      llvm::cl::desc("Write the module that enters the first pass, as bitcode"),
      llvm::cl::cat(Category)};
  llvm::cl::opt<bool> Timeline{
      "gestell-timeline",
      llvm::cl::desc("Keep the text of each instruction after each step"),
      llvm::cl::cat(Category)};

  WatchOptions options() const {
    return {{Skip.begin(), Skip.end()}, SaveInput, Timeline};
  }
};

} // namespace gestell

#endif
