// Notices when the machine, and not the input, has decided what a tool gave.
// Much work goes on after a tool has failed, with a lesser result. So the
// mishaps are counted where they happen, and looked at where a result is kept.

#ifndef GESTELL_TOOLCHAIN_MISHAPS_H
#define GESTELL_TOOLCHAIN_MISHAPS_H

#include "gestell/Toolchain/Process.h"

namespace gestell {

/// What has happened on any thread since this was made.
class Mishaps {
public:
  Mishaps();

  /// Whether a tool was killed or ran out of time, or the disk of the temporary
  /// files was nearly full. What was computed meanwhile may not repeat.
  bool any() const;
  /// \p Own; if that disk was full, behind an error that names it.
  Error orFullDisk(Error Own = Error::success()) const;

  /// To be called while the temporary files of the tool are still there.
  static void noteEnding(const ProcessResult &Ran);
  /// A temporary file could not be written, for the reason \p Why.
  static void noteFailedWrite(std::error_code Why);

private:
  unsigned AllBefore, FullBefore;
};

} // namespace gestell

#endif
