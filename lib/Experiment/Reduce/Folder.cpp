// The folder that a reduction leaves, and how text is made safe in its files.

#include "gestell/Experiment/Shrink.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

namespace gestell::reduce {

std::string asMarkdown(StringRef Text) {
  std::string Escaped;
  for (char C : Text) {
    if (StringRef("\\`*_[]<>&|#@~$").contains(C))
      Escaped += '\\';
    Escaped += static_cast<unsigned char>(C) < ' ' ? ' ' : C;
  }
  return Escaped;
}

std::string asCodeBlock(StringRef Language, StringRef Text) {
  std::string Fence = "```";
  while (Text.contains(Fence))
    Fence += '`';
  return text("\n{0}{1}\n{2}\n{0}\n", Fence, Language, Text.rtrim());
}

std::string asRunLine(ArrayRef<std::string> Words) {
  std::string Line;
  for (char C : quoteCommand(Words))
    Line.append(C == '%' ? 2 : 1, C);
  return Line;
}

static std::string litConfiguration(const Toolchain &Tools) {
  llvm::SmallString<128> Opt;
  if (llvm::sys::fs::real_path(
          llvm::expectedToOptional(Tools.path(Tool::Opt)).value_or(""), Opt))
    Opt.clear();
  // A string of JSON is one of Python too.
  return text(R"(# Runs the tests here, with Gestell's tools on PATH: lit .
import os

import lit.formats

config.name = "reduced"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll"]
config.environment.update(os.environ)
# The opt, llc and FileCheck to test.
llvm = {0}
config.environment["PATH"] = os.pathsep.join([llvm, os.environ["PATH"]])
)",
              llvm::json::Value(llvm::sys::path::parent_path(Opt).str()));
}

Error writeTests(StringRef Folder,
                 ArrayRef<std::pair<std::string, std::string>> Files,
                 const Toolchain &Tools) {
  for (const auto &[Name, Text] : Files)
    if (Error E = writeFileAtomically(joinPath(Folder, Name), Text))
      return E;
  // The folder may be in a suite that has its own.
  SmallVector<std::string> Own = {joinPath(Folder, "lit.cfg.py"),
                                  joinPath(Folder, "lit.cfg")};
  if (llvm::any_of(Own, [](StringRef P) { return llvm::sys::fs::exists(P); }))
    return Error::success();
  return writeFileAtomically(Own.front(), litConfiguration(Tools));
}

} // namespace gestell::reduce
