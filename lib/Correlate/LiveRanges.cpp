// Charges each live value to the passes that keep it live. LiveRanges.h
// explains the method.

#include "LiveRanges.h"

namespace gestell {
namespace {

// The weights of a charge.
/// The event put the value's definition, or all its uses, across the peak.
constexpr double Certain = 1;
/// The event moved it or made it, and it may have been live anyway.
constexpr double Likely = 0.7;
/// The event could have stretched the range, though it mostly does not. The
/// value still counts as the source's.
constexpr double Possible = 0.3;

struct Charge {
  const Event *What;
  Stretch How;
  double Weight;
};

class LiveValueCharges {
public:
  LiveValueCharges(const TraceContext &T, const Demand &Asked)
      : T(T), Log(T.Log), Ptx(*T.Facts.ptx()), Flow(*Asked.Flow),
        Peak(Asked.Peak.Statement), Later(Flow.reachableFrom(Peak)) {
    for (unsigned Register : Asked.Peak.Live)
      charge(Register);
  }

  std::map<std::pair<std::string, Stretch>, LiveSet> ByPass;
  LiveSet OfSource;
  unsigned Untouched = 0;

private:
  NodeId nodeAt(unsigned Statement) const {
    return nodeOf(&Ptx.Statements[Statement], Log);
  }
  bool isLater(unsigned Statement) const {
    return Later.test(Statement - Flow.function().Begin);
  }

  /// The phi of the IR that a register with several definitions stands for: the
  /// one that most of its definitions are or feed, and most of its uses read.
  NodeId phiOf(unsigned Register) const {
    std::map<NodeId, unsigned> Ties;
    for (unsigned Def : Flow.definitions(Register)) {
      NodeId N = Log.irNode(nodeAt(Def));
      if (T.operation(N) == "phi")
        Ties[N] += 2;
      for (NodeId User : T.listed(N).Users)
        if (T.operation(User) == "phi")
          ++Ties[User];
    }
    for (unsigned Use : Flow.uses(Register))
      for (NodeId Operand : T.listed(Log.irNode(nodeAt(Use))).Operands)
        if (auto Known = Ties.find(Operand); Known != Ties.end())
          ++Known->second;
    return Ties.empty() ? 0
                        : llvm::max_element(Ties, llvm::less_second())->first;
  }

  /// Whether the pass of \p E rewrites so much that its new instructions say
  /// little. This only ever spares a pass a weak charge.
  bool isRoutine(const Event &E) const {
    return T.role(E) <= PassRole::Simplifier;
  }

  void chargesOnPhi(NodeId Phi, SmallVector<Charge> &Charges) const {
    for (HistoryEntry Entry : Log.history(Phi)) {
      const Event &E = *Entry.What;
      if (E.What == Verb::Create && T.operation(Log.shape(E)) == "phi" &&
          !T.isAsWritten(E) && !isRoutine(E))
        Charges.push_back({&E, Stretch::Carried, Certain});
      else if (E.What == Verb::Clone && unrolls(Log.pass(E)))
        Charges.push_back({&E, Stretch::Unrolled, Certain});
    }
  }

  /// Whether a value took over the uses of one from another statement.
  bool servesOthers(const Event &E, NodeId Survivor) const {
    unsigned Line = T.placeOfNode(Survivor).Line;
    return E.How == Detail::OtherBlock ||
           llvm::any_of(Log.sources(E), [&](NodeId Gone) {
             return T.placeOfNode(Gone).Line != Line;
           });
  }

  /// How many loads a new load stands for that were as wide, or narrower.
  size_t loadsMerged(HistoryEntry Entry, bool Narrower) const {
    const Shape &Made = Log.shape(*Entry.What);
    if (Entry.What->What != Verb::Create || T.operation(Made) != "load")
      return 0;
    return llvm::count_if(T.shapesBefore(Entry), [&](const Shape *Was) {
      return Was->Opcode == Made.Opcode &&
             (Was->Bytes < Made.Bytes) == Narrower;
    });
  }

