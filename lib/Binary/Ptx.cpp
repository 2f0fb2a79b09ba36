// Reads PTX as functions and statements. It checks little, and skips what it
// does not know: ptxas is the judge of PTX.

#include "gestell/Binary/Ptx.h"
#include "PtxLexer.h"
#include "PtxTypes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MathExtras.h"

using namespace gestell;

namespace {

/// Real PTX nests its braces three or four deep.
constexpr size_t MaxScopeDepth = 256;

/// The names that one pair of braces declares.
struct Scope {
  /// The width of each register, or of each family such as %r<9>.
  llvm::StringMap<unsigned> Declared;
  /// The index that a register got when it was first used.
  llvm::StringMap<unsigned> Used;
  llvm::StringMap<unsigned> Labels;
  llvm::StringMap<SmallVector<StringRef, 4>> BranchTables;
  /// Branches whose label is still to be found.
  std::vector<std::pair<unsigned, StringRef>> Jumps;
};

class PtxParser {
public:
  explicit PtxParser(PtxModule &M) : M(M), Lex(*M.Text) {}
  Error run();

private:
  unsigned takeNumber();
  Dim3 takeDim3();
  void skipLine(unsigned Line);
  void skipStatement();
  void parseTarget(unsigned Line);
  void parseFile(unsigned Line);
  PtxVariable parseVariable(Space Where);
  void parseParameters(std::vector<PtxVariable> &Into);
  bool parseSignature(PtxFunction &F);
  Error parseFunction(PtxToken Keyword);
  void parseRegisters(StringRef Keyword);
  void parseDirective(PtxToken Directive);
  void parseLabel(StringRef Name);
  void closeScope();
  unsigned findRegister(StringRef Name);
  void parseOperands(PtxStatement &S);
  void parseStatement(PtxToken First);

  PtxModule &M;
  PtxLexer Lex;
  PtxFunction Function;
  std::vector<Scope> Scopes;
  PtxLocation Location;
  bool AfterLabel = false;
};

} // namespace

static StringRef spanning(StringRef First, StringRef Last) {
  return {First.data(), static_cast<size_t>(Last.end() - First.begin())};
}

unsigned PtxParser::takeNumber() {
  unsigned Number = 0;
  if (!Lex.peek().Text.getAsInteger(0, Number))
    Lex.take();
  return Number;
}

Dim3 PtxParser::takeDim3() {
  Dim3 Size = {takeNumber(), 1, 1};
  for (unsigned Axis = 1; Axis != 3 && Lex.consume(","); ++Axis)
    Size[Axis] = takeNumber();
  return Size;
}

void PtxParser::skipLine(unsigned Line) {
  while (Lex.peek() && Lex.peek().Line == Line)
    Lex.take();
}

void PtxParser::skipStatement() {
  while (Lex.peek() && !Lex.take().is(";")) {
  }
}

void PtxParser::parseTarget(unsigned Line) {
  while (Lex.peek() && Lex.peek().Line == Line) {
    StringRef Word = Lex.take().Text;
    M.IsDebug |= Word == "debug";
    M.Target = Arch::parse(Word).value_or(M.Target);
  }
}

/// Undoes the backslash and octal escapes of a quoted string.
static std::string unquote(StringRef Quoted) {
  Quoted.consume_front("\"");
  Quoted.consume_back("\"");
  std::string Text;
  while (!Quoted.empty()) {
    uint8_t Code = 0;
    if (Quoted.consume_front("\\") &&
        !Quoted.take_front(3).getAsInteger(8, Code)) {
      Text += static_cast<char>(Code);
      Quoted = Quoted.substr(3);
    } else {
      Text += Quoted.take_front();
      Quoted = Quoted.substr(1);
    }
  }
  return Text;
}

