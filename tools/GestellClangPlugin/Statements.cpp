// Statements and expressions as they are written: what clang adds by itself
// only leaves its mark on the node below it.

#include "Trees.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"

using namespace gestell;
using namespace gestell::syntax;
using namespace clang;
using Form = Node::Form;

Node &TreeBuilder::start(const Stmt &S, Form What, StringRef Word) {
  Node &N = Unit.add<Node>();
  N.What = What;
  N.Word = Word;
  N.Extent = Text.extentOf(S.getSourceRange());
  N.Text = S.getBeginLoc().isFileID() && S.getEndLoc().isFileID()
               ? N.Extent
               : Text.textOf(S.getSourceRange());
  const auto *E = dyn_cast<Expr>(&S);
  N.At = Text.extentOf(E ? E->getExprLoc() : S.getBeginLoc()).Begin;
  N.Is = N.Becomes = type(E ? E->getType() : QualType());
  if (N.Is->isReal(sizeof(float)))
    N.TypeName = typeNameOf(E->getType());
  return N;
}

Node &TreeBuilder::with(Node &Whole, ArrayRef<const Stmt *> Parts) {
  for (const Stmt *Part : Parts)
    Whole.Parts.push_back(build(Part));
  return Whole;
}

/// Whether the templates around \p F have a parameter that is a type.
static bool hasTypeArguments(const FunctionDecl *F) {
  for (const DeclContext *Scope = F; Scope; Scope = Scope->getParent()) {
    const TemplateArgumentList *Given = nullptr;
    if (const auto *Inner = dyn_cast<FunctionDecl>(Scope))
      Given = Inner->getTemplateSpecializationArgs();
    else if (const auto *Of = dyn_cast<ClassTemplateSpecializationDecl>(Scope))
      Given = &Of->getTemplateArgs();
    if (Given && llvm::any_of(Given->asArray(), [](const TemplateArgument &A) {
          return A.getKind() != TemplateArgument::Integral;
        }))
      return true;
  }
  return false;
}

std::string TreeBuilder::typeNameOf(QualType Of) const {
  for (QualType Last; Current && Of != Last;
       Last = std::exchange(Of, Of.getSingleStepDesugaredType(Context))) {
    if (const auto *Given = dyn_cast<SubstTemplateTypeParmType>(Of)) {
      // The parameter behind an `auto` has no name.
      if (Given->getReplacedParameter()->isImplicit())
        return "";
      const Decl *Owner = Given->getAssociatedDecl();
      if (const auto *Template = dyn_cast<TemplateDecl>(Owner))
        Owner = Template->getTemplatedDecl();
      for (const DeclContext *At = Current; At; At = At->getParent())
        if (cast<Decl>(At)->getLocation() == Owner->getLocation())
          return Given->getReplacedParameter()->getNameAsString();
      return "";
    }
    if (const auto *Alias = dyn_cast<TypedefType>(Of)) {
      const TypedefNameDecl *Named = Alias->getDecl();
      if (Text.isUsers(Named->getLocation()) &&
          Named->getDeclContext()->getRedeclContext()->Encloses(Current))
        return Named->getNameAsString();
    }
    // What was deduced may have lost the name that it came from.
    if (isa<AutoType, DecltypeType, TypedefType>(Of) &&
        hasTypeArguments(Current))
      return "";
  }
  return Of.getUnqualifiedType().getAsString();
}

Node &TreeBuilder::buildDeclaration(const DeclStmt &S) {
  Node &All = start(S, Form::Other);
  for (const Decl *Each : S.decls())
    if (const auto *V = dyn_cast<VarDecl>(Each)) {
      Node &One = with(start(S, Form::Declaration), V->getInit());
      One.Extent = Text.extentOf(V->getSourceRange());
      One.Names = variable(V);
      Variables[V]->Initializer = One.Parts.front();
      All.Parts.push_back(&One);
    }
  return All;
}

/// `#pragma unroll 4` without any comment after it, or a macro for that.
static Range pragmaText(UserText &Text, SourceLocation Word,
                        SourceLocation Loop) {
  const SourceManager &Sources = Text.Sources;
  if (Word.isMacroID())
    return Sources.getExpansionLoc(Word) == Sources.getExpansionLoc(Loop)
               ? Range()
               : Text.extentOf(Word);
  auto [File, Offset] = Sources.getDecomposedLoc(Word);
  StringRef All = Sources.getBufferData(File);
  size_t Begin = All.take_front(Offset + 1).rfind('#');
  StringRef Line = All.substr(Begin).split('\n').first;
  Line = Line.split("//").first.split("/*").first.rtrim();
  if (Begin == StringRef::npos || Line.ends_with("\\"))
    return {};
  SourceLocation Hash = Sources.getComposedLoc(File, Begin);
  return Text.rangeOf(CharSourceRange::getCharRange(
      Hash, Hash.getLocWithOffset(int(Line.size()))));
}

