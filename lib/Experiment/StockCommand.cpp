// The command that repeats a proof with stock tools.

#include "Inquiry.h"
#include "gestell/Toolchain/Toolchain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace gestell {

using Words = std::vector<std::string>;

/// LLVM's own options for \p Change, nearest first; none if it has no such.
static std::vector<Words> stockFlagsFor(const Trial &Change) {
  Words Flags, Gated;
  for (const std::string &Pass : Change.Skip)
    // The gate knows the code generator's loop passes only by their titles.
    if (Pass == "loop-reduce")
      Flags.emplace_back("-disable-lsr");
    else
      Gated.push_back(Pass);
  if (!Gated.empty())
    Flags.push_back("-opt-disable=" + llvm::join(Gated, ","));
  if (Change.Unroll.empty() && Change.Inline.empty())
    return {Flags};
  std::vector<Words> Choices;
  for (unsigned Threshold : {2000, 20000}) {
    Words &Choice = Choices.emplace_back(Flags);
    if (!Change.Unroll.empty())
      Choice.push_back(text("-unroll-threshold={0}", Threshold));
    if (!Change.Inline.empty())
      Choice.push_back(text("-inline-threshold={0}", Threshold));
  }
  return Choices;
}

/// The first of \p Choices that removes the finding as the proof did.
static std::optional<Words> workingFlags(const Inquiry &Done,
                                         const Replayer &Runs,
                                         ArrayRef<Words> Choices) {
  const Inquiry::Attempt &Proof = *Done.proof();
  for (const Words &Flags : Choices) {
    Request Stock{&Done.patient()};
    Stock.Change.LlvmFlags = Flags;
    Expected<std::string> Ptx = Runs.compileOnly(Stock);
    if (!Ptx) {
      llvm::consumeError(Ptx.takeError());
      continue;
    }
    if (*Ptx == Proof.Result->Text ||
        judge(*Done.patient().Original, Done.index(), Stock.Change,
              *Runs.run(Stock).front())
            .Removed)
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
  Words Opt = {programName(Runs.Tools, Tool::Opt), Runs.Made.InputPath};
  Words Llc = {programName(Runs.Tools, Tool::Llc)};
  Words Both = {"-mtriple=nvptx64-nvidia-cuda"};
  std::string Passes, Level = "3";
  for (StringRef Flag : Runs.Made.CompileFlags)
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
  Words Clang = Runs.Made.StockCommand;
  if (Clang.empty())
    return Runs.Made.InputIR.empty() ? "" : optThenLlc(Runs, Flags, Output);
  for (const std::string &Flag : Flags)
    Clang.insert(Clang.end(), {"-mllvm", Flag});
  Clang.insert(Clang.end(), {"-o", Output.str()});
  return quoteCommand(Clang);
}

static std::string assemblerCommand(const Replayer &Runs, const Words &Flags,
                                    const std::string &Ptx) {
  Words Ptxas = {"ptxas", "-v"};
  llvm::append_range(
      Ptxas, llvm::concat<const std::string>(Runs.Made.PtxasFlags, Flags));
  Ptxas.insert(Ptxas.end(), {Ptx, "-o", "replay.cubin"});
  return quoteCommand(Ptxas) + " && nvdisasm -c replay.cubin";
}

std::string stockCommand(const Replayer &Runs) {
  std::string Ptx = "replay.ptx", Compile = compilerCommand(Runs, {}, Ptx);
  return Compile.empty() ? ""
                         : Compile + " && " + assemblerCommand(Runs, {}, Ptx);
}

void addStockCommand(const Inquiry &Done, const Replayer &Runs) {
  const Inquiry::Attempt *Proof = Done.proof();
  if (!Proof || !Proof->Change.SkipMlir.empty())
    return;
  std::string Ptx = "replay.ptx", Compile;
  const Trial &Change = Proof->Change;
  if (Change.PtxasFlags.empty()) {
    if (compilerCommand(Runs, {}, Ptx).empty())
      return;
    std::optional<Words> Flags =
        workingFlags(Done, Runs, stockFlagsFor(Change));
    if (!Flags)
      return;
    Compile = compilerCommand(Runs, *Flags, Ptx) + " && ";
  } else if (std::string Same = compilerCommand(Runs, {}, Ptx); !Same.empty()) {
    Compile = Same + " && ";
  } else if (StringRef(Runs.Made.InputPath).ends_with_insensitive(".ptx")) {
    Ptx = Runs.Made.InputPath;
  } else {
    return;
  }
  Done.finding().Experiments[Proof->Recorded].Command =
      Compile + assemblerCommand(Runs, Change.PtxasFlags, Ptx);
}

} // namespace gestell
