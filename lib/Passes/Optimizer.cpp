// Watches the optimiser through the pass manager's callbacks, and registers
// gestell-annotate and print<gestell>.

#include "Remarks.h"
#include "Session.h"
#include "SplitStructPhis.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace gestell {
namespace {

/// The unit of IR that a pass runs on. The callbacks see it as constant, but
/// the recorder attaches its ids.
struct Unit {
  explicit Unit(const Any &IR) {
    if (const auto *P = any_cast<const Function *>(&IR)) {
      F = const_cast<Function *>(*P);
    } else if (const auto *P = any_cast<const Loop *>(&IR)) {
      L = *P;
      F = L->getHeader()->getParent();
    } else if (const auto *P = any_cast<const LazyCallGraph::SCC *>(&IR)) {
      for (const LazyCallGraph::Node &N : **P)
        Component.push_back(&N.getFunction());
    } else if (const auto *P = any_cast<const Module *>(&IR)) {
      M = const_cast<Module *>(*P);
    }
    if (F || !Component.empty())
      M = (F ? F : Component.front())->getParent();
  }

  bool isModule() const { return !F && Component.empty(); }

  Module *M = nullptr;
  Function *F = nullptr;
  const Loop *L = nullptr;
  SmallVector<Function *, 2> Component;
};

/// A pass that runs on any unit of IR, so that it may follow any other in a
/// pipeline that opt nests by itself.
template <typename Derived> struct PassOnAnyUnit : PassInfoMixin<Derived> {
  explicit PassOnAnyUnit(std::shared_ptr<Session> S) : S(std::move(S)) {}
  template <typename IR, typename... Ts>
  PreservedAnalyses run(IR &On, Ts &&...) {
    static_cast<Derived *>(this)->runOn(Unit(static_cast<const IR *>(&On)));
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
  std::shared_ptr<Session> S;
};

struct AnnotatePass : PassOnAnyUnit<AnnotatePass> {
  using PassOnAnyUnit::PassOnAnyUnit;
  /// From within a function, it waits until the module is written.
  void runOn(const Unit &U) const {
    if (U.isModule())
      S->annotate(*U.M);
  }
};

struct PrintPass : PassOnAnyUnit<PrintPass> {
  using PassOnAnyUnit::PassOnAnyUnit;
  void runOn(const Unit &U) const {
    Recorder *R = S->watch(*U.M);
    if (!R)
      return;
    std::string Text;
    raw_string_ostream OS(Text);
    printHistories(
        *R,
        [&](const Function &F) {
          return U.isModule() || &F == U.F || is_contained(U.Component, &F);
        },
        OS);
    errs() << Text;
  }
};

template <typename Manager>
void registerPasses(const std::shared_ptr<Session> &S, PassBuilder &PB) {
  PB.registerPipelineParsingCallback(
      [S](StringRef Name, Manager &PM, ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "gestell-annotate") {
          S->AnnotatesOutput = true;
          PM.addPass(AnnotatePass(S));
        } else if (Name == "print<gestell>") {
          PM.addPass(PrintPass(S));
        } else {
          return false;
        }
        return true;
      });
}

/// The ends of the names of passes that only run others.
const std::vector<StringRef> Containers = {"PassManager", "PassAdaptor",
                                           "RepeatedPass", "WrapperPass"};

/// Passes that say they changed something, though they touch no instruction.
bool onlyDescribes(StringRef Class) {
  return Class.starts_with("InvalidateAnalysisPass") ||
         Class.ends_with("FunctionAttrsPass");
}

bool isInliner(StringRef Class) { return Class.ends_with("InlinerPass"); }

/// The passes that go over the whole module before anything is simplified.
bool onlyPrepares(StringRef Name) {
  return is_contained({"memprof-remove-attributes", "annotation2metadata",
                       "forceattrs", "nvvm-reflect", "nvvm-intr-range",
                       "declare-to-assign", "coro-early"},
                      Name);
}

void markWhatMayBeCopied(StringRef Class, const Unit &U, Marks &Ids) {
  if (U.F) {
    // Only control flow gives a pass a reason to copy within a helper.
    if (!Marks::isHelper(*U.F) ||
        (!hasSingleElement(*U.F) && Class != "SROAPass" &&
         Class != "EarlyCSEPass"))
      Ids.want(*U.F);
    return;
  }
  Ids.wantAllButHelpers();
  if (Class == "IPSCCPPass") {
    // It specialises functions that cost 500 or more.
    constexpr unsigned Large = 128;
    for (Function &F : *U.M)
      if (F.getInstructionCount() >= Large)
        Ids.want(F);
  } else if (isInliner(Class)) {
    if (U.Component.empty())
      Ids.wantAll();
    for (Function *Caller : U.Component)
      for (Instruction &I : instructions(*Caller))
        if (auto *Call = dyn_cast<CallBase>(&I);
            Call && Call->getCalledFunction())
          Ids.want(*Call->getCalledFunction());
  }
}

/// What follows from the class of a pass.
struct PassTraits {
  StringRef Name;
  bool IsContainer = false;
  bool MayCopy = false;
  bool HasRemarks = false;
};

class Callbacks {
public:
  Callbacks(std::shared_ptr<Session> S, PassInstrumentationCallbacks &PIC)
      : S(std::move(S)), PIC(PIC) {}

