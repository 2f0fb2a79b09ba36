// The tracers, on hand-made ledgers.

#include "unittests/HandMade.h"
#include "gtest/gtest.h"

namespace gestell {
namespace {

TraceResult traceFloatDivision(HandMade &K, NodeId Division) {
  K.select(Division, "MUFU.RCP R0, R1", "div.rn.f32 %r1, %r2, %r3");
  return K.trace(Kind::SlowDiv, Subkind::FloatDivision);
}

TraceResult traceIntegerDivision(HandMade &K, NodeId Division) {
  K.select(Division, "I2F.U32.RP R0, R1", "div.u32 %r1, %r2, %r3");
  return K.trace(Kind::SlowDiv, Subkind::IntegerDivision);
}

TraceResult traceNarrowLoad(HandMade &K, NodeId Load,
                            StringRef Ptx = "ld.global.b32 %r1, [%rd1]") {
  K.select(Load, "LDG.E R0, desc[UR4][R2.64]", Ptx);
  return K.trace(Kind::NarrowAccess);
}

TEST(Tracers, ADivisionAsWrittenIsTheSources) {
  HandMade K;
  NodeId Written = K.create(K.shape("fdiv"));
  K.run("instcombine");
  EXPECT_EQ(summary(traceFloatDivision(K, K.create(K.shape("fdiv"), Written))),
            "source traced source-divides");
}

TEST(Tracers, ASpeculatedDivisionIsThePasses) {
  HandMade K;
  NodeId Division = K.create(K.shape("fdiv"));
  K.run("simplifycfg");
  K.run("simplifycfg");
  K.move(Division, Detail::Speculated);
  TraceResult Found = traceFloatDivision(K, Division);
  EXPECT_EQ(summary(Found), "llvm simplifycfg traced speculated");
  EXPECT_EQ(Found.Suspects.front().Cause.Run, 2U);
  EXPECT_EQ(Found.Suspects.front().Proves, Effect::RunsLess);
}

TEST(Tracers, DroppedFlagsAreThePasses) {
  HandMade K;
  Shape Fast = K.shape("fdiv");
  Fast.Approximate = true;
  NodeId Division = K.create(Fast);
  K.run("gvn");
  K.happen(Division, Verb::Edit, Detail::Flags, K.shape("fdiv"));
  EXPECT_EQ(summary(traceFloatDivision(K, Division)),
            "llvm gvn traced dropped-flags");
}

TEST(Tracers, AVerdictDoesNotDependOnThePassesName) {
  for (StringRef Name : {"my-pass", "gvn", "instcombine", "dce", "sroa",
                         "inline", "loop-rotate"}) {
    HandMade K;
    NodeId Shift = K.create(K.shape("lshr", "i32"));
    K.run(Name);
    EXPECT_EQ(summary(traceIntegerDivision(
                  K, K.create(K.shape("udiv", "i32"), Shift))),
              text("llvm {0} traced made-division", Name));
  }
}

TEST(Tracers, AConstantDivisorThatAPassTookAwayIsThePasses) {
  HandMade K;
  Shape Cheap = K.shape("udiv", "i32");
  Cheap.ConstantDivisor = true;
  NodeId Division = K.create(Cheap);
  K.run("simplifycfg");
  K.happen(Division, Verb::Edit, Detail::Operands, K.shape("udiv", "i32"));
  EXPECT_EQ(summary(traceIntegerDivision(K, Division)),
            "llvm simplifycfg traced hid-divisor");
}

TEST(Tracers, AnUnrollerIsBlamedForADivisorOnlyIfItRan) {
  for (bool Ran : {true, false}) {
    HandMade K;
    NodeId Division = K.create(K.shape("udiv", "i32"));
    if (Ran)
      K.run("loop-unroll-full");
    K.Log.Decisions.push_back(
        {Division, Reason::LoopTooLarge, 0, K.line(7), 900, 300});
    TraceResult Found = traceIntegerDivision(K, Division);
    EXPECT_EQ(summary(Found),
              Ran ? "llvm loop-unroll-full traced loop-too-large"
                  : "unknown inferred pass-did-not-run");
    EXPECT_EQ(Found.Suspects.front().Test.has(change::UnrollInFull), Ran);
  }
}

TEST(Tracers, ADivisorThatAlsoDependsOnDataIsTheSources) {
  HandMade K;
  NodeId Division = K.create(K.shape("udiv", "i32"));
  K.run("loop-unroll-full");
  K.Log.Decisions.push_back(
      {Division, Reason::LoopTooLarge, 0, K.line(7), 900, 300});
  K.Log.Decisions.push_back({Division, Reason::DataIndex});
  EXPECT_EQ(summary(traceIntegerDivision(K, Division)),
            "source traced run-time-divisor");
}

TEST(Tracers, AVectorThatAPassSplitIsThePasses) {
  HandMade K;
  NodeId Wide = K.create(K.access("load", 16, 16));
  K.run("vector-combine");
  EXPECT_EQ(
      summary(traceNarrowLoad(K, K.create(K.access("load", 4, 16), Wide))),
      "llvm vector-combine traced split-vector");
}

TEST(Tracers, AVectorThatOnlyThePtxHasWasSplitByPtxas) {
  HandMade K;
  EXPECT_EQ(
      summary(traceNarrowLoad(K, K.create(K.access("load", 16, 16)),
                              "ld.global.v4.b32 {%r1, %r2, %r3, %r4}, [%rd1]")),
      "ptxas traced ptxas-split");
}

TEST(Tracers, AnAlignmentIsTheSourcesUnlessAPassLoweredIt) {
  for (unsigned Written : {4, 16}) {
    HandMade K;
    NodeId Old = K.create(K.access("load", 4, Written));
    K.run("instcombine");
    EXPECT_EQ(
        summary(traceNarrowLoad(K, K.create(K.access("load", 4, 4), Old))),
        Written == 4 ? "source traced under-aligned"
                     : "llvm instcombine traced lowered-alignment");
  }
}

TEST(Tracers, APointerFromATableThatAPassMadeIsThePasses) {
  for (StringRef Written : {"phi", "load"}) {
    HandMade K;
    NodeId Old = K.create(K.shape(Written, "ptr")),
           Access = K.create(K.access("load", 4, 4));
    K.run("simplifycfg");
    K.Log.Decisions.push_back(
        {Access, Reason::LoadedPointer, K.create(K.shape("load", "ptr"), Old)});
    K.select(Access, "LD.E R0, desc[UR4][R2.64]", "ld.b32 %r1, [%rd1]");
    EXPECT_EQ(summary(K.trace(Kind::GenericAccess)),
              Written == "phi" ? "llvm simplifycfg traced pointer-table"
                               : "source traced loaded-pointer");
  }
}

TEST(Tracers, AnUndonePrefetchIsThePasses) {
  HandMade K;
  NodeId Ahead = K.create(K.access("load", 4, 4));
  K.run("sroa").Unwraps = true;
  NodeId Carried = K.create(K.shape("phi"));
  K.run("instcombine");
  K.select(K.create(K.access("load", 4, 4), {Ahead, Carried}),
           "LDG.E R0, desc[UR4][R2.64]", "ld.global.b32 %r1, [%rd1]");
  EXPECT_EQ(summary(K.trace(Kind::Stall, Subkind::LoneLoad)),
            "llvm instcombine traced undid-prefetch");
}

TEST(Tracers, AnIndexThatAPassChangedIsNotYetTheSources) {
  for (bool Changed : {false, true}) {
    HandMade K;
    NodeId Access = K.create(K.access("load", 4, 4));
    K.run("reassociate");
    if (Changed)
      K.happen(Access, Verb::Edit, Detail::Operands, K.access("load", 4, 4));
    K.select(Access, "LDG.E R0, desc[UR4][R2.64]", "ld.global.b32 %r1, [%rd1]");
    TraceResult Found = K.trace(Kind::Uncoalesced);
    EXPECT_EQ(summary(Found), Changed ? "source inferred source-index"
                                      : "source traced source-index");
    EXPECT_EQ(Found.Authors.size(), size_t(Changed));
  }
}

TEST(Tracers, WhatTheLedgerDoesNotExplainIsUnknown) {
  HandMade K;
  K.select(K.create(K.shape("call")), "CALL.REL.NOINC 0x10", "call.uni f, ()");
  EXPECT_EQ(summary(K.trace(Kind::Call)), "unknown inferred not-in-ledger");
}

} // namespace
} // namespace gestell
