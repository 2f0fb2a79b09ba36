// The meaning of each modelled opcode. One with a modifier that is not listed
// here is not modelled, so that a new form gives "unknown" and no wrong value.

#include "Arithmetic.h"
#include "gestell/Analysis/Lanes.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace gestell;
using namespace gestell::lanes;

namespace {

enum Modifier : uint32_t {
  IsLess = 1 << 0,
  IsEqual = 1 << 1,
  IsGreater = 1 << 2,
  Unsigned = 1 << 3,
  Long = 1 << 4,
  High = 1 << 5,
  Wide = 1 << 6,
  Leftward = 1 << 7,
  Wraps = 1 << 8,
  Chained = 1 << 9,
  ByOr = 1 << 10,
  ByXor = 1 << 11,
  SignFilled = 1 << 12,
  AsShift = 1 << 13,
  RoundsUp = 1 << 14,
  Reciprocal = 1 << 15,
  Truncates = 1 << 16,
  Short = 1 << 17,
  NotNegative = 1 << 18,
  NotModelled = 1U << 31,
};

constexpr unsigned WordBits = 32;
constexpr uint64_t WordMask = 0xffffffff;

} // namespace

static uint32_t modifierBits(StringRef Name) {
  return llvm::StringSwitch<uint32_t>(Name)
      .Cases({"MOV", "SHL", "IADD", "LUT", "AND", "R", "S32"}, 0)
      .Cases({"32", "F32", "FTZ", "NTZ"}, 0)
      .Case("LT", IsLess)
      .Case("LE", IsLess | IsEqual)
      .Case("EQ", IsEqual)
      .Case("NE", IsLess | IsGreater)
      .Case("GE", IsGreater | IsEqual)
      .Case("GT", IsGreater)
      .Case("U16", Unsigned | Short)
      .Case("U32", Unsigned)
      .Case("U64", Unsigned | Long)
      .Cases({"S64", "64"}, Long)
      .Case("HI", High)
      .Case("WIDE", Wide)
      .Case("L", Leftward)
      .Case("W", Wraps)
      .Cases({"X", "EX"}, Chained)
      .Case("OR", ByOr)
      .Case("XOR", ByXor)
      .Case("SX32", SignFilled)
      .Case("SH", AsShift)
      .Case("RP", RoundsUp)
      .Case("RCP", Reciprocal)
      .Case("TRUNC", Truncates)
      .Case("RELU", NotNegative)
      .Default(NotModelled);
}

Operation::Operation(const Instruction &I) : Sources(I.sources()) {
  struct Row {
    StringRef Opcode;
    Function Compute;
    uint8_t LeastSources;
    uint8_t MostFlags;
    uint32_t Needs = 0;
  };
  static constexpr Row Table[] = {
      {"MOV", &Operation::move, 1, 0},
      {"R2UR", &Operation::move, 1, 0},
      {"IADD3", &Operation::add, 3, 2},
      {"IADD", &Operation::add, 2, 1},
      {"VIADD", &Operation::add, 2, 0},
      {"IMAD", &Operation::multiplyAdd, 3, 1},
      {"LEA", &Operation::shiftAdd, 3, 1},
      {"SHF", &Operation::shift, 3, 0},
      {"LOP3", &Operation::logic, 5, 1},
      {"PLOP3", &Operation::predicateLogic, 5, 2},
      {"ISETP", &Operation::compare, 3, 2},
      {"SEL", &Operation::select, 3, 0},
      {"IMNMX", &Operation::extreme, 3, 0},
      {"VIMNMX", &Operation::extreme, 3, 0},
      {"VIMNMX3", &Operation::extreme, 4, 0},
      {"VIADDMNMX", &Operation::addExtreme, 4, 0},
      {"IABS", &Operation::absolute, 1, 0},
      {"POPC", &Operation::countBits, 1, 0},
      {"BREV", &Operation::reverseBits, 1, 0},
      {"FLO", &Operation::findLeading, 1, 0},
      {"PRMT", &Operation::permute, 3, 0},
      {"SGXT", &Operation::extend, 2, 0},
      {"BMSK", &Operation::mask, 2, 0},
      {"I2F", &Operation::toFloat, 1, 0, RoundsUp},
      {"F2I", &Operation::toInteger, 1, 0, Truncates},
      {"MUFU", &Operation::reciprocal, 1, 0, Reciprocal},
  };
  StringRef Opcode = I.Opcode;
  if (I.pipe() == Pipe::Uniform)
    Opcode.consume_front("U");
  const Row *Found =
      llvm::find_if(Table, [&](const Row &R) { return R.Opcode == Opcode; });
  if (Found == std::end(Table) || Sources.size() < Found->LeastSources ||
      Sources.size() > MaxSources)
    return;
  for (StringRef Name : I.modifiers())
    Modifiers |= modifierBits(Name);
  unsigned Flags = 0;
  for (const Operand &Op : I.results())
    if (Op.isPredicate() && ++Flags > Found->MostFlags && Op.Base.isVariable())
      return;
  bool Plain = llvm::all_of(Sources, [](const Operand &Op) {
    return !Op.Absolute && Op.Kind != OperandKind::Float && Op.Width <= 2 &&
           (Op.isConstant() || Op.Suffix.empty() || Op.Suffix == "SIGN");
  });
  if (Plain && !has(NotModelled) && (Modifiers & Found->Needs) == Found->Needs)
    Compute = Found->Compute;
}

