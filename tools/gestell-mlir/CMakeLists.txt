if(NOT GESTELL_MLIR)
  return()
endif()

gestell_tool(gestell-mlir USES MLIR)
if(TARGET MLIR)
  target_link_libraries(gestell-mlir PRIVATE MLIR)
else()
  target_link_libraries(gestell-mlir PRIVATE
    MLIRRegisterAllDialects MLIRRegisterAllExtensions MLIRRegisterAllPasses
    MLIRParser MLIRToLLVMIRTranslationRegistration)
endif()

add_library(GestellMLIRPlugin MODULE plugin/Plugin.cpp)
gestell_configure(GestellMLIRPlugin)
set_target_properties(GestellMLIRPlugin PROPERTIES PREFIX "")
target_link_libraries(GestellMLIRPlugin PRIVATE GestellMLIR)
