// A launch file outranks what the source says, and an option outranks the file.

#include "Overrides.h"
#include "DescribeLaunch.h"
#include "Shapes.h"
#include "gestell/Cost/Gpu.h"
#include "gestell/Report/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Demangle/Demangle.h"
#include <cmath>

using namespace gestell;
using namespace gestell::driver;

Expected<std::string> driver::encodeValue(StringRef Text,
                                          const ArgumentField &Field) {
  Text = Text == "true" ? "1" : Text == "false" ? "0" : Text;
  uint64_t Bits = 0;
  double Real = 0;
  bool IsReal = !Text.starts_with_insensitive("0x") &&
                !Text.rtrim("fF").getAsDouble(Real) && std::isfinite(Real);
  if (Field.Type == Scalar::Real) {
    if (!IsReal)
      return failure("'{0}' is not a number", Text);
    Bits = Field.Size == 4 ? llvm::bit_cast<uint32_t>(float(Real))
                           : llvm::bit_cast<uint64_t>(Real);
  } else {
    StringRef Digits = Text;
    bool Negative = Digits.consume_front("-");
    // 1e6 is a whole number too.
    if (Digits.getAsInteger(Digits.starts_with_insensitive("0x") ? 0 : 10,
                            Bits)) {
      if (!IsReal || Real != std::trunc(Real) || std::abs(Real) >= 0x1p63)
        return failure("'{0}' is not a whole number", Text);
      Bits = uint64_t(std::abs(Real));
    }
    if (Negative ? Bits > uint64_t(1) << (8 * Field.Size - 1)
                 : !llvm::isUIntN(8 * Field.Size, Bits))
      return failure("{0} does not fit in {1}", Text,
                     counted(Field.Size, "byte"));
    Bits = Negative ? -Bits : Bits;
  }
  std::string Bytes;
  for (unsigned Index = 0; Index != Field.Size; ++Index)
    Bytes.push_back(char(Bits >> 8 * Index));
  return Bytes;
}

/// Takes "KERNEL:" off the front of \p Text. The name may have a scope.
static std::string takeKernel(StringRef &Text) {
  size_t Colon = Text.rfind(':');
  StringRef Kernel = Text.take_front(Colon == StringRef::npos ? 0 : Colon);
  Text = Text.substr(Colon + 1).trim();
  return Kernel.str();
}

static Dim3 blockOf(const DriverOptions &Options) {
  Dim3 Block = {1, 1, 1};
  llvm::copy(Options.Block, Block.begin());
  return Block;
}

static bool namesKernel(StringRef Name, const KernelReport &K) {
  return Name.empty() || Name == K.Name || Name == K.Demangled ||
         Name == qualifiedName(K) || Name == baseName(K);
}

Expected<LaunchOverrides> LaunchOverrides::read(const DriverOptions &Options) {
  LaunchOverrides All(Options);
  for (StringRef Text : Options.Grids) {
    GridOption Grid{Text.str(), takeKernel(Text)};
    SmallVector<StringRef, 3> Extents(llvm::split(Text, ','));
    bool Valid = Extents.size() <= Grid.Extents.size();
    for (auto [Digits, Extent] : llvm::zip(Extents, Grid.Extents))
      Valid &= !Digits.trim().getAsInteger(10, Extent);
    if (!Valid || !isLaunchableGrid(Grid.Extents))
      return failure("--grid='{0}' is not a grid that a GPU launches; write it "
                     "as 1024, 64,64 or "
                     "KERNEL:1024, with Y and Z at most 65535",
                     Grid.Text);
    All.Grids.push_back(std::move(Grid));
  }
  for (StringRef Text : Options.Parameters) {
    auto [Name, Value] = Text.rsplit('=');
    std::string Kernel = takeKernel(Name);
    if (Name.empty() || Value.trim().empty())
      return failure("--param='{0}' gives no parameter a value; write it as "
                     "count=4096, 2=4096, "
                     "w.step=1 or KERNEL:count=4096",
                     Text);
    All.Parameters.push_back(
        {Text.str(), Kernel, Name.str(), Value.trim().str()});
  }
  // An option for one kernel outranks one for all.
  auto IsGeneral = [](const auto &Option) { return Option.Kernel.empty(); };
  std::stable_partition(All.Grids.begin(), All.Grids.end(), IsGeneral);
  std::stable_partition(All.Parameters.begin(), All.Parameters.end(),
                        IsGeneral);
  if (!Options.Gpu.empty()) {
    const Gpu *Named = findGpu(Options.Gpu);
    if (!Named)
      return failure(
          "unknown GPU '{0}'; give --gpu one of {1}", Options.Gpu,
          llvm::join(
              llvm::map_range(knownGpus(), [](const Gpu &G) { return G.Name; }),
              ", "));
    All.GpuName = Named->Name.str();
  }
  if (Error E = readLaunchFiles(Options.LaunchFiles).moveInto(All.Files))
    return E;
  return All;
}

