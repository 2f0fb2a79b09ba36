// The types of change, and the list of them that makes a variant.

#include "gestell/Correlate/Variant.h"
#include "PtxRewrites.h"
#include "gestell/Wording/Replays.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

using Flags = std::vector<std::string>;

static Flags namesOf(ArrayRef<Override> All) {
  Flags Names;
  for (const Override &C : All)
    Names.push_back(C.Name);
  return Names;
}

static std::vector<SourceLine> placesOf(ArrayRef<Override> All) {
  std::vector<SourceLine> Places;
  for (const Override &C : All)
    Places.push_back(C.Place);
  return Places;
}

const ChangeType change::SkipMlirPass = {
    "skip-mlir-pass",
    [](const Override &C, CompileSettings &S) {
      S.SkippedMlirPasses.push_back(C.Name);
    },
    [](ArrayRef<Override> All) { return replay::Without(namesOf(All)); },
    nullptr,
    Stage::Mlir,
    nullptr,
    Breadth::Pass};

const ChangeType change::SkipPass = {
    "skip-pass",
    [](const Override &C, CompileSettings &S) {
      S.CompileFlags.push_back("-gestell-skip=" + C.Name);
    },
    [](ArrayRef<Override> All) { return replay::Without(namesOf(All)); },
    [](ArrayRef<Override> All, unsigned) {
      Flags Stock, Gated = namesOf(All);
      // The gate knows the code generator's loop passes only by their titles.
      if (llvm::is_contained(Gated, "loop-reduce"))
        Stock.emplace_back("-disable-lsr");
      llvm::erase(Gated, "loop-reduce");
      if (!Gated.empty())
        Stock.push_back("-opt-disable=" + llvm::join(Gated, ","));
      return Stock;
    },
    Stage::Llvm,
    nullptr,
    Breadth::Pass};

const ChangeType change::SkipRun = {
    "skip-run",
    [](const Override &C, CompileSettings &S) {
      S.CompileFlags.push_back(text("-gestell-skip={0}@{1}", C.Name, C.Count));
    },
    [](ArrayRef<Override> All) {
      std::vector<Message> Runs;
      for (const Override &C : All)
        Runs.push_back(replay::OneRun(C.Name, C.Count));
      return replay::Without(Runs);
    },
    // Stock LLVM can leave out only the whole pass.
    change::SkipPass.StockFlags, Stage::Llvm, nullptr, Breadth::Pass};

const ChangeType change::UnrollInFull = {
    "unroll-in-full",
    [](const Override &C, CompileSettings &S) {
      S.CompileFlags.push_back(
          text("--force-unroll={0}:{1}", C.Place.Line, C.Place.Column));
    },
    [](ArrayRef<Override> All) {
      return replay::WithUnrolledInFull(placesOf(All));
    },
    [](ArrayRef<Override>, unsigned Threshold) {
      return Flags{text("-unroll-threshold={0}", Threshold)};
    },
    Stage::Llvm,
    "loop-unroll-full",
    Breadth::Decision};

const ChangeType change::UnrollBy = {
    "unroll-by",
    [](const Override &C, CompileSettings &S) {
      S.CompileFlags.push_back(text("--force-unroll={0}:{1}x{2}", C.Place.Line,
                                    C.Place.Column, C.Count));
    },
    [](ArrayRef<Override> All) {
      std::vector<Message> Loops;
      for (const Override &C : All)
        Loops.push_back(C.Count == 1
                            ? replay::WithKeptRolled(C.Place)
                            : replay::WithUnrolledBy(C.Place, C.Count));
      return replay::List(Loops);
    },
    // Stock LLVM has one number for all loops.
    [](ArrayRef<Override> All, unsigned Threshold) {
      return Flags{text("-unroll-count={0}", All.front().Count),
                   text("-unroll-partial-threshold={0}", Threshold)};
    },
    Stage::Llvm, "loop-unroll", Breadth::Decision};

const ChangeType change::Inline = {
    "inline",
    [](const Override &C, CompileSettings &S) {
      S.CompileFlags.push_back("--force-inline=" + C.Name);
    },
    [](ArrayRef<Override> All) { return replay::WithInlined(namesOf(All)); },
    [](ArrayRef<Override>, unsigned Threshold) {
      return Flags{text("-inline-threshold={0}", Threshold),
                   text("-inline-cold-callsite-threshold={0}", Threshold)};
    },
    Stage::Llvm,
    "inline",
    Breadth::Decision};

const ChangeType change::LlvmFlag = {
    "llvm-flag",
    [](const Override &C, CompileSettings &S) {
      S.CompileFlags.push_back(C.Name);
    },
    [](ArrayRef<Override> All) { return replay::WithLlvmFlags(namesOf(All)); },
    [](ArrayRef<Override> All, unsigned) { return namesOf(All); }};

const ChangeType change::PtxasFlag = {
    "ptxas-flag",
    [](const Override &C, CompileSettings &S) {
      S.PtxasFlags.push_back(C.Name);
    },
    [](ArrayRef<Override> All) { return replay::WithPtxasFlags(namesOf(All)); },
    [](ArrayRef<Override>, unsigned) { return Flags(); },
    Stage::Ptxas,
    nullptr,
    Breadth::Option};

