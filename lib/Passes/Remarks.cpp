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
/// answers the first question itself, and leaves the others to the host.
class RemarkHandler final : public DiagnosticHandler {
public:
  RemarkHandler(Recorder &R, std::unique_ptr<DiagnosticHandler> Host,
                bool Wanted)
      : Host(std::move(Host)), R(R), Wanted(Wanted) {}

  bool isAnyRemarkEnabled() const override { return Wanted; }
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
  bool Wanted;
};

/// It decides nothing, yet under -Rpass='^$' it would word a remark, with the
/// whole stack of frames, for each call that it inlines.
constexpr StringLiteral AlwaysInliner = "AlwaysInlinerPass";

bool RemarkListener::attends(StringRef Class) {
  return Class == AlwaysInliner ||
         is_contained({"InlinerPass", "ModuleInlinerPass", "LoopUnrollPass",
                       "LoopFullUnrollPass"},
                      Class);
}

RemarkListener::RemarkListener(Recorder &R, StringRef Class) : R(R) {
  LLVMContext &Context = R.M.getContext();
  std::unique_ptr<DiagnosticHandler> Host = Context.getDiagnosticHandler();
  bool Wanted = Class != AlwaysInliner || Host->isAnyRemarkEnabled("inline");
  auto Own = std::make_unique<RemarkHandler>(R, std::move(Host), Wanted);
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
