// Words what was skipped or failed in a recording.

#include "Notes.h"
#include "Symbols.h"
#include <algorithm>

namespace gestell::run {

std::vector<std::string> notesOn(const Recording &Whole,
                                 const Settings &Asked) {
  std::vector<std::string> Notes;
  // A kernel may have several launches with the same trouble.
  auto Add = [&](const std::string &Note) {
    if (std::find(Notes.begin(), Notes.end(), Note) == Notes.end())
      Notes.push_back(Note);
  };
  std::set<std::string> Launched, Tried;
  for (const Launch &One : Whole.Launches) {
    std::string Kernel = sourceName(One.Shape.Kernel);
    Launched.insert(Kernel);
    if (One.Skipped || One.Replayed)
      Tried.insert(Kernel);
    if (One.Skipped)
      Add(Kernel + " was not replayed: " + One.Skipped->Text);
    if (!One.Replayed)
      continue;
    if (!One.Replayed->Repeat.Identical)
      Add(Kernel + " differs from itself: two runs from the same memory gave "
                   "different results");
    for (const VariantResult &Result : One.Replayed->Variants)
      if (Result.Failure)
        Add("variant " + Result.CodeSha256.substr(0, 16) + " of " + Kernel +
            " was not measured: " + Result.Failure->Text);
  }
  KernelFilter Filter(Asked.KernelPattern);
  for (const Variant &Code : Asked.Variants)
    if (std::string Kernel = sourceName(Code.Kernel);
        Filter.matches(Code.Kernel) && !Tried.count(Kernel))
      Add(Kernel + " was not replayed: " +
          (Launched.count(Kernel) ? "--skip passes over all of its launches"
                                  : "the program never launched it"));
  return Notes;
}

} // namespace gestell::run
