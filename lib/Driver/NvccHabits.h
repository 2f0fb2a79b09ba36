// What code that was written for nvcc relies on, supplied to clang.

#ifndef GESTELL_LIB_DRIVER_NVCCHABITS_H
#define GESTELL_LIB_DRIVER_NVCCHABITS_H

#include "Unit.h"

namespace gestell::driver {

class NvccHabits {
public:
  /// Starts with what cannot wait for an error: without nvcc's version, code
  /// silently leaves kernels out.
  explicit NvccHabits(Unit &U);

  Words flags() const;
  /// For clang to see in place of the source.
  ArrayRef<SourceEdit> edits() const { return Edits; }
  /// Supplies what cures clang's \p Errors. False if nothing new would.
  bool cure(StringRef Errors);
  /// Whether \p Errors are those of a clash with what was supplied.
  static bool clashes(StringRef Errors);
  /// After the compile: drops what it did not use, and remarks on the rest.
  void settle();

private:
  void supplied(StringRef What);
  bool cureMissingHeader(StringRef Errors);
  bool cureStrictness(StringRef Errors);
  bool cureSharedObjects(StringRef Errors);
  bool cureSplitChevrons(StringRef Errors);
  bool withdrawVersion(StringRef Errors);
  bool mentionsVersion(StringRef File) const;
  std::vector<SourceLine> placesOf(StringRef Errors, StringRef Message) const;
  bool addEdits(std::vector<SourceEdit> More, StringRef Remark);

  Unit &U;
  Words Version, Cures;
  std::string Cccl;
  std::vector<SourceEdit> Edits;
  std::vector<std::string> Remarks;
};

} // namespace gestell::driver

#endif
