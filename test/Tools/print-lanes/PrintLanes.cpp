// Prints what the lane analysis makes of hand-written SASS, for FileCheck; or
// counts the probes of Lanes/Inputs/probes.txt and compares with the profiler.

#include "../SassText.h"
#include "gestell/Analysis/KernelFacts.h"
#include "gestell/Analysis/Lanes.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace gestell;
namespace cl = llvm::cl;

static cl::list<std::string> Inputs(cl::Positional, cl::OneOrMore);
static cl::opt<bool> Probes("probes", cl::desc("The input lists probes"));

static llvm::ExitOnError OrExit("error: ", 2);

static void printLanes(StringRef Sass, raw_ostream &OS) {
  static constexpr const char *Names[] = {"unknown", "uniform", "divergent"};
  Kernel K = OrExit(kernelFromText(Sass));
  K.Parameters = {{0x210, 8}, {0x218, 4}, {0x21c, 4}};
  KernelFacts Facts(K, Launch());
  const LaneAnalysis &Lanes = Facts.lanes();
  for (const Instruction &I : K.Instructions) {
    unsigned Index = I.index();
    OS << I.Text << " ;";
    if (!I.Defs.empty())
      OS << " value=" << Names[static_cast<unsigned>(Lanes.value(Index))];
    if (I.isConditional())
      OS << " branch=" << Names[static_cast<unsigned>(Lanes.branch(Index))];
    if (const AccessPattern *P = Lanes.access(Index))
      OS << text(" access={0}/{1}{2}", P->Actual, P->Ideal,
                 P->Condition.empty() ? "" : " " + P->Condition);
    else if (I.accessesMemory())
      OS << " access=unknown";
    OS << (Lanes.isTail(Index) ? " tail" : "")
       << (Lanes.isLeaderOnly(Index) ? " leader\n" : "\n");
  }
}

/// A line has the opcode, the bytes, the two counts, and each lane's element.
static void compareProbes(StringRef Table, raw_ostream &OS) {
  std::map<std::string, std::pair<unsigned, unsigned>> Tallies;
  for (StringRef Line : llvm::split(Table.trim(), '\n')) {
    SmallVector<StringRef> Words(llvm::split(Line, ' '));
    AccessPattern P;
    AccessCounts Measured;
    if (Words.size() != 4 + WarpLanes || !to_integer(Words[1], P.Bytes) ||
        !to_integer(Words[2], Measured.Actual) ||
        !to_integer(Words[3], Measured.Ideal))
      OrExit(failure("not a probe: {0}", Line));
    P.Shared = !Words[0].ends_with("G");
    P.Store = Words[0].starts_with("ST");
    P.Atomic = Words[0] == "ATOMS";
    P.Matrix = Words[0].ends_with("SM");
    for (unsigned Lane = 0; Lane != WarpLanes; ++Lane)
      if (unsigned Element = 0; to_integer(Words[4 + Lane], Element)) {
        P.Active |= LaneMask(1) << Lane;
        P.Offsets[Lane] = int64_t(Element) * P.Bytes;
      }
    AccessCounts Own = P.count();
    auto &[Agreeing, All] = Tallies[P.Active == AllLanes ? "whole warps"
                                    : Words[0] == "LDS" && P.Bytes == 16
                                        ? "parts of warps, 128-bit shared loads"
                                        : "parts of warps"];
    Agreeing += Own.Actual == Measured.Actual && Own.Ideal == Measured.Ideal;
    ++All;
  }
  for (const auto &[Name, Tally] : Tallies)
    OS << text("{0}: {1} of {2} agree\n", Name, Tally.first, Tally.second);
}

int main(int Argc, char **Argv) {
  cl::ParseCommandLineOptions(Argc, Argv);
  for (const std::string &Path : Inputs) {
    auto File =
        OrExit(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(Path)));
    (Probes ? compareProbes : printLanes)(File->getBuffer(), llvm::outs());
  }
  return 0;
}
