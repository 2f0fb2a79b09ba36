// Prints what lib/Binary and lib/Analysis make of a file, for FileCheck.

#include "../SassText.h"
#include "gestell/Binary/Cubin.h"
#include "gestell/Binary/FatBinary.h"
#include "gestell/Binary/Sass.h"
#include "gestell/Checks/Check.h"
#include "gestell/Cost/Estimate.h"
#include "gestell/Toolchain/Files.h"
#include "gestell/Toolchain/Toolchain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include <ctime>

using namespace gestell;
namespace cl = llvm::cl;

namespace {
enum class Part : uint8_t {
  Images,
  Ptx,
  Kernels,
  Sass,
  Registers,
  Code,
  Loops,
  Expansion,
  EstimateTime
};
} // namespace

static cl::list<std::string> Inputs(cl::Positional, cl::OneOrMore);
static cl::opt<std::string> Nvdisasm("nvdisasm", cl::init("nvdisasm"));
static cl::opt<std::string> PtxPath("made-from", cl::desc("The cubin's PTX"));
static cl::opt<Part> Wanted(
    cl::Required,
    cl::values(clEnumValN(Part::Images, "images", "A container's images"),
               clEnumValN(Part::Ptx, "ptx", "The statements of PTX"),
               clEnumValN(Part::Kernels, "kernels", "Each kernel's resources"),
               clEnumValN(Part::Sass, "sass", "Code, as SassText.h reads it"),
               clEnumValN(Part::Registers, "registers", "Defs and uses"),
               clEnumValN(Part::Code, "code", "The facts of each instruction"),
               clEnumValN(Part::EstimateTime, "time-estimate",
                          "The CPU seconds that estimates take"),
               clEnumValN(Part::Loops, "loops", "Loops and their schedules"),
               clEnumValN(Part::Expansion, "expansion", "PTX beside SASS")));

static llvm::ExitOnError OrExit("error: ", 2);

template <typename T> static std::string known(const std::optional<T> &Value) {
  return Value ? std::to_string(*Value) : "?";
}

template <typename Range, typename Naming>
static std::string listed(const Range &Items, Naming Name) {
  SmallVector<std::string> Names;
  for (const auto &Item : Items)
    Names.push_back(Name(Item));
  return "[" + llvm::join(Names, " ") + "]";
}

static void printPtx(const PtxModule &M, raw_ostream &OS) {
  OS << text("version {0} {1} debug={2}\n", M.Version, M.Target.name(),
             M.IsDebug);
  for (const auto &[Number, Path] : M.Files)
    OS << text("file {0} {1}\n", Number, Path);
  for (const PtxFunction &F : M.Functions) {
    auto Variable = [](const PtxVariable &V) {
      return text("{0}:{1}", V.Name, V.Bytes);
    };
    auto Register = [&](unsigned R) {
      return text("{0}:{1}", F.Registers[R].Name, F.Registers[R].Bits);
    };
    OS << text("function {0} kernel={1} {2} {3}\n", F.Name, F.IsKernel,
               listed(F.Parameters, Variable), listed(F.Variables, Variable));
    for (const PtxStatement &S : M.statements(F))
      OS << text("{0}-{1} {2} defs={3} uses={4} to={5}{6} node={7} loc={8} {9} "
                 "{10}\n",
                 S.FirstLine, S.LastLine, S.Mnemonic, listed(S.Defs, Register),
                 listed(S.Uses, Register),
                 listed(S.Targets,
                        [&](unsigned Target) {
                          return std::to_string(M.Statements[Target].FirstLine);
                        }),
                 S.Callee, known(S.Node), S.Location.Line, spaceName(S.space()),
                 S.accessBytes());
  }
}

static void disassemble(ArrayRef<Kernel *> Kernels) {
  ToolchainOptions Options;
  Options.Chosen[Tool::Nvdisasm] = Nvdisasm;
  Options.UseCache = false;
  std::string Listing = OrExit(Toolchain(Options).disassemble(
      Kernels.front()->Target.name(), joinCode(Kernels)));
  OrExit(parseSass(Listing, Kernels));
}

