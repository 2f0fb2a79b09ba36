// slow-div, fp64, expansion and atomic-loop: who made a costly operation.

#include "Tracers.h"
#include <set>

namespace gestell {

static bool isDivision(const Trail &T, const Shape &S) {
  StringRef Name = T.operation(S);
  return Name.contains("div") || Name.starts_with("rcp") ||
         Name.starts_with("rem") ||
         llvm::is_contained(
             {"srem", "urem", "frem", "index.rems", "index.remu"}, Name);
}

/// The first instruction of a finding whose IR has a property, or NoIndex.
static unsigned firstWith(const Trail &T, const Observation &Seen,
                          Trail::Property Holds) {
  for (unsigned Inst : evidenceOf(Seen))
    if (NodeId N = T.irNode(Inst); N && Holds(T.Book.shape(N)))
      return Inst;
  return NoIndex;
}

static std::optional<Suspect> inLibrary(const Trail &T, unsigned Inst) {
  const Instruction &I = T.Facts.instruction(T.Facts.anchorOf(Inst));
  if (!I.IsLibrary)
    return std::nullopt;
  StringRef Name = I.LibraryFunction;
  Name.consume_front("__nv_");
  return blameSource(text("it is part of {0}, which the source calls", Name));
}

/// A pass made the operation run more often than the source does.
static void suspectMover(const Trail &T, unsigned Inst, Suspicion &Found) {
  if (const Event *Moved = T.movement(T.machineNode(Inst), {Detail::IntoLoop}))
    Found.Suspects.insert(Found.Suspects.begin(),
                          blamePass(T, *Moved,
                                    "moved it into " + T.loopName(Moved->Loop),
                                    Confidence::Inferred));
}

/// The choice between literals that gives \p Division its divisor, or 0.
static NodeId chosenDivisor(const Trail &T, NodeId Division) {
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

Suspicion traceSlowDiv(const Trail &T, const Observation &Seen) {
  auto Divides = [&](const Shape &S) { return isDivision(T, S); };
  unsigned Inst = firstWith(T, Seen, Divides);
  if (Inst == NoIndex) {
    const PtxStatement *S = T.statement(Seen.Groups.front().front());
    return S && T.operation(T.irNode(Seen.Groups.front().front())) == "asm"
               ? only(blameSource("the inline PTX divides"))
               : traceExpansion(T, Seen);
  }
  if (std::optional<Suspect> Library = inLibrary(T, Inst))
    return only(*Library);
  NodeId Division = T.irNode(Inst);
  const Event &Made = *T.since(Division, Divides).What;
  bool Unrolls = unrolls(T.Book.pass(Made));
  bool CountsTrips =
      Unrolls || (Made.Loop && T.role(Made) != PassRole::Enabler);
  // The unroller's division has the location of its loop.
  PlaceId Loop = Made.Loop ? Made.Loop : T.Book.Nodes[Division].Where;
  if (!T.isSources(Made) && (invents(T, Made) || CountsTrips)) {
    Suspicion Found = only(blamePass(
        T, Made,
        CountsTrips ? "made a division that the source does not have, to count "
                      "the trips of " +
                          T.loopName(Loop)
                    : "made a division that the source does not have"));
    if (Unrolls && T.place(Loop))
      Found.Obstacles.push_back({Obstacle::Type::UnrolledLoop, T.place(Loop)});
    return Found;
  }
  if (NodeId Choice = chosenDivisor(T, Division))
    if (const Event &Author = *authorOfChoice(T, Choice).What;
        !T.isSources(Author))
      return only(blamePass(T, Author,
                            "merged divisions by different constants into one "
                            "whose divisor is chosen at run time"));
  Suspicion Found = only(blameSource(
      Seen.Form == Variant::FloatDivision
          ? "the source divides, and no pass may give up the exact result"
          : "the source divides by a value that is known only at run time",
      T.isSources(Made) ? Confidence::Traced : Confidence::Inferred));
  Found.Otherwise = Found.Suspects.front().Cause;
  suspectMover(T, Inst, Found);
  return Found;
}

Suspicion traceFp64(const Trail &T, const Observation &Seen) {
  auto IsDouble = [&](const Shape &S) {
    return T.type(S).contains("double") || T.type(S).contains("f64");
  };
  unsigned Inst = firstWith(T, Seen, IsDouble);
  if (std::optional<Suspect> Library =
          inLibrary(T, Inst == NoIndex ? Seen.Groups.front().front() : Inst))
    return only(*Library);
  if (Inst == NoIndex)
    return traceUnwatched(T, Seen);
  const Event &Made = *T.since(T.irNode(Inst), IsDouble).What;
  if (invents(T, Made) && T.role(Made) != PassRole::Copier &&
      (T.role(Made) == PassRole::Foreign || !T.Book.sources(Made).empty()))
    return only(blamePass(T, Made, "widened it to double precision"));
  return only(blameSource(
      "the front end's IR already computes in double, and "
      "no pass may narrow it, since that changes the result",
      T.isSources(Made) ? Confidence::Traced : Confidence::Inferred));
}

/// The pass that turned one IR operation into many, and that operation.
static std::optional<HistoryEntry> expansionOf(const Trail &T, NodeId N) {
  for (HistoryEntry Entry : T.Book.history(N)) {
    const Event &E = *Entry.What;
    bool Expands =
        T.Book.pass(E).contains("expand") || T.role(E) == PassRole::Foreign;
    if (E.What == Verb::Create && Expands && !T.Book.sources(E).empty())
      return HistoryEntry{T.Book.sources(E).front(), &E};
  }
  return std::nullopt;
}

/// Scalar evolution's closed forms need a few bits more than any source type.
static const Event *authorOfOddWidth(const Trail &T, NodeId N) {
  StringId Type = T.Book.shape(N).Type;
  unsigned Bits = 0;
  if (T.Book.string(Type).drop_front().getAsInteger(10, Bits) ||
      llvm::isPowerOf2_32(Bits))
    return nullptr;
  const Event *Made =
      T.since(N, [&](const Shape &S) { return S.Type == Type; }).What;
  return T.isSources(*Made) ? nullptr : Made;
}

Suspicion traceExpansion(const Trail &T, const Observation &Seen) {
  ArrayRef<unsigned> Group = Seen.Groups.front();
  if (std::optional<Suspect> Library = inLibrary(T, Group.front()))
    return only(*Library);
  auto Named = [&](NodeId N) {
    return text("{0} {1}", T.Book.opcode(N), T.type(T.Book.shape(N)));
  };
  std::map<NodeId, std::set<const PtxStatement *>> Statements;
  std::map<NodeId, unsigned> Sizes;
  for (unsigned Inst : Group) {
    NodeId N = T.irNode(Inst);
    if (std::optional<HistoryEntry> Expanded = expansionOf(T, N))
      return only(blamePass(T, *Expanded->What,
                            text("replaced {0}, which the GPU lacks, with a "
                                 "long sequence",
                                 Named(Expanded->Node))));
    Statements[N].insert(T.statement(Inst));
    ++Sizes[N];
  }
  NodeId Largest = llvm::max_element(Sizes, llvm::less_second())->first;
  if (!Largest)
    return {};
  if (const Event *Made = authorOfOddWidth(T, Largest))
    return only(blamePass(
        T, *Made,
        text("made {0}, of a type that the GPU lacks", Named(Largest))));
  if (Sizes[Largest] * 2 < Group.size())
    return only(blameSource("the front end's IR already has the long sequence, "
                            "from the source or a header that it uses",
                            Confidence::Inferred));
  constexpr size_t FewStatements = 2;
  if (Statements[Largest].size() > FewStatements &&
      T.operation(Largest) != "asm")
    for (unsigned Inst : Group)
      if (T.irNode(Inst) == Largest)
        return only(blamePass(
            T, T.Book.birth(T.machineNode(Inst)),
            text("expanded {0}, which PTX lacks, into {1}", Named(Largest),
                 counted(Statements[Largest].size(), "instruction"))));
  return only(blameSource(text("the source asks for {0}, which this GPU has no "
                               "one instruction for",
                               Named(Largest))));
}

Suspicion traceAtomicLoop(const Trail &T, const Observation &Seen) {
  std::vector<unsigned> All = evidenceOf(Seen);
  auto Swap = llvm::find_if(
      All, [&](unsigned Inst) { return T.Facts.instruction(Inst).isAtomic(); });
  const PtxStatement *S = Swap == All.end() ? nullptr : T.statement(*Swap);
  if (!S)
    return {};
  if (!S->has("cas"))
    return only(blamePtxas(text("the PTX has one {0}; this GPU has no such "
                                "instruction, so ptxas made the loop",
                                S->Mnemonic)));
  NodeId N = T.irNode(*Swap);
  if (!N)
    return traceUnwatched(T, Seen);
  const Event &Made = *T.since(N, [&](const Shape &Was) {
                          StringRef Name = T.operation(Was);
                          return Name == "cmpxchg" || Name == "asm" ||
                                 Name.contains("cas") ||
                                 Name == "generic_atomic_rmw";
                        }).What;
  if (T.isSources(Made) && T.Book.phase(Made) != Phase::Mlir)
    return only(blameSource("the source has the compare-and-swap loop"));
  return only(blamePass(T, Made,
                        "turned an atomic operation that PTX lacks into a "
                        "compare-and-swap loop"));
}

} // namespace gestell