bool Operation::testsEquality() const {
  return Compute == &Operation::compare && has(IsLess) == has(IsGreater);
}

/// A negated word is its complement plus one, in 33 bits, so that a
/// subtraction carries as it does in the hardware.
uint64_t Operation::modified(unsigned Source, uint64_t Bits) const {
  const Operand &Op = Sources[Source];
  if (!Op.Negated && !Op.Inverted)
    return Bits;
  uint64_t All = Op.isPredicate() ? 1 : Op.Width == 1 ? WordMask : ~0ULL;
  return (Bits ^ All) + (Op.Negated ? 1 : 0);
}

int64_t Operation::extended(const SourceBits &In, unsigned Source) const {
  uint64_t Bits = term(In, Source);
  if (has(Long))
    return static_cast<int64_t>(Bits);
  return has(Unsigned) ? static_cast<int64_t>(Bits & WordMask)
                       : llvm::SignExtend64<WordBits>(Bits);
}

bool Operation::less(int64_t A, int64_t B) const {
  return has(Unsigned) ? uint64_t(A) < uint64_t(B) : A < B;
}

ResultBits Operation::move(const SourceBits &In) const { return {term(In, 0)}; }

ResultBits Operation::add(const SourceBits &In) const {
  uint64_t Sum = 0;
  unsigned LongCarries = 0;
  for (unsigned Source = 0; Source != Sources.size(); ++Source) {
    uint64_t Term = term(In, Source);
    Sum += Term;
    if (Sum < Term || (Sources[Source].Negated && Term == 0))
      ++LongCarries;
  }
  uint64_t Carries = has(Long) ? LongCarries : Sum >> WordBits;
  return {Sum, {Carries >= 1, Carries >= 2}};
}

ResultBits Operation::multiplyAdd(const SourceBits &In) const {
  uint64_t Product = uint64_t(extended(In, 0)) * uint64_t(extended(In, 1));
  uint64_t Carry = Sources.size() > 3 ? term(In, 3) : 0;
  if (!has(Wide | High)) {
    uint64_t Sum = (Product & WordMask) + term(In, 2) + Carry;
    return {Sum, {Sum > WordMask}};
  }
  uint64_t Sum = Product + term(In, 2) + Carry;
  return {has(High) ? Sum >> WordBits : Sum, {Sum < Product}};
}

/// A sign in front of the first source applies to the shifted value.
ResultBits Operation::shiftAdd(const SourceBits &In) const {
  bool NamesUpper = has(High) && !has(SignFilled);
  unsigned Distance = NamesUpper ? 3 : 2;
  uint64_t Whole = NamesUpper ? In[2] << WordBits | In[0]
                              : llvm::SignExtend64<WordBits>(In[0]);
  Whole <<= In[Distance] % WordBits;
  uint64_t Sum = modified(0, has(High) ? Whole >> WordBits : Whole & WordMask) +
                 term(In, 1) +
                 (Sources.size() > Distance + 1 ? term(In, Distance + 1) : 0);
  return {Sum, {Sum > WordMask}};
}

