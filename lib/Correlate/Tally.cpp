// Attributes a finding whose instructions may each have another author.

#include "Tracers.h"

namespace gestell {

TraceResult
tallyAuthors(const TraceContext &T, const Observation &Seen,
             function_ref<Suspect(const TraceContext &, unsigned)> Author) {
  constexpr size_t MostAsked = 256;
  // An author of less than a fifth is not worth a replay, and one of less than
  // three quarters is no sure culprit.
  constexpr double LeastShare = 0.2, SureShare = 0.75;
  std::vector<unsigned> Asked = evidenceOf(Seen);
  Asked.resize(std::min(Asked.size(), MostAsked));
  std::vector<std::pair<Suspect, unsigned>> Counts;
  for (unsigned Inst : Asked) {
    Suspect S = Author(T, Inst);
    auto Same = llvm::find_if(Counts, [&](const auto &Known) {
      return Known.first.Cause.Where == S.Cause.Where &&
             Known.first.Cause.Pass == S.Cause.Pass;
    });
    if (Same == Counts.end())
      Counts.emplace_back(std::move(S), 1);
    else
      ++Same->second;
  }
  llvm::stable_sort(
      Counts, [](const auto &A, const auto &B) { return A.second > B.second; });
  TraceResult Found;
  for (auto &[S, Count] : Counts) {
    double Share = Count / double(Asked.size());
    T.debug("{0} of {1} instructions: {2} {3}", Count, Asked.size(),
            spelling(S.Cause.Where), S.Cause.Pass);
    if (Share < SureShare)
      S.Cause.Sure = Confidence::Inferred;
    if (S.Cause.Pass.empty() && Found.Otherwise.Where == Stage::Unknown)
      Found.Otherwise = S.Cause;
    if (Share >= LeastShare)
      Found.Suspects.push_back(std::move(S));
  }
  return Found;
}

} // namespace gestell
