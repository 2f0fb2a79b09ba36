// narrow-access: who split an access, or what kept neighbours apart.

#include "../Tracers.h"
#include "llvm/ADT/StringSwitch.h"
#include <set>

namespace gestell {
namespace {

/// The bytes of one element of an access, or 0 if its type does not say.
unsigned elementBytes(const TraceContext &T, const Shape &S) {
  StringRef Element = T.type(S).rtrim('>');
  Element = Element.substr(Element.rfind(' ') + 1);
  if (unsigned Bits = 0;
      Element.consume_front("i") && !Element.getAsInteger(10, Bits))
    return Bits / 8;
  return llvm::StringSwitch<unsigned>(Element)
      .Cases({"half", "bfloat"}, 2)
      .Case("float", 4)
      .Case("double", 8)
      .Default(0);
}

/// The accesses of one group that could have been a single one.
class Neighbours {
public:
  Neighbours(const TraceContext &T, const Observation &Seen)
      : T(T), Log(T.Log), Group(Seen.Groups.front()),
        Bytes(T.Facts.instruction(Group.front()).accessBytes()),
        Lowest(T.irNode(Group.front())) {
    auto Stated = Seen.Found.Metrics.find("wide_bytes");
    Wide = Stated == Seen.Found.Metrics.end() ? 2 * Bytes
                                              : unsigned(Stated->second);
  }

  TraceResult trace() const {
    if (std::optional<Suspect> Cutter = cutUnevenly())
      return ofStructCopy(*Cutter);
    const PtxStatement *S = T.statement(Group.front());
    if (S && S->accessBytes() > Bytes)
      return blamePtxas(reason::PtxasSplit(S->accessBytes()));
    if (!Lowest)
      return {};
    const Shape &Is = Log.shape(Lowest);
    if (T.operation(Lowest) == "asm")
      return blameSource(reason::InlinePtxWidth());
    for (HistoryEntry Entry : Log.history(Lowest))
      if (Entry.What->What == Verb::Create &&
          Log.pass(*Entry.What) == "scalarize-masked-mem-intrin")
        return blamePass(T, *Entry.What, reason::SplitMasked())
            .advising(advice::UnmaskedAccess());
    // A vector with a lane missing is not what the source wrote.
    if (std::optional<Suspect> Eraser = erasedNeighbour();
        Eraser && Is.Align >= Wide && coveredBytes() < Wide)
      return *Eraser;
    if (Is.Bytes > Bytes || T.isBulk(Is))
      return splitInSelection(Is);
    // Promotion splits every struct, and counts on the pieces being joined.
    if (const Event *Split = splitting(); Split && !T.isAsWritten(*Split))
      return blamePass(T, *Split, reason::SplitVector(Bytes));
    if (const Event *Made = T.addedEffect(Lowest))
      return blamePass(T, *Made, reason::MadeAccess());
    return keptApart(Is);
  }

private:
  /// The source already moves one aligned value.
  TraceResult ofStructCopy(const Suspect &Cutter) const {
    TraceResult Found = Cutter.advising(advice::CopyByFields());
    Found.Obstacles.push_back(
        {Obstacle::Type::StructCopy, T.placeOfNode(Lowest)});
    return Found;
  }

  /// Who gave the lowest access less alignment than a wider one needs.
  TraceResult underAligned(const Message &Outcome) const {
    unsigned Align = Log.shape(Lowest).Align;
    // An alignment of 0 is one that an MLIR operation does not state.
    HistoryEntry Set =
        T.since(Lowest, "is this little aligned", [&](const Shape &S) {
          return S.Align != 0 && S.Align <= Align;
        });
    const Event &E = *Set.What;
    bool InMlir = Log.phase(E) == Phase::Mlir;
    bool WasAligned = llvm::any_of(T.shapesBefore(Set), [&](const Shape *Was) {
      return Was->Align > Align && Was->Opcode == Log.shape(E).Opcode;
    });
    Suspect S = blameSource(reason::UnderAligned(Outcome, Align, Wide));
    if (InMlir && Log.pass(E) != "mlir-to-llvmir" && Log.shape(E).Bytes > Align)
      S = blamePass(
          T, E, reason::ElementAlignment(Log.shape(E).Bytes, Align, Outcome));
    else if (!InMlir && WasAligned && !T.isAsWritten(E))
      return blamePass(T, E, reason::LoweredAlignment(Align, Outcome));
    // An alignment alone does not join accesses under different conditions.
    TraceResult Found =
        isScattered() ? S : S.advising(advice::StateAlignment(Wide));
    Found.Obstacles.push_back(
        {Obstacle::Type::Alignment, T.placeOfNode(Lowest)});
    return Found;
  }

