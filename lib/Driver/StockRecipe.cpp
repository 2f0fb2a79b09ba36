// Describes a unit's input for a command that is run after Gestell has ended,
// when its temporary files and its environment are gone.

#include "FrontEnds.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace gestell;
using namespace gestell::driver;

/// A stream leaves no file, so its content becomes part of the command. A
/// terminal takes a line of 4096 bytes, and the rest of the command needs some.
constexpr size_t LongestInlineInput = 3000;

/// The format with which printf writes \p Content.
static std::string asPrintfFormat(StringRef Content) {
  std::string Format;
  for (unsigned char C : Content)
    if (C == '\n')
      Format += "\\n";
    else if (C == '\\' || C == '%')
      Format.append(2, static_cast<char>(C));
    else if (llvm::isPrint(static_cast<char>(C)) &&
             (C != '-' || !Format.empty()))
      Format += static_cast<char>(C);
    else
      Format += text("\\{0}{1}{2}", C >> 6, C >> 3 & 7, C & 7);
  return Format;
}

StockRecipe driver::stockRecipe(const Unit &U, StockRecipe::Form Input) {
  const driver::Input &In = U.In;
  StockRecipe Stock;
  Stock.Input = Input;
  Stock.File = Stock.FileRead = In.Path;
  if (!In.Copy)
    return Stock;
  Stock.File = "replay.input";
  std::string Write;
  if (!In.MarkedFile.empty())
    Write = quoteCommand(
        {"tail", "-c", text("+{0}", ByteOrderMark.size() + 1), In.MarkedFile});
  else if (std::string Format =
               asPrintfFormat(In.content().take_front(LongestInlineInput + 1));
           Format.size() <= LongestInlineInput)
    Write = quoteCommand({"printf", Format});
  else
    return {};
  Stock.Preparations.push_back(Write + " > " + Stock.File);
  return Stock;
}

StockRecipe driver::stockRecipe(const Unit &U, StockRecipe::Form Input,
                                Words Compiler) {
  StockRecipe Stock = stockRecipe(U, Input);
  Stock.Compiler.Args = std::move(Compiler);
  if (absolutePath(".", U.In.Directory) != absolutePath("."))
    Stock.Compiler.Directory = absolutePath(U.In.Directory);
  for (const char *Name : CompilerVariables)
    if (const char *Value = std::getenv(Name))
      Stock.Compiler.Environment.push_back(text("{0}={1}", Name, Value));
  return Stock;
}

void driver::keepCudaRoot(const Toolchain &Tools, StockRecipe &Stock) {
  using llvm::sys::path::parent_path;
  // clang has run, so all three were found.
  std::string Root = llvm::cantFail(Tools.cudaRoot());
  std::string Headers = llvm::cantFail(Tools.path(Tool::CudaHeaders));
  std::string Libdevice = llvm::cantFail(Tools.path(Tool::Libdevice));
  StringRef Nvvm = parent_path(parent_path(Libdevice));
  if (Root == parent_path(Nvvm))
    return;
  std::string Own = "replay.cuda";
  Stock.Preparations.insert(
      Stock.Preparations.end(),
      {quoteCommand({"mkdir", "-p", Own + "/bin"}),
       quoteCommand({"ln", "-sfn", Headers, Own + "/include"}),
       quoteCommand({"ln", "-sfn", Nvvm.str(), Own + "/nvvm"})});
  llvm::replace(Stock.Compiler.Args, "--cuda-path=" + Root,
                "--cuda-path=" + (Stock.Compiler.Directory.empty()
                                      ? Own
                                      : absolutePath(Own)));
}
