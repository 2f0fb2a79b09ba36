// address-arithmetic and redundant-move: instructions that do none of the
// source's work. Each votes for whoever put it where it is.

#include "Pressure.h"

namespace gestell {
namespace {

/// Counts suspects by their stage and pass.
class Poll {
public:
  void vote(const Suspect &S) {
    ++Total;
    auto Key = std::make_pair(S.Cause.Where, S.Cause.Pass);
    ++Votes.try_emplace(Key, S, 0).first->second.second;
  }

  Suspicion result() && {
    std::vector<std::pair<Suspect, unsigned>> Ranked;
    for (auto &[Key, Tally] : Votes)
      Ranked.push_back(std::move(Tally));
    llvm::stable_sort(Ranked, [](const auto &A, const auto &B) {
      return A.second > B.second;
    });
    Suspicion Found;
    for (auto &[S, Count] : Ranked) {
      if (Count * 4 < Total * 3)
        S.Cause.Sure = Confidence::Inferred;
      if (S.Cause.Pass.empty() && Found.Otherwise.Where == Stage::Unknown)
        Found.Otherwise = S.Cause;
      if (Count * 5 >= Total)
        Found.Suspects.push_back(std::move(S));
    }
    return Found;
  }

private:
  std::map<std::pair<Stage, std::string>, std::pair<Suspect, unsigned>> Votes;
  unsigned Total = 0;
};

Suspect authorOfArithmetic(const Trail &T, unsigned Inst) {
  const PtxStatement *S = T.statement(Inst);
  if (S && T.Facts.loopOf(Inst) != NoIndex &&
      T.flowOf(*S).loopOf(T.Facts.ptx()->indexOf(*S)) == NoIndex)
    return blamePtxas("the PTX computes these addresses before the loop; ptxas "
                      "computes them again in each trip, to save registers");
  NodeId N = T.machineNode(Inst);
  if (!N)
    return blameNobody("the compiler that made the PTX was not watched");
  if (const Event *Moved = T.movement(N, {Detail::IntoLoop}))
    return blamePass(
        T, *Moved, "moved address arithmetic into " + T.loopName(Moved->Loop));
  const Event &Made = *T.firstOfItsKind(T.Book.irNode(N)).What;
  if (invents(T, Made) && T.role(Made) != PassRole::Copier)
    return blamePass(T, Made,
                     "rewrote the addresses into arithmetic that runs in each "
                     "trip",
                     Confidence::Inferred);
  return blameSource("the source computes each index anew, in a form that "
                     "loop-reduce cannot turn into steps of a pointer",
                     Confidence::Inferred);
}

Suspect authorOfMove(const Trail &T, unsigned Inst) {
  const PtxStatement *S = T.statement(Inst);
  if (!S)
    return blameNobody("there is no PTX to compare the moves with");
  if (!S->is("mov"))
    return blamePtxas("the PTX has no such moves; ptxas adds them to line "
                      "values up in registers");
  NodeId N = T.irNode(Inst);
  if (!N)
    return blameNobody("the PTX has the moves, and the compiler that made it "
                       "was not watched");
  if (T.operation(N) == "phi")
    if (const Event &Made = *T.firstOfItsKind(N).What; invents(T, Made))
      return blamePass(T, Made,
                       "carries values from one trip to the next, which takes "
                       "a move for each");
  return blameSource("the source passes values from one variable to another",
                     Confidence::Inferred);
}

Suspicion poll(const Trail &T, const Observation &Seen,
               function_ref<Suspect(const Trail &, unsigned)> Author) {
  constexpr size_t MostAsked = 256;
  std::vector<unsigned> All = evidenceOf(Seen);
  Poll Votes;
  for (unsigned Inst : ArrayRef(All).take_front(MostAsked))
    Votes.vote(Author(T, Inst));
  return std::move(Votes).result();
}

} // namespace

Suspicion traceAddressArithmetic(const Trail &T, const Observation &Seen) {
  return poll(T, Seen, authorOfArithmetic);
}

Suspicion traceRedundantMove(const Trail &T, const Observation &Seen) {
  return poll(T, Seen, authorOfMove);
}

} // namespace gestell
