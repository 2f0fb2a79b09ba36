if(NOT GESTELL_MLIR)
  return()
endif()

# Like the other libraries, it leaves linking MLIR to the program: the plugin
# must use the copy in mlir-opt.
gestell_library(MLIR USES Provenance OWN_PRECOMPILED_HEADER)
target_include_directories(GestellMLIR SYSTEM PUBLIC ${MLIR_INCLUDE_DIRS})

# The plugin must not pull in the files that refer to particular dialects.
set_target_properties(GestellMLIR PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(Comparison.cpp Operations.cpp Tags.cpp Watcher.cpp
  PROPERTIES UNITY_GROUP watching)
set_source_files_properties(Expand.cpp Lowering.cpp Pipeline.cpp Translation.cpp
  PROPERTIES UNITY_GROUP lowering)

# MLIR's headers are slow to optimise, and the time goes in MLIR's own passes.
target_compile_options(GestellMLIR PRIVATE $<$<CONFIG:Release>:-O1>)
