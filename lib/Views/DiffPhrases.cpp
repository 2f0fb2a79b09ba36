// What the text and the Markdown of a diff both say.

#include "DiffPhrases.h"
#include "gestell/Compare/Inventory.h"
#include "gestell/Report/Names.h"
#include "gestell/Wording/Timings.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

std::vector<const KernelDiff *> changedKernels(const ReportDiff &D) {
  std::vector<const KernelDiff *> Changed;
  for (const KernelDiff &K : D.Kernels)
    if (K.Result != Verdict::Identical || !K.Regressions.empty() ||
        !K.Improvements.empty())
      Changed.push_back(&K);
  auto Rank = [](const KernelDiff *K) {
    return std::make_tuple(K->Regressions.empty(), K->Improvements.empty(),
                           K->Result == Verdict::SchedulingOnly);
  };
  llvm::stable_sort(Changed,
                    [&](auto *A, auto *B) { return Rank(A) < Rank(B); });
  return Changed;
}

KernelLabels labelKernels(const ReportDiff &D) {
  std::vector<const KernelReport *> Kernels;
  Kernels.reserve(D.Kernels.size());
  for (const KernelDiff &K : D.Kernels)
    Kernels.push_back(&K.either());
  return KernelLabels(Kernels);
}

std::string transitionText(StringRef Old, StringRef New) {
  return Old == New ? Old.str() : text("{0} → {1}", Old, New);
}

std::string
transitionText(const KernelDiff &K,
               function_ref<std::string(const KernelReport &)> Read) {
  return transitionText(Read(K.Old ? *K.Old : *K.New), Read(K.either()));
}

std::string changeCountsText(size_t Regressions, size_t Improvements) {
  SmallVector<std::string> Parts;
  if (Regressions)
    Parts.push_back(counted(Regressions, "regression"));
  if (Improvements)
    Parts.push_back(counted(Improvements, "improvement"));
  return llvm::join(Parts, ", ");
}

std::string outcomeText(const ReportDiff &D) {
  size_t Regressions = 0, Improvements = 0;
  for (const KernelDiff &K : D.Kernels) {
    Regressions += K.Regressions.size();
    Improvements += K.Improvements.size();
  }
  std::string Counts = changeCountsText(Regressions, Improvements);
  return Regressions ? Counts
                     : "no regressions" + (Improvements ? ", " + Counts : "");
}

std::string verdictCountsText(const ReportDiff &D) {
  std::map<Verdict, unsigned> Counts;
  for (const KernelDiff &K : D.Kernels)
    ++Counts[K.Result];
  SmallVector<std::string> Parts;
  for (auto [Result, Count] : Counts)
    Parts.push_back(text("{0} {1}", Count, spelling(Result)));
  return counted(D.Kernels.size(), "kernel") + (Parts.empty() ? "" : ": ") +
         llvm::join(Parts, ", ");
}

StringRef improvementTag(const Change &C) {
  return !C.Found ? "improvement" : C.OnBothSides ? "eased" : "cured";
}

StringRef priceTag(const KernelDiff &K) {
  if (!K.NoSlower)
    return K.Improvements.empty() ? "no loss in time" : "the cure's price";
  return K.Time->Measured ? "timed as no slower" : "no loss in time";
}

std::string pairLabel(const KernelDiff &K, const KernelLabels &Labels) {
  if (K.Old && K.New && qualifiedName(*K.Old) != qualifiedName(*K.New))
    return transitionText(qualifiedName(*K.Old), qualifiedName(*K.New));
  return Labels[K.either()];
}

static std::string timesText(double Old, double New) {
  return transitionText(timeText(Old), timeText(New)) + " µs";
}

std::string timesText(const KernelDiff &K) {
  return K.Time ? timesText(K.Time->Old, K.Time->New) : "";
}

std::string linesText(const KernelDiff &K) {
  SmallVector<std::string> Parts;
  for (const LineDiff &Line : K.Lines)
    Parts.push_back(
        text("{0}: {1}",
             placeText(Line.Source,
                       (Line.New > Line.Old ? K.New : K.Old)->Source.File),
             timesText(Line.Old, Line.New)));
  return llvm::join(Parts, "; ");
}

std::string ratioText(double Ratio) {
  if (Ratio >= 2)
    return text("×{0:F1}", Ratio);
  return text("{0}{1:F1}%", Ratio < 1 ? "-" : "+", 100 * std::abs(Ratio - 1));
}

TotalsText totalsText(const ReportDiff &D, const KernelLabels &Labels) {
  constexpr size_t MostKernels = 5, MostCauses = 8;
  DiffTotals Totals = totalsOf(D);
  const TimeTotals &All = Totals.All;
  TotalsText Words;
  if (All.Kernels < 2 || Totals.ByCause.empty())
    return Words;
  Words.Sentence =
      text("{0} with times: {1} slower, {2} faster; {3} in all, {4} by "
           "geometric mean",
           counted(All.Kernels, "kernel"), All.Slower, All.Faster,
           timesText(All.Old, All.New), ratioText(All.Mean));
  Words.Kernels = {{"kernel", "time", "change", "cause"}};
  for (const KernelDiff *K : llvm::concat<const KernelDiff *const>(
           ArrayRef(Totals.Worst).take_front(MostKernels),
           ArrayRef(Totals.Best).take_front(MostKernels)))
    Words.Kernels.push_back({pairLabel(*K, Labels), timesText(*K),
                             ratioText(K->Time->ratio()),
                             culpritName(*K->Cause).str()});
  Words.Causes = {{"cause", "kernels", "slower", "faster", "mean"}};
  for (auto [Index, Sum] : llvm::enumerate(Totals.ByCause))
    // The most harmful and the most helpful.
    if (Index < MostCauses / 2 ||
        Index + MostCauses / 2 >= Totals.ByCause.size())
      Words.Causes.push_back({Sum.Cause, figureText(Sum.Kernels),
                              figureText(Sum.Slower), figureText(Sum.Faster),
                              ratioText(Sum.Mean)});
  return Words;
}

