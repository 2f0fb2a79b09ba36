// Pairs profiled launches with a report's kernels: the name proposes, and the
// SASS decides.

#include "Match.h"
#include "KernelName.h"
#include "Metrics.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include <set>

namespace gestell::profile {

/// The words of an instruction, without what the profiler leaves out.
static SmallVector<std::string, 8> wordsOf(StringRef Text) {
  SmallVector<StringRef, 8> Parts;
  llvm::SplitString(Text, Parts, " \t,;");
  SmallVector<std::string, 8> Words;
  for (auto [Index, Part] : llvm::enumerate(Parts)) {
    // From 2025.4 on, the profiler puts a label before a target's address.
    if (Part.starts_with("`(") && Index + 1 != Parts.size())
      continue;
    auto [Before, After] = Part.split(".reuse");
    Words.push_back((Before + After).str());
  }
  return Words;
}

/// The profiler prints the two addresses of a copy, such as LDGSTS, in the
/// other order.
static SmallVector<std::string, 8> comparableWords(StringRef Text) {
  SmallVector<std::string, 8> Words = wordsOf(Text);
  auto IsAddress = [](StringRef Word) { return Word.contains('['); };
  auto *First = llvm::find_if(Words, IsAddress);
  if (Words.end() - First >= 2 && IsAddress(First[1]))
    std::sort(First, First + 2);
  return Words;
}

static std::optional<uint64_t> parseHex(StringRef Word) {
  uint64_t Value = 0;
  if (!Word.consume_front("0x") || Word.getAsInteger(16, Value))
    return std::nullopt;
  return Value;
}

/// The loader puts the kernel at \p Base, and fills in the addresses of
/// variables and functions, which are 0 in the cubin.
static bool isSameInstruction(const InstructionReport &Compiled,
                              StringRef Profiled, uint64_t Base) {
  bool MayBePatched = llvm::is_contained<StringRef>(
      {"MOV", "UMOV", "CALL"}, StringRef(Compiled.Opcode).split('.').first);
  constexpr uint64_t LeastAddress = 0x100;
  return llvm::equal(comparableWords(Compiled.Text), comparableWords(Profiled),
                     [&](const std::string &Ours, const std::string &Theirs) {
                       std::optional<uint64_t> Old = parseHex(Ours);
                       std::optional<uint64_t> New = parseHex(Theirs);
                       if (!Old || !New || *Old == *New)
                         return Ours == Theirs || (Old && Old == New);
                       return *New == *Old + Base ||
                              (MayBePatched && !*Old && *New >= LeastAddress);
                     });
}

/// How \p Code differs from \p K; empty if it does not.
static std::string difference(const KernelReport &K, const ProfiledCode &Code) {
  if (K.Instructions.empty())
    return "the report holds no SASS for it";
  uint64_t Base = Code.Instructions.front().Address;
  for (auto [Index, Compiled] : llvm::enumerate(K.Instructions)) {
    if (Index == Code.Instructions.size())
      return Compiled.Synthetic == "padding"
                 ? ""
                 : text("the profile ends after {0} of {1}", Index,
                        counted(K.Instructions.size(), "instruction"));
    const ProfiledInstruction &Profiled = Code.Instructions[Index];
    if (Profiled.Address - Base != Compiled.Offset)
      return text("the profile has no instruction at {0:x}", Compiled.Offset);
    if (!isSameInstruction(Compiled, Profiled.Text, Base))
      return text("at {0:x} the profile has `{1}`, and this compile `{2}`",
                  Compiled.Offset, llvm::join(wordsOf(Profiled.Text), " "),
                  llvm::join(wordsOf(Compiled.Text), " "));
  }
  return "";
}

static bool sharesAddress(const ProfiledCode &Code,
                          ArrayRef<const ProfiledCode *> Others) {
  return llvm::any_of(Others, [&](const ProfiledCode *Other) {
    return Other->File == Code.File && Other->Instructions.front().Address ==
                                           Code.Instructions.front().Address;
  });
}

/// Whether a GPU of architecture \p Device runs code built for \p Target.
static bool runsOn(StringRef Target, StringRef Device) {
  unsigned Built = 0;
  unsigned Runs = 0;
  if (Target.substr(3).consumeInteger(10, Built) ||
      Device.substr(3).consumeInteger(10, Runs))
    return true;
  return Built / 10 == Runs / 10 && Built <= Runs;
}

/// The raw page has no SASS, so this is all that can be checked.
static std::string difference(const KernelReport &K,
                              const ProfiledLaunch &Launch) {
  if (!runsOn(K.Arch, Launch.Arch))
    return text("it ran on {0}", Launch.Arch);
  std::optional<double> Registers = Launch.metric(metric::Registers);
  if (!Registers || !K.Registers)
    return "";
  // The driver may round a small count up to its minimum, and it adds what the
  // functions that it links in need, such as printf.
  constexpr unsigned LeastRegisters = 16;
  bool IsLinked = llvm::any_of(K.Instructions, [](const InstructionReport &I) {
    return StringRef(I.Opcode).starts_with("CALL.ABS");
  });
  if (*Registers < *K.Registers ||
      (!IsLinked && *Registers > std::max(*K.Registers, LeastRegisters)))
    return text("it ran with {0:f0} registers, and this compile has {1}",
                *Registers, *K.Registers);
  return "";
}

namespace {

class Matcher {
public:
  explicit Matcher(const Report &R) : R(R), Matches(R.Kernels.size()) {
    for (auto [Index, K] : llvm::enumerate(R.Kernels)) {
      Names.emplace_back(K.Name);
      ByFunction[Names.back().function()].push_back(Index);
    }
  }

