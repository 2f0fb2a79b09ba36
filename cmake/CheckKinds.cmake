# Stops the build if a kind of Kinds.def lacks one of the five things that its
# name should lead to.

set(table ${Gestell_SOURCE_DIR}/include/gestell/Report/Kinds.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(STRINGS ${table} rows REGEX "^KIND\\(")
foreach(row IN LISTS rows)
  string(REGEX MATCH "^KIND\\(([A-Za-z0-9]+), \"([a-z0-9-]+)\"" _ "${row}")
  foreach(part
      lib/Checks/${CMAKE_MATCH_1}.cpp
      lib/Correlate/Tracers/${CMAKE_MATCH_1}.cpp
      lib/Experiment/Fixes/Kinds/${CMAKE_MATCH_1}.cpp
      docs/checks/${CMAKE_MATCH_2}.md
      test/Checks/${CMAKE_MATCH_2})
    if(NOT EXISTS ${Gestell_SOURCE_DIR}/${part})
      message(SEND_ERROR "The kind ${CMAKE_MATCH_2} lacks ${part}; "
        "docs/contributing.md says what goes there.")
    endif()
  endforeach()
endforeach()
