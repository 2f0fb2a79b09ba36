#!/usr/bin/env bash
# Installs what is missing, and builds Gestell.
set -euo pipefail

usage() {
  cat <<'END'
usage: utils/build.sh [OPTION...] [-DVARIABLE=VALUE...]

  --example        then analyse examples/kernels/gemm.cu
  --no-install     install nothing: say what is missing, and stop
  --no-mlir        leave MLIR input out
  --tests          also build what the tests need
  --build-dir=DIR  build there, and not in build/
  -D...            goes to CMake; with -DLLVM_DIR=..., Debian's LLVM is not installed
END
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=utils/packages.sh
source "$root/utils/packages.sh"

build=$root/build example=0 tests=0 mlir=1 own_llvm=0 settings=()
for argument; do
  case $argument in
  --example) example=1 ;;
  --no-install) may_install=0 ;;
  --no-mlir) mlir=0 settings+=(-DGESTELL_MLIR=OFF) ;;
  --tests) tests=1 ;;
  --build-dir=?*) build=$(realpath -m "${argument#*=}") ;;
  -DLLVM_DIR[=:]*) own_llvm=1 settings+=("$argument") ;;
  -D?*) settings+=("$argument") ;;
  -h | --help) usage && exit ;;
  *) usage >&2 && die "unknown option '$argument'" ;;
  esac
done

packages=(g++ libzstd-dev zlib1g-dev liblz4-dev libcsv-dev nlohmann-json3-dev)
command -v cmake >/dev/null || packages+=(cmake)
command -v ninja >/dev/null || packages+=(ninja-build)
if ((!own_llvm)); then
  packages+=("llvm-$llvm" "llvm-$llvm-dev" "llvm-$llvm-tools" "clang-$llvm" "libclang-$llvm-dev" "lld-$llvm")
  ((mlir)) && packages+=("mlir-$llvm-tools" "libmlir-$llvm-dev")
  # clang links CUDA code through clang-linker-wrapper, and a test builds a library.
  ((tests)) && packages+=("clang-tools-$llvm")
fi
# For lit's time limits, the unit tests, and the tests of the benchmark and the installation.
((tests)) && packages+=(python3 python3-psutil time git file dpkg-dev libgtest-dev)
need_debian "${packages[@]}"
need_cuda
need_cupti

if [[ ! -e $build/CMakeCache.txt ]]; then
  # Of the compilers at hand, clang and lld build this the fastest.
  first=(-G Ninja "-DGESTELL_CUDA_FALLBACK=$cuda_folder")
  if [[ -z ${CXX:-} ]] && command -v "clang++-$llvm" >/dev/null; then
    first+=("-DCMAKE_C_COMPILER=clang-$llvm" "-DCMAKE_CXX_COMPILER=clang++-$llvm")
    command -v "ld.lld-$llvm" >/dev/null &&
      first+=(-DCMAKE_{EXE,MODULE}_LINKER_FLAGS=-fuse-ld=lld)
  fi
  settings=("${first[@]}" "${settings[@]}")
fi
cmake -S "$root" -B "$build" --log-level=WARNING "${settings[@]}" >&2

targets=(gestell)
((tests)) && targets+=(gestell-test-depends)
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
  --target "${targets[@]}" >&2
say "Built $build/bin/gestell-lower"

if ((example)); then
  cd "$root"
  say "\$ gestell-lower examples/kernels/gemm.cu"
  "$build/bin/gestell-lower" examples/kernels/gemm.cu
fi
