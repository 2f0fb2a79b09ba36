// A search in the text view: each kernel's variants, and the table of passes.

#include "Formats.h"

namespace gestell {

static std::string speedupText(double Speedup) {
  return text("{0:f2}×", Speedup);
}

static void printVariants(const KernelReport &K, double Own, Printer &P) {
  std::vector<TableRow> Rows = {{"speed", "µs", "registers", "variant"}};
  for (const VariantReport &V : K.Variants) {
    double Time = V.Estimated.value_or(0);
    Rows.push_back(
        {Time > 0 ? speedupText(Own / Time) + (V.Unsure ? "?" : "") : "",
         Time > 0 ? text("{0:f1}", Time) : "",
         V.Registers ? std::to_string(*V.Registers) : "",
         V.Change + (V.Alike.empty()
                         ? ""
                         : text(" (and {0} alike)", V.Alike.size()))});
  }
  P.table(Rows, Printer::RowIndent);
}

void printSearch(const KernelReport &K, Printer &P) {
  if (!K.Search || !K.Estimate)
    return;
  double Own = K.Estimate->Microseconds, Least = Own;
  for (const VariantReport &V : K.Variants)
    if (V.Estimated > 0.0)
      Least = std::min(Least, V.Estimated.value_or(Own));
  std::string Line = text("{0} gave {1}; ", counted(K.Search->Tried, "variant"),
                          counted(K.Variants.size(), "other code"));
  Line += Least > 0 && Own >= TellingSpeedup * Least
              ? text("the best is {0} as fast, by estimate",
                     speedupText(Own / Least))
              : "none is faster, by estimate";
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
    printVariants(K, Own, P);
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
  P.put(text("What each pass does to the speed of {0}, by estimate:",
             counted(Searched, "kernel")),
        Ink::Bold)
      .endLine();
  P.table(Rows, 2);
  P.gap();
}

} // namespace gestell
