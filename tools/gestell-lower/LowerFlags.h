// The options of gestell-lower, and what they ask of the libraries.

#ifndef GESTELL_TOOLS_LOWER_LOWERFLAGS_H
#define GESTELL_TOOLS_LOWER_LOWERFLAGS_H

#include "gestell/Driver/Flags.h"
#include "gestell/Views/Views.h"

namespace gestell {

namespace cl = llvm::cl;

/// A ReportFormat, or else the patch.
enum class View : uint8_t {
  Text,
  Json,
  Sarif,
  Html,
  Listing,
  Facts,
  Baseline,
  Patch
};
static_assert(int(View::Baseline) == int(ReportFormat::Baseline));

struct LowerFlags : DriverFlags {
  cl::cat Ours{Category};
  cl::list<std::string> Inputs{cl::Positional, cl::desc("INPUT..."), Ours};
  cl::opt<View> Format{
      "format", cl::desc("The view"), cl::init(View::Text), Ours,
      cl::values(
          clEnumValN(View::Text, "text", "To read (the default)"),
          clEnumValN(View::Json, "json", "All of it, to save or to process"),
          clEnumValN(View::Sarif, "sarif", "For code scanning"),
          clEnumValN(View::Html, "html", "One page to explore"),
          clEnumValN(View::Listing, "listing",
                     "Source, IR, PTX and SASS, interleaved"),
          clEnumValN(View::Facts, "facts", "A fact a line, for FileCheck"),
          clEnumValN(View::Baseline, "baseline",
                     "What gestell-diff needs, small enough to commit"),
          clEnumValN(View::Patch, "patch",
                     "What --fix would change, as a unified diff"))};
  cl::opt<std::string> Output{
      "o", cl::value_desc("file"), cl::init("-"),
      cl::desc("Write the report here; with --reduce, the folder to fill"),
      Ours};
  cl::opt<bool> Notes{"notes", cl::desc("Show notes and silenced findings too"),
                      Ours};
  cl::opt<bool> Summary{"summary", cl::desc("Summarise clean kernels too"),
                        Ours};
  cl::opt<bool> AllExperiments{
      "all-experiments", cl::desc("Show every experiment, not only the proof"),
      Ours};
  cl::opt<std::string> SourceRoot{
      "source-root", cl::value_desc("folder"),
      cl::desc("What SARIF's paths start from (default: the current folder)"),
      Ours};
  cl::opt<std::string> FailOn{"fail-on", cl::value_desc("warning|kind,..."),
                              cl::desc("Exit 1 if there is such a warning"),
                              Ours};
  cl::opt<bool> Verify{
      "verify", cl::desc("Check the input's gestell-expect comments"), Ours};
  cl::list<std::string> Prefixes{
      "check-prefix", cl::CommaSeparated, cl::value_desc("prefix,..."),
      cl::desc("Verify the comments with these prefixes instead"), Ours};
  cl::alias PrefixesAlias{"check-prefixes", cl::aliasopt(Prefixes),
                          cl::CommaSeparated, cl::desc("The same")};
  cl::list<std::string> Explain{
      "explain", cl::CommaSeparated, cl::value_desc("0xOFFSET|OPCODE"),
      cl::desc("Say where these instructions came from, and what removes them"),
      Ours};
  cl::opt<std::string> Fix{
      "fix", cl::ValueOptional, cl::value_desc("kind,..."),
      cl::desc("Make the verified edits in place; the kinds are for --accept"),
      Ours};
  cl::list<std::string> Accept{
      "accept", cl::CommaSeparated, cl::value_desc("kind,..."),
      cl::desc("Make the edits for these kinds even if they have a caveat or "
               "are for notes"),
      Ours};
  cl::opt<std::string> Reduce{
      "reduce", cl::value_desc("kind"),
      cl::desc("Shrink the IR to a lit test that shows this finding"), Ours};
  cl::opt<std::string> Search{
      "search", cl::ValueOptional, cl::value_desc("N"),
      cl::desc("Compile each kernel in other ways, at most N (default: 80), "
               "and report what is faster"),
      Ours};
  cl::opt<std::string> SaveTemps{
      "save-temps", cl::value_desc("folder"),
      cl::desc("Keep each stage, as STEM.ARCH.{ll,ptx,cubin,sass}"), Ours};
  cl::opt<std::string> SaveVariants{
      "save-variants", cl::value_desc("folder"),
      cl::desc("Write the variants' and the fixes' cubins, for gestell-run"),
      Ours};
  cl::opt<std::string> Run{
      "run", cl::value_desc("command"),
      cl::desc("Time the variants and the fixes in this program, on a GPU"),
      Ours};
  cl::opt<std::string> Python{
      "python", cl::value_desc("path"),
      cl::desc("Replay Triton's kernels in the Triton of this Python"), Ours};
  cl::opt<std::string> Depfile{
      "depfile", cl::value_desc("file"),
      cl::desc("List the files that were read, for Make or Ninja"), Ours};
  cl::opt<bool> Quiet{
      "quiet", cl::desc("Print no progress and no compiler warnings"), Ours};

  cl::opt<bool> PrintTools{
      "print-tools",
      cl::desc("Only list the tools that would run, with versions"), Ours};

  bool wantsEdits() const {
    return Fix.getNumOccurrences() || Format == View::Patch;
  }

  /// Where the report goes.
  std::string reportPath() const {
    return Reduce.empty() ? Output.getValue() : "-";
  }
};

/// Refuses to write over one of \p Read. A saved report may replace itself.
Error protect(const LowerFlags &Flags, ArrayRef<std::string> Read);

Expected<DriverOptions> optionsFrom(const LowerFlags &Flags);

/// The kinds whose edits are made in spite of a caveat.
Expected<std::vector<Kind>> acceptedKinds(const LowerFlags &Flags,
                                          const DriverOptions &Options);

/// \p Terminal is the stream that will show the view, if any does.
ViewOptions viewFor(const LowerFlags &Flags, const raw_ostream *Terminal);

/// Some inputs, and the file of settings that they share, if they have one.
struct InputGroup {
  std::string SettingsFile;
  std::vector<std::string> Inputs;
};

/// At least one group. With one, its inputs are those of the command line.
Expected<std::vector<InputGroup>> groupBySettings(const LowerFlags &Flags);

} // namespace gestell

#endif