  template <typename Page>
  Error add(ArrayRef<Page> Pages, std::vector<const Page *> Match::*Into);

  std::vector<Match> take() { return std::move(Matches); }

private:
  const Report &R;
  std::vector<Match> Matches;
  std::vector<KernelName> Names;
  llvm::StringMap<SmallVector<unsigned, 1>> ByFunction;
};

} // namespace

template <typename Page>
Error Matcher::add(ArrayRef<Page> Pages,
                   std::vector<const Page *> Match::*Into) {
  // A page that fits no kernel may be of an overload, or of another variant
  // from a JIT compiler, that the report lacks. It is an error for a kernel
  // that no other page fits, or whose address it claims.
  std::multimap<unsigned, const Page *> Misfits;
  for (const Page &One : Pages) {
    KernelName Name(One.Kernel);
    SmallVector<unsigned, 2> Named;
    SmallVector<unsigned, 2> Fitting;
    for (unsigned Index : ByFunction.lookup(Name.function())) {
      if (!Name.mayBe(Names[Index]))
        continue;
      Named.push_back(Index);
      if (difference(R.Kernels[Index], One).empty())
        Fitting.push_back(Index);
    }
    // Where a name and a count of registers fit several kernels, the launch
    // belongs to those whose SASS was profiled.
    auto HasCode = [&](unsigned Index) { return !Matches[Index].Code.empty(); };
    if (std::is_same_v<Page, ProfiledLaunch> && llvm::any_of(Fitting, HasCode))
      llvm::erase_if(Fitting, std::not_fn(HasCode));
    for (unsigned Index : Fitting)
      (Matches[Index].*Into).push_back(&One);
    if (Fitting.empty())
      for (unsigned Index : Named)
        Misfits.emplace(Index, &One);
  }

  std::set<StringRef> Fitted;
  for (auto [K, Found] : llvm::zip(R.Kernels, Matches))
    if (!(Found.*Into).empty())
      Fitted.insert(K.Name);
  for (auto [Index, Misfit] : Misfits) {
    const KernelReport &K = R.Kernels[Index];
    bool Contradicts = false;
    if constexpr (std::is_same_v<Page, ProfiledCode>) {
      ++Matches[Index].OtherBuilds;
      Contradicts = sharesAddress(*Misfit, Matches[Index].Code);
    }
    if (Contradicts || !Fitted.count(K.Name))
      return failure(
          "the profile '{0}' does not match the SASS of '{1}' for {2}: {3}. "
          "Give Gestell the binary that was profiled, or the same compiler, "
          "flags and --arch; or profile this build",
          Misfit->File, K.Demangled.empty() ? K.Name : K.Demangled, K.Arch,
          difference(K, *Misfit));
  }
  return Error::success();
}

static std::string someOf(ArrayRef<StringRef> Names) {
  constexpr size_t Shown = 5;
  std::string List = llvm::join(Names.take_front(Shown), ", ");
  if (Names.size() > Shown)
    List += text(" and {0} more", Names.size() - Shown);
  return Names.empty() ? "none" : List;
}

static Error nothingInCommon(const Profile &P, const Report &R) {
  llvm::SetVector<StringRef> Profiled;
  llvm::SetVector<StringRef> Compiled;
  for (const ProfiledCode &Code : P.Code)
    Profiled.insert(Code.Kernel);
  for (const ProfiledLaunch &Launch : P.Launches)
    Profiled.insert(Launch.Kernel);
  for (const KernelReport &K : R.Kernels)
    Compiled.insert(K.Name);
  return failure("the profile measured none of these kernels: it has {0}, and "
                 "the input has {1}",
                 someOf(Profiled.getArrayRef()),
                 someOf(Compiled.getArrayRef()));
}

Expected<std::vector<Match>> matchKernels(const Profile &P, const Report &R) {
  Matcher Pairs(R);
  if (Error Failed = Pairs.add(ArrayRef(P.Code), &Match::Code))
    return Failed;
  if (Error Failed = Pairs.add(ArrayRef(P.Launches), &Match::Launches))
    return Failed;
  std::vector<Match> Matches = Pairs.take();
  if (llvm::all_of(Matches, std::mem_fn(&Match::empty)))
    return nothingInCommon(P, R);
  return Matches;
}

} // namespace gestell::profile

std::optional<gestell::LaunchShape> gestell::launchShape(const Profile &P,
                                                         StringRef Kernel) {
  profile::KernelName Name(Kernel);
  std::map<std::pair<std::array<unsigned, 3>, std::optional<unsigned>>, double>
      Time;
  for (const ProfiledLaunch &Launch : P.Launches)
    if (Launch.Shape && StringRef(Launch.Kernel).contains(Name.function()) &&
        Name.mayBe(profile::KernelName(Launch.Kernel)))
      Time[{Launch.Shape->Block, Launch.Shape->DynamicShared}] +=
          Launch.metric(profile::metric::Duration).value_or(1);
  if (Time.empty())
    return std::nullopt;
  auto [Block, Shared] = llvm::max_element(Time, llvm::less_second())->first;
  return LaunchShape{Block, Shared};
}
