// generic-access: why infer-address-spaces could not tell where a pointer
// points, and who made it so.

#include "Tracers.h"

namespace gestell {

static StringRef addressSpaceName(int64_t Space) {
  switch (Space) {
  case 1:
    return "global";
  case 3:
    return "shared";
  case 4:
    return "constant";
  case 5:
    return "local";
  default:
    return "one kind of";
  }
}

static Suspicion traceMixedSpaces(const Trail &T, const Decision &D) {
  const Event &Author = *authorOfChoice(T, D.Related).What;
  if (!D.Related)
    return {};
  if (T.isSources(Author))
    return only(blameSource(
        text("the source chooses{0} between pointers to different kinds of "
             "memory, so infer-address-spaces cannot name one",
             T.at(D.Where))));
  return only(
      blamePass(T, Author,
                "merged accesses to different kinds of memory into one, "
                "through a pointer that may be either"));
}

static Suspicion traceLoadedPointer(const Trail &T, const Decision &D) {
  for (const Decision &OnLoad : T.Book.decisionsOn(D.Related)) {
    if (OnLoad.Why != Reason::StackObject || !OnLoad.Related)
      continue;
    Suspicion Found = traceStackObject(T, OnLoad.Related);
    for (Suspect &S : Found.Suspects)
      S.Cause.Reason += "; the pointer is read back from there, with no "
                        "address space";
    return Found;
  }
  return only(blameSource(text("the pointer is loaded from memory{0}, so "
                               "infer-address-spaces cannot know where it "
                               "points",
                               T.at(D.Where))));
}

/// The access is in a function that was not inlined.
static Suspicion traceArgumentPointer(const Trail &T, NodeId Access) {
  StringId Function = T.Book.Nodes[Access].Function;
  for (const Instruction &I : T.Facts.instructions()) {
    NodeId Call = I.isCall() ? T.irNode(I.index()) : 0;
    if (llvm::none_of(T.Book.decisionsOn(Call),
                      [&](const Decision &D) { return D.Name == Function; }))
      continue;
    Suspicion Found = traceCallNode(T, Call);
    for (Suspect &S : Found.Suspects)
      S.Cause.Reason += "; a pointer loses its address space in a call";
    return Found;
  }
  return only(blameSource("the pointer is a parameter that names no address "
                          "space",
                          Confidence::Inferred));
}

static Suspicion traceOpaquePointer(const Trail &T, const Decision &D) {
  HistoryEntry Made = T.firstOfItsKind(D.Related);
  if (D.Related && invents(T, *Made.What) &&
      T.role(*Made.What) != PassRole::Copier)
    return only(blamePass(T, *Made.What,
                          "rebuilt the pointer in a way that hides its address "
                          "space"));
  StringRef Operation = T.operation(D.Related);
  return only(
      blameSource(text("the pointer comes out of {0}{1}, so "
                       "infer-address-spaces cannot follow it",
                       Operation == "inttoptr" ? "an integer"
                       : Operation == "asm"    ? "inline PTX"
                       : Operation == "call"   ? "a call"
                                               : "an aggregate or an intrinsic",
                       T.at(D.Where))));
}

static Suspicion traceKnownSpace(const Trail &T, NodeId Access,
                                 const Decision &D) {
  StringRef Space = addressSpaceName(D.Value);
  if (T.operation(Access) == "asm")
    return only(blameSource(text("the inline PTX names no state space, though "
                                 "its pointer is to {0} memory",
                                 Space)));
  return only(blameMissed(
      "infer-address-spaces",
      text("the pointer is plainly to {0} memory, but infer-address-spaces "
           "does not rewrite this {1}{2}",
           Space, T.Book.shape(Access).Volatile ? "volatile " : "",
           T.Book.opcode(Access))));
}

Suspicion traceGenericAccess(const Trail &T, const Observation &Seen) {
  unsigned Inst = Seen.Groups.front().front();
  const PtxStatement *S = T.statement(Inst);
  if (S && S->space() != Space::Generic && S->space() != Space::None)
    return only(blamePtxas(text("the PTX names {0} memory; ptxas chose a "
                                "generic access",
                                spaceName(S->space()))));
  NodeId Access = T.irNode(Inst);
  if (llvm::is_contained({"extractelement", "insertelement"},
                         T.operation(Access)))
    return only(blamePass(T, T.Book.birth(T.machineNode(Inst)),
                          "copies a vector to the stack, through a generic "
                          "pointer, to index it at run time"));
  HistoryEntry Lost =
      T.since(Access, [](const Shape &Was) { return Was.Space == 0; });
  if (Access && T.role(*Lost.What) == PassRole::Foreign)
    return only(blamePass(T, *Lost.What, "took the address space off it"));
  for (const Decision &D : T.Book.decisionsOn(Access))
    switch (D.Why) {
    case Reason::MixedSpaces:
      return traceMixedSpaces(T, D);
    case Reason::LoadedPointer:
      return traceLoadedPointer(T, D);
    case Reason::ArgumentPointer:
      return traceArgumentPointer(T, Access);
    case Reason::OpaquePointer:
      return traceOpaquePointer(T, D);
    case Reason::KnownSpace:
      return traceKnownSpace(T, Access, D);
    default:
      break;
    }
  return {};
}

} // namespace gestell
