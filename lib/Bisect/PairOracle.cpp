// A candidate is judged as gestell-diff would judge the files that it becomes.

#include "PairOracle.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace gestell;
using namespace gestell::bisect;
namespace json = llvm::json;

static std::string launchFileOf(const KernelReport &K, StringRef Name) {
  json::Array Parameters, Buffers;
  for (const ParameterReport &P : K.Launched->Parameters)
    Parameters.push_back(P.Value);
  for (const BufferReport &B : K.Launched->Buffers)
    Buffers.push_back(json::Object{{"address", B.Address}, {"bytes", B.Bytes}});
  json::Object Launch{{"kernel", Name},
                      {"grid", K.Launched->Grid},
                      {"block", K.Block},
                      {"dynamic_shared", K.DynamicShared},
                      {"params", std::move(Parameters)},
                      {"buffers", std::move(Buffers)}};
  return text("{0:2}\n", json::Value(json::Object{
                             {"schema", 1},
                             {"launches", json::Array{std::move(Launch)}}}));
}

ReducedLaunch::ReducedLaunch(const KernelReport &K, StringRef Name) {
  Known.Archs = {K.Arch};
  Known.Experiments = 0;
  if (!K.Launched || !K.Estimate)
    return;
  Known.Gpu = K.Estimate->Gpu;
  auto IsGiven = [](const ParameterReport &P) {
    return !StringRef(P.Value).contains('?');
  };
  if (K.Estimate->Assumed.empty() &&
      llvm::all_of(K.Launched->Parameters, IsGiven)) {
    File = launchFileOf(K, Name);
    return;
  }
  if (K.blockSource() != LaunchSource::Assumed)
    Known.Block = K.Block;
  if (K.DynamicShared)
    Known.DynamicShared = K.DynamicShared;
  if (launchSourceNamed(K.Launched->GridFrom) != LaunchSource::Assumed)
    Known.Grids = {text("{0:$[,]}", llvm::iterator_range(K.Launched->Grid))};
  for (auto [Index, P] : llvm::enumerate(K.Launched->Parameters))
    if (IsGiven(P) && P.Parts.size() == 1 && P.Parts[0].Type == "integer") {
      std::string Bytes = llvm::fromHex(P.Value);
      std::reverse(Bytes.begin(), Bytes.end());
      Known.Parameters.push_back(text("{0}=0x{1}", Index, llvm::toHex(Bytes)));
    }
}

Flags ReducedLaunch::arguments(StringRef Path) const {
  Flags All = {"--arch=" + Known.Archs.front()};
  if (!Known.Gpu.empty())
    All.push_back("--gpu=" + Known.Gpu);
  if (!File.empty())
    All.push_back("--launch=" + Path.str());
  if (!Known.Block.empty())
    All.push_back(text("--block={0:$[,]}", llvm::iterator_range(Known.Block)));
  if (Known.DynamicShared)
    All.push_back(text("--dynamic-shared={0}", *Known.DynamicShared));
  for (const std::string &Grid : Known.Grids)
    All.push_back("--grid=" + Grid);
  for (const std::string &Parameter : Known.Parameters)
    All.push_back("--param=" + Parameter);
  return All;
}

PairOracle::PairOracle(std::string What, const DriverOptions &Launch)
    : What(std::move(What)), Launch(Launch) {}

void PairOracle::addSide(const Recompiler &From, const KernelReport &K,
                         ArrayRef<std::string> PtxasFlags) {
  // The candidates would push everything else out of the user's cache.
  ToolchainOptions Uncached = From.SetUp.Tools;
  Uncached.UseCache = false;
  Side &Own = Sides.emplace_back(
      Side{Launch, std::make_unique<Toolchain>(std::move(Uncached))});
  llvm::copy_if(PtxasFlags, std::back_inserter(Own.Options.PtxasFlags),
                [&](StringRef Flag) {
                  return !Flag.contains(K.Arch) &&
                         !llvm::is_contained({"--gpu-name", "-m64", "-O3"},
                                             Flag);
                });
}

const KernelDiff *PairOracle::examine(StringRef OldPtx, StringRef NewPtx) {
  assert(Sides.size() == 2 && "a difference has two sides");
  auto Analyze = [](const Side &With, StringRef Ptx) {
    return analyzeBuffer(Ptx, "reduced.ptx", With.Options, *With.Tools);
  };
  Last.emplace([&] { return Analyze(Sides[0], OldPtx); },
               [&] { return Analyze(Sides[1], NewPtx); });
  const KernelDiff *Found = Last->onlyKernel();
  return Found && llvm::any_of(Found->Regressions,
                               [&](const Change &C) { return C.What == What; })
             ? Found
             : nullptr;
}
