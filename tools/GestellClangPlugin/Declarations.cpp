// Types, variables and functions, with the words of each that an edit may need.

#include "Trees.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/Support/Regex.h"

using namespace gestell;
using namespace gestell::syntax;
using namespace clang;

syntax::Type::Sort syntax::sortOf(QualType Of) {
  using Sort = Type::Sort;
  return Of->isPointerType()                        ? Sort::Pointer
         : Of->isReferenceType()                    ? Sort::Reference
         : Of->isArrayType()                        ? Sort::Array
         : Of->isRecordType()                       ? Sort::Record
         : Of->isSignedIntegerOrEnumerationType()   ? Sort::Signed
         : Of->isUnsignedIntegerOrEnumerationType() ? Sort::Unsigned
         : Of->isSpecificBuiltinType(BuiltinType::Float) ||
                 Of->isSpecificBuiltinType(BuiltinType::Double)
             ? Sort::Real
             : Sort::Other;
}

Range TreeBuilder::statedAlignment(const Decl &D) {
  const auto *Stated = D.getAttr<AlignedAttr>();
  return Stated && Stated->isAlignmentExpr() && Stated->getAlignmentExpr()
             ? Text.textOf(Stated->getAlignmentExpr()->getSourceRange())
             : Range();
}

const syntax::Type *TreeBuilder::type(QualType Of) {
  Of = Of.isNull() ? Context.VoidTy : Of.getCanonicalType();
  if (const Type *Known = Types.lookup(Of))
    return Known;
  Type &T = Unit.add<Type>();
  Types[Of] = &T;
  T.What = sortOf(Of);
  T.IsConst = Of.isConstQualified();
  T.IsVolatile = Of.isVolatileQualified();
  T.IsRestrict = Of.isRestrictQualified();
  if (!T.is(Type::Sort::Other) && !Of->isDependentType() &&
      !Of->isIncompleteType()) {
    TypeInfoChars Layout = Context.getTypeInfoInChars(Of);
    T.Bytes = Layout.Width.getQuantity();
    T.Alignment = Layout.Align.getQuantity();
  }
  if (const ArrayType *Array = Context.getAsArrayType(Of))
    T.Element = type(Array->getElementType());
  else if (QualType Pointee = Of->getPointeeType(); !Pointee.isNull())
    T.Element = type(Pointee);
  const RecordDecl *Record = Of->getAsRecordDecl();
  if (!Record || !(Record = Record->getDefinition()))
    return &T;
  const TypedefNameDecl *Alias = Record->getTypedefNameForAnonDecl();
  T.Name = Alias ? Alias->getName() : Record->getName();
  if (!Text.isUsers(Record->getLocation())) {
    if (!Record->field_empty() && Record->field_begin()->getName() == "x")
      T.Lanes = llvm::range_size(Record->fields());
  } else if (!isa<ClassTemplateSpecializationDecl>(Record)) {
    T.Extent = Text.extentOf(Record->getSourceRange());
    T.Keyword = Text.textOf(Record->getInnerLocStart());
    T.StatedAlignment = statedAlignment(*Record);
  }
  return &T;
}

const Variable *TreeBuilder::variable(const VarDecl *V) {
  if (const Variable *Known = Variables.lookup(V))
    return Known;
  Variable &Own = Unit.add<Variable>();
  Variables[V] = &Own;
  Own.Name = V->getNameAsString();
  Own.Of = type(V->getType());
  Own.NameText = Text.textOf(V->getLocation());
  Own.Start = Text.startOf(V->getBeginLoc());
  Own.In = function(dyn_cast<FunctionDecl>(V->getDeclContext()));
  Own.IsParameter = isa<ParmVarDecl>(V);
  Own.IsShared = V->hasAttr<CUDASharedAttr>();
  Own.StatedAlignment = statedAlignment(*V);
  if (!Own.IsShared || !V->getTypeSourceInfo())
    return &Own;
  TypeLoc Written = V->getTypeSourceInfo()->getTypeLoc();
  while (auto Array = Written.getUnqualifiedLoc().getAs<ArrayTypeLoc>()) {
    Own.Lengths.push_back(build(Array.getSizeExpr()));
    Written = Array.getElementLoc();
  }
  // A typedef may hold some of them.
  if (Written.getType()->isArrayType() ||
      llvm::is_contained(Own.Lengths, nullptr))
    Own.Lengths.clear();
  return &Own;
}

bool TreeBuilder::hasUnseenUses(const VarDecl &V, const Census &Seen) const {
  const auto *Owner = dyn_cast<FunctionDecl>(V.getDeclContext());
  if (Seen.SharedUses.lookup(V.getLocation()) != SharedUses.lookup(&V) ||
      (!Owner && !Text.Sources.isInMainFile(V.getLocation())))
    return true;
  llvm::Regex Name(("(^|[^[:alnum:]_])" + V.getName() + "[^[:alnum:]_]").str());
  return llvm::any_of(Text.Skipped, [&](SourceRange Branch) {
    StringRef Code = Text.spell(Branch);
    return Name.match(Code) && (!Owner || Code.contains("define") ||
                                Text.extentOf(Owner->getSourceRange())
                                    .holds(Text.extentOf(Branch)));
  });
}

