// A kernel and its ledger, written by hand: each instruction is one line of
// SASS, one of PTX, and the IR node behind them.

#ifndef GESTELL_UNITTESTS_HANDMADE_H
#define GESTELL_UNITTESTS_HANDMADE_H

#include "lib/Correlate/Tracers.h"
#include "test/Tools/SassText.h"

namespace gestell {

class HandMade {
public:
  HandMade() { run("input", Phase::Input); }

  /// Starts the next step; the events that follow are its work.
  Step &run(StringRef Pass, Phase When = Phase::Optimizer) {
    StringId Name = Log.intern(Pass);
    Log.PassesRun.push_back(Name);
    Log.Steps.push_back(
        {Name, When, uint32_t(llvm::count(Log.PassesRun, Name))});
    return Log.Steps.back();
  }

  Shape shape(StringRef Opcode, StringRef Type = "float") {
    return {Log.intern(Opcode), Log.intern(Type)};
  }
  Shape access(StringRef Opcode, unsigned Bytes, unsigned Align) {
    return {Log.intern(Opcode),
            Log.intern(Bytes == 4 ? "float" : "<4 x float>"), Bytes, Align};
  }
  PlaceId line(unsigned Number) {
    Log.Places.push_back({Log.intern("k.cu"), 0, Number, 1});
    return Log.Places.size() - 1;
  }

  NodeId create(const Shape &Is, ArrayRef<NodeId> From = {}) {
    NodeId N = Log.addNode({line(1)});
    happen(N, Verb::Create, Detail::None, Is, From);
    return N;
  }
  void happen(NodeId N, Verb What, Detail How, const Shape &After,
              ArrayRef<NodeId> From = {}) {
    Log.Shapes.push_back(After);
    Log.addEvent(N,
                 {StepId(Log.Steps.size() - 1), What, How,
                  ShapeId(Log.Shapes.size() - 1)},
                 From);
  }
  void move(NodeId N, Detail How) {
    happen(N, Verb::Move, How, Shape(Log.shape(N)));
  }

  /// Gives the index of the new instruction.
  unsigned select(NodeId IR, StringRef Sass, StringRef Ptx) {
    if (Selected.empty())
      run("nvptx-isel", Phase::Selection);
    Selected.push_back(create(shape("machine"), IR));
    (SassText += Sass) += '\n';
    (PtxText += Ptx) += ";\n";
    return Selected.size() - 1;
  }

  /// Traces a finding that lies on all the instructions.
  TraceResult trace(Kind What, Subkind Form = Subkind::Plain) {
    Code = llvm::cantFail(kernelFromText(SassText + "EXIT\n"));
    Module = llvm::cantFail(
        parsePtx(".version 8.0\n.target sm_90\n.entry text()\n{\n"
                 ".reg .b32 %r<9>;\n.reg .b64 %rd<9>;\n" +
                 PtxText + "ret;\n}\n"));
    Observation Seen;
    Seen.Found.What = What;
    Seen.Found.Metrics["wide_bytes"] = 16;
    Seen.Form = Form;
    Seen.Groups.emplace_back();
    for (auto [Index, Machine] : llvm::enumerate(Selected)) {
      Module.Statements[Index].Node = Machine;
      Code.Instructions[Index].PtxLine = Module.Statements[Index].LastLine;
      Seen.Groups.front().push_back(Index);
    }
    Log.sortForQueries();
    KernelFacts Facts(Code, {}, &Module);
    return traceFinding(TraceContext(Facts, {&Module, &Log}), Seen);
  }

  Ledger Log;

private:
  std::vector<NodeId> Selected;
  std::string SassText, PtxText;
  Kernel Code;
  PtxModule Module;
};

/// "llvm licm traced hoisted".
inline std::string summary(const Attribution &Cause) {
  return text("{0}{1}{2} {3} {4}", spelling(Cause.Where),
              Cause.Pass.empty() ? "" : " ", Cause.Pass, spelling(Cause.Sure),
              Cause.Reasons.front().code());
}

inline std::string summary(const TraceResult &Found) {
  return summary(Found.Suspects.front().Cause);
}

} // namespace gestell

#endif
