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
  bool hostMayDiffer() const;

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

bool SyntaxWriter::hostMayDiffer() const {
  auto Launches = [&](SourceLocation Place) {
    return Text->Sources.getBufferData(Text->Sources.getFileID(Place))
        .contains("<<<");
  };
  return llvm::any_of(Text->ArchTests, [&](SourceLocation Test) {
    Range Own = Text->extentOf(Test);
    return (Launches(Test) || Text->Sources.isInMainFile(Test)) &&
           llvm::none_of(Unit.all<Function>(), [&](const Function &F) {
             return !F.RunsOnHost && F.Heads.front().Extent.holds(Own);
           });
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
        (F->hasAttr<CUDADeviceAttr>() && F->isUsed()))
      Trees.function(F);
  Trees.finish(Seen);
  describeKernels(Context, Seen, Trees, Unit);
  Unit.HostMayDiffer = hostMayDiffer();
  // The reader notices a file that is missing or cut short.
  llvm::consumeError(llvm::writeToOutput(Path, [&](raw_ostream &OS) {
    ArchiveWriter(Unit, OS).passUnit();
    return Error::success();
  }));
}

static const FrontendPluginRegistry::Add<WriteSyntax>
    Registration("gestell", "writes the syntax of the user's CUDA code");
