// The syntax of one SASS instruction, as nvdisasm prints it.

#include "SassSyntax.h"
#include "Opcodes.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>
#include <cstdlib>

using namespace gestell;

/// Takes a register off the front of \p Text, if one is there.
static Reg takeRegister(StringRef &Text) {
  StringRef Rest = Text;
  bool Uniform = Rest.consume_front("U");
  bool Predicate = Rest.consume_front("P");
  if (!Predicate && !Rest.consume_front("R"))
    return {};
  unsigned Number = Reg::Fixed;
  if (!Rest.consume_front(Predicate ? "T" : "Z") &&
      (Rest.consumeInteger(10, Number) || Number >= Reg::Fixed))
    return {};
  if (!Rest.empty() && (llvm::isAlnum(Rest.front()) || Rest.front() == '_'))
    return {};
  Text = Rest;
  RegFile File =
      Predicate ? (Uniform ? RegFile::UniformPredicate : RegFile::Predicate)
                : (Uniform ? RegFile::Uniform : RegFile::General);
  return {File, static_cast<uint8_t>(Number)};
}

bool gestell::parseHex(StringRef Text, int64_t &Value) {
  bool Negative = Text.consume_front("-");
  uint64_t Magnitude = 0;
  if (!Text.consume_front("0x") || Text.getAsInteger(16, Magnitude))
    return false;
  Value = static_cast<int64_t>(Negative ? 0 - Magnitude : Magnitude);
  return true;
}

static bool parseFloat(StringRef Text, double &Value) {
  StringRef Digits = Text.ltrim("+-");
  if (Digits == "QNAN" || Digits == "SNAN" || Digits == "NAN") {
    Value = std::nan("");
    return true;
  }
  if (Digits == "INF") {
    Value = Text.front() == '-' ? -HUGE_VAL : HUGE_VAL;
    return true;
  }
  return !Digits.empty() && llvm::isDigit(Digits.front()) &&
         !Text.getAsDouble(Value, /*AllowInexact=*/true);
}

/// Reads the "R2.64+UR4+0x10" between the brackets of an address.
static bool parseSum(StringRef Sum, Operand &Op) {
  for (StringRef Term : llvm::split(Sum, '+')) {
    Term = Term.trim();
    Reg R = takeRegister(Term);
    if (!R) {
      if (!parseHex(Term, Op.Value))
        return false;
      continue;
    }
    if (R.isPredicate() || !(Term.empty() || Term.starts_with(".")))
      return false;
    if (R.isUniform() && Op.isAddress()) {
      Op.Index = R;
      Op.IndexWidth = Term == ".64" ? 2 : 1;
      continue;
    }
    Op.Base = R;
    Op.Suffix = Term.substr(1);
    for (StringRef Part : llvm::split(Op.Suffix, '.')) {
      if (Part == "64")
        Op.Width = 2;
      else if (Part.consume_front("X") && Part.getAsInteger(10, Op.Scale))
        return false;
    }
  }
  return true;
}

/// Takes a "[...]" off the front of \p Text.
static std::optional<StringRef> takeBrackets(StringRef &Text) {
  size_t Close = Text.find(']');
  if (!Text.starts_with("[") || Close == StringRef::npos)
    return std::nullopt;
  StringRef Inside = Text.slice(1, Close);
  Text = Text.substr(Close + 1).ltrim(' ');
  return Inside;
}

/// Reads c[..][..], cx[..][..], desc[..][..], gdesc[..], tmem[..] and [..].
static bool parseBracketed(StringRef &Text, Operand &Op) {
  StringRef Prefix = Text.take_until([](char C) { return C == '['; });
  Text = Text.substr(Prefix.size());
  std::optional<StringRef> First = takeBrackets(Text);
  if (!First)
    return false;
  std::optional<StringRef> Second = takeBrackets(Text);
  Op.Kind = Prefix == "c" || Prefix == "cx" ? OperandKind::Constant
                                            : OperandKind::Address;
  if (Prefix == "c") {
    int64_t Bank = 0;
    if (!parseHex(*First, Bank))
      return false;
    Op.Bank = static_cast<uint8_t>(Bank);
  } else if (Second || Prefix == "desc" || Prefix == "gdesc") {
    Op.Descriptor = takeRegister(*First);
    // No numbered bank, so it is never taken for a parameter.
    Op.Bank = 0xff;
  } else {
    Second = First;
  }
  return !Second || parseSum(*Second, Op);
}

static bool parseOperand(StringRef Text, Operand &Op) {
  Op.Text = Text;
  if (parseHex(Text, Op.Value)) {
    Op.Kind = OperandKind::Integer;
    return true;
  }
  if (parseFloat(Text, Op.Real)) {
    Op.Kind = OperandKind::Float;
    return true;
  }
  Op.Negated = Text.consume_front("-");
  Op.Inverted = Text.consume_front("~") || Text.consume_front("!");
  Op.Absolute = Text.consume_front("|");
  if ((Op.Base = takeRegister(Text))) {
    Op.Kind = OperandKind::Register;
  } else if (Text.contains('[')) {
    if (!parseBracketed(Text, Op))
      return false;
  } else {
    Op.Kind =
        Text.starts_with("SR") ? OperandKind::Special : OperandKind::Other;
    return !Text.empty();
  }
  Text.consume_front("|");
  Text.consume_front(".reuse");
  Text.consume_back("|");
  Text.consume_back(".reuse");
  if (Text.consume_front("."))
    Op.Suffix = Text;
  else if (!Text.empty())
    return false;
  return true;
}

/// Commas part operands, and so does the space in "RET.REL.NODEC R4 0x0".
static bool parseOperands(StringRef Text, Instruction &I) {
  constexpr size_t MaxOperands = 16;
  while (!(Text = Text.ltrim(", ")).empty()) {
    size_t End = 0;
    while (End != Text.size() && Text[End] != ',' &&
           (Text[End] != ' ' || Text.substr(End).starts_with(" [")))
      ++End;
    if (I.Operands.size() == MaxOperands ||
        !parseOperand(Text.take_front(End), I.Operands.emplace_back()))
      return false;
    Text = Text.substr(End);
  }
  return true;
}

/// Whether \p I has the operands that its readers take for granted.
static bool isComplete(const Instruction &I) {
  switch (I.category()) {
  case Category::Integer:
  case Category::Float:
  case Category::Half:
  case Category::Double:
  case Category::Convert:
  case Category::Move:
  case Category::Predicate:
    return !I.results().empty() && !I.sources().empty();
  case Category::Load:
  case Category::Store:
    return I.address() && I.data();
  case Category::Atomic:
    // ATOMS.POPC.INC sends no data.
    return I.address();
  default:
    return true;
  }
}

void gestell::parseInstruction(Instruction &I) {
  StringRef Rest = I.Text;
  if (Rest.consume_front("@")) {
    I.GuardInverted = Rest.consume_front("!");
    I.Guard = takeRegister(Rest);
    if (!I.Guard.isPredicate()) {
      I.Guard = {};
      return;
    }
    Rest = Rest.ltrim(' ');
  }
  std::tie(I.Mnemonic, Rest) = Rest.split(' ');
  I.Opcode = I.Mnemonic.split('.').first;
  if (parseOperands(Rest, I))
    I.Info = findOpcode(I.Opcode);
  else
    I.Operands.clear();
  resolveOperands(I);
  if (!isComplete(I))
    I.Info = nullptr;
}
