// Applies the edits of a fix to copies of the source.

#include "FrontEnds.h"
#include "gestell/Report/Edits.h"

using namespace gestell;
using namespace gestell::driver;

Expected<std::map<std::string, std::string>>
driver::editedFiles(const Unit &U, ArrayRef<SourceEdit> Edits) {
  std::map<std::string, std::vector<SourceEdit>> ByFile;
  for (const auto &[File, Bytes] : U.Options.Unsaved)
    ByFile[File];
  for (const SourceEdit &Edit : Edits)
    ByFile[absolutePath(Edit.At.File)].push_back(Edit);
  std::map<std::string, std::string> Edited;
  for (const auto &[File, Own] : ByFile) {
    std::optional<StringRef> Original = U.Sources.text(File);
    if (!Original)
      return failure("cannot read '{0}' to edit it", File);
    if (Error E = applyEdits(*Original, Own).moveInto(Edited[File]))
      return E;
  }
  return Edited;
}