Node *TreeBuilder::buildAttributed(const AttributedStmt &S) {
  for (const Attr *Each : S.getAttrs()) {
    const auto *Hint = dyn_cast<LoopHintAttr>(Each);
    if (!Hint || (Hint->getOption() != LoopHintAttr::Unroll &&
                  Hint->getOption() != LoopHintAttr::UnrollCount))
      continue;
    Node &Pragma = with(start(*S.getSubStmt(), Form::Unroll), S.getSubStmt());
    Pragma.Text =
        pragmaText(Text, Hint->getLocation(), S.getSubStmt()->getBeginLoc());
    Pragma.Value = Hint->getState() == LoopHintAttr::Disable;
    if (const Expr *Count = Hint->getValue())
      if (auto Number = Count->getIntegerConstantExpr(Context))
        Pragma.Value = Number->getLimitedValue();
    return &Pragma;
  }
  return build(S.getSubStmt());
}

Node *TreeBuilder::build(const Stmt *S) {
  if (!S)
    return nullptr;
  if (const auto *E = dyn_cast<Expr>(S))
    return buildExpression(*E);
  if (const auto *Declares = dyn_cast<DeclStmt>(S))
    return &buildDeclaration(*Declares);
  if (const auto *Marked = dyn_cast<AttributedStmt>(S))
    return buildAttributed(*Marked);
  auto Loop = [&](StringRef Keyword, ArrayRef<const Stmt *> Parts) {
    Node &Whole = with(start(*S, Form::Loop, Keyword), Parts);
    // A pragma can go before it, even if a macro holds its end.
    Whole.Text = Text.startOf(S->getBeginLoc());
    return &Whole;
  };
  if (const auto *L = dyn_cast<ForStmt>(S))
    return Loop("for", {L->getInit(), L->getCond(), L->getInc(), L->getBody()});
  if (const auto *L = dyn_cast<WhileStmt>(S))
    return Loop("while", {nullptr, L->getCond(), nullptr, L->getBody()});
  if (const auto *L = dyn_cast<DoStmt>(S))
    return Loop("do", {nullptr, L->getCond(), nullptr, L->getBody()});
  if (const auto *L = dyn_cast<CXXForRangeStmt>(S))
    return Loop("for", {L->getRangeInit(), nullptr, nullptr, L->getBody()});
  if (const auto *Branch = dyn_cast<IfStmt>(S);
      Branch && !Branch->hasInitStorage() && !Branch->hasVarStorage() &&
      !Branch->isConstexpr())
    return &with(start(*S, Form::If),
                 {Branch->getCond(), Branch->getThen(), Branch->getElse()});
  return &with(start(*S, isa<CompoundStmt>(S) ? Form::Block
                         : isa<BreakStmt>(S)  ? Form::Break
                                              : Form::Other),
               SmallVector<const Stmt *>(S->children()));
}

Node &TreeBuilder::buildCall(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
      Method && Method->isTrivial() && isa<CXXOperatorCallExpr>(Call)) {
    Node &Copy = with(start(Call, Form::Assignment, "="), Call.getArg(0));
    Node *From = build(Call.getArg(1));
    From->IsRead = true;
    Copy.Parts.push_back(From);
    return Copy;
  }
  Node &N = start(Call, Form::Call, Callee ? Callee->getNameAsString() : "");
  N.Callee = function(Callee);
  with(N, Call.getCallee());
  return with(N, SmallVector<const Stmt *>(Call.arguments()));
}

/// clang's headers make threadIdx an object, and its x a property.
static std::string nameOfBuiltin(const MSPropertyRefExpr &Property) {
  const Expr *Object = Property.getBaseExpr();
  if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(Object))
    Object = Opaque->getSourceExpr();
  const auto *Use = dyn_cast_if_present<DeclRefExpr>(Object);
  return text("{0}.{1}", Use ? Use->getDecl()->getName() : "",
              Property.getPropertyDecl()->getName());
}

