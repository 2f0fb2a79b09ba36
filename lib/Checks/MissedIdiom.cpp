// missed-idiom: integer code that computes, bit by bit, what one instruction
// does. There are too many ways to write these to match them by their shape, so
// the code is run on sample words and its results are compared.

#include "Checks.h"
#include "Dataflow.h"
#include "gestell/Analysis/OneLane.h"
#include "llvm/ADT/MapVector.h"

namespace gestell {

namespace {

constexpr unsigned IdiomWordBits = 32;

struct Idiom {
  Subkind Form;
  /// What it computes of a word, give or take a constant.
  uint32_t (*Compute)(uint64_t Word);
};

constexpr Idiom Idioms[] = {
    {Subkind::CountsOnes,
     [](uint64_t W) { return uint32_t(llvm::popcount(W)); }},
    {Subkind::FindsHighestBit,
     [](uint64_t W) { return uint32_t(llvm::bit_width(W)); }},
    {Subkind::FindsHighestBit,
     [](uint64_t W) { return uint32_t(llvm::countl_zero(W)); }},
    {Subkind::FindsLowestBit,
     [](uint64_t W) { return uint32_t(llvm::countr_zero(W)); }}};

/// Words that differ in their highest bit, their lowest, and their number of
/// bits. A loop's first test is made before it, so each has work for a trip.
SmallVector<uint64_t, 8> sampleWords(unsigned Bits, Subkind Form) {
  constexpr uint64_t Pattern = 0x9e3779b97f4a7c15;
  constexpr unsigned Count = 8;
  unsigned Top = Form == Subkind::FindsHighestBit ? Bits - 2 : Bits - 1;
  SmallVector<uint64_t, 8> Words;
  for (unsigned Sample = 0; Sample != Count; ++Sample) {
    unsigned High = Top - Sample * Sample / 4, Low = 1 + Sample * 5 % Count;
    Words.push_back(
        ((llvm::rotl(Pattern, int(7 * Sample)) | 1ULL << High | 1ULL << Low) &
         llvm::maskTrailingOnes<uint64_t>(High + 1)) >>
        Low << Low);
  }
  return Words;
}

bool differByConstant(ArrayRef<uint32_t> Results, ArrayRef<uint64_t> Words,
                      const Idiom &Wanted) {
  return llvm::all_of(llvm::zip_equal(Results, Words), [&](const auto &Pair) {
    return std::get<0>(Pair) - Wanted.Compute(std::get<1>(Pair)) ==
           Results.front() - Wanted.Compute(Words.front());
  });
}

/// A loop of one block that has nothing but integer arithmetic.
class BitLoop {
public:
  BitLoop(const KernelFacts &Facts, unsigned LoopIndex)
      : Facts(Facts), Header(Facts.loops()[LoopIndex].Header),
        Body(Facts.flow().block(Header)) {
    const DefUse &Values = Facts.defUse();
    for (unsigned Index : Body.instructions()) {
      for (unsigned Value : Values.reads(Index))
        addInput(Values.value(Value), Value);
      if (llvm::any_of(Values.users(Index), [&](unsigned User) {
            return Facts.flow().blockOf(User) != Header;
          }))
        llvm::copy_if(Facts.instruction(Index).Defs,
                      std::back_inserter(Outputs),
                      [](Reg R) { return !R.isPredicate(); });
    }
  }

  /// The idiom, and the bits of its word.
  std::optional<std::pair<Subkind, unsigned>> recognise() const {
    // The two halves of a word, and a count that goes on from earlier words.
    constexpr size_t MostUnknown = 3;
    if (Unknown.size() > MostUnknown)
      return std::nullopt;
    for (const Idiom &Wanted : Idioms)
      for (Reg Low : Unknown)
        for (Reg High : Unknown)
          if (computes(Wanted, Low, High == Low ? Reg() : High))
            return {
                {Wanted.Form, High == Low ? IdiomWordBits : 2 * IdiomWordBits}};
    return std::nullopt;
  }

private:
  void addInput(const RegValue &V, unsigned Value) {
    if (V.Kind == ValueKind::Def && Facts.flow().blockOf(V.Inst) == Header)
      return;
    if (V.Kind == ValueKind::Merge && V.Block == Header)
      for (auto [From, Input] : llvm::zip(Body.Predecessors, V.Inputs))
        if (From != Header)
          Value = Input;
    if (std::optional<uint32_t> Bits =
            Value == NoIndex ? std::nullopt : Facts.defUse().constant(Value))
      Start.set(V.Register, *Bits);
    else if (!llvm::is_contained(Unknown, V.Register))
      Unknown.push_back(V.Register);
  }

