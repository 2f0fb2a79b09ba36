# The lit suite, and the programs that only it uses: one folder each in Tools.

gestell_add_folders(Tools)
add_subdirectory(Fuzz)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

get_property(everything GLOBAL PROPERTY GESTELL_TARGETS)
add_custom_target(gestell-test-depends)
add_dependencies(gestell-test-depends gestell ${everything})

find_program(GESTELL_LIT NAMES lit llvm-lit lit-${LLVM_VERSION_MAJOR}
  NAMES_PER_DIR HINTS ${LLVM_TOOLS_BINARY_DIR} DOC "LLVM's test runner")
if(NOT GESTELL_LIT)
  message(STATUS "No lit (Debian: llvm-22-tools), so no check-gestell target")
  return()
endif()
add_custom_target(check-gestell
  COMMAND ${GESTELL_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  COMMENT "Running Gestell's tests"
  USES_TERMINAL VERBATIM)
add_dependencies(check-gestell gestell-test-depends)
