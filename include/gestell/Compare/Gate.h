// The --fail-on option: which warnings make a run fail.

#ifndef GESTELL_COMPARE_GATE_H
#define GESTELL_COMPARE_GATE_H

#include "gestell/Report/Names.h"
#include "gestell/Report/Report.h"

namespace gestell {

class Gate {
public:
  /// Reads "warning", or a list of kinds with commas between them.
  static Expected<Gate> parse(StringRef Text);

  /// Why \p R does not pass, as a phrase; nothing if it does.
  std::optional<std::string> check(const Report &R) const;

private:
  bool AnyKind = false;
  SmallVector<Kind> Kinds;
};

} // namespace gestell

#endif
