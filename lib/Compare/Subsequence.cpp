// Hirschberg's halving, over rows of lengths that are computed 64 at a time.
// Its cost does not grow with the number of differences, which after
// scheduling is large; Myers's, in LLVM, takes memory by their square.

#include "gestell/Compare/Subsequence.h"

namespace gestell {
namespace {

constexpr unsigned WordBits = 64;

/// Some of the places at which a symbol occurs, as bits of one word.
struct Occurrences {
  unsigned Word;
  uint64_t Bits;
};

struct SubsequenceSearch {
  const unsigned *OldBegin;
  const unsigned *NewBegin;
  std::vector<unsigned> Partners;

  void pair(const unsigned &Old, const unsigned &New) {
    Partners[&Old - OldBegin] = &New - NewBegin;
  }
  void solve(ArrayRef<unsigned> Old, ArrayRef<unsigned> New);
};

} // namespace

/// The length of the longest subsequence that \p Old shares with each prefix of
/// \p New, which has \p Size items.
template <typename Range>
static std::vector<unsigned> sharedLengths(const Range &Old, const Range &New,
                                           size_t Size) {
  DenseMap<unsigned, SmallVector<Occurrences, 1>> Places;
  unsigned At = 0;
  for (unsigned Symbol : New) {
    auto &List = Places[Symbol];
    if (List.empty() || List.back().Word != At / WordBits)
      List.push_back({At / WordBits, 0});
    List.back().Bits |= uint64_t(1) << At++ % WordBits;
  }

  // A clear bit marks a place at which the length rises. Each symbol updates
  // the row as (Row + (Row & Match)) | (Row & ~Match).
  std::vector<uint64_t> Row(Size / WordBits + 1, ~uint64_t(0));
  for (unsigned Symbol : Old) {
    auto Found = Places.find(Symbol);
    if (Found == Places.end())
      continue;
    const Occurrences *Next = Found->second.begin(), *End = Found->second.end();
    uint64_t *Words = Row.data();
    bool Carry = false;
    for (size_t Word = Next->Word, Last = Row.size();
         Word != Last && (Carry || Next != End); ++Word) {
      uint64_t Match = Next != End && Next->Word == Word ? Next++->Bits : 0;
      uint64_t Before = Words[Word];
      uint64_t Sum = Before + (Before & Match) + Carry;
      Carry = Carry ? Sum <= Before : Sum < Before;
      Words[Word] = Sum | (Before & ~Match);
    }
  }

  std::vector<unsigned> Lengths(Size + 1);
  for (At = 0; At != Size; ++At)
    Lengths[At + 1] = Lengths[At] + (~Row[At / WordBits] >> At % WordBits & 1);
  return Lengths;
}

/// Where to cut \p New so that its parts best match \p Front and \p Back.
static size_t bestCut(ArrayRef<unsigned> Front, ArrayRef<unsigned> Back,
                      ArrayRef<unsigned> New) {
  // Past a few seconds' work, a cut in the middle is good enough.
  constexpr uint64_t MostCells = uint64_t(1) << 35;
  size_t Size = New.size(), Best = 0;
  if (Front.size() * Size > MostCells)
    return Size / 2;
  std::vector<unsigned> Ahead = sharedLengths(Front, New, Size);
  std::vector<unsigned> Behind =
      sharedLengths(llvm::reverse(Back), llvm::reverse(New), Size);
  for (size_t Cut = 1; Cut <= Size; ++Cut)
    if (Ahead[Cut] + Behind[Size - Cut] > Ahead[Best] + Behind[Size - Best])
      Best = Cut;
  return Best;
}

void SubsequenceSearch::solve(ArrayRef<unsigned> Old, ArrayRef<unsigned> New) {
  while (!Old.empty() && !New.empty() && Old.front() == New.front())
    pair(Old.consume_front(), New.consume_front());
  while (!Old.empty() && !New.empty() && Old.back() == New.back())
    pair(Old.consume_back(), New.consume_back());
  if (Old.empty() || New.empty())
    return;
  if (Old.size() == 1) {
    if (const unsigned *Equal = llvm::find(New, Old[0]); Equal != New.end())
      pair(Old[0], *Equal);
    return;
  }
  size_t Half = Old.size() / 2;
  size_t Cut = bestCut(Old.take_front(Half), Old.drop_front(Half), New);
  solve(Old.take_front(Half), New.take_front(Cut));
  solve(Old.drop_front(Half), New.drop_front(Cut));
}

std::vector<unsigned> commonSubsequence(ArrayRef<unsigned> Old,
                                        ArrayRef<unsigned> New) {
  SubsequenceSearch Search{Old.data(), New.data(),
                           std::vector<unsigned>(Old.size(), NoIndex)};
  Search.solve(Old, New);
  return std::move(Search.Partners);
}

} // namespace gestell
