// The passes that stock mlir-opt loads: gestell-watch and gestell-annotate.

#include "gestell/Config.h"
#include "gestell/MLIR/Watcher.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

namespace gestell {
namespace {

/// It holds the place in the pipeline at which the watch writes annotations.
struct AnnotatePass : PassWrapper<AnnotatePass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AnnotatePass)

  StringRef getArgument() const override { return "gestell-annotate"; }
  StringRef getDescription() const override {
    return "End gestell-watch, and write the histories into attributes";
  }
  void runOnOperation() override {
    mlir::emitError(getOperation()->getLoc(),
                    "gestell-annotate needs gestell-watch earlier in the same "
                    "pipeline, on the same operation");
    signalPassFailure();
  }
};

/// One run of a pipeline, from gestell-watch on.
struct Watch {
  Watch(Operation *Root, MlirWatchOptions Options)
      : Root(Root), Watcher(std::move(Options)) {}

  void handle(const PassExecutionAction &Action, function_ref<void()> Run) {
    if (Ended)
      return Run();
    if (Action.getPass().getTypeID() == TypeID::get<AnnotatePass>() &&
        Action.getOp() == Root) {
      Watcher.annotate(Root);
      Ended = true;
      return;
    }
    Watcher.watch(Action, Run);
    // The IR may be gone by the time that the histories are printed.
    if (Action.getOp() == Root)
      Listed = Watcher.nodesInFunctions(Root);
  }

  void end() {
    for (const std::string &Pass : Watcher.unmetSkips())
      llvm::errs() << "gestell-watch: warning: pass " << Pass << " never ran\n";
    if (!std::exchange(Ended, true))
      printMlirHistories(Watcher.ledger(), Listed, llvm::errs());
  }

  Operation *Root;
  MlirWatcher Watcher;
  std::vector<NodeId> Listed;
  bool Ended = false;
};

struct WatchPass : PassWrapper<WatchPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(WatchPass)

  WatchPass() = default;
  WatchPass(const WatchPass &Other) : PassWrapper(Other) {}
  // MLIR tells a pass of the end of its pipeline in no other way.
  ~WatchPass() override {
    if (Current)
      Current->end();
  }

  StringRef getArgument() const override { return "gestell-watch"; }
  StringRef getDescription() const override {
    return "Record what each later pass does to each operation, and print it";
  }

  /// One thread makes one order of events, and so one ledger.
  LogicalResult initialize(MLIRContext *Context) override {
    Context->exitMultiThreadedExecution();
    Context->disableMultithreading();
    Context->enterMultiThreadedExecution();
    return success();
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (Error E = start()) {
      mlir::emitError(getOperation()->getLoc(), toString(std::move(E)));
      signalPassFailure();
    }
  }

private:
  Error start() {
    Operation *Root = getOperation();
    if (Root->getParentOp())
      return failure("gestell-watch belongs in the outermost pipeline: "
                     "builtin.module(gestell-watch, ...)");
    // Replacing a handler while it runs would destroy it.
    if (getContext().hasActionHandler())
      return failure("gestell-watch can run only once, and not with "
                     "--log-actions-to or a debug counter");
    auto Started = std::make_shared<Watch>(
        Root, MlirWatchOptions{{Skip.begin(), Skip.end()}, Timeline});
    if (Error E = Started->Watcher.adopt(Root))
      return E;
    Started->Listed = Started->Watcher.nodesInFunctions(Root);
    Current = Started;
    getContext().registerActionHandler(
        [Started](function_ref<void()> Run, const tracing::Action &Action) {
          const auto *Pass = dyn_cast<PassExecutionAction>(&Action);
          Pass ? Started->handle(*Pass, Run) : Run();
        });
    return Error::success();
  }

  ListOption<std::string> Skip{*this, "skip",
                               llvm::cl::desc("Do not run these passes")};
  Option<bool> Timeline{*this, "timeline",
                        llvm::cl::desc("Keep each step's text in the ledger")};
  std::shared_ptr<Watch> Current;
};

} // namespace
} // namespace gestell

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Gestell", GESTELL_VERSION, [] {
            PassRegistration<gestell::WatchPass>();
            PassRegistration<gestell::AnnotatePass>();
          }};
}
