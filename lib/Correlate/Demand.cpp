// Sets the registers that the PTX asks for beside those that the SASS uses.
// This needs no ledger, so it serves any PTX.

#include "Pressure.h"
#include <set>

namespace gestell {

/// The PTX loop that most of a SASS loop came from, or NoIndex.
static unsigned ptxLoopOf(const TraceContext &T, const PtxFlow &Flow,
                          unsigned SassLoop) {
  if (SassLoop == NoIndex)
    return NoIndex;
  const PtxModule &Ptx = *T.Facts.ptx();
  std::map<unsigned, unsigned> Counts;
  for (unsigned Inst : T.Facts.flow().instructionsOf(SassLoop))
    if (const PtxStatement *S = T.Facts.ptxOf(Inst);
        S && T.Facts.loopOf(Inst) == SassLoop &&
        &Ptx.Functions[S->Function] == &Flow.function())
      ++Counts[Flow.loopOf(Ptx.indexOf(*S))];
  Counts.erase(NoIndex);
  return Counts.empty() ? NoIndex
                        : llvm::max_element(Counts, llvm::less_second())->first;
}

/// The last setmaxnreg on every way to \p Inst, or NoIndex.
static unsigned limiterOf(const KernelFacts &Facts, unsigned Inst) {
  unsigned Last = NoIndex;
  for (const Instruction &I : Facts.instructions())
    if (I.is("USETMAXREG") && !I.Operands.empty() &&
        Facts.flow().precedes(I.index(), Inst) &&
        (Last == NoIndex || Facts.flow().precedes(Last, I.index())))
      Last = I.index();
  return Last;
}

Demand demandOf(const TraceContext &T, const Observation &Seen) {
  // ptxas keeps the stack pointer and two registers of its own.
  constexpr unsigned Reserved = 3;
  constexpr unsigned RegisterBytes = 4;
  const KernelFacts &Facts = T.Facts;
  const Kernel &K = Facts.kernel();
  Demand D;
  unsigned First = Seen.Groups.front().front();
  if (Seen.Found.What == Kind::Spill)
    D.Limiter = limiterOf(Facts, First);
  D.Limit = D.Limiter == NoIndex
                ? K.Registers.value_or(0)
                : unsigned(Facts.instruction(D.Limiter).Operands.back().Value);
  D.Room = std::max(D.Limit, Reserved) - Reserved;
  if (Seen.Found.What == Kind::Spill) {
    std::set<int64_t> Slots;
    for (unsigned Inst : evidenceOf(Seen))
      if (const Instruction &I = Facts.instruction(Inst); I.address())
        for (unsigned Byte = 0; Byte < I.accessBytes(); Byte += RegisterBytes)
          Slots.insert(I.address()->Value + Byte);
    D.Excess = std::max<size_t>(Slots.size(), 1);
  } else if (Facts.occupancy() && Facts.occupancy()->RegistersToShed) {
    D.Excess = *Facts.occupancy()->RegistersToShed;
    D.Room -= std::min(D.Room, D.Excess);
  }

  const PtxStatement *S = T.statement(First);
  if (const PtxFunction *Own = Facts.ptxFunction(); !S && Own)
    S = Own->Begin == Own->End ? nullptr : &Facts.ptx()->Statements[Own->Begin];
  if (!S)
    return D;
  D.Flow = &T.flowOf(*S);
  unsigned Loop = ptxLoopOf(T, *D.Flow, Facts.loopOf(First));
  D.Peak = D.Flow->peak(Loop);
  if (Loop != NoIndex && D.Limiter == NoIndex && D.Peak.Registers < D.Room)
    if (PtxFlow::Pressure Anywhere = D.Flow->peak(NoIndex);
        Anywhere.Registers >= D.Room)
      D.Peak = std::move(Anywhere);
  // ptxas may spill many more values than must go, each for a short while.
  if (D.Peak.Registers > D.Room)
    D.Excess = std::min(D.Excess, D.Peak.Registers - D.Room);
  return D;
}

/// The instructions that ptxas took out of a loop that holds them in the PTX.
static std::vector<unsigned>
hoistedByPtxas(const TraceContext &T, const PtxFlow &Flow, unsigned SassLoop) {
  unsigned Loop = ptxLoopOf(T, Flow, SassLoop);
  if (Loop == NoIndex)
    return {};
  const KernelFacts &Facts = T.Facts;
  const PtxFunction &Function = Flow.function();
  auto Inside = [&](unsigned Inst) {
    return Facts.flow().loopHas(SassLoop, Inst);
  };
  std::vector<unsigned> Hoisted;
  for (const auto &[Statement, Sass] : Facts.expansion().SassOf) {
    // A peeled trip leaves its statements in the loop as well.
    if (Statement < Function.Begin || Statement >= Function.End ||
        !Flow.loopHas(Loop, Statement) || llvm::any_of(Sass, Inside))
      continue;
    for (unsigned Inst : Sass)
      if (llvm::any_of(Facts.defUse().users(Inst), [&](unsigned User) {
            return Inside(User) || Facts.instruction(User).IsSpill;
          }))
        Hoisted.push_back(Inst);
  }
  return Hoisted;
}

SourceLine lineOfInstruction(const TraceContext &T, unsigned Inst) {
  const Frame *Place = T.Facts.sourceOf(Inst);
  return Place ? SourceLine{Place->File, Place->Line} : SourceLine();
}

std::optional<Suspect> ptxasPressure(const TraceContext &T,
                                     const Observation &Seen,
                                     const Demand &Asked) {
  if (!Asked.Flow || Asked.Peak.Registers > Asked.Room)
    return std::nullopt;

  std::vector<unsigned> Hoisted =
      hoistedByPtxas(T, *Asked.Flow, T.Facts.loopOf(Seen.Groups[0][0]));
  if (Hoisted.size() >= Asked.Excess &&
      Asked.Peak.Registers + Hoisted.size() > Asked.Room) {
    std::vector<SourceLine> Lines;
    Lines.reserve(Hoisted.size());
    for (unsigned Inst : Hoisted)
      Lines.push_back(lineOfInstruction(T, Inst));
    return blamePtxas(
        reason::PtxasHoisted(Hoisted.size(), Lines, Asked.Peak.Registers));
  }
  // Alignment and the operands of wide instructions waste some registers.
  constexpr double ClearMargin = 0.75;
  if (Asked.Peak.Registers > ClearMargin * Asked.Room)
    return std::nullopt;
  return blamePtxas(reason::PtxasOrder(Asked.Peak.Registers),
                    Confidence::Inferred);
}

std::vector<Suspect> withPtxasTests(const Suspect &Blamed) {
  std::vector<Suspect> All;
  for (const char *Flag : {"--register-usage-level=10", "--opt-level=1"}) {
    All.push_back(Blamed);
    All.back().Test = Override{&change::PtxasFlag, Flag};
  }
  return All;
}

Message spilledValues(const TraceContext &T, const Observation &Seen) {
  if (Seen.Found.What != Kind::Spill)
    return {};
  std::vector<SourceLine> Lines;
  for (unsigned Inst : evidenceOf(Seen)) {
    const Instruction &I = T.Facts.instruction(Inst);
    if (!I.isStore() || !I.data())
      continue;
    for (unsigned Def : T.Facts.defUse().definitions(Inst, I.data()->Base))
      if (!T.Facts.instruction(Def).IsSpill)
        Lines.push_back(lineOfInstruction(T, Def));
  }
  return llvm::any_of(Lines, [](const SourceLine &Line) { return bool(Line); })
             ? reason::SpilledValues(Lines)
             : Message();
}

} // namespace gestell
