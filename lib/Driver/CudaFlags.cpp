// One table of the options that Gestell must drop, read or translate. All
// others pass through untouched.

#include "CudaFlags.h"
#include "gestell/Toolchain/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace gestell;
using namespace gestell::driver;

namespace {

enum class FlagRole : uint8_t {
  Plain,
  Dropped, ///< It chooses an action or an output, which Gestell does itself.
  Target,
  Code,
  Gencode,
  Debug,
  Ptxas,
  MaxRegisters,
  HostFlags,
  Standard, ///< nvcc also takes its value as the next word.
  List,     ///< nvcc splits its value at commas.
  ResponseFile,
  NvccOnly,
};

struct OptionRow {
  /// Its spellings, with spaces between them.
  llvm::StringLiteral Names;
  bool HasValue;
  FlagRole Does;
  /// clang's flags for it; for an option with a value, when that is true.
  llvm::StringLiteral Clang = "";
  llvm::StringLiteral ClangIfFalse = "";
};

constexpr OptionRow Rows[] = {
    {"-c --compile -S -E -emit-llvm -fsyntax-only -cubin --cubin -ptx --ptx "
     "-fatbin --fatbin -M -MM -MD -MMD -MP -MG -v --verbose -save-temps "
     "--save-temps -keep --keep --cuda-device-only --cuda-host-only "
     "--cuda-compile-host-device --offload-device-only --offload-host-only "
     "--generate-dependencies-with-compile -xcuda -xcu -fcolor-diagnostics "
     "-fdiagnostics-color -save-temps=obj -save-temps=cwd -flto -flto=thin "
     "-flto=full -fdiagnostics-color=always -res-usage --resource-usage --",
     false, FlagRole::Dropped},
    {"-o --output-file -MF -MT -MQ -MJ -x --x -keep-dir --keep-dir "
     "--dependency-output -odir --output-directory --serialize-diagnostics -t "
     "--threads",
     true, FlagRole::Dropped},
    {"--cuda-gpu-arch --offload-arch -arch --gpu-architecture", true,
     FlagRole::Target},
    {"-code --gpu-code", true, FlagRole::Code},
    {"-gencode --generate-code", true, FlagRole::Gencode},
    {"-G --device-debug", false, FlagRole::Debug},
    {"-Xptxas --ptxas-options -Xcuda-ptxas", true, FlagRole::Ptxas},
    {"-maxrregcount --maxrregcount", true, FlagRole::MaxRegisters},
    {"-Xcompiler --compiler-options", true, FlagRole::HostFlags},
    {"-std --std", true, FlagRole::Standard},
    {"--options-file -optf", true, FlagRole::ResponseFile},
    {"-I --include-path", true, FlagRole::List, "-I"},
    {"-isystem --system-include", true, FlagRole::List, "-isystem"},
    {"-include --pre-include", true, FlagRole::List, "-include"},
    {"--define-macro", true, FlagRole::List, "-D"},
    // Their values must not be read as options.
    {"-Xclang -mllvm -Xarch_device -Xarch_host -Xpreprocessor -D -U", true,
     FlagRole::Plain},
    {"-use_fast_math --use_fast_math", false, FlagRole::NvccOnly,
     "-fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero "
     "-fapprox-func -mllvm -nvptx-prec-divf32=0 -mllvm "
     "-nvptx-prec-sqrtf32=0"},
    {"-ftz --ftz", true, FlagRole::NvccOnly, "-fgpu-flush-denormals-to-zero"},
    {"-fmad --fmad", true, FlagRole::NvccOnly, "",
     "-ffp-contract=off -Xcuda-ptxas --fmad=false"},
    {"-prec-div --prec-div", true, FlagRole::NvccOnly, "",
     "-mllvm -nvptx-prec-divf32=1"},
    {"-prec-sqrt --prec-sqrt", true, FlagRole::NvccOnly, "",
     "-mllvm -nvptx-prec-sqrtf32=0"},
    {"-rdc --relocatable-device-code", true, FlagRole::NvccOnly, "-fgpu-rdc"},
    {"-dc --device-c", false, FlagRole::NvccOnly, "-fgpu-rdc"},
    {"-lineinfo --generate-line-info", false, FlagRole::NvccOnly,
     "-gline-tables-only"},
    {"-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler "
     "-forward-unknown-to-host-linker --expt-relaxed-constexpr "
     "-expt-relaxed-constexpr --expt-extended-lambda -expt-extended-lambda "
     "--extended-lambda -extended-lambda -Wno-deprecated-gpu-targets "
     "--allow-unsupported-compiler -allow-unsupported-compiler "
     "--extra-device-vectorization -extra-device-vectorization --source-in-ptx "
     "-src-in-ptx --display-error-number",
     false, FlagRole::NvccOnly},
    {"-ccbin --compiler-bindir -Xcudafe -Xlinker -Xnvlink -Xfatbin -cudart "
     "--cudart -diag-suppress --diag-suppress -default-stream --default-stream "
     "-compress-mode --compress-mode -split-compile --split-compile --Werror "
     "-static-global-template-stub",
     true, FlagRole::NvccOnly},
};

/// One option of a command line, with its value.
struct Argument {
  FlagRole Does = FlagRole::Plain;
  const OptionRow *Row = nullptr;
  StringRef Value;
  ArrayRef<std::string> Spelling;
};

} // namespace

static const OptionRow *findRow(StringRef Name) {
  for (const OptionRow &Row : Rows)
    if (llvm::is_contained(llvm::split(Row.Names, ' '), Name))
      return &Row;
  return nullptr;
}