bool LaunchOverrides::changes(const KernelReport &K) const {
  auto Applies = [&](const auto &Option) {
    return namesKernel(Option.Kernel, K);
  };
  return recorded(K) || llvm::any_of(Grids, Applies) ||
         llvm::any_of(Parameters, Applies) || !GpuName.empty() ||
         (!Options->Block.empty() &&
          (K.blockSource() == LaunchSource::Assumed ||
           launchIn(K).Block != blockOf(*Options))) ||
         Options->DynamicShared.value_or(K.DynamicShared) != K.DynamicShared;
}

const RecordedLaunch *LaunchOverrides::recorded(const KernelReport &K) const {
  if (const RecordedLaunch *Exact = Files.find(K.Name))
    return Exact;
  // clang and nvcc name a kernel in an anonymous namespace differently.
  for (const RecordedLaunch &L : Files.Launches)
    if (StringRef(L.Kernel).contains("_GLOBAL__N") &&
        stableName({L.Kernel, llvm::demangle(L.Kernel)}) == stableName(K))
      return Files.find(L.Kernel);
  return nullptr;
}

Expected<bool> LaunchOverrides::ParameterOption::apply(Launch &Shape) const {
  // A number stands for the parameter's name: "2", "0.step".
  StringRef Rest = Name;
  size_t Number = 0;
  bool IsNumbered = !Rest.consumeInteger(10, Number);
  for (auto [Index, Given] : llvm::enumerate(Shape.Arguments)) {
    if (IsNumbered && Index != Number)
      continue;
    std::vector<ArgumentField> Fields = Given.Fields;
    // With no source, the way that the value is written gives its type.
    if (unsigned Size = Given.Bytes.size();
        IsNumbered && Fields.empty() && Size && Size <= 8)
      Fields.push_back({"", 0, Size,
                        Size % 4 == 0 && StringRef(Value).contains('.')
                            ? Scalar::Real
                            : Scalar::Integer});
    for (const ArgumentField &Field : Fields) {
      StringRef Own = Field.Name;
      if ((IsNumbered ? Own.substr(Own.find('.')) : Own) != Rest)
        continue;
      Expected<std::string> Bytes = encodeValue(Value, Field);
      if (!Bytes)
        return Bytes.takeError();
      Given.give(Field.Offset, *Bytes);
      return true;
    }
  }
  return false;
}

