// spill and register-pressure: who made or stretched the live ranges. Each
// value that is live at the PTX's peak votes, with its size in registers, for
// the passes that keep it alive there.

#include "Pressure.h"

namespace gestell {
namespace {

enum class Stretch : uint8_t {
  Hoisted,
  Advanced,
  Delayed,
  Reused,
  Carried,
  Made,
  Reordered,
  /// It does not lengthen a range, but multiplies those that another does.
  Unrolled,
};

/// The values that one pass keeps alive in one way.
struct Stake {
  const Event *Latest = nullptr;
  double Registers = 0;
  unsigned Values = 0;
  std::vector<SourceLine> Lines;
};

struct Claim {
  const Event *What;
  Stretch How;
  /// How surely the value would be dead at the peak without this event.
  double Strength;
};

class Ballot {
public:
  Ballot(const Trail &T, const Demand &Asked)
      : T(T), Book(T.Book), Ptx(*T.Facts.ptx()), Flow(*Asked.Flow),
        Peak(Asked.Peak.Statement), Later(Flow.reachableFrom(Peak)) {
    for (unsigned Register : Asked.Peak.Live)
      vote(Register);
  }

  std::map<std::pair<std::string, Stretch>, Stake> Stakes;
  /// The values that no pass stretched.
  Stake Own;
  /// The registers of those on which no pass has even a weak claim.
  unsigned Unclaimed = 0;

private:
  NodeId nodeAt(unsigned Statement) const {
    return nodeOf(&Ptx.Statements[Statement], Book);
  }
  bool isLater(unsigned Statement) const {
    return Later.test(Statement - Flow.function().Begin);
  }

  /// The phi of the IR that a register with several definitions stands for.
  NodeId phiOf(unsigned Register) const {
    std::map<NodeId, unsigned> Votes;
    for (unsigned Def : Flow.definitions(Register)) {
      NodeId N = Book.irNode(nodeAt(Def));
      if (T.operation(N) == "phi")
        Votes[N] += 2;
      for (NodeId User : T.listed(N).Users)
        if (T.operation(User) == "phi")
          ++Votes[User];
    }
    for (unsigned Use : Flow.uses(Register))
      for (NodeId Operand : T.listed(Book.irNode(nodeAt(Use))).Operands)
        if (auto Known = Votes.find(Operand); Known != Votes.end())
          ++Known->second;
    return Votes.empty() ? 0
                         : llvm::max_element(Votes, llvm::less_second())->first;
  }

  void claimsOnPhi(NodeId Phi, SmallVector<Claim> &Claims) const {
    for (HistoryEntry Entry : Book.history(Phi)) {
      const Event &E = *Entry.What;
      if (E.What == Verb::Create && T.operation(Book.shape(E)) == "phi" &&
          invents(T, E) && T.role(E) != PassRole::Copier)
        Claims.push_back({&E, Stretch::Carried, 1});
      else if (E.What == Verb::Clone && unrolls(Book.pass(E)))
        Claims.push_back({&E, Stretch::Unrolled, 1});
    }
  }

  /// Whether a value took over the uses of one from another statement.
  bool servesOthers(const Event &E, NodeId Survivor) const {
    unsigned Line = T.placeOfNode(Survivor).Line;
    return E.How == Detail::OtherBlock ||
           llvm::any_of(Book.sources(E), [&](NodeId Gone) {
             return T.placeOfNode(Gone).Line != Line;
           });
  }

  /// load-store-vectorizer makes one new load of several that read one place.
  bool mergesEqualLoads(const Event &E) const {
    const Shape &Made = Book.shape(E);
    return E.What == Verb::Create && T.operation(Made) == "load" &&
           llvm::count_if(Book.sources(E), [&](NodeId Source) {
             const Shape &Was = T.shapeBefore(Source, E.Step);
             return Was.Opcode == Made.Opcode && Was.Bytes == Made.Bytes;
           }) > 1;
  }

