// The words in which every view describes the parts of a report.

#include "Phrases.h"
#include "gestell/Report/Names.h"
#include "llvm/ADT/StringExtras.h"
#include <array>

namespace gestell {

std::string placeText(const SourceLine &Place) {
  return text("{0}:{1}", Place.File, Place.Line);
}

std::string placeText(const SourceLine &Place, StringRef Home) {
  return Place.File == Home ? text("line {0}", Place.Line) : placeText(Place);
}

std::string placesText(ArrayRef<SourceLine> Places, StringRef Home) {
  constexpr size_t MostShown = 8;
  SmallVector<std::string> Here, Parts;
  for (const SourceLine &Place : Places.take_front(MostShown)) {
    if (Place.File == Home)
      Here.push_back(std::to_string(Place.Line));
    else
      Parts.push_back(placeText(Place));
  }
  if (!Here.empty())
    Parts.insert(Parts.begin(), (Here.size() == 1 ? "line " : "lines ") +
                                    llvm::join(Here, ", "));
  std::string Result = llvm::join(Parts, ", ");
  if (Places.size() > MostShown)
    Result += text(" and {0} more", Places.size() - MostShown);
  return Result;
}

std::string culpritText(const Origin &Cause) {
  switch (Cause.Where) {
  case Stage::Unknown:
    return "unknown";
  case Stage::Source:
    return "the source";
  case Stage::Frontend:
    return "the front end";
  case Stage::Ptxas:
    return "ptxas";
  case Stage::Mlir:
  case Stage::Llvm:
    break;
  }
  StringRef Compiler = Cause.Where == Stage::Mlir ? "MLIR" : "LLVM";
  if (Cause.Pass.empty())
    return Compiler.str();
  return text("{0} pass {1}{2}", Compiler, Cause.Pass,
              Cause.Missed ? " missed it" : "");
}

SmallVector<std::string> causeClauses(const Origin &Cause) {
  SmallVector<std::string> Clauses(Cause.Clauses.begin(), Cause.Clauses.end());
  if (Clauses.empty())
    Clauses.push_back(Cause.Reason.empty() ? culpritText(Cause) : Cause.Reason);
  for (std::string &Clause : llvm::drop_end(Clauses))
    Clause += ';';
  std::string &First = Clauses.front();
  if (Cause.Where == Stage::Unknown) {
    First.insert(0, Cause.Reason.empty() ? "" : "unknown: ");
    return Clauses;
  }

  First.insert(
      First.size() - (Clauses.size() > 1),
      text(" [{0}, {1}]", spelling(Cause.Where), spelling(Cause.Sure)));
  return Clauses;
}

std::string causeText(const Origin &Cause) {
  return llvm::join(causeClauses(Cause), " ");
}

std::string experimentText(const Experiment &E) {
  // That the finding goes is what makes an experiment a proof.
  StringRef Result = E.Proof && !E.Price.empty() ? E.Price : E.Result;
  if (!Result.empty())
    return text("{0}: {1}", E.Change, Result);
  static constexpr StringRef Endings[] = {
      "the finding stays", "the code is the same", "it broke the kernel",
      "the replay failed", "the replay timed out"};
  return text("{0}: {1}", E.Change,
              E.Removed ? "the finding goes"
                        : Endings[static_cast<size_t>(E.Ended)]);
}

bool isPartOfAnother(const Finding &F, const KernelReport &K) {
  auto First = llvm::find_if(K.Findings, [&](const Finding &Other) {
    return Other.SharedCause == F.SharedCause;
  });
  return F.SharedCause && First != K.Findings.end() && &*First != &F &&
         First->Level >= F.Level;
}

StringRef nvccText(bool InNvcc) {
  return InNvcc ? "has it too" : "does not have it: it is clang's alone";
}

std::string fixText(const Fix &Remedy) {
  std::string Result = Remedy.Text;
  if (!Remedy.Result.empty())
    Result = text("{0}: {1}", StringRef(Result).rtrim('.'), Remedy.Result);
  if (Remedy.Withdrawn)
    return "withdrawn after timing: " + Remedy.Text;
  return Remedy.Verified ? Result + " (compiled and checked)" : Result;
}

std::string limitText(const ScheduleReport &S) {
  if (S.Limit == "pipe" && !S.LimitPipe.empty())
    return text("the {0} pipe", S.LimitPipe);
  if (S.Limit == "memory")
    return "memory traffic";
  return S.Limit == "issue" ? "instruction issue" : S.Limit;
}

std::string accessText(const AccessReport &A) {
  if (!A.Actual)
    return {};
  std::string Result =
      counted(*A.Actual, A.Space == "shared" ? "wavefront" : "sector");
  if (A.Ideal && *A.Ideal < *A.Actual)
    Result += text(" where {0} would do", *A.Ideal);
  return A.Condition.empty() ? Result : text("{0} ({1})", Result, A.Condition);
}

std::string occupancyText(const KernelReport &K) {
  return K.Occupancy ? text("{0}%", K.Occupancy->percent()) : "?";
}

std::string loopPlaceText(const LoopReport &L, const KernelReport &K) {
  return L.Source ? placeText(L.Source, K.Source.File)
                  : text("offset {0:x}", L.Header);
}

std::string figureText(std::optional<unsigned> Value) {
  return Value ? std::to_string(*Value) : "?";
}

/// A kernel's names, from the shortest to the most exact.
static std::array<std::string, 4> candidateLabels(const KernelReport &K) {
  constexpr size_t LongestLabel = 72;
  std::string Qualified = qualifiedName(K), Short = Qualified;
  if (size_t Open = Short.find('<');
      Short.size() > LongestLabel && Open != std::string::npos)
    Short = Short.substr(0, Open) + "<…>";
  return {Short, Qualified, stableName(K), K.Name};
}

KernelLabels::KernelLabels(ArrayRef<const KernelReport *> Kernels) {
  llvm::StringMap<std::array<std::string, 4>> Candidates;
  std::array<llvm::StringMap<unsigned>, 4> Uses;
  for (const KernelReport *K : Kernels) {
    auto [Entry, IsNew] = Candidates.try_emplace(K->Name, candidateLabels(*K));
    if (IsNew)
      for (auto [Count, Label] : llvm::zip(Uses, Entry->second))
        ++Count[Label];
  }
  for (const auto &Entry : Candidates)
    for (auto [Count, Label] : llvm::zip(Uses, Entry.second))
      if (Count[Label] == 1)
        Labels.try_emplace(Entry.first(), Label);
}

static std::vector<const KernelReport *> kernelsOf(const Report &R) {
  std::vector<const KernelReport *> Kernels;
  llvm::append_range(Kernels, llvm::make_pointer_range(R.Kernels));
  return Kernels;
}

KernelLabels::KernelLabels(const Report &R) : KernelLabels(kernelsOf(R)) {}

} // namespace gestell
