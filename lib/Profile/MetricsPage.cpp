// Reads the metrics of whole launches. The raw page has a row for each launch;
// the details page has a row for each metric, under its label.

#include "Metrics.h"
#include "Table.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include <cmath>

namespace gestell::profile {

/// The factor from one unit, such as "Kbyte" or "us", to its base unit.
static double scaleOfSimple(StringRef Unit) {
  if (Unit.size() > 1 && (Unit.drop_front().starts_with("byte") ||
                          Unit.drop_front().equals_insensitive("hz")))
    return llvm::StringSwitch<double>(Unit.take_front())
        .Case("K", 1e3)
        .Case("M", 1e6)
        .Case("G", 1e9)
        .Case("T", 1e12)
        .Default(1);
  return llvm::StringSwitch<double>(Unit)
      .Cases({"ns", "nsecond"}, 1e-9)
      .Cases({"us", "usecond"}, 1e-6)
      .Cases({"ms", "msecond"}, 1e-3)
      .Default(1);
}

static double scaleOf(StringRef Unit) {
  auto [Above, Below] = Unit.split('/');
  return scaleOfSimple(Above) / scaleOfSimple(Below);
}

/// The metric behind a label of the details page.
static StringRef metricOfLabel(StringRef Label) {
  return llvm::StringSwitch<StringRef>(Label)
      .Case("Duration", metric::Duration)
      .Case("Registers Per Thread", metric::Registers)
      .Case("Dynamic Shared Memory Per Block", metric::DynamicShared)
      .Case("Achieved Occupancy", metric::Occupancy)
      .Case("DRAM Throughput", metric::Dram)
      .Case("L2 Cache Throughput", metric::L2)
      .Case("L1/TEX Cache Throughput", metric::L1WhileActive)
      .Case("Issue Slots Busy", metric::Issue)
      .Case("Compute (SM) Throughput", metric::Compute)
      .Default(Label);
}

/// Reads "(32, 8, 1)".
static std::optional<LaunchShape> parseBlock(StringRef Text) {
  SmallVector<StringRef, 3> Sizes;
  Text.trim("() ").split(Sizes, ',');
  LaunchShape Shape;
  if (Sizes.size() != Shape.Block.size())
    return std::nullopt;
  constexpr unsigned MaxThreads = 1024;
  unsigned Threads = 1;
  for (auto [Size, Digits] : llvm::zip(Shape.Block, Sizes)) {
    if (Digits.trim().getAsInteger(10, Size) || !Size ||
        Size > MaxThreads / Threads)
      return std::nullopt;
    Threads *= Size;
  }
  return Shape;
}

static ProfiledLaunch startLaunch(const Row &Header, const Row &R) {
  auto Cell = [&](StringRef Name) { return field(R, columnOf(Header, Name)); };
  ProfiledLaunch Launch;
  Launch.Kernel = Cell("Kernel Name").str();
  Launch.Device = Cell("device__attribute_display_name").str();
  Launch.Shape = parseBlock(Cell("Block Size"));
  std::string Capability;
  llvm::copy_if(Cell("CC"), std::back_inserter(Capability), llvm::isDigit);
  if (!Capability.empty())
    Launch.Arch = "sm_" + Capability;
  return Launch;
}

Expected<std::vector<ProfiledLaunch>> readMetricsPage(ArrayRef<Row> Rows) {
  const Row &Header = Rows.front();
  unsigned Kernel = columnOf(Header, "Kernel Name");
  if (Kernel == NoIndex)
    return failure("it has no 'Kernel Name' column; export it with `ncu "
                   "--import FILE.ncu-rep --csv --page raw`");
  unsigned Label = columnOf(Header, "Metric Name");
  unsigned Unit = columnOf(Header, "Metric Unit");
  unsigned Value = columnOf(Header, "Metric Value");
  bool DecimalComma = usesDecimalComma(Rows);

  std::vector<ProfiledLaunch> Launches;
  auto Add = [&](StringRef Name, StringRef Number, StringRef Units) {
    if (std::optional<double> Parsed = parseNumber(Number, DecimalComma))
      Launches.back().Metrics.emplace(Name, *Parsed * scaleOf(Units));
  };
  Row Units;
  StringRef LastId;
  for (const Row &R : Rows.drop_front()) {
    StringRef Id = field(R, 0);
    if (Id.empty())
      Units = R;
    if (Id.empty() || !llvm::all_of(Id, llvm::isDigit) || R.size() <= Kernel)
      continue;
    if (Label != NoIndex) {
      if (Id != std::exchange(LastId, Id))
        Launches.push_back(startLaunch(Header, R));
      Add(metricOfLabel(field(R, Label)), field(R, Value), field(R, Unit));
      continue;
    }
    if (R.size() < Header.size())
      return failure("launch {0} has {1} of {2} fields; the file may be cut "
                     "short, so export it again",
                     Id, R.size(), Header.size());
    Launches.push_back(startLaunch(Header, R));
    for (auto [Column, Name] : llvm::enumerate(Header))
      Add(Name, R[Column], field(Units, Column));
  }

  constexpr double MaxShared = 1 << 20;
  for (ProfiledLaunch &Launch : Launches)
    if (std::optional<double> Bytes = Launch.metric(metric::DynamicShared);
        Bytes && *Bytes <= MaxShared && Launch.Shape)
      Launch.Shape->DynamicShared = std::lround(*Bytes);
  return Launches;
}

} // namespace gestell::profile
