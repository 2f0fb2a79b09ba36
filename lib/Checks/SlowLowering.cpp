// slow-lowering: another compile of the same source is faster. One compile
// cannot show that, so a search makes these findings; this file says where the
// two compiles differ.

#include "Checks.h"
#include "gestell/Cost/Estimate.h"
#include "gestell/Wording/Search.h"
#include "llvm/Support/Path.h"
#include <cmath>
#include <set>

namespace gestell {

void checkSlowLowering(const KernelFacts &, std::vector<Observation> &) {}

/// Two compilers may spell one file's folder differently.
using LineKey = std::pair<StringRef, unsigned>;

static LineKey keyOf(const Frame *At) {
  return At ? LineKey(llvm::sys::path::filename(At->File), At->Line)
            : LineKey();
}

/// The instructions that run; with \p Lines, only those on one of them.
static std::vector<unsigned>
runningOn(const KernelFacts &Facts, const std::set<LineKey> *Lines = nullptr) {
  std::vector<unsigned> All;
  for (unsigned Inst : llvm::seq<unsigned>(Facts.instructions().size()))
    if (estimateOf(Facts).executions(Inst) > 0 &&
        (!Lines || Lines->count(keyOf(Facts.sourceOf(Inst)))))
      All.push_back(Inst);
  return All;
}

/// The few keys that hold most of \p Excess, the greatest first.
template <typename Key>
static std::vector<Key> leadersOf(const std::map<Key, double> &Excess,
                                  size_t Most) {
  constexpr double Share = 0.8;
  std::vector<std::pair<Key, double>> Sorted(Excess.begin(), Excess.end());
  llvm::stable_sort(
      Sorted, [](const auto &A, const auto &B) { return A.second > B.second; });
  double All = 0, Held = 0;
  for (const auto &Entry : Sorted)
    All += std::max(0.0, Entry.second);
  std::vector<Key> Leaders;
  for (const auto &[Name, Amount] : Sorted)
    if (Leaders.empty() || (Held < Share * All && Leaders.size() < Most)) {
      Leaders.push_back(Name);
      Held += Amount;
    }
  return Leaders;
}

Observation observeLoss(const KernelFacts &Facts, const KernelFacts &Faster) {
  constexpr size_t MostLines = 4, MostOpcodes = 8;
  const Estimate &Cost = estimateOf(Facts);
  std::map<LineKey, double> ByLine;
  for (unsigned Inst : runningOn(Facts))
    ByLine[keyOf(Facts.sourceOf(Inst))] += Cost.microseconds(Inst);
  for (unsigned Inst : runningOn(Faster))
    if (auto Own = ByLine.find(keyOf(Faster.sourceOf(Inst)));
        Own != ByLine.end())
      Own->second -= estimateOf(Faster).microseconds(Inst);
  std::vector<LineKey> Costliest = leadersOf(ByLine, MostLines);
  std::set<LineKey> Lines(Costliest.begin(), Costliest.end());

  std::vector<unsigned> Own = runningOn(Facts, &Lines);
  std::map<StringRef, double> ByOpcode;
  for (unsigned Inst : Own)
    ByOpcode[Facts.instruction(Inst).Opcode] += Cost.microseconds(Inst);
  for (unsigned Inst : runningOn(Faster, &Lines))
    if (auto Same = ByOpcode.find(Faster.instruction(Inst).Opcode);
        Same != ByOpcode.end())
      Same->second -= estimateOf(Faster).microseconds(Inst);
  std::vector<StringRef> Opcodes = leadersOf(ByOpcode, MostOpcodes);
  llvm::stable_sort(Own, [&](unsigned A, unsigned B) {
    return Cost.microseconds(A) > Cost.microseconds(B);
  });

  Occurrences Groups;
  for (const LineKey &Line : Costliest) {
    Group OnLine;
    llvm::copy_if(Own, std::back_inserter(OnLine), [&](unsigned Inst) {
      return keyOf(Facts.sourceOf(Inst)) == Line &&
             llvm::is_contained(Opcodes, Facts.instruction(Inst).Opcode);
    });
    if (!OnLine.empty())
      Groups.push_back(std::move(OnLine));
  }
  return observe(Facts, Kind::SlowLowering, std::move(Groups));
}

namespace {

/// What an average warp does in some code.
struct Work {
  Work(const KernelFacts &Facts, const std::set<LineKey> &Lines);