  bool shouldRun(StringRef Class, const Any &IR) {
    if (S->Options.Skip.empty())
      return true;
    Unit U(IR);
    Recorder *R = U.M ? S->watch(*U.M) : nullptr;
    if (!R)
      return true;
    StringId Pass = R->Writer.Log.intern(name(Class));
    StringId Function = functionOf(U, *R);
    if (!S->skips(name(Class), R->Runs.next(Pass, Function, U.L)))
      return true;
    R->Runs.count(Pass, Function, U.L);
    return false;
  }

  void before(StringRef Class, const Any &IR) {
    if (!Running.empty())
      Running.back().HasChildren = true;
    Frame &Top = Running.emplace_back();
    Unit U(IR);
    if (!U.M || Class == "VerifierPass")
      return;
    if (Class == "PrintModulePass" || Class.ends_with("BitcodeWriterPass"))
      return S->prepareOutput(*U.M);
    Top.Records = S->watch(*U.M);
    if (!Top.Records)
      return;
    if (U.L)
      Top.Region = LoopRegion(*U.L);
    Top.Component.assign(U.Component.begin(), U.Component.end());
    Recorder &R = *Top.Records;
    Top.Function = functionOf(U, R);
    R.Digests.notePass(Top.Function, U.L != nullptr);
    const PassTraits &Traits = traits(Class);
    if (Traits.IsContainer)
      return;
    StringId Pass = R.Writer.Log.intern(Traits.Name);
    R.Writer.noteRun(Pass);
    Top.Run = R.Runs.count(Pass, Top.Function, U.L);
    if (Traits.MayCopy)
      markWhatMayBeCopied(Class, U, R.Ids);
    if (Traits.HasRemarks)
      Top.Remarks = std::make_shared<RemarkListener>(R, Class);
    Top.Captured = S->Capture.wants(Traits.Name, Top.Run, Phase::Optimizer);
    if (Top.Captured)
      S->Capture.before(R);
  }

  /// \p U is null if the pass deleted its unit.
  void after(StringRef Class, const Unit *U, const PreservedAnalyses &Kept) {
    if (Running.empty())
      return;
    Frame Top = Running.pop_back_val();
    if (!Top.Records)
      return;
    if (Class == "FunctionToLoopPassAdaptor")
      Top.Records->Runs.leaveLoops(Top.Function);
    recordChanges(Class, Top, U, Kept);
    if (Top.Remarks)
      Top.Remarks->record();
    if (Top.Captured)
      S->Capture.after(*Top.Records);
  }

private:
  struct Frame {
    Recorder *Records = nullptr;
    StringId Function = 0;
    unsigned Run = 0;
    bool HasChildren = false;
    bool Captured = false;
    LoopRegion Region;
    SmallVector<WeakVH, 2> Component;
    std::shared_ptr<RemarkListener> Remarks;
  };

  /// A pass inside a function's or a loop's manager is on the same function.
  StringId functionOf(const Unit &U, Recorder &R) const {
    if (U.isModule())
      return 0;
    for (const Frame &Outer : reverse(Running))
      if (U.F && Outer.Function && Outer.Component.empty())
        return Outer.Function;
    return R.Writer.Log.intern((U.F ? U.F : U.Component.front())->getName());
  }

