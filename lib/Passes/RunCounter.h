// Numbers the runs of each pass of the optimiser on each function.

#ifndef GESTELL_LIB_PASSES_RUNCOUNTER_H
#define GESTELL_LIB_PASSES_RUNCOUNTER_H

#include "gestell/Provenance/Ledger.h"

namespace gestell {

/// A loop pass runs once for each loop, and all those runs share a number: that
/// of its place in the pipeline. Functions go by their names, since a new one
/// may get the address of one that was deleted; a module pass has none.
class RunCounter {
public:
  /// The number that the next run of \p Pass will have. \p Loop is null but for
  /// a loop pass.
  unsigned next(StringId Pass, StringId Function, const void *Loop) const {
    return 1 + Done.lookup({Pass, Function}) +
           (Loop && Loop == CurrentLoop ? OnLoop.lookup(Pass) : 0);
  }

  unsigned count(StringId Pass, StringId Function, const void *Loop) {
    if (!Loop)
      return ++Done[{Pass, Function}];
    if (std::exchange(CurrentLoop, Loop) != Loop)
      OnLoop.clear();
    unsigned &Most = OnAnyLoop[Pass];
    Most = std::max(Most, ++OnLoop[Pass]);
    return Done.lookup({Pass, Function}) + OnLoop[Pass];
  }

  /// One list of loop passes has been through all loops of \p Function.
  void leaveLoops(StringId Function) {
    for (auto [Pass, Runs] : OnAnyLoop)
      Done[{Pass, Function}] += Runs;
    OnAnyLoop.clear();
    CurrentLoop = nullptr;
  }

private:
  DenseMap<std::pair<StringId, StringId>, unsigned> Done;
  const void *CurrentLoop = nullptr;
  DenseMap<StringId, unsigned> OnLoop, OnAnyLoop;
};

} // namespace gestell

#endif
