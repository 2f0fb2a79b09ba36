// Seeded properties of reports, views and diffs. It prints each property that
// holds, and the first seed of each that does not.

#include "RandomReport.h"
#include "gestell/Views/Views.h"
#include "llvm/Support/JSON.h"
#include <random>

using namespace gestell;

namespace {

std::string shown(const Report &R, ReportFormat Format) {
  ViewOptions Options;
  Options.Notes = Options.Summary = Options.AllExperiments = true;
  Options.Width = R.Kernels.size() % 2 ? 30 : 0;
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  printReport(R, Format, Options, OS);
  return Text;
}

std::string shown(const ReportDiff &D, DiffFormat Format) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  printDiff(D, Format, {}, OS);
  return Text;
}

bool isJson(StringRef Text) {
  return !errorToBool(llvm::json::parse(Text).takeError());
}

bool isInert(StringRef Text) {
  return llvm::json::isUTF8(Text) && !Text.contains("\u202e") &&
         llvm::none_of(Text.bytes(), [](unsigned char C) {
           return (C < ' ' && C != '\n') || C == 0x7f;
         });
}

/// The same kernels, with other contents.
Report variantOf(const Report &R, unsigned Seed) {
  Report Other = randomReport(~Seed);
  for (auto [To, From] : llvm::zip(Other.Kernels, R.Kernels))
    std::tie(To.Name, To.Demangled) = std::tie(From.Name, From.Demangled);
  return Other;
}

bool readsBackEqual(unsigned Seed) {
  Report R = randomReport(Seed), Again;
  std::string Json = shown(R, ReportFormat::Json);
  return isJson(Json) && !errorToBool(readReport(Json).moveInto(Again)) &&
         listValues(R) == listValues(Again);
}

bool refusesEveryCut(unsigned Seed) {
  std::string Json = shown(randomReport(Seed), ReportFormat::Json);
  size_t Kept = std::mt19937(Seed)() % (Json.size() - 1);
  return errorToBool(readReport(StringRef(Json).take_front(Kept)).takeError());
}

bool textStaysText(unsigned Seed) {
  Report R = randomReport(Seed), Other = variantOf(R, Seed);
  ReportDiff D = diffReports(R, Other);
  return isInert(shown(R, ReportFormat::Text)) &&
         isInert(shown(R, ReportFormat::Listing)) &&
         isInert(shown(R, ReportFormat::Facts)) &&
         isJson(shown(R, ReportFormat::Sarif)) &&
         isInert(shown(D, DiffFormat::Text)) &&
         isInert(shown(D, DiffFormat::Markdown)) &&
         isJson(shown(D, DiffFormat::Json));
}

bool equalsItself(unsigned Seed) {
  Report R = randomReport(Seed), Rebuilt = R;
  for (KernelReport &K : Rebuilt.Kernels)
    K.CodeSha256 += "0";
  return llvm::all_of(diffReports(R, Rebuilt).Kernels, [](const KernelDiff &K) {
    return K.Old && K.New && K.Regressions.empty() && K.Improvements.empty();
  });
}

KernelReport randomCode(std::mt19937 &Random, unsigned Opcodes) {
  KernelReport K;
  K.Instructions.resize(Random() % 200);
  for (InstructionReport &I : K.Instructions)
    I.Opcode = std::string(1, static_cast<char>('A' + Random() % Opcodes));
  return K;
}

/// By the textbook's table.
unsigned longestMatch(const KernelReport &Old, const KernelReport &New) {
  std::vector<unsigned> Row(New.Instructions.size() + 1);
  for (const InstructionReport &A : Old.Instructions) {
    std::vector<unsigned> Above = Row;
    for (auto [At, B] : llvm::enumerate(New.Instructions))
      Row[At + 1] = A.Opcode == B.Opcode ? Above[At] + 1
                                         : std::max(Row[At], Above[At + 1]);
  }
  return Row.back();
}

bool alignsBest(unsigned Seed) {
  std::mt19937 Random(Seed);
  KernelReport Old = randomCode(Random, 1 + Seed % 20);
  KernelReport New = randomCode(Random, 1 + Seed % 23);
  unsigned NextOld = 0, NextNew = 0, Matched = 0;
  int Moves = 0;
  for (const AlignedRow &Row : alignInstructions(Old, New)) {
    if ((Row.Old != NoIndex && Row.Old != NextOld++) ||
        (Row.New != NoIndex && Row.New != NextNew++))
      return false;
    if (Row.Old == NoIndex || Row.New == NoIndex)
      Moves += !Row.Moved ? 0 : Row.Old == NoIndex ? 1 : -1;
    else
      Matched +=
          Old.Instructions[Row.Old].Opcode == New.Instructions[Row.New].Opcode;
  }
  return NextOld == Old.Instructions.size() &&
         NextNew == New.Instructions.size() && Moves == 0 &&
         Matched == longestMatch(Old, New);
}

} // namespace

int main() {
  constexpr unsigned Seeds = 200;
  const std::pair<StringRef, bool (*)(unsigned)> Properties[] = {
      {"a saved report reads back equal", readsBackEqual},
      {"a report that is cut short is refused", refusesEveryCut},
      {"text stays text in every view", textStaysText},
      {"the same code again is neither better nor worse", equalsItself},
      {"instructions are aligned as well as can be", alignsBest}};
  bool Failed = false;
  for (auto [Name, Holds] : Properties) {
    unsigned Seed = 0;
    while (Seed != Seeds && Holds(Seed))
      ++Seed;
    Failed |= Seed != Seeds;
    llvm::outs() << (Seed == Seeds ? "holds" : text("fails on seed {0}", Seed))
                 << ": " << Name << '\n';
  }
  return Failed;
}
