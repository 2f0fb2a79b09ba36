// Finds a finding's kernel, statements and arrays in the user's source.

#include "Site.h"

namespace gestell::fixes {

Site::Site(const FindingReplays &Subject, const Replayer &Runs)
    : Subject(Subject), Runs(Runs), Facts(*Subject.kernel().Original->Facts),
      Seen(Subject.kernel().Original->Observations[Subject.index()]),
      Found(Seen.Found), Traced(*Subject.kernel().Original) {
  for (ArrayRef<unsigned> Group : Seen.Groups)
    llvm::append_range(Evidence, Group);
  const Outline *Read =
      Runs.Compile.ReadSource ? Runs.Compile.ReadSource() : nullptr;
  if (!Read)
    return;
  const Kernel &K = Facts.kernel();
  if (const syntax::Kernel *Own = Read->kernel(K.Name); Own && Own->Definition)
    std::tie(Declared, Definition) = std::tie(Own, Own->Definition);
  else
    Definition =
        K.IsCallee ? Read->function(K.Name) : Read->functionAt(Found.Source);
  if (!Definition)
    return;
  Code = Read;
  if (Declared)
    Parameters = Definition->Parameters;
  Scope = Code->reachedFrom(*Definition);
}

std::vector<const Obstacle *> Site::obstacles(Obstacle::Type What) const {
  std::vector<const Obstacle *> Chosen;
  for (const Obstacle &O : Traced.Traces[Subject.index()].Obstacles)
    if (O.What == What)
      Chosen.push_back(&O);
  return Chosen;
}

unsigned Site::metric(const std::string &Name) const {
  auto Own = Found.Metrics.find(Name);
  return Own == Found.Metrics.end() ? 0 : unsigned(Own->second);
}

SourceLine Site::placeOf(unsigned Inst) const {
  const Frame *Place = Facts.sourceOf(Inst);
  return Place ? SourceLine{Place->File, Place->Line, Place->Column}
               : SourceLine();
}

/// One of \p Instructions for each of their places, as a load and as a store.
static std::vector<unsigned> oneForEachPlace(const KernelFacts &Facts,
                                             ArrayRef<unsigned> Instructions) {
  std::set<std::tuple<StringRef, unsigned, unsigned, bool>> Done;
  std::vector<unsigned> Chosen;
  for (unsigned Inst : Instructions)
    if (const Frame *At = Facts.sourceOf(Inst);
        At && Done.emplace(At->File, At->Line, At->Column,
                           Facts.instruction(Inst).isLoad())
                  .second)
      Chosen.push_back(Inst);
  return Chosen;
}

std::vector<const Syntax *> Site::statements() const {
  llvm::SetVector<const Syntax *, std::vector<const Syntax *>> All;
  for (unsigned Inst : oneForEachPlace(Facts, Evidence))
    All.insert_range(Code->statementsAt(Scope, placeOf(Inst)));
  return All.takeVector();
}

std::vector<const Syntax *> Site::accessesOf(unsigned Inst) const {
  std::vector<const Syntax *> All;
  SourceLine Place = placeOf(Inst);
  for (const Syntax *Statement : Code->statementsAt(Scope, Place))
    llvm::append_range(
        All, accessesIn(*Statement, !Facts.instruction(Inst).isLoad(), Place));
  return All;
}

std::vector<const Syntax *> Site::callsOf(unsigned Inst) const {
  std::vector<const Syntax *> All;
  SourceLine Place = placeOf(Inst);
  for (const Syntax *Statement : Code->statementsAt(Scope, Place))
    forEachNode(Statement, [&](const Syntax &N) {
      if (N.is(Form::Call) && !N.Callee && N.At[0] == Place.Line &&
          (!Place.Column || N.At[1] == Place.Column))
        All.push_back(&N);
    });
  return All;
}

const Syntax *Site::loopAround(unsigned Inst) const {
  std::vector<const Syntax *> Own = Code->statementsAt(Scope, placeOf(Inst));
  return Own.empty() ? Code->loopAt(Scope, placeOf(Inst))
                     : around(*Own.back(), Form::Loop);
}

syntax::Variables Site::accessedVariables() const {
  syntax::Bases All;
  for (unsigned Inst : oneForEachPlace(Facts, Evidence)) {
    for (const Syntax *Access : accessesOf(Inst))
      addBases(*Access, Scope, All);
    // One of the toolchain's functions may make the access.
    for (const Syntax *Call : callsOf(Inst))
      addBases(*Call, Scope, All);
  }
  return All.Named;
}

syntax::Variables Site::variablesAt(const SourceLine &Place) const {
  syntax::Bases All;
  for (const Syntax *Statement : Code->statementsAt(Scope, Place))
    forEachNode(Statement, [&](const Syntax &N) {
      if (isAccess(N) || N.is(Form::Call))
        addBases(N, Scope, All);
    });
  return All.Named;
}

std::vector<const syntax::Launch *> Site::launches() const {
  std::vector<const syntax::Launch *> All;
  for (const syntax::Kernel *Instance : Code->instancesOf(*Definition))
    llvm::append_range(All, llvm::make_pointer_range(Instance->Launches));
  return All;
}

} // namespace gestell::fixes
