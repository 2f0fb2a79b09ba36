// speculation: costly work whose only use is one side of a select. It runs
// whether or not it is wanted, where a branch could skip it. The PTX shows this
// best, since each of its values has a register of its own.

#include "Checks.h"
#include "llvm/ADT/DenseSet.h"

namespace gestell {

namespace {

class SelectSides {
public:
  SelectSides(const KernelFacts &Facts, const PtxFunction &Function)
      : Facts(Facts), Module(*Facts.ptx()), Function(Function),
        Readers(Function.Registers.size()) {
    for (const PtxStatement &S : Module.statements(Function))
      for (unsigned Register : S.Uses)
        ++Readers[Register];
  }

  /// The SASS that serves only operand \p Side of \p Select.
  Group workFor(const PtxStatement &Select, unsigned Side) const {
    constexpr unsigned Reach = 256;
    // How many readers of each register are a part of the work.
    llvm::SmallDenseMap<unsigned, unsigned, 16> Within;
    for (unsigned Register : Select.Uses)
      if (Function.Registers[Register].Name == Select.Operands[Side])
        Within[Register] = 1;
    Group Work;
    unsigned Last = Module.indexOf(Select);
    for (unsigned At = Last; At != Function.Begin && Last - At < Reach &&
                             !Module.Statements[At].HasLabel;) {
      const PtxStatement &S = Module.Statements[--At];
      if (!S.Targets.empty())
        break;
      if (S.Defs.empty() || S.space() != Space::None ||
          llvm::any_of(S.Defs, [&](unsigned Register) {
            return !Readers[Register] ||
                   Within.lookup(Register) != Readers[Register];
          }))
        continue;
      for (unsigned Register : S.Uses)
        ++Within[Register];
      for (unsigned Index : sassOf(S))
        if (runs(Facts, Index))
          Work.push_back(Index);
    }
    return Work;
  }

  ArrayRef<unsigned> sassOf(const PtxStatement &S) const {
    auto Found = Facts.expansion().SassOf.find(Module.indexOf(S));
    return Found == Facts.expansion().SassOf.end() ? ArrayRef<unsigned>()
                                                   : ArrayRef(Found->second);
  }

private:
  const KernelFacts &Facts;
  const PtxModule &Module;
  const PtxFunction &Function;
  std::vector<unsigned> Readers;
};

/// Whether skipping \p Work could pay for a branch and the meeting after it.
bool isCostly(const KernelFacts &Facts, const Group &Work) {
  constexpr unsigned SlowPipeWeight = 4, LeastWeight = 12;
  unsigned Weight = 0;
  for (unsigned Index : Work) {
    const Instruction &I = Facts.instruction(Index);
    if (I.category() == Category::Warp)
      return false;
    Weight += I.pipe() == Pipe::Xu || I.pipe() == Pipe::Fp64 || I.isCall()
                  ? SlowPipeWeight
                  : 1;
  }
  return Weight >= LeastWeight;
}

Occurrences findDroppedWork(const KernelFacts &Facts) {
  constexpr size_t SelectOperands = 4;
  const PtxFunction &Function = *Facts.ptxFunction();
  SelectSides Sides(Facts, Function);
  auto InLibrary = [&](unsigned Index) {
    return Facts.instruction(Index).IsLibrary;
  };
  Occurrences All;
  llvm::DenseSet<unsigned> Taken;
  // The outermost of nested selects comes last.
  for (const PtxStatement &S :
       llvm::reverse(Facts.ptx()->statements(Function))) {
    if (!S.is("selp") || S.Operands.size() != SelectOperands)
      continue;
    // The maths library's own selects are not the author's to change.
    ArrayRef<unsigned> Own = Sides.sassOf(S);
    if (llvm::any_of(Own, InLibrary))
      continue;
    for (unsigned Side : {1, 2})
      if (Group Work = Sides.workFor(S, Side);
          isCostly(Facts, Work) && !Taken.contains(Work.front()) &&
          (!Own.empty() || llvm::none_of(Work, InLibrary))) {
        Taken.insert_range(Work);
        leadWithBusiestLine(Facts, Work);
        All.push_back(std::move(Work));
      }
  }
  return All;
}

} // namespace

void checkSpeculation(const KernelFacts &Facts, std::vector<Observation> &Out) {
  if (!Facts.ptxFunction())
    return;
  Occurrences All = findDroppedWork(Facts);
  // A warning on a division says as much already.
  for (const Observation &Other : Out)
    if (Other.Found.What == Kind::SlowDiv && Other.Found.isWarning())
      llvm::erase_if(All, [&](const Group &Work) {
        return llvm::any_of(Work, [&](unsigned Index) {
          return llvm::binary_search(Other.Found.Offsets,
                                     Facts.instruction(Index).Offset);
        });
      });
  for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
    Observation Seen = observe(Facts, Kind::Speculation, std::move(Cause));
    unsigned Count = countPerTrip(Facts, Seen);
    Seen.Found.Message =
        render(finding::DroppedWork(Count, eachTrip(Facts, Seen)));
    Seen.Found.Metrics["instructions"] = Count;
    Seen.Advice = {advice::ComputeUnderBranch()};
    // Only a compile with the branch shows how often a warp could skip it.
    grade(Facts, Seen, /*Matters=*/false);
    Seen.NeedsTrial = true;
    if (Seen.Found.Cost >= WorthAWarning)
      Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
