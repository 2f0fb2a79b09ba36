// Edits of a source file.

#include "gestell/Report/Edits.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;

static auto startOf(const SourceEdit &Edit) {
  return std::tie(Edit.At.File, Edit.At.Line, Edit.At.Column);
}

bool gestell::operator==(const SourceEdit &A, const SourceEdit &B) {
  return startOf(A) == startOf(B) && A.Length == B.Length && A.Text == B.Text;
}

bool gestell::overlap(const SourceEdit &A, const SourceEdit &B) {
  return A.At.Line == B.At.Line && A.At.File == B.At.File &&
         A.At.Column < B.At.Column + B.Length &&
         B.At.Column < A.At.Column + A.Length;
}

bool gestell::mergeEdits(std::vector<SourceEdit> &Into,
                         ArrayRef<SourceEdit> More) {
  std::vector<SourceEdit> New;
  for (const SourceEdit &Edit : More) {
    if (llvm::is_contained(Into, Edit))
      continue;
    // Two fixes that insert at one place are two pragmas for one loop, or two
    // calls round one expression. Only declarations can stand side by side.
    if (llvm::any_of(Into, [&](const SourceEdit &Other) {
          return overlap(Edit, Other) ||
                 (startOf(Edit) == startOf(Other) &&
                  !StringRef(Edit.Text).ends_with("\n\n") &&
                  !StringRef(Other.Text).ends_with("\n\n") &&
                  !llvm::is_contained(More, Other));
        }))
      return false;
    New.push_back(Edit);
  }
  llvm::append_range(Into, New);
  return true;
}

Expected<std::string> gestell::applyEdits(StringRef Bytes,
                                          ArrayRef<SourceEdit> Edits) {
  // At one place, whole lines come first and replacements last. Other
  // insertions keep their order.
  std::vector<SourceEdit> Sorted = Edits;
  auto Order = [](const SourceEdit &Edit) {
    return std::tuple(Edit.At.Line, Edit.At.Column, Edit.Length,
                      !StringRef(Edit.Text).ends_with("\n"));
  };
  llvm::stable_sort(Sorted, [&](const SourceEdit &A, const SourceEdit &B) {
    return Order(A) < Order(B);
  });
  std::string Edited;
  StringRef Rest = Bytes;
  Rest.consume_front("\xef\xbb\xbf");
  const char *Copied = Bytes.begin();
  unsigned Number = 1;
  for (const SourceEdit &Edit : Sorted) {
    for (; Number < Edit.At.Line && Rest.contains('\n'); ++Number)
      Rest = Rest.substr(Rest.find('\n') + 1);
    StringRef Line = Rest.take_until([](char C) { return C == '\n'; });
    // The last line may have no end of its own.
    StringRef End =
        (Rest.contains('\n') ? Line.ends_with("\r") : Bytes.contains("\r\n"))
            ? "\r\n"
            : "\n";
    size_t Start = std::max(Edit.At.Column, 1U) - 1;
    if (Number != Edit.At.Line || Start + Edit.Length > Line.size() ||
        Line.begin() + Start < Copied)
      return failure("an edit does not fit line {0} of '{1}'", Edit.At.Line,
                     Edit.At.File);
    Edited.append(Copied, Line.begin() + Start);
    Edited += llvm::join(llvm::split(Edit.Text, '\n'), End);
    Copied = Line.begin() + Start + Edit.Length;
  }
  return Edited.append(Copied, Bytes.end());
}
