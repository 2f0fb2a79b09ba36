// A loop's test and its branch back normally carry the place of its statement.
// Where they took the place of a neighbour, the source text tells.

#include "LoopStatement.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;

static bool hasLoopKeyword(StringRef Line) {
  Line = Line.split("//").first.ltrim();
  if (Line.starts_with("#") || Line.starts_with("*") || Line.starts_with("/*"))
    return false;
  while (!Line.empty()) {
    auto InWord = [](char C) { return llvm::isAlnum(C) || C == '_'; };
    Line = Line.drop_until(InWord);
    StringRef Word = Line.take_while(InWord);
    if (Word == "for" || Word == "while" || Word == "do")
      return true;
    Line = Line.substr(Word.size());
  }
  return false;
}

/// Whether \p Line asks for the next loop to be unrolled completely.
static bool asksFullUnroll(StringRef Line) {
  Line = Line.split("//").first.trim();
  return Line.ends_with_insensitive("unroll") &&
         !Line.ends_with_insensitive("no_unroll") &&
         !Line.ends_with_insensitive("nounroll");
}

/// The nearest loop statement that holds \p Inside, going by indentation, and
/// that can still be a loop in the SASS; 0 if there is none.
static unsigned enclosingLoop(const SourceFiles &Sources, const Frame &Inside) {
  constexpr unsigned Reach = 2000;
  size_t Depth = StringRef::npos;
  for (unsigned Line = Inside.Line; Line && Depth && Inside.Line - Line < Reach;
       --Line) {
    StringRef Text = Sources.line(Inside.File, Line);
    size_t Indent = Text.find_first_not_of(" \t");
    // These say nothing of the nesting, or go with the line before them.
    if (Indent >= Depth || StringRef("#/{").contains(Text[Indent]))
      continue;
    Depth = Indent;
    if (hasLoopKeyword(Text) &&
        !asksFullUnroll(Sources.line(Inside.File, Line - 1)))
      return Line;
  }
  return 0;
}

/// The instructions that steer a loop, the most telling first.
static SmallVector<unsigned, 8> steering(const KernelFacts &Facts,
                                         unsigned LoopIndex,
                                         const Instruction *Counting) {
  const ControlFlow &Flow = Facts.flow();
  const Loop &L = Flow.loops()[LoopIndex];
  SmallVector<unsigned, 8> Found;
  if (Counting)
    Found.push_back(Counting->index());
  auto AddBranch = [&](unsigned Block) {
    unsigned Last = Flow.block(Block).last();
    Found.push_back(Last);
    for (Reg Condition : Facts.instruction(Last).Uses)
      if (unsigned Test = Facts.defUse().uniqueDefinition(Last, Condition);
          Test != NoIndex && Flow.loopHas(LoopIndex, Test))
        Found.push_back(Test);
  };
  llvm::for_each(llvm::reverse(L.Latches), AddBranch);
  for (unsigned Block : L.Exiting)
    if (Flow.block(Block).Loop == LoopIndex)
      AddBranch(Block);
  return Found;
}

std::optional<Frame> gestell::findLoopStatement(const KernelFacts &Facts,
                                                unsigned LoopIndex,
                                                const Instruction *Counting) {
  SmallVector<unsigned, 8> Candidates = steering(Facts, LoopIndex, Counting);
  const SourceFiles *Sources = Facts.sources();
  const Instruction *First = nullptr;
  for (unsigned Inst : Candidates) {
    const Frame *Place = Facts.instruction(Inst).source();
    if (!Place)
      continue;
    if (Sources && hasLoopKeyword(Sources->line(Place->File, Place->Line)))
      return *Place;
    First = First ? First : &Facts.instruction(Inst);
  }
  if (!First)
    return std::nullopt;
  // A loop of the toolchain's has no statement in the user's source.
  if (!Sources || First->IsLibrary || First->frames().front().InToolchain)
    return *First->source();
  for (const Frame &Place : First->frames())
    if (unsigned Line = Place.InToolchain ? 0 : enclosingLoop(*Sources, Place))
      return Frame{Place.File, Line, 0, Place.Function};
  return *First->source();
}
