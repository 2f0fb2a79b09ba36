// Gathers the edits of one fix.

#include "gestell/Source/Editor.h"
#include "gestell/Report/Edits.h"
#include "gestell/Source/Expressions.h"
#include "llvm/Support/JSON.h"

using namespace gestell;
using syntax::Range;

void Editor::add(const Range &Part, Range::Position At, unsigned Length,
                 const Twine &New) {
  Failed |= !Code.isEditable(Part);
  if (Failed)
    return;
  SourceEdit Edit{Code.placeOf(Range{Part.File, At, At}), Length, New.str()};
  if (!llvm::is_contained(Edits, Edit))
    Edits.push_back(std::move(Edit));
}

StringRef Editor::copy(const Range &Part) {
  StringRef Text = Code.textOf(Part);
  Failed |= Text.empty() || Text.contains('\n') || !llvm::json::isUTF8(Text);
  return Text;
}

std::string Editor::operand(const syntax::Node &N) {
  std::string Text = copy(N.Text).str();
  return needsParentheses(N) ? "(" + Text + ")" : Text;
}

void Editor::replace(const Range &Part, const Twine &New) {
  add(Part, Part.Begin, copy(Part).size(), New);
}

void Editor::before(const Range &Part, const Twine &New) {
  add(Part, Part.Begin, 0, New);
}

void Editor::after(const Range &Part, const Twine &New) {
  add(Part, Part.End, 0, New);
}

void Editor::wrap(const Range &Part, const Twine &Open, const Twine &Close) {
  before(Part, Open);
  after(Part, Close);
}

static Range indentOf(const Range &Part) {
  return {Part.File, {Part.Begin[0], 1}, Part.Begin};
}

bool Editor::startsLine(const Range &Part) const {
  SourceLine At = Code.placeOf(Part);
  return Code.isEditable(Part) && Code.textOf(indentOf(Part)).trim().empty() &&
         !Code.sources().line(At.File, At.Line - 1).ends_with("\\");
}

void Editor::lineBefore(const Range &Part, const Twine &New) {
  Failed |= !startsLine(Part);
  before(indentOf(Part), Code.textOf(indentOf(Part)) + New + "\n");
}

void Editor::declareBefore(const syntax::Function &F, StringRef Lines) {
  Failed |= !startsLine(F.Outermost);
  if (Failed)
    return;
  SourceLine At = Code.placeOf(F.Outermost);
  while (Code.sources().line(At.File, At.Line - 1).ltrim().starts_with("//"))
    --At.Line;
  add(F.Outermost, {At.Line, 1}, 0, Lines + "\n");
}

std::vector<SourceEdit> Editor::take() {
  for (auto [Index, Edit] : llvm::enumerate(Edits))
    Failed |= llvm::any_of(ArrayRef(Edits).take_front(Index),
                           [&, &Edit = Edit](const SourceEdit &Earlier) {
                             return overlap(Earlier, Edit);
                           });
  return Failed ? std::vector<SourceEdit>() : std::move(Edits);
}
