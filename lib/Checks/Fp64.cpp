// fp64: single-precision data that goes through double precision, as a literal
// without its f makes it do. The check follows each connected stretch of double
// arithmetic to its ends: if no double comes in, goes out or is named, nobody
// wanted it.

#include "Checks.h"
#include "Dataflow.h"
#include "SourceText.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

namespace {

constexpr unsigned DoubleBytes = 8;

bool isDoubleMath(const Instruction &I) {
  return I.category() == Category::Double || (I.is("FRND") && I.has("F64")) ||
         (I.is("MUFU") && (I.has("RCP64H") || I.has("RSQ64H")));
}

bool widens(const Instruction &I) {
  return I.has("F64") && (I.is("I2F") || I.Mnemonic.starts_with("F2F.F64."));
}

bool narrows(const Instruction &I) {
  return I.has("F64") && I.isAny({"F2F", "F2I"}) && !widens(I);
}

/// Whether \p I reads a double that the caller or a __constant__ supplies.
bool readsDoubleConstant(const KernelFacts &Facts, const Instruction &I) {
  constexpr unsigned UserBank = 3;
  return llvm::any_of(I.sources(), [&](const Operand &Op) {
    if (!Op.isConstant())
      return false;
    unsigned Parameter =
        Op.Bank == 0 ? Facts.kernel().parameterAt(Op.Value) : NoIndex;
    return Op.Bank == UserBank ||
           (Parameter != NoIndex &&
            Facts.kernel().Parameters[Parameter].Size >= DoubleBytes);
  });
}

/// One connected stretch of double-precision dataflow.
struct DoubleFlow {
  Group Math;
  Group Conversions;
  /// It holds doubles by design: loads or stores them, or sums in them.
  bool HasDoubleData = false;
  bool TakesFloat = false;
  bool GivesFloat = false;
};

/// Finds stretches by flooding over values, each of which it visits once.
class StretchFinder {
public:
  explicit StretchFinder(const KernelFacts &Facts)
      : Facts(Facts), Uses(Facts.defUse()) {}

  std::optional<DoubleFlow> from(unsigned Index) {
    if (Joined.contains(Index))
      return std::nullopt;
    Now = {};
    join(Index);
    while (!Pending.empty())
      follow(Pending.pop_back_val());
    return std::move(Now);
  }

private:
  void push(ArrayRef<unsigned> Values) {
    for (unsigned Value : Values)
      if (Value != NoIndex && !Uses.value(Value).Register.isPredicate() &&
          Reached.insert(Value).second)
        Pending.push_back(Value);
  }

  void join(unsigned Index) {
    if (!Joined.insert(Index).second)
      return;
    const Instruction &I = Facts.instruction(Index);
    if (widens(I) || narrows(I))
      Now.Conversions.push_back(Index);
    else if (isDoubleMath(I) || I.isCall())
      Now.Math.push_back(Index);
    Now.TakesFloat |= widens(I) && I.is("F2F");
    Now.GivesFloat |= narrows(I) && I.is("F2F");
    if (!widens(I)) {
      Now.HasDoubleData |= readsDoubleConstant(Facts, I);
      if (!I.isCall())
        push(Uses.reads(Index));
    }
    if (!narrows(I) && !I.isCall())
      push(Uses.writes(Index));
  }

  /// Whether \p I can hold half of a double without computing on it as one.
  bool handlesWords(const Instruction &I) const {
    return passesOn(I) || I.isAny({"SHFL", "LOP3"}) ||
           (I.IsLibrary && I.category() == Category::Integer);
  }

  bool isUserAccess(const Instruction &I) const {
    return I.accessesMemory() && !I.IsLibrary && !I.IsSpill &&
           I.accessBytes() >= DoubleBytes && runs(Facts, I.index()) &&
           (I.isLoad() || I.space() != Space::Local);
  }