Head TreeBuilder::headOf(const FunctionDecl &F) {
  Head H{Text.extentOf(F.getSourceRange()), Text.startOf(F.getInnerLocStart()),
         Text.startOf(F.getQualifier() ? F.getQualifierLoc().getBeginLoc()
                                       : F.getLocation())};
  H.Defines = F.doesThisDeclarationHaveABody();
  if (FunctionTypeLoc Written = F.getFunctionTypeLoc())
    H.Close = Text.textOf(Written.getRParenLoc());
  for (const ParmVarDecl *Given : F.parameters())
    H.Parameters.push_back(Text.startOf(Given->getBeginLoc()));
  if (const auto *Never = F.getAttr<NoInlineAttr>();
      Never && !Never->isInherited())
    H.NoInline = Text.textOf(Never->getRange());
  if (const auto *Bounds = F.getAttr<CUDALaunchBoundsAttr>();
      Bounds && !Bounds->isInherited())
    for (const Expr *Given : {Bounds->getMaxThreads(), Bounds->getMinBlocks()})
      if (Given)
        H.Bounds.push_back(Text.textOf(Given->getSourceRange()));
  for (SourceRange Cap : Text.RegisterCaps)
    if (H.Extent.holds(Text.extentOf(Cap)))
      H.RegisterCap = Text.textOf(Cap);
  // The AST does not keep the place of a specifier.
  if (F.isInlineSpecified() && H.Start && H.Name) {
    const SourceManager &Sources = Text.Sources;
    Token Word;
    for (SourceLocation At = Sources.getExpansionLoc(F.getInnerLocStart());
         At < Sources.getExpansionLoc(F.getLocation()) &&
         !Lexer::getRawToken(At, Word, Sources, Text.Language, true);
         At = Word.getEndLoc())
      if (Word.is(tok::raw_identifier) &&
          Word.getRawIdentifier().trim('_') == "inline")
        H.Inline = Text.textOf(Word.getLocation());
  }
  return H;
}

std::string TreeBuilder::symbolOf(const FunctionDecl &F) {
  if (!Mangler->shouldMangleDeclName(&F))
    return F.getNameAsString();
  GlobalDecl Code;
  if (const auto *Maker = dyn_cast<CXXConstructorDecl>(&F))
    Code = GlobalDecl(Maker, Ctor_Base);
  else if (const auto *Ender = dyn_cast<CXXDestructorDecl>(&F))
    Code = GlobalDecl(Ender, Dtor_Base);
  else if (F.hasAttr<CUDAGlobalAttr>())
    Code = GlobalDecl(&F, KernelReferenceKind::Kernel);
  else
    Code = GlobalDecl(&F);
  std::string Symbol;
  llvm::raw_string_ostream OS(Symbol);
  Mangler->mangleName(Code, OS);
  return Symbol;
}

const Function *TreeBuilder::function(const FunctionDecl *F) {
  if (!F || !F->hasBody(F) || F->isDependentContext() || F->isDefaulted() ||
      !Text.isUsers(F->getLocation()))
    return nullptr;
  if (const Function *Known = Functions.lookup(F))
    return Known;
  Function &Own = Unit.add<Function>();
  Functions[F] = &Own;
  const FunctionDecl *Written = F->getTemplateInstantiationPattern();
  Written = Written ? Written : F;
  const auto *Method = dyn_cast<CXXMethodDecl>(F);
  Own.Name = F->getNameAsString();
  Own.Symbol = symbolOf(*F);
  Own.IsKernel = F->hasAttr<CUDAGlobalAttr>();
  Own.IsLambda = Method && Method->getParent()->isLambda();
  Own.IsInstance = Written != F;
  Own.IsUsed = F->isUsed();
  Own.IsInline = F->isInlined() || Own.IsInstance || !F->isExternallyVisible();
  Own.IsAlwaysInline = F->hasAttr<AlwaysInlineAttr>();
  Own.IsNeverInline = F->hasAttr<NoInlineAttr>();
  // A lambda is taken to be for both sides, but runs where its maker does.
  const Decl *Marked = F;
  if (const auto *Host = F->getAttr<CUDAHostAttr>();
      Own.IsLambda && Host && Host->isImplicit())
    if (const Decl *Maker = Method->getParent()->getNonClosureAncestor())
      Marked = Maker;
  Own.RunsOnHost =
      !Marked->hasAttr<CUDAGlobalAttr>() &&
      (Marked->hasAttr<CUDAHostAttr>() || !Marked->hasAttr<CUDADeviceAttr>());
  Own.Heads.push_back(headOf(*Written));
  for (const FunctionDecl *Other : Written->redecls())
    if (Other != Written)
      Own.Heads.push_back(headOf(*Other));
  const Decl *Top = Written;
  while (!Top->getLexicalDeclContext()->getRedeclContext()->isFileContext())
    Top = cast<Decl>(Top->getLexicalDeclContext());
  while (!isa<TranslationUnitDecl>(Top->getLexicalDeclContext()))
    Top = cast<Decl>(Top->getLexicalDeclContext());
  const Decl *Template = Top->getDescribedTemplate();
  Own.Outermost = Text.extentOf((Template ? Template : Top)->getSourceRange());
  for (const ParmVarDecl *Given : F->parameters())
    Own.Parameters.push_back(variable(Given));
  return &Own;
}

void TreeBuilder::finish(const Census &Seen) {
  // Each body may add functions.
  for (size_t Next = 0; Next != Functions.size(); ++Next) {
    auto [Declared, Own] = Functions.begin()[Next];
    Current = Declared;
    Own->Body = build(Declared->getBody());
  }
  for (auto [Declared, Own] : Variables)
    Own->HasUnseenUses = Own->IsShared && hasUnseenUses(*Declared, Seen);
}
