if(NOT TARGET GestellRun)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gestell-run ${sources})
gestell_standalone(gestell-run)
target_link_libraries(gestell-run PRIVATE GestellRun)
cmake_path(GET GESTELL_CUPTI_INCLUDE PARENT_PATH cupti_root)
target_compile_definitions(gestell-run PRIVATE
  GESTELL_VERSION="${Gestell_VERSION}" GESTELL_CUPTI_ROOT="${cupti_root}")
add_dependencies(gestell-run GestellInject)
set_property(GLOBAL APPEND PROPERTY GESTELL_TARGETS gestell-run)
