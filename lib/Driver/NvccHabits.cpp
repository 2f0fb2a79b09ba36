// Supplies nvcc's macros, include paths and functions. A function is supplied
// only once clang has asked for it, since many projects define their own.

#include "NvccHabits.h"
#include "FrontEnds.h"
#include "gestell/Report/Places.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace gestell;
using namespace gestell::driver;
namespace fs = llvm::sys::fs;

namespace {

/// A part of nvcc-compat.h.
struct Supplement {
  const char *Macro;
  /// Matches the errors that it cures.
  const char *Symptom;
  const char *What;
  /// How the result differs from nvcc's, if it does.
  const char *Difference = nullptr;
};

constexpr Supplement Supplements[] = {
    {"-DGESTELL_NVCC_CACHE_HINTS",
     "error: [^\n]*'__(stcs|stcg|stwb|ldlu|ldca)'",
     "the loads and stores with cache hints (__stcs and its kin)"},
    {"-DGESTELL_NVCC_MIN_MAX", "error: [^\n]*'(u|ll|ull)?(min|max)'",
     "min and max for host code"},
    {"-DGESTELL_NVCC_ATOMICS", "error: [^\n]*'(__nv_atomic_|__NV_ATOMIC_)",
     "__nv_atomic_load_n and its kin",
     "LLVM 22 drops the order and the scope of their read-modify-write forms, "
     "and widens other scopes to the system; --compiler=nvcc keeps both."},
    {"-D_CG_CLUSTER_INTRINSICS_AVAILABLE",
     "error: [^\n]*'(cluster_group|this_cluster)'",
     "the clusters of cooperative groups"},
    {"-DGESTELL_NVCC_HOST_MATH",
     "error: "
     "[^\n]*'(isfinite|isnan|isinf|isnormal|signbit|fpclassify|rsqrtf?)'",
     "maths functions for host code"},
};

/// clang's errors that nvcc only warns of, or accepts.
constexpr const char *Strictures[] = {
    "c++11-narrowing", "c++11-narrowing-const-reference", "register",
    "reserved-user-defined-literal",
    "missing-template-arg-list-after-template-kw"};

} // namespace

NvccHabits::NvccHabits(Unit &U) : U(U) {
  // From CUDA 13 on, only nvcc knows where Thrust, CUB and libcu++ are.
  if (auto Headers = llvm::expectedToOptional(U.Tools.path(Tool::CudaHeaders)))
    if (std::string Folder = joinPath(*Headers, "cccl"); fs::exists(Folder))
      Cccl = Folder;

  // The macros would change what a clang build compiles.
  if ((U.In.isFromBuild() && !isNvcc(U.In.BuildCompiler)) ||
      hasPrefixed(valuesOf(U.In.Flags, "-D"), "__CUDACC_VER_"))
    return;
  SmallVector<StringRef, 3> Numbers;
  std::string PtxasVersion = U.Tools.version(Tool::Ptxas);
  StringRef(PtxasVersion).split(Numbers, '.');
  if (Numbers.size() == 3)
    for (auto [Part, Number] :
         llvm::zip(std::array{"MAJOR", "MINOR", "BUILD"}, Numbers))
      Version.push_back(text("-D__CUDACC_VER_{0}__={1}", Part, Number));
}

void NvccHabits::supplied(StringRef What) {
  Remarks.push_back(
      text("Supplied {0}, which nvcc has and clang lacks.", What));
}

Words NvccHabits::flags() const {
  Words Flags = Version;
  if (!Cccl.empty())
    Flags.insert(Flags.end(), {"-idirafter", Cccl});
  llvm::append_range(Flags, Cures);
  return Flags;
}

/// nvcc preprocesses with GCC, and so finds GCC's own headers, such as omp.h.
bool NvccHabits::cureMissingHeader(StringRef Errors) {
  SmallVector<StringRef, 2> Match;
  if (!llvm::Regex("error: '([^'/\n]+)' file not found").match(Errors, &Match))
    return false;
  std::optional<ProcessResult> Said = llvm::expectedToOptional(U.Tools.run(
      Tool::Clang, {("-print-file-name=include/" + Match[1]).str()}));
  StringRef Header = Said ? StringRef(Said->Out).trim() : "";
  if (!llvm::sys::path::is_absolute(Header))
    return false;
  std::string Folder = absolutePath(llvm::sys::path::parent_path(Header));
  if (llvm::is_contained(Cures, Folder))
    return false;
  Cures.insert(Cures.end(), {"-idirafter", Folder});
  supplied(text("GCC's {0}", Match[1]));
  return true;
}

bool NvccHabits::cureStrictness(StringRef Errors) {
  size_t Before = Cures.size();
  for (const char *Name : Strictures)
    if (std::string Flag = text("-Wno-{0}", Name);
        Errors.contains(text("[-W{0}]", Name)) &&
        !llvm::is_contained(Cures, Flag)) {
      Cures.push_back(Flag);
      Remarks.push_back(
          text("Gave clang {0}, to accept what nvcc accepts.", Flag));
    }
  return Cures.size() > Before;
}

