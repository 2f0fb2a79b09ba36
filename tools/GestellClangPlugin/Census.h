// One walk over the user's declarations, for all that takes the whole file.

#ifndef GESTELL_TOOLS_GESTELLCLANGPLUGIN_CENSUS_H
#define GESTELL_TOOLS_GESTELLCLANGPLUGIN_CENSUS_H

#include "UserText.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include <set>

namespace gestell::syntax {

class Census : public clang::DynamicRecursiveASTVisitor {
public:
  explicit Census(const UserText &Text) : Text(Text) {
    ShouldVisitTemplateInstantiations = true;
  }

  /// The functions that are defined, and are no templates.
  llvm::SetVector<clang::FunctionDecl *> Functions;
  /// The calls of each of the user's functions, kernels included.
  llvm::MapVector<const clang::FunctionDecl *,
                  llvm::SmallSetVector<const clang::CallExpr *, 2>>
      Calls;
  /// Each mention of a kernel, with the call that it is the callee or the first
  /// argument of.
  llvm::MapVector<const clang::DeclRefExpr *, const clang::CallExpr *> Kernels;
  /// Where each shared variable is named, templates included, by the place of
  /// its declaration.
  DenseMap<clang::SourceLocation, std::set<clang::SourceLocation>> SharedUses;

  /// The local variables that keep the value that they start with.
  std::vector<clang::VarDecl *> unchangedVariables() const;

  bool TraverseDecl(clang::Decl *D) override;
  bool VisitFunctionDecl(clang::FunctionDecl *F) override;
  bool VisitLambdaExpr(clang::LambdaExpr *Lambda) override;
  bool VisitCallExpr(clang::CallExpr *Call) override;
  bool VisitImplicitCastExpr(clang::ImplicitCastExpr *Cast) override;
  bool VisitDeclRefExpr(clang::DeclRefExpr *Use) override;

private:
  void noteRead(const clang::Expr *Object);

  const UserText &Text;
  bool InTemplate = false;
  llvm::DenseSet<const clang::DeclRefExpr *> Reads;
  llvm::MapVector<clang::VarDecl *, bool> MayChange;
};

/// The kernel that \p E names, through casts and `&`; or null.
const clang::DeclRefExpr *kernelIn(const clang::Expr *E);

} // namespace gestell::syntax

#endif
