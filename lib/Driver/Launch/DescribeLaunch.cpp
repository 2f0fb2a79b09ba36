// A report keeps what was given of a launch apart from what was assumed.

#include "DescribeLaunch.h"
#include "gestell/Analysis/Execution.h"
#include "gestell/Cost/Estimate.h"
#include "gestell/Cost/Gpu.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include <charconv>
#include <cmath>

using namespace gestell;
using namespace gestell::driver;

static constexpr std::array<StringRef, 3> ScalarNames = {"integer", "real",
                                                         "pointer"};

/// An estimate deserves no more digits, and reads back exactly.
static double toFourDigits(double Value) {
  std::array<char, 16> Digits;
  char *End = std::to_chars(Digits.data(), Digits.data() + Digits.size(), Value,
                            std::chars_format::scientific, 3)
                  .ptr;
  std::from_chars(Digits.data(), End, Value);
  return Value;
}

static ParameterReport describeParameter(const Parameter &P,
                                         const KernelArgument &Given) {
  ParameterReport R{P.Offset, P.Size};
  for (unsigned Byte = 0; Byte != P.Size; ++Byte) {
    std::optional<uint64_t> Value = Given.given(Byte, 1);
    R.Value += Value ? llvm::utohexstr(*Value, /*LowerCase=*/true, 2) : "??";
  }
  for (const ArgumentField &F : Given.Fields)
    R.Parts.push_back(
        {F.Name, F.Offset, F.Size, ScalarNames[size_t(F.Type)].str()});
  return R;
}

static std::vector<ArgumentField> fieldsOf(const KernelArgument &Used) {
  if (unsigned Size = Used.Bytes.size(); Used.Fields.empty() && Size <= 8)
    return {{"", 0, Size, Scalar::Integer}};
  return Used.Fields;
}

/// Pointers are left out: only their alignment matters.
static void addAssumedValues(unsigned Index, const KernelArgument &Used,
                             EstimateReport &Into) {
  for (const ArgumentField &F : fieldsOf(Used)) {
    if (F.Type == Scalar::Pointer || Used.given(F.Offset, F.Size))
      continue;
    uint64_t Bits = 0;
    for (const KernelArgument::Byte &Part :
         llvm::reverse(ArrayRef(Used.Bytes).slice(F.Offset, F.Size)))
      Bits = Bits << 8 | Part.Value;
    double Value = F.Type != Scalar::Real ? double(Bits)
                   : F.Size == 4 ? llvm::bit_cast<float>(uint32_t(Bits))
                                 : llvm::bit_cast<double>(Bits);
    if (F.Type != Scalar::Real || std::isnormal(float(Value)))
      Into.AssumedValues[F.Name.empty() ? std::to_string(Index) : F.Name] =
          Value;
  }
}

static void describeEstimate(const KernelFacts &Facts, KernelReport &Into) {
  const Estimate &Cost = estimateOf(Facts);
  if (!Cost.isKnown())
    return;
  EstimateReport &R = Into.Estimate.emplace();
  R.Microseconds = toFourDigits(Cost.microseconds());
  R.Limit = limitName(Cost.limit()).str();
  R.Resource = bottleneckName(Cost.limit()).str();
  for (StringRef Open : Cost.assumed())
    R.Assumed.push_back(Open.str());
  for (unsigned Index : Facts.execution().AssumedParameters)
    addAssumedValues(Index, Cost.launch().Arguments[Index], R);
  R.Unsure = Cost.isUnsure();
  R.Gpu = Cost.gpu().Name.str();
  R.GpuMeasured = Cost.gpu().Measured;
  for (size_t Index = 0; Index != BottleneckCount; ++Index)
    if (double Percent = std::round(100 * Cost.share(Bottleneck(Index)));
        Percent > 0)
      R.Shares[bottleneckName(Bottleneck(Index)).str()] = Percent / 100;
  for (auto [Inst, Entry] : llvm::enumerate(Into.Instructions)) {
    Entry.Executions = toFourDigits(Cost.executions(Inst));
    Entry.Microseconds = toFourDigits(Cost.microseconds(unsigned(Inst)));
  }
  for (auto [Index, Entry] : llvm::enumerate(Into.Loops)) {
    Entry.Microseconds = toFourDigits(Cost.microsecondsOfLoop(Index));
    Entry.Limit = *Entry.Microseconds > 0
                      ? bottleneckName(Cost.limitOfLoop(Index)).str()
                      : "";
  }
}

