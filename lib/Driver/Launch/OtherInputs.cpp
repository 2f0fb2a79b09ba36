// Where there are several CUDA inputs, one may launch another's kernel.

#include "OtherInputs.h"
#include "../UnitCache.h"
#include "gestell/Report/Names.h"
#include "gestell/Source/SyntaxArchive.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace gestell;
using namespace gestell::driver;

OtherInputs::OtherInputs(ArrayRef<Task> Tasks) {
  if (Tasks.empty() || Tasks.front().In == Tasks.back().In)
    return;
  auto InWord = [](char C) { return llvm::isAlnum(C) || C == '_'; };
  for (const Task &Work : Tasks) {
    if (Work.In->Form != Format::Cuda || !mentionsLaunch(Work.In->content()) ||
        (!Launchers.empty() && Launchers.back().Work->In == Work.In))
      continue;
    Launcher &Own = Launchers.emplace_back();
    Own.Work = &Work;
    for (StringRef Rest = Work.In->content(); !Rest.empty();) {
      Rest = Rest.drop_until(InWord);
      Own.Words.insert(Rest.take_while(InWord));
      Rest = Rest.drop_while(InWord);
    }
  }
}

/// Its own unit says so if the input cannot be read.
void OtherInputs::Launcher::parse(const Session &Run) const {
  std::vector<std::string> Read;
  auto Parse = [&]() -> Expected<std::string> {
    Expected<ScratchFolder> Scratch = ScratchFolder::create();
    if (!Scratch)
      return Scratch.takeError();
    Unit U(*Work, Run, std::move(*Scratch));
    syntax::TranslationUnit Kept;
    if (const Outline *Code = U.Source.read())
      for (const syntax::Kernel &K : Code->unit().Kernels)
        if (!K.IsInternal)
          Kept.Kernels.push_back({K.Symbol, nullptr, false, {}, K.Launches});
    U.Source.finish();
    Read = U.Dependencies;
    std::string Bytes;
    llvm::raw_string_ostream OS(Bytes);
    syntax::ArchiveWriter(Kept, OS).passUnit();
    return Bytes;
  };
  std::string Bytes = llvm::expectedToOptional(
                          Run.Options.Unsaved.empty()
                              ? cachedCompile(*Work, {"launches"}, Read, Parse)
                              : Parse())
                          .value_or("");
  SourceFiles None;
  if (auto Code = llvm::expectedToOptional(Outline::read(Bytes, None)))
    for (const syntax::Kernel &K : Code->unit().Kernels)
      Launches[K.Symbol] = K.Launches;
}

std::vector<syntax::Launch> OtherInputs::launchesOf(StringRef Symbol,
                                                    const Task &Asker,
                                                    const Session &Run) const {
  std::vector<syntax::Launch> All;
  std::string Name = baseName({Symbol.str(), llvm::demangle(Symbol)});
  for (const Launcher &Other : Launchers)
    if (Other.Work->In != Asker.In && Other.Words.contains(Name)) {
      std::call_once(Other.Parsed, [&] { Other.parse(Run); });
      llvm::append_range(All, Other.Launches.lookup(Symbol));
    }
  return All;
}
