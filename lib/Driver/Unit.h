// One input on one architecture, on its way to a report. Units are independent
// of each other: they run in parallel, and each is cached alone.

#ifndef GESTELL_LIB_DRIVER_UNIT_H
#define GESTELL_LIB_DRIVER_UNIT_H

#include "CudaFlags.h"
#include "HeadStart.h"
#include "Input.h"
#include "Launch/Overrides.h"
#include "Timing/SavedVariants.h"
#include "UnitSource.h"
#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Binary/Cubin.h"
#include "gestell/Binary/FatBinary.h"
#include "gestell/Binary/Sass.h"
#include "gestell/Experiment/Recipe.h"
#include "gestell/Profile/Profile.h"
#include "gestell/Provenance/Ledger.h"
#include "gestell/Report/Shelf.h"
#include "llvm/Support/VersionTuple.h"
#include <deque>

namespace gestell::driver {

class OtherInputs;
class UnitLaunches;

/// What all the units of one run share.
struct Session {
  const DriverOptions &Options;
  const Profile &Measured;
  /// The launch files, and the options that say how kernels are launched.
  const LaunchOverrides &Overrides;
  /// Null unless the variants are to be saved.
  SavedVariants *Saved;
  const OtherInputs &Others;
  /// The threads that one unit may use for its own work.
  unsigned ThreadsEach = 1;
  /// Null if the whole report stays in memory.
  Shelf *Overflow = nullptr;

  void progress(const Twine &Step) const {
    if (Options.Progress)
      Options.Progress(Step.str());
  }
};

/// Which part of an input a unit takes.
struct Task {
  const Input *In = nullptr;
  const Toolchain *Tools = nullptr;
  bool UsesNvcc = false;
  /// The tools with which nvcc may take over from a clang that fails.
  const Toolchain *Fallback = nullptr;
  CudaTarget Target;
  /// For a binary, some of its images.
  std::vector<DeviceImage> Images;
  /// What its files under --save-temps are called, less the suffix.
  std::string Stem;
};

/// What a unit leaves, and the cache keeps.
struct UnitOutput {
  Report Result;
  /// The kernels that --kernel left out, demangled.
  std::vector<std::string> Unmatched;
  /// Every file that was read or looked for, by absolute path.
  std::vector<std::string> Dependencies;
  /// The compiler's warnings.
  std::string Diagnostics;
  /// The kernels whose launches were sought in the other inputs.
  std::vector<std::string> NotLaunched;

  void remark(std::string Sentence) {
    if (!llvm::is_contained(Result.Remarks, Sentence))
      Result.Remarks.push_back(std::move(Sentence));
  }
};

/// One cubin, and what is known of how it was made.
struct Module {
  Cubin Binary;
  std::optional<PtxModule> Ptx;
  std::optional<Ledger> History;
  Recipe Made;
  std::vector<std::string> Stages;
  /// It assembled only as relocatable code.
  bool LacksSymbols = false;
  /// Kept only for --save-temps.
  std::string PtxText, CubinBytes;
  /// The files from which ptxas took options.
  std::vector<std::string> FlagFiles;

  bool hasSourceLines() const {
    return llvm::any_of(Binary.Kernels, [](const Kernel &K) {
      return !K.Notes.Frames.empty();
    });
  }
};

struct Unit : UnitOutput {
  Unit(const Task &Work, const Session &Run, ScratchFolder Scratch);

  const Task &Work;
  const Input &In;
  const Session &Run;
  const DriverOptions &Options;
  const Toolchain &Tools;
  ScratchFolder Scratch;
  SourceFiles Sources;
  UnitSource Source{*this};
  mutable HeadStart Early{Tools};
  /// Where the files that a binary names were found instead.
  std::map<std::string, std::string> Moved;
  /// The launch that the input gives all its kernels.
  Launch Declared;
  /// The blocks that MLIR states for single kernels.
  std::map<std::string, Dim3> KnownBlocks;
  /// And the dynamic shared memory of their launches.
  std::map<std::string, unsigned> KnownShared;
  std::deque<Module> Modules;
  /// clang ran, and gave errors.
  bool ClangRefused = false;

  Arch arch() const { return Work.Target.Real; }
  /// Puts the version of \p T in the report.
  void used(Tool T);
  /// The files that a compiler listed in \p Depfile.
  std::vector<std::string> filesListedIn(StringRef Depfile) const;
  void addDependencies(StringRef Depfile) {
    llvm::append_range(Dependencies, filesListedIn(Depfile));
  }
  /// The dependencies that are neither the toolchain's nor the system's.
  std::vector<std::string> userFiles() const;
  /// Keeps one stage, if --save-temps was given.
  Error saveTemp(const Twine &Suffix, StringRef Content) const;
  Error saveTempFrom(StringRef Suffix, StringRef File) const;
  bool keepsCubins() const { return !Options.SaveTemps.empty() || Run.Saved; }
  /// Whether anything will compile the input again.
  bool willReplay() const {
    return Options.Experiments != 0U || Options.Reduce || Options.Search ||
           Options.ShowIR || Options.WithRecipe;
  }
};

using CudaRelease = llvm::VersionTuple;
/// That of ptxas. One that does not say is taken to be newer than any.
CudaRelease toolkitRelease(const Toolchain &Tools);

/// Gives \p Kernels, of one architecture, to one nvdisasm. The result refers to
/// \p Text.
Expected<SassListing> disassemble(const Unit &U, ArrayRef<Kernel *> Kernels,
                                  std::string &Text);

/// Says of each of \p U's warnings whether nvcc's compile has it too.
void compareWithNvcc(Unit &U, const UnitLaunches &Launches);

/// Takes the kernels of \p U's modules from their code to their reports.
Error examineKernels(Unit &U);

/// Names each file in \p U's report as its reader would, and adds its text.
void attachSources(Unit &U);

/// Takes \p Work from its input to its report, or finds that in the cache.
Expected<UnitOutput> runUnit(const Task &Work, const Session &Run);

} // namespace gestell::driver

#endif
