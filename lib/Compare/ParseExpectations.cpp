// The grammar of a gestell-expect comment.

#include "gestell/Compare/Expectations.h"
#include "gestell/Compare/Inventory.h"
#include "gestell/Report/Comments.h"
#include "gestell/Report/Names.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {
namespace {

class ExpectationParser {
public:
  explicit ExpectationParser(Expectation &E) : E(E), Rest(E.Text) {}
  Error parse();

private:
  StringRef peek() const {
    return Rest.ltrim().take_until([](char C) {
      return llvm::isSpace(C) || StringRef("()<>=!").contains(C);
    });
  }
  StringRef word() {
    StringRef Word = peek();
    Rest = Rest.ltrim().drop_front(Word.size());
    return Word;
  }
  bool accept(StringRef Word) { return peek() == Word && !word().empty(); }
  bool acceptSign(StringRef Sign) {
    Rest = Rest.ltrim();
    return Rest.consume_front(Sign);
  }
  Error wanted(StringRef What) const {
    if (Rest.trim().empty())
      return failure("expected {0} at the end", What);
    return failure("expected {0} before '{1}'", What, Rest.trim());
  }

  Error parseClaim();
  Error parseFindings();
  std::optional<Severity> parseSeverity();
  Error parseCount();
  Error parseComparison();
  Error parseQualifier();
  Error parsePlace(SourceLine &Place);

  Expectation &E;
  StringRef Rest;
};

} // namespace

std::optional<Severity> ExpectationParser::parseSeverity() {
  if (accept("warnings") || accept("warning"))
    return Severity::Warning;
  if (accept("notes") || accept("note"))
    return Severity::Note;
  return std::nullopt;
}

/// "warnings", "spill" or "spill warnings".
Error ExpectationParser::parseFindings() {
  if ((E.Level = parseSeverity()))
    return Error::success();
  if (peek().empty())
    return wanted("'warnings' or a kind of finding");
  Expected<Kind> What = parseKind(word());
  if (!What)
    return What.takeError();
  E.What = *What;
  E.Level = parseSeverity();
  return Error::success();
}

Error ExpectationParser::parseComparison() {
  // A sign comes before any that is a prefix of it.
  constexpr Relation Signs[] = {Relation::Equal,  Relation::NotEqual,
                                Relation::AtMost, Relation::AtLeast,
                                Relation::Less,   Relation::Greater};
  const Relation *Sign =
      llvm::find_if(Signs, [&](Relation R) { return acceptSign(spelling(R)); });
  if (Sign == std::end(Signs))
    return wanted("==, !=, <, <=, > or >=");
  E.Is = *Sign;
  StringRef Number = peek();
  if (E.Subject == "occupancy")
    Number.consume_back("%");
  if (Number.getAsInteger(10, E.Value))
    return wanted("a whole number");
  word();
  return Error::success();
}

static bool isOpcode(StringRef Text) {
  StringRef Base = Text.split('.').first;
  return !Base.empty() && llvm::isUpper(Base.front()) && Base == Base.upper() &&
         llvm::all_of(llvm::split(Text, '.'), [](StringRef Part) {
           return !Part.empty() && llvm::all_of(Part, [](char C) {
             return llvm::isAlnum(C) || C == '_';
           });
         });
}

Error ExpectationParser::parseCount() {
  E.Says = Expectation::Claim::Count;
  if (!acceptSign("("))
    return wanted("'('");
  if (!isOpcode(peek()))
    return wanted("a SASS opcode in capitals, such as LDG.E.128,");
  E.Subject = word();
  if (!acceptSign(")"))
    return wanted("')'");
  return parseComparison();
}