void PtxParser::parseFile(unsigned Line) {
  std::string &Path = M.Files[takeNumber()];
  // A folder may come before the name.
  while (Lex.peek().Text.starts_with("\"")) {
    std::string Part = unquote(Lex.take().Text);
    Path = Path.empty() || StringRef(Part).starts_with("/") ? Part
                                                            : Path + "/" + Part;
  }
  skipLine(Line);
}

/// Reads ".align 4 .b8 name[16]".
PtxVariable PtxParser::parseVariable(Space Where) {
  PtxVariable V;
  V.Where = Where;
  uint64_t Count = 1;
  while (Lex.peek().Text.starts_with(".")) {
    for (StringRef Part : llvm::split(Lex.take().Text.substr(1), '.')) {
      if (Part == "align")
        V.Align = takeNumber();
      else if (unsigned Bits = ptxTypeBits(Part))
        V.Bytes = Bits / 8;
      Count = std::max<uint64_t>(Count, ptxVectorLength(Part));
    }
  }
  if (!Lex.peek().is(")") && !Lex.peek().is(";"))
    V.Name = Lex.take().Text;
  while (Lex.consume("[")) {
    Count = llvm::SaturatingMultiply<uint64_t>(Count, takeNumber());
    Lex.consume("]");
  }
  V.Bytes = llvm::SaturatingMultiply(V.Bytes, Count);
  return V;
}

void PtxParser::parseParameters(std::vector<PtxVariable> &Into) {
  if (!Lex.consume("("))
    return;
  while (Lex.peek() && !Lex.consume(")")) {
    if (Lex.peek().Text.starts_with("."))
      Into.push_back(parseVariable(Space::None));
    else
      Lex.take();
  }
}

/// Reads up to the body's brace, and says whether there is a body.
bool PtxParser::parseSignature(PtxFunction &F) {
  std::vector<PtxVariable> Results;
  parseParameters(Results);
  F.Name = Lex.take().Text;
  parseParameters(F.Parameters);
  while (PtxToken Word = Lex.take()) {
    if (Word.is("{") || Word.is(";"))
      return Word.is("{");
    if (Word.is(".maxntid"))
      F.MaxThreads = takeDim3();
    else if (Word.is(".reqntid"))
      F.RequiredThreads = takeDim3();
    else if (Word.is(".minnctapersm"))
      F.MinBlocks = takeNumber();
    else if (Word.is(".maxnreg"))
      F.MaxRegisters = takeNumber();
    else if (Word.is(".pragma"))
      skipStatement();
  }
  // The text ends here, which the body's reader reports.
  return true;
}

void PtxParser::parseRegisters(StringRef Keyword) {
  unsigned Bits = 0, Length = 1;
  for (StringRef Word = Keyword; !Word.empty() && Word != ";";
       Word = Lex.take().Text) {
    if (Word.starts_with(".")) {
      for (StringRef Part : llvm::split(Word, '.')) {
        Bits = std::max(Bits, ptxTypeBits(Part));
        Length = std::max(Length, ptxVectorLength(Part));
      }
    } else if (!llvm::isDigit(Word.front()) &&
               !StringRef(",<>").contains(Word)) {
      Scopes.back().Declared[Word] = Bits * Length;
    }
  }
}

void PtxParser::parseDirective(PtxToken Directive) {
  if (Directive.is(".loc")) {
    Location = {takeNumber(), takeNumber(), takeNumber()};
    if (Lex.peek().is(","))
      skipLine(Directive.Line);
  } else if (Directive.is(".file")) {
    parseFile(Directive.Line);
  } else if (Directive.Text.starts_with(".reg")) {
    parseRegisters(Directive.Text);
  } else {
    if (Space Where = ptxSpace(Directive.Text.substr(1)); Where != Space::None)
      Function.Variables.push_back(parseVariable(Where));
    skipStatement();
  }
}

