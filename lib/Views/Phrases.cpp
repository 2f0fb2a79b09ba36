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

/// Splits at each semicolon outside brackets, where code may be quoted.
static SmallVector<std::string> splitClauses(StringRef Sentence) {
  SmallVector<std::string> Clauses(1);
  for (int Depth = 0; !Sentence.empty();) {
    if (Depth <= 0 && Sentence.consume_front("; ")) {
      Clauses.back() += ';';
      Clauses.emplace_back();
      continue;
    }
    Depth += (Sentence.front() == '(') - (Sentence.front() == ')');
    Clauses.back() += Sentence.front();
    Sentence = Sentence.drop_front();
  }
  return Clauses;
}

SmallVector<std::string> causeClauses(const Origin &Cause) {
  SmallVector<std::string> Clauses =
      splitClauses(Cause.Reason.empty() ? culpritText(Cause) : Cause.Reason);
  std::string &First = Clauses.front();
  if (Cause.Where == Stage::Unknown) {
    First.insert(0, Cause.Reason.empty() ? "" : "unknown: ");
    return Clauses;
  }
  bool NamesPass = StringRef(First).contains(Cause.Pass);
  First.insert(First.size() - (Clauses.size() > 1),
               text(" [{0}{1}, {2}]", spelling(Cause.Where),
                    NamesPass ? "" : " pass " + Cause.Pass,
                    spelling(Cause.Sure)));
  return Clauses;
}

std::string causeText(const Origin &Cause) {
  return llvm::join(causeClauses(Cause), " ");
}

std::string experimentText(const Experiment &E) {
  // That the finding goes is what makes an experiment a proof.
  StringRef Result = E.Result;
  if (E.Proof)
    Result.consume_front("it goes: ");
  if (!Result.empty())
    return text("{0}: {1}", E.Change, Result);
  static constexpr StringRef Endings[] = {
      "the finding stays", "the code is the same", "it broke the kernel",
      "the replay failed", "the replay timed out"};
  return text("{0}: {1}", E.Change,
              E.Removed ? "the finding goes"
                        : Endings[static_cast<size_t>(E.Ended)]);
}

std::string fixText(const Fix &Remedy) {
  std::string Result = Remedy.Text;
  if (!Remedy.Result.empty())
    Result = text("{0}: {1}", StringRef(Result).rtrim('.'), Remedy.Result);
  return Remedy.Verified ? Result + " (compiled and checked)" : Result;
}

StringRef adviceText(Kind What) {
  switch (What) {
  case Kind::Spill:
    return "Allow more registers with __launch_bounds__, unroll less, or keep "
           "fewer values live across the loop.";
  case Kind::LocalMemory:
    return "Index the array by constants, by unrolling its loop or inlining "
           "its callee.";
  case Kind::RegisterPressure:
    return "Keep fewer values live at the peak, or cap the registers with "
           "__launch_bounds__.";
  case Kind::NarrowAccess:
    return "Use a vector type or state the alignment, and rule out aliasing "
           "with __restrict__.";
  case Kind::Uncoalesced:
    return "Let neighbouring lanes touch neighbouring addresses, or stage the "
           "data in shared memory.";
  case Kind::BankConflict:
    return "Pad the rows of the tile, or swizzle its index.";
  case Kind::GenericAccess:
    return "Keep each pointer to one address space, and inline the functions "
           "that take it.";
  case Kind::ByteCopy:
    return "Give the data a wider type or a known alignment.";
  case Kind::UnfusedFma:
    return "Write fmaf, or allow contraction and keep the two operations "
           "together.";
  case Kind::Fp64:
    return "Write float literals, and call the float forms of maths functions.";
  case Kind::SlowDiv:
    return "Make the divisor a constant, narrow the type, or multiply by a "
           "reciprocal.";
  case Kind::Expansion:
    return "Use a type and an operation that the hardware has.";
  case Kind::AddressArithmetic:
    return "Step a pointer, or index with a type that cannot wrap.";
  case Kind::RedundantMove:
    return "Unroll the loop so that values need not rotate through registers.";
  case Kind::Divergence:
    return "Branch on a value that a whole warp shares, or move common work "
           "out of the branch.";
  case Kind::AtomicLoop:
    return "Use a type that has a native atomic, or reduce within the warp "
           "first.";
  case Kind::Call:
    return "Inline the callee with __forceinline__.";
  case Kind::Tensor:
    return "Feed fragments with ldmatrix or asynchronous copies, and use a "
           "type that the unit supports.";
  case Kind::Stall:
    return "Start independent loads together, run more warps, or drop the "
           "barrier.";
  }
  llvm_unreachable("every kind is handled");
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
