// Reads a loop's counter for its trips, and the copies in its body for how far
// it was unrolled.

#include "LoopShape.h"
#include "LoopStatement.h"
#include <numeric>

using namespace gestell;

namespace {

/// A value as the merge at a loop's header plus what the loop has added since.
struct Advance {
  unsigned Merge = NoIndex;
  int64_t Literal = 0;
  /// The additions of an amount that is not a literal.
  unsigned Strides = 0;
};

/// The comparison of a counter that decides whether a loop goes on.
struct ExitTest {
  const Instruction *Compare = nullptr;
  bool GoesOnIfTrue = false;
  /// Otherwise another condition can end the loop sooner.
  bool DecidesAlone = true;
  bool CounterIsFirst = false;
  Advance Tested, Step;
  unsigned Start = NoIndex; ///< The counter's value on entry.
  std::optional<uint32_t> Bound;
};

class LoopReader {
public:
  LoopReader(const KernelFacts &Facts, unsigned Index)
      : Facts(Facts), Flow(Facts.flow()), Values(Facts.defUse()), Index(Index),
        L(Flow.loops()[Index]) {}
  LoopShape run() const;

private:
  std::optional<uint32_t> literal(unsigned Inst, const Operand &Op) const;
  bool isInvariant(unsigned Value) const;
  unsigned stepBack(unsigned Value, Advance &Sum) const;
  std::optional<Advance> advanceOf(unsigned Value) const;
  bool readCounter(ExitTest &Test, unsigned Position) const;
  std::optional<ExitTest> testBehind(unsigned Reader, Reg Condition,
                                     bool GoesOnIfTrue) const;
  std::optional<ExitTest> exitTest(unsigned Exiting) const;
  std::optional<uint64_t> trips(const ExitTest &Test) const;
  std::optional<double> remainderTrips(const ExitTest &Test) const;
  bool onlyWaits() const;
  std::optional<unsigned> unroll(const std::optional<ExitTest> &Test) const;

  const KernelFacts &Facts;
  const ControlFlow &Flow;
  const DefUse &Values;
  unsigned Index;
  const Loop &L;
};

} // namespace

std::optional<uint32_t> LoopReader::literal(unsigned Inst,
                                            const Operand &Op) const {
  if (Op.Kind == OperandKind::Integer || Op.isZero())
    return static_cast<uint32_t>(Op.Value);
  if (!Op.isRegister() || Op.Inverted)
    return std::nullopt;
  std::optional<uint32_t> Held =
      Values.constant(Values.valueRead(Inst, Op.Base));
  return Held && Op.Negated ? 0 - *Held : Held;
}

bool LoopReader::isInvariant(unsigned Value) const {
  if (Value == NoIndex)
    return true;
  const RegValue &V = Values.value(Value);
  return !Flow.loopHasBlock(Index, V.Block) ||
         (V.Kind == ValueKind::Def &&
          Facts.instruction(V.Inst).space() == Space::Constant);
}

/// The operands that \p I sums, and those that it scales first.
static bool splitSum(const Instruction &I,
                     SmallVector<const Operand *, 3> &Terms, bool &HasProduct) {
  ArrayRef<Operand> Ops = I.sources();
  if (const Operand *Moved = I.movedOperand()) {
    Terms.push_back(Moved);
  } else if (I.has("X") || I.has("HI")) {
    return false;
  } else if (I.isAny({"IADD3", "UIADD3", "IADD", "VIADD", "UVIADD"})) {
    for (const Operand &Op : Ops)
      Terms.push_back(&Op);
  } else if (I.isAny({"IMAD", "UIMAD"}) && Ops.size() == 3) {
    HasProduct = !I.has("IADD");
    if (!HasProduct)
      Terms.push_back(&Ops.front());
    Terms.push_back(&Ops[2]);
  } else if (I.isAny({"LEA", "ULEA"}) && Ops.size() == 3) {
    HasProduct = true;
    Terms.push_back(&Ops[1]);
  }
  return !Terms.empty();
}

