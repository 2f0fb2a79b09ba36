// unfused-fma: the step that parted a product from its addition.

#include "../Tracers.h"

namespace gestell {

static bool canFuse(const TraceContext &T, const Shape &S) {
  return S.Product == Fusion::Adjacent ||
         llvm::is_contained({"fma", "fmuladd", "math.fma", "vector.fma"},
                            T.operation(S));
}

/// nvptx-ir-peephole fuses across blocks if the product has no other use, so a
/// distance counts only where nothing worse came after it.
static bool couldFuse(const TraceContext &T, const Shape &S, Fusion Finally) {
  return canFuse(T, S) ||
         (S.Product == Fusion::OtherBlock && Finally > Fusion::OtherBlock);
}

/// The latest event after which \p N, or an addition that it came from, could
/// no longer fuse; null if none ever could.
static const Event *partingOf(const TraceContext &T, NodeId N, StepId Until,
                              Fusion Finally, llvm::DenseSet<NodeId> &Visited) {
  constexpr size_t MostVisited = 256;
  if (!Visited.insert(N).second || Visited.size() > MostVisited)
    return nullptr;
  const Ledger &Log = T.Log;
  auto EndsOneThatCould = [&](const Event &E) {
    return llvm::any_of(Log.sources(E), [&](NodeId Source) {
      return couldFuse(T, T.shapeBefore(Source, E.Step), Finally);
    });
  };
  const Event *Next = nullptr;
  for (EventId Id = Log.Nodes[N].Latest; Id; Id = Log.Events[Id].Previous) {
    const Event &E = Log.Events[Id];
    if (E.Step >= Until && E.Previous)
      continue;
    if (couldFuse(T, Log.shape(E), Finally))
      return Next;
    // Of two additions that become one, the survivor may never have had the
    // product.
    if ((E.What == Verb::Replace || !E.Previous) && EndsOneThatCould(E))
      return &E;
    Next = &E;
  }
  if (!Next)
    return nullptr;
  for (NodeId Source : Log.sources(*Next))
    if (const Event *Earlier =
            partingOf(T, Source, Next->Step, Finally, Visited))
      return Earlier;
  return nullptr;
}

static Message reasonForParting(Fusion Now) {
  switch (Now) {
  case Fusion::Shared:
    return reason::SharedProduct();
  case Fusion::OtherBlock:
    return reason::ProductInOtherBlock();
  case Fusion::Merged:
    return reason::JoinBetween();
  case Fusion::Packed:
    return reason::PackedProducts();
  case Fusion::Forbidden:
    return reason::DroppedContract();
  default:
    return reason::PartedProduct();
  }
}

static Suspect neverTogether(const TraceContext &T, NodeId Add) {
  switch (T.Log.shape(Add).Product) {
  case Fusion::Forbidden:
    return blameSource(reason::NoContract())
        .advising(advice::AllowContraction());
  case Fusion::Shared:
    return blameSource(reason::SourceSharesProduct());
  case Fusion::OtherBlock:
  case Fusion::Merged:
    return blameSource(reason::SourcePartsProduct());
  default:
    return blameSource(reason::NeverAdjacent(), Confidence::Inferred);
  }
}

/// The IR could fuse up to selection.
static Suspect partedLate(const TraceContext &T, ArrayRef<unsigned> Pair) {
  const PtxStatement *Add = T.statement(Pair[0]);
  const PtxStatement *Product = T.statement(Pair[1]);
  if (Add->is("fma") || (Product && !Add->has("rn") && !Product->has("rn")))
    return blamePtxas(reason::PtxasDidNotFuse());
  return blameMissed(T, "nvptx-isel", reason::MissedFusion(),
                     Confidence::Inferred);
}

TraceResult traceUnfusedFma(const TraceContext &T, const Observation &Seen) {
  for (ArrayRef<unsigned> Pair : Seen.Groups) {
    NodeId Add = T.irNode(Pair[0]);
    if (!Add || Pair.size() < 2)
      continue;
    if (llvm::any_of(Pair, [&](unsigned Inst) {
          StringRef Name = T.operation(T.irNode(Inst));
          return Name == "asm" || Name.contains(".rn") ||
                 T.Facts.instruction(Inst).IsLibrary;
        }))
      return blameSource(reason::RoundedByName());
    if (canFuse(T, T.Log.shape(Add)))
      return partedLate(T, Pair);
    llvm::DenseSet<NodeId> Visited;
    const Event *Parting =
        partingOf(T, Add, ~0U, T.Log.shape(Add).Product, Visited);
    if (Parting && !T.isAsWritten(*Parting)) {
      Fusion Then = T.Log.shape(*Parting).Product;
      return blamePass(T, *Parting,
                       reasonForParting(Then == Fusion::NoProduct
                                            ? T.Log.shape(Add).Product
                                            : Then));
    }
    return neverTogether(T, Add);
  }
  return {};
}

} // namespace gestell
