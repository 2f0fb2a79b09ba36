# gestell-run and the library that it injects are copied to the GPU's machine,
# so they use no LLVM and carry their own C++ runtime. Of CUDA they need only
# headers, which is why they do not go through gestell_library.

find_package(nlohmann_json 3.9 QUIET)
find_program(GESTELL_PTXAS ptxas)
file(REAL_PATH ${GESTELL_PTXAS} ptxas)
cmake_path(SET toolkit NORMALIZE ${ptxas}/../..)
set(cuda_roots $ENV{CUDA_PATH} $ENV{CUDA_HOME} ${toolkit} /usr/local/cuda
  $ENV{CONDA_PREFIX} ${GESTELL_CUDA_FALLBACK} ${GESTELL_CUDA_FALLBACK}/../cupti
  /usr/lib/cuda)
set(cuda_folders include extras/CUPTI/include
  targets/x86_64-linux/include targets/sbsa-linux/include)
find_path(GESTELL_CUPTI_INCLUDE cupti.h HINTS ${cuda_roots} PATH_SUFFIXES ${cuda_folders})
find_path(GESTELL_CUDA_INCLUDE cuda.h HINTS ${GESTELL_CUPTI_INCLUDE} ${cuda_roots}
  PATH_SUFFIXES ${cuda_folders})
find_program(GESTELL_CLANG clang++ HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
if(NOT (nlohmann_json_FOUND AND GESTELL_CUDA_INCLUDE AND GESTELL_CUPTI_INCLUDE
    AND GESTELL_CLANG))
  message(WARNING "gestell-run is left out. It needs nlohmann's JSON library, "
    "cuda.h, cupti.h and clang; utils/build.sh installs them.")
  return()
endif()

# gestell_standalone(target) builds a target in that way.
function(gestell_standalone target)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_STANDARD 17
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers -fno-exceptions
    $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
    $<$<BOOL:${GESTELL_WERROR}>:-Werror>)
  target_link_options(${target} PRIVATE
    -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(GestellRun STATIC ${sources})
gestell_standalone(GestellRun)
target_include_directories(GestellRun PUBLIC .)
target_link_libraries(GestellRun PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(Inject)
