// Says whether a piece of IR still shows a finding, with the same culprit. It
// stops at the first stage that rules the finding out, because nvdisasm takes
// longer to start than all the others take to run.

#include "Oracle.h"
#include "gestell/Binary/Sass.h"
#include "gestell/Correlate/PassRoles.h"
#include "gestell/Report/Kinds.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

namespace gestell::reduce {

Oracle::Oracle(const TracedKernel &Original, unsigned Index, Recipe Compile,
               const Toolchain &Tools, const ScratchFolder &Scratch)
    : Sought(Original.Observations[Index]), KernelName(Original.Code->Name),
      Shape(Original.Facts->launch()), Compile(std::move(Compile)),
      Runs(this->Compile, Tools, Serial), Scratch(Scratch) {
  if (Shape.BlockFrom == LaunchSource::Assumed ||
      Shape.BlockFrom == LaunchSource::Kernel)
    Shape.Block.reset();
  else
    Shape.BlockFrom = LaunchSource::Option;
}

Error Oracle::compile(StringRef IR, const Variant &Changes, Replay &Into) {
  Expected<std::string> File = Scratch.write(TestName, IR);
  if (!File)
    return File.takeError();
  std::vector<std::string> Args = Compile.CompileFlags;
  llvm::append_range(Args, Changes.settings().CompileFlags);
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

bool Oracle::examineIfLikely(Replay &R, const Variant &Changes) {
  std::vector<std::string> PtxasFlags = Changes.settings().PtxasFlags;
  auto [Known, IsNew] = ByPtx.try_emplace(
      CacheKey("ptx").add(R.Text).addList(PtxasFlags).digest());
  std::optional<Kernel> &Built = Known->second;
  if (IsNew && R.Ptx->function(KernelName)) {
    Built = llvm::expectedToOptional(
        Runs.assembleKernel(R.Text, *R.Ptx, KernelName, PtxasFlags, nullptr));
  }
  if (!Built || !mayShow(*Built)) {
    Built.reset();
    return false;
  }
  R.Code = *Built;
  std::string &Listing = ListingByCode[CacheKey::digestOf(R.Code.Code)];
  if (Listing.empty()) {
    Listing = llvm::expectedToOptional(
                  Runs.Tools.disassemble(R.Code.Target.name(), R.Code.Code))
                  .value_or("");
  }
  if (llvm::errorToBool(parseSass(Listing, &R.Code)))
    return false;
  R.Traced =
      traceKernel(R.Code, {&*R.Ptx, R.History ? &*R.History : nullptr}, Shape);
  return true;
}

bool Oracle::isAlike(const Observation &Seen) const {
  return Seen.Found.What == Sought.Found.What &&
         (Seen.Found.isWarning() || !MustWarn) &&
         (Seen.Form == Sought.Form || Sought.Found.What == Kind::Fp64);
}

template <typename Cause>
static bool sameCulprit(const Cause &A, const Origin &B) {
  return A.Where == B.Where && A.Pass == B.Pass;
}

bool Oracle::isSought(const Observation &Seen, const TraceResult &Lead) const {
  if (!isAlike(Seen))
    return false;
  return llvm::any_of(
      ArrayRef(Lead.Suspects).take_front(MustLead ? 1 : Lead.Suspects.size()),
      [&](const Suspect &S) { return sameCulprit(S.Cause, Culprit); });
}

unsigned Oracle::find(const TracedKernel &E) const {
  for (auto [Index, Seen] : llvm::enumerate(E.Observations))
    if (isSought(Seen, E.Traces[Index]))
      return Index;
  return NoIndex;
}

bool Oracle::isCured(StringRef IR, const Replay &Uncured,
                     const Variant &Changes) {
  Replay Cured;
  if (llvm::errorToBool(compile(IR, Changes, Cured)) ||
      (Cured.Text == Uncured.Text && !Changes.has(change::PtxasFlag)))
    return false;
  return !examineIfLikely(Cured, Changes) ||
         llvm::none_of(Cured.Traced.Observations,
                       [&](const Observation &Seen) { return isAlike(Seen); });
}

/// The proof of the culprit, in a form that does not depend on lines or names.
std::optional<Variant> Oracle::cureFor(const TraceResult &Lead) const {
  const auto Guilty = llvm::find_if(Lead.Suspects, [&](const Suspect &S) {
    return sameCulprit(S.Cause, Culprit) && !S.Test.empty();
  });
  if (Guilty == Lead.Suspects.end())
    return std::nullopt;
  constexpr unsigned Threshold = 20000;
  Variant Changes;
  for (const Override &C : Guilty->Test.changes())
    if (C.is(change::SkipPass) || C.is(change::PtxasFlag))
      Changes.add(C);
    else
      for (std::string &Flag : Variant(C).stockFlags(Threshold).value_or(
               std::vector<std::string>()))
        Changes.add(Override{&change::LlvmFlag, std::move(Flag)});
  // The passes that redo the culprit's work are the rest of its chain.
  if (Changes.has(change::SkipPass))
    for (const std::string &Pass : Sought.Found.Cause.Chain)
      if (isOptional(Pass))
        Changes.add(Override{&change::SkipPass, Pass});
  return Changes.empty() ? std::nullopt : std::optional(Changes);
}

Expected<unsigned> Oracle::examineFully(StringRef IR, Replay &Into) {
  if (Error E = compile(IR, {}, Into))
    return E;
  return examineIfLikely(Into, {}) ? find(Into.Traced) : NoIndex;
}

Error Oracle::calibrate(StringRef IR) {
  Culprit = Sought.Found.Cause;
  Replay First;
  Expected<unsigned> Index = examineFully(IR, First);
  if (!Index)
    return Index.takeError();
  const TracedKernel &E = First.Traced;
  // What happened before the IR is, to the IR, the work of its source.
  if (*Index == NoIndex && Culprit.Where != Stage::Llvm &&
      Culprit.Where != Stage::Ptxas)
    if (auto Seen =
            llvm::find_if(E.Observations, [&](auto &O) { return isAlike(O); });
        Seen != E.Observations.end()) {
      Culprit = Seen->Found.Cause;
      *Index = Seen - E.Observations.begin();
    }
  if (*Index == NoIndex)
    return failure(
        "the {0} finding of {1}{2} does not show when its LLVM IR is compiled "
        "alone, so there is nothing to reduce; give the source, or IR from "
        "before the pass",
        spelling(Sought.Found.What), KernelName,
        Culprit.Pass.empty() ? "" : ", from " + Culprit.Pass + ",");

  const Observation &Seen = E.Observations[*Index];
  const TraceResult &Lead = E.Traces[*Index];
  MustWarn = Seen.Found.isWarning();
  MustLead = sameCulprit(Lead.Suspects.front().Cause, Culprit);
  if (std::optional<Variant> Changes = cureFor(Lead);
      Changes && isCured(IR, First, *Changes))
    Cure = std::move(Changes);
  // In these, any instruction may stand for the finding.
  if (!hasTrait(Seen.Found.What, trait::AnyInstruction))
    for (unsigned Inst : ArrayRef(Seen.Groups.front()).take_front(2))
      Operations.push_back(
          operationAt(First.Code, size_t(Inst) * InstructionBytes));
  return Error::success();
}

void Oracle::dropNeedlessFlags(StringRef IR) {
  std::vector<std::string> &Flags = Compile.CompileFlags;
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
  Replay R;
  if (llvm::errorToBool(compile(IR, {}, R)) || !R.History)
    return false;
  auto IsCulprit = [&](const Step &S) {
    return R.History->string(S.Pass) == Culprit.Pass;
  };
  if (Culprit.Where == Stage::Llvm && !Culprit.Missed &&
      llvm::none_of(R.History->Steps, IsCulprit))
    return false;
  return Known->second = examineIfLikely(R, {}) && find(R.Traced) != NoIndex &&
                         (!Cure || isCured(IR, R, *Cure));
}

} // namespace gestell::reduce