void PtxParser::parseLabel(StringRef Name) {
  if (Lex.consume(".branchtargets")) {
    for (PtxToken Word; (Word = Lex.take()) && !Word.is(";");)
      if (!Word.is(","))
        Scopes.back().BranchTables[Name].push_back(Word.Text);
  } else if (Lex.consume(".callprototype") || Lex.consume(".calltargets")) {
    skipStatement();
  } else {
    Scopes.back().Labels[Name] = M.Statements.size();
    AfterLabel = true;
  }
}

void PtxParser::closeScope() {
  Scope Closed = std::move(Scopes.back());
  Scopes.pop_back();
  auto Resolve = [&](unsigned From, StringRef Label) {
    if (auto Found = Closed.Labels.find(Label); Found != Closed.Labels.end())
      M.Statements[From].Targets.push_back(Found->second);
    else if (!Scopes.empty())
      Scopes.back().Jumps.emplace_back(From, Label);
  };
  for (auto [From, Label] : Closed.Jumps) {
    auto Table = Closed.BranchTables.find(Label);
    if (Table == Closed.BranchTables.end())
      Resolve(From, Label);
    else
      for (StringRef Entry : Table->second)
        Resolve(From, Entry);
  }
}

unsigned PtxParser::findRegister(StringRef Name) {
  Name = Name.split('.').first;
  if (Name.empty() || (llvm::isPunct(Name.front()) && Name.size() == 1) ||
      llvm::isDigit(Name.front()))
    return NoIndex;
  for (Scope &S : llvm::reverse(Scopes)) {
    if (auto Found = S.Used.find(Name); Found != S.Used.end())
      return Found->second;
    auto Found = S.Declared.find(Name);
    if (Found == S.Declared.end())
      Found = S.Declared.find(Name.rtrim("0123456789"));
    if (Found == S.Declared.end())
      continue;
    Function.Registers.push_back({Name, Found->second});
    return S.Used[Name] = Function.Registers.size() - 1;
  }
  return NoIndex;
}

/// Whether the first operand is a result, if it is no address.
static bool writesFirstOperand(const PtxStatement &S, StringRef FirstToken) {
  if (S.is("call"))
    return FirstToken == "(";
  if (S.is("bar") || S.is("barrier"))
    return S.has("red");
  return FirstToken != "[" && !S.has("dealloc") &&
         !llvm::is_contained({"brx", "nanosleep", "stackrestore"}, S.Opcode);
}

void PtxParser::parseOperands(PtxStatement &S) {
  bool Writes = writesFirstOperand(S, Lex.peek().Text);
  StringRef Operand;
  unsigned Depth = 0;
  while (Lex.peek() && !(Depth == 0 && Lex.peek().is("}"))) {
    PtxToken Word = Lex.take();
    S.Text = spanning(S.Text, Word.Text);
    S.LastLine = Word.Line;
    if (Word.is(";"))
      break;
    if (Word.is(",") && Depth == 0) {
      S.Operands.push_back(std::exchange(Operand, StringRef()));
      continue;
    }
    Depth += Word.is("(") || Word.is("[") || Word.is("{");
    Depth -= Depth && (Word.is(")") || Word.is("]") || Word.is("}"));
    Operand = Operand.empty() ? Word.Text : spanning(Operand, Word.Text);
    unsigned Register = findRegister(Word.Text);
    if (Register == NoIndex)
      continue;
    bool IsResult = Writes && S.Operands.empty();
    if (IsResult)
      S.Defs.push_back(Register);
    // A warpgroup's product adds to what its result held.
    if (!IsResult || S.is("wgmma"))
      S.Uses.push_back(Register);
  }
  if (!Operand.empty())
    S.Operands.push_back(Operand);
}

