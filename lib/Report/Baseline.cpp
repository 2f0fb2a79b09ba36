// Each kernel has a few lines for a reviewer, and one packed line for
// gestell-diff: a report's own JSON, less all that no diff reads, compressed.
// Kernels are packed apart, so that a change touches only their own lines.

#include "gestell/Report/Baseline.h"
#include "Compression.h"
#include "Validate.h"
#include "ValueReader.h"
#include "gestell/Config.h"
#include "gestell/Report/JsonWriter.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/xxhash.h"

namespace gestell {
namespace {

/// What a reviewer reads of one kernel.
struct KernelOutline {
  std::string Name, Demangled, Arch, Input, CodeSha256;
  std::optional<unsigned> Registers, SpillBytes, StackBytes, SharedBytes;
  std::optional<unsigned> OccupancyPercent;
  std::optional<double> Microseconds;
  unsigned Instructions = 0;
  /// One line for each.
  struct Warning {
    Kind What = Kind::Spill;
    std::string Place, Cause, Message;

    template <typename Fields> void fields(Fields &F) {
      F("kind", What);
      F("at", Place);
      F("from", Cause);
      F("message", Message);
    }
  };
  std::vector<Warning> Warnings;
  std::string Packed;

  template <typename Fields> void figures(Fields &F) {
    F("demangled", Demangled);
    F("name", Name);
    F("arch", Arch);
    F("input", Input);
    F("code_sha256", CodeSha256);
    F("instructions", Instructions);
    F("registers", Registers);
    F("spill_bytes", SpillBytes);
    F("stack_bytes", StackBytes);
    F("shared_bytes", SharedBytes);
    F("occupancy_percent", OccupancyPercent);
    F("estimated_us", Microseconds);
  }
  template <typename Fields> void fields(Fields &F) {
    figures(F);
    F("warnings", Warnings);
    F("packed", Packed);
  }
};

struct PackedKernel {
  /// Of the outline, so that an edit of that does not pass in silence.
  std::string Seal;
  /// The instructions lie this far apart; 0 if each has its offset.
  uint32_t Spacing = 0;
  KernelReport Rest;

  template <typename Fields> void fields(Fields &F) {
    F("seal", Seal);
    F("spacing", Spacing);
    F("kernel", Rest);
  }
};

struct PackedSource {
  std::string Path, Packed;

  template <typename Fields> void fields(Fields &F) {
    F("path", Path);
    F("packed", Packed);
  }
};

struct Baseline {
  unsigned Version = 0;
  std::map<std::string, std::string> Toolchain;
  std::vector<KernelOutline> Kernels;
  std::vector<PackedSource> Sources, Inputs;

