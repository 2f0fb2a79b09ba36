// One of the two compiles that a diff compares, and the options that it gets.

#ifndef GESTELL_TOOLS_DIFF_SIDE_H
#define GESTELL_TOOLS_DIFF_SIDE_H

#include "gestell/Bisect/Bisect.h"
#include "gestell/Driver/Flags.h"

namespace gestell {

struct Side : CompileSetUp {
  /// Parses \p Shared, the whole command line, and then \p Own, the values of
  /// --old or --new. This resets every option of the program.
  Error configure(DriverFlags &Flags, ArrayRef<const char *> Shared,
                  ArrayRef<std::string> Own);

  /// CUDA source names no target, so it can take the other side's.
  bool followsOther() const { return StringRef(Input).ends_with(".cu"); }
  /// Takes the targets and the launch of \p Other, where no option gives them.
  void follow(const Report &Other);

  Expected<Report> run() const;
};

} // namespace gestell

#endif
