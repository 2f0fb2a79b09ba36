set(ptx ${CMAKE_CURRENT_BINARY_DIR}/Kernels.ptx)
add_custom_command(OUTPUT ${ptx}
  COMMAND ${GESTELL_CLANG} -x cuda --cuda-device-only --cuda-gpu-arch=sm_70
    --cuda-feature=+ptx70 -nocudainc -nocudalib --cuda-path=${CMAKE_CURRENT_BINARY_DIR}
    -O2 -S ${CMAKE_CURRENT_SOURCE_DIR}/Kernels.cu -o ${ptx}
  DEPENDS Kernels.cu
  VERBATIM)
set_source_files_properties(ReplayStream.cpp PROPERTIES
  OBJECT_DEPENDS ${ptx} COMPILE_OPTIONS -Wa,-I${CMAKE_CURRENT_BINARY_DIR})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(GestellInject MODULE ${sources})
gestell_standalone(GestellInject)
set_target_properties(GestellInject PROPERTIES PREFIX "")
target_include_directories(GestellInject SYSTEM PRIVATE
  ${GESTELL_CUDA_INCLUDE} ${GESTELL_CUPTI_INCLUDE})
target_link_libraries(GestellInject PRIVATE GestellRun)
target_link_options(GestellInject PRIVATE LINKER:-z,defs LINKER:-z,nodelete)
set_property(GLOBAL APPEND PROPERTY GESTELL_TARGETS GestellInject)
