// call: a function that was not inlined. A call costs a few instructions and a
// jump each way, and nothing is scheduled across it, so it matters where it
// runs often and the callee does little. ptxas's own routines are left to the
// checks of the operations that they stand for.

#include "Checks.h"
#include "llvm/Demangle/Demangle.h"

namespace gestell {

namespace {

/// The instruction slots of the call, the return, their addresses and the moves
/// of the arguments, with those that the two jumps lose.
constexpr double Overhead = 16;

enum class CalleeKind : uint8_t {
  Function,
  Pointer,
  Recursive,
  Library,
  Heap,
  Print,
  External, ///< In another translation unit.
};

std::optional<CalleeKind> calleeKindOf(const KernelFacts &Facts,
                                       const Instruction &Call) {
  const Kernel &K = Facts.kernel();
  if (Call.Callee == "vprintf" &&
      Facts.coldReason(Call.index()) == ColdReason::Print)
    return CalleeKind::Print;
  if (!runs(Facts, Call.index()) || Call.isFailure() ||
      Call.Callee.starts_with("__cuda_"))
    return std::nullopt;
  if (Call.Callee.empty())
    return CalleeKind::Pointer;
  if (Call.Callee == "malloc" || Call.Callee == "free")
    return CalleeKind::Heap;
  if (Call.Callee.starts_with("__internal_") ||
      Call.Callee.starts_with("__nv_"))
    return CalleeKind::Library;
  unsigned Routine = K.routineCalledBy(Call);
  if (Routine == NoIndex && Call.Callee == K.Name)
    return CalleeKind::Recursive;
  if (Routine == NoIndex)
    return K.Neighbours && llvm::is_contained(*K.Neighbours, Call.Callee)
               ? CalleeKind::Function
               : CalleeKind::External;
  return Routine == Call.Routine ? CalleeKind::Recursive : CalleeKind::Function;
}

/// The instructions that one call runs in its callee; 0 if that is not known.
double workOf(const KernelFacts &Facts, const Instruction &Call) {
  unsigned Routine = Facts.kernel().routineCalledBy(Call);
  if (Routine == NoIndex)
    return 0;
  const Subroutine &Callee = Facts.kernel().Subroutines[Routine];
  double Work = 0;
  for (unsigned Index = Callee.Begin; Index < Callee.End; ++Index)
    Work += Facts.weight(Index);
  return Work / std::max(1.0, Facts.weight(Callee.Begin));
}

std::pair<Message, Message> wordsFor(CalleeKind Callee, StringRef Name) {
  std::string Plain = llvm::demangle(Name);
  switch (Callee) {
  case CalleeKind::Function:
    return {finding::ToFunction(Plain), advice::Inline()};
  case CalleeKind::Pointer:
    return {finding::ThroughPointer(), advice::ChooseStatically()};
  case CalleeKind::Recursive:
    return {finding::ToItself(Plain), advice::WriteAsLoop()};
  case CalleeKind::Library:
    return {finding::IntoLibrary(Plain), advice::CheaperFunction()};
  case CalleeKind::Heap:
    return {finding::ToFunction(Plain), advice::AllocateBefore()};
  case CalleeKind::Print:
    return {finding::ToFunction("printf"), advice::DropPrintf()};
  case CalleeKind::External:
    break;
  }
  return {finding::ToOtherFile(Plain), advice::DefineInHeader()};
}

bool matters(const KernelFacts &Facts, const Observation &Seen,
             CalleeKind Callee, double Work) {
  constexpr double MinShare = 0.15;
  constexpr double MinCalls = 4;
  unsigned First = Seen.Groups.front().front();
  if (Callee == CalleeKind::Library || Callee == CalleeKind::Print)
    return false;
  if (Callee == CalleeKind::Heap)
    return isHot(Facts, First);
  if (Callee == CalleeKind::Recursive)
    return Overhead * Seen.Groups.size() >= MinShare * Work;
  double Calls = 0;
  for (const Group &Members : Seen.Groups)
    Calls += Facts.weight(Members.front());
  return Calls >= MinCalls &&
         Overhead * Calls >= MinShare * Facts.totalWeight();
}

} // namespace

void checkCall(const KernelFacts &Facts, std::vector<Observation> &Out) {
  std::map<std::pair<CalleeKind, StringRef>, Occurrences> ByCallee;
  for (const Instruction &I : Facts.instructions())
    if (std::optional<CalleeKind> Callee =
            I.isCall() ? calleeKindOf(Facts, I) : std::nullopt)
      ByCallee[{*Callee, I.Callee}].push_back({I.index()});

  for (auto &[Key, All] : ByCallee) {
    auto [Callee, Name] = Key;
    // One function that stays out of line is one cause, wherever it is called.
    Occurrences Sites;
    for (Occurrences &Cause : foldByPlace(Facts, std::move(All)))
      llvm::append_range(Sites, Cause);
    llvm::stable_sort(Sites, [&](const Group &A, const Group &B) {
      return Facts.weight(A.front()) > Facts.weight(B.front());
    });
    Observation Seen = observe(Facts, Kind::Call, std::move(Sites));
    double Work = workOf(Facts, Facts.instruction(Seen.Groups[0][0]));
    auto [Target, Advice] = wordsFor(Callee, Name);
    Finding &Found = Seen.Found;
    auto Rounded = static_cast<uint64_t>(Work);
    Found.Message = render(
        finding::Calls(countPerTrip(Facts, Seen), Target, eachTrip(Facts, Seen),
                       Rounded ? finding::CalleeRuns(Rounded) : Message()));
    Found.Metrics["calls"] = Seen.Groups.size();
    if (Rounded)
      Found.Metrics["callee_instructions"] = static_cast<double>(Rounded);
    Seen.Advice = {Advice};
    // Inlining saves the call's overhead, and a buffer saves the heap's work.
    // The estimate follows neither a recursion nor a pointer, so it cannot
    // price them.
    bool Matters = matters(Facts, Seen, Callee, Work);
    grade(
        Facts, Seen,
        Matters && Callee != CalleeKind::Function ? Evidence::Customary
                                                  : evidence(false, Matters),
        WhatIf().scale(instructionsOf(Seen.Groups), Work / (Work + Overhead)));
    Out.push_back(std::move(Seen));
  }
}

} // namespace gestell
