// Edits go into one compile if they reach different kernels. Every kernel whose
// code then differs is held against what it was.

#include "EditCompiler.h"
#include "gestell/Binary/Cubin.h"
#include "gestell/Cost/Estimate.h"
#include "gestell/Report/Edits.h"
#include "gestell/Report/Names.h"
#include "gestell/Source/Outline.h"
#include "gestell/Wording/Replays.h"
#include "llvm/Demangle/Demangle.h"

namespace gestell::fixes {

EditCompiler::EditCompiler(ArrayRef<TracedKernel *> Kernels,
                           const Replayer &Runs)
    : Runs(Runs) {
  for (const TracedKernel *K : Kernels) {
    Traced[K->Code->Name] = K;
    History = K->History;
  }
  History.Debug = false;
}

static std::string keyOf(ArrayRef<SourceEdit> Edits) {
  std::string Key;
  for (const SourceEdit &E : Edits)
    Key += text("{0}:{1}:{2}:{3}:{4}:{5}", E.At.File, E.At.Line, E.At.Column,
                E.Length, E.Text.size(), E.Text);
  return Key;
}

/// nvcc puts a hash of the file in the name of an internal kernel.
static KernelReport namesOf(StringRef Symbol) {
  return {Symbol.str(), llvm::demangle(Symbol)};
}

Error EditCompiler::readOriginals() {
  if (!Originals.empty())
    return Error::success();
  Expected<Cubin> Binary =
      readCubin(Runs.Compile.Assembled.Cubin, History.Sources);
  if (!Binary)
    return Binary.takeError();
  applyPtxasMessages(Runs.Compile.Assembled.Messages, Binary->Kernels);
  for (Kernel &K : Binary->Kernels) {
    StableNames[K.Name] = stableName(namesOf(K.Name));
    Originals[K.Name] = K;
  }
  return Error::success();
}

EditCompiler::Entry &EditCompiler::entryFor(const EditRequest &Asked,
                                            unsigned Round) {
  auto [Known, IsNew] = Entries.try_emplace(keyOf(Asked.Edits));
  Entry &Own = Known->second;
  if (IsNew) {
    Own = {Asked.Edits, Round};
    InOrder.push_back(&Own);
    // The cubin was read before, so this cannot fail now.
    llvm::cantFail(readOriginals());
    const Outline *Code =
        Runs.Compile.ReadSource ? Runs.Compile.ReadSource() : nullptr;
    std::set<std::string> Reached;
    if (Code)
      for (const syntax::Function *F : Code->reachOf(Asked.Edits))
        Reached.insert(stableName(namesOf(F->Symbol)));
    // Which of the toolkit's kernels call a function is not known.
    bool ReachesAll = !Code || !Code->function(Asked.Of->Original->Code->Name);
    for (const auto &[Name, Stable] : StableNames)
      if (ReachesAll || Reached.count(Stable))
        Own.Reach.insert(Name);
  }
  Own.Reach.insert(Asked.Of->Original->Code->Name);
  return Own;
}

void EditCompiler::expect(const EditRequest &Asked, unsigned Round) {
  entryFor(Asked, Round);
}

/// The wanted edits come first in each group.
std::vector<std::vector<EditCompiler::Entry *>>
EditCompiler::group(ArrayRef<Entry *> Wanted) {
  struct Group {
    std::vector<Entry *> Members;
    std::set<StringRef> Reach;
  };
  std::vector<Group> Groups;
  llvm::DenseSet<const Entry *> Placed;
  auto Place = [&](Entry *Own, bool IsWanted) {
    if (Own->In || Placed.contains(Own))
      return;
    auto Fit = llvm::find_if(Groups, [&](const Group &G) {
      return (IsWanted || G.Members.front()->Round == Own->Round) &&
             llvm::none_of(Own->Reach,
                           [&](StringRef Name) { return G.Reach.count(Name); });
    });
    if (Fit == Groups.end() && !IsWanted)
      return;
    Group &Into = Fit == Groups.end() ? Groups.emplace_back() : *Fit;
    Into.Members.push_back(Own);
    Into.Reach.insert(Own->Reach.begin(), Own->Reach.end());
    Placed.insert(Own);
  };
  for (Entry *Own : Wanted)
    Place(Own, true);
  for (Entry *Own : InOrder)
    Place(Own, false);
  std::vector<std::vector<Entry *>> Members;
  for (Group &G : Groups)
    Members.push_back(std::move(G.Members));
  return Members;
}

Error EditCompiler::build(ArrayRef<Entry *> Group, Build &Into) {
  std::vector<SourceEdit> All;
  for (const Entry *Own : Group) {
    if (!mergeEdits(All, Own->Edits))
      return failure("{0}", render(replay::FixesClash()));
    Into.Reached.insert(Own->Reach.begin(), Own->Reach.end());
  }
  // A line that an edit adds would renumber the rest, and findings are matched
  // by their lines.
  for (SourceEdit &Edit : All)
    if (StringRef(Edit.Text).ends_with("\n"))
      Edit.Text += text("#line {0}\n", Edit.At.Line);
  if (Runs.Options.Progress)
    Runs.Options.Progress("compiling " + counted(Group.size(), "edit"));
  Replay &Whole = Into.Whole;
  if (Error E = readPtx(Runs.Compile.FromSource({All}), Whole))
    return E;
  Expected<Assembly> Assembled = Runs.Tools.assemble(
      Whole.Text, Runs.Compile.PtxasFlags, Replayer::Seconds);
  Expected<Cubin> Binary = Assembled
                               ? readCubin(Assembled->Cubin, History.Sources)
                               : Assembled.takeError();
  if (!Binary)
    return Binary.takeError();
  applyPtxasMessages(Assembled->Messages, Binary->Kernels);
  Whole.Made = {&*Whole.Ptx, Whole.History ? &*Whole.History : nullptr,
                History.Sources};

  std::map<std::string, Kernel *> ByName;
  for (Kernel &K : Binary->Kernels)
    ByName[stableName(namesOf(K.Name))] = &K;
  std::vector<Kernel *> Fresh;
  for (const auto &[Name, Stable] : StableNames) {
    Kernel *&Now = ByName[Stable];
    if (!Now) {
      Into.Harm[Name] = replay::HarmsOther(qualifiedName(namesOf(Name)), 3);
    } else if (Now->Code != Originals.at(Name).Code ||
               (Into.Reached.count(Name) && Traced.count(Name))) {
      if (Runs.Options.KeepCubin)
        Runs.Options.KeepCubin(*Now, Assembled->Cubin);
      Fresh.push_back(&(Into.Codes[Name] = *Now));
    }
  }
  return Runs.disassemble(Fresh);
}

/// If a group fails, its halves are tried, as far as they hold wanted edits.
void EditCompiler::compile(ArrayRef<Entry *> Group, size_t Wanted) {
  Build *Made = nullptr;
  {
    std::scoped_lock Hold(Lock);
    Made = &Builds.emplace_back();
  }
  if (Error E = build(Group, *Made))
    Made->Whole.fail(std::move(E));
  if (!Made->Whole.Problem || Group.size() == 1 || Made->Whole.Transient) {
    for (Entry *Own : Group)
      Own->In = Made;
    return;
  }
  size_t Half = Group.size() / 2;
  compile(Group.take_front(Half), std::min(Wanted, Half));
  if (Wanted > Half)
    compile(Group.drop_front(Half), Wanted - Half);
}

void EditCompiler::prepare(ArrayRef<EditRequest> Batch) {
  llvm::SetVector<Entry *> Wanted;
  for (const EditRequest &Asked : Batch)
    Wanted.insert(&entryFor(Asked, NoIndex));
  std::vector<std::vector<Entry *>> Groups = group(Wanted.getArrayRef());
  Runs.inParallel(Groups.size(), [&](size_t Index) {
    compile(Groups[Index], llvm::count_if(Groups[Index], [&](Entry *Own) {
              return Wanted.contains(Own);
            }));
  });
}

Error EditCompiler::traceOriginals(ArrayRef<std::string> Names) {
  std::vector<Kernel *> Untraced;
  for (const std::string &Name : Names)
    if (!Traced.count(Name))
      Untraced.push_back(&Originals.at(Name));
  if (Error E = Runs.disassemble(Untraced))
    return E;
  size_t First = Bystanders.size();
  Bystanders.resize(First + Untraced.size());
  Runs.inParallel(Untraced.size(), [&](size_t Index) {
    Kernel &K = *Untraced[Index];
    Bystanders[First + Index] = traceKernel(
        K, History,
        Runs.Options.LaunchOf ? Runs.Options.LaunchOf(K) : Launch());
  });
  for (const TracedKernel &K : llvm::drop_begin(Bystanders, First))
    Traced[K.Code->Name] = &K;
  return Error::success();
}

/// The same work, unless the edit's launch bounds forbid an assumed block.
static Launch launchOfEdited(const TracedKernel &Original, const Kernel &Now) {
  Launch Shape = estimateOf(*Original.Facts).launch();
  if (!Now.MaxThreads || Shape.threads() <= Launch{Now.MaxThreads}.threads())
    return Shape;
  Shape = Original.Facts->launch();
  Shape.Block.reset();
  return Shape;
}

static size_t doublesIn(const Kernel &K) {
  return llvm::count_if(K.Instructions, [](const Instruction &I) {
    return I.category() == Category::Double;
  });
}

Message EditCompiler::harmTo(const std::string &Name, Build &In) const {
  const TracedKernel &Was = *Traced.at(Name);
  Kernel &Now = In.Codes.at(Name);
  placeInstructions(Now, In.Whole.Made);
  KernelFacts Facts(Now, launchOfEdited(Was, Now), In.Whole.Made.Ptx,
                    History.Sources);
  // Less than this is within the estimate's noise.
  constexpr double Slower = 1.02;
  const Estimate &Before = estimateOf(*Was.Facts), &After = estimateOf(Facts);
  bool HadAccident = llvm::any_of(Was.Observations, [](const Observation &O) {
    return O.Found.What == Kind::Fp64 && O.Form == Subkind::Plain;
  });
  auto Harm = [&](unsigned How) {
    return replay::HarmsOther(qualifiedName(namesOf(Name)), How);
  };
  if (Before.isKnown() &&
      (!After.isKnown() ||
       After.microseconds() > Slower * Before.microseconds()))
    return Harm(0);
  if (Now.SpillBytes > Was.Code->SpillBytes)
    return Harm(1);
  auto Widens = [](const Kernel &K) {
    return llvm::count_if(K.Instructions, [](const Instruction &I) {
      return I.Mnemonic.starts_with("F2F.F64.");
    });
  };
  // A double that was rounded to a float comes back through a conversion.
  if (!HadAccident && ((doublesIn(*Was.Code) && !doublesIn(Now)) ||
                       (Widens(Now) && !Widens(*Was.Code))))
    return Harm(2);
  return {};
}

void EditCompiler::checkOthers(ArrayRef<EditRequest> Batch) {
  std::set<std::pair<Build *, std::string>> Open;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Names;
  for (const EditRequest &Asked : Batch) {
    Entry &Own = entryFor(Asked, NoIndex);
    for (const auto &[Name, Now] : Own.In->Codes)
      if (Name != Asked.Of->Original->Code->Name &&
          (Own.Reach.count(Name) || !Own.In->Reached.count(Name)) &&
          Now.Code != Originals.at(Name).Code && !Own.In->Harm.count(Name)) {
        Open.emplace(Own.In, Name);
        Names.insert(Name);
      }
  }
  std::string Failed = toString(traceOriginals(Names.getArrayRef()));
  std::vector<std::pair<Build *, std::string>> Work(Open.begin(), Open.end());
  for (const auto &[In, Name] : Work)
    In->Harm[Name] = Failed.empty() ? Message() : replay::ToolSaid(Failed);
  if (Failed.empty())
    Runs.inParallel(Work.size(), [&](size_t Index) {
      const auto &[In, Name] = Work[Index];
      In->Harm.at(Name) = harmTo(Name, *In);
    });
}

Message EditCompiler::problemOf(const EditRequest &Asked) {
  Entry &Own = entryFor(Asked, NoIndex);
  if (Own.In->Whole.Problem)
    return Own.In->Whole.Problem;
  const std::string &Subject = Asked.Of->Original->Code->Name;
  for (const auto &[Name, Harm] : Own.In->Harm)
    if (Harm && (Name != Subject || !Own.In->Codes.count(Name)) &&
        (Own.Reach.count(Name) || !Own.In->Reached.count(Name)))
      return Harm;
  if (!Own.HostProblem) {
    Replay Host;
    if (Runs.Compile.CheckHost)
      if (Error E = Runs.Compile.CheckHost(Own.Edits))
        Host.fail(std::move(E));
    Own.HostProblem =
        Host.Problem ? replay::BreaksHost(Host.Problem) : Message();
  }
  return *Own.HostProblem;
}

std::vector<const Replay *> EditCompiler::run(ArrayRef<EditRequest> Batch) {
  prepare(Batch);
  checkOthers(Batch);
  std::vector<const Replay *> Results;
  std::vector<std::pair<Replay *, const TracedKernel *>> Untraced;
  for (const EditRequest &Asked : Batch) {
    auto [Known, IsNew] = Asked.Of->Edited.try_emplace(keyOf(Asked.Edits));
    Replay &R = Known->second;
    Results.push_back(&R);
    if (!IsNew)
      continue;
    const Build &In = *entryFor(Asked, NoIndex).In;
    const TracedKernel &Original = *Asked.Of->Original;
    auto Now = In.Codes.find(Original.Code->Name);
    R.Problem = problemOf(Asked);
    if (!R.Problem && Now == In.Codes.end())
      R.Problem = replay::SameCode();
    if (R.Problem) {
      R.Ended = In.Whole.Problem ? In.Whole.Ended : Outcome::Broke;
      R.Transient = In.Whole.Transient;
      continue;
    }
    R.Code = Now->second;
    R.Made = In.Whole.Made;
    if (R.Code.Code == Original.Code->Code)
      R.Ended = Outcome::Unchanged;
    Untraced.emplace_back(&R, &Original);
  }
  Runs.inParallel(Untraced.size(), [&](size_t Index) {
    auto [R, Original] = Untraced[Index];
    R->Traced =
        traceKernel(R->Code, R->Made, launchOfEdited(*Original, R->Code));
  });
  return Results;
}

} // namespace gestell::fixes
