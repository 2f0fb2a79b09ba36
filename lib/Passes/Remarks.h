// Records what the inliner and the unrollers decide, from their own remarks.

#ifndef GESTELL_LIB_PASSES_REMARKS_H
#define GESTELL_LIB_PASSES_REMARKS_H

#include "Recorder.h"

namespace gestell {

class RemarkHandler;

/// Takes the remarks of one run of a pass, for as long as it lives. The host's
/// diagnostic handler still gets all that it asked for.
class RemarkListener {
public:
  RemarkListener(Recorder &R, StringRef Class);
  ~RemarkListener();
  RemarkListener(const RemarkListener &) = delete;
  RemarkListener &operator=(const RemarkListener &) = delete;

  /// Whether the pass of this class needs a listener.
  static bool attends(StringRef Class);

  /// Adds the decisions to the ledger. The pass's changes must have been
  /// recorded, since it may decide on a call that it has just made.
  void record();

private:
  Recorder &R;
  RemarkHandler *Handler; ///< The context owns it.
};

} // namespace gestell

#endif
