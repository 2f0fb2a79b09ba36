// A digest is a sum over a run's events, of their verbs and shapes. It leaves
// out places, so that a comment in the source does not change it.
//
// A difference in a callee shows again when that is inlined, so functions are
// sorted into levels, and a reader compares the lowest first. The functions of
// one level share their digests, which keeps the list short where a kernel
// calls thousands. The visits of a loop pass stay apart and in order of time,
// since what one pass does to an inner loop changes what an earlier pass of the
// same list finds in the outer one.

#include "Digests.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/xxhash.h"
#include <map>

using namespace llvm;

namespace gestell {

uint64_t mixDigest(uint64_t Digest, uint64_t Value) {
  Digest = (Digest ^ Value) * 0x9e3779b97f4a7c15;
  return Digest ^ Digest >> 29;
}

/// LLVM's structural hash leaves out flags, alignments and attributes.
static uint64_t digestOfCode(const Function &F) {
  uint64_t Digest = StructuralHash(F, /*DetailedHash=*/true);
  for (const Argument &Parameter : F.args())
    Digest = mixDigest(Digest, Parameter.hasNoAliasAttr());
  for (const Attribute &A : F.getAttributes().getFnAttrs())
    if (A.isStringAttribute() && A.getKindAsString().starts_with("nvvm."))
      Digest = mixDigest(Digest, xxh3_64bits(A.getAsString()));
  for (const Instruction &I : instructions(F)) {
    Digest = mixDigest(Digest, I.getRawSubclassOptionalData());
    if (isa<LoadInst, StoreInst>(I))
      Digest = mixDigest(Digest, getLoadStoreAlignment(&I).value());
    if (const auto *Offset = dyn_cast<GetElementPtrInst>(&I))
      Digest = mixDigest(Digest,
                         F.getDataLayout()
                             .getTypeAllocSize(Offset->getSourceElementType())
                             .getKnownMinValue());
  }
  return Digest;
}

/// What steers the inliner and the loop passes. Both pragmas and flags set it.
static uint64_t digestOfHints(const Function &F) {
  uint64_t Digest = mixDigest(F.hasFnAttribute(Attribute::NoInline),
                              F.hasFnAttribute(Attribute::AlwaysInline) << 1);
  for (const BasicBlock &B : F)
    if (const MDNode *Loop = B.back().getMetadata(LLVMContext::MD_loop))
      for (const MDOperand &Entry : drop_begin(Loop->operands()))
        if (const auto *Hint = dyn_cast_or_null<MDTuple>(Entry))
          for (const MDOperand &Part : Hint->operands()) {
            if (const auto *Name = dyn_cast_or_null<MDString>(Part))
              Digest = mixDigest(Digest, xxh3_64bits(Name->getString()));
            else if (auto *Count =
                         mdconst::dyn_extract_or_null<ConstantInt>(Part))
              Digest = mixDigest(Digest, Count->getLimitedValue());
          }
  return Digest;
}

void DigestWriter::start(const Module &M) {
  FirstStep = Log.Steps.size();
  bool IsInput = Log.Digests.empty();
  unsigned Lowest = 0;
  for (const RunDigest &D : Log.Digests)
    Lowest = std::max(Lowest, D.Level + 1);

  struct Known {
    unsigned Level;
    uint64_t Code, Hints;
  };
  DenseMap<const CallGraphNode *, Known> Seen;
  CallGraph Calls(const_cast<Module &>(M));
  for (const Function &Kernel : M) {
    if (Kernel.isDeclaration() ||
        Kernel.getCallingConv() != CallingConv::PTX_Kernel)
      continue;
    Family &Own = Families.emplace_back(Family{Log.intern(Kernel.getName())});
    uint64_t Code = 0, Hints = 0;
    for (const CallGraphNode *N : post_order(Calls[&Kernel])) {
      const Function *F = N->getFunction();
      if (!F || F->isDeclaration())
        continue;
      if (!Seen.contains(N)) {
        unsigned Level = Lowest;
        for (const CallGraphNode *Callee : make_second_range(*N))
          if (auto Below = Seen.find(Callee); Below != Seen.end())
            Level = std::max(Level, Below->second.Level + 1);
        Seen[N] = {Level, digestOfCode(*F), digestOfHints(*F)};
      }
      Own.Members.push_back({Log.intern(F->getName()), Seen[N].Level});
      Code = mixDigest(Code, Seen[N].Code);
      Hints = mixDigest(Hints, Seen[N].Hints);
    }
    if (IsInput)
      for (auto [Name, Digest] : {std::pair("code", Code), {"hints", Hints}})
        Log.Digests.push_back({Own.Kernel, 0, Log.intern(Name), Phase::Input, 0,
                               0, uint32_t(Digest)});
  }
  Settled = Log.Digests.size();
}

void DigestWriter::notePass(StringId Function, bool OnLoop) {
  // The visits of loop passes are counted between two passes on the function.
  constexpr unsigned Spacing = 1024;
  Visits = OnLoop ? std::min(Visits + 1, Spacing - 1) : 0;
  unsigned Own = PassesOn[Function] += !OnLoop;
  if (Function)
    MostOnFunction = std::max(MostOnFunction, Own);
  if (Timeline.back().First != Log.Steps.size())
    Timeline.emplace_back();
  Timeline.back() = {
      StepId(Log.Steps.size()),
      Spacing * (PassesOn.lookup(0) + (Function ? Own : MostOnFunction)) +
          Visits};
}

void DigestWriter::noteCodeGenPass(StringId Pass, unsigned Run) {
  CodeGenPositions.try_emplace({Pass, Run}, CodeGenPositions.size());
}

void DigestWriter::noteChange(StepId Step, StringId Function, uint64_t Digest) {
  Silent[Function][Step] += Digest;
}

DigestWriter::Changes DigestWriter::sumEvents() const {
  std::vector<uint64_t> Shapes;
  for (const Shape &S : Log.Shapes)
    Shapes.push_back(stable_hash_combine(
        {xxh3_64bits(Log.string(S.Opcode)), xxh3_64bits(Log.string(S.Type)),
         S.Bytes, S.Align, S.Space, uint64_t(S.Product), S.Approximate}));
  Changes All = Silent;
  for (const Node &N : drop_begin(Log.Nodes)) {
    DenseMap<StepId, uint64_t> &Own = All[N.Function];
    for (EventId Id = N.Latest; Id; Id = Log.Events[Id].Previous)
      if (const Event &E = Log.Events[Id]; E.Step >= FirstStep)
        Own[E.Step] +=
            mixDigest(Shapes[E.After], unsigned(E.What) << 8 | unsigned(E.How));
  }
  return All;
}

unsigned DigestWriter::positionOf(StepId Id) const {
  if (const Step &S = Log.Steps[Id]; S.When != Phase::Optimizer)
    return CodeGenPositions.lookup({S.Pass, S.Run});
  return std::prev(
             partition_point(Timeline,
                             [&](const Progress &P) { return P.First <= Id; }))
      ->Position;
}

void DigestWriter::writeFamily(const Family &Of, const Changes &All,
                               const Module &M) {
  // Level, phase, position, pass and run.
  std::map<std::tuple<unsigned, Phase, unsigned, StringRef, unsigned>, uint64_t>
      Sums;
  for (const Member &Each : Of.Members) {
    auto Found = All.find(Each.Function);
    if (Found == All.end())
      continue;
    std::vector<std::pair<StepId, uint64_t>> Own(Found->second.begin(),
                                                 Found->second.end());
    llvm::sort(Own);
    // When a function dies depends on its other callers.
    if (!Own.empty() && !M.getFunction(Log.string(Each.Function)))
      Own.pop_back();
    for (auto [Id, Digest] : Own) {
      const Step &S = Log.Steps[Id];
      // These only give loops the form that the next pass asks for.
      if (is_contained({"loop-simplify", "lcssa", "canon-freeze"},
                       Log.string(S.Pass)))
        continue;
      Sums[{Each.Level, S.When, positionOf(Id), Log.string(S.Pass), S.Run}] +=
          Digest;
    }
  }
  for (const auto &[Key, Digest] : Sums) {
    const auto &[Level, When, Position, Pass, Run] = Key;
    Log.Digests.push_back({Of.Kernel, Level, Log.intern(Pass), When, Run,
                           Position, uint32_t(Digest)});
  }
}

void DigestWriter::write(const Module &M) {
  Log.Digests.resize(Settled);
  Changes All = sumEvents();
  for (const Family &Each : Families)
    writeFamily(Each, All, M);
}

} // namespace gestell
