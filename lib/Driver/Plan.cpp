// Decides for each input which tools compile it, and for which architectures.

#include "Plan.h"
#include "FrontEnds.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace gestell;
using namespace gestell::driver;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr Arch DefaultTarget{90};

/// The toolkit that holds \p Nvcc: its ptxas is the one that nvcc runs.
static std::string toolkitOf(StringRef Nvcc) {
  llvm::SmallString<128> Real;
  if (fs::real_path(Nvcc, Real) ||
      !fs::exists(joinPath(path::parent_path(Real), "ptxas")))
    return "";
  return path::parent_path(path::parent_path(Real)).str();
}

/// The user's options come first, then what the input's own command names.
const Toolchain &Plan::toolsFor(const Input &In, bool UsesNvcc) {
  ToolchainOptions Own = Tools.options();
  std::string Nvcc, Toolkit;
  if (UsesNvcc) {
    if (isNvcc(In.BuildCompiler) && fs::can_execute(In.BuildCompiler))
      Own.Chosen.try_emplace(Tool::Nvcc, In.BuildCompiler);
    Nvcc =
        llvm::expectedToOptional(Toolchain(Own).path(Tool::Nvcc)).value_or("");
    Toolkit = toolkitOf(Nvcc);
  } else if (Words Named = valuesOf(In.Flags, "--cuda-path"); !Named.empty()) {
    Toolkit = absolutePath(Named.back(), In.Directory);
  }
  if (Nvcc.empty() && (Toolkit.empty() || !Own.CudaPath.empty()))
    return Tools;
  if (Own.CudaPath.empty())
    Own.CudaPath = Toolkit;
  return OtherTools.try_emplace({Nvcc, Toolkit}, std::move(Own), Tools)
      .first->second;
}

static Arch targetOfPtx(StringRef Ptx) {
  for (StringRef Line : llvm::split(Ptx, '\n'))
    if (Line = Line.ltrim(); Line.consume_front(".target"))
      return Arch::parse(Line.ltrim().take_while([](char C) {
               return llvm::isAlnum(C) || C == '_';
             }))
          .value_or(Arch());
  return {};
}

bool driver::serves(Arch Target, Arch Wanted) {
  return Target == Wanted || (Target.Number == Wanted.Number && !Wanted.Suffix);
}

/// Of those that Gestell analyses, the ones that nvcc of \p Release builds.
static std::vector<CudaTarget> everyTarget(EveryTarget Which,
                                           CudaRelease Release) {
  auto IsBuilt = [&](unsigned Number) {
    if (Number == 88 || Number == 110)
      return Release >= CudaRelease(13);
    if (Number == 103 || Number == 121)
      return Release >= CudaRelease(12, 9);
    return Number < 100 || (Release >= CudaRelease(12, 8) &&
                            (Number != 101 || Release < CudaRelease(13)));
  };
  std::vector<CudaTarget> Targets;
  for (unsigned Number : Arch::knownNumbers()) {
    // The oldest that a release supports counts as a major one.
    bool IsMajor =
        Number % 10 == 0 || (Number == 75 && Release >= CudaRelease(13));
    if (IsBuilt(Number) && (Which == EveryTarget::All || IsMajor))
      Targets.push_back({Arch{Number}});
  }
  return Targets;
}

std::vector<CudaTarget> Plan::targetsOf(const Task &Work) {
  const Input &In = *Work.In;
  CudaFlags Flags = readCudaFlags(In.Flags);
  std::vector<CudaTarget> Own = std::move(Flags.Targets);
  if (Flags.Every != EveryTarget::No)
    Own = everyTarget(Flags.Every, toolkitRelease(*Work.Tools));
  for (StringRef Flag : {"-mcpu", "--mcpu"})
    if (Words Named = valuesOf(In.Flags, Flag);
        In.Form == Format::IR && !Named.empty())
      Own = {{Arch::parse(Named.back()).value_or(Arch())}};
  if (Own.empty() && In.Form == Format::Ptx)
    Own = {{targetOfPtx(In.content())}};
  else if (Own.empty() && Wanted.empty() && In.Form != Format::Cuda)
    Own = {{declaredTarget(In, Options, Tools)}};
  else if (Own.empty() && !Flags.IsNative && isNvcc(In.BuildCompiler))
    Own = {{Arch{toolkitRelease(*Work.Tools) >= CudaRelease(13) ? 75U : 52U}}};

  std::vector<CudaTarget> Targets;
  for (Arch Target : Wanted) {
    auto Same = llvm::find_if(
        Own, [&](const CudaTarget &T) { return serves(T.Real, Target); });
    Targets.push_back(Same == Own.end() ? CudaTarget{Target} : *Same);
  }
  if (!Targets.empty())
    return Targets;
  for (const CudaTarget &Target : Own) {
    if (Target.Real.isKnown())
      Targets.push_back(Target);
    else if (Target.Real)
      Remarks.push_back(text("Left out {0}, which Gestell does not analyse.",
                             Target.Real.name()));
  }
  if (!Targets.empty())
    return Targets;
  if (DeviceArch.isKnown())
    return {{DeviceArch}};
  Remarks.push_back(
      text("Assumed {0}; choose another architecture with --arch.",
           DefaultTarget.name()));
  return {{DefaultTarget}};
}