static Flags limitsOf(ArrayRef<Override> All, unsigned = 0) {
  Flags Options;
  for (const Override &C : All)
    Options.push_back(text("{0}={1}", C.Name, C.Count));
  return Options;
}

const ChangeType change::UnrollLimit = {
    "unroll-limit",
    [](const Override &C, CompileSettings &S) {
      llvm::append_range(S.CompileFlags, limitsOf(C));
    },
    [](ArrayRef<Override> All) { return replay::WithLlvmFlags(limitsOf(All)); },
    limitsOf,
    Stage::Llvm,
    "loop-unroll",
    Breadth::Limit};

const ChangeType change::InlineLimit = {"inline-limit",
                                        change::UnrollLimit.Apply,
                                        change::UnrollLimit.Describe,
                                        limitsOf,
                                        Stage::Llvm,
                                        "inline",
                                        Breadth::Limit};

const ChangeType change::ShortPointers = {
    "short-pointers",
    [](const Override &, CompileSettings &S) {
      S.CompileFlags.emplace_back(ShortPointersOption);
    },
    [](ArrayRef<Override>) { return replay::WithShortPointers(); },
    [](ArrayRef<Override>, unsigned) { return Flags{ShortPointersOption}; },
    Stage::Frontend,
    nullptr,
    Breadth::Pass};

const ChangeType change::DropNoUnroll = {
    "drop-nounroll",
    [](const Override &, CompileSettings &S) {
      S.PtxRewrites.push_back(withoutNoUnroll);
    },
    [](ArrayRef<Override>) { return replay::WithoutNoUnroll(); },
    nullptr,
    Stage::Llvm,
    "loop-unroll",
    Breadth::Limit};

const ChangeType change::RelaxAtomics = {
    "relax-atomics",
    [](const Override &, CompileSettings &S) {
      S.PtxRewrites.push_back(withRelaxedAtomics);
    },
    [](ArrayRef<Override>) { return replay::WithRelaxedAtomics(); },
    nullptr,
    Stage::Frontend,
    nullptr,
    Breadth::Option};

const ChangeType change::Nvcc = {
    "nvcc",
    [](const Override &C, CompileSettings &S) {
      S.ByNvcc = true;
      S.WithLines = C.Count == 1;
    },
    [](ArrayRef<Override>) { return replay::WithNvcc(); }, nullptr};

std::string Override::pass() const {
  if (Type->Where != Stage::Llvm && Type->Where != Stage::Mlir)
    return "";
  return Type->Pass ? Type->Pass : Name;
}

std::string Override::key() const {
  assert(Type && "a change has no type");
  return text("{0}\t{1}\t{2}\t{3}:{4}:{5}\n", Type->Name, Name, Count,
              Place.File, Place.Line, Place.Column);
}

std::vector<Override> Variant::changes(const ChangeType &Type) const {
  std::vector<Override> Own;
  llvm::copy_if(Changes, std::back_inserter(Own),
                [&](const Override &C) { return C.is(Type); });
  return Own;
}

std::vector<std::string> Variant::skippedPasses() const {
  std::vector<std::string> Passes;
  for (const Override &C : Changes)
    if ((C.is(change::SkipMlirPass) || C.is(change::SkipPass) ||
         C.is(change::SkipRun)) &&
        !llvm::is_contained(Passes, C.Name))
      Passes.push_back(C.Name);
  return Passes;
}

std::vector<const ChangeType *> Variant::types() const {
  std::vector<const ChangeType *> Types;
  for (const Override &C : Changes)
    if (!llvm::is_contained(Types, C.Type))
      Types.push_back(C.Type);
  return Types;
}

bool Variant::add(const Variant &Other) {
  size_t Before = Changes.size();
  for (const Override &New : Other.Changes)
    if (llvm::none_of(Changes, [Key = New.key()](const Override &Old) {
          return Old.key() == Key;
        }))
      Changes.push_back(New);
  return Changes.size() != Before;
}

bool Variant::includes(const Variant &Other) const {
  return !Variant(*this).add(Other);
}

std::string Variant::key() const {
  Flags Keys;
  for (const Override &C : Changes)
    Keys.push_back(C.key());
  llvm::sort(Keys);
  return llvm::join(Keys, "");
}

CompileSettings Variant::settings() const {
  CompileSettings Settings;
  for (const Override &C : Changes)
    C.Type->Apply(C, Settings);
  return Settings;
}

Message Variant::describe() const {
  std::vector<Message> Parts;
  for (const ChangeType *Type : types())
    Parts.push_back(Type->Describe(changes(*Type)));
  return Parts.empty() ? replay::NoChange() : replay::List(Parts);
}

std::optional<Flags> Variant::stockFlags(unsigned Threshold) const {
  Flags All;
  for (const ChangeType *Type : types()) {
    if (!Type->StockFlags)
      return std::nullopt;
    llvm::append_range(All, Type->StockFlags(changes(*Type), Threshold));
  }
  return All;
}

} // namespace gestell
