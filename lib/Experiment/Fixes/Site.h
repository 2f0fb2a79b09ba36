// Where a finding lies in the user's source: what every remedy starts from.

#ifndef GESTELL_LIB_EXPERIMENT_FIXES_SITE_H
#define GESTELL_LIB_EXPERIMENT_FIXES_SITE_H

#include "../FindingReplays.h"
#include "gestell/Source/Editor.h"
#include "gestell/Source/Expressions.h"

namespace gestell::fixes {

// Not Node, which the ledger has too.
using Syntax = syntax::Node;
using Form = Syntax::Form;

class Site {
public:
  Site(const FindingReplays &Subject, const Replayer &Runs);

  const FindingReplays &Subject;
  const Replayer &Runs;
  const KernelFacts &Facts;
  const Observation &Seen;
  const Finding &Found;
  /// These two are null unless clang could read the kernel's definition. No
  /// remedy for C++ is sought then. For a kernel of the toolkit, such as
  /// Thrust's, the user's function that holds the finding stands in.
  const Outline *Code = nullptr;
  const syntax::Function *Definition = nullptr;
  /// Null unless Definition is a kernel.
  const syntax::Kernel *Declared = nullptr;
  /// Those of which an edit may promise something. A device function has none,
  /// since what its callers pass cannot be checked.
  ArrayRef<const syntax::Variable *> Parameters;
  /// The functions that the kernel's code may have come from.
  Outline::Functions Scope;

  /// Whether a ledger told what stands in the way.
  bool wasWatched() const { return Traced.History.Log != nullptr; }
  std::vector<const Obstacle *> obstacles(Obstacle::Type What) const;
  /// The instructions that show the finding.
  auto evidence() const { return llvm::ArrayRef(Evidence); }
  /// One of the finding's metrics; 0 if it has none.
  unsigned metric(const std::string &Name) const;

  /// The place of an instruction in the user's innermost frame.
  SourceLine placeOf(unsigned Inst) const;
  /// The statements that the evidence came from.
  std::vector<const Syntax *> statements() const;
  /// The accesses that an instruction may have come from.
  std::vector<const Syntax *> accessesOf(unsigned Inst) const;
  /// The calls of the toolchain's functions that it may have come from.
  std::vector<const Syntax *> callsOf(unsigned Inst) const;
  /// The innermost loop that it came from, or null.
  const Syntax *loopAround(unsigned Inst) const;
  /// The variables through which the evidence reaches memory, and those that
  /// they were derived from.
  syntax::Variables accessedVariables() const;
  /// The same for all accesses at \p Place.
  syntax::Variables variablesAt(const SourceLine &Place) const;
  /// The launches of the kernel, and of all that an edit of its head reaches.
  std::vector<const syntax::Launch *> launches() const;

private:
  const TracedKernel &Traced;
  std::vector<unsigned> Evidence;
};

} // namespace gestell::fixes

#endif
