// What the C++ of a CUDA input means.

#include "UnitSource.h"
#include "ClangCompile.h"

using namespace gestell;
using namespace gestell::driver;

UnitSource::UnitSource(Unit &U) : U(U) {}
UnitSource::~UnitSource() = default;

void UnitSource::adopt(std::string Syntax, ArrayRef<SourceEdit> Edited) {
  Adopted = std::move(Syntax);
  Protected = Edited;
}

Error UnitSource::configure() {
  if (Parser)
    return Error::success();
  auto Own = std::make_unique<ClangCompile>(U);
  if (Error E = Own->configure(/*ToParse=*/true))
    return E;
  Parser = std::move(Own);
  return Error::success();
}

Expected<std::string> UnitSource::syntaxOf(bool OfHost) {
  if (Error E = configure())
    return E;
  return Parser->parse(OfHost, FilesRead);
}

Error UnitSource::parse() {
  if (Adopted.empty()) {
    if (Error E = syntaxOf(/*OfHost=*/false).moveInto(Adopted))
      return E;
    Protected = Parser->habits().edits();
  }
  if (Error E =
          Outline::read(std::exchange(Adopted, {}), U.Sources).moveInto(Code))
    return E;
  for (const SourceEdit &Edit : Protected)
    Code->protect(Edit.At);
  if (!Code->unit().HostMayDiffer)
    return Error::success();
  // Without the host's view, no launch is sure.
  Expected<std::string> Syntax = syntaxOf(/*OfHost=*/true);
  std::optional<Outline> Host = llvm::expectedToOptional(
      Syntax ? Outline::read(*Syntax, U.Sources) : Syntax.takeError());
  Code->takeLaunches(Host ? &*Host : nullptr);
  return Error::success();
}

const Outline *UnitSource::read() {
  std::scoped_lock Hold(Lock);
  if (U.In.Form == Format::Cuda && !std::exchange(WasTried, true))
    Problem = toString(parse());
  return Code ? &*Code : nullptr;
}

const Outline *UnitSource::readForLaunches() {
  if (U.In.Form != Format::Cuda)
    return nullptr;
  bool IsNeeded = WasTried || !Adopted.empty() ||
                  !U.Options.Parameters.empty() ||
                  llvm::any_of(U.userFiles(), [&](StringRef File) {
                    return mentionsLaunch(U.Sources.text(File).value_or(""));
                  });
  return IsNeeded ? read() : nullptr;
}

Error UnitSource::checkHost(ArrayRef<SourceEdit> Edits) {
  const Outline *Known = read();
  if (!Known || llvm::all_of(Edits, [&](const SourceEdit &Edit) {
        return Known->isForDeviceOnly(Edit);
      }))
    return Error::success();
  std::scoped_lock Hold(Lock);
  if (Error E = configure())
    return E;
  if (HostCompiles == false)
    return Error::success();
  Error Failed = Parser->checkHost(Edits);
  if (!Failed || HostCompiles)
    return Failed;
  // The first parse of the host's side may need more of what nvcc supplies.
  HostCompiles = !errorToBool(syntaxOf(/*OfHost=*/true).takeError());
  llvm::consumeError(std::move(Failed));
  return *HostCompiles ? Parser->checkHost(Edits) : Error::success();
}

void UnitSource::finish() {
  llvm::append_range(U.Dependencies, FilesRead);
  if (Problem.empty())
    return;
  StringRef Why = Problem;
  if (size_t At = Why.find("error: "); At != StringRef::npos)
    Why = Why.substr(At).split(' ').second;
  U.remark(text("The source of {0} could not be read, so no launch in it is "
                "seen and no edit is offered: {1}.",
                U.In.Name, Why.split('\n').first));
}
