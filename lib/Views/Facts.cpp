// One stable fact a line, for FileCheck: no register names, no offsets, no
// folders, and an order that does not follow the schedule. Each line names its
// kernel, and most are written as the expectation that would pin them.

#include "Formats.h"
#include "gestell/Wording/Timings.h"
#include "llvm/Support/Path.h"
#include <set>

namespace gestell {
namespace {

class KernelFactPrinter {
public:
  KernelFactPrinter(const KernelReport &K, StringRef Label, Printer &P)
      : K(K), P(P), Prefix(text("{0} {1}: ", Label, K.Arch)),
        Home(K.Source ? K.Source.File : K.Input) {}
  void print();

private:
  using Place = std::pair<StringRef, unsigned>;

  void fact(StringRef Text) { P.put(Prefix).put(Text).endLine(); }
  std::string at(const SourceLine &Where) const;
  void printFindings();
  void printCounts(const Region &Scope, StringRef Suffix);
  void printLoops();
  void printAccesses();
  void printVariants();

  const KernelReport &K;
  Printer &P;
  std::string Prefix;
  StringRef Home;
};

} // namespace

std::string KernelFactPrinter::at(const SourceLine &Where) const {
  if (!Where)
    return {};
  if (Where.File == Home)
    return text(" at line {0}", Where.Line);
  return text(" at {0}:{1}", llvm::sys::path::filename(Where.File), Where.Line);
}

void KernelFactPrinter::printFindings() {
  if (!K.NotAnalysed.empty())
    return fact("not analysed");
  if (!countFindings(K, Severity::Warning))
    fact("no warnings");
  std::set<std::tuple<bool, unsigned, std::string>> Sorted;
  for (const Finding &F : K.Findings)
    Sorted.insert(
        {!F.isWarning(), F.Source.Line,
         text("{0} {1} from {2}{3}", spelling(F.What), spelling(F.Level),
              culpritName(F.Cause), at(F.Source))});
  for (const Finding &F : K.Findings)
    if (F.Timed && F.Timed->After.Microseconds)
      Sorted.insert({true, F.Source.Line,
                     text("cure of {0}{1} measured {2} us, results {3}{4}",
                          spelling(F.What), at(F.Source),
                          timeText(*F.Timed->After.Microseconds),
                          spelling(F.Timed->After.Gave),
                          F.Remedy.Withdrawn ? ", withdrawn" : "")});
  for (const Finding &F : K.Silenced)
    Sorted.insert({true, F.Source.Line,
                   text("silenced {0}{1}", spelling(F.What), at(F.Source))});
  for (const auto &Entry : Sorted)
    fact(std::get<std::string>(Entry));
}

/// Each opcode is counted bare and in full, with any further modifiers.
void KernelFactPrinter::printCounts(const Region &Scope, StringRef Suffix) {
  fact(text("instructions == {0}{1}", Scope.instructions(), Suffix));
  std::map<StringRef, unsigned> Exact = Scope.opcodes(), Counts;
  for (auto [Opcode, Count] : Exact)
    for (StringRef Stem = Opcode;; Stem = Stem.rsplit('.').first) {
      if (Exact.count(Stem) || !Stem.contains('.'))
        Counts[Stem] += Count;
      if (!Stem.contains('.'))
        break;
    }
  for (auto [Opcode, Count] : Counts)
    fact(text("count({0}) == {1}{2}", Opcode, Count, Suffix));
}

void KernelFactPrinter::printLoops() {
  std::map<Place, const LoopReport *> Largest;
  for (const LoopReport &L : K.Loops) {
    const LoopReport *&Main = Largest[{L.Source.File, L.Source.Line}];
    if (!Main || L.Instructions > Main->Instructions)
      Main = &L;
  }
  for (const LoopReport *Main : llvm::make_second_range(Largest)) {
    if (!Main->Source)
      continue;
    std::string Suffix = " in loop" + at(Main->Source);
    if (Main->Unroll)
      fact("unrolled " + counted(*Main->Unroll, "time") + Suffix);
    printCounts(Region(K, [&](auto &L) { return onSameLine(L, Main->Source); }),
                Suffix);
  }
}

void KernelFactPrinter::printAccesses() {
  std::set<std::pair<unsigned, std::string>> Sorted;
  for (const InstructionReport &I : K.Instructions)
    if (I.Access && I.Access->Actual && I.Access->Ideal)
      Sorted.insert(
          {I.Source.Line,
           text("access({0}) takes {1}, ideal {2}{3}{4}", I.Opcode,
                counted(*I.Access->Actual,
                        I.Access->Space == "shared" ? "wavefront" : "sector"),
                *I.Access->Ideal,
                I.Access->Condition.empty() ? "" : ", conditional",
                at(I.Source))});
  for (const auto &Entry : Sorted)
    fact(Entry.second);
}

/// Only the direction of an estimate is stable.
void KernelFactPrinter::printVariants() {
  if (!K.Search || !K.Estimate)
    return;
  std::set<std::string> Sorted;
  for (const VariantReport &V : K.Variants) {
    double Speedup = K.speedupOf(V);
    StringRef Verdict = V.Timed && V.Timed->isWrong()   ? "wrong"
                        : Speedup == 0                  ? "no estimate"
                        : Speedup >= TellingSpeedup     ? "faster"
                        : Speedup * TellingSpeedup <= 1 ? "slower"
                                                        : "as fast";
    Sorted.insert(text("{0} {1}", Verdict, V.Change));
    for (const std::string &Change : V.Alike)
      Sorted.insert(text("{0} {1}", Verdict, Change));
  }
  for (const std::string &Pass : K.Search->IdlePasses)
    Sorted.insert("same code without " + Pass);
  for (const FailedVariant &Failed : K.Search->Failures)
    Sorted.insert("no code " + Failed.Change);
  for (const std::string &Line : Sorted)
    fact(Line);
}

void KernelFactPrinter::print() {
  WholeKernel Hold(K);
  for (const Metric &M : kernelMetrics())
    if (std::optional<unsigned> Value = M.Read(K))
      fact(text("{0} == {1}", M.Name, *Value));
  if (K.Occupancy)
    fact("occupancy limited by " + K.Occupancy->Limiter);
  if (K.Estimate) {
    fact("speed limited by " + K.Estimate->Limit);
    fact(text("estimated time {0} on {1}{2}",
              microsecondsText(K.Estimate->Microseconds), K.Estimate->Gpu,
              K.Estimate->Unsure ? ", unsure" : ""));
    for (const std::string &Part : K.Estimate->Assumed)
      fact("assumed " + Part);
  } else if (K.Schedule && !K.Schedule->Limit.empty()) {
    fact("speed limited by " + K.Schedule->Limit);
  }
  if (K.Timed && K.Timed->Microseconds)
    fact(text("measured {0} us", timeText(*K.Timed->Microseconds)));
  printFindings();
  printCounts(Region(K), "");
  printLoops();
  printAccesses();
  printVariants();
}

void printFacts(const Report &R, Printer &P) {
  KernelLabels Labels(R);
  std::vector<const KernelReport *> Kernels;
  llvm::append_range(Kernels, llvm::make_pointer_range(R.Kernels));
  llvm::stable_sort(Kernels, [&](const KernelReport *A, const KernelReport *B) {
    return Labels[*A] < Labels[*B];
  });
  for (const KernelReport *K : Kernels)
    KernelFactPrinter(*K, Labels[*K], P).print();
}

} // namespace gestell
