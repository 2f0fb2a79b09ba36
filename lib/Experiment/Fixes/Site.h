// Where a finding lies in the user's source: what every remedy starts from.

#ifndef GESTELL_LIB_EXPERIMENT_FIXES_SITE_H
#define GESTELL_LIB_EXPERIMENT_FIXES_SITE_H

#include "../FindingReplays.h"
#include "SourceCode.h"
#include "llvm/ADT/SetVector.h"

namespace gestell::fixes {

/// The user's files, each split into tokens once.
class Library {
public:
  /// Null for a toolchain's header, and for a file that cannot be read.
  const SourceCode *open(const SourceFiles &Sources, const std::string &Path);

private:
  std::map<std::string, std::optional<SourceCode>> Files;
};

/// Tokens of some file.
struct Passage {
  const SourceCode *In;
  Span Part;

  bool operator==(const Passage &Other) const {
    return In == Other.In && Part.Begin == Other.Part.Begin;
  }
};

using Names = llvm::SmallSetVector<StringRef, 4>;

class Site {
public:
  Site(const FindingReplays &Subject, const Replayer &Runs, Library &Files);

  const FindingReplays &Subject;
  const Replayer &Runs;
  const KernelFacts &Facts;
  const Observation &Seen;
  const Finding &Found;
  /// The file that defines the kernel, or null; and that definition.
  const SourceCode *Home = nullptr;
  Declaration Definition;

  const SourceCode *open(const std::string &Path) const;
  /// The files that the kernel's code came from, then the headers that they
  /// include from their own folders.
  std::vector<const SourceCode *> files() const;

  /// Whether a ledger told what stands in the way.
  bool wasWatched() const { return Traced.History.Log != nullptr; }
  std::vector<const Obstacle *> obstacles(Obstacle::Type What) const;
  /// The instructions that show the finding.
  auto evidence() const { return llvm::ArrayRef(Evidence); }
  /// The statements that those came from, in the user's innermost frames.
  std::vector<Passage> statements() const;
  /// The names through which those reach memory, and the names that these were
  /// derived from.
  Names accessedNames() const;
  /// The same, for the statement at \p Place.
  Names namesAt(const SourceLine &Place) const;

private:
  const TracedKernel &Traced;
  Library &Files;
  std::vector<unsigned> Evidence;
};

/// The token that names a parameter, or NoIndex.
unsigned nameOfParameter(const SourceCode &Code, Span Parameter);

/// The name in the `__shared__` declaration of the array \p Name that the
/// kernel sees, or NoIndex.
unsigned findSharedArray(const Site &At, StringRef Name);

} // namespace gestell::fixes

#endif
