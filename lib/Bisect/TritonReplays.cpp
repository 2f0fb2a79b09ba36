// Runs share/gestell/replay_triton.py, and analyses the folders that it leaves.

#include "TritonReplays.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"
#include <cmath>

using namespace gestell;
using namespace gestell::bisect;

/// Returns the replay's folder; nothing if \p Line is not the script's.
static std::optional<std::string> readChange(StringRef Line,
                                             TritonReplay &Into) {
  using Type = TritonReplay::Type;
  auto Json = llvm::expectedToOptional(llvm::json::parse(Line));
  llvm::json::Path::Root Root;
  std::string Kind, Folder;
  if (!Json)
    return std::nullopt;
  llvm::json::ObjectMapper Fields(*Json, Root);
  if (!Fields || !Fields.map("kind", Kind) || !Fields.map("folder", Folder) ||
      !Fields.map("names", Into.Names) || !Fields.map("value", Into.Value))
    return std::nullopt;
  Into.What = llvm::StringSwitch<Type>(Kind)
                  .Case("mlir-pass", Type::MlirPass)
                  .Case("llvm-pass", Type::LlvmPass)
                  .Case("setting", Type::Setting)
                  .Case("divisible", Type::Divisible)
                  .Default(Type::None);
  return Folder;
}

Expected<std::vector<TritonReplay>>
TritonReplayer::run(ArrayRef<std::string> Extra,
                    const DriverOptions &Options) const {
  Expected<std::string> Beside = Tools.path(Tool::CompatHeader);
  if (!Beside)
    return Beside.takeError();
  Command C{
      {Python.str(),
       joinPath(llvm::sys::path::parent_path(*Beside), "replay_triton.py"),
       absolutePath(Cubin), Folder.path()}};
  llvm::append_range(C.Args, Extra);
  C.Environment = {"TMPDIR=" + Folder.path()};
  if (Tools.options().Chosen.count(Tool::Ptxas))
    if (auto Ptxas = llvm::expectedToOptional(Tools.path(Tool::Ptxas)))
      llvm::append_values(C.Environment, "TRITON_PTXAS_PATH=" + *Ptxas,
                          "TRITON_PTXAS_BLACKWELL_PATH=" + *Ptxas);
  Expected<ProcessResult> Ran = Tools.run(std::move(C));
  if (!Ran)
    return Ran.takeError();
  // A traceback ends with its cause.
  if (StringRef Said = StringRef(Ran->Err).trim(); !Ran->succeeded())
    return failure("{0}", Said.empty() ? Ran->ending()
                                       : Said.substr(Said.rfind('\n') + 1));

  std::vector<TritonReplay> Replays;
  std::vector<std::string> Folders;
  for (StringRef Line : llvm::split(Ran->Out, '\n'))
    if (TritonReplay Each; auto Made = readChange(Line, Each)) {
      Replays.push_back(std::move(Each));
      Folders.push_back(std::move(*Made));
    }
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Tools.jobs()));
  for (size_t Index = 0; Index != Replays.size(); ++Index)
    Pool.async([&, Index] {
      llvm::consumeError(analyze(Folders[Index], Options, Tools)
                             .moveInto(Replays[Index].Result));
    });
  Pool.wait();
  return Replays;
}

Expected<TritonReplay> TritonReplayer::unchanged() const {
  Expected<std::vector<TritonReplay>> Made = run({}, {});
  if (!Made)
    return Made.takeError();
  if (Made->size() != 1 || !Made->front().kernel())
    return failure("'{0}' made no kernel; check that it is a Python", Python);
  return std::move(Made->front());
}

Expected<std::vector<TritonReplay>>
TritonReplayer::varied(const TritonReplay &Unchanged) const {
  // What is assumed of a launch would otherwise grow with the warps.
  const KernelReport &K = *Unchanged.kernel();
  DriverOptions Options;
  if (K.Launched && K.Estimate) {
    Options.Grids = {text("{0:$[,]}", llvm::iterator_range(K.Launched->Grid))};
    for (const auto &[Name, Value] : K.Estimate->AssumedValues)
      if (Value == std::trunc(Value))
        Options.Parameters.push_back(text("{0}={1:f0}", Name, Value));
  }
  return run({text("--vary={0}", Tools.jobs())}, Options);
}
