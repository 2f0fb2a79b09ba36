// nvcc's numeric flags imply and override each other, so they are resolved as a
// whole. Each of its other flags is translated alone.

#include "NvccFlags.h"
#include "CudaOptions.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;
using namespace gestell::driver;

namespace {

/// A setting that is given overrides --use_fast_math, in either order.
struct Numerics {
  bool FastMath = false;
  std::optional<bool> FlushToZero, PreciseDivision, PreciseRoot, Contraction;

  /// False if \p A is not a numeric setting.
  bool take(const Argument &A);
  Words forClang(bool HasFastTanh) const;
};

} // namespace

bool Numerics::take(const Argument &A) {
  bool IsOn = A.Value == "true" || A.Value == "1";
  if (!IsOn && !llvm::is_contained({"false", "0", ""}, A.Value))
    return false;
  switch (A.Does) {
  case FlagRole::FastMath:
    FastMath = true;
    break;
  case FlagRole::FlushToZero:
    FlushToZero = IsOn;
    break;
  case FlagRole::PreciseDivision:
    PreciseDivision = IsOn;
    break;
  case FlagRole::PreciseRoot:
    PreciseRoot = IsOn;
    break;
  case FlagRole::Contraction:
    Contraction = IsOn;
    break;
  default:
    return false;
  }
  return true;
}

Words Numerics::forClang(bool HasFastTanh) const {
  Words Flags;
  auto ForLlvm = [&](const char *Flag) {
    llvm::append_values(Flags, "-mllvm", Flag);
  };
  if (FastMath) {
    // clang's headers switch only the sines, logf and log2f.
    Flags.emplace_back("-fgpu-approx-transcendentals");
    for (StringRef Name : {"expf", "exp10f", "log10f", "powf", "tanf", "tanhf"})
      if (Name != "tanhf" || HasFastTanh)
        Flags.push_back(text("-D__nv_{0}=__nv_fast_{0}", Name));
  }
  if (FlushToZero.value_or(FastMath))
    Flags.emplace_back("-fgpu-flush-denormals-to-zero");
  if (!PreciseDivision.value_or(!FastMath))
    ForLlvm(FastMath ? "-nvptx-prec-divf32=0" : "-nvptx-prec-divf32=1");
  // libdevice asks for this, and clang leaves it at 0.
  ForLlvm(PreciseRoot.value_or(!FastMath)
              ? "-nvvm-reflect-add=__CUDA_PREC_SQRT=1"
              : "-nvptx-prec-sqrtf32=0");
  if (!Contraction.value_or(true))
    llvm::append_values(Flags, "-ffp-contract=off", "-Xcuda-ptxas",
                        "--fmad=false");
  return Flags;
}

/// nvcc splits at each comma that no backslash or quotation protects.
static Words splitAtCommas(StringRef List) {
  Words Items(1);
  bool Quoted = false;
  for (size_t At = 0; At < List.size(); ++At) {
    if (List.substr(At).starts_with("\\,"))
      Items.back() += List[++At];
    else if (List[At] == ',' && !Quoted)
      Items.emplace_back();
    else
      Items.back() += List[At];
    Quoted ^= List[At] == '"';
  }
  llvm::erase(Items, "");
  return Items;
}

static void translate(const Argument &A, bool IsNvccs, TranslatedFlags &Into) {
  Words &Flags = Into.Flags;
  if (A.isForPtxas()) {
    for (const std::string &Flag : A.ptxasFlags())
      llvm::append_values(Flags, "-Xcuda-ptxas", Flag);
  } else if (A.Does == FlagRole::Standard) {
    Flags.push_back("-std=" + A.Value.str());
  } else if (A.Does == FlagRole::HostFlags) {
    for (StringRef Flag : A.items())
      if (Flag.starts_with("-D") || Flag.starts_with("-I"))
        Flags.push_back(Flag.str());
  } else if (A.Does == FlagRole::List &&
             (IsNvccs || StringRef(A.Spelling.front()).starts_with("--"))) {
    for (const std::string &Item : splitAtCommas(A.Value))
      if (A.Row->Clang.size() == 2)
        Flags.push_back(A.Row->Clang.str() + Item);
      else
        llvm::append_values(Flags, A.Row->Clang.str(), Item);
  } else if (A.Does == FlagRole::Translated) {
    if (StringRef Clang = A.Row->Clang;
        !Clang.empty() && (A.Row->When.empty() || A.Row->When == A.Value))
      Flags.push_back((Clang + (Clang.ends_with("=") ? A.Value : "")).str());
  } else if (A.Does == FlagRole::Untranslatable) {
    Into.LeftOut.push_back(llvm::join(A.Spelling, " "));
  } else if (!IsNvccs || A.Spelling.front() == "-w") {
    // What nvcc does not know goes to the host's compiler, as -O and -g do.
    llvm::append_range(Flags, A.Spelling);
  }
}

TranslatedFlags driver::translateFlags(const Unit &U) {
  bool ForNvcc =
      U.In.isFromBuild() ? isNvcc(U.In.BuildCompiler) : U.Work.UsesNvcc;
  // After --, the flags are those of the compiler that runs.
  size_t NvccWords = !ForNvcc          ? 0
                     : U.Work.UsesNvcc ? U.In.Flags.size()
                                       : U.In.Flags.size() - U.In.GivenFlags;
  Words Kept = readCudaFlags(U.In.Flags).Kept;
  size_t Given =
      readCudaFlags(ArrayRef(U.In.Flags).drop_front(NvccWords)).Kept.size();

  TranslatedFlags Result;
  Numerics Settings;
  for (const Argument &A : readArguments(Kept)) {
    if (Settings.take(A))
      llvm::append_range(Result.NvccNumerics, A.Spelling);
    else
      translate(A, A.Spelling.data() + Given < Kept.data() + Kept.size(),
                Result);
  }
  if (ForNvcc || !Result.NvccNumerics.empty())
    Result.ClangNumerics = Settings.forClang(
        !Settings.FastMath || toolkitRelease(U.Tools) >= CudaRelease(12, 8));
  return Result;
}
