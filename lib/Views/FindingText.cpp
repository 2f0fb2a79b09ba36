// One finding as a diagnostic: the place, the cause, the proof and the fix.

#include "Formats.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

static void printHeading(const Finding &F, const KernelReport &K, StringRef Tag,
                         Ink TagColor, Printer &P) {
  std::string Place = F.Source ? placeText(F.Source) : K.Input;
  if (F.Source && F.Source.Column)
    Place += text(":{0}", F.Source.Column);
  if (!Place.empty())
    P.put(Place + ": ", Ink::Bold);
  P.put((Tag.empty() ? spelling(F.Level) : Tag).str() + ": ",
        F.isWarning() && Tag.empty() ? Ink::Warning : TagColor);
  P.put(F.Message, Ink::Bold).put(text(" [{0}]", spelling(F.What))).endLine();
}

/// Without a source line, the instructions are all that can be pointed at.
static void quoteInstructions(const Finding &F, const KernelReport &K,
                              Printer &P) {
  constexpr size_t MostShown = 3;
  WholeKernel Hold(K);
  for (uint32_t Offset : ArrayRef(F.Offsets).take_front(MostShown))
    if (const InstructionReport *I = instructionAt(K, Offset))
      P.put(text(" {0:x-4} | ", Offset), Ink::Faint).put(I->Text).endLine();
  if (F.Offsets.size() > MostShown)
    P.put(text("      | and {0} more", F.Offsets.size() - MostShown),
          Ink::Faint)
        .endLine();
}

void printCause(const Origin &Cause, Printer &P) {
  for (auto [Index, Clause] : llvm::enumerate(causeClauses(Cause)))
    P.row(Index ? "" : "cause", Clause);
  if (Cause.Run > 1)
    P.row("",
          text("it was run {0} of {1} in the {2}", Cause.Run, Cause.Pass,
               Cause.RunPhase == "optimizer" ? "optimiser" : "code generator"));
  if (Cause.Chain.size() > 1)
    P.row("", "chain: " + llvm::join(Cause.Chain, " → "));
  if (!Cause.Enablers.empty())
    P.row("", "needed for it, though not the cause: " +
                  llvm::join(Cause.Enablers, ", "));
  printRunIR(Cause, P);
}

void printExperiment(StringRef Label, const Experiment &E, Printer &P) {
  P.row(Label, experimentText(E));
  if (!E.Command.empty())
    P.verbatim("$ " + E.Command, Ink::Faint);
}

static void printExperiments(const Finding &F, Printer &P) {
  // A command that is broader than the proof stands under its own figures.
  bool HasStock = llvm::any_of(F.Experiments, [](const Experiment &E) {
    return !E.Proof && !E.Command.empty();
  });
  for (const Experiment &E : F.Experiments)
    if (E.Proof && HasStock)
      P.row("proof", experimentText(E));
    else if (E.Proof)
      printExperiment("proof", E, P);

  bool Proved =
      llvm::any_of(F.Experiments, [](const Experiment &E) { return E.Proof; });
  SmallVector<StringRef> NoHelp;
  for (const Experiment &E : F.Experiments) {
    bool Faulted = E.Ended == Outcome::Failed || E.Ended == Outcome::TimedOut;
    if (E.Proof)
      continue;
    // Stock tools may repeat a proof only by a broader change.
    if (!E.Command.empty())
      printExperiment("stock", E, P);
    else if (P.options().AllExperiments || Faulted ||
             (F.What == Kind::Query && E.Removed))
      printExperiment("tried", E, P);
    else if (!Proved && !E.Removed && E.Ended != Outcome::Broke)
      NoHelp.push_back(E.Change);
  }
  // What was ruled out is the evidence that remains when nothing was proved.
  if (NoHelp.empty() || F.Remedy.Verified)
    return;
  constexpr size_t MostShown = 4;
  std::string Changes =
      llvm::join(ArrayRef(NoHelp).take_front(MostShown), "; ");
  if (NoHelp.size() > MostShown)
    Changes += text("; and {0} more", NoHelp.size() - MostShown);
  P.row("tried", "to no effect: " + Changes);
}

/// Shows each line that the edits touch as it would read after them.
static void printEdits(const Finding &F, const SourceText &Sources,
                       Printer &P) {
  std::map<std::pair<StringRef, unsigned>, SmallVector<const SourceEdit *>>
      ByLine;
  for (const SourceEdit &Edit : F.Remedy.Edits)
    ByLine[{Edit.At.File, Edit.At.Line}].push_back(&Edit);
  StringRef File = F.Source.File;
  for (auto &Entry : ByLine) {
    SmallVector<const SourceEdit *> &Edits = Entry.second;
    llvm::stable_sort(Edits, [](const SourceEdit *A, const SourceEdit *B) {
      return A->At.Column < B->At.Column;
    });
    const SourceLine &At = Edits.front()->At;
    if (std::exchange(File, At.File) != At.File)
      P.row("", text("in {0}:", At.File), Ink::Faint);
    StringRef Old = Sources.line(At).value_or("");
    std::string New;
    size_t Copied = 0;
    for (const SourceEdit *Edit : Edits) {
      size_t From = std::max<size_t>(Copied, std::max(Edit->At.Column, 1U) - 1);
      New += Old.slice(Copied, From).str() + Edit->Text;
      Copied = From + Edit->Length;
    }
    New += Old.substr(Copied);
    std::vector<StringRef> Lines = splitLines(New);
    if (!Old.empty() && !llvm::is_contained(Lines, Old))
      P.quote(At.Line, Old, At.Column, false, "-", Ink::Faint);
    for (StringRef Line : Lines)
      P.quote(At.Line, Line, At.Column, false, Line == Old ? "|" : "+",
              Line == Old ? Ink::Plain : Ink::Good);
  }
}

void printFinding(const Finding &F, const KernelReport &K,
                  const SourceText &Sources, Printer &P, StringRef Tag,
                  Ink TagColor) {
  printHeading(F, K, Tag, TagColor, P);
  if (std::optional<StringRef> Line = Sources.line(F.Source))
    P.quote(F.Source.Line, *Line, F.Source.Column, /*Caret=*/true);
  else
    quoteInstructions(F, K, P);
  if (!F.AlsoAt.empty())
    P.row("also", "at " + placesText(F.AlsoAt, F.Source.File));
  for (const Finding &Other : K.Findings)
    if (&Other != &F && Other.SharedCause == F.SharedCause &&
        isPartOfAnother(Other, K))
      P.row("with",
            text("{0}{1} [{2}]",
                 Other.Source ? placeText(Other.Source, F.Source.File) + ": "
                              : "",
                 Other.Message, spelling(Other.What)));
  if (F.Measured)
    P.row("profile", F.Measured->Summary);
  if (F.What == Kind::Query && !F.Offsets.empty())
    printHistory(K, F.Offsets.front(), P);
  printCause(F.Cause, P);
  printExperiments(F, P);
  if (F.InNvcc)
    P.row("nvcc", nvccText(*F.InNvcc));
  Fix Remedy = F.Remedy;
  // Where the fix was itself the proof, its figures stand just above.
  if (llvm::any_of(F.Experiments, [&](const Experiment &E) {
        return E.Proof && E.Price == Remedy.Result;
      }))
    Remedy.Result.clear();
  P.row("fix", fixText(Remedy));
  if (!Remedy.Withdrawn) {
    printEdits(F, Sources, P);
    P.row("caveat", Remedy.Caveat);
  }
  if (F.Timed)
    P.row("timed", F.Timed->Summary);
}

} // namespace gestell
