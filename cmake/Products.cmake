# Names what lib and tools have built as another project sees it, whether it
# comes by find_package or by add_subdirectory: Gestell::Driver,
# Gestell::Plugin, Gestell::gestell-lower.

get_property(products GLOBAL PROPERTY GESTELL_TARGETS)
list(REMOVE_ITEM products GestellPrecompiled)

set(gestell_programs "")
set(gestell_libraries "")
foreach(target IN LISTS products ITEMS GestellHeaders GestellLLVM)
  string(REGEX REPLACE "^Gestell" "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    add_executable(Gestell::${name} ALIAS ${target})
  else()
    add_library(Gestell::${name} ALIAS ${target})
  endif()
  if(type MATCHES "EXECUTABLE|MODULE_LIBRARY")
    list(APPEND gestell_programs ${target})
  else()
    list(APPEND gestell_libraries ${target})
  endif()
endforeach()

# The programs run each other, so whatever runs one depends on this.
add_custom_target(gestell)
add_dependencies(gestell ${products})

set(Gestell_PREFIX ${Gestell_BINARY_DIR} CACHE INTERNAL "")
set(Gestell_LIT_CONFIG ${Gestell_BINARY_DIR}/share/gestell/lit/gestell.cfg.py
  CACHE INTERNAL "")
set(Gestell_LLVM_TOOLS ${LLVM_TOOLS_BINARY_DIR} CACHE INTERNAL "")
