// The names of a report's enumerations.

#include "gestell/Report/Kernel.h"

namespace gestell {

ArrayRef<StringRef> spellings(Severity) {
  static constexpr StringRef Names[] = {"note", "warning"};
  return Names;
}

ArrayRef<StringRef> spellings(Stage) {
  static constexpr StringRef Names[] = {"unknown", "source", "mlir",
                                        "llvm",    "ptxas",  "frontend"};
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

ArrayRef<StringRef> spellings(Results) {
  static constexpr StringRef Names[] = {
      "unknown", "same", "rounded", "different", "varying", "faulted", "hung"};
  return Names;
}

ArrayRef<StringRef> spellings(Role) {
  static constexpr StringRef Names[] = {"other",    "nothing", "move",
                                        "integer",  "maths",   "memory",
                                        "exchange", "call",    "control"};
  return Names;
}

} // namespace gestell
