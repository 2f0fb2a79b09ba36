cmake_minimum_required(VERSION 3.21)
project(Gestell VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Names the compiler transform behind what is wrong with a GPU kernel")

option(GESTELL_WERROR "Treat warnings in Gestell's own code as errors" OFF)
option(GESTELL_ASSERTIONS "Keep Gestell's assertions in a release build" OFF)
option(GESTELL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GESTELL_INSTALL "Add Gestell's install rules" ${PROJECT_IS_TOP_LEVEL})
set(GESTELL_CUDA_FALLBACK "" CACHE PATH
  "A folder of CUDA tools to search after the usual places")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Sources that are compiled together share the work on LLVM's templates. A
# debug build is for changing one file at a time.
set(is_debug ON)
if("${CMAKE_BUILD_TYPE}" MATCHES "^(Rel.*|MinSizeRel)?$")
  set(is_debug OFF)
endif()
option(GESTELL_FILE_BY_FILE "Compile each source alone, not in batches" ${is_debug})

file(STRINGS llvm-version llvm_wanted)
string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_wanted}")
find_package(LLVM ${llvm_wanted} QUIET CONFIG HINTS /usr/lib/llvm-${llvm_major})
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "Gestell needs LLVM ${llvm_wanted}. On Debian, utils/build.sh "
    "installs it; for your own, pass -DLLVM_DIR=PREFIX/lib/cmake/llvm.")
endif()
if(NOT "NVPTX" IN_LIST LLVM_TARGETS_TO_BUILD)
  message(FATAL_ERROR "The LLVM in ${LLVM_DIR} has no NVPTX target. "
    "Add NVPTX to its LLVM_TARGETS_TO_BUILD.")
endif()
message(STATUS "Gestell uses LLVM ${LLVM_PACKAGE_VERSION} from ${LLVM_DIR}")
find_package(Threads REQUIRED)

find_package(MLIR QUIET CONFIG
  PATHS ${LLVM_LIBRARY_DIR}/cmake/mlir NO_DEFAULT_PATH)
option(GESTELL_MLIR "Build gestell-mlir and the mlir-opt plugin" ${MLIR_FOUND})
if(GESTELL_MLIR AND NOT MLIR_FOUND)
  message(FATAL_ERROR "No MLIR was found beside ${LLVM_DIR}. Install it "
    "(Debian: libmlir-${llvm_major}-dev mlir-${llvm_major}-tools), or pass -DGESTELL_MLIR=OFF.")
endif()

find_path(GESTELL_CLANG_HEADERS clang/AST/ASTContext.h
  PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
option(GESTELL_SOURCE "Build the plugin that reads launches and makes fixes" ON)
# In LLVM's build tree, they are split between its sources and its output.
if(NOT GESTELL_CLANG_HEADERS AND EXISTS ${LLVM_BINARY_DIR}/tools/clang/include)
  set(GESTELL_CLANG_HEADERS ${LLVM_BUILD_MAIN_SRC_DIR}/../clang/include
    ${LLVM_BINARY_DIR}/tools/clang/include)
endif()
if(GESTELL_SOURCE AND NOT GESTELL_CLANG_HEADERS)
  message(WARNING "clang's headers are not beside ${LLVM_DIR}, so Gestell will "
    "see no launch in the source and make no edit. Debian has them in "
    "libclang-${llvm_major}-dev.")
  set(GESTELL_SOURCE OFF)
endif()

# The tools find each other in one layout, built or installed: bin, lib, share.
# The generator expression stops a multi-configuration generator from adding to it.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${Gestell_BINARY_DIR}/bin>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $<1:${Gestell_BINARY_DIR}/lib>)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${Gestell_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/AddGestell.cmake)

configure_file(include/gestell/Config.h.in include/gestell/Config.h)
file(GLOB_RECURSE shared_files CONFIGURE_DEPENDS
  RELATIVE ${Gestell_SOURCE_DIR} share/*)
foreach(file IN LISTS shared_files)
  configure_file(${file} ${file} COPYONLY)
endforeach()
configure_file(cmake/lit-build.json.in share/gestell/lit/build.json @ONLY)

add_subdirectory(lib)
add_subdirectory(tools)
include(cmake/Products.cmake)
include(cmake/GestellReport.cmake)

if(GESTELL_INSTALL)
  include(cmake/Install.cmake)
endif()
if(GESTELL_TESTS)
  include(cmake/CheckKinds.cmake)
  add_subdirectory(unittests)
  add_subdirectory(test)
endif()