  void claimsOnDefinition(unsigned Register, SmallVector<Claim> &Claims) const {
    unsigned Def = Flow.definitions(Register).front();
    bool Distant = Flow.blockOf(Def) != Flow.blockOf(Peak);
    bool UsedBefore = llvm::any_of(Flow.uses(Register), [&](unsigned Use) {
      return Use < Peak && (!Distant || !isLater(Use));
    });
    for (HistoryEntry Entry : Book.history(nodeAt(Def))) {
      const Event &E = *Entry.What;
      if (T.isSources(E) || T.role(E) == PassRole::Required)
        continue;
      bool Enables = T.role(E) == PassRole::Enabler;
      if (E.What == Verb::Move && E.How == Detail::OutOfLoop && !Enables)
        Claims.push_back({&E, Stretch::Hoisted, Distant ? 1 : 0.3});
      else if (E.What == Verb::Move && !Enables &&
               (E.How == Detail::Earlier || E.How == Detail::Speculated))
        Claims.push_back({&E, Stretch::Advanced, 0.8});
      else if ((E.What == Verb::Replace || mergesEqualLoads(E)) && !Enables &&
               servesOthers(E, Entry.Node))
        Claims.push_back({&E, Stretch::Reused, UsedBefore ? 1 : 0.2});
      else if (E.What == Verb::Clone && unrolls(Book.pass(E)))
        Claims.push_back({&E, Stretch::Unrolled, 1});
      // licm rebuilds a sum so that its steady part can leave the loop.
      else if (E.What == Verb::Create && Book.pass(E) == "licm")
        Claims.push_back({&E, Stretch::Hoisted, Distant ? 1 : 0.3});
      else if (E.What == Verb::Create && invents(T, E))
        Claims.push_back({&E, Stretch::Made, madeStrength(E, Distant)});
    }
  }

  /// A pass that builds a value anew mostly puts it where the old one was. A
  /// loop pass builds it before its loop.
  double madeStrength(const Event &E, bool Distant) const {
    if (T.role(E) == PassRole::Foreign || (E.Loop && Distant))
      return 1;
    return Book.sources(E).empty() ? 0.6 : 0.3;
  }

  /// A value lives up to its last use, so every later use must have come late.
  void claimsOnUses(unsigned Register, SmallVector<Claim> &Claims) const {
    std::map<StringRef, std::pair<Claim, unsigned>> ByPass;
    unsigned Uses = 0;
    for (unsigned Use : Flow.uses(Register)) {
      if (!isLater(Use))
        continue;
      ++Uses;
      std::map<StringRef, Claim> OnUse;
      for (HistoryEntry Entry : Book.history(nodeAt(Use))) {
        const Event &E = *Entry.What;
        if (E.What == Verb::Move && T.role(E) != PassRole::Enabler &&
            !T.isSources(E) &&
            (E.How == Detail::Later || E.How == Detail::IntoLoop))
          OnUse.insert_or_assign(Book.pass(E), Claim{&E, Stretch::Delayed, 1});
        else if (E.What == Verb::Create && reorders(E))
          OnUse.emplace(Book.pass(E), Claim{&E, Stretch::Reordered, 0.3});
      }
      for (auto [Pass, C] : OnUse)
        ++ByPass.try_emplace(Pass, C, 0).first->second.second;
    }
    for (auto [Pass, Tally] : ByPass)
      if (Tally.second == Uses)
        Claims.push_back(Tally.first);
  }

  bool reorders(const Event &E) const {
    StringRef Pass = Book.pass(E);
    return Pass.contains("vectorize") || Pass == "reassociate" ||
           T.role(E) == PassRole::Foreign;
  }

