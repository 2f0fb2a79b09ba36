// The text of a function's instructions. LLVM's printer walks the module's
// globals each time it starts, so a function is printed whole and then cut up.

#include "Listing.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace gestell {

/// Takes the next instruction from \p Rest. Only its first line has an indent
/// of two: the cases of a switch and debug records have more.
static std::string takeInstruction(StringRef &Rest) {
  StringRef Line;
  do
    std::tie(Line, Rest) = Rest.split('\n');
  while (!Rest.empty() && (!Line.consume_front("  ") || Line.starts_with(" ")));
  std::string Text = Line.str();
  if (Line.starts_with("switch ")) {
    do {
      std::tie(Line, Rest) = Rest.split('\n');
      (Text += ' ') += Line.ltrim();
    } while (Line.starts_with("    "));
  }
  // Attachments follow the last quote, if there is one: that of inline PTX.
  size_t Quote = Text.rfind('"');
  size_t End = Text.find(", !", Quote == std::string::npos ? 0 : Quote);
  Text.resize(std::min(End, Text.size()));
  return Text;
}

void listFunction(const Function &F, ModuleSlotTracker &Slots,
                  function_ref<void(const Instruction *, StringRef)> Visit) {
  std::string Printed;
  raw_string_ostream OS(Printed);
  // The printer tracks its column, and does so once for each write.
  OS.SetBuffered();
  F.Value::print(OS, Slots);
  OS.SetUnbuffered();
  StringRef Rest = Printed;
  unsigned Unnamed = count_if(F.args(), [](auto &A) { return !A.hasName(); });
  for (const BasicBlock &B : F) {
    Visit(nullptr,
          ((B.hasName() ? Twine(B.getName()) : Twine(Unnamed)) + ":").str());
    Unnamed += !B.hasName();
    for (const Instruction &I : B) {
      Unnamed += !I.hasName() && !I.getType()->isVoidTy();
      Visit(&I, takeInstruction(Rest));
    }
  }
}

} // namespace gestell