  /// A pass that builds a value anew mostly puts it where the old one was. A
  /// loop pass builds it before its loop.
  std::optional<Charge> chargeForMaking(HistoryEntry Entry,
                                        bool Distant) const {
    const Event &E = *Entry.What;
    if (loadsMerged(Entry, /*Narrower=*/true) > 1 &&
        servesOthers(E, Entry.Node))
      return Charge{&E, Stretch::LoadedEarly, Likely};
    // licm rebuilds a sum so that its steady part can leave the loop.
    if (Log.pass(E) == "licm" && E.Loop)
      return Charge{&E, Stretch::Hoisted, Distant ? Certain : Possible};
    if (Log.sources(E).empty() && !unrolls(Log.pass(E)) &&
        (Distant || !isRoutine(E)))
      return Charge{&E, Stretch::Made, Distant ? Certain : Likely};
    if (isRoutine(E))
      return std::nullopt;
    return Charge{&E, Stretch::Made, E.Loop && Distant ? Certain : Possible};
  }

  void chargesOnDefinition(unsigned Register,
                           SmallVector<Charge> &Charges) const {
    unsigned Def = Flow.definitions(Register).front();
    bool Distant = Flow.blockOf(Def) != Flow.blockOf(Peak);
    bool UsedBefore = llvm::any_of(Flow.uses(Register), [&](unsigned Use) {
      return Use < Peak && (!Distant || !isLater(Use));
    });
    for (HistoryEntry Entry : Log.history(nodeAt(Def))) {
      const Event &E = *Entry.What;
      if (T.isAsWritten(E) || T.role(E) == PassRole::Required)
        continue;
      if (E.What == Verb::Move && E.How == Detail::OutOfLoop)
        Charges.push_back({&E, Stretch::Hoisted, Distant ? Certain : Possible});
      else if (E.What == Verb::Move &&
               (E.How == Detail::Earlier || E.How == Detail::Speculated))
        Charges.push_back({&E, Stretch::ComputedEarly, Likely});
      else if ((E.What == Verb::Replace ||
                loadsMerged(Entry, /*Narrower=*/false) > 1) &&
               servesOthers(E, Entry.Node))
        Charges.push_back(
            {&E, Stretch::Reused, UsedBefore ? Certain : Possible});
      else if (E.What == Verb::Clone && unrolls(Log.pass(E)))
        Charges.push_back({&E, Stretch::Unrolled, Certain});
      else if (E.What == Verb::Create)
        if (std::optional<Charge> Own = chargeForMaking(Entry, Distant))
          Charges.push_back(*Own);
    }
  }

  /// A value lives up to its last use, so every later use must have come late.
  void chargesOnUses(unsigned Register, SmallVector<Charge> &Charges) const {
    std::map<StringRef, std::pair<Charge, unsigned>> OnAll;
    unsigned Uses = 0;
    for (unsigned Use : Flow.uses(Register)) {
      if (!isLater(Use))
        continue;
      ++Uses;
      std::map<StringRef, Charge> OnUse;
      for (HistoryEntry Entry : Log.history(nodeAt(Use))) {
        const Event &E = *Entry.What;
        if (E.What == Verb::Move && !T.isAsWritten(E) &&
            (E.How == Detail::Later || E.How == Detail::IntoLoop))
          OnUse.insert_or_assign(Log.pass(E),
                                 Charge{&E, Stretch::UsesDelayed, Certain});
        else if (E.What == Verb::Create && (Log.pass(E).contains("vectorize") ||
                                            Log.pass(E) == "reassociate"))
          OnUse.emplace(Log.pass(E),
                        Charge{&E, Stretch::UsesGathered, Possible});
      }
      for (auto [Pass, C] : OnUse)
        ++OnAll.try_emplace(Pass, C, 0).first->second.second;
    }
    for (auto [Pass, Count] : OnAll)
      if (Count.second == Uses)
        Charges.push_back(Count.first);
  }

