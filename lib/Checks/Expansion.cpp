// expansion: what the source writes as one operation, and the GPU runs as a
// long sequence. Each form has its own evidence, since the length of a line's
// code says nothing: unrolling makes any line long.

#include "Checks.h"
#include "SourceText.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace gestell {

namespace {

constexpr unsigned MinInstructions = 10;

struct Sequence {
  Message What;
  std::vector<Message> Advice;
  /// Whether the same result can be had for much less.
  bool Avoidable = false;
  Subkind Form = Subkind::Plain;
};

/// Whether a loop is LLVM's division of integers wider than 64 bits: each trip
/// shifts, subtracts with a borrow, and masks by the sign of the difference.
bool isLongDivision(const KernelFacts &Facts, ArrayRef<unsigned> Body) {
  constexpr int64_t SignShift = 31;
  unsigned Carries = 0;
  unsigned Shifts = 0;
  bool TakesSign = false;
  SourceLine Place;
  for (unsigned Index : Body) {
    const Instruction &I = Facts.instruction(Index);
    if (I.accessesMemory() || I.has("WIDE") || I.isCall() ||
        I.category() == Category::Float || I.category() == Category::Double)
      return false;
    SourceLine Here = placeOf(Facts, Index);
    if (Here && Place && Here.Line != Place.Line)
      return false;
    if (Here)
      Place = std::move(Here);
    Carries += I.has("X");
    Shifts += I.isAny({"SHF", "USHF"});
    TakesSign |= I.isAny({"SHF", "USHF"}) && I.has("S32") &&
                 llvm::any_of(I.sources(), [](const Operand &Op) {
                   return Op.isImmediate() && Op.Value == SignShift;
                 });
  }
  return TakesSign && Carries >= 2 && Shifts >= 4;
}

/// The type that a header of CUDA implements, if \p I comes from one.
StringRef headerTypeOf(const Instruction &I) {
  constexpr std::pair<const char *, const char *> Headers[] = {
      {"cuda_fp4", "FP4"},
      {"cuda_fp6", "FP6"},
      {"cuda_fp8", "FP8"},
      {"cuda_bf16", "bfloat16"}};
  for (const Frame &F : llvm::reverse(I.frames()))
    for (auto [Header, Type] : Headers)
      if (F.InToolchain && llvm::sys::path::stem(F.File) == Header)
        return Type;
  return {};
}

/// Whether the line asks pow for a power that a few products or a root give.
bool raisesToSmallPower(StringRef Code) {
  static const llvm::Regex Power(
      R"(powf? *\(([^(),]|\([^()]*\))+, *-?([1-4](\.0*)?|0?\.5)f? *\))");
  return Power.match(Code);
}

/// Divisions and matrix products have checks of their own. Simple statements
/// are long only where ptxas hangs the code of its own unrolling on them.
bool mayBeEmulated(const PtxStatement &Statement) {
  return !llvm::is_contained(
      {"div", "rem", "rcp", "mma",  "wmma", "wgmma", "call", "bra",    "ret",
       "mov", "ld",  "st",  "setp", "selp", "add",   "sub",  "mul",    "mad",
       "fma", "and", "or",  "xor",  "shl",  "shr",   "cvta", "tcgen05"},
      Statement.Opcode);
}

Subkind formOfStatement(StringRef Mnemonic) {
  // The video instructions have been emulated since Maxwell.
  if (Mnemonic.starts_with("v") && !Mnemonic.starts_with("vote"))
    return Subkind::EmulatedIntrinsic;
  return Mnemonic.starts_with("sqrt.r") && Mnemonic.ends_with("f32")
             ? Subkind::ExactRoot
             : Subkind::Plain;
}

class ExpansionFinder {
public:
  ExpansionFinder(const KernelFacts &Facts, std::vector<Observation> &Out)
      : Facts(Facts), Out(Out), Taken(Facts.instructions().size()) {}

  void run() {
    findLongDivisions();
    findLibraryFunctions();
    findEmulatedTypes();
    findLongStatements();
    findRegisterArrays();
    findWideArithmetic();
  }

private:
  /// The running instructions that \p Wanted picks and no finding has, by line.
  std::vector<Group> linesOf(function_ref<bool(const Instruction &)> Wanted) {
    Occurrences All;
    for (const Instruction &I : Facts.instructions())
      if (!Taken[I.index()] && runs(Facts, I.index()) && Wanted(I))
        All.push_back({I.index()});
    std::vector<Group> Lines;
    for (const Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
      Group &Line = Lines.emplace_back();
      for (const Group &One : Cause)
        Line.push_back(One.front());
    }
    return Lines;
  }

