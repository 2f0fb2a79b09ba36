// narrow-access and byte-copy: who split an access, or what kept neighbours
// apart.

#include "Tracers.h"
#include "llvm/ADT/StringSwitch.h"
#include <set>

namespace gestell {
namespace {

bool isBulk(const Trail &T, const Shape &S) {
  StringRef Name = T.operation(S);
  return Name.starts_with("memcpy") || Name.starts_with("memset") ||
         Name.starts_with("memmove");
}

/// The bytes of one element of an access, or 0 if its type does not say.
unsigned elementBytes(const Trail &T, const Shape &S) {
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
  Neighbours(const Trail &T, const Observation &Seen)
      : T(T), Book(T.Book), Group(Seen.Groups.front()),
        Bytes(T.Facts.instruction(Group.front()).accessBytes()),
        Lowest(T.irNode(Group.front())) {
    auto Stated = Seen.Found.Metrics.find("wide_bytes");
    Wide = Stated == Seen.Found.Metrics.end() ? 2 * Bytes
                                              : unsigned(Stated->second);
  }

  Suspicion trace() const {
    if (std::optional<Suspect> Cutter = cutUnevenly())
      return only(*Cutter);
    const PtxStatement *S = T.statement(Group.front());
    if (S && S->accessBytes() > Bytes)
      return only(blamePtxas(text("the PTX has one {0}-byte access, and ptxas "
                                  "split it",
                                  S->accessBytes())));
    if (!Lowest)
      return {};
    const Shape &Is = Book.shape(Lowest);
    if (T.operation(Lowest) == "asm")
      return only(blameSource("the inline PTX asks for this width"));
    for (HistoryEntry Entry : Book.history(Lowest))
      if (Entry.What->What == Verb::Create &&
          Book.pass(*Entry.What) == "scalarize-masked-mem-intrin")
        return only(blamePass(T, *Entry.What,
                              "split a masked vector access into one for each "
                              "element, since PTX has none with such a mask"));
    // A vector with a lane missing is not what the source wrote.
    if (std::optional<Suspect> Eraser = erasedNeighbour();
        Eraser && Is.Align >= Wide && coveredBytes() < Wide)
      return only(*Eraser);
    if (Is.Bytes > Bytes || isBulk(T, Is))
      return splitInSelection(Is);
    // Promotion splits every struct, and counts on the pieces being joined.
    if (const Event *Split = splitting(); Split && !T.isSources(*Split))
      return only(blameSplit(*Split));
    return keptApart(Is);
  }

private:
  /// Who gave \p Access less alignment than a wider one needs.
  Suspicion underAligned(NodeId Access, const Twine &Outcome) const {
    unsigned Align = Book.shape(Access).Align;
    // An alignment of 0 is one that an MLIR operation does not state.
    HistoryEntry Set = T.since(Access, [&](const Shape &S) {
      return S.Align != 0 && S.Align <= Align;
    });
    const Event &E = *Set.What;
    bool Lowered = E.Previous && Book.phase(E) != Phase::Mlir;
    bool Chosen = Book.phase(E) == Phase::Mlir &&
                  Book.pass(E) != "mlir-to-llvmir" &&
                  Book.shape(E).Bytes > Align;
    Suspicion Found;
    if (Chosen)
      Found = only(blamePass(
          T, E,
          text("gave a {0}-byte access the alignment of its element, {1}, as "
               "the operation states none; so {2}",
               Book.shape(E).Bytes, Align, Outcome)));
    else if (Lowered || T.role(E) == PassRole::Foreign)
      Found = only(blamePass(
          T, E, text("lowered its alignment to {0}; so {1}", Align, Outcome)));
    else
      Found = only(blameSource(text("{0}: its alignment is {1}, and {2} bytes "
                                    "at once need {2}",
                                    Outcome, Align, Wide)));
    Found.Obstacles.push_back(
        {Obstacle::Type::Alignment, T.placeOfNode(Access)});
    return Found;
  }

  Suspicion splitInSelection(const Shape &Is) const {
    if (Is.Align <= Bytes)
      return underAligned(Lowest, "nvptx-isel had to split it");
    return only(blamePass(
        T, Book.birth(T.machineNode(Group.front())),
        text("split a {0}-byte {1}, aligned to {2}, into {3}-byte accesses",
             Is.Bytes, isBulk(T, Is) ? T.operation(Is) : "access", Is.Align,
             Bytes)));
  }

  /// What sets the group's IR apart, if load-store-vectorizer cannot join it:
  /// that takes no bulk operation, and elements of one size only.
  std::optional<std::string> unlikePieces() const {
    std::set<unsigned> Sizes;
    StringRef Bulk;
    for (unsigned Inst : Group) {
      const Shape &Piece = Book.shape(T.irNode(Inst));
      if (isBulk(T, Piece))
        Bulk = T.operation(Piece);
      else if (unsigned Size = elementBytes(T, Piece))
        Sizes.insert(Size);
    }
    if (!Bulk.empty() && !Sizes.empty())
      return text("one is a {0}", Bulk);
    if (Sizes.size() > 1)
      return text("their elements have {0} and {1} bytes", *Sizes.begin(),
                  *Sizes.rbegin());
    return std::nullopt;
  }

  /// sroa gives each field of a copied struct that is used its own access, and
  /// leaves the fields between them in one lump.
  std::optional<Suspect> cutUnevenly() const {
    std::optional<std::string> Pieces = unlikePieces();
    if (!Pieces)
      return std::nullopt;
    for (unsigned Inst : Group) {
      NodeId Piece = T.irNode(Inst);
      const Event &E =
          *T.since(Piece, [&](const Shape &S) { return S.Bytes < Wide; }).What;
      if (!Piece || T.role(E) != PassRole::Promoter)
        continue;
      for (NodeId Source : Book.sources(E)) {
        const Shape &Was = T.shapeBefore(Source, E.Step);
        if (Was.Bytes < Wide || Was.Align < Wide || !isBulk(T, Was))
          continue;
        Suspect Cutter = blamePass(
            T, E,
            text("cut a {0}-byte copy, aligned to {1}, into pieces that "
                 "load-store-vectorizer cannot join, as {2}",
                 Was.Bytes, Was.Align, *Pieces));
        // Without it the struct would be in local memory, which proves nothing.
        Cutter.Test = {};
        return Cutter;
      }
    }
    return std::nullopt;
  }

  /// The event that took apart an access that was wide and aligned, or null.
  const Event *splitting() const {
    const Event &E = *T.since(Lowest, [&](const Shape &S) {
                         return S.Bytes <= Bytes && !isBulk(T, S);
                       }).What;
    bool WasWide = llvm::any_of(Book.sources(E), [&](NodeId Source) {
      const Shape &Was = T.shapeBefore(Source, E.Step);
      return Was.Bytes > Bytes && Was.Align > Bytes &&
             T.operation(Was) != "alloca";
    });
    return WasWide ? &E : nullptr;
  }

  Suspect blameSplit(const Event &E) const {
    return blamePass(
        T, E,
        text("split a wide, aligned access into {0}-byte ones that "
             "were never joined again",
             Bytes));
  }

  unsigned coveredBytes() const {
    unsigned Sum = 0;
    for (unsigned Inst : Group)
      Sum += T.Facts.instruction(Inst).accessBytes();
    return Sum;
  }

  const Decision *firstDecision(Reason Why) const {
    for (unsigned Inst : Group)
      for (const Decision &D : Book.decisionsOn(T.irNode(Inst)))
        if (D.Why == Why)
          return &D;
    return nullptr;
  }

  Suspicion obstructed(const Decision &D) const {
    HistoryEntry Made = T.firstOfItsKind(D.Related);
    if (T.role(*Made.What) == PassRole::Foreign)
      return only(blamePass(T, *Made.What,
                            "put an instruction between them that they may not "
                            "cross"));
    StringRef Other = T.operation(D.Related);
    bool IsAccess = Other == "load" || Other == "store";
    Suspicion Found = only(blameSource(
        IsAccess
            ? text("load-store-vectorizer did not merge them: they may "
                   "alias the {0}{1}, which lies between them",
                   Other, T.at(D.Where))
            : text("load-store-vectorizer did not merge them: they may "
                   "not cross the {0}{1}",
                   Other == "asm" ? "inline PTX" : "call", T.at(D.Where))));
    if (IsAccess)
      Found.Obstacles.push_back({Obstacle::Type::Alias, T.place(D.Where)});
    return Found;
  }

  std::optional<Suspect> erasedNeighbour() const {
    for (unsigned Inst : Group)
      for (HistoryEntry Entry : Book.history(T.machineNode(Inst)))
        if (Entry.What->How == Detail::NeighbourErased &&
            !T.isSources(*Entry.What))
          return blamePass(T, *Entry.What,
                           text("erased the needless {0} beside them, and what "
                                "is left no longer fills one access",
                                T.operation(Lowest)));
    return std::nullopt;
  }

  std::optional<Suspect> movedNeighbour() const {
    for (unsigned Inst : Group)
      if (const Event *Moved =
              T.movement(T.machineNode(Inst),
                         {Detail::Later, Detail::Earlier, Detail::IntoLoop,
                          Detail::OutOfLoop, Detail::Speculated}))
        return blamePass(T, *Moved,
                         "moved one of them away from its neighbours, and "
                         "load-store-vectorizer works within a block");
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

  Suspicion keptApart(const Shape &Is) const {
    if (Is.Volatile) {
      const Event &E =
          *T.since(Lowest, [](const Shape &S) { return S.Volatile; }).What;
      return only(T.role(E) == PassRole::Foreign
                      ? blamePass(T, E, "made them volatile")
                      : blameSource("load-store-vectorizer may not merge "
                                    "volatile accesses"));
    }

    const Decision *Alias = firstDecision(Reason::MayAlias);
    unsigned Align = 0;
    for (unsigned Inst : Group)
      Align = std::max(Align, Book.shape(T.irNode(Inst)).Align);
    if (Align <= Bytes) {
      Suspicion Found =
          underAligned(Lowest, "load-store-vectorizer did not merge them");
      if (Alias)
        llvm::append_range(Found.Obstacles, obstructed(*Alias).Obstacles);
      return Found;
    }
    if (Alias)
      return obstructed(*Alias);
    if (isScattered())
      return only(movedNeighbour().value_or(
          blameSource("they run under different conditions, and "
                      "load-store-vectorizer works within a block")));
    if (std::optional<Suspect> Eraser = erasedNeighbour()) {
      Eraser->Cause.Sure = Confidence::Inferred;
      return only(*Eraser);
    }
    if (coveredBytes() < Wide)
      return only(
          blameSource("the source leaves a gap in what one access would cover",
                      Confidence::Inferred));
    if (llvm::all_of(Group,
                     [&](unsigned Inst) { return T.irNode(Inst) == Lowest; }))
      return only(blameSource("they are one access in a loop that only ptxas "
                              "unrolled, too late to merge them",
                              Confidence::Inferred));
    if (std::optional<std::string> Pieces = unlikePieces())
      return only(
          blameMissed("load-store-vectorizer",
                      "load-store-vectorizer did not merge them, as " + *Pieces,
                      Confidence::Inferred));
    return only(blameMissed(
        "load-store-vectorizer",
        text(
            "load-store-vectorizer did not merge them, though they are aligned "
            "to {0} and nothing lies between them",
            Align),
        Confidence::Inferred));
  }

  const Trail &T;
  const Ledger &Book;
  ArrayRef<unsigned> Group;
  unsigned Bytes;
  unsigned Wide;
  NodeId Lowest;
};

/// \p Lowering turned the bulk operation \p Bulk into accesses of a byte.
Suspicion traceBulk(const Trail &T, const Event &Lowering, NodeId Bulk) {
  const Ledger &Book = T.Book;
  const Shape &Was = T.shapeBefore(Bulk, Lowering.Step);
  StringRef Name = T.operation(Was);
  Suspect Lowerer = blamePass(
      T, Lowering,
      text("turns a {0} into accesses of one byte, though its alignment is {1}",
           Name, Was.Align));
  const Event &Formed =
      *T.since(Bulk, [&](const Shape &S) { return isBulk(T, S); }).What;
  if (Book.phase(Formed) == Phase::Mlir &&
      llvm::any_of(Book.sources(Formed), [&](NodeId Source) {
        return Book.opcode(Source) == "memref.copy";
      })) {
    Suspect Former = blamePass(
        T, Formed,
        text("made memref.copy a {0} with no alignment, so {1} may only move "
             "bytes",
             Name, Book.pass(Lowering)));
    Former.Cause.Chain.push_back(Book.pass(Lowering).str());
    return only(std::move(Former));
  }
  if (T.isSources(Formed) || Book.phase(Formed) == Phase::Unwatched)
    return only(Was.Align > 1 || !T.isSources(Formed)
                    ? Lowerer
                    : blameSource(text("the {0} has an alignment of 1, so {1} "
                                       "may only move bytes",
                                       Name, Book.pass(Lowering))));
  bool WasBytes = llvm::any_of(Book.sources(Formed), [&](NodeId Source) {
    return T.shapeBefore(Source, Formed.Step).Bytes == 1;
  });
  if (WasBytes && Was.Align == 1)
    return only(blameSource("the source moves one byte at a time"));
  Suspect Former =
      blamePass(T, Formed,
                text("{0} a {1}, which {2} turns into accesses of one byte",
                     T.role(Formed) == PassRole::Required
                         ? "made"
                         : "replaced wider accesses with",
                     Name, Book.pass(Lowering)));
  Former.Cause.Chain.push_back(Book.pass(Lowering).str());
  Suspicion Found = only(std::move(Former));
  Found.Otherwise = Lowerer.Cause;
  return Found;
}

} // namespace

Suspicion traceNarrowAccess(const Trail &T, const Observation &Seen) {
  return Neighbours(T, Seen).trace();
}

Suspicion traceByteCopy(const Trail &T, const Observation &Seen) {
  unsigned Inst = Seen.Groups.front().front();
  NodeId Access = T.irNode(Inst);
  if (!Access)
    return {};
  const Shape &Is = T.Book.shape(Access);
  const Event &Selection = T.Book.birth(T.machineNode(Inst));
  if (isBulk(T, Is))
    return traceBulk(T, Selection, Access);
  if (Is.Bytes > 1)
    return Neighbours(T, Seen).trace();
  const Event &E = *T.since(Access, [&](const Shape &S) {
                       return S.Bytes == 1 && !isBulk(T, S);
                     }).What;
  for (NodeId Source : T.Book.sources(E))
    if (isBulk(T, T.shapeBefore(Source, E.Step)))
      return traceBulk(T, E, Source);
  if (T.isSources(E) || (T.Book.sources(E).empty() && !invents(T, E)))
    return only(blameSource(
        text("the source moves one byte at a time, at an alignment of {0}",
             std::max(Is.Align, 1U))));
  return only(blamePass(T, E, "split a wider access into bytes"));
}

} // namespace gestell
