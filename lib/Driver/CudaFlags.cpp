// Finds the targets, the folders and the files that a command line names.

#include "CudaFlags.h"
#include "CudaOptions.h"
#include "gestell/Toolchain/Files.h"
#include "gestell/Toolchain/Process.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace gestell;
using namespace gestell::driver;

static void addTarget(CudaFlags &Flags, StringRef Name, Arch Virtual = {}) {
  if (Name == "all" || Name == "all-major")
    Flags.Every = Name == "all" ? EveryTarget::All : EveryTarget::Major;
  Flags.IsNative |= Name == "native";
  Name.consume_back("-real");
  Name.consume_back("-virtual");
  Flags.LinkTime |= Name.consume_front("lto_");
  std::optional<Arch> Real = Arch::parse(Name);
  if (Real && llvm::none_of(Flags.Targets, [&](const CudaTarget &Known) {
        return Known.Real == *Real;
      }))
    Flags.Targets.push_back({*Real, Virtual});
}

/// \p A is like "arch=compute_80,code=[sm_86,compute_80]".
static void addGencode(CudaFlags &Flags, Argument A) {
  Arch Virtual;
  for (StringRef Item : A.items())
    if (Item.consume_front("arch="))
      Virtual = Arch::parse(Item).value_or(Arch());
  A.Value = A.Value.split("code=").second;
  for (StringRef Item : A.items())
    addTarget(Flags, Item, Virtual);
}

CudaFlags driver::readCudaFlags(ArrayRef<std::string> Args) {
  CudaFlags Flags;
  SmallVector<StringRef> Archs, Codes;
  bool Optimized = false;
  for (const Argument &A : readArguments(Args)) {
    if (A.Does == FlagRole::Target)
      llvm::append_range(Archs, A.items());
    else if (A.Does == FlagRole::NoTarget)
      llvm::erase_if(Archs, [&](StringRef Name) {
        return A.Value == "all" || llvm::is_contained(A.items(), Name);
      });
    else if (A.Does == FlagRole::Code)
      llvm::append_range(Codes, A.items());
    else if (A.Does == FlagRole::Gencode)
      addGencode(Flags, A);
    else if (A.Does == FlagRole::Debug)
      Flags.DeviceDebug = true;
    else if (A.Does == FlagRole::OptimizedDebug)
      Optimized = true;
    else if (A.Does == FlagRole::LinkTime)
      Flags.LinkTime = true;
    else if (A.Does != FlagRole::Dropped)
      llvm::append_range(Flags.Kept, A.Spelling);
  }
  // nvcc then keeps only the lines.
  if (Optimized && std::exchange(Flags.DeviceDebug, false))
    Flags.Kept.insert(Flags.Kept.begin(), "-lineinfo");
  Arch Virtual;
  if (!Codes.empty() && !Archs.empty())
    Virtual = Arch::parse(Archs.back()).value_or(Arch());
  for (StringRef Name : Codes.empty() ? Archs : Codes)
    addTarget(Flags, Name, Virtual);
  return Flags;
}

Words driver::takePtxasFlags(Words &Flags) {
  Words Rest, Ptxas;
  for (const Argument &A : readArguments(Flags)) {
    if (A.isForPtxas())
      llvm::append_range(Ptxas, A.ptxasFlags());
    else
      llvm::append_range(Rest, A.Spelling);
  }
  Flags = std::move(Rest);
  return Ptxas;
}

Words driver::ptxasFlagsIn(ArrayRef<std::string> Job) {
  Words Flags;
  for (size_t I = 1; I < Job.size(); ++I) {
    StringRef Word = Job[I];
    if (Word == "-o" || Word == "--output-file")
      ++I;
    else if (!Word.ends_with(".ptx") && !Word.ends_with(".s") &&
             !llvm::is_contained({"-lineinfo", "--generate-line-info"}, Word))
      Flags.push_back(Word.str());
  }
  return Flags;
}

