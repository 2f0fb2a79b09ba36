// Applies the edits of a fix to copies of the source.

#include "FrontEnds.h"

using namespace gestell;
using namespace gestell::driver;

Expected<std::map<std::string, std::string>>
driver::applyEdits(const Unit &U, ArrayRef<SourceEdit> Edits) {
  // From the last to the first, so that no edit moves the place of the next.
  // Insertions at one place keep their order.
  std::vector<SourceEdit> Sorted(Edits.rbegin(), Edits.rend());
  llvm::stable_sort(Sorted, [](const SourceEdit &A, const SourceEdit &B) {
    return std::tie(A.At.Line, A.At.Column) > std::tie(B.At.Line, B.At.Column);
  });

  std::map<std::string, std::string> Edited;
  for (const SourceEdit &Edit : Sorted) {
    std::optional<StringRef> Original = U.Sources.text(Edit.At.File);
    if (!Original)
      return failure("cannot read '{0}' to edit it", Edit.At.File);
    std::string &Text =
        Edited.try_emplace(absolutePath(Edit.At.File), *Original).first->second;
    size_t Start = 0;
    for (unsigned Line = 1; Line < Edit.At.Line && Start < Original->size();
         ++Line)
      Start = std::min(Original->find('\n', Start), Original->size()) + 1;
    Start += std::max(Edit.At.Column, 1U) - 1;
    if (Start + Edit.Length > std::min(Original->size(), Text.size()))
      return failure("an edit lies beyond the end of '{0}'", Edit.At.File);
    Text.replace(Start, Edit.Length, Edit.Text);
  }
  return Edited;
}