Error ExpectationParser::parseClaim() {
  if (accept("no")) {
    E.Says = Expectation::Claim::Absent;
    return parseFindings();
  }
  if (accept("count"))
    return parseCount();
  if (accept("instructions")) {
    E.Says = Expectation::Claim::Count;
    return parseComparison();
  }
  SmallVector<StringRef> Names;
  for (const Metric &M : kernelMetrics()) {
    Names.push_back(M.Name);
    if (!accept(M.Name))
      continue;
    E.Says = Expectation::Claim::Metric;
    E.Subject = M.Name;
    return parseComparison();
  }
  if (Rest.find_first_of("<>=") != StringRef::npos && !Rest.contains(" from "))
    return wanted(
        text("count(OPCODE), instructions, {0}", llvm::join(Names, ", ")));
  E.Says = Expectation::Claim::Present;
  return parseFindings();
}

/// "line 12" or "util.h:12".
Error ExpectationParser::parsePlace(SourceLine &Place) {
  if (Place)
    return failure("it names two places of the same sort");
  StringRef Number;
  if (accept("line"))
    Number = peek();
  else
    std::tie(Place.File, Number) = peek().rsplit(':');
  if (Number.getAsInteger(10, Place.Line) || !Place)
    return wanted("'line N' or 'FILE:N', with N from 1,");
  word();
  return Error::success();
}

Error ExpectationParser::parseQualifier() {
  bool OfFindings = E.Says == Expectation::Claim::Absent ||
                    E.Says == Expectation::Claim::Present;
  bool HasPlace = E.Says != Expectation::Claim::Metric;
  if (E.Arch.empty() && accept("on")) {
    if (!peek().starts_with("sm_"))
      return wanted("an architecture, such as sm_90,");
    E.Arch = word();
    return Error::success();
  }
  if (OfFindings && E.Culprit.empty() && accept("from")) {
    StringRef Name = Rest.ltrim().take_until(llvm::isSpace);
    Rest = Rest.ltrim().drop_front(Name.size());
    E.Culprit = Name;
    return Name.empty() ? wanted("a pass or a stage") : Error::success();
  }
  if (HasPlace && accept("at"))
    return parsePlace(E.Line);
  if (HasPlace && accept("in"))
    return accept("loop") && accept("at") ? parsePlace(E.Loop)
                                          : wanted("'loop at line N'");
  return wanted(text("{0}{1}'on ARCH' or nothing",
                     OfFindings ? "'from PASS', " : "",
                     HasPlace ? "'at line N', 'in loop at line N', " : ""));
}

Error ExpectationParser::parse() {
  if (Error Bad = parseClaim())
    return Bad;
  while (!Rest.trim().empty())
    if (Error Bad = parseQualifier())
      return Bad;
  return Error::success();
}

ArrayRef<StringRef> spellings(Relation) {
  static constexpr StringRef Names[] = {"==", "!=", "<", "<=", ">", ">="};
  return Names;
}

/// Reads what follows the keyword: "(KERNEL): claim" or ": claim".
static Error parseDirective(StringRef Rest, Expectation &E) {
  Rest = Rest.ltrim();
  // A kernel's name may hold brackets and colons of its own.
  size_t Close = Rest.rfind("):");
  if (Rest.starts_with("(") && Close != StringRef::npos &&
      !Rest.slice(1, Close).trim().empty()) {
    E.Kernel = Rest.slice(1, Close).trim();
    Rest = Rest.drop_front(Close + 1);
  }
  if (!Rest.consume_front(":"))
    return failure("expected ':' or '(KERNEL):' after the prefix");
  E.Text = Rest.trim();
  return ExpectationParser(E).parse();
}

Expected<std::vector<Expectation>>
parseExpectations(StringRef Text, StringRef Path, StringRef Prefix) {
  std::vector<Expectation> Parsed;
  for (const Directive &D : findDirectives(Text, Prefix)) {
    // A prefix of the user's may start another, or an ordinary comment.
    if (Prefix != DefaultPrefix && !D.Rest.starts_with(":") &&
        !D.Rest.starts_with("("))
      continue;
    Expectation &E = Parsed.emplace_back();
    E.At = {Path.str(), D.Line};
    if (Error Bad = parseDirective(D.Rest, E))
      return failure("{0}:{1}: cannot parse '{2}{3}': {4}", Path, D.Line,
                     Prefix, D.Rest, toString(std::move(Bad)));
  }
  return Parsed;
}

} // namespace gestell