ResultBits Operation::shift(const SourceBits &In) const {
  uint64_t Limit = has(Long) ? 2 * WordBits : WordBits;
  uint64_t Distance = has(Wraps) ? In[1] % Limit : std::min(In[1], Limit);
  uint64_t Whole = In[2] << WordBits | In[0];
  // In two steps, because the distance may be all 64 bits.
  for (uint64_t Step : {Distance / 2, Distance - Distance / 2}) {
    if (has(Leftward))
      Whole <<= Step;
    else
      Whole = has(Unsigned) ? Whole >> Step : uint64_t(int64_t(Whole) >> Step);
  }
  return {has(High) ? Whole >> WordBits : Whole};
}

static uint64_t lookUp(uint64_t Table, uint64_t A, uint64_t B, uint64_t C) {
  uint64_t Bits = 0;
  for (unsigned Row = 0; Row != 8; ++Row)
    if (Table >> Row & 1)
      Bits |= (Row & 4 ? A : ~A) & (Row & 2 ? B : ~B) & (Row & 1 ? C : ~C);
  return Bits;
}

ResultBits Operation::logic(const SourceBits &In) const {
  uint64_t Bits =
      lookUp(In[3], term(In, 0), term(In, 1), term(In, 2)) & WordMask;
  return {Bits, {Bits != 0 || term(In, 4) != 0}};
}

ResultBits Operation::predicateLogic(const SourceBits &In) const {
  auto Bit = [&](unsigned Source) {
    return Sources[Source].isPredicate() ? term(In, Source)
                                         : In[Source] >> (WordBits - 1);
  };
  auto Flag = [&](uint64_t Table) {
    return (lookUp(Table, Bit(0), Bit(1), Bit(2)) & 1) != 0;
  };
  return {0, {Flag(In[3]), Flag(In[4])}};
}

ResultBits Operation::compare(const SourceBits &In) const {
  int64_t A = extended(In, 0);
  int64_t B = extended(In, 1);
  bool Holds = has(less(A, B) ? IsLess : A == B ? IsEqual : IsGreater);
  // Where the upper words are equal, the test of the lower ones decides.
  if (A == B && has(Chained) && Sources.size() > 3)
    Holds = term(In, 3) != 0;
  auto Combine = [&, Other = term(In, 2) != 0](bool Own) {
    return has(ByOr) ? Own || Other : has(ByXor) ? Own != Other : Own && Other;
  };
  return {0, {Combine(Holds), Combine(!Holds)}};
}

ResultBits Operation::select(const SourceBits &In) const {
  return {term(In, term(In, 2) ? 0 : 1)};
}

/// The predicate after the values is true for the least, false for the most.
ResultBits Operation::extreme(const SourceBits &In) const {
  unsigned Values = Sources[2].isPredicate() || Sources.size() == 3 ? 2 : 3;
  int64_t Best = extended(In, 0);
  for (unsigned Source = 1; Source != Values; ++Source)
    if (less(extended(In, Source), Best) == (term(In, Values) != 0))
      Best = extended(In, Source);
  return {uint64_t(has(NotNegative) && Best < 0 ? 0 : Best)};
}

ResultBits Operation::addExtreme(const SourceBits &In) const {
  uint64_t Bits = (term(In, 0) + term(In, 1)) & WordMask;
  int64_t Sum =
      has(Unsigned) ? int64_t(Bits) : llvm::SignExtend64<WordBits>(Bits);
  int64_t Other = extended(In, 2);
  int64_t Best = less(Sum, Other) == (term(In, 3) != 0) ? Sum : Other;
  return {uint64_t(has(NotNegative) && Best < 0 ? 0 : Best)};
}

ResultBits Operation::absolute(const SourceBits &In) const {
  return {uint64_t(std::abs(llvm::SignExtend64<WordBits>(In[0])))};
}

ResultBits Operation::countBits(const SourceBits &In) const {
  return {uint64_t(llvm::popcount(term(In, 0)))};
}

