// Keeps the ledger of a run of MLIR passes, and reads and writes annotated
// MLIR.

#include "gestell/MLIR/Watcher.h"
#include "Comparison.h"
#include "Operations.h"
#include "gestell/Provenance/LedgerText.h"
#include "mlir/IR/Builders.h"
#include "mlir/Pass/Pass.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace gestell {

/// These change locations and nothing else, so they must see the real ones.
static bool worksOnLocations(StringRef Pass) {
  return Pass == "ensure-debug-info-scope-on-llvm-func" ||
         Pass == "strip-debuginfo" || Pass == "snapshot-op-locations";
}

Error MlirWatcher::adopt(Operation *Root, Locator Locate) {
  if (Error E = resume(Root))
    return E;
  // In annotated MLIR, an operation with no node came from an unwatched tool.
  Step Unseen{Log.intern("input"), Phase::Input};
  if (!Nodes.empty())
    Unseen = {Log.intern("unwatched"), Phase::Unwatched};
  StepId Made = 0;
  forEachWatched(Root, [&](Operation *Op) {
    if (node(Op))
      return;
    if (!Made) {
      Made = Log.Steps.size();
      Log.Steps.push_back(Unseen);
    }
    PlaceId Where = placeOf(Locate ? Locate(Op) : Op->getLoc(),
                            Log.intern(functionName(Op)), 0);
    NodeId N = addNode(Op, Where, 0);
    Log.addEvent(N, eventFor(Op, Made, Verb::Create));
  });
  return Error::success();
}

Error MlirWatcher::resume(Operation *Root) {
  auto Stored = Root->getAttrOfType<StringAttr>(MlirLedgerAttribute);
  if (Stored) {
    Expected<Ledger> Read = readLedger(Stored.getValue());
    if (!Read)
      return Read.takeError();
    Log = std::move(*Read);
    Root->removeAttr(MlirLedgerAttribute);
  }
  llvm::DenseSet<uint64_t> Taken;
  Root->walk<WalkOrder::PreOrder>([&](Operation *Op) {
    auto Id = dyn_cast_if_present<IntegerAttr>(
        Op->removeDiscardableAttr(MlirNodeAttribute));
    uint64_t N = Id ? Id.getValue().getLimitedValue() : 0;
    if (Stored && N && N < Log.Nodes.size() && Taken.insert(N).second &&
        Log.opcode(NodeId(N)) == Op->getName().getStringRef())
      Nodes[Op] = N;
  });
  return Error::success();
}

void MlirWatcher::watch(const PassExecutionAction &Action,
                        function_ref<void()> Run) {
  StringRef Pass = Action.getPass().getArgument();
  if (llvm::is_contained(Options.Skip, Pass)) {
    Skipped.insert(Pass);
    return;
  }
  // The adaptors of nested pipelines have no name. What a pass runs by itself,
  // as the inliner runs the canonicalizer, counts as its own work.
  if (Pass.empty() || InsidePass || worksOnLocations(Pass))
    return Run();
  llvm::SaveAndRestore Guard(InsidePass, true);
  Comparison Changes(*this, Action.getOp(), Pass);
  Run();
  Changes.finish();
}

std::vector<std::string> MlirWatcher::unmetSkips() const {
  std::vector<std::string> Unmet;
  llvm::copy_if(Options.Skip, std::back_inserter(Unmet),
                [&](StringRef Pass) { return !Skipped.contains(Pass); });
  return Unmet;
}

void MlirWatcher::annotate(Operation *Root) const {
  Builder B(Root->getContext());
  forEachWatched(Root, [&](Operation *Op) {
    if (NodeId N = node(Op))
      Op->setDiscardableAttr(MlirNodeAttribute, B.getI64IntegerAttr(N));
  });
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  writeLedger(Log, OS);
  Root->setDiscardableAttr(MlirLedgerAttribute, B.getStringAttr(Text));
}

