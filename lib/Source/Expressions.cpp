// Questions about one function's tree.

#include "gestell/Source/Expressions.h"

namespace gestell::syntax {

const Node *findNode(const Node *Root,
                     function_ref<bool(const Node &)> Matches) {
  if (!Root || Matches(*Root))
    return Root;
  for (const Node *Part : Root->Parts)
    if (const Node *Found = findNode(Part, Matches))
      return Found;
  return nullptr;
}

void forEachNode(const Node *Root, function_ref<void(const Node &)> Visit) {
  findNode(Root, [&](const Node &N) {
    Visit(N);
    return false;
  });
}

const Node *around(const Node &N, Node::Form What) {
  const Node *Outer = N.Parent;
  while (Outer && !Outer->is(What))
    Outer = Outer->Parent;
  return Outer;
}

bool holdsStatements(const Node &N) {
  using Form = Node::Form;
  // An expression has a type.
  return llvm::is_contained({Form::Block, Form::If, Form::Loop, Form::Unroll},
                            N.What) ||
         (N.is(Form::Other) && N.Is->is(Type::Sort::Other));
}

std::vector<const Node *> statementsOf(const Node *Body) {
  if (Body && Body->is(Node::Form::Block))
    return Body->Parts;
  return std::vector(Body ? 1 : 0, Body);
}

const Node &withoutParentheses(const Node &N) {
  const Node *Inner = &N;
  while (Inner->is(Node::Form::Parentheses))
    Inner = &Inner->part(0);
  return *Inner;
}

const Node *userOf(const Node *&N) {
  while (N->Parent && N->Parent->is(Node::Form::Parentheses))
    N = N->Parent;
  return N->Parent;
}

bool names(const Node &N, const Variable *V) {
  const Node &Plain = withoutParentheses(N);
  return V && Plain.is(Node::Form::Name) && Plain.Names == V;
}

static bool isStep(const Node &N) {
  return N.is(Node::Form::Unary, "++") || N.is(Node::Form::Unary, "--");
}

bool isPure(const Node &N) {
  using Form = Node::Form;
  return !findNode(&N, [](const Node &Part) {
    return Part.Is->IsVolatile || isStep(Part) ||
           (!Part.Value && llvm::is_contained({Form::Other, Form::Call,
                                               Form::Assignment, Form::Lambda},
                                              Part.What));
  });
}

bool needsParentheses(const Node &N) {
  using Form = Node::Form;
  return llvm::is_contained({Form::Binary, Form::Assignment, Form::Conditional},
                            N.What);
}

bool isWritten(const Node &N) {
  const Node *Own = &N, *User = userOf(Own);
  return User && (isStep(*User) || (User->is(Node::Form::Assignment) &&
                                    User->Parts.front() == Own));
}

static bool goesThroughAddress(const Node &Outer) {
  const Node &N = withoutParentheses(Outer);
  if (N.is(Node::Form::Member))
    return StringRef(N.Word).starts_with("->") || goesThroughAddress(N.part(0));
  return N.is(Node::Form::Subscript) || N.is(Node::Form::Unary, "*") ||
         (N.Names && N.Names->Of->is(Type::Sort::Reference));
}

bool isAccess(const Node &N) {
  if (N.is(Node::Form::Parentheses) || N.is(Node::Form::Declaration) ||
      !goesThroughAddress(N) || N.Is->is(Type::Sort::Array))
    return false;
  const Node *Own = &N, *User = userOf(Own);
  return !User || !User->is(Node::Form::Member) ||
         StringRef(User->Word).starts_with("->");
}

std::vector<const Node *> accessesIn(const Node &Statement, bool Stores,
                                     const SourceLine &Place) {
  std::vector<const Node *> All, Exact;
  Range::Position At = {Place.Line, Place.Column};
  forEachNode(&Statement, [&](const Node &N) {
    if (!isAccess(N))
      return;
    const Node *Own = &N, *User = userOf(Own);
    bool IsOnlyWritten = isWritten(N) && User->is(Node::Form::Assignment, "=");
    if (Stores ? Own->IsRead : IsOnlyWritten)
      return;
    All.push_back(&N);
    // A store, and the load of an update, have the place of the operator.
    if (isWritten(N) ? User->At == At : N.At == At || N.Extent.Begin == At)
      Exact.push_back(&N);
  });
  return Exact.empty() ? All : Exact;
}

static void addArguments(const Variable &Parameter,
                         const Outline::Functions &Scope, Bases &Into) {
  ArrayRef<const Variable *> All = Parameter.In->Parameters;
  // Counted from the end, since an operator's first argument is its object.
  size_t FromEnd = All.end() - llvm::find(All, &Parameter);
  for (const Function *Caller : Scope)
    forEachNode(Caller->Body, [&](const Node &Call) {
      if (Call.is(Node::Form::Call) && Call.Callee == Parameter.In &&
          FromEnd < Call.Parts.size())
        addBases(Call.part(Call.Parts.size() - FromEnd), Scope, Into);
    });
}

void addBases(const Node &N, const Outline::Functions &Scope, Bases &Into) {
  if (const Variable *Named = N.Names) {
    if (!Into.Named.insert(Named) || !Named->Of->Element)
      return;
    if (Named->IsParameter && Named->In && !Named->In->IsKernel)
      addArguments(*Named, Scope, Into);
    if (Named->Initializer)
      addBases(*Named->Initializer, Scope, Into);
    for (const Node *Use : Named->Uses)
      if (const Node *User = userOf(Use);
          isWritten(*Use) && User->is(Node::Form::Assignment, "="))
        addBases(User->part(1), Scope, Into);
    return;
  }
  if (N.is(Node::Form::Member) && N.Is->is(Type::Sort::Pointer)) {
    Into.Members.insert(StringRef(N.Word).ltrim(".->"));
    return;
  }
  // Not an index, nor an offset.
  for (const Node *Part : N.Parts)
    if (Part && (!(Part->Is->isInteger() || Part->Is->is(Type::Sort::Real)) ||
                 N.is(Node::Form::Unary, "&") || N.is(Node::Form::Parentheses)))
      addBases(*Part, Scope, Into);
}

} // namespace gestell::syntax