/// The value to which \p Value adds something invariant, or NoIndex.
unsigned LoopReader::stepBack(unsigned Value, Advance &Sum) const {
  const RegValue &V = Values.value(Value);
  if (V.Kind != ValueKind::Def || V.Previous != NoIndex)
    return NoIndex;
  const Instruction &I = Facts.instruction(V.Inst);
  SmallVector<const Operand *, 3> Terms;
  bool HasProduct = false;
  if (!splitSum(I, Terms, HasProduct) || I.operand(0).Base != V.Register)
    return NoIndex;
  Sum.Strides += HasProduct;
  unsigned Varying = NoIndex;
  for (const Operand *Term : Terms) {
    unsigned Read =
        Term->isRegister() ? Values.valueRead(V.Inst, Term->Base) : NoIndex;
    if (std::optional<uint32_t> Amount = literal(V.Inst, *Term))
      Sum.Literal += static_cast<int32_t>(*Amount);
    else if (isInvariant(Read))
      ++Sum.Strides;
    else if (Term->Negated || std::exchange(Varying, Read) != NoIndex)
      return NoIndex;
  }
  return Varying;
}

std::optional<Advance> LoopReader::advanceOf(unsigned Value) const {
  Advance Sum;
  for (; !isInvariant(Value); Value = stepBack(Value, Sum)) {
    const RegValue &V = Values.value(Value);
    if (V.Kind == ValueKind::Merge && V.Block == L.Header) {
      Sum.Merge = Value;
      return Sum;
    }
  }
  return std::nullopt;
}

/// Whether the compared operand at \p Position is a counter.
bool LoopReader::readCounter(ExitTest &Test, unsigned Position) const {
  unsigned Inst = Test.Compare->index();
  ArrayRef<Operand> Ops = Test.Compare->sources();
  std::optional<Advance> Tested =
      advanceOf(Values.valueRead(Inst, Ops[Position].Base));
  if (!Tested)
    return false;
  std::optional<Advance> Step;
  SmallVector<unsigned, 2> Starts;
  for (auto [From, Input] : llvm::zip(Flow.block(L.Header).Predecessors,
                                      Values.value(Tested->Merge).Inputs)) {
    if (!Flow.loopHasBlock(Index, From))
      Starts.push_back(Input);
    else if (Step = advanceOf(Input); !Step || Step->Merge != Tested->Merge)
      return false;
  }
  if (!Step)
    return false;
  Test.CounterIsFirst = Position == 0;
  Test.Tested = *Tested;
  Test.Step = *Step;
  Test.Start = !Starts.empty() && llvm::all_equal(Starts) ? Starts[0] : NoIndex;
  Test.Bound = literal(Inst, Ops[1 - Position]);
  return true;
}

/// Branches cannot read a uniform predicate before sm_100, so it is copied.
static bool copiesPredicate(const Instruction &I) {
  ArrayRef<Operand> Ops = I.sources();
  return I.is("PLOP3") && Ops.size() == 5 && Ops[0].Text == "PT" &&
         Ops[1].Text == "PT" && Ops[3].Value == 0x80;
}

std::optional<ExitTest> LoopReader::testBehind(unsigned Reader, Reg Condition,
                                               bool GoesOnIfTrue) const {
  unsigned Inst = Values.uniqueDefinition(Reader, Condition);
  if (Inst != NoIndex && copiesPredicate(Facts.instruction(Inst))) {
    const Operand &Copied = Facts.instruction(Inst).sources()[2];
    GoesOnIfTrue ^= Copied.Inverted;
    Inst = Values.uniqueDefinition(Inst, Copied.Base);
  }
  // A 64-bit comparison reads its low half's through the last operand.
  if (Inst != NoIndex && Facts.instruction(Inst).has("EX"))
    Inst = Values.uniqueDefinition(Inst,
                                   Facts.instruction(Inst).lastOperand().Base);
  if (Inst == NoIndex)
    return std::nullopt;
  ExitTest Test;
  Test.Compare = &Facts.instruction(Inst);
  Test.GoesOnIfTrue = GoesOnIfTrue;
  if (Test.Compare->isAny({"ISETP", "UISETP"}) &&
      Test.Compare->sources().size() >= 3 &&
      (readCounter(Test, 0) || readCounter(Test, 1)))
    return Test;
  return std::nullopt;
}

std::optional<ExitTest> LoopReader::exitTest(unsigned Exiting) const {
  const Block &B = Flow.block(Exiting);
  const Instruction &Branch = Facts.instruction(B.last());
  // It is taken if its guard and its predicate operand both hold.
  SmallVector<std::pair<Reg, bool>, 2> Conditions;
  if (Branch.isPredicated())
    Conditions.emplace_back(Branch.Guard, Branch.GuardInverted);
  for (const Operand &Op : Branch.Operands)
    if (Op.isPredicate() && Op.Base.isVariable())
      Conditions.emplace_back(Op.Base, Op.Inverted);
  bool TakenGoesOn =
      Branch.isBranch() && Flow.loopHasBlock(Index, B.Successors[0]);
  if (Conditions.size() > 1 && !TakenGoesOn)
    return std::nullopt;
  for (auto [Condition, Inverted] : Conditions) {
    if (std::optional<ExitTest> Test =
            testBehind(B.last(), Condition, TakenGoesOn != Inverted)) {
      Test->DecidesAlone =
          Conditions.size() == 1 && Test->Compare->sources()[2].Base.isFixed();
      return Test;
    }
  }
  return std::nullopt;
}

