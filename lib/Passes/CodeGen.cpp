// Runs the code generator under watch. Its legacy pass manager has no
// callbacks, so each pass is followed by a watcher of its own kind, which keeps
// the order in which passes meet functions and loops.

#include "AnnotatedPtx.h"
#include "Explain.h"
#include "Listing.h"
#include "MachineRecorder.h"
#include "Session.h"
#include "llvm/Analysis/LoopPass.h"
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/LegacyPassManagers.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/PassInfo.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils.h"

using namespace llvm;

namespace gestell {
namespace {

constexpr StringLiteral Selector = "nvptx-isel";
constexpr StringLiteral Printer = "nvptx-asm-printer";

template <typename Base, typename Unit> class Observer : public Base {
public:
  explicit Observer(std::function<void(Unit &)> Action,
                    AnalysisID Needs = nullptr)
      : Base(ID), Action(std::move(Action)), Needs(Needs) {}
  StringRef getPassName() const override { return "Gestell watcher"; }
  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesAll();
    if (Needs)
      AU.addRequiredID(Needs);
    Base::getAnalysisUsage(AU);
  }

protected:
  bool observe(Unit &U) {
    Action(U);
    return false;
  }

private:
  static inline char ID = 0;
  std::function<void(Unit &)> Action;
  AnalysisID Needs;
};

struct ModuleObserver : Observer<ModulePass, Module> {
  using Observer::Observer;
  bool runOnModule(Module &M) override { return observe(M); }
};
struct FunctionObserver : Observer<FunctionPass, Function> {
  using Observer::Observer;
  bool runOnFunction(Function &F) override { return observe(F); }
};
struct LoopObserver : Observer<LoopPass, Loop> {
  using Observer::Observer;
  bool runOnLoop(Loop *L, LPPassManager &) override { return observe(*L); }
};
struct MachineObserver : Observer<MachineFunctionPass, MachineFunction> {
  using Observer::Observer;
  bool runOnMachineFunction(MachineFunction &MF) override {
    return observe(MF);
  }
};

/// Learns whether the passes since its last turn reported a change. The manager
/// tells that to no one, but it then drops the analyses that they do not
/// preserve, and none preserves this one.
class ChangeSentinel : public FunctionPass {
public:
  ChangeSentinel() : FunctionPass(ID) {}
  bool runOnFunction(Function &) override { return false; }
  bool survived(PMDataManager &Manager) {
    return !Manager.getAvailableAnalysis()->try_emplace(&ID, this).second;
  }

private:
  static inline char ID = 0;
};

/// Calls its action only if the function may have changed.
class ChangeObserver : public Observer<FunctionPass, Function> {
public:
  ChangeObserver(std::function<void(Function &)> Action,
                 ChangeSentinel &Sentinel, const Recorder &R)
      : Observer(std::move(Action)), Sentinel(Sentinel), R(R) {}
  bool runOnFunction(Function &F) override {
    bool Same = Sentinel.survived(getResolver()->getPMDataManager());
    return (!Same || R.hasPendingChanges()) && observe(F);
  }

private:
  ChangeSentinel &Sentinel;
  const Recorder &R;
};

class Marker : public AsmPrinterHandler {
public:
  Marker(AsmPrinter &Out, const MachineRecorder &Machine)
      : Out(Out), Machine(Machine) {}
  void endModule() override {}
  void beginFunction(const MachineFunction *) override {}
  void endFunction(const MachineFunction *) override {}
  void beginInstruction(const MachineInstr *MI) override {
    if (!MI->isMetaInstruction())
      Out.OutStreamer->emitRawComment(PrinterMark + Twine(Machine.node(*MI)));
  }

private:
  AsmPrinter &Out;
  const MachineRecorder &Machine;
};

/// The name of a pass as -debug-pass=Arguments has it. One that is not
/// registered gets its name in the new pass manager, or one made from its
/// title.
std::string nameOf(const Pass &P, const PassInfo *Info) {
  if (Info && !Info->getPassArgument().empty())
    return Info->getPassArgument().str();
  StringRef Title = P.getPassName();
  if (Title == "Speculatively execute instructions")
    return "speculative-execution";
  if (Title == "Expand variadic functions")
    return "expand-variadics";
  std::string Name = Title.lower();
  std::replace_if(
      Name.begin(), Name.end(), [](char C) { return !isAlnum(C); }, '-');
  return Name;
}

/// Passes that serve garbage collectors, exceptions, sanitizers, debuggers or
/// physical registers, or that only analyse: they leave PTX alone.
bool isInert(StringRef Name) {
  return is_contained({"gc-lowering",
                       "shadow-stack-gc-lowering",
                       "replace-with-veclib",
                       "post-inline-ee-instrument",
                       "objc-arc-contract",
                       "callbrprepare",
                       "safe-stack",
                       "stack-protector",
                       "livevars",
                       "slotindexes",
                       "removeredundantdebugvalues",
                       "fixup-statepoint-caller-saved",
                       "gc-analysis",
                       "fentry-insert",
                       "xray-instrumentation",
                       "livedebugvalues",
                       "machine-sanmd",
                       "stack-frame-layout",
                       "machine-scheduler",
                       "machine-loops",
                       "verify"},
                      Name);
}

class WatchingManager : public legacy::PassManager {
public:
  WatchingManager(Session &S, Recorder &R, Explainer &Reasons)
      : S(S), R(R), Reasons(Reasons), Machine(R), Slots(&R.M, false) {}

