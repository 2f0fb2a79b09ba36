// Says whether a piece of IR still shows a finding, with the same culprit. It
// stops at the first stage that rules the finding out, because nvdisasm takes
// longer to start than all the others take to run.

#include "Oracle.h"
#include "gestell/Binary/Sass.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

namespace gestell::reduce {

Oracle::Oracle(const Examination &Original, unsigned Index, Recipe Made,
               const Toolchain &Tools, const ScratchFolder &Scratch)
    : Sought(Original.Seen[Index]), KernelName(Original.Code->Name),
      Shape(Original.Facts->launch()), Made(std::move(Made)),
      Runs(this->Made, Tools, Serial), Scratch(Scratch) {
  if (Shape.BlockFrom == "assumed" || Shape.BlockFrom == "kernel")
    Shape.Block.reset();
  else
    Shape.BlockFrom = "option";
}

Error Oracle::compile(StringRef IR, const Trial &Change, Replay &Into) {
  Expected<std::string> File = Scratch.write(TestName, IR);
  if (!File)
    return File.takeError();
  std::vector<std::string> Args = Made.CompileFlags;
  llvm::append_range(Args, Change.LlvmFlags);
  for (const std::string &Pass : Change.Skip)
    Args.push_back("-gestell-skip=" + Pass);
  Args.insert(Args.end(), {"--", *File});
  // A damaged module can send a pass round in circles.
  constexpr unsigned Seconds = 60;
  Expected<ProcessResult> Ran =
      Runs.Tools.runChecked(Tool::Compile, Args, Seconds);
  if (!Ran)
    return Ran.takeError();
  return readPtx(std::move(Ran->Out), Into);
}

/// The low nine bits of an instruction tell its operation, whatever the form of
/// its operands.
static unsigned operationAt(const Kernel &K, size_t Offset) {
  return llvm::support::endian::read16le(K.Code.data() + Offset) & 0x1ff;
}

bool Oracle::mayShow(const Kernel &K) const {
  // With this many registers or fewer, every warp fits.
  constexpr unsigned Few = 32;
  switch (Sought.Found.What) {
  case Kind::Spill:
    return K.SpillBytes != 0U;
  case Kind::LocalMemory:
    return K.StackBytes != 0U;
  case Kind::RegisterPressure:
    return K.Registers > Few;
  default:
    return llvm::all_of(Operations, [&](unsigned Operation) {
      return llvm::any_of(
          llvm::seq(K.Code.size() / InstructionBytes), [&](size_t Index) {
            return operationAt(K, Index * InstructionBytes) == Operation;
          });
    });
  }
}

bool Oracle::examineIfLikely(Replay &R, const Trial &Change) {
  auto [Known, IsNew] = ByPtx.try_emplace(
      CacheKey("ptx").add(R.Text).addList(Change.PtxasFlags).digest());
  std::optional<Kernel> &Built = Known->second;
  if (IsNew && R.Ptx->function(KernelName)) {
    ++Work.Assembled;
    Built = llvm::expectedToOptional(Runs.assembleKernel(
        R.Text, *R.Ptx, KernelName, Change.PtxasFlags, nullptr));
  }
  if (!Built || !mayShow(*Built)) {
    Built.reset();
    return false;
  }
  R.Code = *Built;
  std::string &Listing = ListingByCode[CacheKey::digestOf(R.Code.Code)];
  if (Listing.empty()) {
    ++Work.Disassembled;
    Listing = llvm::expectedToOptional(
                  Runs.Tools.disassemble(R.Code.Target.name(), R.Code.Code))
                  .value_or("");
  }
  if (llvm::errorToBool(parseSass(Listing, &R.Code)))
    return false;
  R.Seen = examine(R.Code, {&*R.Ptx, R.History ? &*R.History : nullptr}, Shape);
  return true;
}

bool Oracle::isAlike(const Observation &Seen) const {
  return Seen.Found.What == Sought.Found.What &&
         (Seen.Found.isWarning() || !MustWarn) &&
         (Seen.Form == Sought.Form || Sought.Found.What == Kind::Fp64);
}

static bool sameCulprit(const Origin &A, const Origin &B) {
  return A.Where == B.Where && A.Pass == B.Pass;
}

bool Oracle::isSought(const Observation &Seen, const Suspicion &Lead) const {
  if (!isAlike(Seen))
    return false;
  return llvm::any_of(
      ArrayRef(Lead.Suspects).take_front(MustLead ? 1 : Lead.Suspects.size()),
      [&](const Suspect &S) { return sameCulprit(S.Cause, Culprit); });
}

unsigned Oracle::find(const Examination &E) const {
  for (auto [Index, Seen] : llvm::enumerate(E.Seen))
    if (isSought(Seen, E.Suspicions[Index]))
      return Index;
  return NoIndex;
}

bool Oracle::isCured(StringRef IR, const Replay &Uncured, const Trial &Change) {
  Replay Cured;
  if (llvm::errorToBool(compile(IR, Change, Cured)) ||
      (Cured.Text == Uncured.Text && Change.PtxasFlags.empty()))
    return false;
  return !examineIfLikely(Cured, Change) ||
         llvm::none_of(Cured.Seen.Seen,
                       [&](const Observation &Seen) { return isAlike(Seen); });
}

/// The proof of the culprit, in a form that does not depend on lines or names.
std::optional<Trial> Oracle::cureFor(const Suspicion &Lead) const {
  const auto Accused = llvm::find_if(Lead.Suspects, [&](const Suspect &S) {
    return sameCulprit(S.Cause, Culprit) && !S.Test.empty();
  });
  if (Accused == Lead.Suspects.end())
    return std::nullopt;
  Trial Change{Accused->Test.Skip};
  Change.PtxasFlags = Accused->Test.PtxasFlags;
  if (!Accused->Test.Unroll.empty())
    Change.LlvmFlags.emplace_back("-unroll-threshold=20000");
  if (!Accused->Test.Inline.empty())
    Change.LlvmFlags.emplace_back("-inline-threshold=20000");
  // Passes that redo the culprit's work come after it in the chain.
  if (!Change.Skip.empty())
    for (const std::string &Pass :
         llvm::make_range(llvm::find(Sought.Found.Cause.Chain, Culprit.Pass),
                          Sought.Found.Cause.Chain.end()))
      if (llvm::any_of(Sought.Found.Experiments, [&](const Experiment &E) {
            return E.Proof && StringRef(E.Change).contains(Pass);
          }))
        Change.add({{Pass}});
  return Change.empty() ? std::nullopt : std::optional(Change);
}

Expected<unsigned> Oracle::examineFully(StringRef IR, Replay &Into) {
  if (Error E = compile(IR, {}, Into))
    return E;
  return examineIfLikely(Into, {}) ? find(Into.Seen) : NoIndex;
}

Error Oracle::calibrate(StringRef IR) {
  Culprit = Sought.Found.Cause;
  Replay First;
  Expected<unsigned> Index = examineFully(IR, First);
  if (!Index)
    return Index.takeError();
  const Examination &E = First.Seen;
  // What happened before the IR is, to the IR, the work of its source.
  if (*Index == NoIndex && Culprit.Where != Stage::Llvm &&
      Culprit.Where != Stage::Ptxas)
    if (auto Seen = llvm::find_if(E.Seen, [&](auto &O) { return isAlike(O); });
        Seen != E.Seen.end()) {
      Culprit = Seen->Found.Cause;
      *Index = Seen - E.Seen.begin();
    }
  if (*Index == NoIndex)
    return failure(
        "the {0} finding of {1}{2} does not show when its LLVM IR is compiled "
        "alone, so there is nothing to reduce; give the source, or IR from "
        "before the pass",
        spelling(Sought.Found.What), KernelName,
        Culprit.Pass.empty() ? "" : ", from " + Culprit.Pass + ",");

  const Observation &Seen = E.Seen[*Index];
  const Suspicion &Lead = E.Suspicions[*Index];
  MustWarn = Seen.Found.isWarning();
  MustLead = sameCulprit(Lead.Suspects.front().Cause, Culprit);
  if (std::optional<Trial> Change = cureFor(Lead);
      Change && isCured(IR, First, *Change))
    Cure = std::move(Change);
  // In these, any instruction may stand for the finding.
  if (!llvm::is_contained(
          {Kind::Expansion, Kind::AddressArithmetic, Kind::RedundantMove},
          Seen.Found.What))
    for (unsigned Inst : ArrayRef(Seen.Groups.front()).take_front(2))
      Operations.push_back(
          operationAt(First.Code, size_t(Inst) * InstructionBytes));
  return Error::success();
}

void Oracle::dropNeedlessFlags(StringRef IR) {
  std::vector<std::string> &Flags = Made.CompileFlags;
  for (size_t Index = Flags.size(); Index--;) {
    StringRef Flag = Flags[Index];
    if (Flag.starts_with("--arch=") || Flag.starts_with("-O"))
      continue;
    std::string Dropped = std::move(Flags[Index]);
    Flags.erase(Flags.begin() + ptrdiff_t(Index));
    ByIR.clear();
    if (!holds(IR))
      Flags.insert(Flags.begin() + ptrdiff_t(Index), std::move(Dropped));
  }
  ByIR.clear();
}

bool Oracle::holds(StringRef IR) {
  auto [Known, IsNew] = ByIR.try_emplace(CacheKey::digestOf(IR), false);
  if (!IsNew)
    return Known->second;
  ++Work.Candidates;
  Replay R;
  if (llvm::errorToBool(compile(IR, {}, R)) || !R.History)
    return false;
  auto IsCulprit = [&](const Step &S) {
    return R.History->string(S.Pass) == Culprit.Pass;
  };
  if (Culprit.Where == Stage::Llvm && !Culprit.Missed &&
      llvm::none_of(R.History->Steps, IsCulprit))
    return false;
  return Known->second = examineIfLikely(R, {}) && find(R.Seen) != NoIndex &&
                         (!Cure || isCured(IR, R, *Cure));
}

} // namespace gestell::reduce
