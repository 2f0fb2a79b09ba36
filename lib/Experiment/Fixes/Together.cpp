// Two fixes that each help may clash, or may each remove the same cost. So the
// fixes of one kernel are also compiled together.

#include "../Search/Search.h"
#include "Fixes.h"
#include "gestell/Cost/Estimate.h"
#include "gestell/Report/Edits.h"
#include "gestell/Wording/Replays.h"

namespace gestell::fixes {

static std::vector<const Fix *> distinctFixes(const TracedKernel &K) {
  std::vector<const Fix *> All;
  for (const Observation &Seen : K.Observations)
    if (const Fix &Own = Seen.Found.Remedy;
        Own.Verified && llvm::none_of(All, [&](const Fix *Earlier) {
          return Earlier->Edits == Own.Edits;
        }))
      All.push_back(&Own);
  return All;
}

static void judgeTogether(TracedKernel &K, const Replay &Result) {
  FixesTogether &Verdict = *K.Together;
  if (Result.Problem) {
    Verdict.Result = render(Result.Problem);
    return;
  }
  std::vector<const Fix *> Each = distinctFixes(K);
  double Time = estimateOf(*Result.Traced.Facts).microseconds();
  constexpr double Noise = 1.02;
  Verdict.Verified = Result.Code.SpillBytes <= K.Code->SpillBytes &&
                     llvm::none_of(K.Variants, [&](const VariantReport &V) {
                       return V.Estimated && Time > Noise * *V.Estimated &&
                              llvm::any_of(Each, [&](const Fix *F) {
                                return F->CodeSha256 == V.CodeSha256;
                              });
                     });
  Verdict.Result =
      render(Verdict.Verified
                 ? replay::Estimated(
                       text("{0:F1}", estimateOf(*K.Facts).microseconds()),
                       text("{0:F1}", Time))
                 : replay::NoBetterTogether());
  if (!Verdict.Verified)
    return;
  Verdict.CodeSha256 = search::listFix(
      K, replay::WithEdit(edit::Together(Verdict.Fixes)), Result);
  for (VariantReport &V : K.Variants)
    for (const Fix *F : Each)
      if (V.CodeSha256 == Verdict.CodeSha256 && V.Caveat.empty())
        V.Caveat = F->Caveat;
}

void checkTogether(ArrayRef<KernelReplays *> Kernels, EditCompiler &Compiler) {
  std::vector<EditRequest> Batch;
  for (KernelReplays *Of : Kernels) {
    std::vector<const Fix *> Each = distinctFixes(*Of->Original);
    if (Each.size() < 2)
      continue;
    FixesTogether &Verdict = Of->Original->Together.emplace();
    Verdict.Fixes = Each.size();
    EditRequest All{Of};
    if (llvm::all_of(Each, [&](const Fix *F) {
          return mergeEdits(All.Edits, F->Edits);
        }))
      Batch.push_back(std::move(All));
    else
      Verdict.Result = render(replay::FixesClash());
  }
  for (auto [Asked, Result] : llvm::zip_equal(Batch, Compiler.run(Batch)))
    judgeTogether(*Asked.Of->Original, *Result);
}

} // namespace gestell::fixes
