// The words in which every view describes the parts of a report.

#ifndef GESTELL_LIB_VIEWS_PHRASES_H
#define GESTELL_LIB_VIEWS_PHRASES_H

#include "gestell/Report/Report.h"
#include "llvm/ADT/StringMap.h"

namespace gestell {

/// "gemm.cu:41".
std::string placeText(const SourceLine &Place);
/// "line 41" in the file \p Home, and "gemm.cu:41" in any other.
std::string placeText(const SourceLine &Place, StringRef Home);
/// "lines 44, 47 and util.h:3".
std::string placesText(ArrayRef<SourceLine> Places, StringRef Home);

/// "LLVM pass licm", "the source", "ptxas".
std::string culpritText(const Origin &Cause);
/// The reason, a clause at a time. The first ends with the stage and the
/// confidence: "licm moved it [llvm, confirmed];".
SmallVector<std::string> causeClauses(const Origin &Cause);
/// The same as one sentence.
std::string causeText(const Origin &Cause);

/// "without licm: spills 84 → 0 bytes".
std::string experimentText(const Experiment &E);
/// Whether \p F has the cause of a finding before it in \p K, and is shown as a
/// part of that one.
bool isPartOfAnother(const Finding &F, const KernelReport &K);
/// The fix, what it did, and whether it was checked.
std::string fixText(const Fix &Remedy);

/// Whether nvcc's compile has a finding too.
StringRef nvccText(bool InNvcc);

/// "memory traffic", "the fma pipe".
std::string limitText(const ScheduleReport &S);
/// The same for a resource of the estimate: "device memory".
std::string resourceText(StringRef Resource);
/// "760 µs", "1.2 ms".
std::string microsecondsText(double Microseconds);
/// "16 sectors where 4 would do". Empty if the cost is not known.
std::string accessText(const AccessReport &A);

/// "50%", or "?" if it is not known.
std::string occupancyText(const KernelReport &K);
/// "line 41", or "offset 0x1a0" for a loop with no line.
std::string loopPlaceText(const LoopReport &L, const KernelReport &K);

/// The number, or "?" if it is not known.
std::string figureText(std::optional<unsigned> Value);

/// The shortest names that tell some kernels apart.
class KernelLabels {
public:
  explicit KernelLabels(ArrayRef<const KernelReport *> Kernels);
  explicit KernelLabels(const Report &R);

  /// \p K must be one of the kernels.
  const std::string &operator[](const KernelReport &K) const {
    return Labels.at(K.Name);
  }

private:
  llvm::StringMap<std::string> Labels;
};

} // namespace gestell

#endif
