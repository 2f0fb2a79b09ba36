// slow-div: who made the division, or kept it from being a cheap one.

#include "../Tracers.h"

namespace gestell {

static bool isDivision(const TraceContext &T, const Shape &S) {
  StringRef Name = T.operation(S);
  return Name.contains("div") || Name.starts_with("rcp") ||
         Name.starts_with("rem") ||
         llvm::is_contained(
             {"srem", "urem", "frem", "index.rems", "index.remu"}, Name);
}

static TraceResult madeDivision(const TraceContext &T, const Event &Made,
                                NodeId Division) {
  // The unroller's division has the location of its loop.
  bool Unrolls = unrolls(T.Log.pass(Made));
  SourceLine Loop =
      T.place(Made.Loop ? Made.Loop : T.Log.Nodes[Division].Where);
  if (!Unrolls && !Made.Loop)
    return blamePass(T, Made, reason::MadeDivision());
  Suspect Counter = blamePass(T, Made, reason::CountsTrips(Loop));
  if (!Unrolls || !Loop)
    return Counter;
  TraceResult Found = Counter.advising(advice::KeepRolled(Loop));
  Found.Obstacles.push_back({Obstacle::Type::UnrolledLoop, Loop});
  return Found;
}

/// The choice between literals that gives \p Division its divisor, or 0.
static NodeId chosenDivisor(const TraceContext &T, NodeId Division) {
  const ListedInstruction &Own = T.listed(Division);
  NodeId Divisor = Own.Operands.empty() ? 0 : Own.Operands.back();
  while (llvm::is_contained({"zext", "sext", "trunc", "freeze"},
                            T.operation(Divisor)) &&
         !T.listed(Divisor).Operands.empty())
    Divisor = T.listed(Divisor).Operands.front();
  StringRef Name = T.operation(Divisor);
  size_t Variable = T.listed(Divisor).Operands.size();
  return (Name == "phi" && Variable == 0) || (Name == "select" && Variable <= 1)
             ? Divisor
             : 0;
}

/// The pass that took a constant divisor away.
static std::optional<Suspect> lostConstant(const TraceContext &T,
                                           NodeId Division) {
  if (NodeId Choice = chosenDivisor(T, Division))
    if (const Event &Author = *authorOfChoice(T, Choice).What;
        !T.isAsWritten(Author))
      return blamePass(T, Author, reason::MergedDivisors());
  HistoryEntry Lost =
      T.since(Division, "has a variable divisor", [&](const Shape &S) {
        return isDivision(T, S) && !S.ConstantDivisor;
      });
  if (T.isAsWritten(*Lost.What) ||
      llvm::none_of(T.shapesBefore(Lost),
                    [](const Shape *Was) { return Was->ConstantDivisor; }))
    return std::nullopt;
  return blamePass(T, *Lost.What, reason::HidDivisor());
}

/// The pass that made an integer division one of 64 bits. \p Division may be
/// the narrow one that the code generator then put beside it, for small
/// operands.
static std::optional<Suspect> widening(const TraceContext &T, NodeId Division) {
  StringRef Narrow;
  for (const HistoryEntry &Step : T.Log.history(Division)) {
    const Shape &S = T.Log.shape(*Step.What);
    if (!isDivision(T, S) || !T.type(S).starts_with("i"))
      continue;
    if (T.type(S).compare_numeric("i64") < 0)
      Narrow = T.type(S);
    else if (T.type(S) == "i64" && !Narrow.empty())
      return blamePass(T, *Step.What,
                       reason::WidenedDivision(Narrow, T.type(S)));
  }
  return std::nullopt;
}

/// The unroller or the inliner, if the divisor varies only with a loop of
/// constant length or with the argument of a call.
static TraceResult missedConstant(const TraceContext &T, NodeId Division) {
  // No compiler unrolls more than this unasked.
  constexpr int64_t LargestUnrolled = 20000;
  std::vector<const Decision *> Rolled;
  bool IsArgument = false;
  for (const Decision &D : T.Log.decisionsOn(Division))
    if (D.Why == Reason::LoopTooLarge && D.Value <= LargestUnrolled)
      Rolled.push_back(&D);
    else if (D.Why == Reason::ConstantArgument)
      IsArgument = true;
    // Unrolling in part leaves choices between the loop and its remainder.
    else if (D.Why != Reason::ChosenAddress ||
             !unrolls(T.Log.pass(T.Log.birth(D.Related))))
      return {};
  if (Rolled.empty())
    return !IsArgument
               ? TraceResult()
               : traceCallerOf(T, Division).also(reason::DivisorNotConstant());
  TraceResult Found =
      blameUnroller(T, Rolled).also(reason::DivisorNotConstant());
  for (const Decision *D : Rolled)
    Found.Obstacles.push_back({Obstacle::Type::RolledLoop, T.place(D->Where)});
  return Found;
}

TraceResult traceSlowDiv(const TraceContext &T, const Observation &Seen) {
  unsigned First = Seen.Groups.front().front();
  // An unroller may make a division too, on the line of its loop.
  if (!T.isWatched())
    return T.Facts.sourceText(First).split("//").first.find_first_of("/%") !=
                   StringRef::npos
               ? blameSource(reason::LineDivides(), Confidence::Inferred)
               : TraceResult();
  auto Divides = [&](const Shape &S) { return isDivision(T, S); };
  unsigned Inst = firstWith(T, Seen, Divides);
  if (Inst == NoIndex)
    return T.operation(T.irNode(First)) == "asm"
               ? blameSource(reason::InlinePtxDivides())
               : traceExpansion(T, Seen);
  if (std::optional<Suspect> Library = inLibrary(T, Inst))
    return unlessRunMoreOften(T, Seen, *Library);
  NodeId Division = T.irNode(Inst);
  if (const Event &Made = *T.since(Division, "divides", Divides).What;
      !T.isAsWritten(Made))
    return madeDivision(T, Made, Division);
  if (TraceResult Missed = missedConstant(T, Division);
      !Missed.Suspects.empty())
    return Missed;
  if (Seen.Form == Subkind::FloatDivision)
    return unlessRunMoreOften(
        T, Seen,
        lostApproximation(T, Division)
            .value_or(blameSource(reason::SourceDivides())));
  if (T.Log.shape(Division).ConstantDivisor)
    return blameMissed(T, "nvptx-isel", reason::KeptDivision());
  if (std::optional<Suspect> Author = lostConstant(T, Division))
    return *Author;
  if (std::optional<Suspect> Author = widening(T, Division))
    return *Author;
  return unlessRunMoreOften(T, Seen, blameSource(reason::RunTimeDivisor()));
}

} // namespace gestell
