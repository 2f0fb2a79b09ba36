// The command that repeats a proof with stock tools.

#include "StockCommand.h"
#include "gestell/Toolchain/Toolchain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace gestell {

using Words = std::vector<std::string>;

/// The first of LLVM's own options for \p Changes that were seen to work.
static std::optional<Words>
workingFlags(const Replayer &Runs, KernelReplays &Of, const Variant &Changes,
             function_ref<bool(const Replay &)> IsAsGood) {
  const Replay &Own = *Runs.run(Request{&Of, Changes}).front();
  std::optional<Words> Tried;
  for (unsigned Threshold : {2000, 20000}) {
    std::optional<Words> Flags = Changes.stockFlags(Threshold);
    if (!Flags || Flags->empty())
      return Flags;
    if (std::exchange(Tried, Flags) == Flags)
      break;
    Request Stock{&Of};
    for (const std::string &Flag : *Flags)
      Stock.Changes.add(Change{&change::LlvmFlag, Flag});
    for (const Change &Same : Changes.changes(change::PtxasFlag))
      Stock.Changes.add(Same);
    std::optional<std::string> Ptx =
        llvm::expectedToOptional(Runs.compileOnly(Stock));
    if (Ptx && (*Ptx == Own.Text || IsAsGood(*Runs.run(Stock).front())))
      return Flags;
  }
  return std::nullopt;
}

static std::string programName(const Toolchain &Tools, Tool T) {
  Expected<std::string> Path = Tools.path(T);
  if (Path)
    return llvm::sys::path::filename(*Path).str();
  llvm::consumeError(Path.takeError());
  return toolName(T).str();
}

/// opt and llc, set up as gestell-compile was; empty if they cannot be.
static std::string optThenLlc(const Replayer &Runs, const Words &Flags,
                              StringRef Output) {
  Words Opt = {programName(Runs.Tools, Tool::Opt), Runs.Compile.InputPath};
  Words Llc = {programName(Runs.Tools, Tool::Llc)};
  Words Both = {"-mtriple=nvptx64-nvidia-cuda"};
  std::string Passes, Level = "3";
  for (StringRef Flag : Runs.Compile.CompileFlags)
    if (Flag.consume_front("--arch="))
      Both.push_back("-mcpu=" + Flag.str());
    else if (Flag.consume_front("--features="))
      Both.push_back("-mattr=" + Flag.str());
    else if (Flag.consume_front("--passes="))
      Passes = Flag;
    else if (Flag == "--codegen-only")
      Passes = "verify";
    else if (Flag.consume_front("-O"))
      Level = Flag;
    else if (Flag.starts_with("--like=") && Flag != "--like=opt")
      return "";
    else if (Flag.starts_with("--fp-contract="))
      Llc.push_back(Flag.str());
    else if (!Flag.starts_with("--libdevice") && !Flag.starts_with("--like") &&
             !Flag.starts_with("-gestell"))
      Both.push_back(Flag.str());
  llvm::append_range(Both, Flags);
  llvm::append_range(Opt, Both);
  llvm::append_range(Llc, Both);
  Opt.push_back("-passes=" +
                (Passes.empty() ? "default<O" + Level + ">" : Passes));
  Llc.insert(Llc.end(), {llvm::isDigit(Level.front()) ? "-O" + Level : "-O2",
                         "-o", Output.str()});
  return quoteCommand(Opt) + " | " + quoteCommand(Llc);
}

static std::string compilerCommand(const Replayer &Runs, const Words &Flags,
                                   StringRef Output) {
  Words Clang = Runs.Compile.StockCommand;
  if (Clang.empty())
    return Runs.Compile.InputIR.empty() ? "" : optThenLlc(Runs, Flags, Output);
  for (const std::string &Flag : Flags)
    Clang.insert(Clang.end(), {"-mllvm", Flag});
  Clang.insert(Clang.end(), {"-o", Output.str()});
  return quoteCommand(Clang);
}

static std::string assemblerCommand(const Replayer &Runs, const Words &Flags,
                                    const std::string &Ptx) {
  Words Ptxas = {"ptxas", "-v"};
  llvm::append_range(
      Ptxas, llvm::concat<const std::string>(Runs.Compile.PtxasFlags, Flags));
  Ptxas.insert(Ptxas.end(), {Ptx, "-o", "replay.cubin"});
  return quoteCommand(Ptxas) + " && nvdisasm -c replay.cubin";
}

std::string stockCommand(const Replayer &Runs) {
  std::string Ptx = "replay.ptx", Compile = compilerCommand(Runs, {}, Ptx);
  return Compile.empty() ? ""
                         : Compile + " && " + assemblerCommand(Runs, {}, Ptx);
}

std::string stockCommand(const Replayer &Runs, KernelReplays &Of,
                         const Variant &Changes,
                         function_ref<bool(const Replay &)> IsAsGood) {
  std::string Ptx = "replay.ptx";
  Words PtxasFlags = Changes.settings().PtxasFlags;
  if (compilerCommand(Runs, {}, Ptx).empty())
    return StringRef(Runs.Compile.InputPath).ends_with_insensitive(".ptx")
               ? assemblerCommand(Runs, PtxasFlags, Runs.Compile.InputPath)
               : "";
  std::optional<Words> Flags = workingFlags(Runs, Of, Changes, IsAsGood);
  return Flags ? compilerCommand(Runs, *Flags, Ptx) + " && " +
                     assemblerCommand(Runs, PtxasFlags, Ptx)
               : "";
}

} // namespace gestell
