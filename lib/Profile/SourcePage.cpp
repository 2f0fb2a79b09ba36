// Reads the source page of one launch: a row of counts for each instruction.
// Its columns depend on the sections collected and on the kernel's accesses.

#include "Table.h"

namespace gestell::profile {
namespace {

class SourceReader {
public:
  explicit SourceReader(const Row &Header) : Header(Header) {
    for (auto [Column, Name] : llvm::enumerate(Header))
      Columns.emplace(Name, Column);
  }

  bool has(StringRef Name) const { return Columns.count(Name); }
  Expected<ProfiledInstruction> read(const Row &R);

private:
  StringRef cell(const Row &R, StringRef Name) const {
    auto Found = Columns.find(Name);
    return Found == Columns.end() ? "" : field(R, Found->second);
  }
  uint64_t count(const Row &R, StringRef Name);
  void readStalls(const Row &R, MeasuredInstruction &Counts);
  void readAccesses(const Row &R, ProfiledInstruction &I);

  const Row &Header;
  std::map<StringRef, unsigned> Columns;
  /// The first column that held something other than a count.
  StringRef Unreadable;
};

} // namespace

uint64_t SourceReader::count(const Row &R, StringRef Name) {
  std::optional<uint64_t> Count = parseCount(cell(R, Name));
  if (!Count && Unreadable.empty())
    Unreadable = Name;
  return Count.value_or(0);
}

void SourceReader::readStalls(const Row &R, MeasuredInstruction &Counts) {
  Counts.Samples = std::max(count(R, "# Samples"),
                            count(R, "Warp Stall Sampling (All Samples)"));
  for (StringRef Name : Header) {
    StringRef Reason = Name;
    if (Reason.consume_front("stall_") && !Reason.contains('('))
      if (uint64_t Samples = count(R, Name))
        Counts.Stalls[Reason.str()] = Samples;
  }
}

void SourceReader::readAccesses(const Row &R, ProfiledInstruction &I) {
  MeasuredInstruction &Counts = I.Counts;
  uint64_t Sectors = count(R, "L2 Theoretical Sectors Global");
  uint64_t Wavefronts = count(R, "L1 Wavefronts Shared");
  Counts.ExcessSectors = count(R, "L2 Theoretical Sectors Global Excessive");
  Counts.ExcessWavefronts = count(R, "L1 Wavefronts Shared Excessive");

  // L1 looks up one tag, for up to four sectors, at a time.
  I.L1Cycles = Wavefronts + count(R, "L2 Theoretical Sectors Local") / 4 +
               std::max(count(R, "L1 Tag Requests Global"), Sectors / 4);

  uint64_t Actual = Sectors ? Sectors : Wavefronts;
  uint64_t Excess = Sectors ? Counts.ExcessSectors : Counts.ExcessWavefronts;
  if (Actual && Counts.Executions) {
    auto Executions = static_cast<double>(Counts.Executions);
    Counts.Actual = static_cast<double>(Actual) / Executions;
    Counts.Ideal =
        static_cast<double>(Actual - std::min(Actual, Excess)) / Executions;
  }
}

Expected<ProfiledInstruction> SourceReader::read(const Row &R) {
  ProfiledInstruction I;
  StringRef Address = cell(R, "Address");
  if (R.size() < Header.size() && !Header[R.size()].empty())
    return failure("the row for {0} has {1} of {2} fields; the file may be cut "
                   "short, so export it again",
                   Address, R.size(), Header.size());
  StringRef Digits = Address;
  Digits.consume_front("0x");
  if (Digits.getAsInteger(16, I.Address))
    return failure("'{0}' is not an address", Address);

  I.Text = cell(R, "Source").trim().str();
  I.Counts.Executions = count(R, "Instructions Executed");
  if (uint64_t Threads = count(R, "Thread Instructions Executed");
      Threads && I.Counts.Executions)
    I.Counts.Lanes =
        static_cast<double>(Threads) / static_cast<double>(I.Counts.Executions);
  readStalls(R, I.Counts);
  readAccesses(R, I);
  if (!Unreadable.empty())
    return failure("'{0}' at {1} is '{2}', which is not a count", Unreadable,
                   Address, cell(R, Unreadable));
  return I;
}

Expected<ProfiledCode> readSourcePage(ArrayRef<Row> Rows) {
  if (field(Rows[0], 0) != "Kernel Name" || Rows.size() < 3 ||
      field(Rows[1], 0) != "Address" || columnOf(Rows[1], "Source") == NoIndex)
    return failure("its source page does not list a named kernel's SASS; "
                   "export it with `--page source --print-source sass`");
  ProfiledCode Code;
  Code.Kernel = field(Rows[0], 1).str();
  SourceReader Reader(Rows[1]);
  Code.HasExecutions = Reader.has("Instructions Executed");
  Code.HasSamples = Reader.has("# Samples") ||
                    Reader.has("Warp Stall Sampling (All Samples)");
  Code.HasAccesses = Reader.has("L2 Theoretical Sectors Global Excessive") ||
                     Reader.has("L1 Wavefronts Shared Excessive");
  for (const Row &R : Rows.drop_front(2)) {
    // A row of units, or a line of the program's own output.
    if (field(R, 0).empty() ||
        (R.size() == 1 && !field(R, 0).starts_with("0x")))
      continue;
    Expected<ProfiledInstruction> I = Reader.read(R);
    if (!I)
      return failure("in kernel '{0}', {1}", Code.Kernel,
                     llvm::toString(I.takeError()));
    Code.Instructions.push_back(std::move(*I));
  }
  if (Code.Instructions.empty())
    return failure("kernel '{0}' has no instructions", Code.Kernel);
  return Code;
}

} // namespace gestell::profile