std::vector<std::string> LaunchOverrides::apply(const KernelReport &K,
                                                Launch &Shape) const {
  std::vector<std::string> Remarks;
  if (const RecordedLaunch *Ran = recorded(K)) {
    const Launch &Real = Ran->Shape;
    if (Real.Block)
      std::tie(Shape.Block, Shape.BlockFrom) =
          std::tie(Real.Block, Real.BlockFrom);
    if (Real.Grid)
      std::tie(Shape.Grid, Shape.GridFrom) = std::tie(Real.Grid, Real.GridFrom);
    Shape.DynamicShared = Real.DynamicShared;
    Shape.Gpu = Real.Gpu;
    if (Real.Gpu.empty() && GpuName.empty() && !Ran->DeviceName.empty())
      Remarks.push_back(text(
          "Gestell has no figures for the {0} of {1}, so the estimate is for "
          "another GPU; --gpu chooses which.",
          Ran->DeviceName, Ran->File));
    auto SameSize = [](const KernelArgument &A, const KernelArgument &B) {
      return A.Bytes.size() == B.Bytes.size();
    };
    if (llvm::equal(Shape.Arguments, Real.Arguments, SameSize)) {
      for (auto [Own, Recorded] :
           llvm::zip_equal(Shape.Arguments, Real.Arguments))
        Own.Bytes = Recorded.Bytes;
      Shape.Buffers = Real.Buffers;
    } else if (!Real.Arguments.empty()) {
      Remarks.push_back(text(
          "The arguments in {0} do not fit this kernel's parameters, and were "
          "left out; record the launch again.",
          Ran->File));
    }
  }
  if (!Options->Block.empty()) {
    Shape.Block = blockOf(*Options);
    Shape.BlockFrom = LaunchSource::Option;
  }
  Shape.DynamicShared = Options->DynamicShared.value_or(Shape.DynamicShared);
  for (const GridOption &Grid : Grids)
    if (namesKernel(Grid.Kernel, K))
      std::tie(Shape.Grid, Shape.GridFrom) =
          std::pair(Grid.Extents, LaunchSource::Option);
  // check() reports a value that does not fit, once and for the whole run.
  for (const ParameterOption &Option : Parameters)
    if (namesKernel(Option.Kernel, K))
      llvm::consumeError(Option.apply(Shape).takeError());
  if (!GpuName.empty())
    Shape.Gpu = GpuName;
  return Remarks;
}

/// "scale(out, in, 2)", for each of the first few kernels.
static std::string listSignatures(const Report &Whole) {
  constexpr size_t MostListed = 20;
  std::string List;
  for (const KernelReport &K : ArrayRef(Whole.Kernels).take_front(MostListed)) {
    std::vector<std::string> Names;
    Launch Shape = launchIn(K);
    for (auto [Index, Given] : llvm::enumerate(Shape.Arguments))
      if (Given.Fields.empty() || Given.Fields.front().Name.empty())
        Names.push_back(std::to_string(Index));
      else
        llvm::append_range(
            Names, llvm::map_range(Given.Fields, [](const ArgumentField &F) {
              return F.Name;
            }));
    List += text("\n  {0}({1})", qualifiedName(K), llvm::join(Names, ", "));
  }
  return List;
}

Error LaunchOverrides::check(Report &Whole) const {
  if (Whole.Kernels.empty())
    return Error::success();
  for (const GridOption &Grid : Grids)
    if (llvm::none_of(Whole.Kernels, [&](const KernelReport &K) {
          return namesKernel(Grid.Kernel, K);
        }))
      return failure("--grid='{0}' names no kernel; the kernels are:{1}",
                     Grid.Text, listSignatures(Whole));
  for (const ParameterOption &Option : Parameters) {
    bool Used = false;
    for (const KernelReport &K : Whole.Kernels) {
      Launch Shape = launchIn(K);
      Expected<bool> Fits =
          namesKernel(Option.Kernel, K) ? Option.apply(Shape) : false;
      if (!Fits)
        return failure("--param='{0}' does not suit {1}: {2}; change the "
                       "value, or put KERNEL: before the name",
                       Option.Text, qualifiedName(K),
                       toString(Fits.takeError()));
      Used |= *Fits;
    }
    if (!Used)
      return failure("--param='{0}' names no parameter; give one of these by "
                     "its name, or by its number from 0:{1}",
                     Option.Text, listSignatures(Whole));
  }
  for (const std::string &File : Options->LaunchFiles)
    if (llvm::none_of(Whole.Kernels, [&](const KernelReport &K) {
          const RecordedLaunch *Ran = recorded(K);
          return Ran &&
                 llvm::any_of(Files.Launches, [&](const RecordedLaunch &L) {
                   return L.File == File && L.Kernel == Ran->Kernel;
                 });
        }))
      Whole.Remarks.push_back(
          text("{0} holds no launch of these kernels.", File));
  return Error::success();
}
