if(NOT GESTELL_MLIR)
  return()
endif()

# Like the other libraries, it leaves linking MLIR to the program: the plugin
# must use the copy in mlir-opt.
gestell_library(MLIR USES Provenance OWN_PRECOMPILED_HEADER)
target_include_directories(GestellMLIR SYSTEM PUBLIC ${MLIR_INCLUDE_DIRS})