void driver::describeLaunch(const KernelFacts &Facts, KernelReport &Into) {
  const Launch &Given = Facts.launch();
  if (Given.Block)
    Into.Block.assign(Given.Block->begin(), Given.Block->end());
  Into.BlockFrom = launchSourceName(Given.BlockFrom);
  Into.DynamicShared = Given.DynamicShared;

  LaunchReport &R = Into.Launched.emplace();
  const Launch &Used = Facts.execution().Used;
  if (Used.Grid)
    R.Grid.assign(Used.Grid->begin(), Used.Grid->end());
  R.GridFrom = launchSourceName(Used.GridFrom);
  for (auto [Index, P] : llvm::enumerate(Facts.kernel().Parameters))
    R.Parameters.push_back(describeParameter(P, Index < Given.Arguments.size()
                                                    ? Given.Arguments[Index]
                                                    : KernelArgument()));
  for (const Buffer &B : Given.Buffers)
    R.Buffers.push_back({text("{0:x}", B.Address), int64_t(B.Bytes)});
  Into.Estimate.reset();
  describeEstimate(Facts, Into);
}

static KernelArgument argumentIn(const ParameterReport &P) {
  constexpr unsigned LargestParameter = 1 << 15;
  KernelArgument Given;
  Given.Bytes.resize(std::min(P.Size, LargestParameter));
  for (auto [Index, Byte] : llvm::enumerate(Given.Bytes))
    Byte.Given =
        !StringRef(P.Value).substr(2 * Index, 2).getAsInteger(16, Byte.Value);
  for (const FieldReport &F : P.Parts)
    if (const auto *Type = llvm::find(ScalarNames, F.Type);
        Type != ScalarNames.end() && F.Size && F.Size <= 8 &&
        uint64_t(F.Offset) + F.Size <= Given.Bytes.size())
      Given.Fields.push_back(
          {F.Name, F.Offset, F.Size, Scalar(Type - ScalarNames.begin())});
  return Given;
}

static std::optional<Dim3> extentsIn(ArrayRef<unsigned> Extents) {
  if (Extents.size() != Dim3().size())
    return std::nullopt;
  return Dim3{Extents[0], Extents[1], Extents[2]};
}

Launch driver::launchIn(const KernelReport &K) {
  Launch Shape{extentsIn(K.Block), K.blockSource(), K.DynamicShared};
  if (K.Estimate)
    Shape.Gpu = K.Estimate->Gpu;
  if (!K.Launched)
    return Shape;
  if (launchSourceNamed(K.Launched->GridFrom) != LaunchSource::Assumed)
    std::tie(Shape.Grid, Shape.GridFrom) = std::pair(
        extentsIn(K.Launched->Grid), launchSourceNamed(K.Launched->GridFrom));
  llvm::transform(K.Launched->Parameters, std::back_inserter(Shape.Arguments),
                  argumentIn);
  for (const BufferReport &B : K.Launched->Buffers)
    if (uint64_t Address = 0; !StringRef(B.Address).getAsInteger(0, Address))
      Shape.Buffers.push_back({Address, uint64_t(B.Bytes)});
  return Shape;
}

Launch driver::assumedLaunchIn(const KernelReport &K) {
  Launch Shape = launchIn(K);
  if (!Shape.Grid)
    std::tie(Shape.Grid, Shape.GridFrom) =
        std::pair(extentsIn(K.Launched->Grid), LaunchSource::Option);
  for (auto [Index, Argument] : llvm::enumerate(Shape.Arguments))
    for (const ArgumentField &F : fieldsOf(Argument)) {
      auto Found = K.Estimate->AssumedValues.find(
          F.Name.empty() ? std::to_string(Index) : F.Name);
      if (Found == K.Estimate->AssumedValues.end())
        continue;
      double Value = Found->second;
      llvm::support::ulittle64_t Bits(
          F.Type != Scalar::Real ? uint64_t(std::clamp(Value, 0.0, 0x1p63))
          : F.Size == 4          ? llvm::bit_cast<uint32_t>(float(Value))
                                 : llvm::bit_cast<uint64_t>(Value));
      Argument.give(F.Offset, {reinterpret_cast<const char *>(&Bits), F.Size});
    }
  return Shape;
}