void Plan::push(Task Work) {
  StringRef Name =
      Work.In->Name == StandardInput ? "stdin" : StringRef(Work.In->Name);
  std::string Stem = path::stem(Name).str(), Target = Work.Target.Real.name();
  if (unsigned Uses = ++Stems[Stem + "." + Target]; Uses > 1)
    Stem += text("-{0}", Uses);
  Work.Stem = Stem + "." + Target;
  Tasks.push_back(std::move(Work));
}

/// The images of one translation unit that a GPU of \p Target would run: its
/// cubin, or failing that the newest PTX that it can compile.
static void chooseImages(ArrayRef<DeviceImage> Unit, Arch Target,
                         std::vector<DeviceImage> &Into) {
  const DeviceImage *Ptx = nullptr;
  size_t Before = Into.size();
  bool HasFamily = false;
  for (const DeviceImage &Image : Unit) {
    if (Image.Kind == ImageKind::Cubin) {
      if (serves(Image.Target, Target))
        Into.push_back(Image);
      HasFamily |= !Image.Target.Suffix && Image.Target < Target &&
                   Image.Target.Number / 10 == Target.Number / 10;
    } else if ((Image.Target.Suffix ? serves(Image.Target, Target)
                                    : Image.Target.Number <= Target.Number) &&
               (!Ptx || Ptx->Target < Image.Target)) {
      Ptx = &Image;
    }
  }
  if (Into.size() > Before || !Ptx || HasFamily)
    return;
  Into.push_back(*Ptx);
  if (!Ptx->Target.Suffix)
    Into.back().Target = Target;
}

/// With no architecture asked for: every cubin, or if there is none the PTX.
static void chooseOwnImages(ArrayRef<DeviceImage> Unit,
                            std::vector<DeviceImage> &Into) {
  bool HasCubin = llvm::any_of(
      Unit, [](const DeviceImage &I) { return I.Kind == ImageKind::Cubin; });
  for (DeviceImage Image : Unit) {
    if (Image.Kind == ImageKind::Ptx && HasCubin)
      continue;
    if (Image.Kind == ImageKind::Ptx && !Image.Target.isKnown())
      Image.Target = DefaultTarget;
    Into.push_back(std::move(Image));
  }
}

Error Plan::addImages(Task Work) {
  bool HasIR = false;
  Expected<std::vector<DeviceImage>> All =
      findDeviceImages(Work.In->content(), &HasIR);
  if (!All)
    return All.takeError();
  if (HasIR && All->empty() && !Options.AllowEmpty)
    return failure("it holds only IR for link-time optimisation, of which the "
                   "linker makes the code; give the linked program");
  if (HasIR)
    Remarks.push_back(text("{0} holds IR for link-time optimisation, which was "
                           "not analysed; the linked program shows its code.",
                           Work.In->Name));
  std::vector<DeviceImage> Chosen;
  for (ArrayRef<DeviceImage> Rest = *All; !Rest.empty();) {
    ArrayRef<DeviceImage> Unit = Rest.take_while(
        [&](const DeviceImage &I) { return I.Unit == Rest.front().Unit; });
    Rest = Rest.drop_front(Unit.size());
    if (Wanted.empty())
      chooseOwnImages(Unit, Chosen);
    for (Arch Target : Wanted)
      chooseImages(Unit, Target, Chosen);
  }

  std::set<Arch> Held;
  for (const DeviceImage &Image : *All)
    Held.insert(Image.Target);
  for (Arch Target : Wanted) {
    if (All->empty() || llvm::any_of(Chosen, [&](const DeviceImage &I) {
          return serves(I.Target, Target);
        }))
      continue;
    std::string Lack =
        text("has no code for {0}, only for {1}", Target.name(),
             llvm::join(llvm::map_range(Held, std::mem_fn(&Arch::name)), ", "));
    if (Chosen.empty())
      return failure("it {0}; choose one of those with --arch", Lack);
    Remarks.push_back(text("{0} {1}.", Work.In->Name, Lack));
  }

  // A task holds enough to be worth an nvdisasm, and little enough to spread.
  constexpr uint64_t TaskBytes = 4 << 20;
  llvm::stable_sort(Chosen, [](const DeviceImage &A, const DeviceImage &B) {
    return A.Target < B.Target;
  });
  uint64_t Bytes = 0;
  for (auto [Index, Image] : llvm::enumerate(Chosen)) {
    Work.Target.Real = Image.Target;
    Work.Images.push_back(Image);
    Bytes += Image.Size;
    if (Index + 1 < Chosen.size() && Bytes < TaskBytes &&
        Chosen[Index + 1].Target == Image.Target)
      continue;
    push(Work);
    Work.Images.clear();
    Bytes = 0;
  }
  return Error::success();
}

Error Plan::add(const Input &In) {
  Task Work;
  Work.In = &In;
  Work.UsesNvcc =
      In.Form == Format::Cuda && (Options.CudaCompiler == Compiler::Default
                                      ? isNvcc(In.BuildCompiler)
                                      : Options.CudaCompiler == Compiler::Nvcc);
  Work.Tools = &toolsFor(In, Work.UsesNvcc);
  if (In.Form == Format::Cuda && Options.CudaCompiler == Compiler::Default &&
      !In.isFromBuild() && !Options.Reduce &&
      !Tools.options().Chosen.count(Tool::Clang))
    Work.Fallback = &toolsFor(In, /*UsesNvcc=*/true);
  if (!llvm::is_contained({Format::Cuda, Format::Mlir, Format::IR, Format::Ptx},
                          In.Form))
    return addImages(std::move(Work));
  for (const CudaTarget &Target : targetsOf(Work)) {
    Work.Target = Target;
    push(Work);
  }
  return Error::success();
}
