// Starts a watch, from plain or annotated IR, and stores it back into the IR.

#include "Session.h"
#include "gestell/Provenance/LedgerText.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace gestell {
namespace {

constexpr StringLiteral LedgerName = "gestell.ledger";

void dropLedger(Module &M) {
  if (NamedMDNode *Stored = M.getNamedMetadata(LedgerName))
    M.eraseNamedMetadata(Stored);
}

Expected<Ledger> storedLedger(const NamedMDNode &Stored) {
  if (Stored.getNumOperands() != 1)
    return failure("the module was linked from several annotated ones, whose "
                   "ids cannot be told apart");
  const MDNode *Entry = Stored.getOperand(0);
  const auto *Text = Entry->getNumOperands() == 1
                         ? dyn_cast_or_null<MDString>(Entry->getOperand(0))
                         : nullptr;
  return readLedger(Text ? Text->getString() : "");
}

/// Triton optimises its kernels before it gives them a triple.
bool isForNvptx(const Module &M) {
  return M.getTargetTriple().isNVPTX() ||
         (M.getTargetTriple().empty() && any_of(M, [](const Function &F) {
            return F.getCallingConv() == CallingConv::PTX_Kernel;
          }));
}

void warn(Error Problem, StringRef Consequence) {
  WithColor::warning(errs(), "gestell")
      << toString(std::move(Problem)) << Consequence << '\n';
}

} // namespace

void Session::start(Module &M) {
  if (!Options.SaveInput.empty())
    if (Error Failed = writeToOutput(Options.SaveInput, [&](raw_ostream &OS) {
          WriteBitcodeToFile(M, OS, /*ShouldPreserveUseListOrder=*/true);
          return Error::success();
        }))
      warn(std::move(Failed), "; the input was not saved");

  Active = std::make_unique<Recorder>(M, Options.Timeline);
  MarksStale = false;
  const NamedMDNode *Stored = M.getNamedMetadata(LedgerName);
  AnnotatesOutput |= Stored != nullptr;
  std::optional<Ledger> Earlier;
  if (Stored) {
    if (Error Damaged = storedLedger(*Stored).moveInto(Earlier))
      warn(std::move(Damaged), "; its history starts again here");
    dropLedger(M);
  }
  if (Earlier)
    Active->resume(std::move(*Earlier));
  else
    Active->adopt();
  Active->Digests.start(M);
}

Recorder *Session::watch(Module &M) {
  if (!Active || &Active->M != &M) {
    if (!isForNvptx(M))
      return nullptr;
    start(M);
  } else if (std::exchange(MarksStale, false)) {
    dropLedger(M);
    Active->Ids.restore();
  }
  return Active.get();
}

void Session::annotate(Module &M) {
  Recorder *R = watch(M);
  if (!R)
    return;
  // An embedder may have changed the module between two pipelines.
  R->recordModule("unwatched", Phase::Unwatched);

  std::vector<NodeId> Alive, NewIds;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      Alive.push_back(R->node(&I));
  R->Digests.write(M);
  std::string Text;
  raw_string_ostream OS(Text);
  writeLedger(R->Writer.Log.slice(Alive, NewIds), OS);
  R->Ids.store(NewIds);
  M.getOrInsertNamedMetadata(LedgerName)
      ->addOperand(
          MDNode::get(M.getContext(), MDString::get(M.getContext(), Text)));
  AnnotatesOutput = MarksStale = true;
}

void Session::prepareOutput(Module &M) {
  if (MarksStale && Active && &Active->M == &M &&
      AnnotatesOutput == (M.getNamedMetadata(LedgerName) != nullptr))
    return;
  Recorder *R = watch(M);
  if (!R)
    return;
  if (AnnotatesOutput)
    return annotate(M);
  for (Function &F : M)
    R->Ids.remove(F);
  MarksStale = true;
}

bool Session::skips(StringRef Name, unsigned Run) {
  for (const std::string &Asked : {Name.str(), text("{0}@{1}", Name, Run)})
    if (is_contained(Options.Skip, Asked)) {
      Skipped.insert(Asked);
      return true;
    }
  return false;
}

Watcher::Watcher(WatchOptions Options)
    : State(std::make_shared<Session>(std::move(Options))) {}

void Watcher::attach(PassBuilder &PB) { attachToOptimizer(State, PB); }

void Watcher::annotate(Module &M) { State->annotate(M); }

Error Watcher::emitPtx(Module &M, TargetMachine &TM, raw_ostream &OS) {
  Recorder *R = State->watch(M);
  if (!R && M.getTargetTriple().empty()) {
    State->start(M);
    R = State->watch(M);
  }
  if (!R)
    return failure("the module's target is '{0}'; Gestell emits PTX for "
                   "nvptx64-nvidia-cuda",
                   M.getTargetTriple().str());
  Error Result = generatePtx(*State, *R, TM, OS);
  State->end();
  return Result ? std::move(Result) : State->Capture.write();
}

std::vector<std::string> Watcher::neverSkipped() const {
  std::vector<std::string> Names;
  copy_if(State->Options.Skip, std::back_inserter(Names),
          [&](StringRef Name) { return !State->Skipped.contains(Name); });
  return Names;
}

} // namespace gestell
