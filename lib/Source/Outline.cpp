// Links the syntax that the plugin wrote, and looks things up in it.

#include "gestell/Source/Outline.h"
#include "gestell/Report/Names.h"
#include "gestell/Source/Expressions.h"
#include "gestell/Source/SyntaxArchive.h"
#include "gestell/Toolchain/Files.h"
#include "llvm/Demangle/Demangle.h"

using namespace gestell;
using namespace gestell::syntax;
using Form = Node::Form;

/// nvcc and clang mangle the names of internal symbols differently.
static std::string keyOf(StringRef Symbol) {
  return stableName({Symbol.str(), llvm::demangle(Symbol)});
}

template <typename T>
static T &mutableIn(TranslationUnit &Unit, const T &Entry) {
  return Unit.all<T>()[Entry.Index];
}

template <typename T> static void renumber(std::deque<T> &Table) {
  for (auto [Index, Entry] : llvm::enumerate(Table))
    Entry.Index = Index;
}

Expected<Outline> Outline::read(StringRef Archive, const SourceFiles &Sources) {
  Outline Made(Sources);
  ArchiveReader Reader(Made.Unit, Archive);
  Reader.passUnit();
  if (!Reader.finish())
    return failure("the syntax that clang wrote is cut short");
  Made.link();
  return Made;
}

void Outline::link() {
  std::apply([](auto &...Table) { (renumber(Table), ...); }, Unit.Tables);
  for (std::string &File : Unit.Files)
    File = absolutePath(File);
  for (const syntax::Kernel &K : Unit.Kernels)
    Kernels[keyOf(K.Symbol)] = &K;
  llvm::DenseSet<const Function *> Called;
  for (const Function &F : Unit.all<Function>()) {
    Functions Own;
    forEachNode(F.Body, [&](const Node &N) {
      mutableIn(Unit, N).In = &F;
      for (const Node *Part : N.Parts)
        if (Part)
          mutableIn(Unit, *Part).Parent = &N;
      if (N.is(Form::Name) && N.Names)
        mutableIn(Unit, *N.Names).Uses.push_back(&N);
      if (N.Callee)
        Own.insert(N.Callee);
    });
    Called.insert_range(Own);
    Callees.emplace_back(Own.begin(), Own.end());
  }
  for (const Function &F : Unit.all<Function>())
    if (!F.IsKernel && F.IsUsed && !Called.contains(&F))
      Uncalled.push_back(&F);
}

void Outline::takeLaunches(const Outline *Host) {
  for (syntax::Kernel &K : Unit.Kernels)
    K.Launches.clear();
  if (!Host)
    return;
  for (const syntax::Kernel &Theirs : Host->Unit.Kernels) {
    const syntax::Kernel *&Known = Kernels[keyOf(Theirs.Symbol)];
    if (!Known)
      Known = &Unit.Kernels.emplace_back(syntax::Kernel{Theirs.Symbol});
    for (syntax::Kernel &K : Unit.Kernels)
      if (&K == Known)
        K.Launches = Theirs.Launches;
  }
}

void Outline::protect(const SourceLine &Line) {
  Protected.emplace_back(rangeAt(Line).File, Line.Line);
}

const syntax::Kernel *Outline::kernel(StringRef Symbol) const {
  return Kernels.lookup(keyOf(Symbol));
}

const Function *Outline::function(StringRef Symbol) const {
  for (const Function &F : Unit.all<Function>())
    if (F.Symbol == Symbol)
      return &F;
  std::string Key = keyOf(Symbol);
  for (const Function &F : Unit.all<Function>())
    if (StringRef(Key).contains(F.Name) && keyOf(F.Symbol) == Key)
      return &F;
  return nullptr;
}

std::vector<const syntax::Kernel *>
Outline::instancesOf(const Function &F) const {
  std::vector<const syntax::Kernel *> All;
  for (const syntax::Kernel &K : Unit.Kernels)
    if (K.Definition && K.Definition->Name == F.Name &&
        K.Definition->Heads.front().Extent == F.Heads.front().Extent)
      All.push_back(&K);
  return All;
}

Outline::Functions Outline::reachedFrom(const Function &From) const {
  Functions All;
  All.insert(&From);
  All.insert_range(Uncalled);
  for (size_t Next = 0; Next != All.size(); ++Next)
    All.insert_range(Callees[All[Next]->Index]);
  return All;
}

bool Outline::inAllInstances(const Node &N,
                             function_ref<bool(const Node &)> Holds) const {
  return llvm::none_of(Unit.all<Function>(), [&](const Function &F) {
    return F.Body->Extent == N.In->Body->Extent &&
           findNode(F.Body, [&](const Node &Twin) {
             return Twin.What == N.What && Twin.Extent == N.Extent &&
                    !Holds(Twin);
           });
  });
}

const Function *Outline::functionAt(const SourceLine &Place) const {
  Functions All;
  All.insert_range(llvm::make_pointer_range(Unit.all<Function>()));
  std::vector<const Node *> Found = statementsAt(All, Place);
  return Found.empty() ? nullptr : Found.back()->In;
}

Range Outline::rangeAt(const SourceLine &Place) const {
  auto File = llvm::find(Unit.Files, absolutePath(Place.File));
  if (File == Unit.Files.end())
    return {};
  Range::Position At = {Place.Line, Place.Column};
  return {unsigned(File - Unit.Files.begin()), At, At};
}

