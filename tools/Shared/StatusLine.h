// Shows progress on the standard error.

#ifndef GESTELL_TOOLS_SHARED_STATUSLINE_H
#define GESTELL_TOOLS_SHARED_STATUSLINE_H

#include "gestell/Driver/Driver.h"

namespace gestell {

/// On a terminal, one line that each step overwrites. Elsewhere, a line for
/// each file of a build, and nothing for other runs.
class StatusLine {
public:
  /// Makes \p Options report to this object.
  void attach(DriverOptions &Options);
  void clear();

private:
  void show(StringRef Step);

  unsigned Width = 0;
  std::string Count;
  bool Shown = false;
};

} // namespace gestell

#endif
