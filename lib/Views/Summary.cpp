// A kernel at a glance: its headline, its resources and its hot loops, for one
// architecture or several side by side.

#include "Formats.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

namespace gestell {

using Figure = function_ref<std::string(const KernelReport &)>;

/// "64", or "64/72" if the architectures differ.
static std::string across(KernelVariants Variants, Figure Read) {
  SmallVector<std::string> Values;
  for (const KernelReport *K : Variants)
    Values.push_back(Read(*K));
  return llvm::all_equal(Values) ? Values.front() : llvm::join(Values, "/");
}

/// "1 note", "1/2 notes", or nothing if there are none.
static std::string
countAcross(KernelVariants Variants, StringRef Noun,
            function_ref<size_t(const KernelReport &)> Count) {
  std::string Counts = across(Variants, [&](const KernelReport &K) {
    return std::to_string(Count(K));
  });
  if (Counts == "0")
    return {};
  return text("{0} {1}{2}", Counts, Noun, Counts == "1" ? "" : "s");
}

/// Findings that are shown as one count once.
static unsigned countCauses(const KernelReport &K, Severity Level) {
  return llvm::count_if(K.Findings, [&](const Finding &F) {
    return F.Level == Level && !isPartOfAnother(F, K);
  });
}

static void printCounts(KernelVariants Variants, Printer &P) {
  std::string Warnings = countAcross(Variants, "warning", [](const auto &K) {
    return countCauses(K, Severity::Warning);
  });
  const auto *Skipped = llvm::find_if(
      Variants, [](const KernelReport *K) { return !K->NotAnalysed.empty(); });
  if (!Warnings.empty())
    P.put(Warnings, Ink::Warning);
  else if (Skipped == Variants.end())
    P.put("no warnings", Ink::Good);
  if (Skipped != Variants.end())
    P.put(Warnings.empty() ? "" : ", ")
        .put(Variants.size() == 1
                 ? "not analysed: "
                 : text("not analysed on {0}: ", (*Skipped)->Arch),
             Ink::Note)
        .put((*Skipped)->NotAnalysed);
  for (const std::string &Count :
       {countAcross(
            Variants, "note",
            [](const auto &K) { return countCauses(K, Severity::Note); }),
        countAcross(Variants, "silenced finding",
                    [](const auto &K) { return K.Silenced.size(); })})
    if (!Count.empty())
      P.put(", " + Count);
}

void printHeadline(KernelVariants Variants, StringRef Label, Printer &P) {
  P.put(Label, Ink::Bold).put("  ");
  P.put(across(Variants, [](const KernelReport &K) { return K.Arch; }) + "  ");
  if (Variants.front()->IsDeviceFunction)
    P.put("device function  ");
  std::string Registers = across(
      Variants, [](const KernelReport &K) { return figureText(K.Registers); });
  if (Registers != "?")
    P.put(Registers + " registers  ");
  if (std::string Share = across(Variants, occupancyText); Share != "?") {
    const KernelReport &K = *Variants.front();
    P.put(Share + " occupancy");
    if (K.blockSource() == LaunchSource::Assumed && K.Occupancy)
      P.put(text(" (assuming blocks of {0})", K.Occupancy->Block), Ink::Faint);
    P.put("  ");
  }
  printCounts(Variants, P);
}

void printTiming(const KernelReport &K, Printer &P) {
  if (K.Timed)
    for (auto [Index, Sentence] : llvm::enumerate(K.Timed->Summary))
      P.row(Index ? "" : "timed", Sentence);
}

static std::string resourcesText(const KernelReport &K) {
  SmallVector<std::string> Parts = {
      counted(countInstructions(K), "instruction")};
  auto Add = [&](std::optional<unsigned> Bytes, StringRef Of) {
    if (Bytes.value_or(0))
      Parts.push_back(text("{0} {1}", counted(*Bytes, "byte"), Of));
  };
  Add(K.SpillBytes, "of spills");
  Add(K.StackBytes, "of stack");
  Add(K.SharedBytes, "of shared memory");
  Add(K.DynamicShared, "of dynamic shared memory");
  return llvm::join(Parts, ", ");
}

static std::string blockText(const KernelReport &K) {
  static constexpr std::pair<LaunchSource, StringRef> Grounds[] = {
      {LaunchSource::Assumed, "assumed; --block sets it"},
      {LaunchSource::Kernel, "as the kernel declares"},
      {LaunchSource::Site, "from its launch"},
      {LaunchSource::File, "from the launch file"},
      {LaunchSource::Profile, "from the profile"},
      {LaunchSource::Triton, "from Triton's metadata"}};
  ArrayRef<unsigned> Shape = K.Block;
  while (Shape.size() > 1 && Shape.back() == 1)
    Shape = Shape.drop_back();
  std::string Result =
      Shape.empty()
          ? std::to_string(K.Occupancy->Block)
          : text("{0:$[×]}", llvm::make_range(Shape.begin(), Shape.end()));
  for (auto [From, Ground] : Grounds)
    if (K.blockSource() == From)
      Result += text(" ({0})", Ground);
  return Result;
}

static std::string warpsAfterShedding(const KernelReport &K) {
  const OccupancyReport &O = *K.Occupancy;
  for (const OccupancyStep &Step : llvm::reverse(O.Steps))
    if (Step.Warps > O.Warps)
      return std::to_string(Step.Warps);
  return "more";
}

static std::string warpsText(const KernelReport &K, bool All) {
  const OccupancyReport &O = *K.Occupancy;
  std::string Result = text("{0} of {1} resident, in blocks of {2}", O.Warps,
                            O.MaxWarps, blockText(K));
  if (O.Warps < O.MaxWarps)
    Result += "; limited by " + (O.Limiter == "shared"   ? "shared memory"
                                 : O.Limiter == "blocks" ? "the count of blocks"
                                 : O.Limiter == "warps"  ? "the block's size"
                                                         : O.Limiter);
  if (O.RegistersToShed)
    Result += text("; {0} fewer{1} would admit {2}", *O.RegistersToShed,
                   O.Limiter == "registers" ? "" : " registers",
                   warpsAfterShedding(K));
  if (O.RegistersToSpare && All)
    Result += text("; {0} to spare", counted(*O.RegistersToSpare, "register"));
  return Result;
}

static std::string boundText(const ScheduleReport &S) {
  if (S.Limit.empty())
    return {};
  std::string Result = limitText(S) + ", by estimate";
  if (S.OfCeiling && *S.OfCeiling < 1)
    Result += text(", at {0:F0}% of the ceiling", *S.OfCeiling * 100);
  if (S.Intensity > 0.0)
    Result += text("; flops per byte of global memory: {0}",
                   *S.Intensity < 1 ? text("{0:F2}", *S.Intensity)
                                    : shortNumber(*S.Intensity));
  return Result;
}

static void printSchedule(const ScheduleReport &S, Printer &P) {
  SmallVector<std::pair<StringRef, unsigned>> Pipes(S.Pipes.begin(),
                                                    S.Pipes.end());
  llvm::stable_sort(Pipes,
                    [](auto &A, auto &B) { return A.second > B.second; });
  SmallVector<std::string> Mix;
  for (auto [Pipe, Count] : Pipes)
    Mix.push_back(text("{0} {1}", Count, Pipe));
  if (!Mix.empty())
    P.row("", "by pipe: " + llvm::join(Mix, ", "));
  P.row("", text("{0}, {1}, {2}; longest chain {3}",
                 counted(S.IssueCycles, "issue cycle"),
                 counted(S.FixedStalls, "stall cycle"),
                 counted(S.ScoreboardWaits, "scoreboard wait"),
                 counted(S.ChainCycles, "cycle")));
}

static std::string loopText(const LoopReport &L, const KernelReport &K) {
  std::string Result = text("{0}: {1}", loopPlaceText(L, K),
                            counted(L.Instructions, "instruction"));
  if (L.Unroll.value_or(1) > 1)
    Result += text(" for {0} iterations", *L.Unroll);
  if (L.Microseconds && K.Estimate)
    Result += text(", {0:f0}% of the time",
                   100 * *L.Microseconds / K.Estimate->Microseconds);
  if (!L.Limit.empty())
    Result += ", limited by " + resourceText(L.Limit);
  else if (L.Schedule && !L.Schedule->Limit.empty())
    Result += ", limited by " + limitText(*L.Schedule);
  return Result;
}

static void printLoops(const KernelReport &K, Printer &P) {
  constexpr size_t MostShown = 3;
  bool All = P.options().Summary;
  SmallVector<const LoopReport *> Hot;
  for (const LoopReport &L : K.Loops)
    if (L.Hot)
      Hot.push_back(&L);
  llvm::stable_sort(Hot, [](const LoopReport *A, const LoopReport *B) {
    return std::tie(A->Microseconds, A->Instructions) >
           std::tie(B->Microseconds, B->Instructions);
  });
  for (const LoopReport *L :
       ArrayRef(Hot).take_front(All ? Hot.size() : MostShown)) {
    P.row("loop", loopText(*L, K));
    if (All && L->Schedule)
      printSchedule(*L->Schedule, P);
  }
  if (!All && Hot.size() > MostShown)
    P.row("", text("and {0} more (--summary)", Hot.size() - MostShown));
}

static std::string mixText(const std::map<std::string, unsigned> &Mix) {
  constexpr size_t MostShown = 8;
  SmallVector<std::pair<StringRef, unsigned>> Sorted(Mix.begin(), Mix.end());
  llvm::stable_sort(Sorted,
                    [](auto &A, auto &B) { return A.second > B.second; });
  SmallVector<std::string> Parts;
  for (auto [Name, Count] : ArrayRef(Sorted).take_front(MostShown))
    Parts.push_back(text("{0} {1}", Count, Name));
  return llvm::join(Parts, ", ") + (Sorted.size() > MostShown ? ", …" : "");
}

static void printDetails(const KernelReport &K, Printer &P) {
  SmallVector<std::string> Holders;
  for (const LiveValues &Values : ArrayRef(K.PeakValues).take_front(6))
    Holders.push_back(text("{0} from {1}", Values.Registers,
                           Values.Source
                               ? placeText(Values.Source, K.Source.File)
                               : "no known line"));
  if (!Holders.empty())
    P.row("peak", "live registers: " + llvm::join(Holders, ", "));
  if (!K.Expansion)
    return;
  P.row("ptx", mixText(K.Expansion->PtxMix));
  P.row("sass", mixText(K.Expansion->SassMix));
  if (K.Expansion->Absorbed)
    P.row("", text("ptxas fused or removed {0}",
                   counted(K.Expansion->Absorbed, "PTX instruction")));
}

void printSummary(const KernelReport &K, Printer &P) {
  bool All = P.options().Summary;
  if (All && K.Demangled != K.Name)
    P.row("name", K.Demangled);
  P.row("code", resourcesText(K));
  if (K.Occupancy)
    P.row("warps", warpsText(K, All));
  if (K.Estimate)
    printEstimate(K, P);
  if (K.Schedule) {
    if (!K.Estimate || (All && !K.Schedule->Limit.empty()))
      P.row("limit", boundText(*K.Schedule));
    if (All && K.Loops.empty())
      printSchedule(*K.Schedule, P);
    if (All && !K.Schedule->Assumptions.empty())
      P.row("", K.Schedule->Assumptions, Ink::Faint);
  }
  printLoops(K, P);
  if (All)
    printDetails(K, P);
}

/// The largest machine loop of the source loop at \p Place.
static std::string loopCell(const KernelReport &K, const SourceLine &Place) {
  const LoopReport *Main = nullptr;
  for (const LoopReport &L : K.Loops)
    if (onSameLine(L.Source, Place) &&
        (!Main || L.Instructions > Main->Instructions))
      Main = &L;
  if (!Main)
    return "no loop";
  std::string Size = counted(Main->Instructions, "instruction");
  return Main->Unroll.value_or(1) > 1
             ? text("{0} (unrolled ×{1})", Size, *Main->Unroll)
             : Size;
}

void printComparison(KernelVariants Variants, Printer &P) {
  std::vector<TableRow> Rows;
  auto Add = [&](StringRef Name, Figure Read) {
    TableRow Row = {Name.str()};
    for (const KernelReport *K : Variants)
      Row.push_back(Read(*K));
    if (llvm::any_of(llvm::drop_begin(Row),
                     [](StringRef Cell) { return Cell != "?" && Cell != "0"; }))
      Rows.push_back(std::move(Row));
  };
  Add("", [](const auto &K) { return K.Arch; });
  Add("registers", [](const auto &K) { return figureText(K.Registers); });
  Add("spill bytes", [](const auto &K) { return figureText(K.SpillBytes); });
  Add("stack bytes", [](const auto &K) { return figureText(K.StackBytes); });
  Add("shared bytes", [](const auto &K) { return figureText(K.SharedBytes); });
  Add("occupancy", [](const KernelReport &K) {
    if (K.Occupancy && K.Occupancy->Warps == K.Occupancy->MaxWarps)
      return occupancyText(K);
    return K.Occupancy
               ? text("{0} ({1})", occupancyText(K), K.Occupancy->Limiter)
               : "?";
  });
  Add("instructions",
      [](const auto &K) { return figureText(countInstructions(K)); });
  Add("estimated time", [](const KernelReport &K) {
    return K.Estimate
               ? text("{0} ({1})", microsecondsText(K.Estimate->Microseconds),
                      StringRef(K.Estimate->Gpu).upper())
               : "?";
  });
  Add("limited by", [](const KernelReport &K) {
    if (K.Estimate)
      return resourceText(K.Estimate->Resource);
    return K.Schedule ? limitText(*K.Schedule) : "?";
  });
  std::set<std::pair<StringRef, unsigned>> Shown;
  for (const KernelReport *K : Variants)
    for (const LoopReport &L : K->Loops)
      if (L.Hot && L.Source &&
          Shown.insert({L.Source.File, L.Source.Line}).second)
        Add("loop at " + placeText(L.Source, K->Source.File),
            [&](const auto &Other) { return loopCell(Other, L.Source); });
  Add("warnings", [](const auto &K) {
    return figureText(countCauses(K, Severity::Warning));
  });
  P.table(Rows, 2);
}

} // namespace gestell
