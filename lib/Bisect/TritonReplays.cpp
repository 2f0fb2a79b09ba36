// Runs share/gestell/replay_triton.py, and analyses the folders that it leaves.

#include "TritonReplays.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"

using namespace gestell;
using namespace gestell::bisect;

/// False if \p Line is not the script's.
static bool readChange(StringRef Line, TritonReplay &Into) {
  using Type = TritonReplay::Type;
  auto Json = llvm::expectedToOptional(llvm::json::parse(Line));
  llvm::json::Path::Root Root;
  std::string Kind;
  if (!Json)
    return false;
  llvm::json::ObjectMapper Fields(*Json, Root);
  if (!Fields || !Fields.map("kind", Kind) ||
      !Fields.map("folder", Into.Folder) || !Fields.map("names", Into.Names) ||
      !Fields.map("value", Into.Value))
    return false;
  Into.What = llvm::StringSwitch<Type>(Kind)
                  .Case("stand-in", Type::StandIn)
                  .Case("history", Type::History)
                  .Case("optimizer-pass", Type::OptimizerPass)
                  .Case("hoisting", Type::Hoisting)
                  .Case("hint", Type::Hint)
                  .Case("mlir-pass", Type::MlirPass)
                  .Case("llvm-pass", Type::LlvmPass)
                  .Case("setting", Type::Setting)
                  .Case("divisible", Type::Divisible)
                  .Default(Type::None);
  return true;
}

Expected<std::vector<TritonReplay>>
TritonReplayer::run(ArrayRef<std::string> Extra,
                    const DriverOptions &Options) const {
  Expected<std::string> Beside = Tools.path(Tool::CompatHeader);
  if (!Beside)
    return Beside.takeError();
  std::string Ptxas =
      llvm::expectedToOptional(Tools.path(Tool::Ptxas)).value_or("ptxas");
  Command C{
      {Python.str(),
       joinPath(llvm::sys::path::parent_path(*Beside), "replay_triton.py"),
       absolutePath(Cubin), Folder.path(), Ptxas}};
  llvm::append_range(C.Args, Extra);
  C.Environment = {"TMPDIR=" + Folder.path(), "PYTHONDONTWRITEBYTECODE=1"};
  if (Tools.options().Chosen.count(Tool::Ptxas))
    llvm::append_values(C.Environment, "TRITON_PTXAS_PATH=" + Ptxas,
                        "TRITON_PTXAS_BLACKWELL_PATH=" + Ptxas);
  Expected<ProcessResult> Ran = Tools.run(std::move(C));
  if (!Ran)
    return Ran.takeError();
  // A traceback ends with its cause.
  if (StringRef Said = StringRef(Ran->Err).trim(); !Ran->succeeded())
    return failure("{0}", Said.empty() ? Ran->ending()
                                       : Said.substr(Said.rfind('\n') + 1));

  std::vector<TritonReplay> Replays;
  for (StringRef Line : llvm::split(Ran->Out, '\n'))
    if (TritonReplay Each; readChange(Line, Each))
      Replays.push_back(std::move(Each));
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Tools.jobs()));
  for (size_t Index = 0; Index != Replays.size(); ++Index)
    Pool.async([&, Index] {
      llvm::consumeError(analyze(Replays[Index].Folder, Options, Tools)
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
TritonReplayer::varied(const KernelReport &Shipped, bool OnlyHistory) const {
  // The grid that is assumed would otherwise shrink with more warps.
  DriverOptions Options;
  if (Shipped.Launched && Shipped.Estimate) {
    Options.Gpu = Shipped.Estimate->Gpu;
    Options.Grids = {
        text("{0:$[,]}", llvm::iterator_range(Shipped.Launched->Grid))};
    for (auto [Index, P] : llvm::enumerate(Shipped.Launched->Parameters))
      if (uint32_t Bytes = 0;
          P.Size == 4 && !StringRef(P.Value).getAsInteger(16, Bytes))
        Options.Parameters.push_back(
            text("{0}={1}", Index, llvm::byteswap(Bytes)));
  }
  std::vector<std::string> Extra = {text("--vary={0}", Tools.jobs())};
  if (OnlyHistory)
    Extra.emplace_back("--only-history");
  if (Shipped.SpillBytes > 0U)
    Extra.emplace_back("--spills");
  if (const auto &Fit = Shipped.Occupancy;
      Fit && Fit->RegistersToShed && Shipped.Registers)
    Extra.push_back(
        text("--maxnreg={0}", *Shipped.Registers - *Fit->RegistersToShed));
  auto Opt = llvm::expectedToOptional(Tools.path(Tool::Opt));
  auto Plugin = llvm::expectedToOptional(Tools.path(Tool::Plugin));
  if (Opt && Plugin)
    llvm::append_values(Extra, "--opt=" + *Opt,
                        "--opt=-load-pass-plugin=" + *Plugin);
  return run(Extra, Options);
}
