// A different __launch_bounds__. Bounds change only a few directives of the
// PTX, so ptxas alone picks the ones that are worth running the front end for.

#include "Remedies.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell::fixes {
namespace {

struct Bounds {
  unsigned Threads = 0;
  unsigned Blocks = 0;
};

unsigned threadsOf(const std::optional<Dim3> &Block) {
  return Block ? (*Block)[0] * (*Block)[1] * (*Block)[2] : 0;
}

/// What the kernel declares; 0 for what it leaves out.
Bounds declaredBounds(const Site &At) {
  const PtxFunction *Own = At.Facts.ptxFunction();
  return Own ? Bounds{threadsOf(Own->MaxThreads), Own->MinBlocks.value_or(0)}
             : Bounds();
}

/// The bytes that the kernel spills under \p New.
std::optional<unsigned> spillUnder(const Site &At, Bounds New) {
  const std::string &Name = At.Facts.kernel().Name;
  StringRef Ptx = At.Runs.Compile.Ptx;
  size_t Entry = Ptx.find(".entry " + Name + "(");
  size_t Body = Ptx.find("\n{", Entry);
  if (Body == StringRef::npos)
    return std::nullopt;
  std::string Edited = Ptx.take_front(Entry).str();
  for (StringRef Line : llvm::split(Ptx.slice(Entry, Body), '\n'))
    if (!Line.starts_with(".maxntid") && !Line.starts_with(".minnctapersm"))
      (Edited += Line) += '\n';
  Edited += text(".maxntid {0}\n.minnctapersm {1}{2}", New.Threads, New.Blocks,
                 Ptx.substr(Body));
  std::optional<Kernel> Built = llvm::expectedToOptional(At.Runs.assembleKernel(
      Edited, *At.Facts.ptx(), Name, {}, At.Facts.sources()));
  return Built ? Built->SpillBytes : std::nullopt;
}

Remedy declareBounds(const Site &At, Bounds New) {
  Bounds Old = declaredBounds(At);
  // With setmaxnreg, the warps share out exactly the registers that the bounds
  // allow.
  if (At.Facts.movesRegisters() ||
      llvm::any_of(At.launches(), [&](const syntax::Launch *L) {
        return New.Threads != Old.Threads && threadsOf(L->Block) > New.Threads;
      }))
    return {};
  Editor Edits(*At.Code);
  const syntax::Head &Own = At.Definition->Heads.front();
  unsigned Line = Own.Name.Begin[0];
  if (!Old.Threads)
    Edits.before(Own.Name,
                 text("__launch_bounds__({0}, {1}) ", New.Threads, New.Blocks));
  // Every declaration that has bounds must agree on them.
  for (const syntax::Head &H : At.Definition->Heads) {
    if (H.Bounds.empty())
      continue;
    Line = H.Bounds[0].Begin[0];
    if (New.Threads != Old.Threads)
      Edits.replace(H.Bounds[0], Twine(New.Threads));
    if (H.Bounds.size() > 1)
      Edits.replace(H.Bounds[1], Twine(New.Blocks));
    else
      Edits.after(H.Bounds[0], ", " + Twine(New.Blocks));
  }
  return {New.Threads == Old.Threads
              ? edit::LaunchBounds(New.Threads, New.Blocks, Line)
              : edit::SmallerLaunchBounds(New.Threads, New.Blocks, Line,
                                          At.Facts.launch().isAssumed()),
          Edits.take(),
          {&advice::AllowRegisters, &advice::CapRegisters}};
}

/// __maxnreg__ cannot stand beside launch bounds.
Remedy raiseRegisterCap(const Site &At, const syntax::Range &Cap) {
  unsigned Threads = At.Facts.launch().threads();
  for (const syntax::Launch *L : At.launches())
    Threads = std::max(Threads, threadsOf(L->Block));
  unsigned Most = registerBudget(Threads, 1);
  if (At.Facts.kernel().Registers >= Most || At.Facts.movesRegisters())
    return {};
  Editor Edits(*At.Code);
  Edits.replace(Cap, Twine(Most));
  return {edit::MaxRegisters(Most, Cap.Begin[0], Threads),
          Edits.take(),
          {&advice::AllowRegisters}};
}

} // namespace

Remedy allowMoreRegisters(const Site &At) {
  const Kernel &K = At.Facts.kernel();
  if (!At.Facts.ptx() || !At.Facts.occupancy() || !K.Registers || !At.Declared)
    return {};
  if (const syntax::Range &Cap = At.Definition->Heads.front().RegisterCap)
    return raiseRegisterCap(At, Cap);

  Bounds Old = declaredBounds(At);
  unsigned Launched = At.Facts.launch().threads();
  unsigned Threads = Old.Threads ? Old.Threads : Launched;
  // Each spilled value needs a register, though not all of them at once.
  constexpr unsigned BytesForEachRegister = 24;
  unsigned Enough =
      *K.Registers + K.SpillBytes.value_or(0) / BytesForEachRegister;
  std::vector<Bounds> Choices;
  auto Consider = [&](unsigned Size, unsigned MostBlocks) {
    for (unsigned Blocks = MostBlocks; Blocks; --Blocks)
      if (unsigned Budget = registerBudget(Size, Blocks); Budget > Enough) {
        Choices.push_back({Size, Blocks});
        Enough = Budget;
      }
  };
  Consider(Threads, Old.Blocks ? Old.Blocks : At.Facts.occupancy()->Blocks);
  if (Launched < Threads && !At.Facts.launch().isAssumed())
    Consider(Launched, At.Facts.occupancy()->Blocks);

  // The two nearest, and then the most that the kernel can have.
  if (Choices.size() > 3)
    Choices.erase(Choices.begin() + 2, Choices.end() - 1);
  // ptxas is quick, so the two nearest run side by side.
  std::array<std::optional<unsigned>, 3> Spills;
  auto Try = [&](size_t Index) {
    Spills[Index] = spillUnder(At, Choices[Index]);
  };
  At.Runs.inParallel(std::min<size_t>(Choices.size(), 2), Try);
  for (auto [Index, New] : llvm::enumerate(Choices)) {
    if (Index == 2)
      Try(Index);
    if (Spills[Index] == 0U)
      return declareBounds(At, New);
  }
  return {};
}

Remedy allowFewerRegisters(const Site &At) {
  const std::optional<Occupancy> &Fit = At.Facts.occupancy();
  if (!At.Facts.ptx() || !Fit || !At.Declared)
    return {};
  // Less than half as many blocks again does not count as a cure.
  Bounds New{Fit->Demand.Threads,
             unsigned(llvm::divideCeil(Fit->Blocks * 3, 2))};
  return spillUnder(At, New) == 0U ? declareBounds(At, New) : Remedy();
}

Remedy allowRegisters(const Site &At, unsigned Registers) {
  if (!At.Facts.ptx() || At.Facts.launch().isAssumed())
    return {};
  Bounds New{At.Facts.launch().threads(), 1};
  constexpr unsigned MostThreads = 2048, MostBlocks = 32;
  while (New.Blocks < std::min(MostThreads / New.Threads, MostBlocks) &&
         registerBudget(New.Threads, New.Blocks + 1) >= Registers)
    ++New.Blocks;
  return declareBounds(At, New);
}

} // namespace gestell::fixes