  void add(Pass *P) override {
    // The manager may delete P, so everything is read from it first.
    const PassInfo *Info =
        PassRegistry::getPassRegistry()->getPassInfo(P->getPassID());
    std::string Name = nameOf(*P, Info);
    PassKind Kind = P->getPassKind();
    AnalysisUsage Usage;
    P->getAnalysisUsage(Usage);
    if (Printed || P->getAsImmutablePass() || (Info && Info->isAnalysis()))
      return PassManager::add(P);
    if (Name != Selector && Name != Printer && S.skips(Name))
      return delete P;
    R.Writer.noteRun(R.Writer.Log.intern(Name));
    R.Digests.noteCodeGenPass(R.Writer.Log.intern(Name), ++Runs[Name]);
    before(*P, Name, Kind);
    bool Captured =
        !Printed && S.Capture.wants(Name, Runs[Name], Phase::CodeGen);
    if (Captured)
      capture(Kind, &RunCapture::before);
    PassManager::add(P);
    if (!Printed && !isInert(Name))
      after(Name, Kind, Usage.getPreservesAll());
    if (Captured)
      capture(Kind, &RunCapture::after);
  }

private:
  void capture(PassKind Kind,
               void (RunCapture::*Side)(Recorder &, const MachineFunction *)) {
    auto OfIR = [this, Side](auto &) { (S.Capture.*Side)(R, nullptr); };
    if (Selected && Kind == PT_Function)
      PassManager::add(new MachineObserver(
          [this, Side](MachineFunction &MF) { (S.Capture.*Side)(R, &MF); }));
    else if (Kind == PT_Function)
      PassManager::add(new FunctionObserver(OfIR));
    else if (Kind == PT_Loop)
      PassManager::add(new LoopObserver(OfIR));
    else
      PassManager::add(new ModuleObserver(OfIR));
  }

  void before(Pass &P, const std::string &Name, PassKind Kind) {
    // The manager slips loop-simplify in before the loop passes, and the last
    // of those may reach outside its loop.
    if (Kind == PT_Loop && LastLoopPass.empty())
      watchFunctions("loop-simplify", &LoopSimplifyID);
    else if (Kind != PT_Loop && !LastLoopPass.empty())
      watchFunctions(LastLoopPass);
    LastLoopPass = Kind == PT_Loop ? Name : "";

    if (Name == Selector) {
      PassManager::add(new FunctionObserver([this](Function &F) {
        Reasons.beforeSelection(F);
        R.Ids.remove(F);
        list(F);
        Machine.tag(F);
      }));
    } else if (Name == Printer) {
      auto &Out = static_cast<AsmPrinter &>(P);
      Out.addAsmPrinterHandler(std::make_unique<Marker>(Out, Machine));
      Printed = true;
    }
  }