  template <typename Fields> void fields(Fields &F) {
    F("baseline", Version);
    F("toolchain", Toolchain);
    F("kernels", Kernels);
    F("inputs", Inputs);
    F("sources", Sources);
  }
};

} // namespace

template <typename T> static std::string briefJson(const T &Value) {
  std::string Json;
  llvm::raw_string_ostream OS(Json);
  JsonWriter Writer(OS);
  Writer.beBrief();
  Writer.write(Value);
  return Json;
}

static std::string digestOf(StringRef Text) {
  return llvm::utohexstr(llvm::xxh3_64bits(Text), /*LowerCase=*/true);
}

/// "LENGTH:BASE64".
template <typename T> static std::string pack(const T &Value) {
  std::string Json = briefJson(Value);
  return text("{0}:{1}", Json.size(),
              llvm::encodeBase64(compress(Json, Effort::Small)));
}

template <typename T> static bool unpack(StringRef Packed, T &Into) {
  // No text of a report is compressed further than this.
  constexpr size_t GreatestRatio = 1 << 14;
  size_t Bytes = 0;
  std::vector<char> Stored;
  if (Packed.consumeInteger(10, Bytes) || !Packed.consume_front(":") ||
      Bytes / GreatestRatio > Packed.size() ||
      errorToBool(llvm::decodeBase64(Packed, Stored)))
    return false;
  std::optional<std::string> Json = llvm::expectedToOptional(
      decompress({Stored.data(), Stored.size()}, Bytes));
  if (!Json)
    return false;
  JsonScanner In(*Json);
  ValueReader(In).read(Into);
  In.expectEnd();
  return !In.failed();
}

std::string digestOfPtx(const KernelReport &K) {
  std::string Code;
  for (const StageLine &Line : K.Ptx)
    if (StringRef Text = StringRef(Line.Text).split("//").first.trim();
        !Text.empty() && !Text.starts_with(".loc\t") &&
        !Text.starts_with(".loc "))
      (Code += Text) += '\n';
  return K.Ptx.empty() ? K.PtxDigest : digestOf(Code);
}

/// A diff adds times up by line, and reads executions only under a finding.
static std::vector<InstructionReport>
neededInstructions(const KernelReport &K) {
  llvm::DenseSet<uint64_t> Flagged;
  for (const Finding &F : llvm::concat<const Finding>(K.Findings, K.Silenced))
    Flagged.insert_range(F.Offsets);
  std::vector<InstructionReport> Kept;
  std::map<std::pair<StringRef, unsigned>, size_t> FirstOfLine;
  for (const InstructionReport &I : K.Instructions) {
    InstructionReport &Own = Kept.emplace_back();
    std::tie(Own.Offset, Own.Opcode, Own.Job, Own.Literals, Own.Source) =
        std::tie(I.Offset, I.Opcode, I.Job, I.Literals, I.Source);
    std::tie(Own.Synthetic, Own.Access, Own.Loop, Own.Cold) =
        std::tie(I.Synthetic, I.Access, I.Loop, I.Cold);
    if (Own.Access)
      Own.Access->Lanes.clear();
    if (!llvm::is_contained({Role::Memory, Role::Maths, Role::Exchange}, I.Job))
      Own.Source.Column = 0;
    if (Flagged.contains(I.Offset))
      Own.Executions = I.Executions;
    if (!I.Source || I.Microseconds.value_or(0) == 0)
      continue;
    std::optional<double> &Sum =
        Kept[FirstOfLine
                 .try_emplace({I.Source.File, I.Source.Line}, Kept.size() - 1)
                 .first->second]
            .Microseconds;
    Sum = Sum.value_or(0) + *I.Microseconds;
  }
  return Kept;
}

static KernelReport neededOf(const KernelReport &K) {
  KernelReport Kept;
  auto Copy = [&](auto... Members) { ((Kept.*Members = K.*Members), ...); };
  using R = KernelReport;
  Copy(&R::IsDeviceFunction, &R::Stages, &R::Source, &R::Block, &R::BlockFrom,
       &R::DynamicShared, &R::Occupancy, &R::Loops, &R::NotAnalysed,
       &R::Findings, &R::Silenced, &R::Launched, &R::Estimate, &R::Timed,
       &R::Digests);
  Kept.Instructions = neededInstructions(K);
  Kept.PtxDigest = digestOfPtx(K);
  if (Kept.Occupancy)
    Kept.Occupancy->Steps.clear();
  for (LoopReport &L : Kept.Loops)
    L.Schedule.reset();
  for (Finding &F : llvm::concat<Finding>(Kept.Findings, Kept.Silenced)) {
    F.Experiments.clear();
    F.Cause.IRBefore = F.Cause.IRAfter = "";
  }
  for (const HistoryStep &Step : K.Steps)
    if (Step.Phase == "mlir" &&
        llvm::none_of(Kept.Steps, [&](const HistoryStep &Known) {
          return Known.Pass == Step.Pass;
        }))
      Kept.Steps.push_back({Step.Pass, Step.Phase, Step.Verb});
  return Kept;
}

static KernelOutline outlineOf(const KernelReport &K) {
  WholeKernel Hold(K);
  KernelOutline Lines{K.Name,       K.Demangled,  K.Arch,
                      K.Input,      K.CodeSha256, K.Registers,
                      K.SpillBytes, K.StackBytes, K.SharedBytes};
  if (K.Occupancy)
    Lines.OccupancyPercent = K.Occupancy->percent();
  if (K.Estimate)
    Lines.Microseconds = K.Estimate->Microseconds;
  Lines.Instructions = llvm::count_if(
      K.Instructions, [](const auto &I) { return I.Synthetic != "padding"; });
  for (const Finding &F : K.Findings)
    if (F.isWarning())
      Lines.Warnings.push_back(
          {F.What,
           F.Source ? text("{0}:{1}", F.Source.File, F.Source.Line) : "",
           F.Cause.Pass.empty() ? spelling(F.Cause.Where).str() : F.Cause.Pass,
           F.Message});

  PackedKernel Hidden{digestOf(briefJson(Lines)), 0, neededOf(K)};
  std::vector<InstructionReport> &Code = Hidden.Rest.Instructions;
  // Offsets would take a third of the room.
  if (Code.size() > 1 && llvm::all_of(llvm::enumerate(Code), [&](auto Each) {
        return Each.value().Offset == Each.index() * Code[1].Offset;
      }))
    Hidden.Spacing = Code[1].Offset;
  for (InstructionReport &I : Code)
    I.Offset = Hidden.Spacing ? 0 : I.Offset;
  Lines.Packed = pack(Hidden);
  return Lines;
}

void writeBaseline(const Report &R, raw_ostream &OS) {
  JsonWriter Json(OS);
  auto WriteKernel = [&](const KernelReport *K) {
    KernelOutline Lines = outlineOf(*K);
    Json.object([&] {
      Lines.figures(Json);
      Json.key("warnings");
      Json.array(Lines.Warnings, [&](KernelOutline::Warning Each) {
        Json.object([&] { Each.fields(Json); }, /*OneLine=*/true);
      });
      Json("packed", Lines.Packed);
    });
  };
  auto WriteFile = [&](const auto &File) {
    Json.write(PackedSource{File.Path, pack(File)});
  };
  // The order of a build's report follows its warnings, and would churn.
  auto Kernels = llvm::to_vector(llvm::make_pointer_range(R.Kernels));
  llvm::stable_sort(Kernels, [](const KernelReport *A, const KernelReport *B) {
    return std::tie(A->Input, A->Arch, A->Demangled) <
           std::tie(B->Input, B->Arch, B->Demangled);
  });
  Json.object([&] {
    Json("schema", ReportSchema);
    Json("baseline", BaselineVersion);
    Json("toolchain", R.Toolchain);
    Json.key("kernels");
    Json.array(Kernels, WriteKernel);
    Json.key("inputs");
    Json.array(R.Inputs, WriteFile);
    Json.key("sources");
    Json.array(R.Sources, WriteFile);
  });
  OS << '\n';
}

static Error damaged(const Twine &Why) {
  return failure("the baseline is damaged: {0}; save it again with "
                 "gestell-lower --format=baseline",
                 Why.str());
}

static Expected<KernelReport> restore(KernelOutline Lines) {
  PackedKernel Hidden;
  if (!unpack(std::exchange(Lines.Packed, {}), Hidden))
    return damaged("the packed part of " + Lines.Demangled + " is unreadable");
  if (Hidden.Seal != digestOf(briefJson(Lines)))
    return damaged("the lines of " + Lines.Demangled +
                   " were edited, which changes nothing (.gestell.yaml "
                   "silences warnings)");
  KernelReport K = std::move(Hidden.Rest);
  std::tie(K.Name, K.Demangled, K.Arch, K.Input, K.CodeSha256) = std::tie(
      Lines.Name, Lines.Demangled, Lines.Arch, Lines.Input, Lines.CodeSha256);
  std::tie(K.Registers, K.SpillBytes, K.StackBytes, K.SharedBytes) = std::tie(
      Lines.Registers, Lines.SpillBytes, Lines.StackBytes, Lines.SharedBytes);
  for (auto [Index, I] : llvm::enumerate(K.Instructions)) {
    I.Offset += Index * Hidden.Spacing;
    I.Text = StringRef(I.Opcode + " " + I.Literals).rtrim();
  }
  if (StringRef Fault = findFault(K); !Fault.empty())
    return damaged(Lines.Demangled + " " + Fault);
  return K;
}

Expected<Report> readBaseline(StringRef Json,
                              function_ref<Error(KernelReport &)> Each) {
  Baseline Read;
  JsonScanner In(Json);
  ValueReader(In).read(Read);
  In.expectEnd();
  if (Read.Version > BaselineVersion)
    return failure("the baseline has version {0}, and Gestell {1} reads up to "
                   "version {2}; open it with a newer Gestell",
                   Read.Version, GESTELL_VERSION, BaselineVersion);
  if (In.failed())
    return damaged(In.fault());

  Report R;
  R.Toolchain = std::move(Read.Toolchain);
  R.Remarks = {"A baseline keeps only what a diff needs: no registers of "
               "instructions, no IR, no PTX and no replays."};
  for (const PackedSource &File : Read.Inputs)
    if (!unpack(File.Packed, R.Inputs.emplace_back()))
      return damaged("the input " + File.Path + " is unreadable");
  for (const PackedSource &File : Read.Sources)
    if (!unpack(File.Packed, R.Sources.emplace_back()))
      return damaged("the source " + File.Path + " is unreadable");
  for (KernelOutline &Lines : Read.Kernels) {
    if (Error E = restore(std::move(Lines)).moveInto(R.Kernels.emplace_back()))
      return E;
    if (Error E = Each(R.Kernels.back()))
      return E;
  }
  return R;
}

} // namespace gestell