static void printHeading(const Kernel &K, raw_ostream &OS) {
  auto Shape = [](const std::optional<Dim3> &D) {
    return D ? text("{0}x{1}x{2}", (*D)[0], (*D)[1], (*D)[2]) : "?";
  };
  OS << text(
      "kernel {0} {1} registers={2} spill={3} stack={4} shared={5} "
      "max={6} required={7} debug={8} parameters={9} routines={10}\n",
      K.Name, K.Target.name(), known(K.Registers), known(K.SpillBytes),
      known(K.StackBytes), K.SharedBytes, Shape(K.MaxThreads),
      Shape(K.RequiredThreads), K.IsDebug,
      listed(K.Parameters,
             [](Parameter P) { return text("{0:x}:{1}", P.Offset, P.Size); }),
      listed(K.Subroutines, [](const Subroutine &S) { return S.Name; }));
  if (std::string Why = K.whyNotAnalysable(); !Why.empty())
    OS << "not analysed: " << Why << "\n";
}

static void printInstruction(const KernelFacts &Facts, const Instruction &I,
                             ArrayRef<unsigned> Awaited, raw_ostream &OS) {
  static constexpr const char *ColdNames[] = {"hot", "unreachable", "failure",
                                              "print", "slow-path"};
  auto Offset = [](unsigned Inst) {
    return text("{0:x-4}", Inst * InstructionBytes);
  };
  unsigned Inst = I.index();
  OS << text(
      "{0} {1} ; {2} weight={3:f0} live={4} ptx={5} frames={6} users={7}",
      Offset(Inst), I.Text,
      ColdNames[static_cast<unsigned>(Facts.coldReason(Inst))],
      Facts.weight(Inst), Facts.liveness().count(Inst), I.PtxLine,
      listed(Facts.instruction(Facts.anchorOf(Inst)).frames(),
             [](const Frame &F) {
               return text("{0}{1}", F.InToolchain ? "header:" : "", F.Line);
             }),
      listed(Facts.defUse().users(Inst), Offset));
  if (!Awaited.empty())
    OS << " waits=" << listed(Awaited, Offset);
  if (I.isCall())
    OS << " callee=" << I.Callee;
  if (I.Targets.size() > 1)
    OS << " targets=" << I.Targets.size();
  OS << (I.IsSpill ? " spill" : "") << (I.IsPadding ? " padding\n" : "\n");
}

static void printLoops(const KernelFacts &Facts, raw_ostream &OS) {
  for (auto [Index, L] : llvm::enumerate(Facts.loops())) {
    const LoopFacts &Known = Facts.loopFacts(Index);
    const Schedule &S = Facts.schedule(Index);
    std::optional<TripCost> Trip = estimateOf(Facts).tripOf(Index);
    StringRef Limit = Trip ? limitName(Trip->Limit) : "none";
    OS << text(
        "loop line={0} depth={1} trips={2} unroll={3} weight={4:f0} {5} "
        "limit={6}{7} size={8} chain={9} cycles={10:f0} "
        "issue={11} stalls={12} waits={13} flops={14:f0} bytes={15:f0}\n",
        Known.Source ? Known.Source->Line : 0, L.Depth, known(Known.Trips),
        known(Known.Unroll), Known.Weight,
        Index == Facts.hottestLoop() ? "hottest"
        : Known.Hot                  ? "hot"
                                     : "minor",
        Limit, Limit == "pipe" ? ":" + bottleneckName(Trip->Limit).str() : "",
        L.Size, S.ChainCycles, Trip ? Trip->Cycles : 0, S.IssueCycles,
        S.FixedStalls, S.ScoreboardWaits, S.Flops, S.GlobalBytes);
  }
}

static void printExpansion(const KernelFacts &Facts, raw_ostream &OS) {
  const Expansion &E = Facts.expansion();
  auto Opcode = [&](unsigned Inst) {
    return Facts.instruction(Inst).Opcode.str();
  };
  for (const auto &[Index, Sass] : E.SassOf)
    OS << text("{0} became {1} {2}\n", Facts.ptx()->Statements[Index].Mnemonic,
               Sass.size(), listed(Sass, Opcode));
  for (unsigned Index : E.Absorbed)
    OS << Facts.ptx()->Statements[Index].Mnemonic << " was absorbed\n";
  auto Count = [](const auto &Entry) {
    return text("{0}={1}", Entry.first, Entry.second);
  };
  OS << text("mix {0} {1}\n", listed(E.PtxMix, Count),
             listed(E.SassMix, Count));
}