static std::vector<Argument> readArguments(ArrayRef<std::string> Args) {
  std::vector<Argument> All;
  while (!Args.empty()) {
    Argument A;
    size_t Length = 1;
    auto [Name, Joined] = StringRef(Args.front()).split('=');
    if ((A.Row = findRow(Args.front()))) {
      if (A.Row->HasValue && Args.size() > 1)
        A.Value = Args[Length++];
    } else if (const OptionRow *Row = findRow(Name); Row && Row->HasValue) {
      A.Row = Row;
      A.Value = Joined;
    }
    A.Does = A.Row ? A.Row->Does : FlagRole::Plain;
    A.Spelling = Args.take_front(Length);
    Args = Args.drop_front(Length);
    All.push_back(A);
  }
  return All;
}

/// The items of "a,b", "[a,b]" or "a b", quoted or not.
static SmallVector<StringRef> itemsOf(StringRef List) {
  SmallVector<StringRef> Items;
  llvm::SplitString(List, Items, ",[] \"\\");
  return Items;
}

/// "native", "all" and "lto_90" name no target, and leave it to the default.
static void addTarget(std::vector<CudaTarget> &Targets, StringRef Name,
                      Arch Virtual = {}) {
  Name.consume_back("-real");
  Name.consume_back("-virtual");
  std::optional<Arch> Real = Arch::parse(Name);
  if (Real && llvm::none_of(Targets, [&](const CudaTarget &Known) {
        return Known.Real == *Real;
      }))
    Targets.push_back({*Real, Virtual});
}

CudaFlags driver::readCudaFlags(ArrayRef<std::string> Args) {
  CudaFlags Flags;
  SmallVector<StringRef> Archs, Codes;
  for (const Argument &A : readArguments(Args)) {
    if (A.Does == FlagRole::Target) {
      llvm::append_range(Archs, itemsOf(A.Value));
    } else if (A.Does == FlagRole::Code) {
      llvm::append_range(Codes, itemsOf(A.Value));
    } else if (A.Does == FlagRole::Gencode) {
      // arch=compute_80,code=[sm_86,compute_80]
      Arch Virtual;
      for (StringRef Item : itemsOf(A.Value))
        if (Item.consume_front("arch="))
          Virtual = Arch::parse(Item).value_or(Arch());
      for (StringRef Item : itemsOf(A.Value.split("code=").second))
        addTarget(Flags.Targets, Item, Virtual);
    } else if (A.Does == FlagRole::Debug) {
      Flags.DeviceDebug = true;
    } else if (A.Does != FlagRole::Dropped) {
      llvm::append_range(Flags.Kept, A.Spelling);
    }
  }
  Arch Virtual;
  if (!Codes.empty() && !Archs.empty())
    Virtual = Arch::parse(Archs.back()).value_or(Arch());
  for (StringRef Name : Codes.empty() ? Archs : Codes)
    addTarget(Flags.Targets, Name, Virtual);
  return Flags;
}

static Words ptxasFlagsOf(const Argument &A) {
  if (A.Does == FlagRole::MaxRegisters)
    return {"--maxrregcount=" + A.Value.str()};
  SmallVector<StringRef> Items;
  llvm::SplitString(A.Value, Items, ", ");
  return {Items.begin(), Items.end()};
}

static bool isForPtxas(const Argument &A) {
  return A.Does == FlagRole::Ptxas || A.Does == FlagRole::MaxRegisters;
}

Words driver::takePtxasFlags(Words &Flags) {
  Words Rest, Ptxas;
  for (const Argument &A : readArguments(Flags)) {
    if (isForPtxas(A))
      llvm::append_range(Ptxas, ptxasFlagsOf(A));
    else
      llvm::append_range(Rest, A.Spelling);
  }
  Flags = std::move(Rest);
  return Ptxas;
}

/// Whether an option that both compilers know leaves nvcc's device code alone.
static bool isHostOnly(StringRef Flag) {
  return Flag.starts_with("-O") || Flag.starts_with("-g") ||
         Flag.starts_with("-W") ||
         llvm::is_contained({"all-warnings", "cross-execution-space-call",
                             "reorder", "deprecated-declarations"},
                            Flag); // The values of nvcc's -Werror.
}

Words driver::toClangFlags(ArrayRef<std::string> Flags, bool AllNvcc) {
  Words Clang;
  for (const Argument &A : readArguments(Flags)) {
    if (isForPtxas(A)) {
      for (const std::string &Flag : ptxasFlagsOf(A))
        Clang.insert(Clang.end(), {"-Xcuda-ptxas", Flag});
    } else if (A.Does == FlagRole::Standard) {
      Clang.push_back("-std=" + A.Value.str());
    } else if (A.Does == FlagRole::HostFlags) {
      for (StringRef Flag : itemsOf(A.Value))
        if (Flag.starts_with("-D") || Flag.starts_with("-I"))
          Clang.push_back(Flag.str());
    } else if (A.Does == FlagRole::List && AllNvcc) {
      for (StringRef Item : llvm::split(A.Value, ','))
        Clang.insert(Clang.end(), {A.Row->Clang.str(), Item.str()});
    } else if (A.Does == FlagRole::NvccOnly) {
      bool IsFalse = A.Value == "false" || A.Value == "0";
      llvm::append_range(
          Clang, splitCommand(IsFalse ? A.Row->ClangIfFalse : A.Row->Clang));
    } else if (!AllNvcc || !isHostOnly(A.Spelling.front())) {
      llvm::append_range(Clang, A.Spelling);
    }
  }
  return Clang;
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
             (Flag.consume_front("=") || Name.size() == 2))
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

Words driver::splitCommand(StringRef Line) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  SmallVector<const char *> Split;
  llvm::cl::TokenizeGNUCommandLine(Line, Saver, Split);
  return {Split.begin(), Split.end()};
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