  void after(const std::string &Name, PassKind Kind, bool PreservesAll) {
    Selected |= Name == Selector;
    unsigned Run = Runs.lookup(Name);
    if (Selected && Kind == PT_Function)
      PassManager::add(
          new MachineObserver([this, Name, Run](MachineFunction &MF) {
            if (Name == Selector)
              Machine.afterSelection(MF, Name);
            else
              Machine.afterPass(MF, Name, Run);
          }));
    else if (Kind == PT_Function && PreservesAll)
      watchFunctions(Name);
    else if (Kind == PT_Function)
      PassManager::add(new ChangeObserver(scanner(Name), Sentinel, R));
    else if (Kind == PT_Loop)
      PassManager::add(new LoopObserver([this, Name, Run](Loop &L) {
        LoopRegion Region(L);
        R.begin(Name, Phase::CodeGen, Run);
        R.scan(Region, &L);
        R.finish();
      }));
    else if (Kind == PT_Module)
      PassManager::add(new ModuleObserver([this, Name, Run](Module &) {
        R.recordModule(Name, Phase::CodeGen, Run);
      }));
  }

  std::function<void(Function &)> scanner(const std::string &Name) {
    return [this, Name, Run = Runs.lookup(Name)](Function &F) {
      R.begin(Name, Phase::CodeGen, Run);
      R.scan(F);
      R.finish();
    };
  }

  void watchFunctions(const std::string &Name, AnalysisID Needs = nullptr) {
    PassManager::add(new FunctionObserver(scanner(Name), Needs));
  }

  /// Keeps the IR as selection sees it.
  void list(Function &F) {
    Ledger &Log = R.Writer.Log;
    StringId Name = Log.intern(F.getName());
    listFunction(F, Slots, [&](const Instruction *I, StringRef Text) {
      Log.Listing.push_back({Name, R.node(I), Text.str()});
    });
  }

  Session &S;
  Recorder &R;
  Explainer &Reasons;
  MachineRecorder Machine;
  ChangeSentinel Sentinel;
  ModuleSlotTracker Slots;
  llvm::StringMap<unsigned> Runs;
  std::string LastLoopPass;
  bool Selected = false;
  bool Printed = false;
};

} // namespace

Error generatePtx(Session &S, Recorder &R, TargetMachine &TM, raw_ostream &OS) {
  Module &M = R.M;
  R.recordModule("unwatched", Phase::Unwatched);
  R.Ids.wantAll();
  Explainer Reasons(R, TM);
  for (Function &F : M)
    if (!F.isDeclaration())
      Reasons.afterOptimizer(F);

  SmallString<0> Printed;
  {
    raw_svector_ostream Buffer(Printed);
    // The printer takes this buffer over, and flushes it as the manager ends.
    Buffer.SetBuffered();
    WatchingManager PM(S, R, Reasons);
    const TargetOptions &Options = TM.Options;
    PM.add(createTargetTransformInfoWrapperPass(TM.getTargetIRAnalysis()));
    PM.add(new TargetLibraryInfoWrapperPass(M.getTargetTriple()));
    PM.add(new RuntimeLibraryInfoWrapper(
        M.getTargetTriple(), Options.ExceptionModel, Options.FloatABIType,
        Options.EABIVersion, Options.MCOptions.ABIName, Options.VecLib));
    if (TM.addPassesToEmitFile(PM, Buffer, nullptr,
                               CodeGenFileType::AssemblyFile))
      return failure("this LLVM's NVPTX back end cannot print PTX");
    PM.run(M);
  }
  R.Digests.write(M);
  writeAnnotatedPtx(Printed, R.Writer.Log, OS);
  return Error::success();
}

} // namespace gestell
