gestell_library(Binary)

# LLVM has zstd but no LZ4, and fat binaries use both.
find_path(GESTELL_LZ4_INCLUDE_DIR lz4.h)
find_library(GESTELL_LZ4_LIBRARY lz4)
if(NOT GESTELL_LZ4_INCLUDE_DIR OR NOT GESTELL_LZ4_LIBRARY)
  message(FATAL_ERROR "Gestell needs the LZ4 library: install liblz4-dev")
endif()
target_include_directories(GestellBinary SYSTEM PRIVATE ${GESTELL_LZ4_INCLUDE_DIR})
target_link_libraries(GestellBinary PRIVATE ${GESTELL_LZ4_LIBRARY})
