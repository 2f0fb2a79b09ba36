# A repository that guards its kernels with lit and Gestell (docs/lit.md):
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=<Gestell's prefix>
#   cmake --build build --target check

cmake_minimum_required(VERSION 3.21)
project(GuardedKernels LANGUAGES NONE)

find_package(Gestell REQUIRED)
find_program(LIT NAMES lit llvm-lit HINTS ${Gestell_LLVM_TOOLS} REQUIRED)

add_custom_target(check
  COMMAND ${LIT} -v ${PROJECT_SOURCE_DIR}/test
    --param gestell=${Gestell_LIT_CONFIG} --param output=${PROJECT_BINARY_DIR}/test
  USES_TERMINAL VERBATIM)
