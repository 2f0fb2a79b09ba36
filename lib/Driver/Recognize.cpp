// Tells the formats apart by their content.

#include "Input.h"
#include "gestell/Binary/Cubin.h"
#include "gestell/Binary/FatBinary.h"
#include "gestell/Binary/Ptx.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace gestell;
using namespace gestell::driver;

StringRef driver::formatName(Format F) {
  constexpr llvm::StringLiteral Names[] = {"cuda",   "mlir",   "llvm-ir",
                                           "ptx",    "cubin",  "fatbin",
                                           "object", "triton", "report"};
  return Names[static_cast<size_t>(F)];
}

static Error foreign(StringRef What) {
  return failure(
      "{0}; give CUDA source, MLIR, LLVM IR, PTX, a cubin, a Linux "
      "binary with CUDA code, a Triton cache folder or a saved report",
      What);
}

/// The first line that is neither blank nor a C++ comment.
static StringRef firstCode(StringRef Text) {
  while (true) {
    Text = Text.ltrim();
    if (Text.starts_with("//"))
      Text = Text.split('\n').second;
    else if (Text.consume_front("/*"))
      Text = Text.split("*/").second;
    else
      return Text.take_front(256).split('\n').first;
  }
}

static std::optional<Format> byOpening(StringRef Line) {
  if (llvm::Regex("^(;|target (triple|datalayout) |source_filename |define |"
                  "declare |attributes #|[@$][^ ]+ = |%[^ ]+ = type )")
          .match(Line))
    return Format::IR;
  if (llvm::Regex("^((builtin\\.)?module( *\\{| attributes| @)|gpu\\.module |"
                  "func\\.func |\"(builtin|gpu)\\.module\"|"
                  "[#!][A-Za-z_][A-Za-z0-9_.]* = )")
          .match(Line))
    return Format::Mlir;
  return std::nullopt;
}

static std::optional<Format> bySuffix(StringRef Name) {
  std::string Suffix = llvm::sys::path::extension(Name).lower();
  return llvm::StringSwitch<std::optional<Format>>(Suffix)
      .Cases({".cu", ".cuh", ".cpp", ".cc", ".cxx"}, Format::Cuda)
      .Case(".mlir", Format::Mlir)
      .Case(".ll", Format::IR)
      .Default(std::nullopt);
}

static std::optional<Format> binaryFormat(StringRef Content) {
  if (llvm::identify_magic(Content) == llvm::file_magic::bitcode)
    return Format::IR;
  if (Content.starts_with("ML\xefR"))
    return Format::Mlir;
  if (isCubin(Content))
    return Format::Cubin;
  if (isFatBinary(Content))
    return Format::FatBinary;
  if (isContainer(Content))
    return Format::Object;
  return std::nullopt;
}

Expected<Format> driver::recognize(StringRef Content, StringRef Name) {
  if (std::optional<Format> Binary = binaryFormat(Content))
    return *Binary;
  if (Content.starts_with("\xff\xfe") || Content.starts_with("\xfe\xff"))
    return failure("the file is in UTF-16; save it as UTF-8");
  if (Content.starts_with("\x7f\x45LF"))
    return failure("the ELF file is truncated or damaged; build it again");
  Content.consume_front(ByteOrderMark);
  if (Content.trim().empty())
    return failure("the file is empty; give a file that holds a kernel");
  // PTX that was cut out of a fat binary ends in zeros.
  if (Content.rtrim('\0').take_front(8192).contains('\0') || !Content.front())
    return foreign("the file is binary, and of no format that Gestell reads");
  if (Content.ltrim().starts_with("{"))
    return Format::Report;
  if (Content.size() > MaxTextBytes)
    return failure("the file is larger than the limit of {0} MiB; split it",
                   MaxTextBytes >> 20);

  if (isPtx(Content))
    return Format::Ptx;
  StringRef Line = firstCode(Content);
  if (Line.starts_with("{"))
    return Format::Report;
  if (Line.starts_with("[") && Content.contains("\"directory\""))
    return failure("this is a compilation database; give its folder to -p");
  if (std::optional<Format> Opened = byOpening(Line))
    return *Opened;
  if (Content.contains("#pragma omp target") && !Content.contains("__global__"))
    return failure(
        "this is OpenMP offload source; give its device IR (clang -fopenmp "
        "--offload-arch=sm_90 --offload-device-only -emit-llvm -S), and after "
        "-- its device runtime as --link=libomptarget-nvptx.bc");
  if (std::optional<Format> Named = bySuffix(Name))
    return *Named;
  if (Name.ends_with_insensitive(".cl") || Content.contains("__kernel "))
    return failure("this is OpenCL source; give its IR (clang "
                   "--target=nvptx64-nvidia-nvcl -emit-llvm -S), and after -- "
                   "libclc's built-in library as --link=nvptx64--nvidiacl.bc");
  if (Content.contains("__global__") || Content.contains("__device__") ||
      Line.starts_with("#include"))
    return Format::Cuda;
  if (Content.contains("gpu.module"))
    return Format::Mlir;
  if (Name.ends_with_insensitive(".ptx"))
    return failure("the PTX does not start with .version, so it is truncated "
                   "or no PTX; generate it again");
  if (Content.contains("@triton.jit"))
    return failure("this is Triton source; run it once, and give the folder "
                   "that it leaves in ~/.triton/cache");
  return foreign("the format of the file is not recognised");
}