static void printKernel(const Kernel &K, const PtxModule *Ptx,
                        const SourceFiles &Sources, raw_ostream &OS) {
  if (Wanted == Part::Sass)
    return printAsText(K, OS);
  printHeading(K, OS);
  KernelFacts Facts(K, Launch(), Ptx, &Sources);
  auto Name = [](Reg R) { return R.name(); };
  if (Wanted == Part::Loops)
    printLoops(Facts, OS);
  if (Wanted == Part::Expansion)
    printExpansion(Facts, OS);
  if (Wanted == Part::Code)
    for (auto [I, Awaited] : llvm::zip(K.Instructions, awaitedResults(Facts)))
      printInstruction(Facts, I, Awaited, OS);
  if (Wanted == Part::Registers) {
    for (const Instruction &I : K.Instructions)
      OS << text("{0:x-4} {1} ; {2} {3}{4}\n", I.Offset, I.Text,
                 listed(I.Defs, Name), listed(I.Uses, Name),
                 I.isUnknown() ? " unknown" : "");
  }
}

/// The execution, the model and the gain of each finding's cure, without the
/// analyses that a run needs anyway.
static double secondsToEstimate(const Kernel &K) {
  KernelFacts Facts(K, Launch());
  Facts.isCold(0);
  std::clock_t Start = std::clock();
  const Estimate &Cost = estimateOf(Facts);
  std::clock_t Spent = std::clock() - Start;
  std::vector<Observation> Found = runChecks(Facts);
  Start = std::clock();
  for (const Observation &Seen : Found)
    Cost.gain(Seen.Cure);
  return double(Spent + std::clock() - Start) / CLOCKS_PER_SEC;
}

int main(int Argc, char **Argv) {
  cl::ParseCommandLineOptions(Argc, Argv);
  raw_ostream &OS = llvm::outs();
  SourceFiles Sources;
  std::vector<Kernel> Kernels;
  for (const std::string &Path : Inputs) {
    std::string File = OrExit(readFile(Path));
    if (Wanted == Part::Ptx) {
      printPtx(OrExit(parsePtx(File)), OS);
      continue;
    }
    if (StringRef(Path).ends_with(".sass")) {
      Kernels.push_back(OrExit(kernelFromText(File)));
      continue;
    }
    for (const DeviceImage &Image : OrExit(findDeviceImages(File))) {
      static constexpr const char *Packings[] = {"plain", "lz4", "zstd"};
      std::string Bytes = OrExit(Image.contents());
      bool IsCubin = Image.Kind == ImageKind::Cubin;
      if (Wanted == Part::Images)
        OS << text("{0} {1} {2} unit={3} member={4} sound={5}\n",
                   IsCubin ? "cubin" : "ptx", Image.Target.name(),
                   Packings[static_cast<unsigned>(Image.Packing)], Image.Unit,
                   Image.Member, IsCubin ? isCubin(Bytes) : isPtx(Bytes));
      else if (IsCubin)
        llvm::append_range(Kernels, OrExit(readCubin(Bytes, &Sources)).Kernels);
    }
  }

  std::map<Arch, std::vector<Kernel *>> Batches;
  for (Kernel &K : Kernels)
    if (K.Target.isKnown() && K.Instructions.empty())
      Batches[K.Target].push_back(&K);
  for (const auto &Batch : Batches)
    disassemble(Batch.second);
  llvm::stable_sort(Kernels, [](const Kernel &A, const Kernel &B) {
    return A.Name < B.Name;
  });
  if (Wanted == Part::EstimateTime) {
    OS << text("{0:f6}\n",
               llvm::sum_of(llvm::map_range(Kernels, secondsToEstimate), 0.0));
    return 0;
  }
  std::optional<PtxModule> Ptx;
  if (!PtxPath.empty())
    Ptx = OrExit(parsePtx(OrExit(readFile(PtxPath))));
  for (const Kernel &K : Kernels)
    printKernel(K, Ptx ? &*Ptx : nullptr, Sources, OS);
  return 0;
}