  void vote(unsigned Register) {
    ArrayRef<unsigned> Defs = Flow.definitions(Register);
    if (Defs.empty())
      return;
    SmallVector<Claim> Claims;
    NodeId Subject = nodeAt(Defs.back());
    if (Defs.size() == 1)
      claimsOnDefinition(Register, Claims);
    else
      claimsOnPhi(phiOf(Register), Claims);
    claimsOnUses(Register, Claims);

    // Each pass gets the value once, for its strongest claim; of equal ones the
    // latest, since a value leaves the outermost loop last.
    std::reverse(Claims.begin(), Claims.end());
    llvm::stable_sort(Claims, [](const Claim &A, const Claim &B) {
      return A.Strength > B.Strength;
    });
    bool Stretched = llvm::any_of(Claims, [](const Claim &C) {
      return C.How != Stretch::Unrolled && C.Strength > 0.5;
    });
    auto Count = [&](Stake &S, const Event *E, double Share) {
      S.Latest = !S.Latest || (E && E->Step > S.Latest->Step) ? E : S.Latest;
      S.Registers += Share * Flow.size(Register);
      ++S.Values;
      S.Lines.push_back(T.placeOfNode(Subject));
    };
    llvm::SmallDenseSet<StringRef> Counted;
    for (const Claim &C : Claims)
      if (StringRef Pass = Book.pass(*C.What); Counted.insert(Pass).second)
        Count(Stakes[{Pass.str(), C.How}], C.What,
              C.How == Stretch::Unrolled && !Stretched ? 0.3 : C.Strength);
    if (!Stretched)
      Count(Own, nullptr, 1);
    if (llvm::all_of(Claims,
                     [](const Claim &C) { return C.How == Stretch::Unrolled; }))
      Unclaimed += Flow.size(Register);
  }

