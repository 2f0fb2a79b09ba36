// A plugin for clang that writes the syntax of the user's code to a file. It
// runs after clang's own work, so it cannot change the code, and it shares the
// parse with the compile.

#include "Kernels.h"
#include "gestell/Source/SyntaxArchive.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace gestell;
using namespace gestell::syntax;
using namespace clang;

namespace {

class SyntaxWriter : public ASTConsumer {
public:
  SyntaxWriter(Preprocessor &Reader, std::string Path) : Path(std::move(Path)) {
    auto Listener = std::make_unique<UserText>(Reader, Unit);
    Text = Listener.get();
    Reader.addPPCallbacks(std::move(Listener));
  }

  void HandleTranslationUnit(ASTContext &Context) override;

private:
  bool guardsDeviceFunctions(SourceLocation Test, ASTContext &Context) const;
  bool hostMayDiffer(ASTContext &Context) const;

  std::string Path;
  TranslationUnit Unit;
  UserText *Text;
};

class WriteSyntax : public PluginASTAction {
  ActionType getActionType() override { return AddAfterMainAction; }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &Arguments) override {
    Path = Arguments.empty() ? "" : Arguments.back();
    return !Path.empty();
  }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    return std::make_unique<SyntaxWriter>(Compiler.getPreprocessor(), Path);
  }

  std::string Path;
};

} // namespace

static void findDeclarations(const DeclContext &Scope, SourceRange Within,
                             const SourceManager &Sources,
                             SmallVector<const Decl *> &Found) {
  for (const Decl *D : Scope.decls()) {
    SourceLocation Start = Sources.getExpansionLoc(D->getBeginLoc());
    if (isa<NamespaceDecl, LinkageSpecDecl>(D))
      findDeclarations(*cast<DeclContext>(D), Within, Sources, Found);
    else if (Within.getBegin() < Start && Start < Within.getEnd())
      Found.push_back(D);
  }
}

/// Whether \p Test belongs to an #if with one branch, which was taken and has
/// nothing but device functions.
bool SyntaxWriter::guardsDeviceFunctions(SourceLocation Test,
                                         ASTContext &Context) const {
  auto Group = llvm::find_if(Text->Conditionals, [&](SourceRange Each) {
    return Each.fullyContains(Test);
  });
  if (Group == Text->Conditionals.end())
    return false;
  const SourceManager &Sources = Text->Sources;
  const char *Start = Sources.getCharacterData(Group->getBegin());
  // The one '#' is that of the #endif.
  if (std::count(Start, Sources.getCharacterData(Group->getEnd()), '#') != 1)
    return false;
  SmallVector<const Decl *> Inside;
  findDeclarations(*Context.getTranslationUnitDecl(), *Group, Sources, Inside);
  return !Inside.empty() && llvm::all_of(Inside, [](const Decl *D) {
    const FunctionDecl *F = D->getAsFunction();
    return F && F->hasAttr<CUDADeviceAttr>() && !F->hasAttr<CUDAHostAttr>();
  });
}

bool SyntaxWriter::hostMayDiffer(ASTContext &Context) const {
  auto Launches = [&](SourceLocation Place) {
    return Text->Sources.getBufferData(Text->Sources.getFileID(Place))
        .contains("<<<");
  };
  return llvm::any_of(Text->ArchTests, [&](SourceLocation Test) {
    Range Own = Text->extentOf(Test);
    return (Launches(Test) || Text->Sources.isInMainFile(Test)) &&
           llvm::none_of(Unit.all<Function>(),
                         [&](const Function &F) {
                           return !F.RunsOnHost &&
                                  F.Heads.front().Extent.holds(Own);
                         }) &&
           !guardsDeviceFunctions(Test, Context);
  });
}

void SyntaxWriter::HandleTranslationUnit(ASTContext &Context) {
  if (Context.getDiagnostics().hasErrorOccurred())
    return;
  Census Seen(*Text);
  Seen.TraverseAST(Context);
  TreeBuilder Trees(Context, *Text, Unit);
  for (const FunctionDecl *F : Seen.Functions)
    if (F->hasAttr<CUDAGlobalAttr>() ||
        (F->hasAttr<CUDADeviceAttr>() &&
         (F->isUsed() || (F->isExternallyVisible() && !F->isInlined()))))
      Trees.function(F);
  Trees.finish(Seen);
  describeKernels(Context, Seen, Trees, Unit);
  Unit.HostMayDiffer = hostMayDiffer(Context);
  // The reader notices a file that is missing or cut short.
  llvm::consumeError(llvm::writeToOutput(Path, [&](raw_ostream &OS) {
    ArchiveWriter(Unit, OS).passUnit();
    return Error::success();
  }));
}

static const FrontendPluginRegistry::Add<WriteSyntax>
    Registration("gestell", "writes the syntax of the user's CUDA code");
