# Tests of pure logic, on hand-made input: one program from all files here.
# test/unit.test runs it.

find_package(GTest QUIET)
if(NOT GTest_FOUND)
  message(STATUS "No GoogleTest (Debian: libgtest-dev), so no unit tests")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(NOT TARGET GestellRun)
  list(FILTER sources EXCLUDE REGEX "/unittests/Run/")
endif()
add_executable(gestell-unittests ${sources})
gestell_configure(gestell-unittests)
set_target_properties(gestell-unittests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY $<1:${Gestell_BINARY_DIR}/test/bin>)
target_include_directories(gestell-unittests PRIVATE ${Gestell_SOURCE_DIR})
target_link_libraries(gestell-unittests PRIVATE
  GestellBisect GestellViews GestellLLVM GTest::gtest_main
  $<TARGET_NAME_IF_EXISTS:GestellRun>)
# Optimising the tests would take longer than running them.
target_compile_options(gestell-unittests PRIVATE -O0)