  double Instructions = 0, Accesses = 0, Loads = 0, ReadOnly = 0;
  std::map<StringRef, double> ByOpcode;
};

} // namespace

Work::Work(const KernelFacts &Facts, const std::set<LineKey> &Lines) {
  std::vector<unsigned> Own =
      runningOn(Facts, Lines.empty() ? nullptr : &Lines);
  for (unsigned Inst : Own) {
    const Instruction &I = Facts.instruction(Inst);
    double Count = estimateOf(Facts).executions(Inst);
    bool IsLoad = I.isLoad() && I.space() == Space::Global;
    Instructions += Count;
    ByOpcode[I.Opcode] += Count;
    Accesses += I.accessesMemory() ? Count : 0;
    Loads += IsLoad ? Count : 0;
    ReadOnly += IsLoad && I.has("CONSTANT") ? Count : 0;
  }
}

static bool hasLoopAt(const KernelFacts &Facts, const Frame &Place) {
  return llvm::any_of(
      llvm::seq<unsigned>(Facts.loops().size()), [&](unsigned L) {
        return keyOf(Facts.loopFacts(L).Source) == keyOf(&Place);
      });
}

/// ptxas mixes the lines of a loop, so a loss in one is judged on all of them.
static std::set<LineKey> linesAround(const KernelFacts &Facts,
                                     const Finding &Loss) {
  std::set<LineKey> Lines;
  if (Loss.Loop)
    for (unsigned Inst : Facts.flow().instructionsOf(*Loss.Loop))
      Lines.insert(keyOf(Facts.sourceOf(Inst)));
  return Lines;
}

Message describeLoss(const KernelFacts &Facts, const KernelFacts &Faster,
                     const Finding &Loss) {
  const Frame *Loop = Loss.Loop ? Facts.loopFacts(*Loss.Loop).Source : nullptr;
  if (Loop && Faster.loops().size() < Facts.loops().size() &&
      !hasLoopAt(Faster, *Loop))
    return search::KeepsLoop(SourceLine{Loop->File, Loop->Line});

  // A smaller difference than this would not be the reason.
  constexpr double Telling = 1.15;
  std::set<LineKey> Lines =
      Loop ? linesAround(Facts, Loss) : std::set<LineKey>();
  Work Own(Facts, Lines), Other(Faster, Lines);
  Message Where =
      Loop ? search::InLoop(SourceLine{Loop->File, Loop->Line}) : Message();
  if (Own.Accesses >= Telling * Other.Accesses + 1)
    return search::MoreAccesses(Where, std::llround(Own.Accesses),
                                std::llround(Other.Accesses));
  if (estimateOf(Facts).limit() == Bottleneck::Latency &&
      Facts.instruction(Loss.Offsets.front() / InstructionBytes).isLoad())
    return 2 * (Other.ReadOnly - Own.ReadOnly) > Own.Loads
               ? search::NotReadOnly(Where)
               : search::WaitsLonger(Where);
  if (Own.Instructions < Telling * Other.Instructions + 1)
    return {};
  for (auto [Opcode, Count] : Other.ByOpcode)
    Own.ByOpcode[Opcode] -= Count;
  std::vector<StringRef> Surplus = leadersOf(Own.ByOpcode, 3);
  return search::MoreInstructions(
      Where, std::llround(Own.Instructions), std::llround(Other.Instructions),
      std::vector<std::string>(Surplus.begin(), Surplus.end()));
}

} // namespace gestell
