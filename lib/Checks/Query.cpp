// query: the instructions that --explain names. No check looks for them.

#include "Checks.h"

namespace gestell {

void checkQuery(const KernelFacts &, std::vector<Observation> &) {}

static Group matchesOf(const KernelFacts &Facts, const Question &Asked) {
  Group Found;
  for (const Instruction &I : Facts.instructions()) {
    std::string Own = I.Mnemonic.str() + ".";
    SourceLine Place = placeOf(Facts, I.index());
    if (!I.IsPadding && StringRef(Own).starts_with(Asked.Opcode + ".") &&
        (!Asked.Place || std::tie(Place.Line, Place.File) ==
                             std::tie(Asked.Place.Line, Asked.Place.File)))
      Found.push_back(I.index());
  }
  return Found;
}

static double runsOf(const KernelFacts &Facts,
                     ArrayRef<unsigned> Instructions) {
  double Runs = 0;
  for (unsigned Inst : Instructions)
    Runs += estimateOf(Facts).executions(Inst);
  return Runs;
}

std::optional<Question> findQuestion(const KernelFacts &Facts,
                                     StringRef Asked) {
  Question Q{Asked.upper()};
  if (uint64_t Offset = 0; !Asked.getAsInteger(0, Offset)) {
    if (Offset % InstructionBytes ||
        Offset / InstructionBytes >= Facts.instructions().size())
      return std::nullopt;
    Q.Instruction = Offset / InstructionBytes;
    Q.Opcode = Facts.instruction(Q.Instruction).Mnemonic;
    Q.Place = placeOf(Facts, Q.Instruction);
  }
  Group Found = matchesOf(Facts, Q);
  if (Found.empty())
    return std::nullopt;
  // One instruction cannot be told from its twins on the line, so it is gone if
  // its executions are. Less unrolling leaves those as they were.
  if (Q.Instruction != NoIndex)
    Q.LeastRuns = runsOf(Facts, Found) - runsOf(Facts, Q.Instruction) / 2;
  return Q;
}

std::optional<Observation> observeQuestion(const KernelFacts &Facts,
                                           const Question &Asked,
                                           bool InReplay) {
  Group Found = matchesOf(Facts, Asked);
  if (Found.empty() || runsOf(Facts, Found) < Asked.LeastRuns)
    return std::nullopt;
  if (!InReplay && Asked.Instruction != NoIndex)
    Found = {Asked.Instruction};
  leadWithBusiestLine(Facts, Found);
  const Instruction &First = Facts.instruction(Found.front());
  Observation Seen = observe(Facts, Kind::Query, {Found});
  Seen.Found.Message = render(
      Found.size() == 1
          ? finding::AskedAboutOne(First.Text, text("{0:x4}", First.Offset))
          : finding::AskedAboutAll(Found.size(), Asked.Opcode));
  return Seen;
}

} // namespace gestell
