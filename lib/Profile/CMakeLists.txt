find_path(LIBCSV_INCLUDE_DIR csv.h)
find_library(LIBCSV_LIBRARY csv)
if(NOT LIBCSV_INCLUDE_DIR OR NOT LIBCSV_LIBRARY)
  message(FATAL_ERROR "Gestell needs libcsv: install libcsv-dev")
endif()

gestell_library(Profile USES Report)
target_include_directories(GestellProfile SYSTEM PRIVATE ${LIBCSV_INCLUDE_DIR})
target_link_libraries(GestellProfile PRIVATE ${LIBCSV_LIBRARY})
