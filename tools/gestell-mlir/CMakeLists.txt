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

add_subdirectory(plugin)
