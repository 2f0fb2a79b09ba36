# How each library and tool of the project is built.

add_library(GestellHeaders INTERFACE)
target_compile_features(GestellHeaders INTERFACE cxx_std_17)
target_include_directories(GestellHeaders INTERFACE
  $<BUILD_INTERFACE:${Gestell_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${Gestell_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:include>)
target_include_directories(GestellHeaders SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# The libraries do not link LLVM, because the plugin must use the copy in the
# program that loads it. Programs link this.
add_library(GestellLLVM INTERFACE)
if(TARGET LLVM)
  target_link_libraries(GestellLLVM INTERFACE LLVM)
else()
  llvm_map_components_to_libnames(components
    Support Demangle Object DebugInfoDWARF Passes IRReader BitWriter CodeGen
    AsmPrinter Plugins NVPTXCodeGen NVPTXDesc NVPTXInfo)
  target_link_libraries(GestellLLVM INTERFACE ${components})
endif()
target_link_libraries(GestellLLVM INTERFACE Threads::Threads)

# Adds each folder under `parent` that has a CMakeLists.txt.
function(gestell_add_folders parent)
  file(GLOB projects CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(project IN LISTS projects)
    cmake_path(GET project PARENT_PATH folder)
    cmake_path(NORMAL_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

function(gestell_configure target)
  set_property(GLOBAL APPEND PROPERTY GESTELL_TARGETS ${target})
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_STANDARD 17
    CXX_EXTENSIONS OFF
    VISIBILITY_INLINES_HIDDEN ON)
  if(NOT GESTELL_FILE_BY_FILE)
    set_target_properties(${target} PROPERTIES
      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  endif()
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    target_link_libraries(${target} PUBLIC GestellHeaders)
  else()
    target_link_libraries(${target} PRIVATE GestellHeaders)
  endif()
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers -fno-exceptions
    -fno-semantic-interposition
    $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
    $<$<BOOL:${GESTELL_ASSERTIONS}>:-UNDEBUG>
    $<$<BOOL:${GESTELL_WERROR}>:-Werror>)
  # clang objects to the way that libstdc++ 12 writes std::stable_sort.
  # g++ objects to LLVM's way of returning an Error, and takes each source of a
  # batch for a header.
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-redundant-move;-Wno-subobject-linkage>")
endfunction()

# One precompiled header of LLVM Support serves every library.
file(CONFIGURE OUTPUT ${Gestell_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(GestellPrecompiled OBJECT ${Gestell_BINARY_DIR}/Precompiled.cpp)
gestell_configure(GestellPrecompiled)
target_precompile_headers(GestellPrecompiled PRIVATE
  <map> <set> <deque> <functional> <mutex>
  <llvm/ADT/BitVector.h> <llvm/ADT/DenseSet.h> <llvm/ADT/MapVector.h>
  <llvm/ADT/SetVector.h> <llvm/ADT/StringExtras.h> <llvm/ADT/StringMap.h>
  <llvm/Support/Error.h> <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>
  <llvm/Support/MemoryBuffer.h> <llvm/Support/Path.h>
  <llvm/Support/raw_ostream.h>)

# gestell_library(Name [USES Other...] [OWN_PRECOMPILED_HEADER]) builds every
# .cpp file under the current folder.
function(gestell_library name)
  cmake_parse_arguments(ARG "OWN_PRECOMPILED_HEADER" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(Gestell${name} STATIC ${sources})
  gestell_configure(Gestell${name})
  list(TRANSFORM ARG_USES PREPEND Gestell)
  target_link_libraries(Gestell${name} PUBLIC ${ARG_USES})
  if(NOT ARG_OWN_PRECOMPILED_HEADER)
    target_precompile_headers(Gestell${name} REUSE_FROM GestellPrecompiled)
  endif()
endfunction()

# gestell_tool(name USES Library...) does the same for a program.
function(gestell_tool name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  gestell_configure(${name})
  list(TRANSFORM ARG_USES PREPEND Gestell)
  target_link_libraries(${name} PRIVATE ${ARG_USES} GestellLLVM)
  # The precompiled header is refused under -fPIE.
  target_compile_options(${name} PRIVATE -fPIC)
  target_precompile_headers(${name} REUSE_FROM GestellPrecompiled)
endfunction()

# gestell_plugin(name USES Library...) does it for a plugin, which takes LLVM's
# symbols from the program that loads it.
find_program(GESTELL_PYTHON python3)
function(gestell_plugin name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} MODULE ${sources} ${Gestell_SOURCE_DIR}/tools/HostVersion.cpp)
  gestell_configure(${name})
  set_target_properties(${name} PROPERTIES PREFIX "")
  list(TRANSFORM ARG_USES PREPEND Gestell)
  target_link_libraries(${name} PRIVATE ${ARG_USES} ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,lazy)
  if(GESTELL_PYTHON)
    add_custom_command(TARGET ${name} POST_BUILD
      COMMAND ${GESTELL_PYTHON} ${Gestell_SOURCE_DIR}/cmake/weaken_imports.py
        $<TARGET_FILE:${name}>
      VERBATIM)
  endif()
endfunction()
