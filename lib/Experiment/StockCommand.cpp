// The command that repeats a proof with stock tools.
//
// A flag can do less than it seems to: -opt-disable ignores a name that it does
// not know, and opt is set up a little differently from clang and MLIR. So a
// command is printed only after it was seen to work.

#include "StockCommand.h"
#include "StockTools.h"

namespace gestell {

/// The values to try for a threshold that a change needs raised. The lower one
/// changes less of the other code.
constexpr unsigned Thresholds[] = {2000, 20000};

/// Whether the stock command is a chain of LLVM's tools, which Gestell's own
/// compile only resembles. Otherwise it is the very compiler that Gestell ran.
static bool standsInForCompile(const StockRecipe &Stock) {
  return Stock.Input == StockRecipe::Form::Mlir ||
         Stock.Input == StockRecipe::Form::IR;
}

/// Whether the command with \p Flags gives the machine code of \p Wanted, which
/// Gestell compiled with the same flags.
static bool reproduces(const Replayer &Runs, const StockFlags &Flags,
                       const Kernel &Wanted) {
  if (shellCommand(Runs.Compile, Runs.Tools, Flags).empty())
    return false;
  if (!standsInForCompile(Runs.Compile.Stock))
    return true;
  Replay Stock;
  if (llvm::errorToBool(readPtx(compileWithStockTools(Runs.Compile, Runs.Tools,
                                                      Flags, Replayer::Seconds),
                                Stock)))
    return false;
  std::optional<Kernel> Got = llvm::expectedToOptional(Runs.assembleKernel(
      Stock.Text, *Stock.Ptx, Wanted.Name, Flags.Ptxas, nullptr));
  return Got && Got->Code == Wanted.Code;
}

std::string stockCommand(const Replayer &Runs, const Kernel &Original) {
  return reproduces(Runs, {}, Original)
             ? shellCommand(Runs.Compile, Runs.Tools, {})
             : "";
}

/// \p Changes with LLVM's own options in place of Gestell's; nothing if stock
/// tools cannot make one of them.
static std::optional<Variant> inStockTerms(const Variant &Changes,
                                           unsigned Threshold) {
  Variant Stock, ForLlvm;
  for (const Override &C : Changes.changes())
    (C.is(change::SkipMlirPass) || C.is(change::PtxasFlag) ? Stock : ForLlvm)
        .add(C);
  std::optional<std::vector<std::string>> Flags = ForLlvm.stockFlags(Threshold);
  if (!Flags)
    return std::nullopt;
  for (const std::string &Flag : *Flags)
    Stock.add(Override{&change::LlvmFlag, Flag});
  return Stock;
}

/// The replay of \p Stock. If its PTX is that of \p Own, it is \p Own, which
/// saves a run of ptxas and of the checks.
static const Replay *replayOf(const Replayer &Runs, const Request &Stock,
                              const Variant &Changes, const Replay *Own) {
  if (Stock.Changes.key() == Changes.key() ||
      llvm::expectedToOptional(Runs.compileOnly(Stock)) == Own->Text)
    return Own;
  return Runs.run(Stock).front();
}

StockProof stockCommand(const Replayer &Runs, KernelReplays &Of,
                        const Variant &Changes,
                        function_ref<bool(const Replay &)> IsAsGood) {
  if (Runs.Compile.Stock.Input == StockRecipe::Form::None)
    return {};
  if (Changes.has(change::Nvcc)) {
    Recipe ByNvcc;
    ByNvcc.PtxasFlags = Runs.Compile.PtxasFlags;
    ByNvcc.Stock = Runs.Compile.NvccStock;
    return {shellCommand(ByNvcc, Runs.Tools, {}), Changes};
  }
  const Replay &Own = *Runs.run(Request{&Of, Changes}).front();
  std::optional<std::string> Tried;
  for (unsigned Threshold : Thresholds) {
    std::optional<Variant> Stock = inStockTerms(Changes, Threshold);
    if (!Stock || !Runs.canRun(*Stock) ||
        std::exchange(Tried, Stock->key()) == Stock->key())
      break;
    const Replay &Result = *replayOf(Runs, {&Of, *Stock}, Changes, &Own);
    bool IsSame = Result.Code.Code == Own.Code.Code;
    if (!Result.wasTraced() || (!IsSame && !IsAsGood(Result)))
      continue;
    CompileSettings Settings = Stock->settings();
    StockFlags Flags{Settings.SkippedMlirPasses, Settings.CompileFlags,
                     Settings.PtxasFlags};
    if (reproduces(Runs, Flags, Result.Code))
      return {shellCommand(Runs.Compile, Runs.Tools, Flags), std::move(*Stock),
              IsSame ? nullptr : &Result};
  }
  return {};
}

} // namespace gestell