  void charge(unsigned Register) {
    ArrayRef<unsigned> Defs = Flow.definitions(Register);
    if (Defs.empty())
      return;
    SmallVector<Charge> Charges;
    if (Defs.size() == 1)
      chargesOnDefinition(Register, Charges);
    else
      chargesOnPhi(phiOf(Register), Charges);
    chargesOnUses(Register, Charges);

    // Each pass pays for the value once, by its heaviest charge; of equal ones
    // the latest, since a value leaves the outermost loop last.
    std::reverse(Charges.begin(), Charges.end());
    llvm::stable_sort(Charges, [](const Charge &A, const Charge &B) {
      return A.Weight > B.Weight;
    });
    bool Stretched = llvm::any_of(Charges, [](const Charge &C) {
      return C.How != Stretch::Unrolled && C.Weight >= Likely;
    });
    auto Add = [&](LiveSet &Set, const Event *E, double Weight) {
      Set.Latest =
          !Set.Latest || (E && E->Step > Set.Latest->Step) ? E : Set.Latest;
      Set.Registers += Weight * Flow.size(Register);
      ++Set.Values;
      Set.Lines.push_back(T.placeOfNode(nodeAt(Defs.back())));
    };
    llvm::SmallDenseSet<StringRef> Charged;
    for (const Charge &C : Charges)
      if (StringRef Pass = Log.pass(*C.What); Charged.insert(Pass).second)
        Add(ByPass[{Pass.str(), C.How}], C.What,
            C.How == Stretch::Unrolled && !Stretched ? Possible : C.Weight);
    if (!Stretched)
      Add(OfSource, nullptr, Certain);
    if (llvm::all_of(Charges, [](const Charge &C) {
          return C.How == Stretch::Unrolled;
        }))
      Untouched += Flow.size(Register);
  }

  const TraceContext &T;
  const Ledger &Log;
  const PtxModule &Ptx;
  const PtxFlow &Flow;
  unsigned Peak;
  llvm::BitVector Later;
};

} // namespace

LiveRangeShares shareLiveRanges(const TraceContext &T, const Demand &Asked) {
  assert(Asked.Flow && Asked.Peak.Statement != NoIndex && "there is no peak");
  LiveValueCharges Live(T, Asked);
  std::map<std::string, PassShare> ByPass;
  for (const auto &[Key, Set] : Live.ByPass) {
    PassShare &Sum = ByPass[Key.first];
    Sum.Registers += Set.Registers;
    if (Set.Registers > Sum.Largest.Registers) {
      Sum.Largest = Set;
      Sum.How = Key.second;
    }
  }
  LiveRangeShares Shares{{}, Live.OfSource, Live.Untouched};
  for (const auto &[Pass, Sum] : ByPass) {
    T.debug("{0} keeps {1:f1} of {2} registers live", Pass, Sum.Registers,
            Asked.Peak.Registers);
    if (Sum.Largest.Latest)
      Shares.Passes.push_back(Sum);
  }
  T.debug("the source keeps {0:f0}; there is room for {1}",
          Live.OfSource.Registers, Asked.Room);
  // LLVM's unrollers come after the passes that stretch their copies. Whoever
  // put one in an MLIR pipeline chose it and LLVM only follows, so it wins a
  // near tie.
  constexpr double MlirLead = 1.25;
  auto Rank = [&](const PassShare &S) {
    bool InMlir = T.Log.phase(*S.Largest.Latest) == Phase::Mlir;
    return std::make_tuple(S.How != Stretch::Unrolled || InMlir,
                           S.Registers * (InMlir ? MlirLead : 1));
  };
  llvm::stable_sort(Shares.Passes, [&](const PassShare &A, const PassShare &B) {
    return Rank(A) > Rank(B);
  });
  return Shares;
}

} // namespace gestell
