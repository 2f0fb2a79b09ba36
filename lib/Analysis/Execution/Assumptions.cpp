// A launch that nobody gave is taken to be a large one, which fills the GPU.
// Each word of the parameters gets a value that suits the way the code uses it.

#include "Assumptions.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include <set>

using namespace gestell;
using namespace gestell::lanes;

/// The items that the threads of a grid share: more than any cache holds.
static constexpr uint32_t AssumedItems = 1 << 24;
/// Any other size, such as the side of a matrix that has as many items.
static constexpr uint32_t AssumedSide = 1 << 12;
/// One of three or more sizes whose product must fit in a word.
static constexpr uint32_t AssumedEdge = 1 << 8;
/// The threads of a grid whose loop strides by its size: one wave of a large
/// GPU.
static constexpr uint32_t AssumedStride = 1 << 18;
/// Those of a grid whose threads each run a loop of unknown length.
static constexpr uint32_t AssumedLoopers = 1 << 20;
static constexpr double AssumedReal = 0.5;
/// Assumed buffers lie this far apart, from here on.
static constexpr uint64_t AssumedBuffers = uint64_t(1) << 44;

namespace {

/// How a kernel uses its parameters and its grid.
struct ParameterUses {
  ParameterUses(const KernelFacts &Facts, const Dependences &Flow);
  void note(const Instruction &I, const Dependences &Flow);

  /// By offset in constant bank 0; of a pointer or a double, that of its start.
  std::map<uint32_t, Element> Reals;
  std::set<uint32_t> Pointers;
  Terms Needed = 0;
  /// Compared with the index of a thread in the grid.
  Terms Bounds = 0;
  Terms Factors = 0;
  Terms LongProducts = 0;
  bool StridesByGrid = false;
  /// What the exits of each loop depend on.
  std::vector<Terms> OfLoop;
};

} // namespace

ParameterUses::ParameterUses(const KernelFacts &Facts, const Dependences &Flow)
    : OfLoop(Facts.loops().size()) {
  for (const Instruction &I : Facts.instructions()) {
    if (Facts.isCold(I.index()))
      continue;
    note(I, Flow);
  }
  for (auto [L, From] : llvm::zip_equal(Facts.loops(), OfLoop)) {
    for (unsigned Exiting : L.Exiting)
      if (const Instruction &I =
              Facts.instruction(Facts.flow().block(Exiting).last());
          !Facts.isCold(I.index()))
        for (Reg R : I.Uses)
          From |= Flow.sourceOf(I, R).From;
    StridesByGrid |= (From & GridTerm) != 0;
  }
}

void ParameterUses::note(const Instruction &I, const Dependences &Flow) {
  if (const Operand *At = I.accessesMemory() ? I.address() : nullptr) {
    for (Reg Upper : {At->Width > 1 ? At->Base.next() : Reg(),
                      At->IndexWidth > 1 ? At->Index.next() : Reg()})
      if (uint32_t Offset = Flow.sourceOf(I, Upper).SumWith; Offset % 8 == 4)
        Pointers.insert(Offset - 4);
    return;
  }
  Element Taken = elementTakenBy(I);
  SmallVector<Terms, 4> From;
  for (const Operand &Op : I.sources()) {
    WordSource Source = Flow.sourceOf(I, Op);
    From.push_back(Source.From);
    if (Source.CopyOf && (Taken == Element::Float || Taken == Element::Double))
      Reals.emplace(Taken == Element::Double ? Source.CopyOf & ~7U
                                             : Source.CopyOf,
                    Taken);
    if (Flow.isNeeded(I.index()))
      Needed |= Source.From;
  }
  if (From.size() < 2 || Taken != Element::Integer)
    return;
  for (auto [Own, Other] :
       {std::pair(From[0], From[1]), std::pair(From[1], From[0])}) {
    if (Own & (ThreadTerm | BlockTerm | DataTerm))
      continue;
    if (I.Opcode.ends_with("ISETP") && Other & BlockTerm && Other & ThreadTerm)
      Bounds |= Own;
    if (I.Opcode.ends_with("IMAD") && !I.sources()[1].isImmediate())
      Factors |= Own;
    if (I.Opcode.ends_with("IMAD") && Other && !(Other & ~ParameterTerms) &&
        llvm::popcount((Own | Other) & ParameterTerms) > 2)
      LongProducts |= Own | Other;
  }
}

static Dim3 assumeGrid(const KernelFacts &Facts, const ParameterUses &Uses) {
  std::array<bool, 3> Read = {};
  for (const Instruction &I : Facts.instructions())
    if (StringRef Name = I.lastOperand().Text; Name.starts_with("SR_CTAID."))
      Read[(Name.back() - 'X') % 3U] = true;
  unsigned Axes = llvm::count(Read, true);
  // A kernel that never asks for its block is most likely a fragment of one.
  Read[0] |= Axes == 0;
  Axes = std::max(Axes, 1U);
  bool Loops = llvm::any_of(Uses.OfLoop, [](Terms From) {
    return (From & (ParameterTerms | DataTerm)) != 0;
  });
  unsigned Left =
      llvm::Log2_32_Ceil(llvm::divideCeil(Uses.StridesByGrid ? AssumedStride
                                          : Loops            ? AssumedLoopers
                                                             : AssumedItems,
                                          Facts.launch().threads()));
  Dim3 Grid = {1, 1, 1};
  for (unsigned Axis = Grid.size(); Axis-- != 0;)
    if (Read[Axis]) {
      unsigned Bits = Left / Axes--;
      Grid[Axis] = 1U << Bits;
      Left -= Bits;
    }
  return Grid;
}

