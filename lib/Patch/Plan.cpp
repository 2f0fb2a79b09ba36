// Each fix was verified alone, in one input and for one target. So the fixes
// that are chosen are made in memory, and all inputs are analysed again. A fix
// that then makes anything slower is dropped, and those that the new report
// has are the next round. A second run therefore finds nothing to do.

#include "gestell/Bisect/Bisect.h"
#include "gestell/Patch/Patch.h"
#include "gestell/Report/Edits.h"
#include "gestell/Report/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"
#include <set>

using namespace gestell;

namespace {

using Texts = std::map<std::string, std::string>;

struct Choice {
  const KernelReport *In;
  const Finding *For;

  const Fix &fix() const { return For->Remedy; }
  /// Lines move from round to round.
  std::string key() const {
    return In->Name + " " + fix().Code + " " +
           std::to_string(fix().Edits.size()) + fix().Edits.back().Text;
  }
  std::string describe() const {
    return text("{0}:{1}: {2} [{3}]", For->Source.File, For->Source.Line,
                fix().Text, spelling(For->What));
  }
};

class Planner {
public:
  Planner(const Report &First, ArrayRef<Kind> Accepted,
          ArrayRef<std::string> Inputs, DriverOptions Options,
          const Toolchain &Tools)
      : First(First), Accepted(Accepted), Inputs(Inputs),
        Options(std::move(Options)), Tools(Tools) {}

  Expected<Patch> run();

private:
  const Report &latest() const { return Later ? *Later : First; }
  bool isWanted(const Choice &C) const;
  std::vector<Choice> choose() const;
  Error load(const std::string &Path);
  Expected<Texts> edit(ArrayRef<Choice> Chosen);
  std::string harmIn(Report &Now) const;
  Error tryOut(ArrayRef<Choice> Chosen);
  void listHeldBack();

  const Report &First;
  ArrayRef<Kind> Accepted;
  ArrayRef<std::string> Inputs;
  DriverOptions Options;
  const Toolchain &Tools;
  std::optional<Report> Later;
  /// By absolute path.
  std::map<std::string, PatchedFile> Files;
  std::set<std::string> Dropped;
  Patch Result;
};

} // namespace

/// Why a verified fix is made only if its kind is asked for; empty if it is
/// made unasked.
static StringRef whyHeldBack(const Finding &F) {
  if (!F.Remedy.Caveat.empty())
    return F.Remedy.Caveat;
  return F.isWarning() ? "" : "its gain is small or in doubt";
}

bool Planner::isWanted(const Choice &C) const {
  return C.fix().Verified && !C.fix().Withdrawn && !C.fix().Edits.empty() &&
         !Dropped.count(C.key()) &&
         (whyHeldBack(*C.For).empty() ||
          llvm::is_contained(Accepted, C.For->What));
}

/// Of each kernel, all fixes if they are known to go together; else the one for
/// the costliest finding.
std::vector<Choice> Planner::choose() const {
  std::vector<Choice> Chosen;
  std::vector<SourceEdit> All;
  for (const KernelReport &K : latest().Kernels) {
    bool TakesAll = K.Together && K.Together->Verified &&
                    llvm::all_of(K.Findings, [&](const Finding &F) {
                      return !F.Remedy.Verified || isWanted({&K, &F});
                    });
    for (const Finding &F : K.Findings) {
      size_t Before = All.size();
      if (!isWanted({&K, &F}) || !mergeEdits(All, F.Remedy.Edits))
        continue;
      if (All.size() > Before)
        Chosen.push_back({&K, &F});
      if (!TakesAll)
        break;
    }
  }
  return Chosen;
}

Error Planner::load(const std::string &Path) {
  auto [Known, IsNew] = Files.try_emplace(absolutePath(Path));
  PatchedFile &File = Known->second;
  if (IsNew) {
    if (Error E = readFile(Path).moveInto(File.Before))
      return failure("{0}; fixes need the files that were analysed, at the "
                     "paths that the report gives",
                     toString(std::move(E)));
    std::tie(File.Path, File.After) = std::tie(Path, File.Before);
  }
  auto Seen = llvm::find_if(latest().Sources, [&](const SourceFile &Source) {
    return Source.Path == Path;
  });
  if (Seen == latest().Sources.end() || Seen->Sha256.empty())
    return failure("the report does not say what '{0}' held, so it cannot be "
                   "fixed safely; analyse it again",
                   Path);
  if (!StringRef(Seen->Sha256)
           .equals_insensitive(llvm::toHex(
               llvm::SHA256::hash(llvm::arrayRefFromStringRef(File.After)))))
    return failure("'{0}' has changed since it was analysed, so nothing was "
                   "fixed; analyse it again",
                   Path);
  return Error::success();
}

