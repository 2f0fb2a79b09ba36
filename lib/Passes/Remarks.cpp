// Records what the inliner and the unrollers decide, from their own remarks.

#include "Remarks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gestell {

static StringRef valueIn(const DiagnosticInfoIROptimization &Remark,
                         StringRef Key) {
  for (const auto &Argument : Remark.getArgs())
    if (Argument.Key == Key)
      return Argument.Val;
  return "";
}

static int64_t numberIn(const DiagnosticInfoIROptimization &Remark,
                        StringRef Key) {
  int64_t Number = 0;
  to_integer(valueIn(Remark, Key), Number);
  return Number;
}

static bool isAt(const DILocation *Location, const DiagnosticLocation &At) {
  return Location ? At.isValid() && Location->getLine() == At.getLine() &&
                        Location->getColumn() == At.getColumn()
                  : !At.isValid();
}

/// A pass builds its remarks if any remark is enabled, and works differently
/// only if its own are: the inliner then costs each callee to its end. So this
/// answers yes to the first question, and leaves the others to the host.
class RemarkHandler final : public DiagnosticHandler {
public:
  RemarkHandler(Recorder &R, std::unique_ptr<DiagnosticHandler> Host)
      : Host(std::move(Host)), R(R) {}

  bool isAnyRemarkEnabled() const override { return true; }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Host->isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return Host->isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return Host->isPassedOptRemarkEnabled(Pass);
  }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (const auto *Remark = dyn_cast<OptimizationRemarkMissed>(&Info))
      noteDeclinedCall(*Remark);
    if (const auto *Remark = dyn_cast<OptimizationRemark>(&Info))
      noteUnrolledLoop(*Remark);
    const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Info);
    return (Remark && !Remark->isEnabled()) || Host->handleDiagnostics(Info);
  }

  std::unique_ptr<DiagnosticHandler> Host;
  std::vector<std::pair<WeakVH, Decision>> OnCalls;

private:
  /// A remark has the block and the location of its call, not the call.
  void noteDeclinedCall(const OptimizationRemarkMissed &Remark) {
    bool TooCostly = Remark.getRemarkName() == "TooCostly";
    if (!Remark.getCodeRegion() ||
        (!TooCostly && Remark.getRemarkName() != "NeverInline"))
      return;
    Decision D;
    D.Why = TooCostly ? Reason::CalleeTooLarge : Reason::CalleeNeverInlined;
    D.Value = numberIn(Remark, "Cost");
    D.Limit = numberIn(Remark, "Threshold");
    for (const Instruction &I : *Remark.getCodeRegion())
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction() && !Call->getIntrinsicID() &&
          isAt(I.getDebugLoc().get(), Remark.getLocation()) &&
          valueIn(Remark, "Callee") == Call->getCalledFunction()->getName())
        OnCalls.emplace_back(const_cast<Instruction *>(&I), D);
  }

  void noteUnrolledLoop(const OptimizationRemark &Remark) {
    bool InFull = Remark.getRemarkName() == "FullyUnrolled";
    if ((!InFull && Remark.getRemarkName() != "PartialUnrolled") ||
        !Remark.isLocationAvailable())
      return;
    Decision D;
    D.Why = InFull ? Reason::LoopUnrolledInFull : Reason::LoopUnrolledInPart;
    D.Value = numberIn(Remark, "UnrollCount");
    D.Where = R.Writer.place(Remark.getLocation());
    // Each inlined copy of a loop has a remark of its own.
    if (R.RemarkedLoops.insert({D.Where, InFull ? -D.Value : D.Value}).second)
      R.Writer.Log.Decisions.push_back(D);
  }

  Recorder &R;
};

bool RemarkListener::hears(StringRef Class) {
  return is_contained({"InlinerPass", "ModuleInlinerPass", "LoopUnrollPass",
                       "LoopFullUnrollPass"},
                      Class);
}

RemarkListener::RemarkListener(Recorder &R) : R(R) {
  LLVMContext &Context = R.M.getContext();
  auto Own = std::make_unique<RemarkHandler>(R, Context.getDiagnosticHandler());
  Handler = Own.get();
  Context.setDiagnosticHandler(std::move(Own));
}

RemarkListener::~RemarkListener() {
  Handler->Host->HasErrors |= Handler->HasErrors;
  // The context does not tell whether it filtered for the host. With filters,
  // a host that had none loses only remarks that it did not enable.
  R.M.getContext().setDiagnosticHandler(std::move(Handler->Host),
                                        /*RespectFilters=*/true);
}

void RemarkListener::record() {
  for (auto &[Call, D] : Handler->OnCalls)
    if (Call && (D.Subject = R.node(Call)))
      R.Writer.Log.Decisions.push_back(D);
  Handler->OnCalls.clear();
}

} // namespace gestell