std::optional<uint64_t> LoopReader::trips(const ExitTest &Test) const {
  std::optional<uint32_t> Start = Values.constant(Test.Start);
  const Instruction &Compare = *Test.Compare;
  // Whatever the comparison is combined with must not keep the loop going.
  bool Suffices = Compare.sources()[2].Text.ends_with("PT")
                      ? Compare.has("AND")
                      : Compare.has(Test.GoesOnIfTrue ? "AND" : "OR");
  if (!Start || !Test.Bound || Test.Step.Strides || Test.Tested.Strides ||
      !Test.Step.Literal || !Suffices)
    return std::nullopt;
  // The distance from the first value tested to the bound, in the direction of
  // travel.
  int64_t Step = std::abs(Test.Step.Literal);
  bool Rises = Test.Step.Literal > 0;
  auto Gap = static_cast<int32_t>(*Test.Bound - *Start -
                                  static_cast<uint32_t>(Test.Tested.Literal));
  int64_t Distance = Rises ? int64_t(Gap) : -int64_t(Gap);
  if (Distance < 0)
    return std::nullopt;
  auto GoesOn = [&](bool Less, bool Greater) {
    if (!Test.CounterIsFirst)
      std::swap(Less, Greater);
    bool True =
        Less      ? Compare.has("LT") || Compare.has("LE") || Compare.has("NE")
        : Greater ? Compare.has("GT") || Compare.has("GE") || Compare.has("NE")
                  : Compare.has("EQ") || Compare.has("LE") || Compare.has("GE");
    return True == Test.GoesOnIfTrue;
  };
  if (!GoesOn(Rises, !Rises))
    return std::nullopt;
  if (Distance % Step == 0 && !GoesOn(false, false))
    return Distance / Step + 1;
  if (GoesOn(!Rises, Rises))
    return std::nullopt;
  return Distance / Step + 2;
}

/// The remainder of an unrolled loop counts up or down to "n & 3".
std::optional<double> LoopReader::remainderTrips(const ExitTest &Test) const {
  constexpr int64_t LargestMask = 31;
  if (std::abs(Test.Step.Literal) != 1 || Test.Step.Strides)
    return std::nullopt;
  const Operand &Other = Test.Compare->sources()[Test.CounterIsFirst ? 1 : 0];
  unsigned Value = Test.Bound
                       ? Test.Start
                       : Values.valueRead(Test.Compare->index(), Other.Base);
  // A move or a negation may stand between.
  for (unsigned Steps = 0; Steps != 3 && Value != NoIndex; ++Steps) {
    unsigned Inst = Values.value(Value).Inst;
    if (Inst == NoIndex)
      break;
    const Instruction &I = Facts.instruction(Inst);
    ArrayRef<Operand> Ops = I.sources();
    if (I.isAny({"LOP3", "ULOP3"}) && Ops.size() > 3 && Ops[3].Value == 0xc0 &&
        Ops[1].Value > 0 && Ops[1].Value <= LargestMask)
      return static_cast<double>(Ops[1].Value + 1) / 2;
    if (Values.reads(Inst).size() != 1 || I.isLoad())
      break;
    Value = Values.reads(Inst).front();
  }
  return std::nullopt;
}

/// A loop that polls an mbarrier.
bool LoopReader::onlyWaits() const {
  constexpr unsigned LongestPoll = 12;
  if (L.Size > LongestPoll)
    return false;
  bool Polls = false;
  for (unsigned Inst : Flow.instructionsOf(Index)) {
    const Instruction &I = Facts.instruction(Inst);
    if (I.accessesMemory() || I.isTensor())
      return false;
    Polls |= I.is("SYNCS") && I.has("PHASECHK");
  }
  return Polls;
}