Words driver::deviceOptions(ArrayRef<std::string> Flags) {
  Words Options;
  for (const Argument &A : readArguments(Flags)) {
    bool Forwards = llvm::is_contained({"-Xarch_device", "-Xclang"},
                                       StringRef(A.Spelling.front()));
    Options.push_back(Forwards ? A.Spelling.back() : A.Spelling.front());
  }
  return Options;
}

bool driver::isNvcc(StringRef Compiler) {
  return llvm::sys::path::stem(Compiler).starts_with("nvcc");
}

Words driver::valuesOf(ArrayRef<std::string> Flags, StringRef Name) {
  Words Values;
  for (size_t I = 0; I < Flags.size(); ++I) {
    StringRef Flag = Flags[I];
    if (Flag == Name && I + 1 < Flags.size())
      Values.push_back(Flags[++I]);
    else if (Flag.consume_front(Name) &&
             (Flag.consume_front("=") || Name.size() == 2 ||
              Name == "-isystem"))
      Values.push_back(Flag.str());
  }
  return Values;
}

Words driver::includeFolders(ArrayRef<std::string> Flags) {
  Words Folders;
  for (StringRef Name :
       {"-iquote", "-I", "--include-path", "-isystem", "--system-include"})
    llvm::append_range(Folders, valuesOf(Flags, Name));
  return Folders;
}

Words driver::filesNamedBy(ArrayRef<std::string> Flags, StringRef Directory) {
  Words Files, Plain;
  llvm::copy_if(Flags, std::back_inserter(Plain),
                [](StringRef Flag) { return Flag != "-Xclang"; });
  for (const std::string &Config : valuesOf(Flags, "--config")) {
    // It may include others, and name plugins of its own.
    Files.push_back(absolutePath(Config, Directory));
    StringRef Folder = llvm::sys::path::parent_path(Files.back());
    Words Included;
    if (auto Own = llvm::expectedToOptional(
            expandResponseFiles({"@" + Files.back()}, Folder, Included)))
      llvm::append_range(Plain, *Own);
    llvm::append_range(Files, Included);
  }
  for (StringRef Name :
       {"-fpass-plugin", "-fplugin", "--load-pass-plugin", "-load-pass-plugin",
        "-load", "--link", "-mlink-bitcode-file", "-mlink-builtin-bitcode"})
    for (const std::string &File : valuesOf(Plain, Name))
      Files.push_back(absolutePath(File, Directory));
  return Files;
}

static Error expandInto(Words &Expanded, ArrayRef<std::string> Args,
                        StringRef Directory, Words &Read) {
  constexpr size_t MaxFiles = 64;
  for (const Argument &A : readArguments(Args)) {
    SmallVector<StringRef> Files;
    if (A.Does == FlagRole::ResponseFile)
      A.Value.split(Files, ',');
    else if (StringRef Word = A.Spelling.front(); Word.consume_front("@"))
      Files.push_back(Word);
    else
      llvm::append_range(Expanded, A.Spelling);
    for (StringRef File : Files) {
      if (Read.size() >= MaxFiles)
        return failure("more than {0} response files; does '{1}' name itself?",
                       MaxFiles, File);
      Read.push_back(absolutePath(File, Directory));
      Expected<std::string> Text = readFile(Read.back());
      if (!Text)
        return failure("{0}; configure the build again, to make its response "
                       "files",
                       toString(Text.takeError()));
      if (Error E = expandInto(Expanded, splitCommand(*Text), Directory, Read))
        return E;
    }
  }
  return Error::success();
}

Expected<Words> driver::expandResponseFiles(ArrayRef<std::string> Args,
                                            StringRef Directory, Words &Read) {
  Words Expanded, Files;
  if (Error E = expandInto(Expanded, Args, Directory, Files))
    return E;
  llvm::append_range(Read, Files);
  return Expanded;
}