/// All files that are edited so far, with \p Chosen made too.
Expected<Texts> Planner::edit(ArrayRef<Choice> Chosen) {
  std::map<std::string, std::vector<SourceEdit>> ByFile;
  std::vector<SourceEdit> All;
  for (const Choice &C : Chosen)
    mergeEdits(All, C.fix().Edits);
  for (const SourceEdit &Edit : All)
    ByFile[Edit.At.File].push_back(Edit);
  Texts Edited = Options.Unsaved;
  for (const auto &[Path, Edits] : ByFile) {
    std::string Whole = absolutePath(Path);
    if (Error E = load(Path))
      return E;
    if (Error E = applyEdits(Files[Whole].After, Edits).moveInto(Edited[Whole]))
      return E;
  }
  return Edited;
}

/// What is worse in \p Now than before; empty if nothing is.
std::string Planner::harmIn(Report &Now) const {
  for (const InputReport &In : Now.Inputs)
    if (!In.Failure.empty() &&
        llvm::none_of(First.Inputs, [&](const InputReport &Was) {
          return Was.Path == In.Path && !Was.Failure.empty();
        }))
      return In.Path + " no longer compiles";
  constexpr double Noise = 1.02;
  for (const Report *Earlier : {&First, &latest()}) {
    Report Copy = Now;
    for (const KernelDiff &K : diffOnOneLaunch(*Earlier, Copy).Kernels)
      if (K.Old && K.New &&
          ((K.Time && K.Time->ratio() > Noise) ||
           K.New->SpillBytes > K.Old->SpillBytes))
        return text("{0} gets slower on {1}", qualifiedName(*K.New),
                    K.New->Arch);
  }
  return "";
}

/// Makes \p Chosen, or else a first part of them. Those that are left come up
/// again in the next round.
Error Planner::tryOut(ArrayRef<Choice> Chosen) {
  DriverOptions Edited = Options;
  if (Error E = edit(Chosen).moveInto(Edited.Unsaved))
    return E;
  std::optional<Report> Now;
  std::string Harm;
  if (errorToBool(analyze(Inputs, Edited, Tools).moveInto(Now)))
    Harm = "the source no longer compiles";
  else
    Harm = harmIn(*Now);
  if (!Harm.empty() && Chosen.size() > 1)
    return tryOut(Chosen.take_front(Chosen.size() / 2));
  if (!Harm.empty()) {
    Dropped.insert(Chosen.front().key());
    Result.LeftOut.push_back(Chosen.front().describe() + ": with it, " + Harm);
    return Error::success();
  }
  for (const Choice &C : Chosen)
    Result.Made.push_back(C.describe());
  for (const auto &[Path, Bytes] : Edited.Unsaved)
    Files[Path].After = Bytes;
  Options.Unsaved = std::move(Edited.Unsaved);
  Later = std::move(Now);
  return Error::success();
}

void Planner::listHeldBack() {
  // One edit may cure many findings, in many instances.
  std::set<std::tuple<StringRef, unsigned, StringRef>> Listed;
  for (const KernelReport &K : First.Kernels)
    for (const Finding &F : K.Findings) {
      const Fix &Own = F.Remedy;
      if (!Own.Verified || Own.Withdrawn || Own.Edits.empty() ||
          whyHeldBack(F).empty() || llvm::is_contained(Accepted, F.What) ||
          llvm::any_of(K.Findings, [&](const Finding &Other) {
            return Other.Remedy.Text == Own.Text && isWanted({&K, &Other});
          }))
        continue;
      const SourceLine &At = Own.Edits.front().At;
      if (Listed.emplace(At.File, At.Line, Own.Text).second)
        Result.LeftOut.push_back(text("{0}: {1}; --accept={2} takes it",
                                      Choice{&K, &F}.describe(), whyHeldBack(F),
                                      spelling(F.What)));
    }
}

Expected<Patch> Planner::run() {
  // What a GPU refuted stays refuted, though the edited code was never timed.
  for (const KernelReport &K : First.Kernels)
    for (const Finding &F : K.Findings)
      if (F.Remedy.Withdrawn && !F.Remedy.Edits.empty())
        Dropped.insert(Choice{&K, &F}.key());
  // Each round makes some kernel faster, but may cost another a little.
  constexpr unsigned MostRounds = 16;
  for (unsigned Round = 0;; ++Round) {
    std::vector<Choice> Chosen = choose();
    if (Chosen.empty())
      break;
    if (Round == MostRounds) {
      for (const Choice &C : Chosen)
        Result.LeftOut.push_back(C.describe() + ": run --fix again for it");
      break;
    }
    if (Error E = tryOut(Chosen))
      return E;
  }
  listHeldBack();
  for (auto &[Path, File] : Files)
    if (File.After != File.Before)
      Result.Files.push_back(std::move(File));
  return std::move(Result);
}

Expected<Patch> gestell::planFixes(const Report &Found, ArrayRef<Kind> Accepted,
                                   ArrayRef<std::string> Inputs,
                                   DriverOptions Options,
                                   const Toolchain &Tools) {
  // Later rounds only estimate, and write nothing.
  Options.Profiles = Options.RunCommand = Options.Explain = {};
  Options.SaveTemps = Options.SaveVariants = "";
  Options.Timeline = Options.ShowIR = Options.DebugTracers = false;
  Options.Diagnostics = nullptr;
  Options.Reduce.reset();
  return Planner(Found, Accepted, Inputs, std::move(Options), Tools).run();
}