ResultBits Operation::reverseBits(const SourceBits &In) const {
  return {llvm::reverseBits(uint32_t(In[0]))};
}

ResultBits Operation::findLeading(const SourceBits &In) const {
  int64_t Value = extended(In, 0);
  auto Bits = uint32_t(Value < 0 ? ~Value : Value);
  if (Bits == 0)
    return {WordMask};
  return {has(AsShift) ? uint64_t(llvm::countl_zero(Bits))
                       : llvm::Log2_32(Bits)};
}

ResultBits Operation::permute(const SourceBits &In) const {
  uint64_t Bytes = In[2] << WordBits | In[0];
  uint64_t Bits = 0;
  for (unsigned Place = 0; Place != 4; ++Place) {
    uint64_t Choice = In[1] >> 4 * Place;
    uint64_t Byte = Bytes >> 8 * (Choice & 7) & 0xff;
    Bits |= (Choice & 8 ? (Byte >> 7) * 0xff : Byte) << 8 * Place;
  }
  return {Bits};
}

ResultBits Operation::extend(const SourceBits &In) const {
  unsigned Width =
      has(Wraps) ? In[1] % WordBits : std::min<uint64_t>(In[1], WordBits);
  return {has(Unsigned) ? In[0] & llvm::maskTrailingOnes<uint64_t>(Width)
                        : uint64_t(llvm::SignExtend64(In[0], Width))};
}

ResultBits Operation::mask(const SourceBits &In) const {
  auto Bounded = [&](uint64_t Count) {
    return has(Wraps) ? Count % WordBits : std::min<uint64_t>(Count, WordBits);
  };
  return {llvm::maskTrailingOnes<uint64_t>(Bounded(In[1])) << Bounded(In[0])};
}

ResultBits Operation::toFloat(const SourceBits &In) const {
  int64_t Bits = has(Short) ? uint16_t(In[0]) : extended(In, 0);
  long double Exact = has(Unsigned) ? static_cast<long double>(uint64_t(Bits))
                                    : static_cast<long double>(Bits);
  auto Rounded = static_cast<float>(Exact);
  if (Rounded < Exact)
    Rounded = std::nextafter(Rounded, HUGE_VALF);
  return {llvm::bit_cast<uint32_t>(Rounded)};
}

ResultBits Operation::toInteger(const SourceBits &In) const {
  double Value = llvm::bit_cast<float>(uint32_t(In[0]));
  if (Sources[0].Negated)
    Value = -Value;
  int Bits = (has(Long) ? 64 : has(Short) ? 16 : 32) - (has(Unsigned) ? 0 : 1);
  double Limit = std::ldexp(1.0, Bits);
  if (Value >= Limit)
    return {llvm::maskTrailingOnes<uint64_t>(Bits)};
  if (Value >= 0)
    return {uint64_t(Value)};
  if (has(Unsigned) || std::isnan(Value))
    return {0};
  return {uint64_t(int64_t(std::max(Value, -Limit)))};
}

ResultBits Operation::reciprocal(const SourceBits &In) const {
  auto Value = llvm::bit_cast<float>(uint32_t(In[0]));
  float Sign = Sources[0].Negated ? -1 : 1;
  return {llvm::bit_cast<uint32_t>(Value == 0 ? HUGE_VALF : Sign / Value)};
}

std::optional<unsigned> Shuffle::source(int Lane, uint32_t Choice,
                                        uint32_t Bounds) const {
  int Distance = int(Choice % WarpLanes);
  int Segment = int((Bounds >> 8) % WarpLanes);
  int Limit = (Lane & Segment) | (int(Bounds % WarpLanes) & ~Segment);
  int Source = Up          ? Lane - Distance
               : Down      ? Lane + Distance
               : Butterfly ? Lane ^ Distance
                           : (Lane & Segment) | (Distance & ~Segment);
  if (Up ? Source < Limit : Source > Limit)
    return std::nullopt;
  return Source;
}

unsigned lanes::byteShift(StringRef Suffix) {
  return Suffix.size() == 2 ? 8 * (unsigned(Suffix.back() - '0') % 4) : 0;
}
