// Reads launch files. A key that is not known is left alone.

#include "gestell/Driver/LaunchFile.h"
#include "Shapes.h"
#include "gestell/Cost/Gpu.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace gestell;
namespace json = llvm::json;

/// Gives the reason to \p At unless \p Holds.
static bool require(bool Holds, json::Path At, llvm::StringLiteral Otherwise) {
  if (!Holds)
    At.report(Otherwise);
  return Holds;
}

static bool decodeHex(StringRef Hex, std::string &Bytes, json::Path At) {
  return require(Hex.size() % 2 == 0 && llvm::tryGetFromHex(Hex, Bytes), At,
                 "expected two hexadecimal digits for each byte");
}

static bool readExtents(json::ObjectMapper &Fields, llvm::StringLiteral Key,
                        std::optional<Dim3> &Into, json::Path At) {
  std::optional<std::vector<uint64_t>> Extents;
  if (!Fields.map(Key, Extents))
    return false;
  if (!Extents)
    return true;
  Into = Dim3{1, 1, 1};
  for (auto [Extent, Given] : llvm::zip(*Into, *Extents))
    Extent = std::min<uint64_t>(Given, NoIndex);
  bool Fits = !Extents->empty() && Extents->size() <= Into->size();
  if (Key == "grid")
    return require(
        Fits && driver::isLaunchableGrid(*Into), At.field(Key),
        "expected the one to three extents of a grid that a GPU can launch");
  return require(
      Fits && driver::isLaunchable(*Into), At.field(Key),
      "expected the one to three extents of a block of 1 to 1024 threads");
}

namespace {

struct RecordedReason {
  std::string Code, Text;
};

bool fromJSON(const json::Value &Value, RecordedReason &Into, json::Path At) {
  json::ObjectMapper Fields(Value, At);
  return Fields && Fields.map("code", Into.Code) &&
         Fields.map("reason", Into.Text);
}

struct RecordedAgreement {
  bool Identical = true;
  std::optional<double> MaxError;
};

bool fromJSON(const json::Value &Value, RecordedAgreement &Into,
              json::Path At) {
  json::ObjectMapper Fields(Value, At);
  return Fields && Fields.map("identical", Into.Identical) &&
         Fields.map("max_error", Into.MaxError);
}

} // namespace

namespace gestell {

// The mappers of llvm::json find these by their argument's namespace.

static bool fromJSON(const json::Value &Value, Buffer &Into, json::Path At) {
  json::ObjectMapper Fields(Value, At);
  std::string Address, Contents;
  std::optional<std::string> Hex;
  if (!Fields || !Fields.map("address", Address) ||
      !Fields.map("bytes", Into.Bytes) || !Fields.map("contents", Hex) ||
      !require(!StringRef(Address).getAsInteger(0, Into.Address),
               At.field("address"),
               "expected an address such as \"0x7f0000\"") ||
      !decodeHex(Hex.value_or(""), Contents, At.field("contents")))
    return false;
  if (!Contents.empty())
    Into.Contents = std::make_shared<const std::string>(std::move(Contents));
  return true;
}

static bool fromJSON(const json::Value &Value, KernelArgument &Into,
                     json::Path At) {
  std::string Hex, Bytes;
  if (!json::fromJSON(Value, Hex, At) || !decodeHex(Hex, Bytes, At))
    return false;
  Into.give(0, Bytes);
  return true;
}

static bool fromJSON(const json::Value &Value, TimedVariant &Into,
                     json::Path At) {
  constexpr size_t LeastDigits = 16;
  json::ObjectMapper Fields(Value, At);
  RecordedReason Failure;
  if (!Fields || !Fields.map("code_sha256", Into.CodeSha256) ||
      !Fields.map("max_error", Into.MaxError) ||
      !Fields.mapOptional("failure", Failure))
    return false;
  Into.FailureCode = Failure.Code;
  Into.Failure = Failure.Text;
  Into.CodeSha256 = StringRef(Into.CodeSha256).lower();
  return require(Into.CodeSha256.size() >= LeastDigits &&
                     llvm::all_of(Into.CodeSha256, llvm::isHexDigit),
                 At.field("code_sha256"),
                 "expected at least 16 hexadecimal digits") &&
         Fields.map("us", Into.Microseconds) &&
         Fields.map("same_result", Into.SameResult) &&
         require(Into.Microseconds.value_or(1) > 0, At.field("us"),
                 "expected a time above 0");
}

static bool fromJSON(const json::Value &Value, RecordedReplay &Into,
                     json::Path At) {
  json::ObjectMapper Fields(Value, At);
  RecordedAgreement Repeat, Program;
  if (!Fields || !Fields.map("program_us", Into.ProgramMicroseconds) ||
      !Fields.mapOptional("repeat", Repeat) ||
      !Fields.mapOptional("program", Program))
    return false;
  Into.Repeats = Repeat.Identical;
  Into.SameAsProgram = Program.Identical;
  Into.ProgramError = Program.MaxError;
  return true;
}

static bool fromJSON(const json::Value &Value, RecordedLaunch &Into,
                     json::Path At) {
  json::ObjectMapper Fields(Value, At);
  Launch &Shape = Into.Shape;
  uint64_t Shared = 0;
  RecordedReason Skipped;
  if (!Fields || !Fields.map("kernel", Into.Kernel) ||
      !readExtents(Fields, "grid", Shape.Grid, At) ||
      !readExtents(Fields, "block", Shape.Block, At) ||
      !Fields.mapOptional("dynamic_shared", Shared) ||
      !Fields.mapOptional("params", Shape.Arguments) ||
      !Fields.mapOptional("buffers", Shape.Buffers) ||
      !Fields.map("count", Into.Count) ||
      !Fields.map("us", Into.Microseconds) ||
      !Fields.mapOptional("variants", Into.Variants) ||
      !Fields.map("replay", Into.Replay) ||
      !Fields.mapOptional("skipped", Skipped))
    return false;
  Into.Skipped = Skipped.Text;
  Shape.DynamicShared = Shared;
  Shape.BlockFrom = Shape.GridFrom = LaunchSource::File;
  return require(Shape.DynamicShared == Shared, At.field("dynamic_shared"),
                 "expected a size that a block can have") &&
         require(Into.Microseconds.value_or(1) > 0, At.field("us"),
                 "expected a time above 0");
}

} // namespace gestell