  TraceResult splitInSelection(const Shape &Is) const {
    if (Is.Align <= Bytes)
      return underAligned(reason::HadToSplit());
    Suspect Selector =
        blamePass(T, Log.birth(T.machineNode(Group.front())),
                  reason::SplitInSelection(
                      Is.Bytes, T.isBulk(Is) ? T.operation(Is) : "access",
                      Is.Align, Bytes));
    return T.isBulk(Is) ? ofStructCopy(Selector) : Selector;
  }

  /// What sets the group's IR apart, if load-store-vectorizer cannot join it:
  /// that takes no bulk operation, and elements of one size only.
  Message unlikePieces() const {
    std::set<unsigned> Sizes;
    StringRef Bulk;
    for (unsigned Inst : Group) {
      const Shape &Piece = Log.shape(T.irNode(Inst));
      if (T.isBulk(Piece))
        Bulk = T.operation(Piece);
      else if (unsigned Size = elementBytes(T, Piece))
        Sizes.insert(Size);
    }
    if (!Bulk.empty() && !Sizes.empty())
      return reason::PieceIsBulk(Bulk);
    if (Sizes.size() > 1)
      return reason::PiecesDiffer(*Sizes.begin(), *Sizes.rbegin());
    return {};
  }

  /// sroa gives each field of a copied struct that is used its own access, and
  /// leaves the fields between them in one lump.
  std::optional<Suspect> cutUnevenly() const {
    Message Pieces = unlikePieces();
    if (!Pieces)
      return std::nullopt;
    for (unsigned Inst : Group) {
      NodeId Piece = T.irNode(Inst);
      const Event &E = *T.since(Piece, "is a piece", [&](const Shape &S) {
                           return S.Bytes < Wide;
                         }).What;
      if (!Piece || !Log.Steps[E.Step].Unwraps)
        continue;
      for (NodeId Source : Log.sources(E)) {
        const Shape &Was = T.shapeBefore(Source, E.Step);
        if (Was.Bytes < Wide || Was.Align < Wide || !T.isBulk(Was))
          continue;
        return blamePass(T, E, reason::CutCopy(Was.Bytes, Was.Align, Pieces));
      }
    }
    return std::nullopt;
  }

  /// The event that took apart an access that was wide and aligned, or null.
  const Event *splitting() const {
    HistoryEntry Narrowed =
        T.since(Lowest, "is a narrow access", [&](const Shape &S) {
          return S.Bytes && S.Bytes <= Bytes && !T.isBulk(S);
        });
    bool WasWide =
        llvm::any_of(T.shapesBefore(Narrowed), [&](const Shape *Was) {
          return Was->Bytes > Bytes && Was->Align > Bytes &&
                 T.operation(*Was) != "alloca";
        });
    return WasWide ? Narrowed.What : nullptr;
  }

  unsigned coveredBytes() const {
    unsigned Sum = 0;
    for (unsigned Inst : Group)
      Sum += T.Facts.instruction(Inst).accessBytes();
    return Sum;
  }

  const Decision *firstDecision(Reason Why) const {
    for (unsigned Inst : Group)
      for (const Decision &D : Log.decisionsOn(T.irNode(Inst)))
        if (D.Why == Why)
          return &D;
    return nullptr;
  }

