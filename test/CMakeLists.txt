# Programs that only the tests use: one folder each under Tools.
file(GLOB projects CONFIGURE_DEPENDS Tools/*/CMakeLists.txt)
foreach(project IN LISTS projects)
  cmake_path(GET project PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
