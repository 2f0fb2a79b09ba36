// Keeps the long lists of kernels on disk, so that the memory of a report does
// not grow with its instructions.

#ifndef GESTELL_REPORT_SHELF_H
#define GESTELL_REPORT_SHELF_H

#include "gestell/Report/Kernel.h"
#include <mutex>

namespace gestell {

/// The lists of a kernel that go on a shelf.
template <typename T>
constexpr bool IsShelvable =
    llvm::is_one_of<T, std::vector<InstructionReport>, std::vector<StageLine>,
                    std::vector<HistoryStep>>::value;

class ShelfFile;

struct ShelvedLists {
  /// Where one list's compressed JSON lies in the file.
  struct Extent {
    uint64_t Offset = 0;
    size_t StoredBytes = 0;
    size_t Bytes = 0;
  };
  std::shared_ptr<const ShelfFile> File;
  std::map<StringRef, Extent> Lists;
  /// Without the padding.
  unsigned Instructions = 0;

  /// The field called \p Name, as it stands in a report.
  std::string json(StringRef Name) const;
};

class Shelf {
public:
  /// The first \p MostHeld instructions stay in memory.
  explicit Shelf(size_t MostHeld) : Room(MostHeld) {}

  /// Takes the lists of \p K, unless they fit. Threads may share a shelf.
  Error offer(KernelReport &K);

private:
  std::mutex Lock;
  size_t Room;
  std::shared_ptr<ShelfFile> File;
};

/// Gives \p K its lists back for good.
void unshelve(KernelReport &K);

/// Gives a kernel its lists for as long as it lives.
class WholeKernel {
public:
  explicit WholeKernel(const KernelReport &Of);
  WholeKernel(const WholeKernel &) = delete;
  WholeKernel &operator=(const WholeKernel &) = delete;
  ~WholeKernel();

private:
  KernelReport &K;
  std::shared_ptr<const ShelvedLists> Lists;
};

} // namespace gestell

#endif