std::vector<NodeId> MlirWatcher::nodesInFunctions(Operation *Root) const {
  std::vector<NodeId> Result;
  forEachWatched(Root, [&](Operation *Op) {
    if (node(Op) && !functionName(Op->getParentOp()).empty())
      Result.push_back(node(Op));
  });
  return Result;
}

NodeId MlirWatcher::addNode(Operation *Op, PlaceId Where, NodeId Origin) {
  Node N;
  N.Where = Where;
  N.Function = Log.intern(functionName(Op));
  N.Home = Origin ? Log.Nodes[Origin].Home : N.Function;
  return Nodes[Op] = Log.addNode(N);
}

Event MlirWatcher::eventFor(Operation *Op, StepId Step, Verb What) {
  Event E;
  E.Step = Step;
  E.What = What;
  E.After = shapeOf(Op);
  if (Options.Timeline)
    E.Text = Log.intern(operationText(Op));
  return E;
}

ShapeId MlirWatcher::shapeOf(Operation *Op) {
  Shape S = describeOperation(Op, Log);
  auto [It, IsNew] =
      KnownShapes.try_emplace({S.Opcode, S.Type, S.Bytes, S.Align, S.Space,
                               uint32_t(S.Product), uint32_t(S.Volatile)},
                              Log.Shapes.size());
  if (IsNew)
    Log.Shapes.push_back(S);
  return It->second;
}

PlaceId MlirWatcher::placeOf(Location Where, StringId Function,
                             PlaceId Caller) {
  if (auto Call = dyn_cast<CallSiteLoc>(Where))
    return placeOf(Call.getCallee(), Function,
                   placeOf(Call.getCaller(), Function, Caller));
  auto File = Where->findInstanceOf<FileLineColRange>();
  if (!File)
    return Caller;
  auto [Path, IsNew] = KnownFiles.try_emplace(File.getFilename());
  if (IsNew) {
    SmallString<128> Absolute(File.getFilename().getValue());
    if (!llvm::sys::fs::make_absolute(Absolute))
      llvm::sys::path::remove_dots(Absolute);
    Path->second = Log.intern(Absolute);
  }
  return internPlace({Path->second, Function, File.getStartLine(),
                      File.getStartColumn(), Caller});
}

PlaceId MlirWatcher::internPlace(const Place &P) {
  auto [It, IsNew] = KnownPlaces.try_emplace(
      {P.File, P.Function, P.Line, P.Column, P.InlinedAt}, Log.Places.size());
  if (IsNew)
    Log.Places.push_back(P);
  return It->second;
}

static void printPlace(const Ledger &L, PlaceId Id, raw_ostream &OS) {
  if (!Id)
    OS << "?";
  for (llvm::ListSeparator Arrow("<-"); Id; Id = L.Places[Id].InlinedAt)
    OS << Arrow << llvm::sys::path::filename(L.string(L.Places[Id].File)) << ':'
       << L.Places[Id].Line;
}

void printMlirHistories(const Ledger &L, ArrayRef<NodeId> Nodes,
                        raw_ostream &OS) {
  StringId Function = 0;
  for (NodeId N : Nodes) {
    if (std::exchange(Function, L.Nodes[N].Function) != L.Nodes[N].Function)
      OS << "gestell: @" << L.string(Function) << '\n';
    OS << "  " << L.opcode(N);
    if (uint32_t Align = L.shape(N).Align)
      OS << " align " << Align;
    OS << " ; ";
    printPlace(L, L.Nodes[N].Where, OS);
    for (HistoryEntry Entry : L.history(N)) {
      const Event &E = *Entry.What;
      if (L.phase(E) == Phase::Input)
        OS << " input:" << L.opcode(E);
      else
        OS << ' ' << L.describe(E);
      if (E.Loop)
        OS << "@loop:" << L.Places[E.Loop].Line;
    }
    OS << '\n';
  }
}

} // namespace gestell
