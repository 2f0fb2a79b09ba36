// The names of a report's enumerations.

#include "gestell/Report/Kernel.h"

namespace gestell {

ArrayRef<StringRef> spellings(Kind) {
  static constexpr StringRef Names[] = {
#define KIND(Id, Name, Meaning) Name,
#include "gestell/Report/Kinds.def"
  };
  return Names;
}

StringRef meaning(Kind K) {
  static constexpr StringRef Meanings[] = {
#define KIND(Id, Name, Meaning) Meaning,
#include "gestell/Report/Kinds.def"
  };
  return Meanings[static_cast<size_t>(K)];
}

ArrayRef<StringRef> spellings(Severity) {
  static constexpr StringRef Names[] = {"note", "warning"};
  return Names;
}

ArrayRef<StringRef> spellings(Stage) {
  static constexpr StringRef Names[] = {"unknown", "source", "mlir", "llvm",
                                        "ptxas"};
  return Names;
}

ArrayRef<StringRef> spellings(Confidence) {
  static constexpr StringRef Names[] = {"inferred", "traced", "confirmed"};
  return Names;
}

ArrayRef<StringRef> spellings(Outcome) {
  static constexpr StringRef Names[] = {"ran", "unchanged", "broke-kernel",
                                        "failed", "timed-out"};
  return Names;
}

ArrayRef<StringRef> spellings(Role) {
  static constexpr StringRef Names[] = {"other",    "nothing", "move",
                                        "integer",  "maths",   "memory",
                                        "exchange", "call",    "control"};
  return Names;
}

} // namespace gestell
