// One table, with every option of `nvcc --help` and those of clang that matter.

#include "CudaOptions.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;
using namespace gestell::driver;

static constexpr OptionRow Rows[] = {
    {"-c --compile -S -E --preprocess -emit-llvm -fsyntax-only -cubin --cubin "
     "-ptx --ptx -fatbin --fatbin -cuda --cuda -optix-ir --optix-ir -ltoir "
     "--ltoir -M --generate-dependencies -MM --generate-nonsystem-dependencies "
     "-MD --generate-dependencies-with-compile -MMD "
     "--generate-nonsystem-dependencies-with-compile -MP "
     "--generate-dependency-targets -MG -v --verbose -save-temps --save-temps "
     "-keep --keep -dw --device-w -dlink --device-link -link --link -lib --lib "
     "-run --run -dryrun --dryrun -clean --clean-targets -objtemp "
     "--objdir-as-tempdir -fdevice-syntax-only --fdevice-syntax-only -code-ls "
     "--list-gpu-code -arch-ls --list-gpu-arch -jobserver --jobserver "
     "--cuda-device-only --cuda-host-only --cuda-compile-host-device "
     "--offload-device-only --offload-host-only -xcuda -xcu "
     "-fcolor-diagnostics -fdiagnostics-color -save-temps=obj -save-temps=cwd "
     "-flto -flto=thin -flto=full -fdiagnostics-color=always -res-usage "
     "--resource-usage --",
     false, FlagRole::Dropped},
    {"-o --output-file -MF --dependency-output -MT --dependency-target-name "
     "-MQ -MJ -x --x -keep-dir --keep-dir -odir --output-directory "
     "--serialize-diagnostics -t --threads -time --time -run-args --run-args "
     "-fdevice-time-trace --fdevice-time-trace",
     true, FlagRole::Dropped},
    {"--cuda-gpu-arch --offload-arch -arch --gpu-architecture", true,
     FlagRole::Target},
    {"--no-cuda-gpu-arch --no-offload-arch", true, FlagRole::NoTarget},
    {"-code --gpu-code", true, FlagRole::Code},
    {"-gencode --generate-code", true, FlagRole::Gencode},
    {"-G --device-debug", false, FlagRole::Debug},
    {"-dopt --dopt", true, FlagRole::OptimizedDebug},
    {"-dlto --dlink-time-opt -lto --lto -gen-opt-lto --gen-opt-lto "
     "-foffload-lto -foffload-lto=full -foffload-lto=thin",
     false, FlagRole::LinkTime},
    {"-Xptxas --ptxas-options -Xcuda-ptxas", true, FlagRole::Ptxas},
    {"-maxrregcount --maxrregcount", true, FlagRole::MaxRegisters},
    {"-Xcompiler --compiler-options", true, FlagRole::HostFlags},
    {"-std --std", true, FlagRole::Standard},
    {"--options-file -optf", true, FlagRole::ResponseFile},
    {"-I --include-path", true, FlagRole::List, "-I"},
    {"-isystem --system-include", true, FlagRole::List, "-isystem"},
    {"-include --pre-include", true, FlagRole::List, "-include"},
    {"-D --define-macro", true, FlagRole::List, "-D"},
    {"-U --undefine-macro", true, FlagRole::List, "-U"},
    // Their values must not be read as options.
    {"-Xclang -mllvm -Xarch_device -Xarch_host -Xpreprocessor", true,
     FlagRole::Plain},

    {"-use_fast_math --use_fast_math", false, FlagRole::FastMath},
    {"-ftz --ftz", true, FlagRole::FlushToZero},
    {"-prec-div --prec-div", true, FlagRole::PreciseDivision},
    {"-prec-sqrt --prec-sqrt", true, FlagRole::PreciseRoot},
    {"-fmad --fmad", true, FlagRole::Contraction},

    {"-rdc --relocatable-device-code", true, FlagRole::Translated, "-fgpu-rdc",
     "true"},
    {"-dc --device-c", false, FlagRole::Translated, "-fgpu-rdc"},
    {"-lineinfo --generate-line-info", false, FlagRole::Translated,
     "-gline-tables-only"},
    {"-default-stream --default-stream", true, FlagRole::Translated,
     "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1", "per-thread"},
    {"-ftemplate-depth --ftemplate-depth", true, FlagRole::Translated,
     "-ftemplate-depth="},
    {"-noeh --no-exceptions", false, FlagRole::Translated, "-fno-exceptions"},
    {"--disable-warnings", false, FlagRole::Translated, "-w"},

    // For the host, the linker or nvcc's messages; or clang does it unasked.
    {"-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler "
     "-forward-unknown-to-host-linker --forward-unknown-to-host-linker "
     "-forward-unknown-opts --forward-unknown-opts -expt-relaxed-constexpr "
     "--expt-relaxed-constexpr -expt-extended-lambda --expt-extended-lambda "
     "-extended-lambda --extended-lambda -nohdinitlist "
     "--no-host-device-initializer-list -nohdmoveforward "
     "--no-host-device-move-forward -allow-unsupported-compiler "
     "--allow-unsupported-compiler -src-in-ptx --source-in-ptx -use-local-env "
     "--use-local-env -force-cl-env-setup --force-cl-env-setup -pg --profile "
     "--debug -shared --shared --m64 -noprof --dont-use-profile -nodlink "
     "--no-device-link --no-align-double --Wreorder -Wdefault-stream-launch "
     "--Wdefault-stream-launch -Wmissing-launch-bounds "
     "--Wmissing-launch-bounds -Wext-lambda-captures-this "
     "--Wext-lambda-captures-this --Wno-deprecated-declarations "
     "-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -no-compress "
     "--no-compress -err-no --display-error-number -no-err-no "
     "--no-display-error-number -aug-hls --augment-host-linker-script -r "
     "--relocatable-link -reloc-ptx --relocatable-ptx",
     false, FlagRole::Translated},
    {"-ccbin --compiler-bindir -arbin --archiver-binary -l --library -L "
     "--library-path -ldir --libdevice-directory -target-dir "
     "--target-directory -Xcudafe -Xlinker --linker-options -Xarchive "
     "--archive-options -Xnvlink --nvlink-options -Xfatbin -cudart --cudart "
     "-cudadevrt --cudadevrt --optimize -m --machine -opt-info "
     "--optimization-info -ftemplate-backtrace-limit "
     "--ftemplate-backtrace-limit -diag-suppress --diag-suppress -diag-error "
     "--diag-error -diag-warn --diag-warn -brief-diag --brief-diagnostics "
     "--Werror -compress-mode --compress-mode -split-compile --split-compile "
     "-static-global-template-stub --static-global-template-stub "
     "-device-entity-has-hidden-visibility "
     "--device-entity-has-hidden-visibility -idp --input-drive-prefix -ddp "
     "--dependency-drive-prefix -dp --drive-prefix -qpp-config --qpp-config "
     "-hls --host-linker-script -frandom-seed --frandom-seed",
     true, FlagRole::Translated},

    {"-restrict --restrict -extra-device-vectorization "
     "--extra-device-vectorization -ewp --extensible-whole-program "
     "-keep-device-functions --keep-device-functions -astoolspatch "
     "--compile-as-tools-patch",
     false, FlagRole::Untranslatable},
    {"-Xcicc -Ofc --Ofast-compile -e --entries -jtd --jump-table-density "
     "-device-stack-protector --device-stack-protector -sanitize --sanitize "
     "-split-compile-extended --split-compile-extended",
     true, FlagRole::Untranslatable},
};