/// Where clang reported the errors that start with \p Message.
std::vector<SourceLine> NvccHabits::placesOf(StringRef Errors,
                                             StringRef Message) const {
  llvm::Regex Symptom(("^(.+):([0-9]+):([0-9]+): error: " + Message).str());
  std::vector<SourceLine> Places;
  for (StringRef Line : llvm::split(Errors, '\n')) {
    SmallVector<StringRef, 4> Match;
    SourceLine At;
    if (!Symptom.match(Line, &Match) || Match[2].getAsInteger(10, At.Line) ||
        Match[3].getAsInteger(10, At.Column))
      continue;
    At.File = absolutePath(Match[1], U.In.Directory);
    Places.push_back(std::move(At));
  }
  return Places;
}

bool NvccHabits::addEdits(std::vector<SourceEdit> More, StringRef Remark) {
  size_t Before = Edits.size();
  // Each instantiation of a template repeats an error.
  for (SourceEdit &Edit : More)
    if (llvm::none_of(Edits, [&](const SourceEdit &Known) {
          return onSameLine(Known.At, Edit.At) &&
                 Known.At.Column == Edit.At.Column && Known.Text == Edit.Text;
        }))
      Edits.push_back(std::move(Edit));
  if (Edits.size() > Before)
    Remarks.push_back(Remark.str());
  return Edits.size() > Before;
}

bool NvccHabits::cureSharedObjects(StringRef Errors) {
  bool Cured = false;
  for (const SourceLine &Name :
       placesOf(Errors, "initialization is not supported for __shared__"))
    Cured |= addEdits(leaveUnconstructed(U.Sources, Name),
                      "Left __shared__ objects unconstructed, as nvcc does; "
                      "clang alone refuses them.");
  return Cured;
}

/// Editors that format CUDA as C++ write a launch as `k << <1, 32>> >()`.
bool NvccHabits::cureSplitChevrons(StringRef Errors) {
  std::vector<SourceEdit> Joined;
  for (SourceLine At : placesOf(Errors, "expected expression")) {
    StringRef Line = U.Sources.line(At.File, At.Line);
    for (auto [Split, Whole] :
         {std::pair("<< <", "<<< "), std::pair(">> >", ">>> ")})
      if (size_t Start = Line.rfind(Split); Start != StringRef::npos) {
        At.Column = Start + 1;
        Joined.push_back({At, 4, Whole});
      }
  }
  return addEdits(std::move(Joined),
                  "Read << < and >> > as a launch, as nvcc does.");
}

/// Code may take nvcc's version as leave to use more than can be supplied.
bool NvccHabits::withdrawVersion(StringRef Errors) {
  if (Version.empty() ||
      llvm::none_of(placesOf(Errors, ""), [&](const SourceLine &At) {
        return mentionsVersion(At.File);
      }))
    return false;
  Version.clear();
  Remarks.emplace_back(
      "Left __CUDACC_VER_MAJOR__ undefined, since clang cannot "
      "compile what it enables; nvcc may see other kernels.");
  return true;
}

bool NvccHabits::mentionsVersion(StringRef File) const {
  return U.Sources.text(File).value_or("").contains("__CUDACC_VER_");
}

bool NvccHabits::cure(StringRef Errors) {
  bool Cured = cureMissingHeader(Errors);
  Cured |= cureStrictness(Errors);
  Cured |= cureSharedObjects(Errors);
  Cured |= cureSplitChevrons(Errors);
  std::optional<std::string> Header =
      llvm::expectedToOptional(U.Tools.path(Tool::CompatHeader));
  for (const Supplement &S : Supplements) {
    if (!Header || llvm::is_contained(Cures, S.Macro) ||
        !llvm::Regex(S.Symptom).match(Errors))
      continue;
    if (!llvm::is_contained(Cures, *Header))
      Cures.insert(Cures.end(), {"-include", *Header});
    Cures.emplace_back(S.Macro);
    supplied(S.What);
    if (S.Difference)
      Remarks.emplace_back(S.Difference);
    Cured = true;
  }
  return Cured || withdrawVersion(Errors);
}

bool NvccHabits::clashes(StringRef Errors) {
  return Errors.contains("__gestell_type_") ||
         (Errors.contains("previous definition") &&
          Errors.contains(toolName(Tool::CompatHeader)));
}

void NvccHabits::settle() {
  if (Cccl.empty() || !hasPrefixed(U.Dependencies, Cccl) ||
      hasPrefixed(includeFolders(U.In.Flags), Cccl))
    Cccl.clear();
  else
    supplied("the include path of Thrust, CUB and libcu++");
  if (Version.empty() || llvm::none_of(U.userFiles(), [&](StringRef File) {
        return mentionsVersion(File);
      }))
    Version.clear();
  else
    supplied("__CUDACC_VER_MAJOR__ and its kin");
  for (std::string &Remark : Remarks)
    U.remark(std::move(Remark));
}