  const Trail &T;
  const Ledger &Book;
  const PtxModule &Ptx;
  const PtxFlow &Flow;
  unsigned Peak;
  llvm::BitVector Later;
};

std::string valuesOf(const Stake &S) {
  std::string Lines = linesOf(S.Lines);
  return counted(S.Values, "value") + (Lines.empty() ? "" : " (" + Lines + ")");
}

std::string deedOf(const Trail &T, Stretch How, const Stake &S) {
  std::string Values = valuesOf(S), Loop = T.loopName(S.Latest->Loop);
  switch (How) {
  case Stretch::Hoisted:
    return text("moved {0} out of {1}, and they stay live across it", Values,
                Loop);
  case Stretch::Advanced:
    return text("computes {0} earlier than the source does", Values);
  case Stretch::Delayed:
    return text("moved the uses of {0} later, so they stay live until then",
                Values);
  case Stretch::Reused:
    return text("keeps {0} for a later use, in place of making them again",
                Values);
  case Stretch::Carried:
    return text("carries {0} round {1} in registers", Values, Loop);
  case Stretch::Made:
    return text("made {0} that are live at once", Values);
  case Stretch::Reordered:
    return text("gathered the uses of {0}, so they are live at once", Values);
  case Stretch::Unrolled:
    return text("unrolled {0}, and {1} of its copies are live at once", Loop,
                Values);
  }
  llvm_unreachable("every stretch has words");
}

/// All that one pass keeps alive, told by the largest part.
struct Share {
  Stretch How = Stretch::Hoisted;
  const Stake *Largest = nullptr;
  double Registers = 0;
};

std::vector<Share> rankPasses(const Trail &T, const Ballot &Votes) {
  std::map<std::string, Share> ByPass;
  for (const auto &[Key, S] : Votes.Stakes) {
    Share &Sum = ByPass[Key.first];
    Sum.Registers += S.Registers;
    if (!Sum.Largest || S.Registers > Sum.Largest->Registers) {
      Sum.Largest = &S;
      Sum.How = Key.second;
    }
  }
  std::vector<Share> Ranked;
  for (const auto &[Pass, Sum] : ByPass)
    Ranked.push_back(Sum);
  // LLVM's unrollers come after the passes that stretch their copies. Whoever
  // put one in an MLIR pipeline chose it, and LLVM only follows.
  auto Rank = [&](const Share &S) {
    bool InMlir = T.Book.phase(*S.Largest->Latest) == Phase::Mlir;
    return std::make_tuple(S.How != Stretch::Unrolled || InMlir,
                           S.Registers * (InMlir ? 1.25 : 1));
  };
  llvm::stable_sort(Ranked, [&](const Share &A, const Share &B) {
    return Rank(A) > Rank(B);
  });
  return Ranked;
}

std::string limitOf(const Trail &T, const Observation &Seen,
                    const Demand &Asked) {
  std::string Peak = text("; the PTX has {0} live at its peak",
                          counted(Asked.Peak.Registers, "register"));
  if (Seen.Found.What != Kind::Spill)
    return Peak;
  const PtxFunction *Kernel = T.Facts.ptxFunction();
  bool Bounded = Kernel && (Kernel->MaxThreads || Kernel->RequiredThreads);
  return text("{0}, and {1} {2}{3}", Peak,
              Bounded ? "the launch bounds allow" : "ptxas may use",
              T.Facts.kernel().Registers.value_or(0), spilledValues(T, Seen));
}

} // namespace

Suspicion traceSpill(const Trail &T, const Observation &Seen) {
  Demand Asked = demandOf(T, Seen);
  if (Asked.Peak.Statement == NoIndex)
    return {};
  Ballot Votes(T, Asked);
  std::string Limit = limitOf(T, Seen, Asked);
  std::optional<Suspect> Ptxas = ptxasPressure(T, Seen, Asked);
  // ptxas may order a block so that it needs fewer than the PTX does.
  bool SourceSuffices = Votes.Unclaimed >= 1.25 * Asked.Room;
  Suspect Source = blameSource(
      text("the source keeps {0} live at once{1}", valuesOf(Votes.Own), Limit),
      SourceSuffices ? Confidence::Traced : Confidence::Inferred);

  Suspicion Found;
  constexpr size_t MostSuspects = 4;
  constexpr double LeastPart = 0.25, ClearLead = 1.25;
  std::vector<Share> Ranked = rankPasses(T, Votes);
  for (const Share &S : Ranked) {
    const Event &E = *S.Largest->Latest;
    if (T.Book.phase(E) != Phase::Mlir)
      Found.Involved.insert(Found.Involved.begin(), T.Book.pass(E).str());
    if (S.How == Stretch::Unrolled && T.place(E.Loop))
      Found.Obstacles.push_back(
          {Obstacle::Type::UnrolledLoop, T.place(E.Loop)});
    // A loop that is unrolled in full has no other form worth having: it is a
    // suspect only if no pass stretched its copies.
    if (T.Book.pass(E) == "loop-unroll-full" && !Found.Suspects.empty())
      continue;
    if (S.Registers >= LeastPart * Asked.Excess &&
        Found.Suspects.size() < MostSuspects)
      Found.Suspects.push_back(blamePass(
          T, E, deedOf(T, S.How, *S.Largest) + Limit, Confidence::Inferred));
  }

  auto Stretches = [&](const Share &S) {
    return S.How != Stretch::Unrolled ||
           T.Book.phase(*S.Largest->Latest) == Phase::Mlir;
  };
  bool PassSuffices = !Found.Suspects.empty() && Stretches(Ranked[0]) &&
                      Ranked[0].Registers >= Asked.Excess &&
                      Ranked[0].Registers >= LeastPart * Asked.Peak.Registers &&
                      Votes.Own.Registers <= 1.1 * Asked.Room;
  if (Ptxas && Ptxas->Cause.Sure == Confidence::Traced)
    PassSuffices = false;
  if (PassSuffices && !SourceSuffices &&
      (Ranked.size() == 1 || !Stretches(Ranked[1]) ||
       Ranked[0].Registers >= ClearLead * Ranked[1].Registers))
    Found.Suspects[0].Cause.Sure = Confidence::Traced;

  if (Ptxas) {
    Ptxas->Cause.Reason += spilledValues(T, Seen);
    std::vector<Suspect> Trials = withPtxasTrials(*Ptxas);
    Found.Suspects.insert(PassSuffices ? Found.Suspects.end()
                                       : Found.Suspects.begin(),
                          Trials.begin(), Trials.end());
    Found.Otherwise = Ptxas->Cause;
    return Found;
  }
  // With few values of its own, the source is not to blame by default.
  if (Votes.Own.Registers >= 0.5 * Asked.Room)
    Found.Otherwise = Source.Cause;
  if (!PassSuffices)
    Found.Suspects.insert(Found.Suspects.begin(),
                          Found.Otherwise.Where == Stage::Source
                              ? Source
                              : blameNobody("several passes each keep some "
                                            "values live" +
                                            Limit));
  return Found;
}

Suspicion traceRegisterPressure(const Trail &T, const Observation &Seen) {
  return traceSpill(T, Seen);
}

} // namespace gestell
