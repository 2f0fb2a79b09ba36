// Questions about one function's tree.

#ifndef GESTELL_SOURCE_EXPRESSIONS_H
#define GESTELL_SOURCE_EXPRESSIONS_H

#include "gestell/Source/Outline.h"
#include <set>

namespace gestell::syntax {

/// Visits \p Root, which may be null, and then all that is in it.
void forEachNode(const Node *Root, function_ref<void(const Node &)> Visit);
/// The first in that order that \p Matches, or null.
const Node *findNode(const Node *Root,
                     function_ref<bool(const Node &)> Matches);
/// The nearest node around \p N of that form, or null.
const Node *around(const Node &N, Node::Form What);

/// Whether its parts are statements, and not operands.
bool holdsStatements(const Node &N);
/// The statements of a body, with or without braces.
std::vector<const Node *> statementsOf(const Node *Body);

const Node &withoutParentheses(const Node &N);
/// What uses the value of \p N, past any parentheses. \p N becomes its part.
const Node *userOf(const Node *&N);
bool names(const Node &N, const Variable *V);
/// Whether it may be evaluated twice, or not at all, to the same effect.
bool isPure(const Node &N);
/// Whether an operator beside its text could take a part of it.
bool needsParentheses(const Node &N);
/// Whether \p N is the target of an assignment, of ++ or of --.
bool isWritten(const Node &N);

/// Whether \p N is an element or a member that an address leads to, and no part
/// of a larger one.
bool isAccess(const Node &N);
/// The accesses of \p Statement that an instruction at \p Column may come from.
std::vector<const Node *> accessesIn(const Node &Statement, bool Stores,
                                     const SourceLine &Place);

using Variables = llvm::SmallSetVector<const Variable *, 4>;

/// What some addresses were derived from.
struct Bases {
  /// The nearest first.
  Variables Named;
  /// The members that hold pointers, from which the way leads no further.
  std::set<StringRef> Members;
};

/// Adds those of the address \p N. The parameters of the functions in \p Scope
/// lead on to their arguments.
void addBases(const Node &N, const Outline::Functions &Scope, Bases &Into);

} // namespace gestell::syntax

#endif
