// The IR is printed from a copy, without Gestell's marks and without source
// locations, so that it reads as stock tools would print it.

#include "RunCapture.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gestell {

/// Gives each value a name that it keeps from pass to pass, that of its node.
/// With LLVM's own numbers, one new instruction would rename all after it.
static std::unique_ptr<llvm::Module> cleanCopy(Recorder &R) {
  LLVMContext &Context = R.M.getContext();
  bool Discarded = Context.shouldDiscardValueNames();
  Context.setDiscardValueNames(false);
  ValueToValueMapTy Copies;
  std::unique_ptr<llvm::Module> Copy = CloneModule(R.M, Copies);
  for (Function &F : R.M) {
    for (Argument &Parameter : F.args())
      if (!Parameter.hasName() && !F.isDeclaration())
        Copies[&Parameter]->setName("arg" + Twine(Parameter.getArgNo()));
    for (Instruction &I : instructions(F)) {
      auto *Own = cast<Instruction>(Copies[&I]);
      Own->setMetadata(R.Ids.Kind, nullptr);
      if (!Own->hasName() && !Own->getType()->isVoidTy())
        Own->setName("v" + Twine(R.node(&I)));
      if (I.isTerminator() && !Own->getParent()->hasName())
        Own->getParent()->setName("bb" + Twine(R.node(&I)));
    }
  }
  Context.setDiscardValueNames(Discarded);
  StripDebugInfo(*Copy);
  if (NamedMDNode *Flags = Copy->getModuleFlagsMetadata();
      Flags && Flags->getNumOperands() == 1 &&
      getDebugMetadataVersionFromModule(*Copy))
    Flags->eraseFromParent();
  return Copy;
}

/// Metadata and attributes are printed as numbers, which say nothing alone.
static std::string textOf(const Function &F) {
  std::string Printed, Text;
  raw_string_ostream(Printed) << F;
  Regex Numbered("(,? ![a-z_.A-Z]+ ![0-9]+| #[0-9]+| +; preds = .*)+$");
  for (StringRef Line : split(StringRef(Printed).trim(), '\n'))
    if (!Line.starts_with(";"))
      Text += Numbered.sub("", Line) + '\n';
  return Text;
}

static std::string textOf(const MachineFunction &MF) {
  std::string Text;
  raw_string_ostream OS(Text);
  Regex Number(",? debug-instr-number [0-9]+");
  for (const MachineBasicBlock &B : MF) {
    OS << "bb." << B.getNumber() << ":\n";
    for (const MachineInstr &MI : B) {
      std::string Line;
      raw_string_ostream LineOS(Line);
      MI.print(LineOS, /*IsStandalone=*/true, /*SkipOpers=*/false,
               /*SkipDebugLoc=*/true, /*AddNewLine=*/false);
      if (!MI.isDebugInstr())
        OS << "  " << Number.sub("", Line) << '\n';
    }
  }
  return Text;
}

void RunCapture::before(Recorder &R, const MachineFunction *Machine) {
  FirstStep = R.Writer.Log.Steps.size();
  Functions.clear();
  Module.clear();
  if (Machine) {
    Functions[Machine->getName()] = textOf(*Machine);
    return;
  }
  std::unique_ptr<llvm::Module> Copy = cleanCopy(R);
  raw_string_ostream OS(Module);
  Copy->print(OS, nullptr);
  for (const Function &F : *Copy)
    if (!F.isDeclaration())
      Functions[F.getName()] = textOf(F);
}

static bool isOnLine(const Ledger &Log, PlaceId Where, unsigned Line) {
  while (Where && Log.Places[Where].Line != Line)
    Where = Log.Places[Where].InlinedAt;
  return Where != 0;
}

void RunCapture::after(Recorder &R, const MachineFunction *Machine) {
  const Ledger &Log = R.Writer.Log;
  StringMap<std::pair<unsigned, unsigned>> Changed;
  for (const Node &N : drop_begin(Log.Nodes))
    if (Log.Events[N.Latest].Step >= FirstStep) {
      auto &[OnLine, InAll] = Changed[Log.string(N.Function)];
      OnLine += isOnLine(Log, N.Where, Wanted.Line);
      ++InAll;
    }
  std::unique_ptr<llvm::Module> Copy;
  for (const Function &F : R.M) {
    std::pair<unsigned, unsigned> Own = Changed.lookup(F.getName());
    if (!Functions.contains(F.getName()) ||
        (Machine && &Machine->getFunction() != &F))
      continue;
    // A pass that did nothing is shown on the kernel, at its last chance.
    bool IsLastChance = F.getCallingConv() == CallingConv::PTX_Kernel && Best &&
                        !Best->Changed.second;
    if (Best && Own <= Best->Changed && !IsLastChance)
      continue;
    if (!Machine && !Copy)
      Copy = cleanCopy(R);
    Best = {Module, Functions[F.getName()],
            Machine ? textOf(*Machine)
                    : textOf(*Copy->getFunction(F.getName())),
            Own};
  }
}

Error RunCapture::write() const {
  if (!Best)
    return Error::success();
  for (auto [Name, Text] : {std::pair("before.ll", &Best->Module),
                            {"before.txt", &Best->Before},
                            {"after.txt", &Best->After}}) {
    SmallString<128> Path(Wanted.Folder);
    sys::path::append(Path, Name);
    if (Error Failed = writeToOutput(Path, [Text = Text](raw_ostream &OS) {
          OS << *Text;
          return Error::success();
        }))
      return Failed;
  }
  return Error::success();
}

} // namespace gestell
