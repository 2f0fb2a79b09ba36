// The time of LLVM's matcher grows with the length of the expression times that
// of the name, so a list of plain names does not go through it.

#include "KernelFilter.h"
#include "gestell/Report/Names.h"

using namespace gestell;
using namespace gestell::driver;

KernelFilter::KernelFilter(StringRef Pattern)
    : Pattern(Pattern), Expression(Pattern) {
  IsAnchored = Pattern.starts_with("^(") && Pattern.ends_with(")$");
  (IsAnchored ? Pattern.drop_front(2).drop_back(2) : Pattern).split(Names, '|');
  if (!llvm::all_of(Names, llvm::Regex::isLiteralERE))
    Names.clear();
}

bool KernelFilter::matches(StringRef Name) const {
  if (Names.empty())
    return Expression.match(Name);
  return llvm::any_of(Names, [&](StringRef Wanted) {
    return IsAnchored ? Name == Wanted : Name.contains(Wanted);
  });
}

bool KernelFilter::selects(const KernelReport &K) const {
  // A name that was copied from a report is not meant as an expression.
  return Pattern.empty() || Pattern == K.Demangled || matches(K.Name) ||
         matches(K.Demangled) || matches(qualifiedName(K));
}
