// Joins the journals of a program's processes into one recording.

#include "Merge.h"
#include <algorithm>
#include <map>

namespace gestell::run {

/// The arguments and the variants' times must be those of one launch, so they
/// are taken together, from the process that has the most to say.
static void addLaunches(Launch &Sum, const Launch &More) {
  uint64_t Count = Sum.Count + More.Count;
  std::optional<double> Us = Sum.Us ? Sum.Us : More.Us;
  if (Sum.Us && More.Us && Count)
    Us = (Sum.totalUs() + More.totalUs()) / Count;
  auto Detail = [](const Launch &L) {
    return std::pair(L.Replayed.has_value(), L.Params.has_value());
  };
  if (Detail(More) > Detail(Sum))
    Sum = More;
  Sum.Count = Count;
  Sum.Us = Us;
}

Recording
mergeJournals(const std::vector<std::vector<JournalEntry>> &Journals) {
  Recording Whole;
  std::map<LaunchShape, Launch> Sums;
  for (const std::vector<JournalEntry> &Journal : Journals) {
    std::map<LaunchShape, const Launch *> Latest;
    for (const JournalEntry &Entry : Journal) {
      if (!Whole.Gpu)
        Whole.Gpu = Entry.Gpu;
      if (Entry.Launched)
        Latest[Entry.Launched->Shape] = &*Entry.Launched;
    }
    for (const auto &[Shape, Launched] : Latest)
      if (auto [Sum, IsNew] = Sums.emplace(Shape, *Launched); !IsNew)
        addLaunches(Sum->second, *Launched);
  }
  for (auto &[Shape, Sum] : Sums) {
    Whole.TotalUs += Sum.totalUs();
    Whole.Launches.push_back(std::move(Sum));
  }
  std::stable_sort(Whole.Launches.begin(), Whole.Launches.end(),
                   [](const Launch &A, const Launch &B) {
                     return A.totalUs() > B.totalUs();
                   });
  return Whole;
}

} // namespace gestell::run