  void follow(unsigned Value) {
    const RegValue &V = Uses.value(Value);
    // One literal zero serves unrelated code.
    if (V.Kind == ValueKind::Def && Uses.constant(Value))
      return push(V.Previous);
    push(V.Inputs);
    push(V.Previous);
    push(V.FlowsInto);
    Now.HasDoubleData |= V.Kind == ValueKind::Merge && isRunningValue(V);
    if (V.Kind == ValueKind::Def)
      followSource(Facts.instruction(V.Inst));
    for (unsigned Reader : V.Readers)
      followReader(Facts.instruction(Reader), Value);
  }

  void followSource(const Instruction &I) {
    if (I.isLoad() && I.space() == Space::Constant)
      Now.HasDoubleData |= readsDoubleConstant(Facts, I);
    else if (isUserAccess(I))
      Now.HasDoubleData = true;
    else if (isDoubleMath(I) || widens(I) || handlesWords(I) || isMathCall(I))
      join(I.index());
  }

  void followReader(const Instruction &I, unsigned Value) {
    if (isUserAccess(I) && !I.isLoad() && I.data())
      Now.HasDoubleData |=
          is_contained(valuesOf(Facts, I.index(), *I.data()), Value);
    else if (isDoubleMath(I) || narrows(I) || handlesWords(I) || isMathCall(I))
      join(I.index());
  }

  static bool isMathCall(const Instruction &I) {
    return I.isCall() && I.Callee.starts_with("__");
  }

  /// A double that the user's loop carries is a variable of that type: a float
  /// would be narrowed in each trip.
  bool isRunningValue(const RegValue &Merge) const {
    unsigned Loop = Facts.flow().block(Merge.Block).Loop;
    if (Loop == NoIndex || Facts.loops()[Loop].Header != Merge.Block)
      return false;
    return llvm::any_of(Merge.Inputs, [&](unsigned Input) {
      const RegValue &V = Uses.value(Input);
      return V.Kind == ValueKind::Def && Facts.flow().loopHas(Loop, V.Inst) &&
             isDoubleMath(Facts.instruction(V.Inst)) &&
             !Facts.instruction(V.Inst).IsLibrary && runs(Facts, V.Inst);
    });
  }

  const KernelFacts &Facts;
  const DefUse &Uses;
  llvm::DenseSet<unsigned> Joined, Reached;
  SmallVector<unsigned, 32> Pending;
  DoubleFlow Now;
};

/// The first floating literal on the line that lacks a suffix, or nothing.
StringRef doubleLiteral(StringRef Code) {
  for (StringRef Word : wordsOf(Code))
    if (((llvm::isDigit(Word.front()) || Word.front() == '.') &&
         !Word.starts_with_insensitive("0x") &&
         Word.find_first_of(".eE") != StringRef::npos &&
         !llvm::isAlpha(Word.back())) ||
        (Word.starts_with("M_") && !Word.ends_with("f")))
      return Word;
  return {};
}

/// The type, one of its vectors, or an intrinsic that converts it. Any other
/// name may mean anything by "double".
bool isWordForDouble(StringRef Word) {
  Word.consume_front("make_");
  return Word.rtrim("1234") == "double" || Word == "float64" ||
         Word == "float64_t" ||
         (Word.starts_with("__") && Word.contains("double"));
}

/// Whether the source of some instruction names the type.
bool namesDouble(const KernelFacts &Facts, ArrayRef<unsigned> Instructions,
                 DenseMap<const char *, bool> &Lines) {
  return llvm::any_of(Instructions, [&](unsigned Index) {
    StringRef Code = codeOf(Facts, Index);
    auto [Known, IsNew] = Lines.try_emplace(Code.data());
    if (IsNew)
      Known->second = llvm::any_of(wordsOf(Code), isWordForDouble) ||
                      usesVariableOfType(Facts, Index, "double");
    return Known->second;
  });
}

/// The maths library's own use of doubles, in a function of floats or in a
/// routine whose caller is judged instead.
bool isLibrarysOwn(const KernelFacts &Facts, const Instruction &I) {
  if (const Subroutine *Routine = Facts.kernel().routineOf(I))
    if (Routine->IsInternal || StringRef(Routine->Name).starts_with("__"))
      return true;
  StringRef Name = libraryName(I);
  return Name.ends_with("f") && Name != "erf" && Name != "modf" &&
         !Name.ends_with("cdf");
}

void report(const KernelFacts &Facts, Occurrences Cause, Subkind Form,
            std::vector<Observation> &Out) {
  Observation Seen = observe(Facts, Kind::Fp64, std::move(Cause), Form);
  unsigned Loop = Seen.Found.Loop.value_or(NoIndex);
  unsigned Math = 0;
  unsigned Conversions = 0;
  StringRef Function;
  for (unsigned Index : instructionsOf(Seen.Groups)) {
    const Instruction &I = Facts.instruction(Index);
    if (Facts.loopOf(Index) == Loop)
      ++(widens(I) || narrows(I) ? Conversions : Math);
    if (Function.empty())
      Function = libraryName(I);
  }
  bool Deliberate = Form == Subkind::DeliberateDouble;
  Finding &Found = Seen.Found;
  Found.Message = render(
      finding::InDouble(Deliberate, Math, Conversions, eachTrip(Facts, Seen)));
  Found.Metrics = {{"fp64_instructions", Math}, {"conversions", Conversions}};
  StringRef Literal = doubleLiteral(codeOf(Facts, Seen.Groups[0][0]));
  Seen.Advice = {Deliberate                  ? advice::FloatThroughout()
                 : Literal.starts_with("M_") ? advice::CastConstant(Literal)
                 : !Literal.empty()          ? advice::FloatLiteral(Literal)
                 : !Function.empty()         ? advice::FloatFunction(Function)
                                             : advice::FloatForms()};
  // The conversions go. The same work in floats takes at most half the time.
  WhatIf Cure;
  for (unsigned Index : instructionsOf(Seen.Groups))
    Cure.scale(Index, widens(Facts.instruction(Index)) ||
                              narrows(Facts.instruction(Index))
                          ? 0
                          : 0.5);
  grade(Facts, Seen, Deliberate ? Evidence::Doubtful : Evidence::Customary,
        Deliberate ? WhatIf() : std::move(Cure));
  Out.push_back(std::move(Seen));
}

} // namespace

