if(NOT GESTELL_SOURCE)
  return()
endif()

gestell_plugin(GestellClangPlugin)
target_include_directories(GestellClangPlugin SYSTEM PRIVATE ${GESTELL_CLANG_HEADERS})