Node &TreeBuilder::buildWritten(const Expr &E) {
  auto Plain = [&](Form What, StringRef Word = {}) -> Node & {
    return with(start(E, What, Word), SmallVector<const Stmt *>(E.children()));
  };
  if (const auto *Use = dyn_cast<DeclRefExpr>(&E)) {
    Node &N = start(E, Form::Name, Use->getDecl()->getNameAsString());
    if (const auto *V = dyn_cast<VarDecl>(Use->getDecl())) {
      N.Names = variable(V);
      if (N.Names->IsShared)
        SharedUses[V].insert(Use->getLocation());
    }
    return N;
  }
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return buildCall(*Call);
  if (const auto *Made = dyn_cast<CXXConstructExpr>(&E)) {
    Node &N = Plain(Form::Other);
    N.Callee = function(Made->getConstructor());
    return N;
  }
  if (const auto *Closure = dyn_cast<LambdaExpr>(&E)) {
    Node &N = start(E, Form::Lambda);
    N.Callee = function(Closure->getCallOperator());
    return N;
  }
  if (const auto *Member = dyn_cast<MemberExpr>(&E))
    return Plain(Form::Member, (Member->isArrow() ? "->" : ".") +
                                   Member->getMemberDecl()->getNameAsString());
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&E))
    return with(start(E, Form::Subscript),
                {Element->getBase(), Element->getIdx()});
  if (const auto *Op = dyn_cast<UnaryOperator>(&E))
    return Plain(Form::Unary, UnaryOperator::getOpcodeStr(Op->getOpcode()));
  if (const auto *Op = dyn_cast<BinaryOperator>(&E))
    return Plain(Op->isAssignmentOp() ? Form::Assignment : Form::Binary,
                 Op->getOpcodeStr());
  if (const auto *Pseudo = dyn_cast<PseudoObjectExpr>(&E))
    if (const auto *Property =
            dyn_cast<MSPropertyRefExpr>(Pseudo->getSyntacticForm()))
      return start(E, Form::Builtin, nameOfBuiltin(*Property));
  if (isa<IntegerLiteral, FloatingLiteral, CXXBoolLiteralExpr>(E))
    return start(E, Form::Literal);
  return Plain(isa<ParenExpr>(E)             ? Form::Parentheses
               : isa<ExplicitCastExpr>(E)    ? Form::Cast
               : isa<ConditionalOperator>(E) ? Form::Conditional
                                             : Form::Other);
}

/// What \p E merely passes on; null if it is written in the source.
static const Expr *operandOfImplicit(const Expr &E, bool &IsRead) {
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(&E)) {
    IsRead = Cast->getCastKind() == CK_LValueToRValue;
    return Cast->getSubExpr();
  }
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(&E);
      Copy && Copy->getNumArgs() == 1 && Copy->getConstructor()->isTrivial()) {
    IsRead = true;
    return Copy->getArg(0);
  }
  if (const auto *Full = dyn_cast<FullExpr>(&E))
    return Full->getSubExpr();
  if (const auto *Kept = dyn_cast<MaterializeTemporaryExpr>(&E))
    return Kept->getSubExpr();
  if (const auto *Given = dyn_cast<SubstNonTypeTemplateParmExpr>(&E))
    return Given->getReplacement();
  return nullptr;
}

Node *TreeBuilder::buildExpression(const Expr &E) {
  bool IsRead = false;
  if (const Expr *Operand = operandOfImplicit(E, IsRead)) {
    Node *N = buildExpression(*Operand);
    N->IsRead |= IsRead;
    N->Becomes = type(E.getType());
    if (N->Becomes->isReal(sizeof(float)) && !N->Is->isReal(sizeof(float)))
      N->TypeName = typeNameOf(E.getType());
    return N;
  }
  Node &N = buildWritten(E);
  // From the leaves up, so that nothing large is evaluated in vain.
  if (Expr::EvalResult Result;
      (N.Is->isInteger() || N.Is->is(Type::Sort::Real)) &&
      !N.is(Form::Builtin) && !E.isValueDependent() &&
      llvm::all_of(N.Parts,
                   [](const Node *Part) { return Part && Part->Value; }) &&
      E.EvaluateAsRValue(Result, Context) && !Result.HasSideEffects) {
    if (Result.Val.isInt())
      N.Value = Result.Val.getInt().roundToDouble(N.Is->is(Type::Sort::Signed));
    else if (Result.Val.isFloat())
      N.Value = Result.Val.getFloat().convertToDouble();
  }
  return &N;
}
