// Finds a finding's kernel, statements and arrays in the user's source.

#include "Site.h"
#include "gestell/Toolchain/Files.h"
#include "gestell/Wording/Phrases.h"
#include "llvm/Support/Path.h"

namespace gestell::fixes {

const SourceCode *Library::open(const SourceFiles &Sources,
                                const std::string &Path) {
  auto [It, IsNew] = Files.try_emplace(Path);
  if (IsNew && !Sources.isToolchainHeader(Path))
    if (std::optional<StringRef> Text = Sources.text(Path))
      It->second.emplace(Path, *Text);
  return It->second ? &*It->second : nullptr;
}

Site::Site(const FindingReplays &Subject, const Replayer &Runs, Library &Files)
    : Subject(Subject), Runs(Runs), Facts(*Subject.kernel().Original->Facts),
      Seen(Subject.kernel().Original->Observations[Subject.index()]),
      Found(Seen.Found), Traced(*Subject.kernel().Original), Files(Files) {
  for (ArrayRef<unsigned> Group : Seen.Groups)
    llvm::append_range(Evidence, Group);
  std::string Name = functionName(Facts.kernel().Name);
  llvm::SmallDenseSet<std::pair<const SourceCode *, unsigned>> Tried;
  for (const Instruction &I : Facts.instructions()) {
    if (I.Routine != NoIndex || I.frames().empty())
      continue;
    const Frame &Outermost = I.frames().back();
    const SourceCode *Code = open(Outermost.File);
    constexpr size_t MostTried = 32;
    if (!Code || Tried.size() == MostTried ||
        !Tried.insert({Code, Outermost.Line}).second)
      continue;
    Span Line = Code->onLine(Outermost.Line);
    for (Declaration &D : Code->declarations(Name))
      if (D.Body.size() && D.Head.Begin < Line.End && Line.Begin < D.Body.End) {
        Home = Code;
        Definition = std::move(D);
        return;
      }
  }
}

const SourceCode *Site::open(const std::string &Path) const {
  return Facts.sources() ? Files.open(*Facts.sources(), Path) : nullptr;
}

std::vector<const SourceCode *> Site::files() const {
  llvm::SetVector<const SourceCode *> All;
  auto Add = [&](const std::string &Path) {
    if (const SourceCode *Code = open(Path))
      All.insert(Code);
  };
  for (const Instruction &I : Facts.instructions())
    for (const Frame &Place : llvm::reverse(I.frames()))
      Add(Place.File);
  constexpr size_t MostFiles = 64;
  for (size_t Next = 0; Next < std::min(All.size(), MostFiles); ++Next)
    for (const Tokens &Line : All[Next]->directives())
      if (Line.size() == 3 && Line[1] == "include")
        Add(absolutePath(
            Line[2].trim('"'),
            llvm::sys::path::parent_path(All[Next]->placeOf(Line[0]).File)));
  return {All.begin(), All.end()};
}

std::vector<const Obstacle *> Site::obstacles(Obstacle::Type What) const {
  std::vector<const Obstacle *> Chosen;
  for (const Obstacle &O : Traced.Traces[Subject.index()].Obstacles)
    if (O.What == What)
      Chosen.push_back(&O);
  return Chosen;
}

std::vector<Passage> Site::statements() const {
  std::vector<Passage> All;
  for (unsigned Inst : Evidence)
    if (const Frame *Place = Facts.sourceOf(Inst))
      if (const SourceCode *Code = open(Place->File))
        for (Span Part : Code->statementsAt(Place->Line, Place->Column))
          if (!llvm::is_contained(All, Passage{Code, Part}))
            All.push_back({Code, Part});
  return All;
}

/// The initialiser of the nearest pointer or reference that \p Use may name.
static Span initializerOf(const SourceCode &Code, unsigned Use) {
  constexpr unsigned Reach = 4096;
  for (unsigned At = Use - 1; At < Use && Use - At < Reach; --At) {
    if (Code[At] != Code[Use] ||
        !llvm::is_contained({"*", "&", "auto", "const", "__restrict__"},
                            Code[At - 1]))
      continue;
    if (Code[At + 1] == "," || Code[At + 1] == ")")
      return {};
    if (Code[At + 1] == "=" && Code.statementAround(At).Begin + 1 < At)
      if (auto Parts = Code.split({At + 2, Code.statementAround(At).End});
          !Parts.empty())
        return Parts.front();
  }
  return {};
}

/// The names of \p Part that are not in a subscript.
static void addNames(const SourceCode &Code, Span Part, Names &Into) {
  for (unsigned At = Part.Begin; At < Part.End; ++At)
    if (Code[At] == "[")
      At = Code.inside(At).End;
    else if (isIdentifier(Code[At]) && Code[At - 1] != "." &&
             Code[At - 1] != "->" && Into.insert(Code[At]))
      addNames(Code, initializerOf(Code, At), Into);
}

/// The side of \p Statement on which \p I accesses memory.
static Span sideOf(const SourceCode &Code, Span Statement,
                   const Instruction &I) {
  unsigned Assigns = Code.assignmentIn(Statement);
  if (Assigns == NoIndex)
    return Statement;
  if (I.isStore())
    return {Statement.Begin, Assigns};
  return Code[Assigns] == "=" ? Span{Assigns + 1, Statement.End} : Statement;
}

Names Site::accessedNames() const {
  Names All;
  for (unsigned Inst : Evidence) {
    const Instruction &I = Facts.instruction(Inst);
    for (const Frame &Place : I.frames()) {
      const SourceCode *Code = open(Place.File);
      if (!Code)
        continue;
      // clang places a load at the start of its subscript expression.
      unsigned At = Code->tokenAt(Place.Line, Place.Column);
      if (I.isLoad() && At != NoIndex && (*Code)[At + 1] == "[") {
        addNames(*Code, {At, At + 1}, All);
        continue;
      }
      for (Span Part : Code->statementsAt(Place.Line, Place.Column))
        addNames(*Code, &Place == I.source() ? sideOf(*Code, Part, I) : Part,
                 All);
    }
  }
  return All;
}

Names Site::namesAt(const SourceLine &Place) const {
  Names All;
  if (const SourceCode *Code = open(Place.File))
    for (Span Part : Code->statementsAt(Place.Line, Place.Column))
      addNames(*Code, Part, All);
  return All;
}

unsigned nameOfParameter(const SourceCode &Code, Span Parameter) {
  unsigned Name = std::min(Code.assignmentIn(Parameter), Parameter.End) - 1;
  return Name > Parameter.Begin && isIdentifier(Code[Name]) ? Name : NoIndex;
}

unsigned findSharedArray(const Site &At, StringRef Name) {
  const SourceCode &Code = *At.Home;
  auto Declares = [&](unsigned Index) {
    return Code[Index] == Name && Code[Index + 1] == "[" &&
           Code.find({Code.statementAround(Index).Begin, Index},
                     {"__shared__"}) != NoIndex;
  };
  for (unsigned Index : At.Definition.Body.indices())
    if (Declares(Index))
      return Index;
  // In a function that the kernel calls, or outside all functions.
  for (unsigned Index : llvm::reverse(llvm::seq(At.Definition.Head.Begin)))
    if (Declares(Index))
      return Index;
  return NoIndex;
}

} // namespace gestell::fixes
