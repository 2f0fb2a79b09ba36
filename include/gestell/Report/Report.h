// A report: all that any view or diff needs, and its JSON.

#ifndef GESTELL_REPORT_REPORT_H
#define GESTELL_REPORT_REPORT_H

#include "gestell/Report/Kernel.h"

namespace gestell {

constexpr unsigned ReportSchema = 1;

struct InputReport {
  std::string Path;
  /// "cuda", "mlir", "llvm-ir", "ptx", "cubin", "fatbin", "object", "triton".
  std::string Format;
  std::string Compiler;
  std::vector<std::string> Flags;
  std::vector<std::string> PtxasFlags;
  /// Why it gave no kernels, in a run that went on past it.
  std::string Failure;
  /// The passes that ran on it, even to no effect; empty if that is not known.
  std::vector<std::string> Passes;

  template <typename Fields> void fields(Fields &F) {
    F("path", Path);
    F("format", Format);
    F.orNull("compiler", Compiler);
    F("flags", Flags);
    F("ptxas_flags", PtxasFlags);
    F.orNull("failure", Failure);
    F("passes", Passes);
  }
};

/// The text of a source file that a kernel refers to.
struct SourceFile {
  std::string Path;
  std::string Text;
  /// Of the file's bytes, which Text does not keep all of.
  std::string Sha256;

  template <typename Fields> void fields(Fields &F) {
    F("path", Path);
    F("text", Text);
    F.orNull("sha256", Sha256);
  }
};

struct Report {
  /// The version of each tool that ran, and of Gestell.
  std::map<std::string, std::string> Toolchain;
  std::vector<InputReport> Inputs;
  /// What was assumed or supplied, a sentence each.
  std::vector<std::string> Remarks;
  std::vector<KernelReport> Kernels;
  std::vector<SourceFile> Sources;
  /// What each pass costs and gains, over the kernels that were searched.
  std::vector<PassReport> Passes;

  template <typename Fields> void fields(Fields &F) {
    F("toolchain", Toolchain);
    F("inputs", Inputs);
    F("remarks", Remarks);
    F("kernels", Kernels);
    F("sources", Sources);
    F("passes", Passes);
  }
};

void writeReport(const Report &R, raw_ostream &OS);

/// Reads a report or a baseline, of this schema or an earlier one.
Expected<Report> readReport(StringRef Json);
/// The same, and gives \p Each each kernel as soon as it is read.
Expected<Report> readReport(StringRef Json,
                            function_ref<Error(KernelReport &)> Each);

/// Adds \p Other to \p Into.
void mergeReports(Report &Into, Report Other);

} // namespace gestell

#endif
