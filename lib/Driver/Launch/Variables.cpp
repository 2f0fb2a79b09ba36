// Finds the declaration that a name in host code refers to, by its brackets and
// neighbours alone, and makes sure that nothing changes the variable.

#include "Constants.h"

using namespace gestell;
using namespace gestell::driver;

/// Steps back over one token, or over a whole pair of brackets.
static size_t stepBack(const SourceTokens &S, size_t At) {
  return (nestingOf(S.at(At)) < 0 && S.Partner[At] != NoIndex ? S.Partner[At]
                                                              : At) -
         1;
}

/// The first token from \p At on, outside brackets, that is one of \p Stops or
/// that closes a bracket.
static size_t findStop(const SourceTokens &S, size_t At, StringRef Stops) {
  while (At < S.Code.size() && nestingOf(S.at(At)) >= 0 &&
         !Stops.contains(S.at(At)))
    At = (S.Partner[At] == NoIndex ? At : S.Partner[At]) + 1;
  return At;
}

/// The first token of the statement, or of the bracketed list, that holds \p
/// At.
static size_t startOfStatement(const SourceTokens &S, size_t At) {
  --At;
  while (At < S.Code.size() && S.at(At) != ";" && S.at(At) != "}" &&
         nestingOf(S.at(At)) <= 0)
    At = stepBack(S, At);
  return At + 1;
}

static bool isTypeName(StringRef Token) {
  return isIdentifier(Token) &&
         !llvm::is_contained({"return", "else", "case", "do", "sizeof"}, Token);
}

/// Whether the name at \p At may be declared there.
static bool mayDeclare(const SourceTokens &S, size_t At) {
  StringRef Before = S.at(At - 1);
  if (isTypeName(Before))
    return true;
  size_t Start = startOfStatement(S, At);
  if (Before == ",")
    return isTypeName(S.at(Start)) && isIdentifier(S.at(Start + 1));
  // "int &n" and "Size<2> n", which differ from "a & n" only by their start.
  return llvm::is_contained({"&", "*", ">"}, Before) &&
         llvm::none_of(
             ArrayRef(S.Code).slice(Start, At - Start),
             [](StringRef Token) { return Token == "=" || Token == "<<"; }) &&
         (S.at(Start - 1) != "(" || Before == "&");
}

/// Whether the function whose arguments hold \p At is known to take values.
static bool takesValues(const SourceTokens &S, size_t At) {
  size_t Open = startOfStatement(S, At) - 1;
  StringRef Callee = S.at(Open - 1);
  return S.at(Open) != "(" || !isIdentifier(Callee) ||
         S.at(Open - 2) == "dim3" ||
         llvm::is_contained({"dim3", "printf", "fprintf", "min", "max", "if"},
                            Callee) ||
         Callee.contains_insensitive("div") ||
         Callee.contains_insensitive("ceil");
}

static bool mayChange(const SourceTokens &S, size_t At) {
  StringRef Before = S.at(At - 1);
  StringRef After = S.at(S.at(At + 1) == "." ? At + 3 : At + 1);
  if (llvm::is_contained({"++", "--", "&", ">>"}, Before) || After == "++" ||
      After == "--" || (Before == "=" && S.at(At - 3) == "&"))
    return true;
  if (After.ends_with("="))
    return !llvm::is_contained({"==", "!=", "<=", ">="}, After);
  return (Before == "(" || Before == ",") && (After == ")" || After == ",") &&
         !takesValues(S, At);
}

/// The declarations of \p Name in the innermost scope around \p From that has
/// any. The second is true if that scope is a block, and not a file.
static std::pair<SmallVector<size_t, 2>, bool>
findDeclarations(const SourceTokens &S, StringRef Name, size_t From) {
  SmallVector<size_t, 2> Found;
  // The parameters and loop variables before an open brace count, and those of
  // functions that are already closed do not.
  bool InHeading = true;
  unsigned OpenNamespaces = 0;
  for (size_t At = From - 1; At < S.Code.size();) {
    StringRef Token = S.at(At);
    if (Token == "{" && OpenNamespaces) {
      --OpenNamespaces;
    } else if (Token == "{") {
      if (!Found.empty())
        return {Found,
                S.at(At - 1) != "namespace" && S.at(At - 2) != "namespace"};
      InHeading = true;
    } else if (Token == "}" && S.at(stepBack(S, At)) == "namespace") {
      ++OpenNamespaces;
      InHeading = false;
      --At;
      continue;
    } else if (Token == ";" || Token == "}") {
      InHeading = false;
    } else if (Token == ")" && InHeading) {
      for (size_t In = stepBack(S, At) + 1; In < At; ++In)
        if (S.at(In) == Name && mayDeclare(S, In))
          return {};
    } else if (Token == Name && mayDeclare(S, At) &&
               (InHeading || S.at(startOfStatement(S, At)) != "template")) {
      Found.push_back(At);
    }
    At = stepBack(S, At);
  }
  return {Found, false};
}

std::optional<Initializer>
driver::findInitializer(const SourceTokens &S, StringRef Name, size_t From) {
  auto [Found, IsLocal] = findDeclarations(S, Name, From);
  // Two are the branches of an #if.
  if (Found.size() != 1)
    return std::nullopt;
  size_t At = Found.front();
  bool IsConst = false, HasType = false;
  for (size_t Word = startOfStatement(S, At); Word < At; ++Word) {
    StringRef Token = S.at(Word);
    if (Token == "const" || Token == "constexpr")
      IsConst = true;
    else if (llvm::is_contained({"int", "unsigned", "uint", "long", "size_t",
                                 "auto", "int32_t", "uint32_t", "int64_t",
                                 "dim3"},
                                Token))
      HasType = true;
    else if (!llvm::is_contained({"static", "inline", "std", "::"}, Token))
      break;
  }
  if (!HasType || (!IsConst && !IsLocal))
    return std::nullopt;
  if (!IsConst)
    for (size_t Use = At + 1, End = findStop(S, At, ""); Use < End; ++Use)
      if (S.at(Use) == Name && mayChange(S, Use))
        return std::nullopt;
  bool IsArguments = S.at(At + 1) != "=";
  size_t Begin = IsArguments ? At + 1 : At + 2;
  return Initializer{Begin, findStop(S, Begin, ",;"), IsArguments};
}
