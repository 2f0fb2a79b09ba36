// What the C++ of one input means: finds kernels, statements, loops and the
// uses of declarations in its syntax.

#ifndef GESTELL_SOURCE_OUTLINE_H
#define GESTELL_SOURCE_OUTLINE_H

#include "gestell/Binary/SourceFiles.h"
#include "gestell/Report/Finding.h"
#include "gestell/Source/Syntax.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

namespace gestell {

class Outline {
public:
  using Functions = llvm::SetVector<const syntax::Function *>;

  /// \p Archive is what the plugin wrote. \p Sources must outlive the result.
  static Expected<Outline> read(StringRef Archive, const SourceFiles &Sources);

  const syntax::TranslationUnit &unit() const { return Unit; }
  /// Takes each kernel's launches from \p Host, the host's view of the input.
  /// With none, no launch is left.
  void takeLaunches(const Outline *Host);
  /// clang saw other text on this line than the file has, so none of it may be
  /// edited.
  void protect(const SourceLine &Line);

  /// Either compiler may have made \p Symbol. Null if there is none.
  const syntax::Kernel *kernel(StringRef Symbol) const;
  const syntax::Function *function(StringRef Symbol) const;
  /// The kernels that are instances of the same text as \p F, with its own.
  std::vector<const syntax::Kernel *>
  instancesOf(const syntax::Function &F) const;
  /// Whether \p Holds of \p N, and of the same text in each other instance of
  /// its function.
  bool inAllInstances(const syntax::Node &N,
                      function_ref<bool(const syntax::Node &)> Holds) const;
  /// One of those that have a statement at \p Place, or null.
  const syntax::Function *functionAt(const SourceLine &Place) const;
  /// \p From, all that it calls, and all that only the toolchain's code calls.
  Functions reachedFrom(const syntax::Function &From) const;
  /// The kernels, and the functions that other files can call, whose code
  /// \p Edits may change.
  std::vector<const syntax::Function *>
  reachOf(ArrayRef<SourceEdit> Edits) const;
  /// Whether \p Edit lies in a function that the host never compiles.
  bool isForDeviceOnly(const SourceEdit &Edit) const;

  /// The expressions and declarations of \p Scope that stand at \p Place and
  /// are whole statements, or the parts of a statement's head. With no column,
  /// all that touch the line.
  std::vector<const syntax::Node *> statementsAt(const Functions &Scope,
                                                 const SourceLine &Place) const;
  /// The loop whose head is at \p Place, or null.
  const syntax::Node *loopAt(const Functions &Scope,
                             const SourceLine &Place) const;

  /// Empty for text that may not be edited.
  StringRef textOf(const syntax::Range &Part) const;
  SourceLine placeOf(const syntax::Range &Part) const;
  SourceLine placeOf(const syntax::Node &N) const;
  bool isEditable(const syntax::Range &Part) const;
  const SourceFiles &sources() const { return *Sources; }

private:
  explicit Outline(const SourceFiles &Sources) : Sources(&Sources) {}
  void link();
  syntax::Range rangeAt(const SourceLine &Place) const;
  bool mentions(const syntax::Function &F, const syntax::Range &Edited) const;

  syntax::TranslationUnit Unit;
  const SourceFiles *Sources;
  llvm::StringMap<const syntax::Kernel *> Kernels;
  std::vector<std::vector<const syntax::Function *>> Callees;
  /// Those that are used, but by no function of the user's, and are no kernels.
  std::vector<const syntax::Function *> Uncalled;
  std::vector<std::pair<unsigned, unsigned>> Protected;
};

} // namespace gestell

#endif
