// Checks a report against the expectations in its inputs. What cannot be
// checked fails: a test must not pass because its subject has gone.

#include "Vacuous.h"
#include "gestell/Compare/Expectations.h"
#include "gestell/Compare/Inventory.h"
#include "gestell/Report/Names.h"
#include "gestell/Report/Places.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include <set>

namespace gestell {
namespace {

using Claim = Expectation::Claim;

/// One expectation against one kernel.
class Trial {
public:
  Trial(const Expectation &E, const KernelReport &K)
      : E(E), K(K), OwnFile(hasCodeIn(K, E.At.File)),
        Scope(E.Loop
                  ? Region(K, [&](auto &Place) { return names(E.Loop, Place); })
                  : Region(K)) {}

  /// Whether the kernel has the loop and the line that are named.
  bool hasPlace() const;
  std::optional<UnmetExpectation> run() const;

private:
  static bool hasCodeIn(const KernelReport &K, StringRef File);
  bool names(const SourceLine &Wanted, const SourceLine &Place) const;
  bool covers(const InstructionReport &I) const;
  bool covers(const Finding &F) const;
  bool matches(const Finding &F) const;
  std::vector<const Finding *>
  findingsWhere(function_ref<bool(const Finding &)> Holds) const;
  UnmetExpectation unmet(std::string Found,
                         std::vector<const Finding *> Culprits = {}) const {
    return {E, &K, std::move(Found), std::move(Culprits)};
  }

  std::optional<UnmetExpectation> runAbsent() const;
  std::optional<UnmetExpectation> runPresent() const;
  std::optional<UnmetExpectation> runMetric() const;
  std::optional<UnmetExpectation> runCount() const;