void PtxParser::parseStatement(PtxToken First) {
  PtxStatement S;
  S.Node = First.Node;
  S.FirstLine = First.Line;
  PtxToken Name = First;
  if (First.is("@")) {
    S.GuardInverted = Lex.consume("!");
    S.Guard = findRegister(Lex.take().Text);
    if (S.Guard != NoIndex)
      S.Uses.push_back(S.Guard);
    Name = Lex.take();
  }
  S.Text = spanning(First.Text, Name.Text);
  S.LastLine = Name.Line;
  S.Mnemonic = Name.Text;
  S.Opcode = S.Mnemonic.split('.').first;
  S.Function = M.Functions.size();
  S.Location = Location;
  S.HasLabel = std::exchange(AfterLabel, false);
  parseOperands(S);

  if ((S.is("bra") || S.is("brx")) && !S.Operands.empty())
    Scopes.back().Jumps.emplace_back(M.Statements.size(), S.Operands.back());
  if (S.is("call"))
    for (StringRef Operand : S.Operands)
      if (S.Callee.empty() && !Operand.starts_with("("))
        S.Callee = Operand;
  M.Statements.push_back(std::move(S));
}

Error PtxParser::parseFunction(PtxToken Keyword) {
  Function = PtxFunction();
  Function.IsKernel = Keyword.is(".entry");
  Function.FirstLine = Keyword.Line;
  if (!parseSignature(Function))
    return Error::success();
  Function.Begin = M.Statements.size();
  Location = {};
  Scopes.emplace_back();
  while (!Scopes.empty()) {
    PtxToken Word = Lex.take();
    Function.LastLine = Word.Line;
    if (!Word)
      return failure("the PTX ends inside function '{0}': the file is "
                     "truncated, so write it again",
                     Function.Name);
    if (Scopes.size() > MaxScopeDepth)
      return failure("the PTX nests braces over {0} deep at line {1}",
                     MaxScopeDepth, Word.Line);
    if (Word.is("{"))
      Scopes.emplace_back();
    else if (Word.is("}"))
      closeScope();
    else if (Word.Text.starts_with("."))
      parseDirective(Word);
    else if (Lex.consume(":"))
      parseLabel(Word.Text);
    else if (!Word.is(";"))
      parseStatement(Word);
  }
  Function.End = M.Statements.size();
  // A label may end the function, with no statement after it.
  for (unsigned Index = Function.Begin; Index != Function.End; ++Index)
    llvm::erase(M.Statements[Index].Targets, Function.End);
  M.FunctionsByName[Function.Name] = M.Functions.size();
  M.Functions.push_back(std::move(Function));
  return Error::success();
}

Error PtxParser::run() {
  while (PtxToken Word = Lex.take()) {
    if (Word.is(".version")) {
      auto [Major, Minor] = Lex.take().Text.split('.');
      uint8_t High = 0, Low = 0;
      if (!Major.getAsInteger(10, High) && !Minor.getAsInteger(10, Low))
        M.Version = High * 10 + Low;
    } else if (Word.is(".target")) {
      parseTarget(Word.Line);
    } else if (Word.is(".file")) {
      parseFile(Word.Line);
    } else if (Word.is(".entry") || Word.is(".func")) {
      if (Error Failure = parseFunction(Word))
        return Failure;
    } else if (Space Where = ptxSpace(Word.Text.substr(1));
               Where != Space::None && Word.Text.starts_with(".")) {
      M.Variables.push_back(parseVariable(Where));
      skipStatement();
    }
  }
  return Error::success();
}

bool gestell::isPtx(StringRef Text) {
  return PtxLexer(Text).peek().is(".version");
}

Expected<PtxModule> gestell::parsePtx(StringRef Text) {
  if (!isPtx(Text))
    return failure("it is not PTX: it does not start with a .version line");
  PtxModule M;
  M.Text = std::make_shared<const std::string>(Text);
  for (StringRef Rest = *M.Text; !Rest.empty();) {
    auto [Line, Others] = Rest.split('\n');
    M.Lines.push_back(Line.rtrim('\r'));
    Rest = Others;
  }
  if (Error Failure = PtxParser(M).run())
    return std::move(Failure);
  for (auto [Index, S] : llvm::enumerate(M.Statements))
    M.StatementFrom.resize(S.LastLine + 1, Index);
  return M;
}
