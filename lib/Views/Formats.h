// The formats, one file each, and the parts that they share.

#ifndef GESTELL_LIB_VIEWS_FORMATS_H
#define GESTELL_LIB_VIEWS_FORMATS_H

#include "Phrases.h"
#include "Printer.h"
#include "gestell/Compare/Inventory.h"
#include "gestell/Report/Places.h"
#include "gestell/Report/Shelf.h"

namespace gestell {

void printText(const Report &R, Printer &P);
void printListing(const Report &R, Printer &P);
void printFacts(const Report &R, Printer &P);
void printSarif(const Report &R, const ViewOptions &Options, raw_ostream &OS);

void printDiffText(const ReportDiff &D, Printer &P);
void printDiffMarkdown(const ReportDiff &D, const ViewOptions &Options,
                       raw_ostream &OS);

/// One kernel of one input, on each architecture that it was compiled for.
using KernelVariants = ArrayRef<const KernelReport *>;

/// One line: name, architectures, registers, occupancy and counts.
void printHeadline(KernelVariants Variants, StringRef Label, Printer &P);
/// What a GPU measured of the kernel, if one did.
void printTiming(const KernelReport &K, Printer &P);
/// Resources, occupancy, limiting factor and hot loops.
void printEstimate(const KernelReport &K, Printer &P);
void printSummary(const KernelReport &K, Printer &P);
/// The same for several architectures, side by side.
void printComparison(KernelVariants Variants, Printer &P);

/// What a search tried on \p K; with --summary, each variant.
void printSearch(const KernelReport &K, Printer &P);
/// What each pass costs and gains, if several kernels were searched.
void printPasses(const Report &R, Printer &P);

/// The place, the message, the quoted line, the cause, the proof and the fix.
/// \p Tag, if given, is shown in place of the severity.
void printFinding(const Finding &F, const KernelReport &K,
                  const SourceText &Sources, Printer &P, StringRef Tag = {},
                  Ink TagColor = Ink::Note);
void printCause(const Origin &Cause, Printer &P);
void printExperiment(StringRef Label, const Experiment &E, Printer &P);
/// What the run that \p Cause names did to the IR, if that was captured.
void printRunIR(const Origin &Cause, Printer &P);
/// Each step in the history of the instruction at \p Offset.
void printHistory(const KernelReport &K, uint32_t Offset, Printer &P);

} // namespace gestell

#endif