  size_t countOf(const Group &Line,
                 function_ref<bool(const Instruction &)> Counts) const {
    return llvm::count_if(
        Line, [&](unsigned Index) { return Counts(Facts.instruction(Index)); });
  }

  void report(Occurrences Cause, const Sequence &Long) {
    constexpr double MinShare = 0.25;
    Observation Seen =
        observe(Facts, Kind::Expansion, std::move(Cause), Long.Form);
    for (uint32_t Offset : Seen.Found.Offsets)
      Taken.set(Offset / InstructionBytes);
    if (StringRef Line = Facts.sourceText(Seen.Groups[0][0]); !Line.empty())
      Reported.insert(Line.data());
    Finding &Found = Seen.Found;
    Found.Message = render(finding::LongSequence(
        Long.What, Found.Offsets.size(), percent(shareOf(Facts, Seen))));
    Found.Metrics["instructions"] = Found.Offsets.size();
    Seen.Advice = Long.Advice;
    // What takes its place is a few instructions, but seldom just one.
    constexpr double Kept = 0.25;
    grade(Facts, Seen,
          evidence(Long.Form == Subkind::EmulatedIntrinsic,
                   Long.Avoidable && isSubstantial(Facts, Seen, MinShare)),
          WhatIf().scale(instructionsOf(Seen.Groups), Kept));
    // These are avoidable only if a pass is to blame.
    Seen.NeedsTrial = !Found.isWarning() && Found.Cost >= WorthAWarning &&
                      (Long.Form == Subkind::ExactRoot ||
                       Long.Form == Subkind::RegisterArray);
    Out.push_back(std::move(Seen));
  }

  void findLongDivisions() {
    Occurrences All;
    for (auto [Index, L] : llvm::enumerate(Facts.loops())) {
      std::vector<unsigned> Body = ownInstructions(Facts, Index);
      if (L.Children.empty() && isLongDivision(Facts, Body))
        leadWithBusiestLine(Facts, All.emplace_back(Body.begin(), Body.end()));
    }
    for (Occurrences &Cause : foldByPlace(Facts, std::move(All)))
      report(std::move(Cause), {finding::LongDivision(),
                                {advice::DivideInLimbs()},
                                /*Avoidable=*/true});
  }

  void findLibraryFunctions() {
    constexpr unsigned MinMnemonics = 12;
    for (Group &Line :
         linesOf([](const Instruction &I) { return I.IsLibrary; })) {
      std::map<StringRef, Group> ByFunction;
      for (unsigned Index : Line)
        ByFunction[libraryName(Facts.instruction(Index))].push_back(Index);
      for (auto &[Name, Members] : ByFunction) {
        bool Power = Name.starts_with("pow") &&
                     raisesToSmallPower(codeOf(Facts, Members.front()));
        if (Name.empty() || Name.starts_with("__") ||
            Name.starts_with("fast_") || varietyOf(Members) < MinMnemonics)
          continue;
        report({std::move(Members)},
               {finding::FullPrecision(Name),
                {Power ? advice::PowerAsProduct() : advice::CheaperFormula()},
                Power});
      }
    }
  }

  void findEmulatedTypes() {
    constexpr unsigned FirstWithBrainFloats = 80;
    constexpr int64_t RoundingBias = 0x7fff;
    Arch Target = Facts.kernel().Target;
    bool LacksBrainFloats = Target.Number < FirstWithBrainFloats;
    auto Report = [&](Group Line, StringRef Type) {
      report({std::move(Line)}, {finding::EmulatedType(Type, Target.name()),
                                 {advice::NativeConversion()},
                                 /*Avoidable=*/true});
    };
    for (Group &Line : linesOf([&](const Instruction &I) {
           StringRef Type = headerTypeOf(I);
           return !Type.empty() && (LacksBrainFloats || Type != "bfloat16");
         })) {
      StringRef Type = headerTypeOf(Facts.instruction(Line.front()));
      // Widening a bfloat16 is one shift anywhere; rounding to it compares.
      size_t Tests = countOf(Line, [](const Instruction &I) {
        return I.isAny({"ISETP", "FSETP", "DSETP"});
      });
      size_t Native =
          countOf(Line, [](const Instruction &I) { return I.is("F2FP"); });
      if (Line.size() >= MinInstructions && Tests > 2 * Native)
        Report(std::move(Line), Type);
    }
    if (!LacksBrainFloats)
      return;
    // LLVM rounds its own __bf16 by adding a bias, and tests for a NaN.
    for (Group &Line :
         linesOf([](const Instruction &I) { return !I.accessesMemory(); }))
      if (Line.size() >= MinInstructions && placeOf(Facts, Line.front()) &&
          countOf(Line, [](const Instruction &I) { return I.has("NAN"); }) &&
          countOf(Line, [](const Instruction &I) {
            return I.is("IADD3") && I.sources()[1].Value == RoundingBias;
          }))
        Report(std::move(Line), "bfloat16");
  }

