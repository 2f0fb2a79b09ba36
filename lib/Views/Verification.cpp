// The result of --verify: what was expected, what was found, and who did it.

#include "Formats.h"
#include <set>

namespace gestell {

void printVerification(const Verification &V, const Report &R,
                       const ViewOptions &Options, raw_ostream &OS) {
  Printer P(OS, Options);
  SourceText Sources(R);
  KernelLabels Labels(R);
  std::set<std::tuple<StringRef, unsigned, StringRef>> Failed;
  std::set<const Finding *> Shown;
  for (const UnmetExpectation &U : V.Unmet) {
    const Expectation &E = U.Wanted;
    Failed.insert({E.At.File, E.At.Line, E.Text});
    P.put(placeText(E.At) + ": ", Ink::Bold).put("error: ", Ink::Bad);
    P.put("expected " + E.Text, Ink::Bold).endLine();
    P.row("kernel", U.Kernel
                        ? text("{0} on {1}", Labels[*U.Kernel], U.Kernel->Arch)
                        : E.Kernel);
    P.row("found", U.Found);
    for (const Finding *F : U.Culprits) {
      if (Shown.insert(F).second)
        printFinding(*F, *U.Kernel, Sources, P);
      else
        P.row("cause", text("{0}, as for the {1} finding above",
                            culpritText(F->Cause), spelling(F->What)));
    }
    P.gap();
  }
  for (const std::string &Path : V.FilesWithNone)
    P.put(Path + ": ", Ink::Bold)
        .put("error: ", Ink::Bad)
        .put("no expectations to verify; add a comment such as "
             "'gestell-expect: no warnings'")
        .endLine();
  if (!Failed.empty())
    P.put(text("{0} of {1} failed", Failed.size(),
               counted(V.Checked, "expectation")),
          Ink::Bad)
        .endLine();
  else if (V.Checked)
    P.put(counted(V.Checked, "expectation") + " met", Ink::Good).endLine();
}

} // namespace gestell