  void recordChanges(StringRef Class, const Frame &Top, const Unit *U,
                     const PreservedAnalyses &Kept) {
    Recorder *R = Top.Records;
    if (Top.HasChildren)
      return afterManager(*R, U);
    // infer-alignment changes the IR and says that it preserved everything.
    if ((Kept.areAllPreserved() || onlyDescribes(Class)) &&
        !R->hasPendingChanges() && Class != "InferAlignmentPass")
      return;
    auto Scan = [&](Function &F) {
      if (isInliner(Class))
        R->Ids.postpone(F);
      R->scan(F);
    };
    LastPass = name(Class);
    LastRun = Top.Run;
    R->begin(LastPass, Phase::Optimizer, LastRun);
    if (!Top.Region.Blocks.empty()) {
      R->scan(Top.Region, U ? U->L : nullptr);
      LoopsChanged = true;
    } else if (U && U->F) {
      R->scan(*U->F);
    } else if (!Top.Component.empty()) {
      // The pass may have split its component, or swapped a function in it.
      for (Value *F : Top.Component)
        if (F)
          Scan(*cast<Function>(F));
      for (Function *F : U ? U->Component : SmallVector<Function *, 2>())
        Scan(*F);
    } else {
      for_each(R->M, Scan);
    }
    R->finish();
  }

  /// A manager changes nothing itself, but it deletes what its passes left
  /// dead, and a loop pass may have reached outside its region.
  void afterManager(Recorder &R, const Unit *U) {
    bool LeavesLoops = LoopsChanged && U && U->F && !U->L;
    if (!LeavesLoops && !R.hasPendingChanges())
      return;
    R.begin(LastPass, Phase::Optimizer, LastRun);
    if (LeavesLoops) {
      R.scan(*U->F);
      LoopsChanged = false;
    }
    R.finish();
  }

  const PassTraits &traits(StringRef Class) {
    auto [It, IsNew] = TraitsOf.try_emplace(Class);
    if (IsNew) {
      StringRef Name = PIC.getPassNameForClassName(Class);
      It->second = {Name.empty() ? It->getKey() : Name,
                    isSpecialPass(Class, Containers),
                    !onlyDescribes(Class) && !onlyPrepares(Name),
                    RemarkListener::attends(Class)};
    }
    return It->second;
  }

  StringRef name(StringRef Class) { return traits(Class).Name; }

  std::shared_ptr<Session> S;
  PassInstrumentationCallbacks &PIC;
  SmallVector<Frame, 8> Running;
  StringMap<PassTraits> TraitsOf;
  StringRef LastPass;
  unsigned LastRun = 0;
  bool LoopsChanged = false;
};

} // namespace

void attachToOptimizer(const std::shared_ptr<Session> &S, PassBuilder &PB) {
  registerPasses<ModulePassManager>(S, PB);
  registerPasses<CGSCCPassManager>(S, PB);
  registerPasses<FunctionPassManager>(S, PB);
  registerPasses<LoopPassManager>(S, PB);
  static constexpr StringLiteral SplitPhis = "gestell-split-struct-phis";
  PB.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &PM,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == SplitPhis)
          PM.addPass(SplitStructPhisPass());
        return Name == SplitPhis;
      });

  PassInstrumentationCallbacks *PIC = PB.getPassInstrumentationCallbacks();
  if (!PIC)
    return;
  PIC->addClassToPassName(AnnotatePass::name(), "gestell-annotate");
  PIC->addClassToPassName(PrintPass::name(), "print<gestell>");
  PIC->addClassToPassName(SplitStructPhisPass::name(), SplitPhis);
  auto C = std::make_shared<Callbacks>(S, *PIC);
  PIC->registerShouldRunOptionalPassCallback(
      [C](StringRef Class, const Any &IR) { return C->shouldRun(Class, IR); });
  PIC->registerBeforeNonSkippedPassCallback(
      [C](StringRef Class, const Any &IR) { C->before(Class, IR); });
  PIC->registerAfterPassCallback(
      [C](StringRef Class, const Any &IR, const PreservedAnalyses &Kept) {
        Unit U(IR);
        C->after(Class, &U, Kept);
      });
  PIC->registerAfterPassInvalidatedCallback(
      [C](StringRef Class, const PreservedAnalyses &Kept) {
        C->after(Class, nullptr, Kept);
      });
}

} // namespace gestell