using WordSet = llvm::SetVector<StringRef>;

/// Without the targets, which each kernel shows.
static WordSet flagsOf(const Report &R,
                       std::vector<std::string> InputReport::*List) {
  WordSet Flags;
  for (const InputReport &Input : R.Inputs)
    for (StringRef Flag : Input.*List)
      if (!Flag.contains("sm_"))
        Flags.insert(Flag);
  return Flags;
}

/// "without -O3, with -O2"; empty if the sets are the same.
static std::string flagChangesText(const WordSet &Old, const WordSet &New) {
  SmallVector<std::string> Parts;
  auto Add = [&](StringRef Word, WordSet Here, const WordSet &There) {
    Here.remove_if([&](StringRef Flag) { return There.contains(Flag); });
    if (!Here.empty())
      Parts.push_back(text("{0} {1}", Word, llvm::join(Here, " ")));
  };
  Add("without", Old, New);
  Add("with", New, Old);
  return llvm::join(Parts, ", ");
}

static std::string compilersOf(const Report &R) {
  WordSet Names;
  for (const InputReport &Input : R.Inputs)
    if (!Input.Compiler.empty())
      Names.insert(Input.Compiler);
  return llvm::join(Names, " and ");
}

std::vector<std::string> setupChanges(const ReportDiff &D) {
  std::vector<std::string> Changes;
  auto Add = [&](StringRef Name, StringRef Old, StringRef New) {
    if (Old != New && !Old.empty() && !New.empty())
      Changes.push_back(text("{0} {1}", Name, transitionText(Old, New)));
  };
  std::string Before = compilersOf(*D.Old), After = compilersOf(*D.New);
  Add("compiler", Before, After);
  for (const auto &[Tool, Version] : D.Old->Toolchain)
    if (auto Now = D.New->Toolchain.find(Tool); Now != D.New->Toolchain.end())
      Add(Tool, Version, Now->second);
  // The flags of two compilers have little in common.
  if (Before != After)
    return Changes;
  for (auto [Name, List] : {std::pair("flags", &InputReport::Flags),
                            std::pair("ptxas flags", &InputReport::PtxasFlags)})
    if (std::string Text =
            flagChangesText(flagsOf(*D.Old, List), flagsOf(*D.New, List));
        !Text.empty())
      Changes.push_back(text("{0}, now {1}", Name, Text));
  return Changes;
}

static std::string unrollText(const LoopSide &Side) {
  return Side.Unroll ? text("×{0}", *Side.Unroll) : "?";
}

static std::string loopChangeText(const LoopDiff &Loop) {
  if (!Loop.Old || !Loop.New)
    return text(
        "a loop of {0} {1}",
        counted((Loop.New ? Loop.New : Loop.Old)->Instructions, "instruction"),
        Loop.New ? "is new, or no longer unrolled away"
                 : "is gone, or unrolled away");
  const LoopSide &Old = *Loop.Old, &New = *Loop.New;
  if (Old.Instructions == New.Instructions && Old.Unroll == New.Unroll)
    return {};
  if (!Old.Unroll || !New.Unroll)
    return transitionText(figureText(Old.Instructions),
                          figureText(New.Instructions)) +
           " instructions a trip";
  std::string Result = transitionText(shortNumber(Old.perIteration()),
                                      shortNumber(New.perIteration())) +
                       " instructions an iteration";
  if (Old.Unroll != 1U || New.Unroll != 1U)
    Result += ", unrolled " + transitionText(unrollText(Old), unrollText(New));
  return Result;
}

std::vector<std::string> loopChanges(const KernelDiff &K) {
  std::vector<std::string> Sentences;
  for (const LoopDiff &Loop : K.Loops) {
    bool Hot = (Loop.Old && K.Old->Loops[Loop.Old->Index].Hot) ||
               (Loop.New && K.New->Loops[Loop.New->Index].Hot);
    std::string Sentence = loopChangeText(Loop);
    if (!Hot || Sentence.empty())
      continue;
    const KernelReport &Holder = Loop.New ? *K.New : *K.Old;
    Sentences.push_back(
        text("{0}{1}: {2}", Loop.New ? "" : "old ",
             loopPlaceText(
                 Holder.Loops[(Loop.New ? Loop.New : Loop.Old)->Index], Holder),
             Sentence));
  }
  return Sentences;
}

std::string opcodeChangesText(const KernelDiff &K) {
  constexpr size_t MostShown = 6;
  SmallVector<std::string> Parts;
  for (const OpcodeDiff &D : ArrayRef(K.Opcodes).take_front(MostShown))
    Parts.push_back(text("{0} {1} → {2}", D.Opcode, D.Old, D.New));
  if (K.Opcodes.size() > MostShown)
    Parts.push_back(text("and {0} more", K.Opcodes.size() - MostShown));
  if (Parts.empty() && K.Result == Verdict::Different)
    return "the same, with other constants or addresses, or in other loops";
  return llvm::join(Parts, ", ");
}

} // namespace gestell
