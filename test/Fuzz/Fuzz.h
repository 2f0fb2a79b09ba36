// What every fuzz target shares. A target defines fuzz(), and is linked with
// either libFuzzer or Replay.cpp.

#ifndef GESTELL_TEST_FUZZ_FUZZ_H
#define GESTELL_TEST_FUZZ_FUZZ_H

#include "gestell/LLVM.h"
#include "llvm/Support/ErrorHandling.h"

namespace gestell {

/// Reads \p Input, and uses what it read as the product would. Returns whether
/// the parser accepted it.
bool fuzz(StringRef Input);

/// Ends the run if a property does not hold.
inline void require(bool Holds, const char *Property) {
  if (!Holds)
    llvm::reportFatalInternalError(Twine("this does not hold: ") + Property);
}

/// Whether a parser accepted its input. A refusal must say why.
inline bool accepted(Error Failure) {
  if (!Failure)
    return true;
  require(!llvm::toString(std::move(Failure)).empty(), "an error has a text");
  return false;
}

} // namespace gestell

#endif
