// A search in the text view: each kernel's variants, and the table of passes.

#include "Formats.h"
#include "gestell/Wording/Timings.h"

namespace gestell {

static std::string speedupText(double Speedup) {
  return text("{0:f2}×", Speedup);
}

static void printVariants(const KernelReport &K, Printer &P) {
  bool Timed = K.hasTimedVariants();
  auto Sorted = llvm::to_vector(llvm::make_pointer_range(K.Variants));
  llvm::stable_sort(Sorted,
                    [&](const VariantReport *A, const VariantReport *B) {
                      return K.speedupOf(*A) > K.speedupOf(*B);
                    });
  std::vector<TableRow> Rows = {{"speed", "µs", "registers", "variant"}};
  for (const VariantReport &V : llvm::make_pointee_range(Sorted)) {
    double Time = (Timed ? V.Measured : V.Estimated).value_or(0);
    double Speedup = K.speedupOf(V);
    std::string Change = V.Change;
    if (!V.Alike.empty())
      Change += text(" (and {0} alike)", V.Alike.size());
    if (V.Timed && V.Timed->Gave != Results::Same)
      Change += "; " + resultsText(*V.Timed);
    Rows.push_back({Speedup > 0
                        ? speedupText(Speedup) + (V.Unsure && !Timed ? "?" : "")
                        : "",
                    Time > 0 ? text("{0:f1}", Time) : "",
                    V.Registers ? std::to_string(*V.Registers) : "", Change});
  }
  P.table(Rows, Printer::RowIndent);
}

void printSearch(const KernelReport &K, Printer &P) {
  if (!K.Search || !K.Estimate)
    return;
  double Best = 1;
  for (const VariantReport &V : K.Variants)
    Best = std::max(Best, K.speedupOf(V));
  std::string Line = text("{0} gave {1}; ", counted(K.Search->Tried, "variant"),
                          counted(K.Variants.size(), "other code"));
  Line += Best >= TellingSpeedup
              ? text("the best is {0} as fast", speedupText(Best))
              : "none is faster";
  Line += K.hasTimedVariants() ? ", on " + deviceText(K.Timed->Device)
                               : ", by estimate";
  if (K.Search->Untried)
    Line += text("; {0} more did not fit the budget", K.Search->Untried);
  P.row("search", Line);

  constexpr size_t MostShown = 3;
  ArrayRef<FailedVariant> Failures = K.Search->Failures;
  size_t Shown = P.options().Summary ? Failures.size() : MostShown;
  for (const FailedVariant &Failed : Failures.take_front(Shown))
    P.row("", text("no code {0}: {1}", Failed.Change, Failed.Problem));
  if (Failures.size() > Shown)
    P.row("", text("and {0} more (--summary)", Failures.size() - Shown));
  if (P.options().Summary && !K.Variants.empty())
    printVariants(K, P);
}

void printPasses(const Report &R, Printer &P) {
  size_t Searched = llvm::count_if(
      R.Kernels, [](const KernelReport &K) { return K.Search.has_value(); });
  std::vector<TableRow> Rows = {
      {"pass", "changes", "faster", "slower", "mean", "best", "worst", "in"}};
  for (const PassReport &Row : R.Passes)
    if (Row.Faster || Row.Slower || P.options().Summary)
      Rows.push_back({Row.Pass, text("{0} of {1}", Row.Changed, Row.Kernels),
                      std::to_string(Row.Faster), std::to_string(Row.Slower),
                      speedupText(Row.Speedup), speedupText(Row.Best),
                      speedupText(Row.Worst), Row.WorstKernel});
  if (Searched < 2 || Rows.size() < 2)
    return;
  P.gap();
  P.put(text("What each pass does to the speed of {0}, {1}:",
             counted(Searched, "kernel"),
             llvm::any_of(R.Kernels,
                          std::mem_fn(&KernelReport::hasTimedVariants))
                 ? "as timed, or else by estimate"
                 : "by estimate"),
        Ink::Bold)
      .endLine();
  P.table(Rows, 2);
  P.gap();
}

} // namespace gestell
