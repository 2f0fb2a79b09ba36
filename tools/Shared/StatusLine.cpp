// Shows progress on the standard error.

#include "StatusLine.h"
#include "gestell/Report/Printable.h"
#include "gestell/Views/Views.h"

using namespace gestell;

void StatusLine::attach(DriverOptions &Options) {
  Width = terminalWidth(llvm::errs());
  // A terminal need not know its size.
  if (!Width && llvm::errs().has_colors())
    Width = 80;
  Options.Diagnostics = [this](StringRef Warnings) {
    clear();
    llvm::errs() << printableLines(Warnings);
  };
  if (Width)
    Options.Progress = [this](StringRef Step) { show(Step); };
  if (Width || !Options.BuildDir.empty())
    Options.Finished = [this](StringRef Name, size_t Done, size_t Total) {
      if (Total < 2)
        return;
      Count = text("[{0}/{1}] ", Done, Total);
      if (Width)
        show(Name);
      else
        llvm::errs() << Count + printable(Name) + "\n";
    };
}

void StatusLine::show(StringRef Step) {
  llvm::errs() << "\r\033[K" + (Count + printable(Step)).substr(0, Width - 1);
  Shown = true;
}

void StatusLine::clear() {
  if (std::exchange(Shown, false))
    llvm::errs() << "\r\033[K";
}
