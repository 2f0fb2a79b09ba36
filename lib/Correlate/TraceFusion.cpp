// unfused-fma: the step that parted a product from its addition.

#include "Tracers.h"

namespace gestell {

static bool canFuse(const Trail &T, const Shape &S) {
  return S.Product == Fusion::Adjacent ||
         llvm::is_contained({"fma", "fmuladd", "math.fma", "vector.fma"},
                            T.operation(S));
}

/// nvptx-ir-peephole fuses across blocks if the product has no other use, so a
/// distance counts only where nothing worse came after it.
static bool couldFuse(const Trail &T, const Shape &S, Fusion Finally) {
  return canFuse(T, S) ||
         (S.Product == Fusion::OtherBlock && Finally > Fusion::OtherBlock);
}

/// The latest event after which \p N, or an addition that it came from, could
/// no longer fuse; null if none ever could.
static const Event *partingOf(const Trail &T, NodeId N, StepId Until,
                              Fusion Finally, llvm::DenseSet<NodeId> &Visited) {
  constexpr size_t MostVisited = 256;
  if (!Visited.insert(N).second || Visited.size() > MostVisited)
    return nullptr;
  const Ledger &Book = T.Book;
  auto EndsOneThatCould = [&](const Event &E) {
    return llvm::any_of(Book.sources(E), [&](NodeId Source) {
      return couldFuse(T, T.shapeBefore(Source, E.Step), Finally);
    });
  };
  const Event *Next = nullptr;
  for (EventId Id = Book.Nodes[N].Latest; Id; Id = Book.Events[Id].Previous) {
    const Event &E = Book.Events[Id];
    if (E.Step >= Until && E.Previous)
      continue;
    if (couldFuse(T, Book.shape(E), Finally))
      return Next;
    // Of two additions that become one, the survivor may never have had the
    // product.
    if ((E.What == Verb::Replace || !E.Previous) && EndsOneThatCould(E))
      return &E;
    Next = &E;
  }
  if (!Next)
    return nullptr;
  for (NodeId Source : Book.sources(*Next))
    if (const Event *Earlier =
            partingOf(T, Source, Next->Step, Finally, Visited))
      return Earlier;
  return nullptr;
}

static StringRef partingDeed(Fusion Now) {
  switch (Now) {
  case Fusion::Shared:
    return "gave the product another use, so it must exist by itself";
  case Fusion::OtherBlock:
    return "put the product in another block than its addition, where it has "
           "other uses too";
  case Fusion::Merged:
    return "merged the work of several paths, so that their join now lies "
           "between the product and its addition";
  case Fusion::Packed:
    return "packed the products into a vector, and the additions take its "
           "lanes one by one";
  case Fusion::Forbidden:
    return "dropped the flag that allows the two to fuse";
  default:
    return "parted the product from its addition";
  }
}

static Suspicion neverTogether(const Trail &T, NodeId Add) {
  switch (T.Book.shape(Add).Product) {
  case Fusion::Forbidden:
    return only(blameSource(
        "the input does not allow them to fuse: they lack the contract flag"));
  case Fusion::Shared:
    return only(blameSource("the source uses the product for something else "
                            "too, so it must exist by itself"));
  case Fusion::OtherBlock:
  case Fusion::Merged:
    return only(blameSource("the source multiplies on one path, and adds only "
                            "where paths part or join"));
  default:
    return only(blameSource("the source never has the product as an operand of "
                            "the addition",
                            Confidence::Inferred));
  }
}

/// The IR could fuse up to selection.
static Suspicion partedLate(const Trail &T, ArrayRef<unsigned> Pair) {
  const PtxStatement *Add = T.statement(Pair[0]);
  const PtxStatement *Product = T.statement(Pair[1]);
  if (Add->is("fma") || (Product && !Add->has("rn") && !Product->has("rn")))
    return only(
        blamePtxas("the PTX lets them fuse, and ptxas kept them apart"));
  return only(
      blameMissed("nvptx-isel",
                  "nvptx-isel did not fuse them, though they are in one "
                  "block and may be contracted",
                  Confidence::Inferred));
}

Suspicion traceUnfusedFma(const Trail &T, const Observation &Seen) {
  for (ArrayRef<unsigned> Pair : Seen.Groups) {
    NodeId Add = T.irNode(Pair[0]);
    if (!Add || Pair.size() < 2)
      continue;
    if (llvm::any_of(Pair, [&](unsigned Inst) {
          StringRef Name = T.operation(T.irNode(Inst));
          return Name == "asm" || Name.contains(".rn") ||
                 T.Facts.instruction(Inst).IsLibrary;
        }))
      return only(blameSource("the source asks for each to be rounded, by an "
                              "intrinsic or inline PTX"));
    if (canFuse(T, T.Book.shape(Add)))
      return partedLate(T, Pair);
    llvm::DenseSet<NodeId> Visited;
    const Event *Parting =
        partingOf(T, Add, ~0U, T.Book.shape(Add).Product, Visited);
    if (Parting && !T.isSources(*Parting)) {
      Fusion Then = T.Book.shape(*Parting).Product;
      return only(blamePass(T, *Parting,
                            partingDeed(Then == Fusion::NoProduct
                                            ? T.Book.shape(Add).Product
                                            : Then)));
    }
    return neverTogether(T, Add);
  }
  return {};
}

} // namespace gestell
