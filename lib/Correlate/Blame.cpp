// How a tracer puts its answer.

#include "Tracers.h"

namespace gestell {

Suspect blameSource(std::string Reason, Confidence Sure) {
  return {{Stage::Source, "", {}, Sure, std::move(Reason)}};
}

Suspect blamePtxas(std::string Reason, Confidence Sure) {
  return {{Stage::Ptxas, "", {}, Sure, std::move(Reason)}};
}

Suspect blameNobody(std::string Reason) {
  return {{Stage::Unknown, "", {}, Confidence::Inferred, std::move(Reason)}};
}

Suspect blamePass(const Trail &T, const Event &E, const Twine &Deed,
                  Confidence Sure) {
  Phase When = T.Book.phase(E);
  std::string Pass = T.Book.pass(E).str();
  if (When == Phase::Unwatched || !E.Step)
    return blameNobody("it comes from a step that ran without the plugin");
  if (When == Phase::Input || Pass == "mlir-to-llvmir")
    return blameSource("the input already has it", Confidence::Inferred);
  bool InMlir = When == Phase::Mlir;
  Suspect S{{InMlir ? Stage::Mlir : Stage::Llvm,
             Pass,
             {Pass},
             Sure,
             (Pass + " " + Deed).str()}};
  if (T.role(E) != PassRole::Required)
    (InMlir ? S.Test.SkipMlir : S.Test.Skip) = {Pass};
  return S;
}

Suspect blameMissed(StringRef Pass, std::string Reason, Confidence Sure) {
  return {{Stage::Llvm,
           Pass.str(),
           {Pass.str()},
           Sure,
           std::move(Reason),
           /*Missed=*/true}};
}

Suspicion only(Suspect S) {
  Suspicion Result;
  Result.Suspects.push_back(std::move(S));
  return Result;
}

bool invents(const Trail &T, const Event &E) {
  PassRole Role = T.role(E);
  return !T.isSources(E) && Role != PassRole::Enabler &&
         Role != PassRole::Simplifier;
}

HistoryEntry authorOfChoice(const Trail &T, NodeId Choice) {
  // A choice of addresses may turn into one of offsets; a choice of the values
  // at those addresses is another thing.
  bool SawPointer = false;
  StringRef Own = T.type(T.Book.shape(Choice));
  return T.since(Choice, [&](const Shape &S) {
    if (!llvm::is_contained({"phi", "select"}, T.operation(S)))
      return false;
    bool IsPointer = T.type(S).contains("ptr") || T.type(S).contains("memref");
    SawPointer |= IsPointer;
    return IsPointer ||
           (!SawPointer && T.type(S).take_front() == Own.take_front());
  });
}

std::vector<unsigned> evidenceOf(const Observation &Seen) {
  std::vector<unsigned> All;
  for (ArrayRef<unsigned> Group : Seen.Groups)
    llvm::append_range(All, Group);
  return All;
}

} // namespace gestell