  /// A PTX instruction that the GPU lacks, and that ptxas writes out.
  void findLongStatements() {
    constexpr unsigned MinMnemonics = 3, MinOfKnownForm = 5;
    std::map<StringRef, Occurrences> ByMnemonic;
    for (const auto &[Position, Sass] : Facts.expansion().SassOf) {
      const PtxStatement &Statement = Facts.ptx()->Statements[Position];
      if (Statement.space() != Space::None || !mayBeEmulated(Statement))
        continue;
      Group Members(Sass.begin(), Sass.end());
      llvm::erase_if(Members, [&](unsigned Index) {
        return Taken[Index] || !runs(Facts, Index) ||
               Facts.instruction(Index).IsLibrary;
      });
      if ((Members.size() >=
               (formOfStatement(Statement.Mnemonic) == Subkind::Plain
                    ? MinInstructions
                    : MinOfKnownForm) &&
           varietyOf(Members) >= MinMnemonics) ||
          countOf(Members, [](const Instruction &I) { return I.isCall(); }))
        ByMnemonic[Statement.Mnemonic].push_back(std::move(Members));
    }
    for (auto &[Mnemonic, All] : ByMnemonic) {
      Subkind Form = formOfStatement(Mnemonic);
      for (Occurrences &Cause : foldByPlace(Facts, std::move(All)))
        report(std::move(Cause),
               {finding::NoInstruction(Mnemonic, Facts.kernel().Target.name()),
                {advice::NativeOperations()},
                Form == Subkind::EmulatedIntrinsic,
                Form});
    }
  }

  /// ptxas keeps a small local array in registers, and indexes it by testing
  /// for each element in turn.
  void findRegisterArrays() {
    constexpr unsigned MinToWarn = 32;
    Occurrences All;
    for (const auto &[Position, Sass] : Facts.expansion().SassOf) {
      Group Members(Sass.begin(), Sass.end());
      if (Facts.ptx()->Statements[Position].space() == Space::Local &&
          Members.size() >= MinInstructions && runs(Facts, Members.front()) &&
          !countOf(Members, [](const Instruction &I) {
            return I.accessesMemory() || I.IsLibrary;
          }))
        All.push_back(std::move(Members));
    }
    for (Occurrences &Cause : foldByPlace(Facts, std::move(All))) {
      bool Long = Cause.front().size() >= MinToWarn &&
                  isInHotLoop(Facts, Cause.front().front());
      report(std::move(Cause),
             {finding::RegisterArray(),
              {advice::ConstantIndices(), advice::UseSharedMemory()},
              Long,
              Subkind::RegisterArray});
    }
  }

  /// The different mnemonics in \p Code: a length that unrolling leaves alone.
  size_t varietyOf(const Group &Code) const {
    llvm::SmallDenseSet<StringRef, 16> Mnemonics;
    for (unsigned Index : Code)
      if (!Facts.instruction(Index).isMove())
        Mnemonics.insert(Facts.instruction(Index).Mnemonic);
    return Mnemonics.size();
  }

  void findWideArithmetic() {
    for (Group &Line : linesOf([](const Instruction &I) {
           return I.category() == Category::Integer;
         })) {
      unsigned First = Line.front();
      if (Line.size() < MinInstructions ||
          Reported.contains(Facts.sourceText(First).data()))
        continue;
      StringRef Code = Facts.sourceText(First);
      bool Wide = Code.contains("int128") || Code.contains("i128") ||
                  Code.contains("u128") ||
                  countOf(Line, [&](const Instruction &I) {
                    const PtxStatement *S = Facts.ptxOf(I.index());
                    return S && (S->has("cc") || S->has("hi")) &&
                           S->type().ends_with("64");
                  });
      for (StringRef Type : {"__int128", "__int128_t", "__uint128_t", "u128"})
        Wide = Wide || usesVariableOfType(Facts, First, Type);
      if (Wide)
        report({std::move(Line)},
               {finding::WideArithmetic(), {advice::NarrowerType()}});
    }
  }

  const KernelFacts &Facts;
  std::vector<Observation> &Out;
  llvm::BitVector Taken;
  /// The source lines that have a finding, by where their text starts.
  llvm::DenseSet<const char *> Reported;
};

} // namespace

void checkExpansion(const KernelFacts &Facts, std::vector<Observation> &Out) {
  ExpansionFinder(Facts, Out).run();
}

} // namespace gestell