static uint32_t assumeInteger(const ParameterUses &Uses, uint32_t Offset,
                              unsigned Size) {
  Terms Own = parameterTerm(Offset);
  if (Size == 1)
    return 1;
  if (Uses.LongProducts & Own)
    return AssumedEdge;
  return Size >= 4 && Uses.Bounds & Own && !(Uses.Factors & Own) ? AssumedItems
                                                                 : AssumedSide;
}

/// The declared field that starts \p At bytes into a parameter, or a guess at
/// it.
static ArgumentField fieldStartingAt(const ParameterUses &Uses,
                                     const Parameter &P,
                                     const KernelArgument &Value, unsigned At) {
  for (const ArgumentField &Field : Value.Fields)
    if (Field.Offset == At)
      return Field;
  // Padding.
  if (!Value.Fields.empty())
    return {"", At, 1};
  uint32_t Offset = P.Offset + At;
  unsigned Left = P.Size - At;
  if (Uses.Pointers.count(Offset) && Left >= 8)
    return {"", At, 8, Scalar::Pointer};
  if (auto Real = Uses.Reals.find(Offset); Real != Uses.Reals.end())
    return {"", At, std::min(Real->second == Element::Double ? 8U : 4U, Left),
            Scalar::Real};
  return {"", At, std::min(P.Size == 8 && !Value.given(4, 4) ? 8U : 4U, Left)};
}

/// Returns whether anything but a pointer was assumed that the run depends on.
static bool assumeArgument(const ParameterUses &Uses, const Parameter &P,
                           KernelArgument &Value,
                           std::vector<Buffer> *Buffers) {
  Value.Bytes.resize(P.Size);
  bool Matters = false;
  for (unsigned At = 0, Size = 0; At < P.Size; At += Size) {
    uint32_t Offset = P.Offset + At;
    ArgumentField Field = fieldStartingAt(Uses, P, Value, At);
    bool IsPointer = Field.Type == Scalar::Pointer;
    Size = Field.Size;
    if (Value.given(At, Size))
      continue;
    uint64_t Bits = assumeInteger(Uses, Offset, Size);
    if (IsPointer)
      Bits = AssumedBuffers * (1 + Offset / 8);
    else if (Field.Type == Scalar::Real && Size == 8)
      Bits = llvm::bit_cast<uint64_t>(AssumedReal);
    else if (Field.Type == Scalar::Real)
      Bits = llvm::bit_cast<uint32_t>(float(AssumedReal));
    Matters |= !IsPointer && Uses.Needed & parameterTerm(Offset);
    if (!Buffers)
      continue;
    if (IsPointer)
      Buffers->push_back({Bits});
    for (unsigned Byte = 0; Byte != Size; ++Byte)
      if (!Value.Bytes[At + Byte].Given)
        Value.Bytes[At + Byte].Value = uint8_t(Bits >> 8 * Byte);
  }
  return Matters;
}

void lanes::assumeLaunch(const KernelFacts &Facts, const Dependences &Flow,
                         Execution &Into) {
  const Kernel &K = Facts.kernel();
  ParameterUses Uses(Facts, Flow);
  Launch &Used = Into.Used = Facts.launch();
  if (!Used.blocks()) {
    Used.Grid = assumeGrid(Facts, Uses);
    Used.GridFrom = LaunchSource::Assumed;
  }
  Used.Arguments.resize(K.Parameters.size());
  for (auto [Index, P] : llvm::enumerate(K.Parameters))
    if (assumeArgument(Uses, P, Used.Arguments[Index],
                       Used.Sample ? nullptr : &Used.Buffers))
      Into.AssumedParameters.push_back(Index);
  Terms Guessed = DataTerm | (Used.isGridAssumed() ? GridTerm : 0);
  for (unsigned Index : Into.AssumedParameters)
    for (unsigned At = 0; At < K.Parameters[Index].Size; At += 4)
      Guessed |= parameterTerm(K.Parameters[Index].Offset + At);
  for (auto [Index, From] : llvm::enumerate(Uses.OfLoop)) {
    Into.TripsAreGuessed[Index] = (From & Guessed) != 0;
    Into.TripsAreData[Index] = (From & DataTerm) != 0;
  }
  if (Used.Sample)
    return;
  // A pointer that was given with no buffer starts one.
  for (uint32_t Offset : Uses.Pointers)
    if (std::optional<uint64_t> At = Used.givenAt(K, Offset, 8);
        At && llvm::none_of(Used.Buffers, [&](const Buffer &B) {
          return *At - B.Address < std::max<uint64_t>(B.Bytes, 1);
        }))
      Used.Buffers.push_back({*At});
  llvm::stable_sort(Used.Buffers, [](const Buffer &A, const Buffer &B) {
    return A.Address < B.Address;
  });
}
