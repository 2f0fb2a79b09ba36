// Bounds an index through constants, masks, remainders, threads' indices,
// variables that never change, and the counters of plain loops.

#include "gestell/Source/Intervals.h"
#include "gestell/Source/Expressions.h"

namespace gestell::syntax {
namespace {

using Bound = std::optional<uint64_t>;

class BoundFinder {
public:
  explicit BoundFinder(const std::optional<std::array<unsigned, 3>> &Block)
      : Block(Block) {}

  Bound of(const Node &Outer) {
    const Node &N = withoutParentheses(Outer);
    if (N.Value)
      return *N.Value >= 0 ? Bound(std::min(*N.Value, double(Huge))) : Bound();
    Bound Own = N.is(Node::Form::Builtin)  ? ofBuiltin(N.Word)
                : N.is(Node::Form::Binary) ? ofOperation(N)
                : N.is(Node::Form::Name)   ? ofVariable(N)
                : N.is(Node::Form::Cast) && N.Is->Bytes >= sizeof(int)
                    ? of(N.part(0))
                    : Bound();
    if (Own)
      return std::min(*Own, Huge);
    return N.Is->is(Type::Sort::Unsigned) ? Bound(Huge) : Bound();
  }

  /// Far more than any index. It stands for all that is only known not to be
  /// negative.
  static constexpr uint64_t Huge = uint64_t(1) << 31;

private:
  Bound ofBuiltin(StringRef Name) const {
    constexpr unsigned MostThreads = 1024;
    unsigned Extent = Block ? (*Block)[(Name.back() - 'x') % 3] : MostThreads;
    return Name.starts_with("threadIdx.")  ? Extent - 1
           : Name.starts_with("blockDim.") ? Extent
                                           : Huge;
  }

  Bound ofOperation(const Node &N) {
    Bound Left = of(N.part(0)), Right = of(N.part(1));
    if (N.Word == "&")
      return Left && Right ? std::min(Left, Right) : std::max(Left, Right);
    if (!Left || !Right)
      return {};
    if (N.Word == "+")
      return *Left + *Right;
    if (N.Word == "*")
      return *Left * *Right;
    if (N.Word == "|" || N.Word == "^")
      return llvm::NextPowerOf2(std::max(*Left, *Right)) - 1;
    if (N.Word == "%" && *Right)
      return std::min(*Left, *Right - 1);
    constexpr uint64_t WordBits = 32;
    if (!withoutParentheses(N.part(1)).Value || *Left == Huge)
      return N.Word == "/" || N.Word == ">>" ? Left : Bound();
    return N.Word == "/" && *Right               ? *Left / *Right
           : N.Word == ">>" && *Right < WordBits ? *Left >> *Right
           : N.Word == "<<" && *Right < WordBits ? *Left << *Right
                                                 : Bound();
  }

  Bound ofVariable(const Node &N) {
    const Variable *V = N.Names;
    if (!V || !V->Initializer || !V->Of->isInteger() || !Open.insert(V))
      return {};
    std::vector<const Node *> Changes;
    for (const Node *Use : V->Uses)
      if (userOf(Use); !Use->IsRead)
        Changes.push_back(Use->Parent);
    Bound Found = Changes.empty()       ? of(*V->Initializer)
                  : Changes.size() == 1 ? ofCounter(N, *Changes.front())
                                        : Bound();
    Open.pop_back();
    return Found;
  }

  /// In the body of `for (i = start; i < end; i += step)`.
  Bound ofCounter(const Node &N, const Node &Step) {
    const Node *Loop = Step.Parent;
    if (!Loop || !Loop->is(Node::Form::Loop) || Loop->Parts[2] != &Step ||
        !Loop->Parts[1] || !Loop->part(3).Extent.holds(N.Extent))
      return {};
    const Node &Test = Loop->part(1), &Start = *N.Names->Initializer;
    bool Rises = Step.is(Node::Form::Unary, "++") ||
                 (Step.is(Node::Form::Assignment, "+=") && of(Step.part(1)));
    if (!Rises || !of(Start) || !Test.is(Node::Form::Binary, "<") ||
        !names(Test.part(0), N.Names))
      return {};
    Bound End = of(Test.part(1));
    if (!End || *End == Huge || !*End)
      return Huge;
    uint64_t Last = *End - 1;
    if (Step.Parts.size() == 2 && Step.part(1).Value > 0.0 && Start.Value &&
        *Start.Value <= double(Last))
      Last -= (Last - uint64_t(*Start.Value)) % uint64_t(*Step.part(1).Value);
    return Last;
  }

  const std::optional<std::array<unsigned, 3>> &Block;
  Variables Open;
};

} // namespace

std::optional<uint64_t>
largestValueOf(const Node &N,
               const std::optional<std::array<unsigned, 3>> &Block) {
  Bound Found = BoundFinder(Block).of(N);
  return Found == BoundFinder::Huge ? Bound() : Found;
}

} // namespace gestell::syntax