  /// The number of trips; 0 if it cannot be run, or does not end.
  unsigned runToEnd(OneLane &Lane, Reg Low, Reg High, uint64_t Word) const {
    Lane.set(Low, uint32_t(Word));
    Lane.set(High, uint32_t(Word >> IdiomWordBits));
    for (unsigned Trip = 1; Trip <= 2 * IdiomWordBits; ++Trip) {
      for (unsigned Index = Body.Begin; Index != Body.last(); ++Index)
        if (!Lane.run(Facts.instruction(Index)))
          return 0;
      if (!Lane.takes(Facts.instruction(Body.last())))
        return Trip;
    }
    return 0;
  }

  /// Whether one result is \p Wanted, and any others are constants.
  bool computes(const Idiom &Wanted, Reg Low, Reg High) const {
    auto Words =
        sampleWords(High ? 2 * IdiomWordBits : IdiomWordBits, Wanted.Form);
    std::vector<SmallVector<uint32_t, 8>> Results(Outputs.size());
    for (uint64_t Word : Words) {
      // The word alone must decide when the loop ends.
      OneLane Lane = Start, Twin = Start;
      for (Reg Other : Unknown)
        Twin.set(Other, 1);
      unsigned Trips = runToEnd(Lane, Low, High, Word);
      if (!Trips || Trips != runToEnd(Twin, Low, High, Word))
        return false;
      for (auto [Own, Output] : llvm::zip_equal(Results, Outputs))
        Own.push_back(Lane.get(Output));
    }
    llvm::erase_if(Results,
                   [](const auto &Own) { return llvm::all_equal(Own); });
    return !Results.empty() && llvm::all_of(Results, [&](const auto &Own) {
      return differByConstant(Own, Words, Wanted);
    });
  }