/// Whether each iteration of a source loop has its own copy of \p I. Integer
/// arithmetic is folded across iterations, and a reciprocal may be shared.
static bool isCopiedByUnrolling(const Instruction &I) {
  if (I.IsSpill || I.isMove() || I.Mnemonic == "MUFU.RCP")
    return false;
  switch (I.category()) {
  case Category::Float:
  case Category::Half:
  case Category::Double:
  case Category::Tensor:
  case Category::Texture:
  case Category::Warp:
  case Category::Barrier:
  case Category::Call:
    return true;
  default:
    return I.accessesMemory();
  }
}

namespace {

/// The greatest common divisors of the counts of like instructions.
struct Copies {
  unsigned Narrow = 0;
  unsigned Wide = 0; ///< Of accesses that may serve several iterations each.
  bool HasLines = false;
};

} // namespace

static Copies countCopies(const KernelFacts &Facts, unsigned LoopIndex) {
  using Place = std::vector<std::pair<unsigned, unsigned>>;
  std::map<std::tuple<Place, Category, Space, bool>, unsigned> Counts;
  Copies Found;
  const ControlFlow &Flow = Facts.flow();
  for (unsigned Index : Flow.loops()[LoopIndex].Blocks) {
    if (Flow.block(Index).Loop != LoopIndex)
      continue;
    for (unsigned Inst : Flow.block(Index).instructions()) {
      const Instruction &I = Facts.instruction(Inst);
      if (Facts.isCold(Inst) || !isCopiedByUnrolling(I))
        continue;
      Place Where;
      for (const Frame &F : I.frames())
        Where.emplace_back(F.Line, F.Column);
      Found.HasLines |= !Where.empty();
      ++Counts[{Where, I.category(), I.space(), I.accessBytes() > 4}];
    }
  }
  for (const auto &[Key, Count] : Counts) {
    unsigned &Divisor = std::get<bool>(Key) ? Found.Wide : Found.Narrow;
    Divisor = std::gcd(Divisor, Count);
  }
  return Found;
}

std::optional<unsigned>
LoopReader::unroll(const std::optional<ExitTest> &Test) const {
  // Unrolling multiplies the counter's step and every count in the body, so it
  // divides them all. An inner loop that was unrolled multiplies only the body.
  Copies Body = countCopies(Facts, Index);
  unsigned All = std::gcd(Body.Narrow, Body.Wide);
  unsigned Step = 0;
  if (Test && Test->Step.Strides > 1)
    Step = Test->Step.Strides;
  else if (Test && !Test->Step.Strides)
    Step = static_cast<unsigned>(std::abs(Test->Step.Literal));

  constexpr unsigned LargestUnroll = 128;
  if (Step == 1 || (Step && Body.Narrow == Step && Step <= LargestUnroll))
    return Step;
  if (!All)
    return L.Children.empty() ? std::nullopt : std::optional<unsigned>(1);
  unsigned Common = std::gcd(All, Step);
  // A wide access may be one iteration's vector, or several iterations merged.
  if (Body.Narrow && std::gcd(Body.Narrow, Step) != Common)
    return std::nullopt;
  if (Common == 1 || (Body.HasLines && Common <= LargestUnroll) ||
      (Common == Step && Step <= LargestUnroll))
    return Common;
  return std::nullopt;
}

LoopShape LoopReader::run() const {
  LoopShape Shape;
  // The test that every trip makes, nearest the end.
  std::optional<ExitTest> Test;
  unsigned HotExits = 0;
  for (unsigned Exiting : llvm::reverse(L.Exiting)) {
    const Block &B = Flow.block(Exiting);
    HotExits += B.MayEnd || llvm::none_of(B.Successors, [&](unsigned Next) {
                  return Facts.coldReason(Flow.block(Next).Begin) ==
                         ColdReason::Failure;
                });
    if (!Test && B.Loop == Index && Flow.dominates(Exiting, L.Latches.back()))
      Test = exitTest(Exiting);
  }
  Shape.Source =
      findLoopStatement(Facts, Index, Test ? Test->Compare : nullptr);
  Shape.Unroll = unroll(Test);

  std::optional<uint64_t> Most = Test ? trips(*Test) : std::nullopt;
  if (HotExits == 1 && Most && Test->DecidesAlone)
    Shape.Trips = Most;
  if (Most)
    Shape.LikelyTrips = static_cast<double>(*Most);
  else if (onlyWaits())
    Shape.LikelyTrips = 1;
  else if (Test)
    Shape.LikelyTrips = remainderTrips(*Test);
  return Shape;
}

LoopShape gestell::findLoopShape(const KernelFacts &Facts, unsigned LoopIndex) {
  return LoopReader(Facts, LoopIndex).run();
}