  const Expectation &E;
  const KernelReport &K;
  bool OwnFile;
  Region Scope;
};

} // namespace

static bool holds(uint64_t Value, const Expectation &E) {
  switch (E.Is) {
  case Relation::Equal:
    return Value == E.Value;
  case Relation::NotEqual:
    return Value != E.Value;
  case Relation::Less:
    return Value < E.Value;
  case Relation::AtMost:
    return Value <= E.Value;
  case Relation::Greater:
    return Value > E.Value;
  case Relation::AtLeast:
    return Value >= E.Value;
  }
  llvm_unreachable("every relation is handled");
}

bool Trial::hasCodeIn(const KernelReport &K, StringRef File) {
  return llvm::any_of(K.Instructions, [&](const InstructionReport &I) {
    return I.Source.File == File;
  });
}

/// A bare line is one of the expectation's own file, unless the kernel's lines
/// are all elsewhere, as with IR or PTX that has line information.
bool Trial::names(const SourceLine &Wanted, const SourceLine &Place) const {
  if (Wanted.Line != Place.Line)
    return false;
  if (Wanted.File.empty())
    return !OwnFile || Place.File == E.At.File;
  StringRef Folder = Place.File;
  return Folder.consume_back(Wanted.File) &&
         (Folder.empty() || Folder.ends_with("/"));
}

bool Trial::covers(const InstructionReport &I) const {
  auto IsLine = [&](const SourceLine &Place) { return names(E.Line, Place); };
  return Scope.holds(I) &&
         (!E.Line || IsLine(I.Source) || llvm::any_of(I.InlinedAt, IsLine));
}

bool Trial::covers(const Finding &F) const {
  auto IsLine = [&](const SourceLine &Place) { return names(E.Line, Place); };
  auto IsInlinedAtLine = [&](uint32_t Offset) {
    const InstructionReport *I = instructionAt(K, Offset);
    return I && llvm::any_of(I->InlinedAt, IsLine);
  };
  return Scope.holds(F) &&
         (!E.Line || IsLine(F.Source) || llvm::any_of(F.AlsoAt, IsLine) ||
          llvm::any_of(F.Offsets, IsInlinedAtLine));
}

bool Trial::matches(const Finding &F) const {
  return (!E.What || F.What == *E.What) && (!E.Level || F.Level == *E.Level) &&
         (E.Culprit.empty() || E.Culprit == F.Cause.Pass ||
          E.Culprit == spelling(F.Cause.Where)) &&
         covers(F);
}

std::vector<const Finding *>
Trial::findingsWhere(function_ref<bool(const Finding &)> Holds) const {
  std::vector<const Finding *> Found;
  for (const Finding &F : K.Findings)
    if (Holds(F))
      Found.push_back(&F);
  return Found;
}

bool Trial::hasPlace() const {
  if (!Scope.exists())
    return false;
  return !E.Line ||
         llvm::any_of(K.Instructions, [&](auto &I) { return covers(I); }) ||
         llvm::any_of(K.Findings, [&](auto &F) { return covers(F); });
}

/// "spill warning at line 4 from licm, ...".
static std::string listFindings(ArrayRef<const Finding *> Findings) {
  SmallVector<std::string> Parts;
  for (const Finding *F : Findings)
    Parts.push_back(
        text("{0} {1} from {2}{3}", spelling(F->What), spelling(F->Level),
             culpritName(F->Cause),
             F->Source ? text(" at line {0}", F->Source.Line) : ""));
  return llvm::join(Parts, ", ");
}

std::optional<UnmetExpectation> Trial::runAbsent() const {
  auto Found = findingsWhere([&](const Finding &F) { return matches(F); });
  if (Found.empty())
    return std::nullopt;
  return unmet(listFindings(Found), Found);
}

std::optional<UnmetExpectation> Trial::runPresent() const {
  auto Matches = [&](const Finding &F) { return matches(F); };
  if (llvm::any_of(K.Findings, Matches) || llvm::any_of(K.Silenced, Matches))
    return std::nullopt;
  auto Near = findingsWhere(
      [&](const Finding &F) { return !E.What || F.What == *E.What; });
  if (!Near.empty())
    return unmet(listFindings(Near), Near);
  return unmet(E.What ? text("no {0} finding", spelling(*E.What))
                      : "no findings");
}

std::optional<UnmetExpectation> Trial::runMetric() const {
  const Metric &M = *llvm::find_if(
      kernelMetrics(), [&](const Metric &M) { return M.Name == E.Subject; });
  std::optional<unsigned> Value = M.Read(K);
  if (!Value)
    return unmet(text("{0} is not known for this input", M.Name));
  if (holds(*Value, E))
    return std::nullopt;
  return unmet(text("{0} == {1}", M.Name, *Value),
               findingsWhere([&](const Finding &F) {
                 return llvm::is_contained(M.Explains, F.What);
               }));
}

std::optional<UnmetExpectation> Trial::runCount() const {
  StringRef Family = StringRef(E.Subject).split('.').first;
  auto IsKin = [&](const InstructionReport &I) {
    return covers(I) && (Family.empty() || opcodeMatches(I.Opcode, Family));
  };
  unsigned Count = 0;
  std::map<StringRef, unsigned> Kin;
  for (const InstructionReport &I : K.Instructions)
    if (IsKin(I)) {
      ++Kin[I.Opcode];
      Count += Family.empty() || opcodeMatches(I.Opcode, E.Subject);
    }
  if (holds(Count, E))
    return std::nullopt;

  std::string Found = Family.empty()
                          ? text("instructions == {0}", Count)
                          : text("count({0}) == {1}", E.Subject, Count);
  if (!Family.empty() && !Kin.empty() && Kin.size() != Kin.count(E.Subject)) {
    SmallVector<std::string> Parts;
    for (auto [Opcode, Number] : Kin)
      Parts.push_back(text("{0} {1}", Number, Opcode));
    Found += text(" (there: {0})", llvm::join(Parts, ", "));
  }
  // Findings on related instructions explain it best. An instruction that is
  // missing, such as an FFMA, is explained by the warnings where it should be.
  auto Culprits = findingsWhere([&](const Finding &F) {
    return llvm::any_of(F.Offsets, [&](uint32_t Offset) {
      const InstructionReport *I = instructionAt(K, Offset);
      return I && IsKin(*I);
    });
  });
  if (Culprits.empty())
    Culprits =
        findingsWhere([&](auto &F) { return F.isWarning() && covers(F); });
  return unmet(std::move(Found), std::move(Culprits));
}

std::optional<UnmetExpectation> Trial::run() const {
  if (E.Says == Claim::Metric)
    return runMetric();
  if (E.Says == Claim::Count && !K.Instructions.empty())
    return runCount();
  if (!K.NotAnalysed.empty() || K.Instructions.empty())
    return unmet("the kernel was not analysed: " + K.NotAnalysed);
  return E.Says == Claim::Absent ? runAbsent() : runPresent();
}

using KernelList = SmallVector<const KernelReport *>;

/// The kernels that \p Name names. An exact name wins over one that would also
/// fit other overloads and instantiations.
static KernelList kernelsNamed(StringRef Name, const KernelList &Kernels) {
  auto Squeeze = [](StringRef Text) {
    std::string Result = Text.str();
    llvm::erase_if(Result, llvm::isSpace);
    return Result;
  };
  std::string Wanted = Squeeze(Name);
  KernelList Exact, Loose;
  for (const KernelReport *K : Kernels) {
    std::string Qualified = Squeeze(qualifiedName(*K));
    StringRef Template = StringRef(Qualified).split('<').first;
    if (Wanted == K->Name || Wanted == Squeeze(K->Demangled) ||
        Wanted == Squeeze(stableName(*K)) || Wanted == Qualified)
      Exact.push_back(K);
    else if (Wanted == Template || Wanted == baseName(*K) ||
             StringRef(Qualified).ends_with("::" + Wanted))
      Loose.push_back(K);
  }
  return Exact.empty() ? Loose : Exact;
}

static std::string
listAll(const KernelList &Kernels,
        function_ref<std::string(const KernelReport &)> Name) {
  std::set<std::string> Names;
  for (const KernelReport *K : Kernels)
    Names.insert(Name(*K));
  return Names.empty() ? "none" : llvm::join(Names, ", ");
}

static std::string missingPlace(const Expectation &E,
                                const KernelList &Kernels) {
  std::set<unsigned> Lines;
  for (const KernelReport *K : Kernels)
    for (const LoopReport &L : K->Loops)
      if (L.Source)
        Lines.insert(L.Source.Line);
  if (E.Line && (!E.Loop || Lines.count(E.Loop.Line)))
    return text("no code at line {0}{1}", E.Line.Line,
                E.Loop ? " in that loop" : "");
  return text(
      "no loop at line {0}, which may have been unrolled; {1}", E.Loop.Line,
      Lines.empty() ? "the machine code has no loop with a known line"
                    : text("the loops that remain are at line{0} {1}",
                           Lines.size() == 1 ? "" : "s",
                           llvm::make_range(Lines.begin(), Lines.end())));
}

/// Checks \p E on the kernels of one architecture. A place selects the kernels
/// that have it, unless the kernel is named.
static void verifyOnArch(const Expectation &E, const KernelList &Kernels,
                         Verification &V) {
  bool Tried = false;
  for (const KernelReport *K : Kernels) {
    Trial T(E, *K);
    if (T.hasPlace()) {
      if (std::optional<UnmetExpectation> Unmet = T.run())
        V.Unmet.push_back(std::move(*Unmet));
    } else if (!E.Kernel.empty() || Kernels.size() == 1) {
      V.Unmet.push_back({E, K, missingPlace(E, {K}), {}});
    } else {
      continue;
    }
    Tried = true;
  }
  if (!Tried)
    V.Unmet.push_back({E, nullptr, missingPlace(E, Kernels), {}});
}

static void verifyOne(const Expectation &E, const KernelList &All,
                      Verification &V) {
  KernelList Named = E.Kernel.empty() ? All : kernelsNamed(E.Kernel, All);
  if (Named.empty())
    return V.Unmet.push_back(
        {E,
         nullptr,
         "no such kernel; those analysed are " + listAll(All, qualifiedName),
         {}});
  std::map<StringRef, KernelList> ByArch;
  for (const KernelReport *K : Named)
    if (E.Arch.empty() || E.Arch == K->Arch)
      ByArch[K->Arch].push_back(K);
  if (ByArch.empty())
    V.Unmet.push_back(
        {E,
         nullptr,
         text("no code for {0}, only for {1}; add it to --arch", E.Arch,
              listAll(Named, [](const KernelReport &K) { return K.Arch; })),
         {}});
  for (const auto &Entry : ByArch)
    verifyOnArch(E, Entry.second, V);
}

static Expected<std::vector<Expectation>>
expectationsOf(const Report &R, StringRef Path, StringRef Prefix) {
  for (const SourceFile &File : R.Sources)
    if (File.Path == Path)
      return parseExpectations(File.Text, Path, Prefix);
  auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer)
    return failure("cannot read the expectations in {0}: {1}; --verify needs a "
                   "text file that holds gestell-expect comments",
                   Path, Buffer.getError().message());
  return parseExpectations((*Buffer)->getBuffer(), Path, Prefix);
}

