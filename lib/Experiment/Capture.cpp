// Asks gestell-compile for the IR around one run of a pass.

#include "gestell/Experiment/Capture.h"
#include "gestell/Toolchain/Toolchain.h"

namespace gestell {

static std::optional<CapturedRun> capture(const Recipe &Compile,
                                          const Toolchain &Tools,
                                          std::vector<std::string> Flags,
                                          bool InCodeGen) {
  std::optional<ScratchFolder> Folder =
      llvm::expectedToOptional(ScratchFolder::create());
  if (!Folder)
    return std::nullopt;
  llvm::append_range(Flags, Compile.CompileFlags);
  Flags.insert(Flags.end(),
               {text("--capture-codegen={0}", InCodeGen),
                "--capture-into=" + Folder->path(), "--", Compile.InputIR});
  CapturedRun Run{"", "", "", InCodeGen};
  if (llvm::errorToBool(Tools.runChecked(Tool::Compile, Flags).takeError()))
    return std::nullopt;
  for (auto [Name, Text] : {std::pair("before.txt", &Run.Before),
                            {"after.txt", &Run.After},
                            {"before.ll", &Run.Module}})
    if (llvm::errorToBool(readFile(Folder->path(Name)).moveInto(*Text)))
      return std::nullopt;
  return Run;
}

std::optional<CapturedRun> captureRun(const Recipe &Compile,
                                      const Toolchain &Tools, StringRef Kernel,
                                      const SourceLine &Place,
                                      const Origin &Cause) {
  if (Compile.InputIR.empty() || Cause.Where != Stage::Llvm ||
      Cause.Pass.empty())
    return std::nullopt;
  std::vector<std::string> Flags = {"--only-kernel=" + Kernel.str(),
                                    "--capture=" + Cause.Pass,
                                    text("--capture-run={0}", Cause.Run),
                                    text("--capture-line={0}", Place.Line)};
  if (!Cause.RunPhase.empty())
    return capture(Compile, Tools, Flags, Cause.RunPhase != "optimizer");
  std::optional<CapturedRun> Run = capture(Compile, Tools, Flags, false);
  return Run ? Run : capture(Compile, Tools, Flags, true);
}

void showRun(const Recipe &Compile, const Toolchain &Tools, StringRef Kernel,
             const SourceLine &Place, Origin &Cause) {
  if (std::optional<CapturedRun> Run =
          captureRun(Compile, Tools, Kernel, Place, Cause)) {
    Cause.IRBefore = std::move(Run->Before);
    Cause.IRAfter = std::move(Run->After);
  }
}

} // namespace gestell
