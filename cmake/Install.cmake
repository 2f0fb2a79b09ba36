# cmake --install, the find_package files and the Debian package.

include(CMakePackageConfigHelpers)

set(package_folder lib/cmake/Gestell)
set(layout
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(TARGETS ${gestell_programs} EXPORT GestellPrograms ${layout})
install(TARGETS ${gestell_libraries} EXPORT GestellLibraries ${layout})
install(EXPORT GestellPrograms NAMESPACE Gestell:: DESTINATION ${package_folder})
install(EXPORT GestellLibraries NAMESPACE Gestell:: DESTINATION ${package_folder})

install(DIRECTORY include/gestell ${Gestell_BINARY_DIR}/include/gestell
  DESTINATION include FILES_MATCHING PATTERN "*.h" PATTERN "*.def")
install(DIRECTORY share/ DESTINATION share PATTERN __pycache__ EXCLUDE)
install(FILES ${Gestell_BINARY_DIR}/share/gestell/lit/build.json
  DESTINATION share/gestell/lit)
install(DIRECTORY docs/ examples DESTINATION share/doc/gestell)

foreach(program IN ITEMS gestell-lower gestell-diff gestell-run)
  if(NOT TARGET ${program})
    continue()
  endif()
  set(page ${Gestell_BINARY_DIR}/share/man/man1/${program}.1)
  set(man ${Gestell_SOURCE_DIR}/cmake/man)
  add_custom_command(OUTPUT ${page}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}>
      -DTEMPLATE=${man}/${program}.1.in -DVERSION=${Gestell_VERSION}
      -DOUTPUT=${page} -P ${man}/Write.cmake
    DEPENDS ${program} ${man}/${program}.1.in ${man}/Write.cmake
    VERBATIM)
  add_custom_target(${program}-man ALL DEPENDS ${page})
  add_dependencies(gestell ${program}-man)
  install(FILES ${page} DESTINATION share/man/man1)
endforeach()

configure_package_config_file(cmake/GestellConfig.cmake.in
  package/GestellConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(package/GestellConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES cmake/GestellReport.cmake
  ${Gestell_BINARY_DIR}/package/GestellConfig.cmake
  ${Gestell_BINARY_DIR}/package/GestellConfigVersion.cmake
  DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(llvm ${LLVM_VERSION_MAJOR})
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME gestell)
  set(CPACK_PACKAGE_CONTACT "The Gestell project" CACHE STRING
    "The maintainer of the Debian package")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Gestell traces a GPU kernel from CUDA, MLIR or LLVM IR to SASS, finds what
is slow in it, and names the pass that made it so. It needs NVIDIA's ptxas
and nvdisasm, which are not in this package, and no GPU.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm}, llvm-${llvm}")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "llvm-${llvm}-dev, llvm-${llvm}-tools, mlir-${llvm}-tools, liblz4-dev, libcsv-dev")
  include(CPack)
endif()