void checkFp64(const KernelFacts &Facts, std::vector<Observation> &Out) {
  StretchFinder Finder(Facts);
  DenseMap<const char *, bool> Lines;
  std::map<Subkind, Occurrences> Found;
  auto Ignored = [&](unsigned Index) {
    return !runs(Facts, Index) ||
           isLibrarysOwn(Facts, Facts.instruction(Index));
  };
  for (const Instruction &I : Facts.instructions()) {
    if (!isDoubleMath(I) || Ignored(I.index()))
      continue;
    std::optional<DoubleFlow> S = Finder.from(I.index());
    if (!S)
      continue;
    llvm::erase_if(S->Math, Ignored);
    llvm::erase_if(S->Conversions, Ignored);
    if (S->Conversions.empty())
      continue;
    Group All = S->Math;
    leadWithBusiestLine(Facts, All);
    // The line to edit is the one with the literal.
    std::stable_partition(All.begin(), All.end(), [&](unsigned Index) {
      return !doubleLiteral(codeOf(Facts, Index)).empty();
    });
    llvm::append_range(All, S->Conversions);
    // Work on integers may need a double's 53 bits. Where no source shows what
    // was meant, only a round trip from floats to floats is likely a slip.
    bool IsSlip = (S->TakesFloat && S->GivesFloat) ||
                  (Facts.sourceOf(All.front()) &&
                   (S->TakesFloat || S->GivesFloat ||
                    !doubleLiteral(codeOf(Facts, All.front())).empty()));
    bool Deliberate =
        !IsSlip || S->HasDoubleData || namesDouble(Facts, All, Lines);
    if (!Deliberate || S->TakesFloat)
      Found[Deliberate ? Subkind::DeliberateDouble : Subkind::Plain].push_back(
          std::move(All));
  }
  for (auto &[Form, All] : Found)
    for (Occurrences &Cause : foldByPlace(Facts, std::move(All)))
      report(Facts, std::move(Cause), Form, Out);
}

} // namespace gestell