Expected<Verification> verifyExpectations(const Report &R,
                                          ArrayRef<std::string> Prefixes) {
  llvm::SetVector<StringRef> Paths;
  llvm::StringMap<KernelList> Kernels;
  for (const InputReport &Input : R.Inputs)
    Paths.insert(Input.Path);
  for (const KernelReport &K : R.Kernels) {
    Paths.insert(K.Input);
    Kernels[K.Input].push_back(&K);
  }
  if (Paths.empty())
    return failure("the report names no input whose expectations to check");

  llvm::SetVector<StringRef> Wanted(Prefixes.begin(), Prefixes.end());
  llvm::SetVector<StringRef> Unused = Wanted;
  if (Wanted.empty())
    Wanted.insert(DefaultPrefix);
  Verification V;
  Error Misspelt = Error::success();
  for (StringRef Path : Paths) {
    unsigned Before = V.Checked;
    for (StringRef Prefix : Wanted) {
      Expected<std::vector<Expectation>> All = expectationsOf(R, Path, Prefix);
      if (!All)
        return joinErrors(std::move(Misspelt), All.takeError());
      V.Checked += All->size();
      for (const Expectation &E : *All) {
        Unused.remove(Prefix);
        Misspelt =
            joinErrors(std::move(Misspelt), checkNames(E, R, Kernels[Path]));
        verifyOne(E, Kernels[Path], V);
      }
    }
    if (V.Checked == Before)
      V.FilesWithNone.push_back(Path.str());
  }
  if (Misspelt)
    return Misspelt;
  if (!Unused.empty())
    return failure("no expectation has the prefix '{0}'; write one as '// {0}: "
                   "no warnings', or take it out of --check-prefix",
                   Unused.front());
  return V;
}

} // namespace gestell