const TimedVariant *RecordedLaunch::variant(StringRef CodeSha256) const {
  for (const TimedVariant &V : Variants)
    if (CodeSha256.starts_with(V.CodeSha256))
      return &V;
  return nullptr;
}

const RecordedLaunch *LaunchFile::find(StringRef Kernel) const {
  auto Weight = [](const RecordedLaunch &L) {
    double Count = double(L.Count.value_or(1));
    return std::tuple(!L.Variants.empty(), L.totalMicroseconds(),
                      Count * double(L.Shape.blocks()) * L.Shape.threads());
  };
  const RecordedLaunch *Heaviest = nullptr;
  for (const RecordedLaunch &L : Launches)
    if (L.Kernel == Kernel && (!Heaviest || Weight(L) > Weight(*Heaviest)))
      Heaviest = &L;
  return Heaviest;
}

Error gestell::parseLaunchFile(StringRef Json, StringRef File,
                               LaunchFile &Into) {
  auto Refuse = [&](Error Why) {
    return failure("{0} is not a launch file: {1}; give --launch what "
                   "gestell-run -o wrote",
                   File, toString(std::move(Why)));
  };
  Json.consume_front("\xef\xbb\xbf");
  Expected<json::Value> Whole = json::parse(Json);
  if (!Whole)
    return Refuse(Whole.takeError());
  json::Path::Root Root("file");
  json::ObjectMapper Fields(*Whole, Root);
  uint64_t Schema = 0;
  if (!Fields || !Fields.map("schema", Schema))
    return Refuse(Root.getError());
  if (Schema > LaunchFileSchema)
    return failure("{0} has schema {1}, and this Gestell reads up to {2}; use "
                   "a newer Gestell",
                   File, Schema, LaunchFileSchema);
  std::vector<RecordedLaunch> Launches;
  if (!Fields.map("launches", Launches))
    return Refuse(Root.getError());
  const json::Object *Device = Whole->getAsObject()->getObject("device");
  for (RecordedLaunch &L : Launches) {
    L.File = File.str();
    L.ProgramTotal = Whole->getAsObject()->getNumber("total_us").value_or(0);
    if (Device) {
      L.DeviceName = Device->getString("name").value_or("").str();
      L.DeviceArch = Device->getString("arch").value_or("").str();
    }
    if (const Gpu *Named = findGpu(L.DeviceName))
      L.Shape.Gpu = Named->Name.str();
    Into.Launches.push_back(std::move(L));
  }
  return Error::success();
}

Expected<LaunchFile> gestell::readLaunchFiles(ArrayRef<std::string> Files) {
  LaunchFile All;
  for (const std::string &File : Files) {
    auto Content = llvm::MemoryBuffer::getFile(File);
    if (!Content)
      return failure("cannot read the launch file {0}: {1}; gestell-run -o "
                     "FILE writes one",
                     File, Content.getError().message());
    if (Error E = parseLaunchFile((*Content)->getBuffer(), File, All))
      return E;
  }
  return All;
}
