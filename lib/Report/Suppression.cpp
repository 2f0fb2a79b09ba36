// Silences the findings that a comment in the source names.

#include "gestell/Report/Suppression.h"
#include "gestell/Report/Comments.h"
#include "gestell/Report/Names.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

namespace gestell {

using Silences = std::set<std::tuple<StringRef, unsigned, Kind>>;

/// The kinds in ": spill, fp64 (a reason)".
static Expected<SmallVector<Kind>> parseKinds(StringRef Rest) {
  if (!Rest.consume_front(":"))
    return failure("write it as 'gestell-ignore: KIND'");
  SmallVector<Kind> Kinds;
  do {
    Rest = Rest.ltrim();
    StringRef Name =
        Rest.take_while([](char C) { return llvm::isAlnum(C) || C == '-'; });
    Expected<Kind> What = parseKind(Name);
    if (!What)
      return What.takeError();
    Kinds.push_back(*What);
    Rest = Rest.drop_front(Name.size()).ltrim();
  } while (Rest.consume_front(","));
  return Kinds;
}

static Silences readSilences(Report &R) {
  Silences Found;
  for (const SourceFile &File : R.Sources)
    for (const Directive &D : findDirectives(File.Text, "gestell-ignore")) {
      Expected<SmallVector<Kind>> Kinds = parseKinds(D.Rest);
      if (Kinds) {
        for (Kind What : *Kinds)
          Found.insert({File.Path, D.Line + (D.Alone ? 1 : 0), What});
        continue;
      }
      std::string Remark =
          text("The gestell-ignore comment at {0}:{1} silences nothing: {2}",
               File.Path, D.Line, toString(Kinds.takeError()));
      if (!llvm::is_contained(R.Remarks, Remark))
        R.Remarks.push_back(std::move(Remark));
    }
  return Found;
}

void applySuppressions(Report &R) {
  Silences Silent = readSilences(R);
  for (KernelReport &K : R.Kernels) {
    auto Rest = std::stable_partition(
        K.Findings.begin(), K.Findings.end(), [&](const Finding &F) {
          return !Silent.count({F.Source.File, F.Source.Line, F.What});
        });
    std::move(Rest, K.Findings.end(), std::back_inserter(K.Silenced));
    K.Findings.erase(Rest, K.Findings.end());
  }
}

} // namespace gestell
