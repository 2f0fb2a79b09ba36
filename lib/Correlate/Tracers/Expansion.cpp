// expansion: who turned one operation into many, or asked for one that the GPU
// lacks.

#include "../Tracers.h"
#include "llvm/Support/Path.h"
#include <set>

namespace gestell {

/// The pass that wrote one IR operation out as many, and that operation.
static std::optional<HistoryEntry> expansionOf(const TraceContext &T,
                                               NodeId N) {
  for (HistoryEntry Entry : T.Log.history(N))
    if (const Event &E = *Entry.What; E.What == Verb::Create &&
                                      T.Log.pass(E).contains("expand") &&
                                      !T.Log.sources(E).empty())
      return HistoryEntry{T.Log.sources(E).front(), &E};
  return std::nullopt;
}

/// The pass that gave \p N a type wider than any that it came from. Scalar
/// evolution's closed forms need a few bits more than any source type.
static const Event *authorOfWidth(const TraceContext &T, NodeId N) {
  constexpr unsigned WidestNative = 64;
  StringId Type = T.Log.shape(N).Type;
  unsigned Bits = 0;
  if (T.Log.string(Type).drop_front().getAsInteger(10, Bits) ||
      (llvm::isPowerOf2_32(Bits) && Bits <= WidestNative))
    return nullptr;
  const Event *Made = T.since(N, "has this type", [&](const Shape &S) {
                         return S.Type == Type;
                       }).What;
  return T.isAsWritten(*Made) ? nullptr : Made;
}

/// The function of clang's own CUDA headers that most of \p Sequence is from.
static StringRef functionOfClang(const TraceContext &T,
                                 ArrayRef<unsigned> Sequence) {
  std::map<StringRef, size_t> Counts;
  for (unsigned Inst : Sequence)
    for (const Frame &Place : llvm::reverse(T.Facts.instruction(Inst).frames()))
      if (llvm::sys::path::filename(Place.File).starts_with("__clang_cuda_")) {
        if (++Counts[Place.Function] * 2 > Sequence.size())
          return Place.Function;
        break;
      }
  return "";
}

static Suspect authorOfSequence(const TraceContext &T,
                                ArrayRef<unsigned> Sequence) {
  auto Named = [&](NodeId N) {
    return text("{0} {1}", T.Log.opcode(N), T.type(T.Log.shape(N)));
  };
  std::map<NodeId, std::set<const PtxStatement *>> Statements;
  std::map<NodeId, unsigned> Sizes;
  for (unsigned Inst : Sequence) {
    NodeId N = T.irNode(Inst);
    if (std::optional<HistoryEntry> Expanded = expansionOf(T, N))
      return blamePass(T, *Expanded->What,
                       reason::Expanded(Named(Expanded->Node)));
    Statements[N].insert(T.statement(Inst));
    ++Sizes[N];
  }
  NodeId Largest = llvm::max_element(Sizes, llvm::less_second())->first;
  if (!Largest)
    return blameNobody(reason::NotInLedger());
  if (const Event *Made = authorOfWidth(T, Largest))
    return blamePass(T, *Made, reason::MadeOddWidth(Named(Largest)));
  if (size_t(Sizes[Largest]) * 2 < Sequence.size()) {
    StringRef Function = functionOfClang(T, Sequence);
    return Function.empty()
               ? blameSource(reason::LongSequence(), Confidence::Inferred)
               : blameFrontEnd(reason::HeaderEmulates(Function));
  }
  if (std::optional<Suspect> Exact = lostApproximation(T, Largest))
    return *Exact;
  constexpr size_t FewStatements = 2;
  if (Statements[Largest].size() > FewStatements &&
      T.operation(Largest) != "asm")
    for (unsigned Inst : Sequence)
      if (T.irNode(Inst) == Largest)
        return blamePass(T, T.Log.birth(T.machineNode(Inst)),
                         reason::ExpandedInSelection(
                             Named(Largest), Statements[Largest].size()));
  // A pass may only have spelt the source's operation in another way, so this
  // takes a replay.
  return blameSource(reason::NoInstruction(Named(Largest)),
                     T.isAsWritten(*T.firstOfItsKind(Largest).What)
                         ? Confidence::Traced
                         : Confidence::Inferred);
}

TraceResult traceExpansion(const TraceContext &T, const Observation &Seen) {
  if (!T.isWatched())
    return {};
  ArrayRef<unsigned> Sequence = Seen.Groups.front();
  // nvcc's headers have short sequences where clang's have video instructions.
  if (StringRef Function = functionOfClang(T, Sequence);
      Seen.Form == Subkind::EmulatedIntrinsic && !Function.empty())
    return blameFrontEnd(reason::HeaderEmulates(Function))
        .advising(advice::WordArithmetic());
  if (Seen.Form == Subkind::RegisterArray)
    for (const Decision &D : T.Log.decisionsOn(T.irNode(Sequence.front())))
      if (D.Why == Reason::StackObject && D.Related)
        return traceStackObject(T, D.Related);
  std::optional<Suspect> Library = inLibrary(T, Sequence.front());
  if (!Library)
    return unlessRunMoreOften(T, Seen, authorOfSequence(T, Sequence));
  // One instruction of the library's, such as a root, may have had the call's
  // flags and lost them.
  if (NodeId N = T.irNode(Sequence.front()); !T.Log.shape(N).Approximate)
    if (std::optional<Suspect> Exact = lostApproximation(T, N))
      return *Exact;
  return unlessRunMoreOften(T, Seen, *Library);
}

} // namespace gestell