/// Whether \p F is, or uses, what is declared where \p Edited lies.
bool Outline::mentions(const Function &F, const Range &Edited) const {
  if (llvm::any_of(F.Heads,
                   [&](const Head &H) { return H.Extent.holds(Edited); }))
    return true;
  return findNode(F.Body, [&](const Node &N) {
    return N.Is->Extent.holds(Edited) ||
           (N.Names && !N.Names->In && N.Names->Start.File == Edited.File &&
            N.Names->Start.Begin[0] <= Edited.Begin[0] &&
            Edited.Begin[0] <= N.Names->NameText.End[0]);
  });
}

std::vector<const Function *>
Outline::reachOf(ArrayRef<SourceEdit> Edits) const {
  llvm::DenseSet<const Function *> Edited;
  for (const SourceEdit &Edit : Edits) {
    Range At = rangeAt(Edit.At);
    size_t Before = Edited.size();
    for (const Function &F : Unit.all<Function>())
      if (F.Body->Extent.holds(At))
        Edited.insert(&F);
    if (Edited.size() == Before)
      for (const Function &F : Unit.all<Function>())
        // A line of its own before a function is not a part of that.
        if (!StringRef(Edit.Text).ends_with("\n") && mentions(F, At))
          Edited.insert(&F);
  }
  std::vector<const Function *> Reached;
  for (const Function &Root : Unit.all<Function>())
    if ((Root.IsKernel || !Root.IsInline) &&
        llvm::any_of(reachedFrom(Root),
                     [&](const Function *F) { return Edited.contains(F); }))
      Reached.push_back(&Root);
  return Reached;
}

bool Outline::isForDeviceOnly(const SourceEdit &Edit) const {
  Range At = rangeAt(Edit.At);
  return llvm::any_of(Unit.all<Function>(), [&](const Function &F) {
    return !F.RunsOnHost && llvm::any_of(F.Heads, [&](const Head &H) {
      return H.Extent.holds(At);
    });
  });
}

static bool touches(const Range &Part, const Range &At) {
  return At.Begin[1]
             ? Part.holds(At) && Part.End != At.Begin
             : Part && Part.File == At.File && Part.Begin[0] <= At.Begin[0] &&
                   At.Begin[0] <= Part.End[0];
}

static void addStatements(const Node *N, const Range &At,
                          std::vector<const Node *> &Into) {
  if (!N || !touches(N->Extent, At))
    return;
  if (!holdsStatements(*N))
    return Into.push_back(N);
  for (const Node *Part : N->Parts)
    addStatements(Part, At, Into);
}

std::vector<const Node *> Outline::statementsAt(const Functions &Scope,
                                                const SourceLine &Place) const {
  std::vector<const Node *> Found;
  Range At = rangeAt(Place);
  for (const Function *F : Scope)
    addStatements(F->Body, At, Found);
  // A lambda's statement lies in that of its maker too.
  llvm::erase_if(Found, [&](const Node *N) {
    return Place.Column && findNode(N, [&](const Node &Inner) {
             return Inner.is(Form::Lambda) && touches(Inner.Extent, At);
           });
  });
  if (Found.empty() && Place.Column)
    return statementsAt(Scope, {Place.File, Place.Line});
  return Found;
}

const Node *Outline::loopAt(const Functions &Scope,
                            const SourceLine &Place) const {
  Range At = rangeAt({Place.File, Place.Line});
  const Node *Best = nullptr;
  for (const Function *F : Scope)
    if (touches(F->Body->Extent, At))
      forEachNode(F->Body, [&](const Node &N) {
        if (!N.is(Form::Loop))
          return;
        bool InHead =
            N.At[0] == Place.Line ||
            llvm::any_of(ArrayRef(N.Parts).drop_back(), [&](const Node *Part) {
              return Part && touches(Part->Extent, At);
            });
        // The column is the keyword's, or that of something in the head.
        if (InHead && (!Best || (Best->At < N.At && N.At[1] <= Place.Column)))
          Best = &N;
      });
  return Best;
}

bool Outline::isEditable(const Range &Part) const {
  return Part && Part.File < Unit.Files.size() &&
         !Sources->isToolchainHeader(Unit.Files[Part.File]) &&
         llvm::none_of(
             Protected,
             [&](std::pair<unsigned, unsigned> Line) {
               return Line.first == Part.File &&
                      (Line.second == Part.Begin[0] ||
                       Line.second == Part.End[0]);
             });
}

StringRef Outline::textOf(const Range &Part) const {
  if (!isEditable(Part))
    return {};
  auto PointerTo = [&](Range::Position At) {
    return Sources->line(Unit.Files[Part.File], At[0]).substr(At[1] - 1).data();
  };
  const char *Begin = PointerTo(Part.Begin), *End = PointerTo(Part.End);
  return Begin && End > Begin ? StringRef(Begin, End - Begin) : StringRef();
}

SourceLine Outline::placeOf(const Range &Part) const {
  return Part ? SourceLine{Unit.Files[Part.File], Part.Begin[0], Part.Begin[1]}
              : SourceLine();
}

SourceLine Outline::placeOf(const Node &N) const {
  return placeOf(Range{N.Extent.File, N.At, N.At});
}
