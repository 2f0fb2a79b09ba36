// Turns the functions that run on the device into trees.

#ifndef GESTELL_TOOLS_GESTELLCLANGPLUGIN_TREES_H
#define GESTELL_TOOLS_GESTELLCLANGPLUGIN_TREES_H

#include "Census.h"
#include "clang/AST/Mangle.h"

namespace gestell::syntax {

Type::Sort sortOf(clang::QualType Of);

class TreeBuilder {
public:
  TreeBuilder(clang::ASTContext &Context, UserText &Text, TranslationUnit &Unit)
      : Context(Context), Text(Text), Unit(Unit),
        Mangler(Context.createMangleContext()) {}

  /// Null unless the user defines it. Its body is built by finish.
  const Function *function(const clang::FunctionDecl *F);
  /// The name of its code on the device.
  std::string symbolOf(const clang::FunctionDecl &F);
  void finish(const Census &Seen);

private:
  // Declarations.cpp
  const Type *type(clang::QualType Of);
  const Variable *variable(const clang::VarDecl *V);
  Head headOf(const clang::FunctionDecl &F);
  Range statedAlignment(const clang::Decl &D);
  bool hasUnseenUses(const clang::VarDecl &V, const Census &Seen) const;

  // Statements.cpp
  Node &start(const clang::Stmt &S, Node::Form What, StringRef Word = {});
  Node *build(const clang::Stmt *S);
  Node *buildExpression(const clang::Expr &E);
  Node &buildWritten(const clang::Expr &E);
  Node &buildCall(const clang::CallExpr &Call);
  Node &buildDeclaration(const clang::DeclStmt &S);
  Node *buildAttributed(const clang::AttributedStmt &S);
  Node &with(Node &Whole, ArrayRef<const clang::Stmt *> Parts);
  std::string typeNameOf(clang::QualType Of) const;

  clang::ASTContext &Context;
  UserText &Text;
  TranslationUnit &Unit;
  std::unique_ptr<clang::MangleContext> Mangler;
  DenseMap<clang::QualType, const Type *> Types;
  llvm::MapVector<const clang::VarDecl *, Variable *> Variables;
  llvm::MapVector<const clang::FunctionDecl *, Function *> Functions;
  DenseMap<const clang::VarDecl *, std::set<clang::SourceLocation>> SharedUses;
  /// The function whose body is being built.
  const clang::FunctionDecl *Current = nullptr;
};

} // namespace gestell::syntax

#endif
