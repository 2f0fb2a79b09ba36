// Says whether two pieces of PTX still show a regression.

#ifndef GESTELL_LIB_BISECT_PAIRORACLE_H
#define GESTELL_LIB_BISECT_PAIRORACLE_H

#include "Recompiler.h"

namespace gestell::bisect {

/// What a reduced kernel keeps of its launch.
struct ReducedLaunch {
  /// \p Name is what the reduced kernel is called.
  ReducedLaunch(const KernelReport &K, StringRef Name);

  /// The text of a launch file, if all of the launch is known.
  std::string File;
  /// Otherwise, what is known of it.
  DriverOptions Known;

  /// The same as options of gestell-diff. \p Path is where the file is.
  Flags arguments(StringRef Path) const;
};

class PairOracle {
public:
  /// \p What is the kind of regression. \p Launch has the options for that.
  PairOracle(std::string What, const DriverOptions &Launch);

  /// Adds OLD, and then NEW.
  void addSide(const Recompiler &Side, const KernelReport &K,
               ArrayRef<std::string> PtxasFlags);
  /// Null unless the regression shows. It lives until the next call.
  const KernelDiff *examine(StringRef OldPtx, StringRef NewPtx);
  /// The flags of one side's ptxas, less its target.
  const Flags &ptxasFlags(bool OfNew) const {
    return Sides[OfNew].Options.PtxasFlags;
  }

private:
  struct Side {
    DriverOptions Options;
    std::unique_ptr<Toolchain> Tools;
  };

  std::string What;
  DriverOptions Launch;
  std::vector<Side> Sides;
  std::optional<Rerun> Last;
};

} // namespace gestell::bisect

#endif
