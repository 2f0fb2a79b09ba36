# A project that has Gestell as a subproject: fetched from REPOSITORY, or found
# in FOLDER.

cmake_minimum_required(VERSION 3.21)
project(Parent LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(gestell GIT_REPOSITORY ${REPOSITORY} GIT_TAG release)
  FetchContent_MakeAvailable(gestell)
else()
  add_subdirectory(${FOLDER} gestell EXCLUDE_FROM_ALL)
endif()

add_executable(count-nodes CountNodes.cpp)
target_link_libraries(count-nodes PRIVATE Gestell::Provenance Gestell::LLVM)

if(TARGET gestell-test-depends OR CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "The subproject added its tests, or chose a build type")
endif()