  const KernelFacts &Facts;
  unsigned Header;
  const Block &Body;
  OneLane Start;
  SmallVector<Reg, 4> Unknown, Outputs;
};

/// For each value, the instructions of \p B that compute from it alone.
llvm::MapVector<unsigned, Group> functionsOfOneWord(const KernelFacts &Facts,
                                                    const Block &B) {
  const DefUse &Values = Facts.defUse();
  llvm::MapVector<unsigned, Group> ByWord;
  DenseMap<unsigned, unsigned> WordOf;
  for (unsigned Index : B.instructions()) {
    const Instruction &I = Facts.instruction(Index);
    if ((I.category() != Category::Integer && !I.isMove()) || I.isPredicated())
      continue;
    SmallVector<unsigned, 3> Words;
    for (unsigned Value : Values.reads(Index))
      if (!Values.constant(Value))
        Words.push_back(WordOf.lookup_or(Value, Value));
    if (Words.empty() || !llvm::all_equal(Words))
      continue;
    ByWord[Words.front()].push_back(Index);
    for (unsigned Value : Values.writes(Index))
      WordOf[Value] = Words.front();
  }
  return ByWord;
}

/// The first result of each instruction, or nothing if one cannot be run.
std::vector<uint32_t> resultsOn(const KernelFacts &Facts, unsigned Input,
                                const Group &Code, uint32_t Word) {
  const DefUse &Values = Facts.defUse();
  DenseMap<unsigned, uint32_t> Known = {{Input, Word}};
  std::vector<uint32_t> Results;
  for (unsigned Index : Code) {
    OneLane Lane;
    for (unsigned Value : Values.reads(Index))
      Lane.set(Values.value(Value).Register,
               Values.constant(Value).value_or(Known.lookup(Value)));
    if (!Lane.run(Facts.instruction(Index)))
      break;
    Results.push_back(0);
    for (unsigned Value : llvm::reverse(Values.writes(Index)))
      Results.back() = Known[Value] = Lane.get(Values.value(Value).Register);
  }
  return Results;
}

/// How many of \p Code it takes to count the bits of \p Input; 0 if they do
/// not.
size_t lengthOfCount(const KernelFacts &Facts, unsigned Input,
                     const Group &Code, size_t Shortest) {
  auto Words = sampleWords(IdiomWordBits, Subkind::CountsOnes);
  Words.push_back(~0U);
  std::vector<std::vector<uint32_t>> Runs;
  for (uint64_t Word : Words)
    Runs.push_back(resultsOn(Facts, Input, Code, uint32_t(Word)));
  for (size_t Length = Shortest; Length <= Runs.front().size(); ++Length) {
    SmallVector<uint32_t, 9> Results;
    for (const std::vector<uint32_t> &Run : Runs)
      Results.push_back(Run[Length - 1]);
    if (differByConstant(Results, Words, Idioms[0]))
      return Length;
  }
  return 0;
}

using IdiomUses = std::map<std::pair<Subkind, unsigned>, Occurrences>;

void findInLoops(const KernelFacts &Facts, IdiomUses &Found) {
  constexpr unsigned LongestLoop = 16;
  for (auto [Index, L] : llvm::enumerate(Facts.loops())) {
    const Block &Body = Facts.flow().block(L.Header);
    if (L.Blocks.size() != 1 || L.Size > LongestLoop ||
        !runs(Facts, Body.Begin) || Facts.instruction(Body.last()).IsLibrary ||
        Facts.anchorOf(Body.Begin) != Body.Begin)
      continue;
    // The branch has the place of the loop's statement.
    if (auto Known = BitLoop(Facts, Index).recognise())
      llvm::append_range(Found[*Known].emplace_back(),
                         llvm::reverse(Body.instructions()));
  }
}

void findInStraightCode(const KernelFacts &Facts, IdiomUses &Found) {
  constexpr size_t Shortest = 10, Longest = 160;
  for (const Block &B : Facts.flow().blocks()) {
    if (B.size() < Shortest || !runs(Facts, B.Begin))
      continue;
    for (auto &[Input, Code] : functionsOfOneWord(Facts, B)) {
      if (Code.size() < Shortest || Code.size() > Longest ||
          llvm::any_of(Code, [&](unsigned Index) {
            const Instruction &I = Facts.instruction(Index);
            return I.IsLibrary || I.is("POPC");
          }))
        continue;
      if (size_t Length = lengthOfCount(Facts, Input, Code, Shortest)) {
        Code.truncate(Length);
        leadWithBusiestLine(Facts, Code);
        Found[{Subkind::CountsOnes, IdiomWordBits}].push_back(std::move(Code));
      }
    }
  }
}

} // namespace

void checkMissedIdiom(const KernelFacts &Facts, std::vector<Observation> &Out) {
  IdiomUses Found;
  findInLoops(Facts, Found);
  findInStraightCode(Facts, Found);
  for (auto &[Known, All] : Found) {
    auto [Form, Bits] = Known;
    int Which = int(Form) - int(Subkind::CountsOnes);
    for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
      Observation Seen =
          observe(Facts, Kind::MissedIdiom, std::move(Cause), Form);
      const Group &First = Seen.Groups.front();
      Seen.Found.Message =
          render(finding::BitByBit(Facts.instruction(First.front()).isBranch(),
                                   First.size(), Which, Bits));
      Seen.Found.Metrics = {{"instructions", First.size()}, {"bits", Bits}};
      Seen.Advice = {advice::CallBitIntrinsic(Which, Bits > IdiomWordBits)};
      grade(Facts, Seen, isHot(Facts, First.front()));
      Out.push_back(std::move(Seen));
    }
  }
}

} // namespace gestell