static const OptionRow *findRow(StringRef Name) {
  for (const OptionRow &Row : Rows)
    if (llvm::is_contained(llvm::split(Row.Names, ' '), Name))
      return &Row;
  return nullptr;
}

/// Reads "-arch=sm_90", and "-DN=4", "-Ia" or "-t0", where a letter is followed
/// by its value.
static void readJoined(StringRef Word, Argument &A) {
  auto [Name, Value] = Word.split('=');
  const OptionRow *Row = findRow(Name);
  if (!Row && Word.size() > 2 && Word.front() == '-' &&
      (StringRef("DUI").contains(Word[1]) ||
       (Word[1] == 't' && llvm::isDigit(Word[2])))) {
    Row = findRow(Word.take_front(2));
    Value = Word.drop_front(2);
  }
  if (Row && Row->HasValue)
    std::tie(A.Row, A.Value) = std::pair(Row, Value);
}

std::vector<Argument> driver::readArguments(ArrayRef<std::string> Args) {
  std::vector<Argument> All;
  while (!Args.empty()) {
    Argument &A = All.emplace_back();
    size_t Length = 1;
    A.Row = findRow(Args.front());
    if (!A.Row)
      readJoined(Args.front(), A);
    else if (A.Row->HasValue && Args.size() > 1)
      A.Value = Args[Length++];
    A.Does = A.Row ? A.Row->Does : FlagRole::Plain;
    A.Spelling = Args.take_front(Length);
    Args = Args.drop_front(Length);
  }
  return All;
}

SmallVector<StringRef> Argument::items() const {
  SmallVector<StringRef> Items;
  llvm::SplitString(Value, Items, ",[] \"\\");
  return Items;
}

std::vector<std::string> Argument::ptxasFlags() const {
  if (Does == FlagRole::MaxRegisters)
    return {"--maxrregcount=" + Value.str()};
  SmallVector<StringRef> Items;
  llvm::SplitString(Value, Items, ", \"");
  return {Items.begin(), Items.end()};
}