  TraceResult obstructed(const Decision &D) const {
    if (const Event *Made = T.addedEffect(D.Related))
      return blamePass(T, *Made, reason::MadeBarrier());
    StringRef Other = T.operation(D.Related);
    SourceLine Place = T.place(D.Where);
    if (Other != "load" && Other != "store")
      return blameSource(reason::MayNotCross(Other == "asm", Place))
          .advising(advice::KeepTogether());
    Suspect Source = blameSource(reason::MayAlias(Other, Place));
    if (D.Value)
      return Source.advising(advice::ReadTogether());
    TraceResult Found =
        Source.advising(advice::UseRestrict()).advising(advice::ReadTogether());
    Found.Obstacles.push_back({Obstacle::Type::Alias, Place});
    return Found;
  }

  std::optional<Suspect> erasedNeighbour() const {
    for (unsigned Inst : Group)
      for (HistoryEntry Entry : Log.history(T.machineNode(Inst)))
        if (Entry.What->How == Detail::NeighbourErased &&
            !T.isAsWritten(*Entry.What))
          return blamePass(T, *Entry.What,
                           reason::ErasedNeighbour(T.operation(Lowest)));
    return std::nullopt;
  }

  std::optional<Suspect> movedNeighbour() const {
    for (unsigned Inst : Group)
      if (const Event *Moved =
              T.movement(T.machineNode(Inst),
                         {Detail::Later, Detail::Earlier, Detail::IntoLoop,
                          Detail::OutOfLoop, Detail::Speculated}))
        return blamePass(T, *Moved, reason::MovedNeighbour())
            .advising(advice::LoadBeforeCondition());
    return std::nullopt;
  }

  bool isScattered() const {
    const PtxStatement *First = T.statement(Group.front());
    const PtxFlow &Flow = T.flowOf(*First);
    auto BlockOf = [&](const PtxStatement &S) {
      return Flow.blockOf(T.Facts.ptx()->indexOf(S));
    };
    return llvm::any_of(Group, [&](unsigned Inst) {
      const PtxStatement *S = T.statement(Inst);
      return S && S->Function == First->Function &&
             BlockOf(*S) != BlockOf(*First);
    });
  }

  TraceResult keptApart(const Shape &Is) const {
    if (Is.Volatile) {
      const Event &E = *T.since(Lowest, "is volatile", [](const Shape &S) {
                           return S.Volatile;
                         }).What;
      return T.isAsWritten(E) ? blameSource(reason::VolatileNotMerged())
                              : blamePass(T, E, reason::MadeVolatile());
    }

    const Decision *Alias = firstDecision(Reason::MayAlias);
    unsigned Align = 0;
    for (unsigned Inst : Group)
      Align = std::max(Align, Log.shape(T.irNode(Inst)).Align);
    if (Align <= Bytes) {
      TraceResult Found = underAligned(reason::NotMerged());
      if (Alias)
        llvm::append_range(Found.Obstacles, obstructed(*Alias).Obstacles);
      return Found;
    }
    if (Alias)
      return obstructed(*Alias);
    if (std::optional<Suspect> Mover = movedNeighbour(); Mover && isScattered())
      return *Mover;
    if (std::optional<Suspect> Eraser = erasedNeighbour())
      return Eraser->inferred();
    if (isScattered())
      return blameSource(reason::DifferentConditions(), Confidence::Inferred);
    if (coveredBytes() < Wide)
      return blameSource(reason::GapInSource(), Confidence::Inferred);
    if (llvm::all_of(Group,
                     [&](unsigned Inst) { return T.irNode(Inst) == Lowest; }))
      return blameSource(reason::UnrolledByPtxas(), Confidence::Inferred);
    Message Pieces = unlikePieces();
    return blameMissed(T, "load-store-vectorizer",
                       Pieces ? reason::UnlikePieces(Pieces)
                              : reason::MissedMerge(Align),
                       Confidence::Inferred);
  }

  const TraceContext &T;
  const Ledger &Log;
  ArrayRef<unsigned> Group;
  unsigned Bytes;
  unsigned Wide;
  NodeId Lowest;
};

} // namespace

TraceResult traceNarrowAccess(const TraceContext &T, const Observation &Seen) {
  return Neighbours(T, Seen).trace();
}

} // namespace gestell
