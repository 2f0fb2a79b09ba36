// A parent is visited before its parts, so a use is known to be a read, or a
// launch, by the time that it is met.

#include "Census.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace gestell;
using namespace gestell::syntax;
using namespace clang;

const DeclRefExpr *syntax::kernelIn(const Expr *E) {
  E = E->IgnoreParenCasts();
  if (const auto *Address = dyn_cast<UnaryOperator>(E))
    return kernelIn(Address->getSubExpr());
  const auto *Use = dyn_cast<DeclRefExpr>(E);
  return Use && Use->getDecl()->hasAttr<CUDAGlobalAttr>() ? Use : nullptr;
}

bool Census::TraverseDecl(Decl *D) {
  if (!D || (!isa<TranslationUnitDecl>(D) && !Text.isUsers(D->getLocation())))
    return true;
  const auto *Scope = dyn_cast<DeclContext>(D);
  llvm::SaveAndRestore Outer(InTemplate,
                             Scope ? Scope->isDependentContext() : InTemplate);
  return DynamicRecursiveASTVisitor::TraverseDecl(D);
}

bool Census::VisitFunctionDecl(FunctionDecl *F) {
  if (F->doesThisDeclarationHaveABody() && !F->isDependentContext())
    Functions.insert(F);
  return true;
}

/// One that the host hands to a kernel. Any other is found through its maker.
bool Census::VisitLambdaExpr(LambdaExpr *Lambda) {
  const auto *Side = Lambda->getCallOperator()->getAttr<CUDADeviceAttr>();
  if (!Side || Side->isImplicit())
    return true;
  if (const FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator())
    for (FunctionDecl *Instance : Generic->specializations())
      VisitFunctionDecl(Instance);
  return VisitFunctionDecl(Lambda->getCallOperator());
}

bool Census::VisitCallExpr(CallExpr *Call) {
  if (InTemplate)
    return true;
  if (const FunctionDecl *Callee = Call->getDirectCallee();
      Callee && Text.isUsers(Callee->getLocation()))
    Calls[Callee->getCanonicalDecl()].insert(Call);
  if (const DeclRefExpr *Use = kernelIn(Call->getCallee()))
    Kernels[Use] = Call;
  else
    for (const Expr *Given : Call->arguments())
      if (const DeclRefExpr *Passed = kernelIn(Given))
        Kernels[Passed] = Call;
  return true;
}

void Census::noteRead(const Expr *Object) {
  Object = Object->IgnoreParens();
  if (const auto *Member = dyn_cast<MemberExpr>(Object);
      Member && !Member->isArrow()) {
    noteRead(Member->getBase());
  } else if (const auto *Choice = dyn_cast<ConditionalOperator>(Object)) {
    noteRead(Choice->getTrueExpr());
    noteRead(Choice->getFalseExpr());
  } else if (const auto *Use = dyn_cast<DeclRefExpr>(Object)) {
    Reads.insert(Use);
  }
}

bool Census::VisitImplicitCastExpr(ImplicitCastExpr *Cast) {
  if (Cast->getCastKind() == CK_LValueToRValue ||
      (Cast->getCastKind() == CK_NoOp && Cast->getType().isConstQualified()))
    noteRead(Cast->getSubExpr());
  return true;
}

bool Census::VisitDeclRefExpr(DeclRefExpr *Use) {
  if (!InTemplate && kernelIn(Use))
    Kernels.try_emplace(Use);
  auto *Named = dyn_cast<VarDecl>(Use->getDecl());
  if (!Named)
    return true;
  if (Named->hasAttr<CUDASharedAttr>())
    SharedUses[Named->getLocation()].insert(Use->getLocation());
  if (!InTemplate && Named->isLocalVarDecl() && Named->hasInit())
    MayChange[Named] |=
        !Reads.contains(Use) && !Named->getType().isConstQualified();
  return true;
}

std::vector<VarDecl *> Census::unchangedVariables() const {
  std::vector<VarDecl *> All;
  for (auto [Named, Changes] : MayChange)
    if (!Changes && !Named->getType()->isReferenceType() &&
        !Named->getType().isVolatileQualified())
      All.push_back(Named);
  return All;
}
